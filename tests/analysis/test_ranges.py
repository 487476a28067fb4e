"""Each range holds what Python's own integers give, wrapped to 64 bits."""

import operator
from fractions import Fraction
from itertools import combinations_with_replacement, product

import pytest

from intopy.analysis import ranges
from intopy.analysis.ranges import COUNTER, SMALL, Range
from intopy.runtime.integers import MAX_INTEGER, MIN_INTEGER, wrap

BOUNDS = [MIN_INTEGER, -COUNTER, -7, -1, 0, 1, 5, SMALL, MAX_INTEGER]
SPANS = list(combinations_with_replacement(BOUNDS, 2))


def samples(low, high):
    return {low, high, (low + high) // 2, min(max(low, 2), high)}


def cases():
    """Two ranges, and a value from each."""
    for left, right in product(SPANS, SPANS):
        for a, b in product(samples(*left), samples(*right)):
            yield ranges.between(*left), ranges.between(*right), a, b


def test_truncating_division_and_its_remainder():
    for left, right, a, b in cases():
        if b:
            quotient = int(Fraction(a, b))
            low, high = ranges.truncating_divide(left, right)
            assert low <= wrap(quotient) <= high, (a, b)
            low, high = ranges.remainder(left, right)
            assert low <= a - quotient * b <= high, (a, b)


@pytest.mark.parametrize(
    ("sign", "compute"), [("+", operator.add), ("-", operator.sub), ("*", operator.mul)]
)
def test_every_overflow_is_foreseen(sign, compute):
    for left, right, a, b in cases():
        if wrap(compute(a, b)) != compute(a, b):
            assert ranges.may_overflow(sign, left, right), (a, b)
    assert not ranges.may_overflow(sign, Range(-9, 9), Range(0, SMALL))


def test_a_counter_survives_division_and_its_remainder_is_small():
    counter, ten = Range(0, COUNTER), Range(10, 10)
    assert ranges.truncating_divide(counter, ten) == counter
    assert ranges.remainder(counter, ten) == (0, 9)
