"""Constructors of their own, for records that may be made many times.

x_y_record = record("x", "y")    x_y_record(x=1, y=2)
new_point = instance("x", "y")   new_point(_ENV.setmetatable, x=1, y=2, metatable=Point)
                                 inherit(_ENV.setmetatable, point, parent=Point)
"""

from __future__ import annotations

import ast
from itertools import accumulate
from typing import Final

from intopy.emit import build
from intopy.emit.comments import attach_to_parts
from intopy.languages.lua.emitters.plain import tables
from intopy.languages.lua.emitters.readable.context import Annotating
from intopy.languages.lua.ir import nodes as ir
from intopy.languages.lua.ir.walking import operands

_RECORDS: Final = "intopy.runtime.lua.records"
_MAX_STEM: Final = 12


def new_table(emitter: Annotating, node: ir.NewTable) -> ast.Call:
    call = _construct(emitter, node)
    if not node.is_object and (fields := _fields_of(emitter, node)):
        stems = accumulate((name.strip("_") for name in fields), "{}_{}".format)
        stem = max((s for s in stems if len(s) <= _MAX_STEM), key=len, default="")
        hint = f"{stem}_record" if stem.isidentifier() else "new_record"
        call.func = _constructor(emitter, hint, "record", fields)
    return call


def _construct(emitter: Annotating, node: ir.NewTable) -> ast.Call:
    call, parts = tables.construct(emitter, node, emitter.values(operands(node)))
    if node.comments:
        attach_to_parts(call, parts, node.comments)
    return call


def set_metatable(emitter: Annotating, call: ir.Call) -> ast.Call | None:
    """For a call that seems to be of `setmetatable`, if it has a short form."""
    if _name_of(call.callee) != "setmetatable" or call.signature or call.comments:
        return None
    match call.arguments:
        case [
            table,
            ir.NewTable(shape=("__index",), fields=[ir.Field(value=parent)]),
        ] if (
            _name_of(parent) is not None
            and call.member is None
            and emitter.may_run_often()
        ):
            *arguments, last = emitter.values([call.callee, table, parent])
            helper = emitter.imports.use(_RECORDS, "inherit")
            return build.call(helper, *arguments, parent=last)
        case [ir.NewTable() as table, metatable]:
            return _instance(emitter, call, table, metatable)
    return None


def _instance(
    emitter: Annotating, call: ir.Call, table: ir.NewTable, metatable: ir.Expression
) -> ast.Call | None:
    fields, kind = _fields_of(emitter, table), _name_of(metatable)
    if fields is None or kind is None or "metatable" in fields:
        return None
    is_proven = call.member is not None and call.member.name == "setmetatable"
    if call.member is not None and not is_proven:
        return None
    function = [] if is_proven else [emitter.value(call.callee)]
    made, kind = _construct(emitter, table), kind.strip("_")
    hint = f"new_{kind.lower()}" if kind[:1].isupper() else "new_instance"
    made.func, made.args = _constructor(emitter, hint, "instance", fields), function
    made.keywords.append(ast.keyword("metatable", emitter.value(metatable)))
    return made


def _name_of(node: ir.Expression) -> str | None:
    """That of a variable or a field, which is empty if its key is no identifier."""
    if type(node) is ir.Read:
        return node.local.variable.name
    if type(node) is ir.Index:
        key = node.key.constant
        return key if type(key) is str and key.isascii() and key.isidentifier() else ""
    return node.member.name if type(node) is ir.Library else None


def _fields_of(emitter: Annotating, node: ir.NewTable) -> list[str] | None:
    """The keys of a record that may be made often, if they can be keywords."""
    return tables.record_keys(emitter, node) if emitter.may_run_often() else None


def _constructor(
    emitter: Annotating, hint: str, factory: str, fields: list[str]
) -> ast.Name:
    def make() -> ast.expr:
        maker = emitter.imports.use(_RECORDS, factory)
        return build.call(maker, *map(ast.Constant, fields))

    return emitter.constant((hint, factory, *fields), hint, make)
