"""Reading and storing fields, through views and the helpers that need no guard."""

from __future__ import annotations

import ast

from intopy.emit import build
from intopy.emit.positions import declare_store
from intopy.languages.lua.emitters.plain import tables as plain
from intopy.languages.lua.emitters.readable import views
from intopy.languages.lua.emitters.readable.context import Annotating
from intopy.languages.lua.ir import nodes as ir
from intopy.languages.lua.primitives.operators import SUBTRACT_ZERO
from intopy.languages.lua.types.lattice import TABLE


def _needs_guard(emitter: Annotating, table: ir.Expression) -> bool:
    return not table.type.is_only(TABLE) and not views.is_guarded(emitter, table)


def index(emitter: Annotating, node: ir.Index) -> ast.expr:
    """One call is quicker than a guard and a subscript."""
    table, key = node.table, node.key
    if plain.field_name(emitter, key) is None and _needs_guard(emitter, table):
        call = emitter.helper("index", *emitter.values([table, key]))
        return emitter.mark(call, node.site)
    view = views.view_of(emitter, table)
    return plain.read_from(emitter, node, view, emitter.value(key))


def store(emitter: Annotating, statement: ir.Store) -> None:
    table, order = statement.table, statement.order
    if _decorate(emitter, statement):
        return
    is_subscript = plain.stored_name(emitter, statement) is None
    if order == "value_last" or (
        order == "any" and is_subscript and _needs_guard(emitter, table)
    ):
        codes = [views.indexed(emitter, table)]
        codes += emitter.values([statement.key, statement.value])
        plain.store_by_helper(emitter, statement, codes)
        return
    view = views.view_of(emitter, table)
    key, value = emitter.values([statement.key, statement.value])
    target = plain.target_in(emitter, statement, view, key)
    name = plain.field_name(emitter, statement.key)
    if name and type(view) is ast.Name and _handles_nil(statement.value):
        # The runtime finds the table by its variable, among the frame's locals.
        assert type(value) is ast.Call
        declare_store(value, view.id)
        target = emitter.mark(ast.Attribute(view, name, build.STORE), statement.site)
    emitter.emit(build.assign(target, value))


def _handles_nil(value: ir.Expression) -> bool:
    """Whether it is a helper's call that handles any nil on its way to a field."""
    return (
        type(value) is ir.Arithmetic
        and value.strategy == "general"
        and value.operator is not SUBTRACT_ZERO
    )


def _decorate(emitter: Annotating, statement: ir.Store) -> bool:
    """`@stored_in(table, "name")` says where a `def` goes before its body does."""
    closure, key = statement.value, statement.key.constant
    if type(closure) is not ir.Closure or type(key) is not str or not key.isascii():
        return False
    definition = next(reversed(emitter.out.statements), None)
    made = emitter.closures[closure.function]
    if not (type(definition) is ast.FunctionDef and type(made) is ast.Name):
        return False
    if definition.name != made.id:
        return False
    table = views.indexed(emitter, statement.table)
    call = emitter.helper("stored_in", table, emitter.value(statement.key))
    definition.decorator_list.append(emitter.mark(call, statement.site))
    return True


def store_many(emitter: Annotating, statement: ir.StoreMany) -> None:
    targets = [
        plain.target_in(
            emitter, each, views.view_of(emitter, each.table), emitter.value(each.key)
        )
        for each in statement.stores
    ]
    values = emitter.values([each.value for each in statement.stores])
    emitter.emit(build.assign(build.targets(targets), build.tuple_of(values)))


def append(emitter: Annotating, statement: ir.Append) -> None:
    codes = [views.indexed(emitter, statement.table), emitter.value(statement.value)]
    plain.append(emitter, statement, codes)
