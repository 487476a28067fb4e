"""Learning how far a parser gets and what it looks for, by watching it read kinds.

A rule has no code for this, so that a successful parse pays nothing.
"""

from __future__ import annotations


class Watch:
    def __init__(self, kinds: list[str]) -> None:
        self.kinds = kinds
        # The last token that was looked at for any reason.
        self.seen = 0
        # The last that stood in the way of a match, and what would have done there.
        self.furthest = 0
        self.expected: set[str] = set()
        self.is_muted = False

    def reach(self, index: int) -> None:
        self.seen = max(self.seen, index)
        if index > self.furthest and not self.is_muted:
            self.furthest = index
            self.expected = set()


class Watched:
    """Stands in for the list of kinds."""

    def __init__(self, watch: Watch, records: bool) -> None:
        self._watch = watch
        self._records = records

    def __getitem__(self, index: int) -> str:
        watch = self._watch
        if index < watch.furthest:
            return watch.kinds[index]
        watch.reach(index)
        if watch.is_muted or not self._records:
            return watch.kinds[index]
        probe = _Probe(watch.kinds[index])
        probe.compared = watch.expected
        return probe


class _Probe(str):
    """A kind that notes what it is compared with."""

    compared: set[str]

    __hash__ = str.__hash__

    def __eq__(self, other: object) -> bool:
        self.compared.add(str(other))
        return super().__eq__(other)

    def __ne__(self, other: object) -> bool:
        return not self == other
