"""Trees of arithmetic on unproven operands, which share one check.

Python's operators refuse every Lua value but a number, save that they join and repeat
strings, which a unary `+` prevents, and that a table gives `POISON`. An integer result
needs one wrap at the end. A float is right unless an integer part had overflowed:

    try:
        t1 = (t2 := +a.x * +b.x) + c
    except SPECULATION_ERRORS:
        t1 = POISON
    if not (t1 is not POISON and t2.__class__ is float) and (
        t1 is POISON or (t1 := exact(t1, t2)) is POISON
    ):
        t1 = add(multiply(fields(a).x, fields(b).x), c)
"""

from __future__ import annotations

import ast
from dataclasses import dataclass
from functools import partial
from typing import Final, Literal, TypeAlias

from intopy.emit import build
from intopy.languages.lua.codegen.arithmetic import HELPERS, NATIVE, converts_exactly
from intopy.languages.lua.optimiser import attempts, expressions
from intopy.languages.lua.optimiser.context import SMALL_INTEGER, Optimiser, Term
from intopy.languages.lua.optimiser.pieces import (
    all_of,
    any_of,
    beside_a_float,
    is_same,
    is_usually,
    opposite,
)
from intopy.languages.lua.types.lattice import (
    FLOAT,
    INTEGER,
    MAX_INTEGER,
    NUMBER,
    STRING,
    TABLE,
    Type,
)

OPERATORS: Final = {helper: operator for operator, helper in HELPERS.items()}
_NUMERIC: Final = ("add", "subtract", "multiply", "divide", "negate")
_EVENTS: Final = {
    "add": "__add",
    "subtract": "__sub",
    "multiply": "__mul",
    "divide": "__div",
}
_BITWISE: Final = ("bit_and", "bit_or", "bit_xor", "bit_not")
_SHIFTS: Final = ("shift_left", "shift_right")
# A larger operand suggests that the result is not a small integer.
_FEW: Final = 1000
ALL_BITS: Final = 2**64 - 1

# What Python's value of a part is:
#   value    Lua's
#   number   Lua's, or an integer that needs wrapping, or `POISON`
#   integer  an integer that may need wrapping
#   float    Lua's, a float, or `POISON`
Sort: TypeAlias = Literal["value", "number", "integer", "float"]


@dataclass(slots=True)
class _Part(Term):
    sort: Sort = "value"
    # For "number" and "float", whose inner parts may yet be given names.
    operator: str = ""
    operands: tuple[_Part, ...] = ()
    is_large: bool = False


@dataclass(slots=True)
class Unchecked:
    """A formula's value in a variable, and how to learn that it is Lua's."""

    term: Term
    # They are empty if it is so already.
    tests: list[ast.expr]
    # The value, then its inner parts.
    evidence: list[ast.expr]

    def sure(self, optimiser: Optimiser) -> ast.expr:
        if not self.tests:
            return self.term.node
        return optimiser.refusing("wrap_or_deoptimise", *self.evidence)


def _numeric(optimiser: Optimiser, node: ast.Call) -> Term:
    found = expressions.operation(optimiser, node, "formula")
    parts = [optimiser.describe(part) for part in node.args]
    gives_a_table = optimiser.hints.likely_kinds.get(node) == TABLE
    if gives_a_table or any(part.guess in (TABLE, STRING) for part in parts):
        found = expressions.left_to_helper(optimiser, node)
        expect_tables(optimiser, node)
        return found
    for part in parts:
        if type(part.node) is ast.Name and not optimiser.is_temporary(part.node.id):
            optimiser.scope.numbers.add(part.node.id)
    is_sum = optimiser.helper_name(node) in ("add", "subtract")
    is_of_numbers = is_sum and any(part.type.is_only(NUMBER) for part in parts)
    if is_sum and INTEGER in [part.guess for part in parts]:
        found.likely = FLOAT if FLOAT in [part.guess for part in parts] else INTEGER
    if found.form == "formula" and is_of_numbers:
        found.form = "pure"
    return found


def is_formula(optimiser: Optimiser, node: ast.expr) -> bool:
    if node not in optimiser.pending or type(node) is not ast.Call:
        return False
    helper = optimiser.helper_name(node).removeprefix("integer_")
    if helper in _SHIFTS:
        count = optimiser.describe(node.args[1]).type
        return count.kinds == INTEGER and 0 < count.low <= count.high < 64
    return helper in EXPANSIONS or (helper == "power" and is_square(node))


def is_square(power: ast.Call) -> bool:
    return type(power.args[1]) is ast.Constant and power.args[1].value == 2


def needs_check(optimiser: Optimiser, node: ast.Call) -> bool:
    helper = optimiser.helper_name(node)
    return helper in _NUMERIC or (helper == "power" and is_square(node))


