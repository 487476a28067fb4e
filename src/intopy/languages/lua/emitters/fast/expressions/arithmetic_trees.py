"""Python's form of a tree of fused arithmetic, and the tests that its result is Lua's.

Python's operators refuse every Lua value but a number, save that they join and repeat
strings, which a unary `+` prevents, and that a table gives `POISON`. An integer result
needs one wrap at the end. A float is right unless an integer part had overflowed.

Where every number is a double, the result is rounded instead. It is then also wrong if
an integer part was too large for a double, or was a zero that Lua has as -0.
"""

from __future__ import annotations

import ast
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Final, Literal, TypeAlias

from intopy.emit import build
from intopy.emit.conditions import all_of, any_of, is_same
from intopy.languages.lua.emitters.fast import speculation
from intopy.languages.lua.emitters.fast.context import Speculating, usually_has_class
from intopy.languages.lua.emitters.fast.terms import Term, beside_a_float
from intopy.languages.lua.emitters.plain.arithmetic import native
from intopy.languages.lua.ir import nodes as ir
from intopy.languages.lua.primitives.inlining import SMALL_INTEGER
from intopy.languages.lua.primitives.operators import Operator, converts_exactly
from intopy.languages.lua.types import doubles
from intopy.languages.lua.types.lattice import (
    ANY_INTEGER,
    FLOAT,
    INTEGER,
    MAX_INTEGER,
    NUMBER,
    STRING,
    Type,
)
from intopy.runtime.typed_lua.doubles import INTEGER_BITS

# A larger operand suggests that the result is not a small integer.
_FEW: Final = 1000

# What Python's value of a part is:
#   value    Lua's
#   number   Lua's, or an integer that needs wrapping, or `POISON`
#   integer  an integer that may need wrapping
#   float    Lua's, a float, or `POISON`
Sort: TypeAlias = Literal["value", "number", "integer", "float"]


@dataclass(slots=True, eq=False)
class Part(Term):
    sort: Sort = "value"
    # A "number" or a "float" has these until it is rendered, as its inner parts may yet
    # be given names.
    operator: Operator | None = None
    parts: Sequence[Part] = ()
    is_large: bool = False
    is_product: bool = False
    # Whether an integer stands for a double.
    is_double: bool = False


def tree_of(
    emitter: Speculating, node: ir.Expression, operands: Sequence[Term]
) -> Part:
    """Inside a speculation, expands the leaves of a fused operation."""
    leaves = speculation.all_expanded(emitter, _leaves(operands))
    return _part(emitter, node, operands, iter(leaves))


def _leaves(terms: Sequence[Term]) -> list[Term]:
    found: list[Term] = []
    for term in terms:
        if term.operation is not None and term.operation.is_fused:
            found += _leaves(term.operation.operands)
        else:
            found.append(term)
    return found


def _inner(emitter: Speculating, term: Term, leaves: Iterator[Term]) -> Part:
    if term.node is not None and term.operation is not None and term.operation.is_fused:
        return _part(emitter, term.node, term.operation.operands, leaves)
    leaf = next(leaves)
    return Part(leaf.code, type=leaf.type, likely=leaf.likely, node=leaf.node)


def _part(
    emitter: Speculating,
    node: ir.Expression,
    operands: Sequence[Term],
    leaves: Iterator[Term],
) -> Part:
    parts = [_inner(emitter, operand, leaves) for operand in operands]
    is_double = not emitter.version.has_integers
    if type(node) is not ir.Arithmetic:
        code = parts[0].code
        return _unrounded(node, code) if is_double else _integer(code, "integer")
    are_integers = not is_double and all(part.type.kinds == INTEGER for part in parts)
    if not are_integers:
        emitter.may_fail()
    operator = node.operator
    if operator.family == "bitwise":
        return _of_bits(emitter, operator, parts)
    whole = Part(ast.Constant(None), sort="number", operator=operator, parts=parts)
    kinds = [part.predicted & NUMBER for part in parts]
    whole.is_double, whole.is_product = is_double, operator.symbol == "*"
    if is_double and whole.is_product and node.type.may_be(FLOAT):
        for part in filter(_is_hash_factor, parts):
            part.code, part.type = beside_a_float(part.code), Type(FLOAT)
    if operator.symbol in ("/", "^") or any(map(_is_float, parts)):
        emitter.may_fail()
        whole.sort, whole.likely = "float", FLOAT
    elif are_integers:
        return _integer(render(emitter, whole, None), "integer")
    elif FLOAT in kinds:
        whole.likely = FLOAT
    elif kinds.count(INTEGER) > whole.is_product:
        whole.likely = INTEGER
    else:
        whole.likely = NUMBER
    whole.is_large = (
        whole.is_product or emitter.chunk.shifts_bits or any(map(_is_large, parts))
    )
    return whole


