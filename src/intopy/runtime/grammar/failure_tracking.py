"""Finding the furthest failure, and the tokens that were expected there.

Rules have no code for this, so a successful parse pays nothing. After a failure, the
parser runs again with a list of token kinds that records each read and comparison.
"""

from __future__ import annotations


class Tracker:
    def __init__(self, kinds: list[str]) -> None:
        self.kinds = kinds
        # The last token that was looked at for any reason.
        self.seen = 0
        # The furthest token at which a match failed, and the kinds expected there.
        self.furthest = 0
        self.expected: set[str] = set()
        self.is_paused = False

    def reach(self, index: int) -> None:
        self.seen = max(self.seen, index)
        if index > self.furthest and not self.is_paused:
            self.furthest = index
            self.expected = set()


class TrackedKinds:
    """Takes the place of `Parser.kinds`, and tells the tracker of each read."""

    def __init__(self, tracker: Tracker, records: bool) -> None:
        self._tracker = tracker
        self._records = records

    def __getitem__(self, index: int) -> str:
        tracker = self._tracker
        if index < tracker.furthest:
            return tracker.kinds[index]
        tracker.reach(index)
        if tracker.is_paused or not self._records:
            return tracker.kinds[index]
        probe = _Probe(tracker.kinds[index])
        probe.compared = tracker.expected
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
