"""Reading fields and lengths, by the direct paths that `Table` describes."""

from __future__ import annotations

import ast
from functools import partial

from intopy.emit import build
from intopy.emit.conditions import (
    all_of,
    any_of,
    is_none,
    is_not_none,
    is_positive,
    is_same,
    usually,
    when,
)
from intopy.languages.lua.emitters.fast import operands, speculation
from intopy.languages.lua.emitters.fast.attributes import only_tables_have
from intopy.languages.lua.emitters.fast.context import SPECULATIVE, Failure, Speculating
from intopy.languages.lua.emitters.fast.expressions import fused_arithmetic
from intopy.languages.lua.emitters.fast.expressions.fused_arithmetic import Unchecked
from intopy.languages.lua.emitters.fast.terms import Operation, Term, codes_of
from intopy.languages.lua.emitters.plain import tables as plain
from intopy.languages.lua.emitters.plain.variables import view_of
from intopy.languages.lua.ir import nodes as ir
from intopy.languages.lua.types.lattice import FLOAT, INTEGER, NUMBER, STRING, TABLE


def known_view(emitter: Speculating, table: Term) -> ast.expr | None:
    """Code that Python can surely index in a value's place, if any is at hand."""
    if table.type.kinds == TABLE:
        return table.code
    if type(table.node) is ir.Read and table.is_stable:
        name = emitter.scope.views.get(table.node.local)
        return None if name is None else build.name(name)
    return None


def index(emitter: Speculating, node: ir.Index) -> Term:
    table, name = operands.operand(emitter, node.table), plain.field_name(
        emitter, node.key
    )
    if name is not None:
        return field(emitter, node, table, name)
    parts = operands.without_effects(emitter, [node.key], True, [table])
    operation = Operation(parts, partial(_item, emitter, node, parts))
    return operands.waiting(plain.index(emitter, node, codes_of(parts)), operation)


def field(emitter: Speculating, node: ir.Index, table: Term, name: str) -> Term:
    """A read whose key is an attribute."""
    if table.form == "done" and not table.is_stable:
        table = emitter.save(table)
    view = view_of(emitter, node.table, table.code)
    code = emitter.mark(build.attribute(view, name), node.site)
    if node.is_raw and table.form == "safe" and view is table.code:
        return Term(code, "safe")

    def expand(is_last: bool) -> ast.expr:
        subject = speculation.expanded(emitter, table)
        is_alone = is_last and table.operation is None
        holder = known_view(emitter, subject) if is_alone else None
        if holder is None and subject.type.kinds != TABLE:
            failure: Failure = "AttributeError" if is_alone else SPECULATIVE
            if only_tables_have(name):
                emitter.may_fail(failure)
            else:
                subject = emitter.named(subject)
                insist_on_table(emitter, subject.code, failure)
            if is_alone:
                # The handler then knows that it has no table, and has a quicker way.
                helper, key = emitter.support("index_non_table"), ast.Constant(name)
                found.code = emitter.mark(
                    build.call(helper, table.code, key), node.site
                )
        return emitter.mark(build.attribute(holder or subject.code, name), node.site)

    found = operands.waiting(code, Operation([table], expand))
    return found


def insist_on_table(emitter: Speculating, value: ast.expr, failure: Failure) -> None:
    """Reading a slot is the quickest test."""
    emitter.may_fail(failure)
    emitter.emit(ast.Expr(build.attribute(value, "meta_")))


def size(table: ast.expr) -> ast.expr:
    return build.attribute(table, "size_")


def array_item(
    table: ast.expr, key: ast.expr, context: ast.expr_context = build.LOAD
) -> ast.expr:
    return ast.Subscript(build.attribute(table, "array_"), key, context)


def may_be_in_array(key: Term) -> bool:
    proven = key.type
    return bool(key.predicted & NUMBER) and proven.may_be(INTEGER) and proven.high > 0


