"""Rewrites the expressions that name a class, or compare a metatable with one."""

from __future__ import annotations

from functools import partial

from intopy.languages.lua.ir import building, linked
from intopy.languages.lua.ir import nodes as ir
from intopy.languages.lua.ir.rewriting import (
    all_statements,
    in_place_of,
    key_of,
    library_call,
    transform,
)
from intopy.languages.lua.porting.classes.evaluation.values import Table, is_same
from intopy.languages.lua.porting.classes.rewriting.calls import Calls
from intopy.languages.lua.porting.classes.rewriting.construction.instantiations import (
    rewrite_instantiation,
    rewrite_reference,
)
from intopy.languages.lua.porting.classes.rewriting.context import (
    Rewriter,
    class_of,
    constant,
)
from intopy.languages.lua.porting.classes.rewriting.survey import Survey
from intopy.languages.lua.porting.cleanup.aliases import remove_statements
from intopy.languages.lua.porting.cleanup.variables import local_read_by, top_level


def rewrite_uses(rewriter: Rewriter) -> None:
    calls = Calls(rewriter)

    def change(node: ir.Expression) -> ir.Expression:
        new = calls.rewrite(node) if type(node) is ir.Call else _rewrite(rewriter, node)
        return new if new is node or new.span else in_place_of(node, new)

    for module in rewriter.program.modules.values():
        body, needless = top_level(module), set[ir.Statement]()
        transform(body, change)
        transform(body, partial(rewrite_reference, rewriter))
        for statement in all_statements(body):
            if type(statement) is ir.Store:
                _open_namespace(rewriter, statement)
            elif type(statement) is ir.Evaluate and statement.value in calls.needless:
                needless.add(statement)
        remove_statements(body, needless)
    for module in rewriter.program.modules.values():
        _remove_variables(rewriter, module)


def rewrite_unknown_instantiations(rewriter: Rewriter) -> None:
    """Which classes `kinds[name]:new()` may make shows once the other uses are gone."""
    escaped = Survey(rewriter).escaped

    def change(node: ir.Expression) -> ir.Expression:
        if type(node) is ir.Call and key_of(node.callee) is not None:
            return rewrite_instantiation(rewriter, node, escaped) or node
        is_adjusted = isinstance(node, (ir.First, ir.Spread))
        return _rewrite(rewriter, node) if is_adjusted else node

    for module in rewriter.program.modules.values() if escaped else ():
        transform(top_level(module), change)


def _rewrite(rewriter: Rewriter, node: ir.Expression) -> ir.Expression:
    match node:
        case ir.Read() | linked.ModuleRead() | ir.Temporary():
            value = rewriter.discovery.references.value_of(node)
            if isinstance(value, Table) and (owner := rewriter.owner_of(value)):
                return rewriter.class_value(owner, value)
        case ir.First() | ir.Spread() if _is_one_value(node.source):
            return node.source
        case ir.Truth(operand=ir.Box(test=test)):
            return test
        case ir.Index():
            return _index(rewriter, node)
        case ir.Equal():
            return _comparison(rewriter, node)
    return node


def _is_one_value(node: ir.Expression) -> bool:
    if type(node) is ir.Call:
        return node.packing == "single"
    return not isinstance(node, (ir.Varargs, ir.Temporary, ir.Pack))


def _index(rewriter: Rewriter, node: ir.Index) -> ir.Expression:
    name, references = key_of(node), rewriter.discovery.references
    if name is None:
        return node
    if (owner := rewriter.instance_in(node.table)) is not None:
        holders = [it for it in owner.descendants() if it.metatables]
        is_class = holders and all(it.generated.get(name) is it.table for it in holders)
        is_fixed = name not in references.stored
        return class_of(node.table) if is_class and is_fixed else node
    table = rewriter.tables.get(node.table)
    if table is None:
        value = references.value_of(node)
        found = rewriter.owner_of(value)
        return rewriter.class_value(found) if found and found.table is value else node
    owner, value = rewriter.owner_of(table), references.world.look_up(table, name)
    if (
        owner is not None
        and owner.find(name) is None
        and isinstance(value, (str, int, float))
    ):
        return node if name in references.stored else constant(value)
    if (
        isinstance(value, Table)
        and references.is_settled(table, name)
        and (found := rewriter.owner_of(value))
    ):
        return rewriter.class_value(found, value)
    _open_namespace(rewriter, node)
    return node


def _open_namespace(rewriter: Rewriter, node: ir.Index | ir.Store) -> None:
    """A class may keep its members in a table of its own, such as `Class.static`."""
    table, name = rewriter.tables.get(node.table), key_of(node)
    owner = rewriter.owner_of(table)
    member = owner.find(name) if owner and name else None
    found = rewriter.discovery.world.look_up(table, name) if member else None
    if owner and member and is_same(found, member.value):
        rewriter.tables[node.table] = owner.table


def _comparison(rewriter: Rewriter, node: ir.Equal) -> ir.Expression:
    """`getmetatable(value) == Class`."""
    for asked, other in ((node.left, node.right), (node.right, node.left)):
        table = rewriter.tables.get(other)
        owner = rewriter.owner_of(table)
        match library_call(asked, "getmetatable"):
            case [value] if owner and owner.metatables == [table]:
                # In Lua, a subclass may have its base as its metatable.
                if rewriter.classes_in(value) or type(value) is ir.Spread:
                    continue
                if library_call(value, "getmetatable") is not None:
                    continue
                cls, effect = rewriter.class_value(owner), value.effect or ir.PURE
                test = linked.IsInstance(building.A_BOOLEAN, effect, value, cls, True)
                building.unboxed(test)
                return building.negation(test) if node.is_negated else test
    return node


def _remove_variables(rewriter: Rewriter, module: linked.Module) -> None:
    """A class has its own name, so the variables that held it are needless."""
    result = None if module.result is None else local_read_by(module.result)
    removed: set[ir.Statement] = set()
    for statement in top_level(module):
        match statement:
            case ir.Declare(local=holder, value=ir.Expression() as value) | ir.Save(
                temporary=holder, value=value
            ):
                table = rewriter.tables.get(value)
            case _:
                continue
        owner, cell = rewriter.owner_of(table), rewriter.discovery.world.top.cells.get(
            holder
        )
        if owner is None or cell is None or cell.value is not table:
            continue
        cls, is_class = rewriter.classes[owner], table is owner.table
        named = (*module.fields.items(), *module.globals.items())
        names = {name for name, local in named if local is holder}
        if (names or holder is result) and not is_class:
            continue
        if names and (names != {cls.name} or cls.module is not module):
            continue
        if holder is result:
            module.result = rewriter.class_value(owner)
        if module.fields.get(cls.name) is holder:
            cls.is_exported = True
            del module.fields[cls.name]
        if module.globals.get(cls.name) is holder:
            del module.globals[cls.name]
        removed.add(statement)
    remove_statements(top_level(module), removed)
