"""Trees of arithmetic on unproven operands, which share one check of their result.

try:
    t1 = (t2 := +a.x * +b.x) + c
except SPECULATION_ERRORS:
    t1 = POISON
if not (t1 is not POISON and t2.__class__ is float) and (
    t1 is POISON or (t1 := wrap_or_poison(t1, t2)) is POISON
):
    t1 = add(multiply(fields(a).x, fields(b).x), c)
"""

from __future__ import annotations

import ast
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from intopy.emit import build
from intopy.emit.conditions import all_of, any_of, is_same, opposite
from intopy.languages.lua.emitters.fast import operands, speculation
from intopy.languages.lua.emitters.fast.context import SPECULATIVE, Speculating
from intopy.languages.lua.emitters.fast.expressions import arithmetic_trees as trees
from intopy.languages.lua.emitters.fast.expressions import result_checks
from intopy.languages.lua.emitters.fast.terms import Operation, Term, codes_of
from intopy.languages.lua.ir import nodes as ir
from intopy.languages.lua.primitives.inlining import SMALL_INTEGER
from intopy.languages.lua.types.lattice import (
    FLOAT,
    INTEGER,
    MAX_INTEGER,
    NUMBER,
    STRING,
    TABLE,
    Type,
)


@dataclass(slots=True)
class Unchecked:
    """A value in a variable, and how to learn that it is Lua's."""

    term: Term
    # They are empty if it is so already.
    tests: list[ast.expr]
    # The value, then its inner parts.
    values: list[ast.expr]
    root: trees.Part | None = None

    def checked(self, emitter: Speculating) -> ast.expr:
        if not self.tests:
            return self.term.code
        emitter.may_fail()
        return self.mended(emitter, "deoptimise")

    def mended(self, emitter: Speculating, otherwise: str) -> ast.expr:
        """The call that gives Lua's value, if Python's values are enough to find it."""
        value, *parts = self.values
        if self.root is not None and result_checks.may_lose_a_sign(self.root):
            value = any_of(value, emitter.support("POISON"))
        action = "wrap" if emitter.version.has_integers else "round"
        return build.call(emitter.support(f"{action}_or_{otherwise}"), value, *parts)


def _fused(emitter: Speculating, node: ir.Expression, parts: list[Term]) -> Operation:
    expand = partial(_expand, emitter, node, parts)
    return Operation(parts, expand, kinds=NUMBER, is_fused=True)


def numeric(emitter: Speculating, node: ir.Arithmetic, parts: list[Term]) -> Term:
    """`+`, `-`, `*`, `/` or a square."""
    kinds = [part.predicted for part in parts]
    if TABLE in kinds or STRING in kinds:
        parts = emitter.out.extend([], parts, emitter.settled)
        return Term(_slow_form(emitter, node, parts))
    emitter.scope.numbers.update(filter(None, (part.variable for part in parts)))
    operation = _fused(emitter, node, parts)
    operation.on_its_own = partial(_checked, emitter, node, parts)
    if node.operator.symbol == "/":
        operation.kinds = FLOAT
    is_sum = node.operator.symbol in ("+", "-") and len(parts) == 2
    is_of_numbers = is_sum and any(part.type.is_only(NUMBER) for part in parts)
    code = operands.spell(emitter, node, codes_of(parts))
    found = operands.waiting(code, operation, "pure" if is_of_numbers else "fused")
    if is_sum and INTEGER in kinds:
        found.likely = FLOAT if FLOAT in kinds else INTEGER
    return found


def bitwise(emitter: Speculating, node: ir.Arithmetic, parts: list[Term]) -> Term:
    if any(part.predicted in (FLOAT, TABLE) for part in parts):
        return operands.left_to_helper(emitter, node, parts)
    code = operands.spell(emitter, node, codes_of(parts))
    return operands.waiting(code, _fused(emitter, node, parts))


def wrap(emitter: Speculating, node: ir.Wrap) -> Term:
    inner = operands.term(emitter, node.operand)
    if inner.form != "safe":
        inner = emitter.save(inner)
    code = operands.spell(emitter, node, [inner.code])
    return operands.waiting(code, _fused(emitter, node, [inner]))


def unchecked(emitter: Speculating, term: Term) -> Unchecked:
    """Any operand inside a speculation, as an atom."""
    if term.node is not None and term.operation is not None and term.operation.is_fused:
        return _unchecked(emitter, term.node, term.operation.operands)
    return Unchecked(emitter.atom(speculation.expanded(emitter, term)), [], [])


