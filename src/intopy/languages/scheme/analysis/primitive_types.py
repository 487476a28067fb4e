"""The typing rules of built-in procedures: results, argument types and predicates."""

from __future__ import annotations

import operator
from collections.abc import Callable, Sequence
from functools import reduce
from typing import Final

from intopy.languages.scheme import kinds as k
from intopy.languages.scheme.kinds import Kinds, within
from intopy.languages.scheme.primitives import Primitive
from intopy.runtime.scheme import values
from intopy.runtime.scheme.tower import ExactComplex

# Tests that Python and a type checker both understand, and the class that each names.
PREDICATES: Final = {
    "pair?": (k.PAIR, "Pair"),
    "null?": (k.NULL, "Nil"),
    "symbol?": (k.SYMBOL, "Symbol"),
    "string?": (k.STRING, "String"),
    "char?": (k.CHAR, "str"),
    "vector?": (k.VECTOR, "list"),
}
# What the arguments must have been, once a call has returned. The last repeats.
REQUIREMENTS: Final[dict[str, tuple[Kinds, ...]]] = {
    **dict.fromkeys(("+", "-", "*", "/", "=", "zero?"), (k.NUMBER,)),
    **dict.fromkeys(("<", ">", "<=", ">=", "positive?", "negative?"), (k.REAL,)),
    **dict.fromkeys(("car", "cdr", "cadr", "cddr", "caar", "cdar"), (k.PAIR,)),
    **dict.fromkeys(("set-car!", "set-cdr!"), (k.PAIR, k.ANY)),
    **dict.fromkeys(("vector-ref", "vector-set!"), (k.VECTOR, k.NATURAL, k.ANY)),
    **dict.fromkeys(("char=?", "char<?", "char>?", "char<=?", "char>=?"), (k.CHAR,)),
    "vector-length": (k.VECTOR,),
    "make-vector": (k.NATURAL, k.ANY),
    "string-ref": (k.STRING, k.NATURAL),
    "string-length": (k.STRING,),
}
_COMPARISONS: Final[dict[str, Callable[[int, int], bool]]] = {
    "=": operator.eq,
    "<": operator.lt,
    ">": operator.gt,
    "<=": operator.le,
    ">=": operator.ge,
}
_OF_TYPE: Final[dict[type[object], Kinds]] = {
    float: k.FLOAT,
    values.Ratio: k.RATIO,
    complex: k.COMPLEX,
    ExactComplex: k.COMPLEX,
    values.Pair: k.PAIR,
    values.Nil: k.NULL,
    values.Symbol: k.SYMBOL,
    values.String: k.STRING,
    str: k.CHAR,
    list: k.VECTOR,
    bytearray: k.BYTEVECTOR,
    type(None): k.VOID,
}


def of_constant(value: values.Value) -> Kinds:
    if type(value) is bool:
        return k.TRUE if value else k.FALSE
    if type(value) is int:
        return k.NATURAL if value >= 0 else k.INT
    return _OF_TYPE.get(type(value), k.ANY)


def signs(name: str, bound: int) -> tuple[Kinds, Kinds] | None:
    """The integers for which a comparison with a constant may hold, and may fail."""
    if name not in _COMPARISONS:
        return None
    outcomes = {True: k.NOTHING, False: k.NOTHING}
    for sample in (-1, 0, 1, bound - 1, bound, bound + 1):
        sign = k.POSITIVE if sample > 0 else k.NEGATIVE if sample else k.ZERO
        outcomes[_COMPARISONS[name](sample, bound)] |= sign
    return outcomes[True], outcomes[False]


def combined(left: Kinds, right: Kinds) -> Kinds:
    """For `+` and `*`, as a type checker sees them too."""
    both = left | right
    if within(both, k.INT):
        return k.NATURAL if within(both, k.NATURAL) else k.INT
    if within(both, k.INT | k.FLOAT):
        return k.FLOAT if k.FLOAT in (left, right) else k.INT | k.FLOAT
    return k.REAL if within(both, k.REAL) else k.NUMBER


def of_call(called: Primitive, given: Sequence[Kinds]) -> Kinds:
    name, together = called.name, reduce(int.__or__, given, k.NOTHING)
    if name in ("+", "-", "*", "square") and given:
        result = reduce(combined, given, k.NATURAL)
        return k.INT if name == "-" and result == k.NATURAL else result
    if name == "/" and len(given) == 2 and within(together, k.REAL):
        return k.FLOAT if k.FLOAT in given else k.REAL
    if within(together, k.INT):
        if name == "abs" or (name == "modulo" and within(given[1], k.NATURAL)):
            return k.NATURAL
        if name in ("quotient", "remainder", "modulo", "min", "max"):
            return k.widened(together)
    if name == "abs" and together == k.FLOAT:
        return k.FLOAT
    if name == "inexact" and within(together, k.REAL):
        return k.FLOAT
    return called.result
