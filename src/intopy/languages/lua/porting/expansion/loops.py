"""Finds the loops over a literal or a class that define methods or functions.

for rank, name in ipairs({"info", "warn"}) do
  Logger[name] = function(self, text) ... end
end
"""

from __future__ import annotations

from typing import Final, NamedTuple

from intopy.languages.lua.porting.classes.evaluation.values import (
    Table,
    Undecided,
    Value,
    Values,
    as_key,
)
from intopy.languages.lua.porting.expansion.knowledge import may_break
from intopy.languages.lua.porting.expansion.members import member_names
from intopy.languages.lua.porting.linking.planning.library import LibraryNames
from intopy.languages.lua.syntax import nodes
from intopy.languages.lua.syntax.walking import descendants

# Beyond this many, the copies would cost a reader more than their types give.
_MOST_LINES: Final = 200


class Loop(NamedTuple):
    # The values of its variables in each iteration.
    rows: list[Values]
    # Those that only it needs.
    declarations: list[nodes.Statement]


def loops_in(tree: nodes.Chunk, names: LibraryNames) -> dict[nodes.GenericFor, Loop]:
    statements, found = tree.main.body.statements, {}
    for loop in statements:
        if type(loop) is nodes.GenericFor and _defines_members(loop, tree):
            try:
                unrolled = _iterations(loop, statements, names)
            except Undecided:
                continue
            if 0 < len(unrolled.rows) * (loop.body.line - loop.line + 1) <= _MOST_LINES:
                found[loop] = unrolled
    return found


def _defines_members(loop: nodes.GenericFor, tree: nodes.Chunk) -> bool:
    """A table of handlers is no class or module, and is as plain with its loop."""
    last = tree.main.body.statements[-1]
    results = last.values if type(last) is nodes.Return else []
    # It may be returned as `setmetatable(module, ...)`.
    parts = (it.arguments[:1] if type(it) is nodes.Call else [it] for it in results)
    returned = {it.name for each in parts for it in each if type(it) is nodes.Name}
    for statement in _unconditional(loop.body):
        match statement:
            case nodes.Assign(
                targets=[nodes.Index(table=nodes.Name(name=owner), key=key)],
                values=[nodes.Function(parameters=parameters)],
            ) if (
                type(key) is not nodes.String
            ):
                if owner in returned or [it.name for it in parameters[:1]] == ["self"]:
                    return not may_break(loop.body)
    return False


def _unconditional(body: nodes.Block) -> list[nodes.Statement]:
    """Its statements, with those of each `if` that only compares names in its place."""
    found: list[nodes.Statement] = []
    for statement in body.statements:
        match statement:
            case nodes.If(branches=[branch], otherwise=None) if all(
                isinstance(it, (nodes.Binary, nodes.Name, nodes.String))
                for it in descendants(branch.condition)
            ):
                found += _unconditional(branch.body)
            case _:
                found.append(statement)
    return found


def _iterations(
    loop: nodes.GenericFor, statements: list[nodes.Statement], names: LibraryNames
) -> Loop:
    match loop.values:
        case [nodes.Call(callee=callee, arguments=[source])]:
            walker = names.path_of(callee)
        case _:
            raise Undecided
    declarations: list[nodes.Statement] = []
    variable = names.scopes.locals.get(source) if type(source) is nodes.Name else None
    if variable and variable.reads > 1 and walker == "pairs" and not loop.bindings[1:]:
        if _has_effects(loop.body):
            raise Undecided
        earlier = statements[: statements.index(loop)]
        return Loop([(it,) for it in member_names(variable, earlier, names)], [])
    if variable and variable.initializer and variable.reads == 1:
        declarations = [
            it
            for it in statements
            if type(it) is nodes.Local and it.bindings == [variable.binding]
            if len(it.values) == 1 and not variable.is_assigned
        ]
        source = variable.initializer if declarations else source
    table = _value_of(source)
    if not isinstance(table, Table) or walker not in ("ipairs", "pairs"):
        raise Undecided
    is_list = [*table.fields] == [*range(1, len(table.fields) + 1)]
    # Lua promises no order for names, but a run has one, which only stores don't show.
    if not is_list and (walker == "ipairs" or _has_effects(loop.body)):
        raise Undecided
    return Loop([*table.fields.items()], declarations)


def _has_effects(body: nodes.Block) -> bool:
    """Whether it does more than declare variables, and store functions."""
    for statement in _unconditional(body):
        match statement:
            case nodes.Assign(values=[nodes.Function()]):
                pass
            case nodes.Local() if nodes.Call not in map(type, descendants(statement)):
                pass
            case _:
                return True
    return False


def _value_of(node: nodes.Expression) -> Value:
    """That of a literal of constants and other such literals."""
    if isinstance(node, (nodes.String, nodes.Number, nodes.Boolean)):
        return node.value
    if type(node) is not nodes.Table:
        raise Undecided
    table, count = Table(), 0
    for each in node.fields:
        count += each.key is None
        key = as_key(count if each.key is None else _value_of(each.key))
        if key in table.fields or isinstance(key, (float, Table)):
            raise Undecided
        table.fields[key] = _value_of(each.value)
    return table
