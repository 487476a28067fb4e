"""A match of a pattern, which looks the same whichever engine found it."""

from __future__ import annotations

from typing import Protocol

from intopy.runtime.lua.core.errors import library_error


class Found(Protocol):
    """A `re.Match` or a `Captures`. Group 1 is the whole, if there are no captures."""

    def __getitem__(self, group: int, /) -> str: ...
    def groups(self) -> tuple[str, ...]: ...
    def span(self) -> tuple[int, int]: ...
    def end(self, group: int = 0, /) -> int: ...


class Captures:
    """A match, with the same methods as one that `re` finds."""

    __slots__ = ("subject", "starts", "ends")

    def __init__(self, subject: str, starts: list[int], ends: list[int]) -> None:
        self.subject = subject
        self.starts = starts
        self.ends = ends

    def __getitem__(self, group: int, /) -> str:
        if self.ends[group] < 0:
            raise library_error("unfinished capture")
        return self.subject[self.starts[group] : self.ends[group]]

    def groups(self) -> tuple[str, ...]:
        return tuple([self[group] for group in range(1, len(self.starts))])

    def span(self) -> tuple[int, int]:
        return self.starts[0], self.ends[0]

    def end(self, group: int = 0, /) -> int:
        return self.ends[group]
