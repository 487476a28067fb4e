"""What code does with a variable: asks its type, indexes it, or computes with it."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Final

from intopy.languages.lua.ir import linked
from intopy.languages.lua.ir import nodes as ir
from intopy.languages.lua.ir.rewriting import (
    Node,
    key_of,
    locals_read_in,
    table_of,
    without_adjustment,
)
from intopy.languages.lua.ir.walking import operands
from intopy.languages.lua.porting.cleanup.variables import local_read_by
from intopy.languages.lua.porting.inference.walker import Walker

_OPERATIONS: Final = (
    ir.Arithmetic,
    ir.Concat,
    ir.Entries,
    ir.Length,
    ir.Method,
    ir.Order,
    ir.Range,
)


def is_inspected(walker: Walker, node: ir.Expression) -> bool:
    """Whether it is, or is part of, a value whose type the code asks for."""
    while type(node) is ir.Index or type(node) is ir.Entries:
        node = node.table if isinstance(node, ir.Index) else node.argument
    return type(node) is ir.Read and node.local in walker.inspected


def find_uses(walker: Walker, nodes: Iterable[ir.Statement | ir.Expression]) -> None:
    results: list[tuple[ir.Local, ir.Local | None]] = []
    for node in nodes:
        parts = operands(node)
        results += _first_result(node)
        if type(table := table_of(node)) is ir.Read and (key := key_of(node)):
            walker.members.setdefault(table.local, set()).add(key)
        elif type(node) is linked.IsInstance and type(node.operand) is ir.Read:
            walker.class_tested.add(node.operand.local)
        if type(node) is ir.Call and type(node.callee) is ir.Library:
            name = node.callee.member.name
            if name in ("type", "math.type"):
                walker.inspected.update(locals_read_in(parts))
            if not name.startswith(("string.", "math.", "utf8.")):
                parts = parts[:2] if name.startswith("table.") else ()
        elif isinstance(node, (ir.Index, ir.Store, ir.Append)):
            parts = parts[:1]
        elif not isinstance(node, _OPERATIONS):
            continue
        walker.operands.update(locals_read_in(parts))
    # A function that may be any value can give any, unless the code needs one kind.
    walker.inspected.update(
        local
        for local, callee in results
        if callee in walker.inspected and local not in walker.operands
    )


def _first_result(node: Node) -> Iterator[tuple[ir.Local, ir.Local | None]]:
    """A variable that gets a call's first result, and the one that is called."""
    match node:
        case (
            ir.Unpack(targets=[ir.Local() as local, *_], source=value)
            | ir.Declare(local=local, value=ir.Expression() as value)
            | ir.Assign(local=local, value=value)
        ):
            if type(call := without_adjustment(value)) is ir.Call:
                yield local, local_read_by(call.callee)