def _tree(optimiser: Optimiser, node: ast.expr) -> _Part:
    leaves: list[ast.expr] = []
    _find_leaves(optimiser, node, leaves)
    return _part(optimiser, node, attempts.terms(optimiser, leaves)[::-1])


def _find_leaves(optimiser: Optimiser, node: ast.expr, leaves: list[ast.expr]) -> None:
    if type(node) is ast.Call and is_formula(optimiser, node):
        for operand in node.args:
            _find_leaves(optimiser, operand, leaves)
    else:
        leaves.append(node)


def _part(optimiser: Optimiser, node: ast.expr, leaves: list[Term]) -> _Part:
    if type(node) is not ast.Call or not is_formula(optimiser, node):
        leaf = leaves.pop()
        return _Part(leaf.node, type=leaf.type, likely=leaf.likely)
    helper = optimiser.helper_name(node).removeprefix("integer_")
    operands = tuple([_part(optimiser, operand, leaves) for operand in node.args])
    if helper == "wrap":
        return _integer(operands[0].node, "integer")
    if not all(operand.type.kinds == INTEGER for operand in operands):
        optimiser.may_fail()
    if helper in _BITWISE or helper in _SHIFTS:
        return _of_bits(optimiser, helper, operands)
    operator = OPERATORS.get(helper, "-")
    part = _Part(node, sort="number", operator=operator, operands=operands)
    guesses = [operand.guess & NUMBER for operand in operands]
    if operator in "/^" or any(map(_is_float, operands)):
        optimiser.may_fail()
        part.sort, part.likely = "float", FLOAT
    elif all(operand.type.kinds == INTEGER for operand in operands):
        return _integer(_render(optimiser, part, None), "integer")
    elif FLOAT in guesses:
        part.likely = FLOAT
    else:
        integers = guesses.count(INTEGER)
        likely = optimiser.hints.likely_kinds.get(node, NUMBER) & NUMBER or NUMBER
        part.likely = INTEGER if integers > (operator == "*") else likely
    part.is_large = (
        operator == "*" or optimiser.hints.shifts_bits or any(map(_is_large, operands))
    )
    return part


def _integer(node: ast.expr, sort: Sort) -> _Part:
    return _Part(node, type=Type(INTEGER), sort=sort)


def _is_float(part: _Part) -> bool:
    return part.sort == "float" or part.type.kinds == FLOAT


def _is_large(part: _Part) -> bool:
    proven = part.type
    return part.is_large or (
        proven.kinds == INTEGER
        and _FEW < max(proven.high, -proven.low) < MAX_INTEGER // 16
    )


def _of_bits(optimiser: Optimiser, helper: str, operands: tuple[_Part, ...]) -> _Part:
    """Python takes only integers here, and wrapping can wait."""
    first, *rest = [_render(optimiser, operand, None) for operand in operands]
    is_exact = all(operand.sort == "value" for operand in operands)
    if helper == "bit_not":
        node: ast.expr = ast.UnaryOp(ast.Invert(), first)
    else:
        if helper == "shift_right":
            first = ast.BinOp(first, ast.BitAnd(), ast.Constant(ALL_BITS))
        node = ast.BinOp(first, NATIVE[OPERATORS[helper]], rest[0])
    if helper in _SHIFTS:
        is_exact = helper == "shift_right"
    elif helper == "bit_and" and not is_exact:
        is_exact = any(o.type.kinds == INTEGER and o.type.low >= 0 for o in operands)
    return _integer(node, "value" if is_exact else "integer")


def _render(
    optimiser: Optimiser, part: _Part, evidence: list[ast.expr] | None
) -> ast.expr:
    """Python's form. Given a list, it names each inner part that could overflow."""
    if not part.operands:
        return part.node
    nodes = []
    for operand in part.operands:
        node = _render(optimiser, operand, evidence)
        if evidence is not None and operand.sort in ("number", "integer"):
            operand.node = build.name(optimiser.temporary())
            evidence.append(operand.node)
            node = ast.NamedExpr(build.target(operand.node.id), node)
        nodes.append(node)
    if len(nodes) == 1:
        return ast.UnaryOp(ast.USub(), nodes[0])
    (left, right), (first, second) = part.operands, nodes
    operator = part.operator
    if _is_float(right) or operator == "/":
        first = beside_a_float(first)
    if _is_float(left) or operator == "/":
        second = beside_a_float(second)
    if operator == "^":
        first = first if _is_float(left) else _as_float(first)
        first, second = optimiser.share(Term(first))
        operator = "*"
    elif operator == "/":
        are_exact = all(
            o.sort == "value" and o.type.kinds == INTEGER and converts_exactly(o.type)
            for o in part.operands
        )
        is_converted = first is not nodes[0] or second is not nodes[1]
        if not (are_exact or is_converted or _is_float(left) or _is_float(right)):
            first = _as_float(first)
    elif operator == "+" and _may_be_text(left) and _may_be_text(right):
        first = ast.UnaryOp(ast.UAdd(), first)
    elif operator == "*" and not (_is_same(first, second) or part.sort == "float"):
        if _may_be_text(left):
            first = ast.UnaryOp(ast.UAdd(), first)
        if _may_be_text(right):
            second = ast.UnaryOp(ast.UAdd(), second)
    return ast.BinOp(first, NATIVE[operator], second)


