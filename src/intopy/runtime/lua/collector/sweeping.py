"""One cycle of collection: finding what is dead, and then acting on it.

Python frees the objects themselves. A cycle is for those whose death Lua must see: the
keys and values of weak tables, objects with finalizers, files, and suspended
coroutines, whose stacks Python's collector can't see. The search only reads, so it may
be interrupted anywhere. Each later change removes one dead thing, and needs no other.
"""

from __future__ import annotations

import gc
from collections.abc import Callable, Iterator
from itertools import chain
from types import CellType, FrameType, FunctionType
from typing import TYPE_CHECKING

from intopy.runtime.cpython.census import objects_of, with_subclasses
from intopy.runtime.cpython.weak_containers import WeakMembers
from intopy.runtime.lua.collector.marking import (
    CALL_WRAPPERS,
    UNCOLLECTABLE,
    Marking,
    WeakTable,
    weak_tables,
)
from intopy.runtime.lua.core.state import OpenFile, State
from intopy.runtime.lua.core.threads import Thread, running_thread_state
from intopy.runtime.lua.core.values import (
    HostReference,
    Table,
    Userdata,
    Value,
    Watcher,
)
from intopy.runtime.lua.tables.raw import raw_set, set_slot

if TYPE_CHECKING:
    from intopy.runtime.lua.collector.trial_deletion import TrialDeletion


class Heap:
    """The objects of one state that a collection treats specially."""

    def __init__(self) -> None:
        self.weak_tables: WeakMembers[Table] = WeakMembers()
        # Metatables that gained `__mode` when some tables already had them.
        self.newly_weak: WeakMembers[Watcher] = WeakMembers()
        # By `id`, in the order that they were given a finalizer.
        self.finalizable: dict[int, Table | Userdata] = {}
        # Unreachable, and to be finalized from the last to the first.
        self.to_finalize: list[Table | Userdata] = []
        # The host's proxies, as of the last thorough search. With these as roots, the
        # next search seldom needs to be thorough.
        self.views: WeakMembers[HostReference] = WeakMembers()

    def find_newly_weak_tables(self, state: State) -> None:
        if self.newly_weak:
            entries = {id(cache.entries) for cache in self.newly_weak}
            tables = objects_of(with_subclasses(state.classes.base))
            metatables = _holding(tables, entries, "hash_")
            for table in _holding(tables, {*map(id, metatables)}, "meta_"):
                self.weak_tables.add(table)
            self.newly_weak = WeakMembers()

    def has_work(self) -> bool:
        return bool(self.finalizable or self.weak_tables or self.newly_weak)


def _holding(tables: list[Table], identities: set[int], slot: str) -> list[Table]:
    # A table that is being made has no slots yet.
    return [each for each in tables if id(getattr(each, slot, None)) in identities]


def _is_call_wrapper(root: object) -> bool:
    """Only the host can hold an unseen reference to one, so it is surely a root."""
    return (
        type(root) is FunctionType and root.__globals__.get("__name__") == CALL_WRAPPERS
    )


