"""Makes module-level variables of the globals that a project defines."""

from __future__ import annotations

from collections.abc import Set

from intopy.languages.lua.ir import building, linked
from intopy.languages.lua.ir import nodes as ir
from intopy.languages.lua.ir.rewriting import Node, all_nodes, key_of, table_of
from intopy.languages.lua.porting.cleanup.variables import new_local, top_level
from intopy.languages.lua.porting.linking.fields import use_variables


def link_globals(program: linked.Program, shared: Set[str]) -> None:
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


def _nodes(statement: ir.Statement) -> list[Node]:
    found = all_nodes([statement])
    return [*found, *(it for n in found if type(n) is ir.StoreMany for it in n.stores)]


def _mentions(module: linked.Module) -> dict[str, list[ir.Statement]]:
    """The statements of the top level in or below which each global stands."""
    found: dict[str, list[ir.Statement]] = {}
    primitives = module.chunk.primitives
    for statement in top_level(module):
        for name in {_global(module, node) for node in _nodes(statement)}:
            if name and name.isidentifier() and not primitives.is_standard(name):
                found.setdefault(name, []).append(statement)
    return found


def _stores(module: linked.Module, name: str, statements: list[ir.Statement]) -> bool:
    return any(
        type(node) is ir.Store and _global(module, node) == name
        for statement in statements
        for node in _nodes(statement)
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
