"""Finds the arithmetic of hashes: what meets a bit operation, and may fill 64 bits.

Short inputs keep it small in the runs, but it is meant to wrap. A sum with no product
or shift behind it, as in `(low + high) >> 1`, is left to the runs.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from typing import Final

from intopy.languages.lua.ir import linked
from intopy.languages.lua.ir import nodes as ir
from intopy.languages.lua.ir.rewriting import (
    Node,
    all_nodes,
    function_of,
    key_of,
    with_stores,
)
from intopy.languages.lua.ir.walking import operands, statements_in

_STORES: Final = (ir.Declare, ir.Assign, ir.Save, ir.Store, ir.Append)
# Each gives the value of one of its operands.
_CARRIERS: Final = (ir.Wrap, ir.First, ir.Spread, ir.Pack, ir.Choice)


def find(module: linked.Module) -> set[ir.Expression]:
    """It follows sums, variables, tables and calls, in any order of statements."""
    pending: list[ir.Expression] = []
    stored: defaultdict[Hashable, list[ir.Expression]] = defaultdict(list)
    # The callee's place and the position, for each parameter.
    origins: dict[Hashable, Hashable] = {}
    for node in with_stores(all_nodes(module.chunk.main.body)):
        for place, value in _stores_by(node):
            stored[place].append(value)
        if function := function_of(node):
            for position, parameter in enumerate(function.parameters):
                origins[parameter] = _place(node), position
        elif type(node) is ir.Arithmetic and node.operator.family == "bitwise":
            pending += () if _is_masked(node) else node.operands
    stored.pop(None, None)
    users = _users_of(pending, stored, origins)
    # Each of these may fill 64 bits, and so may all that takes its value.
    large = [it for it in users if _symbol_of(it) in ("*", "<<", "~")]
    for part in large:
        large += users.pop(part, ())
    return {it for it in large if isinstance(it, ir.Arithmetic)}


def _users_of(
    roots: Iterable[Hashable],
    stored: Mapping[Hashable, Sequence[ir.Expression]],
    origins: Mapping[Hashable, Hashable],
) -> dict[Hashable, list[Hashable]]:
    """Each expression and place whose value reaches a root, with those that take it."""
    users: dict[Hashable, list[Hashable]] = {it: [] for it in roots}
    pending = [*users]
    for part in pending:
        sources: Sequence[Hashable]
        # A temporary is a place too.
        if isinstance(part, ir.Temporary) or not isinstance(part, ir.Expression):
            sources = [*stored.get(part, ()), *stored.get(origins.get(part), ())]
        elif isinstance(part, _CARRIERS) or _symbol_of(part) in ("+", "-", "*"):
            sources = operands(part)
        elif type(part) is ir.Conditional:
            sources = part.when_true, part.when_false
        else:
            sources = [_place(part)]
        for source in sources:
            pending += [source] * (source not in users)
            users.setdefault(source, []).append(part)
    return users


def _symbol_of(part: Hashable) -> str | None:
    return part.operator.symbol if isinstance(part, ir.Arithmetic) else None


def _stores_by(node: Node) -> Iterator[tuple[Hashable, ir.Expression]]:
    """Each value that it hands on, with the place that takes it."""
    if isinstance(node, _STORES) and node.value:
        yield _place(node), node.value
    elif type(node) is ir.AssignMany:
        yield from zip(node.locals, node.values, strict=True)
    elif type(node) is ir.Unpack:
        for target in node.targets:
            yield target, node.source
    elif type(node) is ir.NewTable and node.shape:
        yield from zip(node.shape, (it.value for it in node.fields), strict=False)
    elif type(node) is ir.Call and (callee := _place(node.callee)) is not None:
        first = int(type(node.callee) is ir.Method)
        for position, argument in enumerate(node.arguments, first):
            yield (callee, position), argument
    elif function := function_of(node):
        for statement in statements_in(function.body):
            if type(statement) is ir.Return and statement.value:
                yield (_place(node), "results"), statement.value


def _is_masked(node: ir.Arithmetic) -> bool:
    """A mask drops the bits that wrapping would change."""
    constants = (each.constant for each in node.operands)
    return node.operator.symbol == "&" and any(
        type(each) is int and each >= 0 for each in constants
    )


def _place(node: Node) -> Hashable:
    """Fields and methods of one name share a place, and so do a table's items."""
    match node:
        case ir.Read() | ir.Declare() | ir.Assign():
            return node.local
        case ir.Save():
            return node.temporary
        case ir.Temporary():
            return node
        case ir.Define():
            return node.name
        case linked.DefineMethod():
            return node.method.name
        case ir.Call():
            return _place(node.callee), "results"
        case ir.Index() | ir.Store() | ir.Append() if key_of(node) is None:
            return _place(node.table), "items"
    return key_of(node)
