"""Python's form of a tree of fused arithmetic. `result_checks` tests its value.

Python's operators refuse every Lua value but a number, save that they join and repeat
strings, which a unary `+` prevents, and that a table gives `POISON`.
"""

from __future__ import annotations

import ast
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Final, Literal, TypeAlias

from intopy.emit import build
from intopy.languages.lua.emitters.fast import speculation
from intopy.languages.lua.emitters.fast.context import Speculating
from intopy.languages.lua.emitters.fast.terms import Term, beside_a_float
from intopy.languages.lua.emitters.plain.arithmetic import native
from intopy.languages.lua.ir import nodes as ir
from intopy.languages.lua.primitives.operators import Operator, converts_exactly
from intopy.languages.lua.types.lattice import (
    ANY_INTEGER,
    FLOAT,
    INTEGER,
    MAX_INTEGER,
    NUMBER,
    STRING,
    Type,
)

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
    elif symbol == "*" and not (are_one(left, right) or whole.sort == "float"):
        if _may_be_text(left):
            first = ast.UnaryOp(ast.UAdd(), first)
        if _may_be_text(right):
            second = ast.UnaryOp(ast.UAdd(), second)
    return native(operator, first, second)


def _may_be_text(part: Part) -> bool:
    return part.sort == "value" and part.type.may_be(STRING)


def are_one(left: Part, right: Part) -> bool:
    return left.variable is not None and left.variable is right.variable


def as_float(code: ast.expr) -> ast.expr:
    return ast.BinOp(code, ast.Mult(), ast.Constant(1.0))


def unsigned(integer: ast.expr) -> ast.expr:
    return ast.BinOp(integer, ast.BitAnd(), ast.Constant(2**64 - 1))


def wrapped(integer: ast.expr) -> ast.expr:
    half = ast.Constant(2**63)
    return ast.BinOp(unsigned(ast.BinOp(integer, ast.Add(), half)), ast.Sub(), half)
