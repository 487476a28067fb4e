"""Expanding expressions, second step: Python's own form of the operations that wait.

    try:
        t1 = self.position.x < limit
    except SPECULATION_ERRORS:
        begin_fallback()
        t1 = less(fields(fields(self).position).x, limit)

The handler starts again, so nothing in an attempt but its last operation has effects.
Building one leaves the lowering's nodes as they are.
"""

from __future__ import annotations

import ast
from collections.abc import Callable, Iterable
from functools import cache, partial
from typing import TypeAlias

from intopy.emit import build
from intopy.emit.positions import end_speculation_before
from intopy.languages.lua.optimiser import (
    arithmetic,
    formulas,
    library,
    logic,
    tables,
)
from intopy.languages.lua.optimiser.context import Optimiser, Result, Term
from intopy.languages.lua.optimiser.pieces import at, is_atom
from intopy.languages.lua.types.lattice import ANY_KIND, FLOAT, NUMBER

# Makes the statement that takes a value. It may be asked for two.
Destination: TypeAlias = Callable[[ast.expr], ast.stmt]
# The last argument says whether nothing follows in the attempt.
Expansion: TypeAlias = Callable[[Optimiser, ast.Call, bool], ast.expr]


def apart(
    optimiser: Optimiser, expand: Callable[[], Result]
) -> tuple[list[ast.stmt], Result, str]:
    """The statements of an attempt, what `expand` gives, and how they may fail."""
    optimiser.failure = ""
    statements, result = optimiser.out.capture(expand)
    return statements, result, optimiser.failure


def run(optimiser: Optimiser, expand: Callable[[], None], slow: ast.stmt) -> None:
    """Attempts a whole statement."""
    statements, _, failure = apart(optimiser, expand)
    if failure:
        _emit(optimiser, statements, failure, slow)
    else:
        optimiser.out.statements += statements


def _emit(
    optimiser: Optimiser, fast: list[ast.stmt], failure: str, slow: ast.stmt
) -> None:
    if failure == "SPECULATION_ERRORS":
        optimiser.attempt(fast, failure, begin_fallback(optimiser), slow)
    else:
        optimiser.attempt(fast, failure, slow)


def begin_fallback(optimiser: Optimiser) -> ast.stmt:
    return ast.Expr(build.call(optimiser.inline("begin_fallback")))


def settle(optimiser: Optimiser, node: ast.expr) -> ast.expr:
    found = _resolve(optimiser, node, None)
    assert found is not None
    return found


def deliver(optimiser: Optimiser, node: ast.expr, destination: Destination) -> None:
    """Spares the temporary that `settle` would use."""
    found = (
        _resolve(optimiser, node, destination) if node in optimiser.pending else node
    )
    is_home = type(found) is ast.Name and found.id == optimiser.homes.get(node)
    if found is not None and not is_home:
        optimiser.emit(destination(found))


def _resolve(
    optimiser: Optimiser, node: ast.expr, destination: Destination | None
) -> ast.expr | None:
    if type(node) is ast.Call:
        if formulas.needs_check(optimiser, node):
            return formulas.checked(optimiser, node)
        if node in optimiser.shortcuts:
            return library.checked(optimiser, node)
    elif node not in optimiser.hints.accesses and _has_lone_operation(optimiser, node):
        return _hoist(optimiser, node)
    statements, value, failure = apart(optimiser, partial(_fast, optimiser, node, True))
    if not failure:
        optimiser.out.statements += statements
        return value
    result = None
    if destination is None:
        result = build.name(optimiser.temporary())
        destination = partial(ast.Assign, [build.target(result.id)])
    taken = destination(value)
    if type(taken) is ast.Assign and logic.is_condition(optimiser, node):
        taken.value = logic.by_jumps(value)
    if failure == "AttributeError" and type(node) is ast.Attribute:
        node = tables.without_view(optimiser, node)
    _emit(optimiser, [*statements, taken], failure, destination(node))
    return result


def _has_lone_operation(optimiser: Optimiser, node: ast.expr) -> bool:
    """Whether Python's own operations can stay outside the attempt of a first part."""
    while type(node) is not ast.Call and node not in optimiser.hints.accesses:
        parts = _parts(node)
        waiting = [part for part in parts if part in optimiser.pending]
        if len(waiting) != 1:
            return not waiting
        earlier = parts[: parts.index(waiting[0])]
        if earlier and type(node) in (ast.BoolOp, ast.IfExp):
            return False
        if not all(optimiser.describe(part).is_stable for part in earlier):
            return False
        node = waiting[0]
    # A `bool` in a temporary would only be tested again.
    return not logic.is_condition(optimiser, node)


def is_test(optimiser: Optimiser, node: ast.expr) -> bool:
    """Whether a condition's attempt would end in a `bool`."""
    return node in optimiser.pending and not _has_lone_operation(optimiser, node)


