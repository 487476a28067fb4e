"""Which statements of a top level can be dropped or moved without a trace."""

from __future__ import annotations

from typing import Final

from intopy.languages.lua.ir import linked
from intopy.languages.lua.ir import nodes as ir
from intopy.languages.lua.ir.rewriting import Node, library_call, own_nodes, table_of
from intopy.languages.lua.ir.walking import operands
from intopy.languages.lua.porting.cleanup.variables import top_level

_INERT: Final = (
    *(ir.Constant, ir.Read, ir.Temporary, ir.Library, ir.Closure, ir.NewTable),
    *(ir.Box, ir.Truth, ir.Not, ir.Chain, ir.Choice, ir.Conditional, ir.First),
    *(linked.ModuleRead, linked.ModuleValue, linked.ClassValue),
    *(ir.Comment, ir.Declare, ir.Define, ir.Save, ir.Release, ir.Clear),
    *(linked.DefineClass, linked.DefineMethod, linked.DefineAttribute),
)
_OPERATIONS: Final = (ir.Arithmetic, ir.Concat, ir.Wrap)


def is_literal(value: ir.Expression) -> bool:
    """Whether it is a constant, or is worked out from constants alone."""
    if type(value) is ir.Constant or type(value) is ir.Library:
        return True
    return isinstance(value, _OPERATIONS) and all(map(is_literal, operands(value)))


def is_inert_itself(node: Node) -> bool:
    """Whether a node, its operands aside, runs none of the program's code."""
    if isinstance(node, _INERT):
        return True
    return isinstance(node, ir.Expression) and is_literal(node)


def is_inert(value: ir.Expression) -> bool:
    return is_inert_itself(value) and all(map(is_inert, operands(value)))


def mark_pure_modules(program: linked.Program) -> None:
    for module in program.modules.values():
        module.is_pure = _is_pure(module)


def _is_pure(module: linked.Module) -> bool:
    """Whether its top level only builds things of its own, from what can't change."""
    made = {
        statement.local
        for statement in top_level(module)
        if type(statement) is ir.Declare and type(statement.value) is ir.NewTable
    }

    def is_own(value: ir.Expression | None) -> bool:
        if type(value) is linked.ClassValue:
            return value.cls.module is module
        return (
            type(value) is ir.NewTable or type(value) is ir.Read and value.local in made
        )

    for node in own_nodes(top_level(module)):
        if type(node) is linked.Import:
            is_harmless = node.module.is_pure
        elif type(node) is linked.ModuleRead:
            is_harmless = not node.local.variable.is_assigned
        elif type(node) is ir.Store or type(node) is ir.Index:
            is_harmless = is_own(table_of(node))
        elif arguments := library_call(node, "setmetatable"):
            is_harmless = is_own(arguments[0])
        else:
            is_harmless = is_inert_itself(node) or type(node) is ir.Evaluate
        if not is_harmless:
            return False
    return True
