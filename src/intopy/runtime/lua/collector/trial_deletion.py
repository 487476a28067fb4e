"""Finding the roots that marking can't see: the host's, and pending operands.

From each unmarked object's reference count, this subtracts the references that it can
see. An object with any left over is held from elsewhere, and so is a root.
"""

from __future__ import annotations

import gc
from collections import Counter, defaultdict
from collections.abc import Iterable
from itertools import chain, filterfalse
from sys import getrefcount
from types import CellType, FunctionType
from typing import Final

from intopy.runtime.cpython.census import unfrozen
from intopy.runtime.cpython.frame_functions import contents
from intopy.runtime.cpython.frame_references import (
    FunctionKey,
    key_of,
    references_of,
)
from intopy.runtime.cpython.frame_variables import is_function
from intopy.runtime.lua.collector.marking import Marking
from intopy.runtime.lua.collector.reachability import live_variables, own_frames
from intopy.runtime.lua.core.threads import Thread

_BATCH: Final = 4096


class TrialDeletion:
    """The caller must keep no candidate in a variable, as that would make it a root."""

    def __init__(self, marking: Marking) -> None:
        self._marking = marking
        # The unmarked objects that the candidates lead to, by identity.
        self.region: dict[int, object] = {}
        self._pending: list[object] = []
        # The references to each identity that have been seen.
        self._seen: Counter[int] = Counter()
        # The identities given to `add_weak_holders`, so that none is counted twice.
        self._weak_holders: set[int] = set()
        # A frame hides its cells and its function, so those are matched by contents.
        self._cells_by_contents: Counter[int] = Counter()
        self._functions: Counter[FunctionKey] = Counter()
        frames = chain.from_iterable(marking.stacks)
        self._module_codes = {id(it.f_code) for it in frames if not is_function(it)}
        # The suspended coroutines that are running a function with each key.
        self._runners: defaultdict[FunctionKey, list[int]] = defaultdict(list)
        self.functions_run: defaultdict[int, list[int]] = defaultdict(list)
        self._cell_groups: defaultdict[int, list[int]] = defaultdict(list)
        self._function_groups: defaultdict[FunctionKey, list[int]] = defaultdict(list)

    def add_candidates(self, objects: Iterable[object]) -> None:
        marking, pending = self._marking, self._pending
        pending += objects
        while pending:
            batch = marking.unmarked(pending[-_BATCH:])
            del pending[-_BATCH:]
            batch = {key: it for key, it in batch.items() if key not in self.region}
            self.region |= batch
            pending += self._count(marking.entered(batch.values(), pending))
            for thread in batch.values():
                if isinstance(thread, Thread):
                    pending += marking.unmarked(self._count_stack(thread)).values()
                    marking.check()
            marking.check()

    def add_weak_holders(self, holders: Iterable[object]) -> None:
        """Their references keep nothing alive. They must come before any candidate."""
        fresh = {id(each): each for each in holders}
        found = self._count(fresh.values())
        self._weak_holders.update(fresh)
        self._pending += found

    def add_dead_variables(self) -> None:
        candidates: list[object] = []
        for frames in self._marking.stacks:
            for frame, (direct, in_cells, _) in references_of(frames):
                live = live_variables(frame)
                candidates += self._count_variables(
                    [item for item in direct if item[0] and item[0] not in live],
                    [item for item in in_cells if item[0] not in live],
                )
            self._marking.check()
        self.add_candidates(candidates)

    def _count(self, holders: Iterable[object]) -> list[object]:
        counted, marked = self._weak_holders, self._marking.marked
        referents = gc.get_referents(*[it for it in holders if id(it) not in counted])
        found = [it for it in filter(gc.is_tracked, referents) if id(it) not in marked]
        if (ports := self._marking.state.ports) is not None:
            # Python doesn't track a dict or a tuple of plain values.
            untracked = filterfalse(gc.is_tracked, referents)
            originals = (it for it in untracked if id(it) in ports.stand_ins)
            found += (it for it in originals if id(it) not in marked)
        self._seen.update(map(id, found))
        return found

    def _count_stack(self, thread: Thread) -> list[object]:
        found: list[object] = []
        top = thread.stack_top_()
        frames = own_frames(top, self._marking.state)
        for frame, references in references_of(frames, is_paused=frames[:1] == [top]):
            found += self._count_variables(references.direct, references.in_cells)
            if not is_function(frame):
                self._module_codes.add(id(frame.f_code))
            elif references.function is not None:
                self._functions[references.function] += 1
                self._runners[references.function].append(id(thread))
        if top is not None and (handler := thread.message_handler_()) is not None:
            found += self._count_variables([("", handler)], [])
        return found

    def _count_variables(
        self, direct: list[tuple[str, object]], in_cells: list[tuple[str, object]]
    ) -> list[object]:
        self._seen.update(id(value) for _, value in direct)
        self._cells_by_contents.update(id(value) for _, value in in_cells)
        return [value for _, value in (*direct, *in_cells)]

    def add_hidden_holders(self, objects: list[object]) -> None:
        """Finds, among all of Python's objects, frames' cells and functions.

        It also finds all the functions of each module, whose globals then keep only
        what those functions use.
        """
        marking = self._marking
        codes = {function_key[0] for function_key in self._functions}
        # The functions of a frozen module may be hidden too.
        namespaces = {
            it: marking.namespaces[it] for it in unfrozen(marking.namespaces.keys())
        }
        found: list[object] = []
        for each in objects:
            if type(each) is CellType:
                if (key := id(contents(each))) in self._cells_by_contents:
                    self._cell_groups[key].append(id(each))
                    found.append(each)
            elif type(each) is FunctionType:
                if id(each.__code__) in codes and key_of(each) in self._functions:
                    self._function_groups[key_of(each)].append(id(each))
                    found.append(each)
                names = getattr(each.__globals__, "base", each.__globals__)
                if (
                    id(names) in namespaces
                    and id(each.__code__) not in self._module_codes
                ):
                    found.append(each)
        for key, names in namespaces.items():
            if key not in self.region:
                variables = [it for name, it in names.items() if name[:2] != "__"]
                self._seen.update(map(id, variables))
                found += variables
        self.add_candidates(found)
        for function_key, group in self._function_groups.items():
            for thread in self._runners[function_key]:
                self.functions_run[thread] += group

    def roots(self) -> list[object]:
        region, seen = self.region, self._seen
        # A probe that only `region` holds shows how many references are our own.
        region[0] = []
        counts = [*map(getrefcount, region.values())]
        own = counts.pop()
        del region[0]
        left = {
            key: excess
            for key, count in zip(region, counts, strict=True)
            if (excess := count - own - seen[key])
        }
        seen.clear()
        groups = [
            *(
                (it, self._cells_by_contents[key])
                for key, it in self._cell_groups.items()
            ),
            *((it, self._functions[key]) for key, it in self._function_groups.items()),
        ]
        # Which member of a group a frame holds is unknown, so all are kept or none.
        for group, in_frames in groups:
            if all(key in region for key in group) and (
                sum(left.get(key, 0) for key in group) == in_frames
            ):
                left.update(dict.fromkeys(group, 0))
        # A class is used only through its tables or its metatable.
        return [
            region[key]
            for key, count in left.items()
            if count and type(region[key]) is not type
        ]
