"""What to walk or check again, because something that it read has changed.

A task is a function to walk, or a shape or signature to check.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager

from intopy.languages.lua.inferred.journal import CHANGED, READ


class Worklist:
    def __init__(self) -> None:
        self.walks = 0
        self._is_whole = True
        self._up_to_date: set[object] = set()
        self._done: set[object] = set()
        self._readers: dict[object, set[object]] = defaultdict(set)
        self._reader: object = None

    def start_walk(self, is_whole: bool) -> None:
        """In a whole one, every task is due."""
        self._is_whole, self.walks = is_whole, self.walks + 1
        self._done.clear()

    def is_due(self, task: object) -> bool:
        """One walk takes each task once at most."""
        if CHANGED:
            self._read_journal()
        return (
            self._is_whole or task not in self._up_to_date
        ) and task not in self._done

    @contextmanager
    def doing(self, task: object) -> Iterator[None]:
        self._read_journal()
        self._up_to_date.add(task)
        self._done.add(task)
        outer, self._reader = self._reader, task
        READ.add(task)
        yield
        self._read_journal()
        self._reader = outer

    def _read_journal(self) -> None:
        if self._reader is not None:
            for each in READ:
                self._readers[each].add(self._reader)
        for each in CHANGED:
            self._up_to_date.difference_update(self._readers.pop(each, ()))
        READ.clear()
        CHANGED.clear()