def _integer(code: ast.expr, sort: Sort) -> Part:
    return Part(code, type=ANY_INTEGER, sort=sort)


def _unrounded(node: ir.Expression, code: ast.expr) -> Part:
    """What an `ir.Wrap` holds, where every number is a double."""
    part = Part(code, likely=NUMBER, sort="number", is_product=True, is_double=True)
    if type(node) is ir.Wrap and type(inner := node.operand) is ir.Arithmetic:
        part.is_large = part.is_product = inner.operator.symbol == "*"
        if any(each.type.kinds == INTEGER for each in inner.operands):
            part.likely = INTEGER
    return part


def _is_hash_factor(part: Part) -> bool:
    """A product with such a constant is seldom small enough to be an integer."""
    value = part.code.value if type(part.code) is ast.Constant else None
    return type(value) is int and value > 2**22 and value % 2 == 1


def _is_float(part: Part) -> bool:
    return part.sort == "float" or part.type.kinds == FLOAT


def _is_large(part: Part) -> bool:
    kinds, low, high = part.type
    return part.is_large or (
        kinds == INTEGER and _FEW < max(high, -low) < MAX_INTEGER // 16
    )


def _of_bits(emitter: Speculating, operator: Operator, parts: list[Part]) -> Part:
    """Python takes only integers here, and wrapping can wait."""
    codes, symbol = [render(emitter, part, None) for part in parts], operator.symbol
    is_exact = symbol != "<<" and all(part.sort == "value" for part in parts)
    if symbol == ">>":
        codes[0], is_exact = unsigned(codes[0]), True
    elif symbol == "&" and not is_exact:
        is_exact = any(x.type.kinds == INTEGER and x.type.low >= 0 for x in parts)
    return _integer(native(operator, *codes), "value" if is_exact else "integer")


def render(emitter: Speculating, whole: Part, named: list[ast.expr] | None) -> ast.expr:
    """Python's form. Given a list, it names each inner part that could overflow."""
    operator = whole.operator
    if operator is None:
        return whole.code
    codes = []
    for part in whole.parts:
        code = render(emitter, part, named)
        if named is not None and part.sort in ("number", "integer"):
            part.code = build.name(emitter.temporary())
            named.append(part.code)
            code = ast.NamedExpr(build.target(part.code.id), code)
        codes.append(code)
    if len(codes) == 1:
        return native(operator, *codes)
    (left, right), (first, second), symbol = whole.parts, codes, operator.symbol
    if _is_float(right) or symbol == "/":
        first = beside_a_float(first)
    if _is_float(left) or symbol == "/":
        second = beside_a_float(second)
    if symbol == "^":
        first, second = emitter.share(first if _is_float(left) else as_float(first))
        return ast.BinOp(first, ast.Mult(), second)
    if symbol == "/":
        are_exact = all(
            x.sort == "value" and x.type.kinds == INTEGER and converts_exactly(x.type)
            for x in whole.parts
        )
        is_converted = first is not codes[0] or second is not codes[1]
        if not (are_exact or is_converted or _is_float(left) or _is_float(right)):
            first = as_float(first)
    elif symbol == "+" and _may_be_text(left) and _may_be_text(right):
        first = ast.UnaryOp(ast.UAdd(), first)
    elif symbol == "*" and not (_are_one(left, right) or whole.sort == "float"):
        if _may_be_text(left):
            first = ast.UnaryOp(ast.UAdd(), first)
        if _may_be_text(right):
            second = ast.UnaryOp(ast.UAdd(), second)
    return native(operator, first, second)


def _may_be_text(part: Part) -> bool:
    return part.sort == "value" and part.type.may_be(STRING)


def _are_one(left: Part, right: Part) -> bool:
    return left.variable is not None and left.variable is right.variable


def as_float(code: ast.expr) -> ast.expr:
    return ast.BinOp(code, ast.Mult(), ast.Constant(1.0))


def unsigned(integer: ast.expr) -> ast.expr:
    return ast.BinOp(integer, ast.BitAnd(), ast.Constant(2**64 - 1))


def wrapped(integer: ast.expr) -> ast.expr:
    half = ast.Constant(2**63)
    return ast.BinOp(unsigned(ast.BinOp(integer, ast.Add(), half)), ast.Sub(), half)


def fits(integer: ast.expr, width: int = 63) -> ast.expr:
    """Whether its magnitude has at most so many bits. With 63 it needs no wrapping."""
    bits = build.call(build.attribute(integer, "bit_length"))
    return build.compare(bits, ast.Lt(), ast.Constant(width + 1))


