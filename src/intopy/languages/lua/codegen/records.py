"""Constructors of their own, for records that readable code may make many of.

x_y_record = record("x", "y")    x_y_record(x=1, y=2)
new_point = instance("x", "y")   new_point(_ENV.setmetatable, x=1, y=2, metatable=Point)
                                 inherit(_ENV.setmetatable, point, parent=Point)
"""

from __future__ import annotations

import ast
from itertools import accumulate
from typing import Final

from intopy.emit import build
from intopy.emit.comments import blank_line
from intopy.languages.lua.codegen import expressions, logic
from intopy.languages.lua.codegen.context import RUNTIME, Lowering
from intopy.languages.lua.codegen.operands import Operand
from intopy.languages.lua.syntax import nodes

_RECORDS: Final = "intopy.runtime.lua.records"
# Constructors are named as if imported from here, since every scope avoids an import.
_THIS_MODULE: Final = ""
# CPython shares no more keys than this among the instances of a class.
_MAX_FIELDS: Final = 28
_MAX_STEM: Final = 12


def as_record(lowering: Lowering, table: ast.Call) -> None:
    if fields := _fields_of(lowering, table):
        stems = accumulate((name.strip("_") for name in fields), "{}_{}".format)
        stem = max((s for s in stems if len(s) <= _MAX_STEM), key=len, default="")
        name = f"{stem}_record" if stem.isidentifier() else "new_record"
        table.func = _constructor(lowering, name, "record", fields)


def as_instance(
    lowering: Lowering,
    call: nodes.Call,
    function: Operand | None,
    arguments: list[ast.expr],
) -> ast.Call | None:
    """For `setmetatable({...}, shared)`. It needs no function if that is proven."""
    if type(call.callee) is not nodes.Name or call.callee.name != "setmetatable":
        return None
    match call.arguments:
        case [nodes.Table(), nodes.Name() | nodes.Index()]:
            table, metatable = arguments
        case _:
            return None
    fields = _fields_of(lowering, table)
    if fields is None or "metatable" in fields:
        return None
    assert type(table) is ast.Call
    kind = logic.name_for(call.arguments[1]).strip("_")
    name = f"new_{kind.lower()}" if kind[:1].isupper() else "new_instance"
    table.func = _constructor(lowering, name, "instance", fields)
    table.args = [] if function is None else [lowering.lua(function)]
    table.keywords.append(ast.keyword("metatable", metatable))
    return table


def as_heir(lowering: Lowering, call: nodes.Call) -> ast.Call | None:
    """For `setmetatable(table, {__index = parent})`, if the callee is not proven."""
    match call:
        case nodes.Call(
            callee=nodes.Name(name="setmetatable"),
            arguments=[
                table,
                nodes.Table(
                    fields=[
                        nodes.Field(
                            key=nodes.String(value="__index"),
                            value=nodes.Name() | nodes.Index() as parent,
                        )
                    ]
                ),
            ],
        ) if (
            _may_run_often(lowering)
            and call.callee not in lowering.facts.library
            and lowering.conventions.definition_called(call) is None
        ):
            operands = expressions.values(lowering, call.callee, table, parent)
            *arguments, last = map(lowering.lua, operands)
            helper = lowering.imports.use(_RECORDS, "inherit")
            return build.call(helper, *arguments, parent=last)
    return None


def _may_run_often(lowering: Lowering) -> bool:
    """Whether this is readable code in a function or a loop."""
    frame = lowering.frame
    return lowering.is_annotated and bool(frame.scope.parent or frame.loops)


def _fields_of(lowering: Lowering, node: ast.expr) -> list[str] | None:
    """The names in a `new_table` that has only names, and that may run often."""
    match node:
        case ast.Call(ast.Name(helper), [], keywords) if (
            _may_run_often(lowering)
            and lowering.imports.origins.get(helper) == (RUNTIME, "new_table")
            and len(keywords) <= _MAX_FIELDS
        ):
            return [keyword.arg or "" for keyword in keywords]
    return None


def _constructor(
    lowering: Lowering, hint: str, factory: str, fields: list[str]
) -> ast.Name:
    key = hint, factory, *fields
    if key not in lowering.constructors:
        name, number = hint, 1
        while name in lowering.imports.origins or name in lowering.source_names:
            number += 1
            name = f"{hint}_{number}"
        lowering.constructors[key] = lowering.imports.use(_THIS_MODULE, name).id
    return build.name(lowering.constructors[key])


def heading(lowering: Lowering) -> list[ast.stmt]:
    """A module's imports, and then its constructors."""
    imports = lowering.imports
    definitions = [
        build.assign(
            name, build.call(imports.use(_RECORDS, factory), *map(ast.Constant, fields))
        )
        for (_, factory, *fields), name in lowering.constructors.items()
    ]
    imported = imports.origins.keys() - lowering.constructors.values()
    if definitions and lowering.is_module_form:
        definitions.append(blank_line())
    return [*imports.statements(imported), *definitions]
