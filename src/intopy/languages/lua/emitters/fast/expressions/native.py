"""The tables that are Python's own lists, dicts and objects, without their helpers."""

from __future__ import annotations

import ast
from functools import partial

from intopy.emit import build
from intopy.emit.build import offset
from intopy.emit.conditions import any_of, is_none, is_positive, when
from intopy.languages.lua.emitters.fast import operands, speculation
from intopy.languages.lua.emitters.fast.context import Speculating
from intopy.languages.lua.emitters.fast.terms import (
    Operation,
    Term,
    codes_of,
    held,
    slot,
)
from intopy.languages.lua.emitters.plain import native as plain
from intopy.languages.lua.ir import native
from intopy.languages.lua.ir import nodes as ir
from intopy.languages.lua.ir.walking import operands as parts_of
from intopy.languages.lua.types.lattice import NIL


def new(emitter: Speculating, node: native.New) -> Term:
    form = node.form
    if form.container != "record":
        return operands.in_place(emitter, node)
    values = codes_of(operands.atoms(emitter, node.values))
    given, name = dict(zip(node.names, values, strict=True)), emitter.home_of(node)
    emitter.emit(build.assign(name, build.call(plain.record_class(emitter, form))))
    for attribute in form.attributes:
        value = given.get(attribute) or ast.Constant(None)
        emitter.emit(build.assign(slot(build.name(name), attribute), value))
    return held(name)


def _unfailing(emitter: Speculating, node: ir.Expression) -> Term:
    parts = operands.for_native(emitter, parts_of(node))
    return operands.native(emitter, partial(operands.spell, emitter, node), parts)


def attribute(emitter: Speculating, node: native.Attribute) -> Term:
    if not node.record.type.may_be(NIL):
        return _unfailing(emitter, node)
    parts = operands.without_effects(emitter, [node.record])

    def expand(is_last: bool) -> ast.expr:
        emitter.may_fail()
        return build.attribute(speculation.expanded(emitter, parts[0]).code, node.name)

    code = operands.spell(emitter, node, codes_of(parts))
    return operands.waiting(code, Operation(parts, expand))


def item(emitter: Speculating, node: native.Item) -> Term:
    is_dict = node.form.container == "dict"
    if (node.is_present or is_dict) and not node.container.type.may_be(NIL):
        return _unfailing(emitter, node)
    parts = operands.without_effects(emitter, parts_of(node), True)

    def expand(is_last: bool) -> ast.expr:
        """A list raises `IndexError` where Lua would give nil."""
        emitter.may_fail()
        if is_dict or node.key.type.low > 0:
            owner, key = speculation.expanded_codes(emitter, parts)
            if is_dict:
                return build.method_call(owner, "get", key)
            return build.subscript(owner, offset(key, -1))
        owner, key = codes_of(speculation.expanded_atoms(emitter, parts))
        found = build.subscript(owner, offset(key, -1))
        return when([is_positive(key)], found, emitter.deoptimising("deoptimise"))

    code = operands.spell(emitter, node, codes_of(parts))
    return operands.waiting(code, Operation(parts, expand))


def operation(emitter: Speculating, node: native.Operation) -> Term:
    if node.name == "len":
        return _unfailing(emitter, node)
    if node.name == "put_entry" and not node.operands[0].type.may_be(NIL):
        return _put_entry(emitter, node)
    if node.name != "count_items":
        return operands.in_place(emitter, node)
    parts = operands.without_effects(emitter, node.operands)

    def expand(is_last: bool) -> ast.expr:
        emitter.may_fail()
        return build.call(
            build.name("len"), speculation.expanded(emitter, parts[0]).code
        )

    code = operands.spell(emitter, node, codes_of(parts))
    return operands.waiting(code, Operation(parts, expand))


def _put_entry(emitter: Speculating, node: native.Operation) -> Term:
    entries, key, value = operands.atoms(emitter, node.operands)
    nothing = ast.Constant(None)
    place = ast.Subscript(entries.code, key.code, build.STORE)
    removal = ast.Expr(build.method_call(entries.code, "pop", key.code, nothing))
    if value.type.kinds == NIL:
        emitter.emit(removal)
    else:
        store = build.assign(place, value.code)
        emitter.emit(ast.If(is_none(value.code), [removal], [store]))
    return Term(nothing, "safe", True)


def assign(emitter: Speculating, statement: native.Assign) -> None:
    """A record is always true, so `or` finds the rare nil without a call."""
    codes = emitter.values(parts_of(statement))
    match statement.targets:
        case [native.Attribute() as target] if target.record.type.may_be(NIL):
            owner = any_of(
                codes[1], plain.helper(emitter, "present", ast.Constant(None))
            )
            place = emitter.mark(slot(owner, target.name), target.site)
            emitter.emit(build.assign(place, codes[0]))
        case _:
            plain.assign(emitter, statement, codes)