def _hoist(optimiser: Optimiser, node: ast.expr) -> ast.expr:
    if type(node) is ast.NamedExpr:
        deliver(optimiser, node.value, partial(build.assign, node.target.id))
        return build.name(node.target.id)
    pending = optimiser.pending
    parts = [settle(optimiser, p) if p in pending else p for p in _parts(node)]
    return _with_parts(node, parts)


def _parts(node: ast.expr) -> list[ast.expr]:
    if type(node) is ast.Compare:
        return [node.left, node.comparators[0]]
    if type(node) is ast.BoolOp:
        return list(node.values)
    if type(node) is ast.NamedExpr:
        return [node.value]
    if type(node) is ast.UnaryOp:
        return [node.operand]
    if type(node) is ast.IfExp:
        return [node.test, node.body, node.orelse]
    if type(node) is ast.BinOp:
        return [node.left, node.right]
    assert type(node) is ast.Tuple
    return list(node.elts)


def _with_parts(node: ast.expr, parts: list[ast.expr]) -> ast.expr:
    if type(node) is ast.Compare:
        return at(node, ast.Compare(parts[0], node.ops, parts[1:]))
    if type(node) is ast.BoolOp:
        return ast.BoolOp(node.op, parts)
    if type(node) is ast.NamedExpr:
        return ast.NamedExpr(node.target, parts[0])
    if type(node) is ast.UnaryOp:
        return ast.UnaryOp(node.op, parts[0])
    if type(node) is ast.IfExp:
        return ast.IfExp(parts[0], parts[1], parts[2])
    if type(node) is ast.BinOp:
        return ast.BinOp(parts[0], node.op, parts[1])
    return build.tuple_of(parts)


def fast(optimiser: Optimiser, node: ast.expr) -> Term:
    """An operand, inside an attempt."""
    found = optimiser.describe(node)
    if node not in optimiser.pending:
        return found
    found = optimiser.result(_fast(optimiser, node, False), found)
    if type(node) is ast.Call and found.type.kinds & ~(
        kinds := _kinds(optimiser, node)
    ):
        found.type = found.type._replace(kinds=found.type.kinds & kinds or kinds)
    return found


def _kinds(optimiser: Optimiser, node: ast.Call) -> int:
    """What an operation gives, unless it refuses."""
    if node in optimiser.shortcuts:
        return library.result_kinds(optimiser.shortcuts[node].member)
    helper = optimiser.helper_name(node)
    if helper == "divide":
        return FLOAT
    is_arithmetic = helper in formulas.EXPANSIONS or helper in arithmetic.EXPANSIONS
    return NUMBER if is_arithmetic else ANY_KIND


def terms(optimiser: Optimiser, nodes: Iterable[ast.expr]) -> list[Term]:
    return optimiser.out.extend([], nodes, partial(fast, optimiser))


def nodes_of(optimiser: Optimiser, nodes: list[ast.expr]) -> list[ast.expr]:
    if optimiser.pending.keys().isdisjoint(nodes):
        return nodes
    if optimiser.pending.keys().isdisjoint(nodes[1:]):
        # Nothing comes before the first, so nothing needs saving.
        return [_fast(optimiser, nodes[0], False), *nodes[1:]]
    return [part.node for part in terms(optimiser, nodes)]


def atoms(
    optimiser: Optimiser, nodes: Iterable[ast.expr], earlier: list[Term] | None = None
) -> list[Term]:
    return optimiser.out.extend(
        earlier or [], nodes, lambda node: optimiser.atom(fast(optimiser, node))
    )


def lone(optimiser: Optimiser, failure: str, *operands: ast.expr) -> str:
    """An operation that is alone in its attempt may run a metamethod there."""
    return (
        "SPECULATION_ERRORS"
        if any(part in optimiser.pending for part in operands)
        else failure
    )


@cache
def _expansions() -> dict[str, Expansion]:
    return {
        **arithmetic.EXPANSIONS,
        **formulas.EXPANSIONS,
        **logic.EXPANSIONS,
        **tables.EXPANSIONS,
    }


def _fast(optimiser: Optimiser, node: ast.expr, is_last: bool) -> ast.expr:
    if type(node) is ast.Call:
        if node in optimiser.shortcuts:
            return library.fast(optimiser, node)
        return _expansions()[optimiser.helper_name(node)](optimiser, node, is_last)
    if node in optimiser.hints.accesses:
        assert isinstance(node, (ast.Attribute, ast.Subscript))
        return tables.fast_read(optimiser, node, is_last)
    if type(node) is ast.BoolOp:
        return logic.fast_chain(optimiser, node)
    if type(node) is ast.UnaryOp and type(node.op) is ast.Not:
        return ast.UnaryOp(node.op, _fast(optimiser, node.operand, is_last))
    if type(node) is ast.IfExp:
        if is_atom(node.body) and is_atom(node.orelse):
            test = _fast(optimiser, node.test, is_last)
            return ast.IfExp(test, node.body, node.orelse)
        return logic.fast_choice(optimiser, node)
    found = _with_parts(node, nodes_of(optimiser, _parts(node)))
    return (
        end_speculation_before(found)
        if is_last and type(found) is ast.Compare
        else found
    )
