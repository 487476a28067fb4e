"""Turns the fields of a table into variables of a module's top level."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field

from intopy.languages.lua.ir import building, linked
from intopy.languages.lua.ir import nodes as ir
from intopy.languages.lua.ir.rewriting import (
    Node,
    all_bodies,
    all_nodes,
    all_statements,
    in_place_of,
    key_of,
    own_nodes,
    transform,
)
from intopy.languages.lua.ir.walking import Body
from intopy.languages.lua.porting.cleanup.aliases import remove_statements
from intopy.languages.lua.porting.cleanup.variables import (
    exported,
    local_read_by,
    locals_assigned_by,
    read_from,
    top_level,
)
from intopy.languages.lua.porting.linking.results import define_as

# The module and the variable that stand for a table's field, if any do.
Resolver = Callable[[ir.Expression, str], tuple[linked.Module, ir.Local] | None]


def use_variables(user: linked.Module, resolve: Resolver) -> None:
    def place(node: Node) -> tuple[linked.Module, ir.Local] | None:
        key = key_of(node)
        if key is None or not (type(node) is ir.Index or type(node) is ir.Store):
            return None
        return resolve(node.table, key)

    def change(node: ir.Expression) -> ir.Expression:
        found = place(node)
        return node if found is None else in_place_of(node, read_from(user, *found))

    def replace(statement: ir.Statement) -> Body:
        if type(statement) is ir.StoreMany and any(map(place, statement.stores)):
            return [new for old in _one_by_one(statement) for new in replace(old)]
        if type(statement) is not ir.Store or (found := place(statement)) is None:
            return [statement]
        if found[0] is user:
            return [ir.Assign(statement.line, found[1], statement.value)]
        return [linked.ModuleAssign(statement.line, *found, statement.value)]

    transform(top_level(user), change)
    for body in all_bodies(top_level(user)):
        body[:] = [new for old in body for new in replace(old)]


def _one_by_one(many: ir.StoreMany) -> Body:
    saves: Body = []
    for store in many.stores:
        if type(store.value) not in (ir.Constant, ir.Closure, ir.Temporary):
            saved = in_place_of(
                store.value, building.temporary(key_of(store) or "value")
            )
            saves.append(ir.Save(many.line, saved, store.value))
            store.value = saved
    return [*saves, *many.stores]


@dataclass(slots=True)
class _Uses:
    assignments: dict[ir.Local, int] = field(default_factory=dict)
    # Those whose being nil may be what some code asks about.
    tested: set[ir.Local] = field(default_factory=set)


def declare_at_first_assignment(program: linked.Program) -> None:
    """Starts a top-level variable with its first value, rather than with nil.

    Any code that reads it earlier raises, so a variable that is tested must be assigned
    before any code could run.
    """
    uses = _Uses()
    for module in program.modules.values():
        for node in all_nodes(top_level(module)):
            for local in locals_assigned_by(node):
                uses.assignments[local] = uses.assignments.get(local, 0) + 1
            uses.tested.update(filter(None, map(local_read_by, _tested_by(node))))
    for module in program.modules.values():
        _declare_in(module, uses)
    for module in program.modules.values():
        for node in all_nodes(top_level(module)):
            if type(node) is ir.Read or type(node) is linked.ModuleRead:
                node.effect = ir.PURE if node.local.variable.is_assigned else ir.STABLE
    _share_variables(program)


def _tested_by(node: Node) -> list[ir.Expression]:
    match node:
        case ir.Truth():
            return [node.operand]
        case ir.Choice():
            return [node.left]
        case ir.Equal(right=ir.Constant(value=None)):
            return [node.left]
    return []


def _declare_in(module: linked.Module, uses: _Uses) -> None:
    body = top_level(module)
    waiting: dict[ir.Local, ir.Statement] = {}
    removed: set[ir.Statement] = set()
    closures: list[ir.Local] = []
    for position, statement in enumerate(body):
        found = own_nodes([statement])
        for node in found:
            mentioned = [] if node is statement else locals_assigned_by(node)
            for local in filter(None, (local_read_by(node), *mentioned)):
                waiting.pop(local, None)
            if type(node) is ir.Call and type(node.callee) is not ir.Library:
                waiting = {k: v for k, v in waiting.items() if k not in uses.tested}
        match statement:
            case ir.Declare(value=ir.Constant(value=None)):
                waiting[statement.local] = statement
            case ir.Assign(local=local) if local in waiting:
                # A function that has run already may have assigned it.
                is_only = uses.assignments[local] == 1
                if is_only or not _may_assign(body[:position], local):
                    removed.add(waiting[local])
                    body[position] = ir.Declare(statement.line, local, statement.value)
                    local.variable.is_assigned = not is_only
                    if is_only and type(statement.value) is ir.Closure:
                        closures.append(local)
        for local in locals_assigned_by(statement):
            waiting.pop(local, None)
    body[:] = [statement for statement in body if statement not in removed]
    for local in closures:
        define_as(body, local)


def _may_assign(body: Body, local: ir.Local) -> bool:
    """Whether running some statements may call a function of theirs that assigns it."""
    return not all(map(_is_quiet, body)) and any(
        local in locals_assigned_by(node)
        for node in all_statements(body)
        if type(node) is not ir.Declare
    )


def _is_quiet(statement: ir.Statement) -> bool:
    return all(
        type(node) is not ir.Call or type(node.callee) is ir.Library
        for node in own_nodes([statement])
    )


def _share_variables(program: linked.Program) -> None:
    """`return {f = f}` needs no second variable."""
    same: dict[ir.Local, ir.Local] = {}
    for module in program.modules.values():
        removed: set[ir.Statement] = set()
        named = exported(module)
        for statement in top_level(module):
            match statement:
                case ir.Declare(local=local, value=ir.Read(local=other)) if (
                    local in named
                    and local.variable.name == other.variable.name
                    and not (local.variable.is_assigned or other.variable.is_assigned)
                ):
                    same[local] = same.get(other, other)
                    removed.add(statement)
        remove_statements(top_level(module), removed)
        for names in (module.fields, module.globals):
            names.update({key: same.get(it, it) for key, it in names.items()})
    for module in program.modules.values():
        for node in (*all_nodes(top_level(module)), module.result):
            if type(node) is ir.Read or type(node) is linked.ModuleRead:
                node.local = same.get(node.local, node.local)
