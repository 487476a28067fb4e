"""Reads the probes at the end of a run, and makes its record."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cache, reduce
from operator import or_
from types import NoneType
from typing import Final

from intopy.languages.lua.ir import nodes as ir
from intopy.languages.lua.passes.recording import Probes, Proven, Witness, Write
from intopy.languages.lua.porting.record.record import Record, seen_in
from intopy.languages.lua.porting.record.summaries import (
    NOTHING,
    OUTSIDE,
    Access,
    Contents,
    Seen,
    SeenResults,
    gathered,
)
from intopy.languages.lua.types import lattice
from intopy.languages.lua.types.lattice import (
    BOOLEAN,
    INTEGER,
    MAX_INTEGER,
    MIN_INTEGER,
    NIL,
    STRING,
    TABLE,
)
from intopy.runtime.lua.core.values import Coroutine, Userdata
from intopy.runtime.lua.recording import (
    LEADING,
    NO_CONSTRUCTOR,
    StoreProbe,
    ValueProbe,
)

_BY_CLASS: Final[dict[type, Seen]] = {
    NoneType: Seen(NIL),
    float: Seen(lattice.FLOAT),
    str: Seen(STRING, is_ascii=False),
    Userdata: Seen(lattice.USERDATA),
    Coroutine: Seen(lattice.THREAD),
    object: Seen(lattice.FUNCTION),
}
_POSITIONS: Final = Seen(INTEGER, 1, MAX_INTEGER)


def summarise(probes: Probes) -> Record:
    reader = _Reader(probes)
    variables = gathered(reader.each_first(probes.variables))
    reads = (
        (span, variables[variable])
        for span, variable, mark in probes.reads
        if mark in probes.passed and variable in variables
    )
    lists = ((span, reader.results(witness)) for span, witness in probes.lists)
    return Record(
        gathered((*reader.each_first(probes.values), *reads)),
        variables,
        gathered((span, results) for span, results in lists if results is not None),
        gathered((span, access) for span, access in reader.accesses() if access),
        gathered(reader.contents()),
        _by_file(probes.marks[each] for each in probes.passed),
        _by_file(probes.marks),
        faults=_by_file(_faults(probes)),
    )


def _faults(probes: Probes) -> Iterator[tuple[str, int]]:
    """A message has a file's path or its end, and any line of a statement."""
    for file, lines in _by_file(probes.marks).items() if probes.faults else ():
        for path, line in probes.faults:
            is_cut = path.startswith("...") and file.endswith(path[3:])
            if is_cut or f"/{path}".endswith(f"/{file}"):
                yield file, max((it for it in lines if it <= int(line)), default=0)


def _by_file(marks: Iterable[tuple[str, int]]) -> dict[str, frozenset[int]]:
    lines: defaultdict[str, set[int]] = defaultdict(set)
    for file, line in marks:
        lines[file].add(line)
    return {file: frozenset(found - {0}) for file, found in lines.items()}


def _union(parts: Iterable[Seen]) -> Seen:
    return reduce(or_, parts, NOTHING)


class _Reader:
    def __init__(self, probes: Probes) -> None:
        self._probes = probes
        self.results = cache(self._results)

    def first(self, witness: Witness) -> Seen:
        results = self.results(witness)
        return NOTHING if results is None else results.at(0)

    def each_first(
        self, pairs: Iterable[tuple[ir.Span, Witness]]
    ) -> Iterator[tuple[ir.Span, Seen]]:
        return ((span, seen) for span, each in pairs if (seen := self.first(each)))

    def _results(self, witness: Witness) -> SeenResults | None:
        if isinstance(witness, Proven):
            has_run = witness.mark in self._probes.passed
            return SeenResults(1, 1, (_proven(witness.node),)) if has_run else None
        single = self._single(witness)
        found = SeenResults(1, 1, (single,)) if single else None
        if not witness.lengths:
            return found
        positions = tuple(map(self._single, witness.positions))
        lists = SeenResults(
            min(witness.lengths),
            max(witness.lengths),
            positions[:LEADING],
            _union(positions[LEADING:]),
        )
        return lists if found is None else lists | found

    def _single(self, probe: ValueProbe) -> Seen:
        parts = [seen_in(bool(each)) for each in probe.booleans]
        for kind in probe.classes:
            parts.append(next(_BY_CLASS[k] for k in kind.__mro__ if k in _BY_CLASS))
        if probe.low <= probe.high:
            # Part of a sum may pass 64 bits, before the whole is wrapped.
            fits = MIN_INTEGER <= probe.low <= probe.high <= MAX_INTEGER
            bounds = (probe.low, probe.high) if fits else (MIN_INTEGER, MAX_INTEGER)
            parts.append(Seen(INTEGER, *bounds))
        if probe.has_ascii:
            parts.append(Seen(STRING))
        if probe.constructors:
            spans = frozenset(map(self._constructor, probe.constructors))
            parts.append(Seen(TABLE, tables=spans))
        return _union(parts)

    def _constructor(self, number: int) -> ir.Span:
        if number == NO_CONSTRUCTOR:
            return OUTSIDE
        return self._probes.constructors[number].node.span or OUTSIDE

    def accesses(self) -> Iterator[tuple[ir.Span, Access]]:
        for span, key, result in self._probes.indexings:
            seen = self.first(result)
            access = self._of_key(key)
            access |= Access.MISSED if seen.has_nil else Access(0)
            access |= Access.FOUND if seen.kinds & ~NIL else Access(0)
            yield span, access
        for span, write, probe in self._probes.stores:
            yield span, self._of_key(write.key) | self._of_store(write, probe)

    def _of_key(self, key: Witness | None) -> Access:
        is_below = key is not None and self.first(key).low < 1
        return Access.BELOW_ONE if is_below else Access(0)

    def _of_store(self, write: Write, probe: StoreProbe | None) -> Access:
        access, seen = Access(0), self.first(write.value)
        if probe is not None:
            return reduce(or_, (Access[name] for name in probe.outcomes), access)
        is_field = write.key is not None
        if seen.kinds & ~NIL:
            access = Access.OVERWROTE | Access.INSERTED if is_field else Access.APPENDED
        if seen.has_nil:
            access |= Access.REMOVED_NOTHING | (Access.REMOVED if is_field else access)
        return access

    def contents(self) -> Iterator[tuple[ir.Span, Contents]]:
        for constructor in self._probes.constructors:
            for span in self.first(constructor).tables:
                yield span, Contents()
        for table, key, value, is_spread in self._probes.writes:
            results = self.results(value)
            if results is None:
                continue
            parts = (*results.leading, results.rest) if is_spread else [results.at(0)]
            seen = _union(parts)
            name = key.node.constant if isinstance(key, Proven) else None
            if isinstance(name, str):
                written = Contents({name: seen})
            else:
                keys = _POSITIONS if key is None else self.first(key)
                written = Contents({}, keys if seen else NOTHING, seen)
            for span in self.first(table).tables - {OUTSIDE}:
                yield span, written


def _proven(node: ir.Expression) -> Seen:
    if type(node) is ir.Constant:
        return seen_in(node.value)
    if node.is_unboxed:
        return Seen(BOOLEAN)
    seen = Seen(node.type.kinds)
    if seen.kinds == TABLE:
        made_at = node.span if type(node) is ir.NewTable else None
        return replace(seen, tables=frozenset([made_at or OUTSIDE]))
    return Seen(*node.type) if seen.kinds == INTEGER else seen