def _as_float(node: ast.expr) -> ast.expr:
    return ast.BinOp(node, ast.Mult(), ast.Constant(1.0))


def _may_be_text(part: _Part) -> bool:
    return part.sort == "value" and part.type.may_be(STRING)


def _is_same(left: ast.expr, right: ast.expr) -> bool:
    return type(left) is ast.Name and type(right) is ast.Name and left.id == right.id


def fits(value: ast.expr) -> ast.expr:
    """Whether an integer needs no wrapping."""
    bits = build.call(build.attribute(value, "bit_length"))
    return build.compare(bits, ast.Lt(), ast.Constant(64))


def _is_small(part: _Part) -> list[ast.expr]:
    """Also true of a float. Two tests are quicker than a chain."""
    rises = falls = True
    if part.operator in ("+", "-") and part.operands[-1].type.kinds == INTEGER:
        step = part.operands[-1].type
        rises, falls = step.high > 0, step.low < 0
        if part.operator == "-":
            rises, falls = falls, rises
    tests: list[ast.expr] = []
    if rises or not falls:
        tests.append(build.compare(part.node, ast.Lt(), ast.Constant(SMALL_INTEGER)))
    if falls:
        tests.append(build.compare(part.node, ast.Gt(), build.constant(-SMALL_INTEGER)))
    return tests


def _has_inner_parts(part: _Part) -> bool:
    return any(operand.sort != "value" for operand in part.operands)


def _as_integer(part: _Part) -> list[ast.expr]:
    """Tests that a named part is right, which are quick if it is an integer."""
    if part.sort == "integer":
        return [fits(part.node)]
    if part.is_large or _has_inner_parts(part):
        return [is_usually(part.node, "int"), fits(part.node)]
    return _is_small(part)


def _as_real(part: _Part, tests: list[ast.expr]) -> bool:
    """Adds tests that a part is right, and says if they show it to be a float."""
    if part.sort == "value":
        return part.type.kinds == FLOAT
    if part.guess == INTEGER:
        tests += _as_integer(part)
        return False
    are_floats = [_as_real(operand, tests) for operand in part.operands]
    if part.sort != "float" and not any(are_floats):
        tests.append(is_usually(part.node, "float"))
    return True


def _tests(optimiser: Optimiser, root: _Part) -> list[ast.expr]:
    """The first fails on `POISON`, when the inner parts may have no value."""
    if root.sort == "value":
        return []
    if root.guess == INTEGER:
        if root.sort == "number" and root.is_large and not _has_inner_parts(root):
            whole = all_of(_as_integer(root))
            return [any_of(whole, is_usually(root.node, "float"))]
        return _as_integer(root)
    tests: list[ast.expr] = []
    _as_real(root, tests)
    if root.sort == "float" or _has_inner_parts(root):
        tests.insert(
            0, build.compare(root.node, ast.IsNot(), optimiser.inline("POISON"))
        )
    if root.sort == "float" or (root.guess == FLOAT and _has_inner_parts(root)):
        return tests
    return [any_of(all_of(tests), all_of(_as_integer(root)))]


def unchecked(optimiser: Optimiser, node: ast.expr) -> Unchecked:
    """Any operand of an attempt, as an atom."""
    if not is_formula(optimiser, node):
        return Unchecked(optimiser.atom(attempts.fast(optimiser, node)), [], [])
    return _named(optimiser, node, _tree(optimiser, node))


def _named(optimiser: Optimiser, node: ast.expr, root: _Part) -> Unchecked:
    evidence: list[ast.expr] = []
    value = _render(optimiser, root, evidence)
    home = root.node = optimiser.home_of(node)
    optimiser.emit(build.assign(home.id, value))
    proven = Type(FLOAT) if root.sort == "float" else root.type
    term = Term(root.node, True, proven, root.likely or NUMBER, "safe")
    return Unchecked(term, _tests(optimiser, root), [root.node, *evidence])


