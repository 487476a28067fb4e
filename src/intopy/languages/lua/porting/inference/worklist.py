"""Which functions to walk again, because something that they read has changed."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager

from intopy.languages.lua.inferred.journal import CHANGED, READ
from intopy.languages.lua.ir import nodes as ir


class Worklist:
    def __init__(self) -> None:
        # Whether the present walk covers every function.
        self.is_whole = True
        self._stale: set[ir.Function] = set()
        self._walked: set[ir.Function] = set()
        self._readers: dict[object, set[ir.Function]] = defaultdict(set)
        self._reader: ir.Function | None = None

    def start_walk(self, is_whole: bool) -> None:
        self._read_journal()
        self.is_whole = is_whole
        self._walked.clear()

    def is_due(self, function: ir.Function) -> bool:
        """One walk takes each function once at most."""
        if READ or CHANGED:
            self._read_journal()
        is_wanted = self.is_whole or function in self._stale
        return is_wanted and function not in self._walked

    @contextmanager
    def walking(self, function: ir.Function) -> Iterator[None]:
        self._read_journal()
        self._stale.discard(function)
        self._walked.add(function)
        outer, self._reader = self._reader, function
        yield
        self._read_journal()
        self._reader = outer

    def _read_journal(self) -> None:
        if self._reader is not None:
            for each in READ:
                self._readers[each].add(self._reader)
        for each in CHANGED:
            self._stale.update(self._readers.pop(each, ()))
        READ.clear()
        CHANGED.clear()
