"""Replaces variables that only rename a module, a class, or another module's name."""

from __future__ import annotations

from copy import copy

from intopy.languages.lua.ir import linked
from intopy.languages.lua.ir import nodes as ir
from intopy.languages.lua.ir.rewriting import (
    all_bodies,
    all_statements,
    in_place_of,
    transform,
)
from intopy.languages.lua.ir.walking import Body
from intopy.languages.lua.porting.cleanup.variables import (
    exported,
    local_read_by,
    top_level,
)

Holder = ir.Local | ir.Temporary


def resolve_aliases(program: linked.Program) -> None:
    """An alias that its module exports keeps its declaration, for Python's callers."""
    values = _alias_values(program)

    def resolved(node: ir.Expression, user: linked.Module) -> ir.Expression:
        value, seen = node, set()
        while (holder := _holder(value)) in values and holder not in seen:
            seen.add(holder)
            value = values[holder]
        if value is node:
            return node
        if type(value) is linked.ModuleRead and value.module is user:
            return in_place_of(node, ir.Read(value.type, value.effect, value.local))
        return in_place_of(node, copy(value))

    for module in program.modules.values():
        if module.is_script:
            module.globals = {
                k: it for k, it in module.globals.items() if it not in values
            }

        def change(node: ir.Expression, user: linked.Module = module) -> ir.Expression:
            if type(node) is ir.Call and type(node.callee) is ir.Library:
                node.member = node.callee.member
            return resolved(node, user)

        transform(top_level(module), change)
        kept = exported(module)
        remove_statements(
            top_level(module),
            {
                statement
                for statement in all_statements(top_level(module))
                if (holder := _declared(statement)) in values and holder not in kept
            },
        )


def _holder(node: ir.Expression) -> Holder | None:
    return node if type(node) is ir.Temporary else local_read_by(node)


def _declared(statement: ir.Statement) -> Holder | None:
    if type(statement) is ir.Save:
        return statement.temporary
    return statement.local if type(statement) is ir.Declare else None


def _alias_values(program: linked.Program) -> dict[Holder | None, ir.Expression]:
    given: dict[Holder, ir.Expression | None] = {}
    for module in program.modules.values():
        for statement in all_statements(top_level(module)):
            if type(statement) is ir.Save:
                is_first = statement.temporary not in given
                given[statement.temporary] = statement.value if is_first else None
            elif type(statement) is ir.Declare:
                variable = statement.local.variable
                if not variable.is_assigned and variable.binding.attribute != "close":
                    given[statement.local] = statement.value
    values: dict[Holder | None, ir.Expression] = {}
    for holder, value in given.items():
        if value is not None and _is_fixed(value, given, type(holder) is ir.Temporary):
            values[holder] = value
    return values


def _is_fixed(
    value: ir.Expression, given: dict[Holder, ir.Expression | None], is_temporary: bool
) -> bool:
    if isinstance(value, (ir.Library, linked.ModuleValue, linked.ClassValue)):
        return True
    if type(value) is linked.ModuleRead:
        return not value.local.variable.is_assigned
    if type(value) is not ir.Read or value.local.variable.is_assigned:
        return False
    # A variable of the same module keeps its own name, unless that is an alias too.
    earlier = given.get(value.local)
    return is_temporary or earlier is not None and _is_fixed(earlier, given, False)


def remove_statements(body: Body, removed: set[ir.Statement]) -> None:
    """Also mends what ends their variables' scopes, and the gaps that they leave."""
    if not removed:
        return
    gone = {each.local for each in removed if type(each) is ir.Declare}
    for statements in all_bodies(body):
        kept: Body = []
        follows_removal = False
        for statement in statements:
            if type(statement) is ir.Release:
                statement.locals = [it for it in statement.locals if it not in gone]
            if statement in removed:
                follows_removal = True
                continue
            if follows_removal and type(statement) is ir.Comment:
                statement.is_trailing = False
                if is_blank(statement) and (not kept or is_blank(kept[-1])):
                    continue
            kept.append(statement)
            follows_removal = False
        statements[:] = kept


def is_blank(statement: ir.Statement) -> bool:
    return type(statement) is ir.Comment and statement.text is None
