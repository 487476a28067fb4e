"""Expanding expressions, first step: finding the parts that can share an attempt.

What has effects is emitted in order. The rest stays as the lowering wrote it, and waits
in `Optimiser.pending` for `attempts`.
"""

from __future__ import annotations

import ast
from collections.abc import Callable, Iterable
from functools import cache, partial
from typing import Final

from intopy.languages.lua.optimiser import (
    arithmetic,
    calls,
    constructors,
    formulas,
    logic,
    strings,
    tables,
)
from intopy.languages.lua.optimiser.context import Form, Optimiser, Term
from intopy.languages.lua.optimiser.pieces import beside_a_float
from intopy.languages.lua.types.lattice import ANY, FLOAT

Reduction = Callable[[Optimiser, ast.Call], Term]

# So few integers can't multiply to more than a float holds.
MAX_OPERATIONS: Final = 14


def reduced(optimiser: Optimiser, node: ast.expr) -> Term:
    if type(node) is ast.Name or type(node) is ast.Constant:
        return optimiser.describe(node)
    hints = optimiser.hints
    proven, likely = hints.types.get(node, ANY), hints.likely_kinds.get(node, 0)
    found = _reduce(optimiser, node)
    found.type, found.likely = proven, likely or found.likely
    return found


def term(optimiser: Optimiser, node: ast.expr) -> Term:
    return optimiser.settled(reduced(optimiser, node))


def expand(optimiser: Optimiser, node: ast.expr) -> ast.expr:
    return term(optimiser, node).node


def terms(
    optimiser: Optimiser, nodes: Iterable[ast.expr], earlier: list[Term] | None = None
) -> list[Term]:
    return optimiser.out.extend(earlier or [], nodes, lambda n: term(optimiser, n))


def atoms(
    optimiser: Optimiser, nodes: Iterable[ast.expr], earlier: list[Term] | None = None
) -> list[Term]:
    return optimiser.out.extend(
        earlier or [], nodes, lambda node: optimiser.atom(reduced(optimiser, node))
    )


def operand(optimiser: Optimiser, node: ast.expr, is_numeric: bool = False) -> Term:
    if type(node) is ast.Name or type(node) is ast.Constant:
        return optimiser.describe(node)
    return as_operand(optimiser, reduced(optimiser, node), is_numeric)


def as_operand(optimiser: Optimiser, found: Term, is_numeric: bool = False) -> Term:
    if found.form == "last" or (found.form == "formula" and not is_numeric):
        return optimiser.settled(found)
    return found


def operands(
    optimiser: Optimiser,
    nodes: Iterable[ast.expr],
    is_numeric: bool = False,
    earlier: list[Term] | None = None,
) -> list[Term]:
    """Terms with no effects, so that an attempt may evaluate them twice."""
    found = _extended(optimiser, earlier or [], nodes, is_numeric)
    _save_effects(optimiser, found)
    return found


def _extended(
    optimiser: Optimiser, found: list[Term], nodes: Iterable[ast.expr], is_numeric: bool
) -> list[Term]:
    for node in nodes:
        if type(node) is ast.Name or type(node) is ast.Constant:
            found.append(optimiser.describe(node))
        elif not found:
            found.append(operand(optimiser, node, is_numeric))
        else:
            lower = partial(operand, optimiser, node, is_numeric)
            found.append(optimiser.out.after(found, lower))
    return found


def _save_effects(optimiser: Optimiser, found: list[Term]) -> None:
    end = len(found)
    while end and found[end - 1].form != "done":
        end -= 1
    for position in range(end):
        if not found[position].is_stable:
            found[position] = optimiser.save(found[position])


def waiting(
    optimiser: Optimiser, node: ast.expr, parts: list[Term], form: Form = "pure"
) -> Term:
    """An operation on parts that have no effects."""
    pending, size = optimiser.pending, 1
    for part in parts:
        size += pending.get(part.node, 0)
    pending[node] = size
    return Term(node, form=form if size < MAX_OPERATIONS else "last")


