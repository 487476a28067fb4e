"""Modules whose table can be called: `setmetatable(M, {__call = function(_, x) end})`.

Python's modules can't be, so the function becomes one of the module's own.
"""

from __future__ import annotations

from collections.abc import Container
from itertools import chain, count
from pathlib import PurePosixPath

from intopy.languages.lua.ir import building, linked
from intopy.languages.lua.ir import nodes as ir
from intopy.languages.lua.ir.rewriting import (
    all_nodes,
    in_place_of,
    key_of,
    library_call,
    table_of,
    transform,
    without_adjustment,
)
from intopy.languages.lua.ir.walking import operands
from intopy.languages.lua.lowering.naming import identifier_or
from intopy.languages.lua.porting.classes.rewriting.context import set_parameters
from intopy.languages.lua.porting.cleanup.variables import (
    local_read_by,
    read,
    top_level,
)
from intopy.languages.lua.types.lattice import ANY


def _called_function(value: ir.Expression | None) -> ir.Function | None:
    """If an expression only makes a table callable, by a function that hides it."""
    match value and library_call(without_adjustment(value), "setmetatable"):
        case [_, ir.NewTable(shape=("__call",), fields=[field])] if (
            type(field.value) is ir.Closure and field.value.function.parameters
        ):
            function = field.value.function
            return function if _only_reads_fields(function) else None
    return None


def _only_reads_fields(function: ir.Function) -> bool:
    own = function.parameters[0]
    return not own.variable.is_assigned and all(
        type(node) is ir.Index and key_of(node) and table_of(node) is operand
        for node in all_nodes(function.body)
        for operand in operands(node)
        if local_read_by(operand) is own
    )


def find_attachment(module: linked.Module) -> ir.Evaluate | None:
    """The statement that makes its result callable, which it first sets apart."""
    body, result = top_level(module), module.result and local_read_by(module.result)
    for at, statement in enumerate(body):
        value = getattr(statement, "value", None)
        if value is None or _called_function(value) is None:
            continue
        call = without_adjustment(value)
        assert type(call) is ir.Call
        table = call.arguments[0]
        if type(statement) is ir.Evaluate and local_read_by(table) is result:
            return statement
        if type(statement) is not ir.Declare or statement.local is not result:
            continue
        if statement.local.variable.is_assigned:
            return None
        attachment = ir.Evaluate(statement.line, call)
        if type(table) is ir.NewTable:
            statement.value, call.arguments[0] = table, read(statement.local)
            body.insert(at + 1, attachment)
            return attachment
        # A variable without a span is one that only holds the result.
        is_unnamed = statement.local.span is None
        if (
            type(table) is ir.Read
            and is_unnamed
            and not table.local.variable.is_assigned
        ):
            body[at], module.result = attachment, read(table.local)
            return attachment
    return None


def make_field(
    program: linked.Program,
    module: linked.Module,
    attachment: ir.Evaluate,
    taken: Container[str],
) -> None:
    """Stores the function in the module's table, and calls it there."""
    function = _called_function(attachment.value)
    assert function is not None and type(attachment.value) is ir.Call
    stem = identifier_or(PurePosixPath(module.file).stem, "call")
    names = chain([stem, "call"], (f"call_{number}" for number in count(2)))
    name = next(it for it in names if it not in taken and it != "init")
    module.called_field = name
    site, own = ir.Site(attachment.line, ("",)), function.parameters[0]

    def table() -> linked.ModuleValue:
        return linked.ModuleValue(ANY, ir.STABLE, module)

    def change(node: ir.Expression) -> ir.Expression:
        match node:
            case ir.Call(callee=linked.ModuleValue(module=called)) if called is module:
                key = building.string(name)
                node.callee = ir.Index(ANY, ir.EFFECTFUL, table(), key, site, False)
        return in_place_of(node, table()) if local_read_by(node) is own else node

    for user in program.modules.values():
        transform(top_level(user), change)
    set_parameters(function, function.parameters[1:])
    closure = ir.Closure(building.A_FUNCTION, ir.STABLE, function)
    store = ir.Store(
        attachment.line, table(), building.string(name), closure, site, False
    )
    body = top_level(module)
    body[body.index(attachment)] = store
