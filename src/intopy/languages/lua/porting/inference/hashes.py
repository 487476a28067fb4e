"""Finds the products that meet a bit operation, as a hash's do.

Short inputs keep such a product small in the runs, but it is meant to wrap.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable

from intopy.languages.lua.ir import linked
from intopy.languages.lua.ir import nodes as ir
from intopy.languages.lua.ir.rewriting import Node, all_nodes, key_of


def find(module: linked.Module) -> set[ir.Expression]:
    """It follows sums, variables and named fields, in any order of statements."""
    pending: list[ir.Expression] = []
    stored: defaultdict[Hashable, list[ir.Expression]] = defaultdict(list)
    for node in all_nodes(module.chunk.main.body):
        if isinstance(node, (ir.Declare, ir.Assign, ir.Save, ir.Store)) and node.value:
            stored[_place(node)].append(node.value)
        elif type(node) is ir.Arithmetic and node.operator.family == "bitwise":
            pending += () if _is_masked(node) else node.operands
    stored.pop(None, None)
    found: set[ir.Expression] = set()
    for part in pending:
        if type(part) is ir.Wrap:
            pending.append(part.operand)
        elif type(part) is not ir.Arithmetic:
            pending += stored.pop(_place(part), ())
        elif part.operator.symbol in ("+", "-", "*"):
            found.update([part] if part.operator.symbol == "*" else ())
            pending += part.operands
    return found


def _is_masked(node: ir.Arithmetic) -> bool:
    """A mask drops the bits that wrapping would change."""
    constants = (each.constant for each in node.operands)
    return node.operator.symbol == "&" and any(
        type(each) is int and each >= 0 for each in constants
    )


def _place(node: Node) -> Hashable:
    if isinstance(node, (ir.Read, ir.Declare, ir.Assign)):
        return node.local
    if type(node) is ir.Save or type(node) is ir.Temporary:
        return node.temporary if type(node) is ir.Save else node
    return key_of(node)
