"""Bounds on a float, which can show that rounding it gives an integer."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Final, NamedTuple


class Interval(NamedTuple):
    """Both bounds are infinite if the number may be NaN."""

    low: float
    high: float


UNBOUNDED: Final = Interval(-math.inf, math.inf)


def combine(
    operation: Callable[[float, float], float], left: Interval, right: Interval
) -> Interval:
    """For an operation that is monotonic in each operand."""
    if not all(abs(bound) <= 2.0**64 for bound in (*left, *right)):
        return UNBOUNDED
    corners = [operation(float(a), float(b)) for a in left for b in right]
    # A bound of 0.0 must not hide that the number may be -0.0.
    corners.sort(key=lambda corner: (corner, math.copysign(1.0, corner)))
    return Interval(corners[0], corners[-1])


def divide(left: Interval, right: Interval) -> Interval:
    if right.low <= 0 <= right.high:
        return UNBOUNDED
    return combine(float.__truediv__, left, right)
