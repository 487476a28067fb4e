"""Loops that copy or fill a table, which the runtime can often do at once.

if not copy_all(pairs, source, target):
    for key, value in entries(pairs, source):
        target[key] = value
"""

from __future__ import annotations

import ast

from intopy.emit import build
from intopy.languages.lua.optimiser import expressions, loops, tables
from intopy.languages.lua.optimiser.context import Optimiser
from intopy.languages.lua.optimiser.pieces import is_atom


def shortcut(optimiser: Optimiser, loop: ast.For) -> ast.expr | None:
    """The call that tries a loop's work. It leaves the loop's operands as atoms."""
    store = _only_store(optimiser, loop.body)
    if store is None or optimiser.hints.counts_steps or optimiser.is_too_deep:
        return None
    table, key, item = store
    source, helper = loop.iter, optimiser.helper_name(loop.iter)
    match loop.target, source:
        case ast.Tuple([ast.Name(first), ast.Name(second)]), ast.Call(
            args=operands
        ) if (
            helper in ("each_pair", "entries")
            and source not in optimiser.hints.item_loops
            and len({first, second, table.id}) == 3
            and (key.id, getattr(item, "id", "")) == (first, second)
            and type(operands[-1]) is not ast.Starred
        ):
            operands[:] = map(optimiser.noted, expressions.atoms(optimiser, operands))
            function = [optimiser.member("pairs")] if helper == "each_pair" else []
            return build.call(optimiser.inline("copy_all"), *function, *operands, table)
        case ast.Name(counter), _ if counter == key.id and counter not in (
            table.id,
            getattr(item, "id", ""),
        ):
            limit = loops.limit_from_one(optimiser, source)
            return limit and build.call(optimiser.inline("fill"), table, limit, item)
    return None


def _only_store(
    optimiser: Optimiser, body: list[ast.stmt]
) -> tuple[ast.Name, ast.Name, ast.expr] | None:
    """The parts of `table[key] = item`, which are variables or a constant."""
    match body:
        case [ast.Assign([ast.Subscript(subject, key) as place], item)] if (
            place in optimiser.hints.accesses
        ):
            table = tables.unviewed(optimiser, subject)
        case [ast.Expr(ast.Call(args=[table, key, item]) as call)] if (
            optimiser.helper_name(call) == "store"
        ):
            pass
        case _:
            return None
    if type(table) is ast.Name and type(key) is ast.Name and is_atom(item):
        return table, key, item
    return None
