"""Removes the statements that linking has left without a purpose."""

from __future__ import annotations

from collections.abc import Set

from intopy.languages.lua.ir import linked
from intopy.languages.lua.ir import nodes as ir
from intopy.languages.lua.ir.rewriting import (
    all_nodes,
    key_of,
    library_call,
    locals_read_in,
    without_adjustment,
)
from intopy.languages.lua.porting.cleanup.aliases import remove_statements
from intopy.languages.lua.porting.cleanup.variables import (
    exported,
    locals_assigned_by,
    top_level,
)


def remove_leftovers(
    program: linked.Program, is_closed: bool, folded: Set[object]
) -> None:
    """`is_closed` says that the project loads nothing but its own typed modules.

    `folded` has the literals that folding has put into the syntax trees.
    """
    modules = program.modules.values()
    needs_path = not is_closed or any(module.is_open for module in modules)
    for module in modules:
        found = all_nodes(top_level(module))
        used = set(locals_read_in(found)) | exported(module)
        used.update(local for node in found for local in locals_assigned_by(node))
        removed: set[ir.Statement] = set()
        for statement in top_level(module):
            if type(statement) is ir.Declare and statement.local not in used:
                if _served_linking(module, statement, folded):
                    removed.add(statement)
            elif not needs_path and _sets_search_path(module, statement):
                removed.add(statement)
        remove_statements(top_level(module), removed)


def _global_name(module: linked.Module, value: ir.Expression) -> str | None:
    match value:
        case ir.Index(table=ir.Read(local=module.chunk.environment)):
            return key_of(value)
    return None


def _served_linking(
    module: linked.Module, declaration: ir.Declare, folded: Set[object]
) -> bool:
    """Whether it holds a library's table, or a constant that has been folded."""
    value, variable = declaration.value, declaration.local.variable
    if value is None:
        return False
    if type(value) is ir.Constant:
        return variable.name == "_ENV" or variable.initializer in folded
    required = library_call(without_adjustment(value), "require")
    name = required[0].constant if required else _global_name(module, value)
    return name in module.chunk.primitives.all_modules


def _sets_search_path(module: linked.Module, statement: ir.Statement) -> bool:
    return (
        type(statement) is ir.Store
        and key_of(statement) in ("path", "cpath")
        and _global_name(module, statement.table) == "package"
        and not any(type(node) is ir.Call for node in all_nodes([statement]))
    )
