"""Drops the `else` after a branch that never falls through.

A lone `if` is quicker, since its test can jump from inside a speculation.
"""

from __future__ import annotations

from intopy.languages.lua.ir import nodes as ir
from intopy.languages.lua.ir.walking import Body, falls_through


def drop_else(statement: ir.Statement) -> Body | None:
    if type(statement) is not ir.If:
        return None
    branches, otherwise = statement.branches, statement.otherwise
    if len(branches) == 1 and not otherwise:
        return None
    lone: Body = []
    for position, branch in enumerate(branches):
        if falls_through(branch.body):
            return [*lone, ir.If(branch.line, branches[position:], otherwise)]
        lone.append(ir.If(branch.line, [branch], []))
    return lone + otherwise
