"""The kinds of value that a wrapper or callback has seen."""

from __future__ import annotations

from typing import Final, TypeAlias

from intopy.runtime.lua.interop.kinds import Kind

# For each place in a list of values, the kinds seen there.
Signature: TypeAlias = tuple[tuple[Kind, ...], ...]

MOST_VALUES: Final = 8
# The default of each parameter, where the callee can tell nil from no value.
ABSENT: Final = object()

# How many conversions are left to the bridge before code is first rewritten. The number
# then doubles, so that compiling stays a small part of the time.
_FIRST_REWRITE: Final = 16
# The first of those are not profiled, since many functions are called only once.
UNPROFILED: Final = 12


class Profile:
    """Counts the values that the present code has had no fast path for."""

    __slots__ = ("misses", "_next_rewrite")

    def __init__(self) -> None:
        self.misses = 0
        self._next_rewrite = _FIRST_REWRITE

    def widen(self, signatures: dict[int, Signature], kinds: list[Kind]) -> bool:
        """Adds to the signature of that length, and tells whether a rewrite is due."""
        known = signatures.get(len(kinds), ((),) * len(kinds))
        signatures[len(kinds)] = tuple(map(_widened, known, kinds))
        if self.misses < self._next_rewrite:
            return False
        self._next_rewrite = 2 * self.misses
        return True


def _widened(known: tuple[Kind, ...], kind: Kind) -> tuple[Kind, ...]:
    """The newest kind is tested first, unless it takes any value."""
    if kind in known:
        return known
    return (*known, kind) if kind.test is None else (kind, *known)


def present(values: tuple[object, ...]) -> tuple[object, ...]:
    while values and values[-1] is ABSENT:
        values = values[:-1]
    return values
