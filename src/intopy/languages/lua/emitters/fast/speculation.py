"""The second step for an expression: Python's own form of the operations that wait.

    try:
        t1 = self.position.x < limit
    except SPECULATION_ERRORS:
        begin_fallback()
        t1 = less(fields(fields(self).position).x, limit)

The handler starts again, so nothing in the body but its last operation has effects.
"""

from __future__ import annotations

import ast
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import TypeAlias

from intopy.emit import build
from intopy.languages.lua.emitters.fast.context import (
    SPECULATIVE,
    Failure,
    Result,
    Speculating,
)
from intopy.languages.lua.emitters.fast.terms import Operation, Term, codes_of

# Makes the statement that takes a value. It may be asked for two.
Consumer: TypeAlias = Callable[[ast.expr], ast.stmt]


def apart(
    emitter: Speculating, expand: Callable[[], Result]
) -> tuple[list[ast.stmt], Result, Failure | None]:
    """The body of a speculation, what `expand` gives, and how they may fail."""
    emitter.failure = None
    statements, result = emitter.out.capture(expand)
    return statements, result, emitter.failure


def run(
    emitter: Speculating, expand: Callable[[], None], fall_back: Callable[[], None]
) -> None:
    """Speculates on a whole statement."""
    statements, _, failure = apart(emitter, expand)
    if failure:
        _emit(emitter, statements, failure, emitter.out.capture(fall_back)[0])
    else:
        emitter.out.statements += statements


def _emit(
    emitter: Speculating, body: list[ast.stmt], failure: Failure, slow: list[ast.stmt]
) -> None:
    opening = [begin_fallback(emitter)] if failure == SPECULATIVE else []
    emitter.speculate(body, failure, *opening, *slow)


def begin_fallback(emitter: Speculating) -> ast.stmt:
    return ast.Expr(build.call(emitter.support("begin_fallback")))


def settled(emitter: Speculating, term: Term) -> Term:
    if term.operation is None:
        return term
    code = _resolve(emitter, term, term.operation, None)
    assert code is not None
    return emitter.result(code, term)


def deliver(emitter: Speculating, term: Term, destination: Consumer) -> None:
    """Spares the temporary that `settled` would use."""
    operation = term.operation
    code = _resolve(emitter, term, operation, destination) if operation else term.code
    if code is not None:
        statement = destination(code)
        if not _changes_nothing(statement):
            emitter.emit(statement)


def _changes_nothing(statement: ast.stmt) -> bool:
    match statement:
        case ast.Assign([ast.Name(target)], ast.Name(source)):
            return target == source
    return False


def _resolve(
    emitter: Speculating,
    term: Term,
    operation: Operation,
    destination: Consumer | None,
) -> ast.expr | None:
    """Gives the value, unless the destination has taken it."""
    if operation.on_its_own is not None:
        return operation.on_its_own()
    if operation.rebuild is not None and _stays_outside(operation):
        if operation.target:
            keep = partial(build.assign, operation.target)
            deliver(emitter, operation.operands[0], keep)
            return build.name(operation.target)
        return operation.rebuild([settled(emitter, x).code for x in operation.operands])
    statements, value, failure = apart(emitter, partial(operation.expand, True))
    if not failure:
        emitter.out.statements += statements
        return value
    result = None
    if destination is None:
        result = build.name(emitter.temporary())
        destination = partial(build.assign, result.id)
    taken = destination(value)
    if type(taken) is ast.Assign and operation.is_test:
        taken.value = by_jumps(value)
    _emit(emitter, [*statements, taken], failure, [destination(term.code)])
    return result


def _stays_outside(operation: Operation) -> bool:
    """Whether Python's own operations can follow the speculation of a first operand."""
    while operation.rebuild is not None:
        operands = operation.operands
        waiting = [each for each in operands if each.operation is not None]
        if len(waiting) != 1:
            return not waiting
        earlier = operands[: operands.index(waiting[0])]
        if earlier and (operation.is_lazy or not all(x.is_stable for x in earlier)):
            return False
        assert waiting[0].operation is not None
        operation = waiting[0].operation
    # A `bool` in a temporary would only be tested again.
    return not operation.is_test


def ends_in_a_test(term: Term) -> bool:
    """Whether a condition's speculation would give a `bool`."""
    return term.operation is not None and not _stays_outside(term.operation)


def by_jumps(test: ast.expr) -> ast.expr:
    """CPython 3.11 specialises only a comparison that a jump follows."""
    if type(test) is ast.Name:
        return test
    return ast.IfExp(test, ast.Constant(True), ast.Constant(False))


# The rest is for operands inside a speculation.


def expanded(emitter: Speculating, term: Term) -> Term:
    operation = term.operation
    if operation is None:
        return term
    found = emitter.result(operation.expand(False), term)
    kinds = operation.kinds
    if found.type.kinds & ~kinds:
        found.type = found.type._replace(kinds=found.type.kinds & kinds or kinds)
    return found


def all_expanded(emitter: Speculating, terms: Iterable[Term]) -> list[Term]:
    return emitter.out.extend([], terms, partial(expanded, emitter))


def expanded_codes(emitter: Speculating, terms: Sequence[Term]) -> list[ast.expr]:
    if any(term.operation for term in terms):
        terms = all_expanded(emitter, terms)
    return codes_of(terms)


def expanded_atoms(
    emitter: Speculating, terms: Iterable[Term], earlier: list[Term] | None = None
) -> list[Term]:
    return emitter.out.extend(
        earlier or [], terms, lambda term: emitter.atom(expanded(emitter, term))
    )