def as_dividend(root: Part) -> list[ast.expr]:
    """Tests that Python's `%` is right for a tree whose value is an integer."""
    if not root.is_double:
        return [fits(root.code)]
    # With a larger dividend, Lua's quotient may round up to a whole number.
    return [fits(root.code, 52), *_unhidden(root)]


def _has_product(part: Part) -> bool:
    return part.is_product or any(map(_has_product, part.parts))


def _unhidden(whole: Part) -> list[ast.expr]:
    """Tests that no two large products cancel. Any other would show in the result."""
    tests = [test for part in whole.parts for test in _unhidden(part)]
    if not whole.is_product and sum(map(_has_product, whole.parts)) == 2:
        tests.append(fits(whole.parts[0].code, INTEGER_BITS))
    return tests


def _makes_minus_zero(part: Part) -> bool:
    """Whether its own operator may give -0 for integers."""
    if not part.is_double or part.operator is None or part.sort == "float":
        return False
    left, right = part.parts[0], part.parts[-1]
    if len(part.parts) == 1:
        return doubles.may_be_zero(left.type)
    return (
        part.is_product
        and not _are_one(left, right)
        and doubles.product_may_be_minus_zero(left.type, right.type)
    )


def _may_be_minus_zero(whole: Part) -> bool:
    """Whether Lua may have -0 where Python has the integer 0."""
    if _makes_minus_zero(whole):
        return True
    if whole.operator is None:
        return False
    left, right = (_may_be_minus_zero(whole.parts[at]) for at in (0, -1))
    return {"+": left and right, "-": left}.get(whole.operator.symbol, left or right)


def may_lose_a_sign(whole: Part) -> bool:
    """Whether a zero that it gives may be wrong, whatever its operands are."""
    return _makes_minus_zero(whole) or any(map(may_lose_a_sign, whole.parts))


def _is_small(whole: Part) -> list[ast.expr]:
    """Also true of a float. Two tests are quicker than a chain."""
    rises = falls = True
    symbol = whole.operator and whole.operator.symbol
    if symbol in ("+", "-") and (step := whole.parts[-1].type).kinds == INTEGER:
        rises, falls = step.high > 0, step.low < 0
        if symbol == "-":
            rises, falls = falls, rises
    tests: list[ast.expr] = []
    if rises or not falls:
        tests.append(build.compare(whole.code, ast.Lt(), ast.Constant(SMALL_INTEGER)))
    if falls:
        tests.append(
            build.compare(whole.code, ast.Gt(), build.constant(-SMALL_INTEGER))
        )
    return tests


def _has_inner_parts(whole: Part) -> bool:
    return any(part.sort != "value" for part in whole.parts)


def _as_integer(part: Part) -> list[ast.expr]:
    """Tests that a named part is right, which are quick if it is an integer."""
    if part.sort == "integer":
        return [fits(part.code)]
    if not (part.is_large or _has_inner_parts(part)):
        tests = _is_small(part)
    elif part.is_double:
        tests = [usually_has_class(part.code, "int"), fits(part.code, INTEGER_BITS)]
        tests += _unhidden(part)
    else:
        tests = [usually_has_class(part.code, "int"), fits(part.code)]
    return [*tests, part.code] if _may_be_minus_zero(part) else tests


def _as_real(whole: Part, tests: list[ast.expr]) -> bool:
    """Adds tests that a part is right, and says if they show it to be a float."""
    if whole.sort == "value":
        return whole.type.kinds == FLOAT
    if whole.predicted == INTEGER:
        tests += _as_integer(whole)
        return False
    are_floats = [_as_real(part, tests) for part in whole.parts]
    if whole.sort != "float" and not any(are_floats):
        tests.append(usually_has_class(whole.code, "float"))
    return True


def tests_of(emitter: Speculating, root: Part) -> list[ast.expr]:
    """The first fails on `POISON`, when the inner parts may have no value."""
    if root.sort == "value":
        return []
    if root.predicted == INTEGER:
        if root.sort == "number" and root.is_large and not _has_inner_parts(root):
            whole = all_of(_as_integer(root))
            return [any_of(whole, usually_has_class(root.code, "float"))]
        return _as_integer(root)
    tests: list[ast.expr] = []
    _as_real(root, tests)
    if root.sort == "float" or _has_inner_parts(root):
        tests.insert(0, is_same(root.code, emitter.support("POISON"), False))
    if root.sort == "float" or (root.predicted == FLOAT and _has_inner_parts(root)):
        return tests
    return [any_of(all_of(tests), all_of(_as_integer(root)))]
