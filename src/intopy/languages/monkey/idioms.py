"""Recognising how programs compute a remainder, for which Monkey has no operator."""

from __future__ import annotations

from intopy.languages.monkey import nodes
from intopy.languages.monkey.scopes import Scopes


def division_of_remainder(node: nodes.Infix, scopes: Scopes) -> nodes.Infix | None:
    """The `a / b` of `a - a / b * b` or of `a - b * (a / b)`."""
    product = node.right
    if node.operator != "-" or not isinstance(product, nodes.Infix):
        return None
    if product.operator != "*":
        return None
    sides = product.left, product.right
    for division, factor in (sides, sides[::-1]):
        if (
            isinstance(division, nodes.Infix)
            and division.operator == "/"
            and _are_same(division.left, node.left, scopes)
            and _are_same(division.right, factor, scopes)
        ):
            return division
    return None


def _are_same(
    first: nodes.Expression, second: nodes.Expression, scopes: Scopes
) -> bool:
    if isinstance(first, nodes.Integer) and isinstance(second, nodes.Integer):
        return first.value == second.value
    if isinstance(first, nodes.Name) and isinstance(second, nodes.Name):
        return first.name == second.name and scopes.lookups[first].only is not None
    return False
