"""Makes module-level variables of the globals that a project defines."""

from __future__ import annotations

from collections.abc import Iterator, Set
from typing import Final

from intopy.emit.ports import Cause
from intopy.languages.lua.ir import building, linked
from intopy.languages.lua.ir import nodes as ir
from intopy.languages.lua.ir.rewriting import (
    Node,
    all_nodes,
    key_of,
    table_of,
    with_stores,
)
from intopy.languages.lua.porting.cleanup.variables import new_local, top_level
from intopy.languages.lua.porting.linking.fields import use_variables
from intopy.languages.lua.porting.linking.planning.library import GLOBALS
from intopy.languages.lua.porting.linking.planning.plan import Plan
from intopy.languages.lua.porting.linking.planning.sources import Unit
from intopy.languages.lua.syntax import nodes
from intopy.languages.lua.syntax.walking import AnyNode, descendants

# Globals as variables, in a project where dynamic code might look for them.
_RESERVING: Final = Cause("", "globals")


def link_globals(
    program: linked.Program, plan: Plan, demoted: Set[Cause]
) -> list[Cause]:
    """Gives what verification may demote."""
    units = plan.units.values()
    uses = [each for unit in units for each in _uses_of_the_table(unit)]
    if not all(uses) or not all(unit.names.is_intact("_G") for unit in units):
        return []
    shared = {
        name.name
        for file in plan.exact
        for name in plan.units[file].names.scopes.globals
    }
    if not uses and not any(unit.loads_unknown for unit in units):
        _link(program, shared)
        return []
    # Only a run can show that no code needs them there.
    if _RESERVING in demoted or not any(unit.module.is_run for unit in units):
        return []
    if any("global metatable" in unit.changes for unit in units):
        return []
    _link(program, shared | {key for unit in units if uses for key in _keys(unit)})
    program.reserves_globals = any(it.globals for it in program.modules.values())
    return [_RESERVING] * program.reserves_globals


def _uses_of_the_table(unit: Unit) -> list[bool]:
    """For each `_G`, whether it only becomes an environment, or what one inherits."""
    found = [*descendants(unit.tree.main)]
    lent: set[nodes.Expression] = set()
    for node in found:
        match node:
            case nodes.Field(key=nodes.String(value="__index")):
                lent.add(node.value)
            case nodes.Call() if unit.names.place_of(node.callee) == "setfenv":
                lent.update(node.arguments)
    return [
        node in lent
        for node in found
        if type(node) is nodes.Name and unit.names.path_of(node) == GLOBALS
    ]


def _keys(unit: Unit) -> Iterator[str]:
    """The names that it may look up in a table that inherits from `_G`."""
    found = [*descendants(unit.tree.main)]
    targets = (it.target for it in found if type(it) is nodes.FunctionStatement)
    defined = {_key(each) for each in targets}
    return (key for key in map(_key, found) if key and key not in defined)


def _key(node: AnyNode) -> str | None:
    if type(node) is nodes.Index and type(node.key) is nodes.String:
        return node.key.value
    return node.method.value if type(node) is nodes.MethodCall else None


def _link(program: linked.Program, shared: Set[str]) -> None:
    """`shared` has the names that other code may use, which stay in `_ENV`."""
    mentions = {module: _mentions(module) for module in program.modules.values()}
    users: dict[str, list[linked.Module]] = {}
    for module, mentioned in mentions.items():
        for name in mentioned.keys() - shared:
            users.setdefault(name, []).append(module)
    owners: dict[tuple[linked.Module, str], linked.Module] = {}
    for name, modules in sorted(users.items()):
        storing = [it for it in modules if _stores(it, name, mentions[it][name])]
        if len(modules) == 1 or all(module.is_script for module in modules):
            owners |= {(module, name): module for module in storing}
        elif owner := _owner(program, name, storing, modules, mentions):
            owners |= {(module, name): owner for module in modules}
    for (user, name), owner in owners.items():
        first = mentions[user][name][0]
        body = top_level(user)
        if user is not owner:
            if not any(type(it) is linked.Import and it.module is owner for it in body):
                body.insert(_start(body, first), linked.Import(first.line, owner))
            continue
        local = new_local(user.chunk.main.scope, name, first.line)
        local.variable.is_assigned = True
        user.globals[name] = local
        body.insert(0, ir.Declare(first.line, local, building.nil()))
    for user in program.modules.values():

        def resolve(
            table: ir.Expression, name: str, user: linked.Module = user
        ) -> tuple[linked.Module, ir.Local] | None:
            owner = owners.get((user, name)) if _is_globals(user, table) else None
            return None if owner is None else (owner, owner.globals[name])

        use_variables(user, resolve)
    _sort_by_imports(program)


def _sort_by_imports(program: linked.Program) -> None:
    ordered: dict[str, linked.Module] = {}

    def add(module: linked.Module) -> None:
        for statement in () if module.file in ordered else top_level(module):
            if type(statement) is linked.Import:
                add(statement.module)
        ordered[module.file] = module

    for module in program.modules.values():
        add(module)
    program.modules = ordered


def _start(body: list[ir.Statement], statement: ir.Statement) -> int:
    """Where a statement starts, with the comments and the declaration that it needs."""
    at = body.index(statement)
    while at and type(body[at - 1]) is not linked.Import and _leads_in(body[at - 1]):
        at -= 1
    return at


def _leads_in(statement: ir.Statement) -> bool:
    is_bare = type(statement) is ir.Declare and statement.value is None
    return is_bare or type(statement) is ir.Comment


def _is_globals(module: linked.Module, table: ir.Expression | None) -> bool:
    return type(table) is ir.Read and table.local is module.chunk.environment


def _global(module: linked.Module, node: Node) -> str | None:
    return key_of(node) if _is_globals(module, table_of(node)) else None


def _mentions(module: linked.Module) -> dict[str, list[ir.Statement]]:
    """The statements of the top level in or below which each global stands."""
    found: dict[str, list[ir.Statement]] = {}
    primitives = module.chunk.primitives
    for statement in top_level(module):
        for name in {
            _global(module, node) for node in with_stores(all_nodes([statement]))
        }:
            if name and name.isidentifier() and not primitives.is_standard(name):
                found.setdefault(name, []).append(statement)
    return found


def _stores(module: linked.Module, name: str, statements: list[ir.Statement]) -> bool:
    return any(
        type(node) is ir.Store and _global(module, node) == name
        for statement in statements
        for node in with_stores(all_nodes([statement]))
    )


def _owner(
    program: linked.Program,
    name: str,
    storing: list[linked.Module],
    users: list[linked.Module],
    mentions: dict[linked.Module, dict[str, list[ir.Statement]]],
) -> linked.Module | None:
    """A module that has always finished before any other comes to the name."""
    imported = {
        statement.module
        for module in program.modules.values()
        for statement in top_level(module)
        if type(statement) is linked.Import
    }
    roots = [it for it in program.modules.values() if it not in imported or it.is_open]

    def comes_first(
        owner: linked.Module, module: linked.Module, done: set[linked.Module]
    ) -> bool:
        first = mentions[module][name][0] if module in users else None
        for statement in top_level(module):
            if statement is first and module is not owner and owner not in done:
                return False
            if type(statement) is not linked.Import or statement.module in done:
                continue
            if not comes_first(owner, statement.module, done):
                return False
        done.add(module)
        return True

    for owner in storing:
        if not owner.is_script and all(comes_first(owner, it, set()) for it in roots):
            return owner
    return None
