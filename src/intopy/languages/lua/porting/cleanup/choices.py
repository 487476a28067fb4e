"""Regroups a series of `or` from the right, so that it reads as Python's choices do.

a and "x" or b and "y" or "z"        "x" if a else "y" if b else "z"
"""

from __future__ import annotations

from dataclasses import replace

from intopy.languages.lua.ir import building, linked
from intopy.languages.lua.ir import nodes as ir
from intopy.languages.lua.ir.rewriting import in_place_of, transform
from intopy.languages.lua.types.lattice import ANY, FALSY


def regroup_choices(program: linked.Program) -> None:
    for module in program.modules.values():
        transform(module.chunk.main.body, _regrouped)


def _regrouped(node: ir.Expression) -> ir.Expression:
    if type(node) is not ir.Choice or node.is_and:
        return node
    left = node.left
    if type(left) is ir.Choice and not left.is_and and _has_guard(left.right):
        rest = _regrouped(_either(node, left.right))
        return in_place_of(node, replace(left, effect=node.effect, right=rest))
    if type(left) is ir.Conditional and _is_true_if_chosen(left):
        is_false = (
            type(left.when_false) is ir.Constant and left.when_false.value is False
        )
        rest = node.right if is_false else _regrouped(_either(node, left.when_false))
        chosen = ir.Conditional(node.type, node.effect, left.test, left.when_true, rest)
        return in_place_of(node, chosen)
    return node


def _is_true_if_chosen(node: ir.Conditional) -> bool:
    match node.test:
        case ir.Chain(is_and=True, tests=[*_, ir.Truth(operand=ir.Read(local=local))]):
            if type(node.when_true) is ir.Read and node.when_true.local is local:
                return True
    return not node.when_true.type.may_be(FALSY)


def _has_guard(node: ir.Expression) -> bool:
    """Whether it is, or ends in, `test and value`."""
    while type(node) is ir.Choice and not node.is_and:
        node = node.right
    return isinstance(node, (ir.Choice, ir.Conditional))


def _either(whole: ir.Choice, left: ir.Expression) -> ir.Choice:
    effect = building.effect_of(left, whole.right)
    return ir.Choice(ANY, effect, False, left, whole.right, whole.holder)