def _unchecked(
    emitter: Speculating, node: ir.Expression, parts: Sequence[Term]
) -> Unchecked:
    return _named(emitter, node, trees.tree_of(emitter, node, parts))


def _named(emitter: Speculating, node: ir.Expression, root: trees.Part) -> Unchecked:
    inner: list[ast.expr] = []
    value, name = trees.render(emitter, root, inner), emitter.home_of(node)
    emitter.emit(build.assign(name, value))
    root.code = build.name(name)
    proven = Type(FLOAT) if root.sort == "float" else root.type
    term = Term(root.code, "safe", True, proven, root.likely or NUMBER)
    return Unchecked(
        term, result_checks.tests_of(emitter, root), [root.code, *inner], root
    )


def _expand(
    emitter: Speculating, node: ir.Expression, parts: list[Term], is_last: bool
) -> ast.expr:
    root = trees.tree_of(emitter, node, parts)
    if root.sort == "value":
        return root.code
    found, are_large = _named(emitter, node, root), emitter.chunk.shifts_bits
    value, tests = found.term.code, found.tests
    assert type(value) is ast.Name
    if root.sort == "integer":
        mended = trees.wrapped(value) if are_large else emitter.helper("wrap", value)
    elif type(node) is ir.Wrap:
        mended = emitter.helper("rounded", value)
    else:
        mended = found.checked(emitter)
    if direction := _direction(node):
        bound = build.constant(
            direction * (MAX_INTEGER if are_large else SMALL_INTEGER)
        )
        tests = [build.compare(value, ast.Lt() if direction > 0 else ast.Gt(), bound)]
    emitter.emit(ast.If(opposite(all_of(tests)), [build.assign(value.id, mended)], []))
    return value


def _direction(node: ir.Expression) -> int:
    """The one way in which `wrap(n + 1)` or `wrap(n - 1)` may overflow, or else 0."""
    if type(node) is not ir.Wrap or type(inner := node.operand) is not ir.Arithmetic:
        return 0
    left, step = inner.operands[0], inner.operands[-1].constant
    is_unwrapped = type(left) is ir.Arithmetic and left.strategy == "wrapped"
    if len(inner.operands) == 1 or type(step) is not int or step < 0 or is_unwrapped:
        return 0
    return {"+": 1, "-": -1}.get(inner.operator.symbol, 0)


def _checked(emitter: Speculating, node: ir.Arithmetic, parts: list[Term]) -> ast.expr:
    value, is_wrong, slow = on_its_own(emitter, node, parts)
    emitter.emit(ast.If(is_wrong, [build.assign(value.id, slow)], []))
    return value


def on_its_own(
    emitter: Speculating, node: ir.Arithmetic, parts: Sequence[Term]
) -> tuple[ast.Name, ast.expr, ast.expr]:
    """In a speculation of its own, which a table leaves without an exception.

    It gives a variable, the test that the result is not there, and code for that case.
    """
    statements, found, _ = speculation.apart(
        emitter, partial(_unchecked, emitter, node, parts)
    )
    value, poison = found.term.code, emitter.support("POISON")
    assert type(value) is ast.Name
    emitter.speculate(statements, SPECULATIVE, build.assign(value.id, poison))
    tests = found.tests
    if found.term.type.kinds == INTEGER:
        tests = [is_same(value, poison, False), *tests]
    is_wrong = [opposite(all_of(tests))]
    if found.values[1:] or found.term.type.kinds != FLOAT:
        mended = found.mended(emitter, "poison")
        again = ast.NamedExpr(build.target(value.id), mended)
        is_wrong.append(any_of(is_same(value, poison), is_same(again, poison)))
    return value, all_of(is_wrong), _slow_form(emitter, node, parts)


def _slow_form(
    emitter: Speculating, node: ir.Arithmetic, parts: Sequence[Term]
) -> ast.expr:
    """Like the plain form, but it looks for a metamethod first if tables may occur."""
    if len(parts) != 2 or node.operator.symbol not in ("+", "-", "*", "/"):
        return operands.spell(emitter, node, codes_of(parts))
    codes = [
        (
            _slow_form(emitter, part.node, part.operation.operands)
            if type(part.node) is ir.Arithmetic
            and part.operation
            and part.operation.on_its_own
            else part.code
        )
        for part in parts
    ]
    if any(part.predicted == INTEGER for part in parts):
        return operands.spell(emitter, node, codes)
    event = ast.Constant(node.operator.event)
    return emitter.mark(
        build.call(emitter.support("operate"), event, *codes), node.site
    )