def fast(optimiser: Optimiser, node: ast.Call, is_last: bool) -> ast.expr:
    root = _tree(optimiser, node)
    if root.sort == "value":
        return root.node
    found = _named(optimiser, node, root)
    value = found.term.node
    assert type(value) is ast.Name
    if root.sort != "integer":
        mended = found.sure(optimiser)
    elif optimiser.hints.shifts_bits:
        mended = wrapped(value)
    else:
        mended = build.call(optimiser.runtime("wrap"), value)
    tests = found.tests
    if root.sort == "integer" and (step := _step(optimiser, node)):
        limit = MAX_INTEGER if optimiser.hints.shifts_bits else SMALL_INTEGER
        bound = build.constant(limit * step)
        tests = [build.compare(value, ast.Lt() if step > 0 else ast.Gt(), bound)]
    mend = build.assign(value.id, mended)
    optimiser.emit(ast.If(opposite(all_of(tests)), [mend], []))
    return value


def _step(optimiser: Optimiser, node: ast.Call) -> int:
    """The direction of `wrap(n + 1)` or `wrap(n - 1)`, or else 0."""
    match node.args:
        case [ast.BinOp(left, ast.Add() | ast.Sub() as sign, ast.Constant(int(step)))]:
            # A temporary may hold a part that is not wrapped yet.
            is_held = type(left) is ast.Name and optimiser.is_temporary(left.id)
            is_part = is_held or isinstance(left, (ast.BinOp, ast.UnaryOp))
            if step >= 0 and not is_part:
                return 1 if type(sign) is ast.Add else -1
    return 0


def wrapped(integer: ast.expr) -> ast.expr:
    half = ast.Constant(2**63)
    raised = ast.BinOp(integer, ast.Add(), half)
    return ast.BinOp(
        ast.BinOp(raised, ast.BitAnd(), ast.Constant(ALL_BITS)), ast.Sub(), half
    )


def checked(optimiser: Optimiser, node: ast.Call) -> ast.expr:
    value, is_wrong = attempted(optimiser, node)
    expect_tables(optimiser, node)
    optimiser.emit(ast.If(is_wrong, [build.assign(value.id, node)], []))
    return value


def expect_tables(optimiser: Optimiser, node: ast.expr) -> None:
    """Makes a formula's slow form look for a metamethod first, if tables may occur."""
    event = _EVENTS.get(optimiser.helper_name(node))
    if event and type(node) is ast.Call:
        for part in node.args:
            expect_tables(optimiser, part)
        if not any(optimiser.describe(part).guess == INTEGER for part in node.args):
            node.func = optimiser.inline("operate")
            node.args.insert(0, ast.Constant(event))


def attempted(optimiser: Optimiser, node: ast.Call) -> tuple[ast.Name, ast.expr]:
    """A formula in an attempt of its own, which a table leaves without an exception.

    It gives a variable, and the test that this does not hold the result.
    """
    statements, found, _ = attempts.apart(
        optimiser, partial(unchecked, optimiser, node)
    )
    value, unsure = found.term.node, optimiser.inline("POISON")
    assert type(value) is ast.Name
    optimiser.attempt(statements, "SPECULATION_ERRORS", build.assign(value.id, unsure))
    tests = found.tests
    if found.term.type.kinds == INTEGER:
        tests = [build.compare(value, ast.IsNot(), unsure), *tests]
    is_wrong = [opposite(all_of(tests))]
    if found.evidence[1:] or found.term.type.kinds != FLOAT:
        mended = build.call(optimiser.inline("wrap_or_poison"), *found.evidence)
        again = ast.NamedExpr(build.target(value.id), mended)
        is_wrong.append(any_of(*(is_same(v, unsure) for v in (value, again))))
    return value, all_of(is_wrong)


def _bitwise(optimiser: Optimiser, node: ast.Call) -> Term:
    found = expressions.operation(optimiser, node)
    parts = [optimiser.describe(part) for part in node.args]
    if any(part.guess in (FLOAT, TABLE) for part in parts):
        return expressions.left_to_helper(optimiser, node)
    return found


def _wrap(optimiser: Optimiser, node: ast.Call) -> Term:
    inner = optimiser.settled(expressions.reduced(optimiser, node.args[0]))
    if inner.form != "safe":
        inner = optimiser.save(inner)
    node.args = [inner.node]
    return expressions.waiting(optimiser, node, [inner])


REDUCTIONS: Final = {
    **dict.fromkeys(_NUMERIC, _numeric),
    **dict.fromkeys(_BITWISE, _bitwise),
    "wrap": _wrap,
}
EXPANSIONS: Final = dict.fromkeys((*_NUMERIC, *_BITWISE, "wrap"), fast)