def operation(
    optimiser: Optimiser, node: ast.Call, form: Form = "pure", is_numeric: bool = True
) -> Term:
    """A helper whose arguments are its operands."""
    parts = operands(optimiser, node.args, is_numeric)
    node.args = [optimiser.noted(part) for part in parts]
    return waiting(optimiser, node, parts, form)


def left_to_helper(optimiser: Optimiser, node: ast.Call) -> Term:
    """Undoes `operation`, for operands that Python would probably refuse."""
    del optimiser.pending[node]
    parts = [optimiser.describe(part) for part in node.args]
    node.args = [t.node for t in optimiser.out.extend([], parts, optimiser.settled)]
    return Term(node)


def native(optimiser: Optimiser, node: ast.expr, parts: list[Term]) -> Term:
    """One of Python's own operations, which has no effect but those of its parts."""
    waits = False
    for part in parts:
        if part.form == "done":
            return Term(node)
        waits = waits or part.form != "safe"
    return waiting(optimiser, node, parts) if waits else Term(node, form="safe")


def alike(left: Term, right: Term) -> tuple[ast.expr, ast.expr]:
    """The operands of one of Python's own operators."""
    return (
        beside_a_float(left.node) if right.type.kinds == FLOAT else left.node,
        beside_a_float(right.node) if left.type.kinds == FLOAT else right.node,
    )


def native_parts(
    optimiser: Optimiser, nodes: Iterable[ast.expr], is_numeric: bool = True
) -> list[Term]:
    """Terms of which either none waits or none has effects."""
    found = _extended(optimiser, [], nodes, is_numeric)
    if any(part.node in optimiser.pending for part in found):
        _save_effects(optimiser, found)
    return found


@cache
def _reductions() -> dict[str, Reduction]:
    return {
        **arithmetic.REDUCTIONS,
        **calls.REDUCTIONS,
        **constructors.REDUCTIONS,
        **formulas.REDUCTIONS,
        **logic.REDUCTIONS,
        **strings.REDUCTIONS,
        **tables.REDUCTIONS,
    }


def _reduce(optimiser: Optimiser, node: ast.expr) -> Term:
    if type(node) is ast.Call:
        reduction = _reductions().get(optimiser.helper_name(node), calls.direct)
        return reduction(optimiser, node)
    if node in optimiser.hints.accesses:
        assert isinstance(node, (ast.Attribute, ast.Subscript))
        return tables.read(optimiser, node)
    if type(node) is ast.Compare:
        return logic.comparison(optimiser, node)
    if type(node) is ast.BoolOp:
        return logic.chain(optimiser, node)
    if type(node) is ast.IfExp:
        return logic.choice(optimiser, node)
    if type(node) is ast.Tuple:
        return calls.value_list(optimiser, node)
    if type(node) is ast.BinOp:
        parts = native_parts(optimiser, (node.left, node.right))
        node.left, node.right = alike(*parts)
    elif type(node) is ast.UnaryOp:
        if type(node.operand) is ast.Constant:
            return optimiser.describe(node)
        parts = [operand(optimiser, node.operand, True)]
        node.operand = parts[0].node
    elif isinstance(node, (ast.NamedExpr, ast.Starred, ast.Subscript)):
        parts = [operand(optimiser, node.value)]
        if type(node) is not ast.NamedExpr:
            parts = [optimiser.settled(parts[0])]
        node.value = parts[0].node
    elif type(node) is ast.Attribute and type(node.value) is ast.Name:
        parts = []
    else:
        return Term(node)
    return native(optimiser, node, parts)


def in_place(optimiser: Optimiser, node: ast.Call) -> Term:
    """Expands the parts of a call that stays."""
    values = [node.func, *node.args, *(keyword.value for keyword in node.keywords)]
    if type(node.func) is ast.Attribute and node.func not in optimiser.hints.accesses:
        values[0] = ast.Constant(None)
    parts = [part.node for part in terms(optimiser, values)]
    if type(parts[0]) is not ast.Constant:
        node.func = parts[0]
    node.args = parts[1 : len(node.args) + 1]
    for keyword, value in zip(node.keywords, parts[len(node.args) + 1 :], strict=True):
        keyword.value = value
    return Term(node)