def _is_integer(emitter: Speculating, key: Unchecked) -> list[ast.expr]:
    """A key that is surely meant as an integer goes untested: a list refuses others."""
    term = key.term
    if term.type.kinds == INTEGER:
        return []
    if term.predicted & ~NUMBER or term.likely & FLOAT:
        return [emitter.has_class(term.code, "int")]
    if key.tests or term.variable in emitter.scope.numbers:
        emitter.may_fail()
        return []
    return emitter.guards(INTEGER, term)


def is_in_array(
    emitter: Speculating, table: ast.expr, key: Unchecked
) -> list[ast.expr]:
    tests, code = _is_integer(emitter, key), key.term.code
    if key.term.type.low <= 0:
        tests.append(is_positive(code))
    return [*tests, build.compare(code, ast.LtE(), size(table))]


def exact_key(emitter: Speculating, key: Unchecked) -> ast.expr:
    """The first use of a key outside the array, which checks any fused arithmetic."""
    code = key.term.code
    if not key.tests:
        return code
    assert type(code) is ast.Name
    mended = ast.NamedExpr(build.target(code.id), key.checked(emitter))
    return ast.IfExp(all_of(key.tests), code, mended)


def is_plain_map(table: ast.expr) -> list[ast.expr]:
    """Tests that `hash_` is the table's own, and that no metatable applies."""
    return [build.attribute(table, "hash_"), is_none(build.attribute(table, "meta_"))]


def in_hash(table: ast.expr, key: ast.expr) -> ast.expr:
    return build.call(build.attribute(build.attribute(table, "hash_"), "get"), key)


def _item(
    emitter: Speculating, node: ir.Index, parts: list[Term], is_last: bool
) -> ast.expr:
    earlier = [emitter.named(speculation.expanded(emitter, parts[0]))]
    key = emitter.out.after(
        earlier, partial(fused_arithmetic.unchecked, emitter, parts[1])
    )
    table, term = earlier[0], key.term
    holder = known_view(emitter, table) if is_last else None
    if holder is None:
        holder = table.code
        if table.type.kinds != TABLE:
            emitter.may_fail()
    if is_last:
        absent: ast.expr = emitter.mark(build.subscript(holder, term.code), node.site)
    else:
        absent = emitter.deoptimising("index_or_deoptimise", holder, term.code)
    first, again = emitter.share(in_hash(holder, exact_key(emitter, key)))
    is_settled = is_not_none(first)
    if term.predicted != INTEGER or (is_last and term.type.low <= 0):
        is_whole = is_plain_map(holder)
        if term.type.may_be(NUMBER):
            array = build.attribute(holder, "array_")
            is_whole.append(is_same(array, emitter.support("NO_ITEMS")))
        is_settled = any_of(is_settled, all_of(is_whole))
    found: ast.expr = ast.IfExp(is_settled, again, absent)
    if may_be_in_array(term):
        tests = is_in_array(emitter, holder, key)
        found = usually(tests, array_item(holder, term.code), found)
    return found


def length(emitter: Speculating, node: ir.Length) -> Term:
    if node.strategy == "native":
        counted = operands.term(emitter, node.operand)
        return operands.native(
            emitter, partial(operands.spell, emitter, node), [counted]
        )
    parts = operands.without_effects(emitter, [node.operand])
    code = operands.spell(emitter, node, codes_of(parts))
    operation = Operation(parts, partial(_length, emitter, node, parts))
    # `__len` is common enough that it must not cost an exception.
    found = operands.waiting(
        code, operation, "pure" if node.strategy == "raw" else "last"
    )
    found.likely = INTEGER
    return found


def _length(
    emitter: Speculating, node: ir.Length, parts: list[Term], is_last: bool
) -> ast.expr:
    (value,) = speculation.expanded_atoms(emitter, parts)
    found, kinds = operands.spell(emitter, node, [value.code]), value.predicted
    known = value.code if node.strategy == "raw" else known_view(emitter, value)
    if kinds != STRING and (known is not None or kinds == TABLE):
        if known is None:
            emitter.may_fail()
        return any_of(size(known or value.code), found)
    if kinds != STRING:
        found = any_of(all_of([emitter.is_table(value.code), size(value.code)]), found)
    if kinds & STRING:
        counted = build.call(build.name("len"), value.code)
        found = when(emitter.guards(STRING, value), counted, found)
    return found
