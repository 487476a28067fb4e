"""Which statements of a top level can be dropped or moved without a trace."""

from __future__ import annotations

from collections.abc import Set
from typing import Final

from intopy.languages.lua.ir import linked
from intopy.languages.lua.ir import nodes as ir
from intopy.languages.lua.ir.rewriting import (
    Node,
    all_statements,
    key_of,
    library_call,
    library_name,
    own_nodes,
    stores_in,
    table_of,
    without_adjustment,
)
from intopy.languages.lua.ir.walking import operands
from intopy.languages.lua.porting.cleanup.variables import local_read_by, top_level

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
    modules = program.modules.values()
    statements = (it for module in modules for it in all_statements(top_level(module)))
    stored = {key_of(it) for each in statements for it in stores_in(each)}
    for module in modules:
        module.is_pure = _is_pure(module, stored)


def _is_pure(module: linked.Module, stored: Set[str | None]) -> bool:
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

    constants: set[ir.Local] = set()

    def is_constant(value: ir.Expression) -> bool:
        value = without_adjustment(value.source if type(value) is ir.Spread else value)
        name = library_name(value)
        is_computed = name.startswith(("math.", "string.")) and "random" not in name
        if is_computed or isinstance(value, _OPERATIONS):
            return all(map(is_constant, operands(value)))
        return is_literal(value) or type(value) is ir.Read and value.local in constants

    def is_unchanged_global(value: ir.Expression) -> bool:
        """Or a field of one, under names that the project never stores to."""
        if type(value) is not ir.Index or key_of(value) in (None, "arg"):
            return False
        is_global = local_read_by(value.table) is module.chunk.environment
        is_library = key_of(value.table) in module.chunk.primitives.all_modules
        return key_of(value) not in stored and (
            is_global or is_library and is_unchanged_global(value.table)
        )

    for statement in top_level(module):
        match statement:
            case ir.Declare(local=local, value=ir.Expression() as value):
                is_fixed = not local.variable.is_assigned and is_constant(value)
                constants.update([local] * is_fixed)
    for node in own_nodes(top_level(module)):
        if type(node) is linked.Import:
            is_harmless = node.module.is_pure
        elif type(node) is linked.ModuleRead:
            is_harmless = not node.local.variable.is_assigned
        elif isinstance(node, ir.Expression) and (
            is_constant(node) or is_unchanged_global(node)
        ):
            is_harmless = True
        elif type(node) is ir.Store or type(node) is ir.Index:
            is_harmless = is_own(table_of(node))
        elif arguments := library_call(node, "setmetatable"):
            is_harmless = is_own(arguments[0])
        else:
            is_harmless = is_inert_itself(node) or type(node) is ir.Evaluate
        if not is_harmless:
            return False
    return True
