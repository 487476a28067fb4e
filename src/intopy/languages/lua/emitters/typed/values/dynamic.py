"""The exact forms of operations, for those that have no typed one.

Each takes its operands as Lua values, whatever their types, and gives one.
"""

from __future__ import annotations

import ast

from intopy.emit import build
from intopy.languages.lua.emitters.plain import tables as plain
from intopy.languages.lua.emitters.readable import records
from intopy.languages.lua.emitters.readable.calls import may_invoke
from intopy.languages.lua.emitters.typed.context import Packed, Spelling, Typed
from intopy.languages.lua.emitters.typed.values import lists
from intopy.languages.lua.inferred.types import (
    A_STRING,
    AN_INTEGER,
    DYNAMIC,
    DYNAMIC_VALUES,
    Type,
    from_lattice,
    values_of,
)
from intopy.languages.lua.inferred.typing import LibraryCall
from intopy.languages.lua.ir import nodes as ir
from intopy.languages.lua.primitives.declarations import NEVER_RETURNS
from intopy.languages.lua.types.lattice import NIL, NUMBER, STRING, TABLE


def operation(emitter: Spelling, helper: str, *operands: ir.Expression) -> Typed:
    return Typed(emitter.helper(helper, *emitter.values(operands)), DYNAMIC)


def _view(emitter: Spelling, node: ir.Expression) -> tuple[ast.expr, bool]:
    """A value, and whether mypy sees that Python can index it."""
    if type(node) is ir.Read and node.local is emitter.chunk.environment:
        return emitter.typed(node).code, not node.local.variable.is_assigned
    value = emitter.typed(node)
    shape = value.type.shape
    is_table = value.type.kinds == TABLE and shape is not None and shape.form == "table"
    return emitter.convert(value, DYNAMIC), is_table


def index(emitter: Spelling, node: ir.Index) -> Typed:
    table, is_table = _view(emitter, node.table)
    name = plain.field_name(emitter, node.key)
    if name is not None and not name.startswith("__"):
        view = table if is_table else emitter.helper("fields", table)
        return Typed(build.attribute(view, name), DYNAMIC)
    key = emitter.value(node.key)
    code = (
        build.subscript(table, key) if is_table else emitter.helper("index", table, key)
    )
    return Typed(code, DYNAMIC)


def store(emitter: Spelling, node: ir.Store, value: ast.expr) -> None:
    table, is_table = _view(emitter, node.table)
    key, name = emitter.value(node.key), plain.field_name(emitter, node.key)
    stored = emitter.types[node.value]
    target: ast.expr
    # Only a subscript sees to it that nil removes a field.
    if name and not name.startswith("__") and stored.kinds and not stored.may_be(NIL):
        view = table if is_table else emitter.helper("fields", table)
        target = ast.Attribute(view, name, build.STORE)
    else:
        view = table if is_table else emitter.helper("fields", table)
        target = ast.Subscript(view, key, build.STORE)
    if node.order == "value_last" or (
        node.order == "any" and type(target) is ast.Subscript and not is_table
    ):
        emitter.emit(ast.Expr(emitter.helper("store", table, key, value)))
    else:
        emitter.emit(build.assign(target, value))


def new_table(emitter: Spelling, node: ir.NewTable) -> Typed:
    return Typed(records.new_table(emitter, node), emitter.types[node])


def check_key(emitter: Spelling, node: ir.CheckedField) -> Typed:
    return operation(emitter, "entry", node.key, node.value)


def call(emitter: Spelling, node: ir.Call, wants_all: bool) -> Packed:
    callee = node.callee
    has_spread = bool(node.arguments) and type(node.arguments[-1]) is ir.Spread
    is_short = not (wants_all or has_spread)
    if type(callee) is ir.Method:
        codes = emitter.values([callee.receiver, callee.name])
        if is_short and may_invoke(node, callee):
            code = emitter.helper("invoke", *codes, *emitter.values(node.arguments))
            return lists.one(Typed(code, DYNAMIC))
        function: ast.expr = emitter.helper("method", *codes)
    elif is_short:
        return lists.one(operation(emitter, "call", callee, *node.arguments))
    else:
        function = emitter.helper("callee", emitter.value(callee))
    code = ast.Call(function, lists.fitted(emitter, node.arguments, [], DYNAMIC), [])
    return Packed(code, DYNAMIC_VALUES, "results")


def library_call(emitter: Spelling, found: LibraryCall) -> Packed:
    member = found.member
    arguments = lists.fitted(emitter, found.arguments, [], DYNAMIC)
    if found.is_method and emitter.types[found.arguments[0]].is_dynamic:
        # Only runs say that it is a string. A number would pass for one.
        checked = emitter.convert(Typed(arguments[0], DYNAMIC), A_STRING)
        arguments[0] = emitter.convert(Typed(checked, A_STRING), DYNAMIC)
    code = ast.Call(emitter.library(member), arguments, [])
    if member.results is NEVER_RETURNS:
        return Packed(code, values_of(Type(0)), "one")
    if member.name == "string.gsub" and not emitter.types.has_text:
        return Packed(code, values_of(A_STRING, AN_INTEGER), "tuple")
    if member.results.exact_count != 1:
        return Packed(code, DYNAMIC_VALUES, "results")
    declared = from_lattice(member.results.at(0))
    is_shared = declared.is_only(
        NIL | NUMBER | (0 if emitter.types.has_text else STRING)
    )
    return lists.one(Typed(code, declared if is_shared else DYNAMIC, is_shared))


def saved_method(emitter: Spelling, node: ir.Method) -> Typed:
    return operation(emitter, "method", node.receiver, node.name)
