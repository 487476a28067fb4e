"""Removes definitions that a rewriting has left unused, such as a class factory."""

from __future__ import annotations

from typing import TypeAlias

from intopy.languages.lua.ir import linked
from intopy.languages.lua.ir import nodes as ir
from intopy.languages.lua.ir.rewriting import (
    all_nodes,
    all_statements,
    key_of,
    library_call,
    own_nodes,
    table_of,
)
from intopy.languages.lua.porting.cleanup.aliases import remove_statements
from intopy.languages.lua.porting.cleanup.effects import is_inert_itself
from intopy.languages.lua.porting.cleanup.variables import (
    exported,
    local_read_by,
    locals_assigned_by,
    top_level,
)

Name: TypeAlias = ir.Local | ir.Function


def _defined_by(statement: ir.Statement) -> Name | None:
    """What a statement of a top level builds, if it does nothing else."""
    if type(statement) is ir.Define:
        return (
            statement.name
            if isinstance(statement.name, ir.Local)
            else statement.function
        )
    for node in own_nodes([statement]):
        is_built = library_call(node, "setmetatable") or node is statement
        if not (is_inert_itself(node) or is_built):
            return None
    table = table_of(statement) if key_of(statement) else None
    if type(statement) is ir.Evaluate:
        table = next(iter(library_call(statement.value, "setmetatable") or ()), None)
    if type(statement) is ir.Declare:
        return statement.local
    return table.local if type(table) is ir.Read else None


def _mentioned_by(statement: ir.Statement) -> list[Name]:
    found: list[Name] = []
    for node in all_nodes([statement]):
        found += locals_assigned_by(node)
        if local := local_read_by(node):
            found.append(local)
        elif type(node) is ir.Closure:
            found.append(node.function)
        elif type(node) is linked.ModuleValue:
            found += node.module.fields.values()
    return found


def unused_definitions(
    program: linked.Program, kept: set[ir.Statement]
) -> set[ir.Statement]:
    """Those that nothing reaches from code that runs, from `kept`, or from outside."""
    modules = program.modules.values()
    imported = {
        it.module
        for module in modules
        for it in all_statements(top_level(module))
        if type(it) is linked.Import
    }
    definitions: dict[Name, list[ir.Statement]] = {}
    reached: list[Name] = []
    for module in modules:
        if module.is_open or module not in imported:
            reached += exported(module)
        # A store is a definition only if its table is the variable's own.
        tables = {
            it.local
            for it in top_level(module)
            if type(it) is ir.Declare and type(it.value) is ir.NewTable
        }
        for statement in top_level(module):
            is_kept = statement in kept and _renamed_by(statement) is None
            name = None if is_kept else _defined_by(statement)
            if (
                name is None
                or isinstance(statement, (ir.Store, ir.Evaluate))
                and name not in tables
            ):
                reached += _mentioned_by(statement)
                reached += filter(None, [_defined_by(statement)])
            else:
                definitions.setdefault(name, []).append(statement)
    for name in reached:
        for statement in definitions.pop(name, ()):
            reached += _mentioned_by(statement)
    return {
        statement
        for statements in definitions.values()
        for statement in statements
        if statement not in kept or _renamed_by(statement) in definitions
    }


def _renamed_by(statement: ir.Statement) -> ir.Local | None:
    """Another module's variable, if it only passes that on, and so shares its fate."""
    match statement:
        case ir.Declare(value=linked.ModuleRead(local=local)):
            return local
    return None


def remove_definitions(program: linked.Program, removed: set[ir.Statement]) -> None:
    """A module that is left with no code is no longer imported."""
    gone = {it.local for it in removed if type(it) is ir.Declare}
    emptied: set[linked.Module] = set()
    for module in program.modules.values():
        body = top_level(module)
        has_lost = not removed.isdisjoint(body)
        remove_statements(body, removed)
        module.fields = {key: it for key, it in module.fields.items() if it not in gone}
        module.globals = {
            key: it for key, it in module.globals.items() if it not in gone
        }
        if module.result is not None and local_read_by(module.result) in gone:
            module.result = None
        if has_lost and all(isinstance(it, (ir.Comment, ir.Release)) for it in body):
            body.clear()
            emptied.add(module)
    for module in program.modules.values():
        imports = (
            it for it in all_statements(top_level(module)) if type(it) is linked.Import
        )
        remove_statements(
            top_level(module), {it for it in imports if it.module in emptied}
        )
