"""The equivalence predicates, and booleans."""

from __future__ import annotations

from math import copysign
from typing import Final

from intopy.runtime.scheme.tower import ExactComplex, Ratio
from intopy.runtime.scheme.values import NUMBER_TYPES, Pair, String, Value, expected

# Two objects of these types may be the same value.
BY_VALUE: Final = NUMBER_TYPES | {str}


def is_eqv(left: Value, right: Value) -> bool:
    """Also `eq?`, since Python's identity of numbers and characters is arbitrary."""
    if left is right:
        return True
    kind = type(left)
    if kind is not type(right):
        return False
    if kind is int or kind is str or kind is Ratio or kind is ExactComplex:
        return left == right
    if type(left) is float and type(right) is float:
        if left == right:
            return copysign(1, left) == copysign(1, right)
        return left != left and right != right
    if type(left) is complex and type(right) is complex:
        return is_eqv(left.real, right.real) and is_eqv(left.imag, right.imag)
    return False


def is_equal(left: Value, right: Value) -> bool:
    """Ends on circular data: after 1,000 steps, it records the pairs it has met."""
    pending: list[tuple[Value, Value]] = []
    begun: set[tuple[int, int]] = set()
    unchecked_steps = 1000
    while True:
        if left is right:
            pass
        elif type(left) is not type(right):
            return False
        elif type(left) is Pair or type(left) is list:
            unchecked_steps -= 1
            if unchecked_steps > 0 or (key := (id(left), id(right))) not in begun:
                if unchecked_steps <= 0:
                    begun.add(key)
                if type(left) is Pair and type(right) is Pair:
                    if left.cdr is not right.cdr:
                        pending.append((left.cdr, right.cdr))
                    left, right = left.car, right.car
                    continue
                assert type(left) is list and type(right) is list
                if len(left) != len(right):
                    return False
                pending += zip(left, right, strict=True)
        elif type(left) is String and type(right) is String:
            if left.text != right.text:
                return False
        elif not (left == right if type(left) is bytearray else is_eqv(left, right)):
            return False
        if not pending:
            return True
        left, right = pending.pop()


def is_true(value: Value) -> bool:
    return value is not False


def not_(value: Value) -> bool:
    return value is False


def is_boolean(value: Value) -> bool:
    return type(value) is bool


def is_boolean_equal(first: Value, second: Value, *more: Value) -> bool:
    for value in (first, second, *more):
        if type(value) is not bool:
            expected("a boolean", value)
    return all(value is first for value in (second, *more))
