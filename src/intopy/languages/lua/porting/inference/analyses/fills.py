"""Finds the loops that fill a new table in order."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise

from intopy.languages.lua.inferred.typing import ListStore
from intopy.languages.lua.ir import nodes as ir
from intopy.languages.lua.ir.control import Try
from intopy.languages.lua.ir.rewriting import locals_read_in, own_nodes
from intopy.languages.lua.ir.walking import (
    Body,
    bodies,
    statements_in,
    without_comments,
)
from intopy.languages.lua.porting.inference.rules import loops
from intopy.languages.lua.types.lattice import NIL


def find(body: Body) -> dict[ir.Store, ListStore]:
    """The stores that fill a new table in order, and so are appends.

    local t = {}
    for i = 1, n do t[i] = x end
    for i = n, 1, -1 do t[i] = x end    -- The list is reversed afterwards.
    local n = 0
    while more() do n = n + 1; t[n] = x end
    """
    found: dict[ir.Store, ListStore] = {}
    empty: set[ir.Local] = set()
    zeros: set[ir.Local] = set()
    for statement in body:
        if empty or zeros:
            assigned = [*loops.assigned_in([statement])]
            empty.difference_update(assigned)
            if empty and not zeros.isdisjoint(assigned):
                found |= dict.fromkeys(_counted_fills(statement, empty, zeros), "fill")
            zeros.difference_update(assigned)
            found |= _fill(statement, empty) if type(statement) is ir.For else {}
            empty.difference_update(locals_read_in(own_nodes([statement])))
        match statement:
            case ir.Declare(
                local=local, value=ir.NewTable(fields=[])
            ) if not local.variable.captured_by:
                empty.add(local)
            case ir.Declare(
                local=local, value=ir.Constant(value=int(0))
            ) if not local.variable.captured_by:
                zeros.add(local)
    return found


def _fill(loop: ir.For, empty: set[ir.Local]) -> dict[ir.Store, ListStore]:
    counter, is_backward = loop.targets[0], False
    match loop.source:
        case ir.Range(bounds=[ir.Constant(value=int(1)), _]):
            pass
        case ir.Entries(walks="items", is_proven=True):
            pass
        case ir.Range(
            bounds=[_, ir.Constant(value=int(1)), ir.Constant(value=int(-1))]
        ) if not loop.label.is_left:
            is_backward = True
        case _:
            return {}
    if not isinstance(counter, ir.Local) or counter.variable.is_assigned:
        return {}
    for statement in loop.body:
        match statement:
            case ir.Store(table=ir.Read(local=table), key=ir.Read(local=key)) if (
                table in empty and key is counter and not loop.label.is_continued
            ):
                # Any other use must only read an item, which is then in its place.
                reads = 0 if is_backward else _reads_of(table, loop)
                if locals_read_in(own_nodes([loop])).count(table) == reads + 1:
                    return {statement: "backfill" if is_backward else "fill"}
    return {}


def _counted_fills(
    statement: ir.Statement, empty: set[ir.Local], zeros: set[ir.Local]
) -> Iterator[ir.Store]:
    inner = [*statements_in([statement])]
    steps: dict[tuple[ir.Local, ir.Local], list[ir.Store]] = defaultdict(list)
    for body in (body for each in inner for body in bodies(each)):
        for first, second in pairwise(without_comments(body)):
            match second:
                case ir.Store(table=ir.Read(local=table), key=ir.Read(local=count)) if (
                    table in empty and count in zeros and _increments(first, count)
                ):
                    steps[table, count].append(second)
    # A caught error, or a nil among several stores, would leave the count ahead.
    if any(type(each) is Try for each in inner):
        return
    assigned = [*loops.assigned_in([statement])]
    mentions = locals_read_in(own_nodes([statement]))
    for (table, count), stores in steps.items():
        if (
            assigned.count(count) == len(stores)
            and mentions.count(table) == len(stores) + _reads_of(table, statement)
            and (
                len(stores) == 1 or not any(it.value.type.kinds & NIL for it in stores)
            )
        ):
            yield from stores


def _increments(statement: ir.Statement, count: ir.Local) -> bool:
    if type(statement) is not ir.Assign or statement.local is not count:
        return False
    value = statement.value
    match value.operand if type(value) is ir.Wrap else value:
        case ir.Arithmetic(operator=operator, operands=[ir.Read(local=local), step]):
            is_one = type(step.constant) is int and step.constant == 1
            return operator.symbol == "+" and local is count and is_one
    return False


def _reads_of(table: ir.Local, statement: ir.Statement) -> int:
    indexed = (it.table for it in own_nodes([statement]) if type(it) is ir.Index)
    return sum(type(each) is ir.Read and each.local is table for each in indexed)