class Sweep:
    """`top` is the innermost frame of the running stack that may hold Lua's values."""

    def __init__(
        self, state: State, heap: Heap, top: FrameType, check: Callable[[], None]
    ) -> None:
        self._state, self._heap, self._top, self._check = state, heap, top, check
        # The `id` of each unmarked object whose death Lua could observe.
        self._candidates: set[int] = set()
        # Holds the unmarked objects, so that no finalizer of Python's runs midway.
        self._region: object = None
        # Whether a candidate was kept for an unseen reference, perhaps garbage's.
        self.is_inconclusive = False
        # Whether a candidate was kept for typed code, which Lua might have freed.
        self.is_ambiguous = False
        # How many objects it found alive, and how many things it removed.
        self.survivors = 0
        self.freed = 0

    def search(self, is_thorough: bool) -> None:
        """A thorough search also looks through all of Python's objects."""
        state, heap = self._state, self._heap
        heap.find_newly_weak_tables(state)
        marking = self._marking = Marking(
            state, weak_tables(heap.weak_tables), self._check
        )
        marking.marked.add(id(heap.finalizable))
        roots = [*vars(state).values(), running_thread_state().thread()]
        roots += (view.__value__ for view in heap.views)
        roots += (each for each in self._coroutines() if not each.is_paused_())
        marking.mark([*roots, *marking.read_stack(self._top)])
        self._candidates = {
            id(each) for each in self._observable() if type(each) not in UNCOLLECTABLE
        } - marking.marked
        while marking.spent:
            marking.mark([marking.spent.pop()])
        self.is_ambiguous = not self._candidates.isdisjoint(marking.marked)
        self._candidates -= marking.marked
        if self._candidates:
            with state.stacks_lock:
                self._find_other_roots(is_thorough)
        self.survivors = len(marking.marked)

    def _coroutines(self) -> list[Thread]:
        return [each for each in self._state.coroutines if each.has_stack_()]

    def _observable(self) -> Iterator[object]:
        yield from self._heap.finalizable.values()
        yield from self._coroutines()
        yield from (file for file in self._state.open_files if file.is_open)
        for table, _, _ in self._marking.weak.values():
            for part in (table.array_, table.hash_, table.hash_.values()):
                yield from part

    def _find_other_roots(self, is_thorough: bool) -> None:
        from intopy.runtime.lua.collector.trial_deletion import TrialDeletion

        marking = self._marking
        trial = TrialDeletion(marking)
        self._add_candidates(trial)
        if is_thorough:
            self._search_whole_heap(trial)
        roots, self._region = trial.roots(), trial.region
        marking.mark(filter(_is_call_wrapper, roots))
        unreached = self._candidates - marking.marked
        marking.mark(roots)
        # A coroutine that has turned out to be alive keeps the functions that it runs.
        while live := marking.marked & trial.functions_run.keys():
            keys = (key for thread in live for key in trial.functions_run.pop(thread))
            marking.mark([trial.region.get(key) for key in keys])
        self.is_inconclusive = not unreached.isdisjoint(marking.marked)

    def _add_candidates(self, trial: TrialDeletion) -> None:
        weak = self._marking.weak.values()
        trial.add_weak_holders([self._heap.finalizable, *(each.table for each in weak)])
        trial.add_weak_holders(part for each in weak for part in each.parts())
        trial.add_weak_holders([*weak, *self._marking.awaiting.values()])
        trial.add_candidates(
            it for it in self._observable() if id(it) in self._candidates
        )
        trial.add_candidates(each.table for each in weak)
        trial.add_dead_variables()
        trial.add_candidates(self._state.interop_functions)

    def _search_whole_heap(self, trial: TrialDeletion) -> None:
        objects = objects_of({CellType, FunctionType, *with_subclasses(HostReference)})
        trial.add_hidden_holders(objects)
        for each in objects:
            # Its `__getattr__` would ask Lua for a slot that is not yet set.
            if issubclass(type(each), HostReference) and (
                len(gc.get_referents(each)) > 2 and each.__bridge__.state is self._state
            ):
                self._heap.views.add(each)

    def remove_dead(self) -> list[OpenFile]:
        """Returns the dead files that no pending finalizer can reach."""
        marking, heap = self._marking, self._heap
        if marking.marked.issuperset(self._candidates):
            return []
        to_finalize = [*marking.unmarked([*heap.finalizable.values()]).values()]
        # An object that awaits its finalizer leaves weak values, but stays as a key.
        for key, weak in marking.weak.items():
            if key in marking.marked and to_finalize:
                self._clear(weak._replace(has_weak_keys=False))
        marking.mark(to_finalize)
        for weak in marking.weak.values():
            self._clear(weak)
        kept = heap.finalizable.copy()
        for each in to_finalize:
            del kept[id(each)]
        heap.finalizable, heap.to_finalize = kept, [*to_finalize, *heap.to_finalize]  # type: ignore[list-item]
        self.freed += len(to_finalize)
        dead = self._candidates - marking.marked
        files = [file for file in self._state.open_files if id(file) in dead]
        for thread in [each for each in self._coroutines() if id(each) in dead]:
            thread.discard_()
            self.freed += 1
        return files

    def _clear(self, weak: WeakTable) -> None:
        table, has_weak_keys, has_weak_values = weak
        candidates, marked = self._candidates, self._marking.marked

        def is_dead(value: Value) -> bool:
            return id(value) in candidates and id(value) not in marked

        keys: list[Value] = [
            key
            for key, value in chain(table.hash_.items(), enumerate(table.array_))
            if has_weak_values and is_dead(value) or has_weak_keys and is_dead(key)
        ]
        try:
            for key in keys:
                raw_set(table, key, None)
        except BaseException:
            # The cursor of `next` may be half changed, and will be made afresh.
            set_slot(table, "cursor_", None)
            raise
        self.freed += len(keys)
