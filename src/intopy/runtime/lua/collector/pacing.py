"""When to collect without being asked, and running finalizers.

Python frees ordinary garbage. Weak tables, finalizers and suspended coroutines need a
cycle of `sweeping`. As in Lua, allocation adds to a debt, and a cycle is due when that
reaches a threshold in proportion to the live heap. A thorough cycle looks through the
host's whole heap, so it waits until the program has allocated as much.
"""

from __future__ import annotations

import gc
import sys
from itertools import cycle
from operator import call
from types import FrameType
from typing import Final

from intopy.runtime.lua.collector.discarding import free_dropped
from intopy.runtime.lua.collector.memory import Gauge
from intopy.runtime.lua.collector.sweeping import Heap, Sweep
from intopy.runtime.lua.core.errors import LuaError, said
from intopy.runtime.lua.core.state import OpenFile, State, current_state, metamethod
from intopy.runtime.lua.core.values import Table, Userdata, Value, Watcher, type_name
from intopy.runtime.lua.metatables.classes import WeakHooks
from intopy.runtime.lua.metatables.metatable_cache import (
    allow_direct_allocation,
)
from intopy.runtime.lua.operations.protection import barrier, protected_call
from intopy.runtime.lua.streams.standard_streams import emit_warning
from intopy.runtime.pausing import collector_paused
from intopy.runtime.typed_lua.public_errors import PortError

# Debt is counted in new tables. A weak entry or a finalizer counts for several, so
# that about one of them for each object of the heap brings a cycle.
_DEBT_PER_OBJECT: Final = 8
_LEAST_THRESHOLD: Final = 100_000
_BYTES_PER_OBJECT: Final = 64
_DEBT_PER_KILOBYTE: Final = 256
_KILOBYTES_OF_A_STEP: Final = 32
_LEAST_GROWTH_IN_BYTES: Final = 32 << 20
# Only one new table in so many is looked at.
_TABLE_SAMPLE: Final = 1024
# After this many cycles in a row that free nothing, new tables are no longer counted.
_MAX_EMPTY_CYCLES: Final = 3
_FRAMES_OF_A_SITE: Final = 8
# Starting or stopping the count of new tables changes every class, and CPython stops
# specialising for a class that changes too often.
_MAX_STOPS: Final = 16
_FEW_COROUTINES: Final = 1000
# A coroutine's stack takes about as much memory as this many of Python's objects.
_OBJECTS_PER_STACK: Final = 100


class Collector:
    def __init__(self, state: State) -> None:
        self._state = state
        self.heap = Heap()
        self.is_running = True
        self.is_busy = False
        # These change nothing, but can be read back. `lua5.4` starts in this mode.
        self.mode = "generational"
        self.parameters: dict[str, int] = {}
        # Where there are no warnings: a finalizer's error, until it can be raised.
        self.failure: str | None = None
        self.gauge = Gauge()
        self._debt = 0
        self._threshold = _LEAST_THRESHOLD
        # How many objects the program has allocated since the last thorough cycle.
        self._allocated = 0
        # With this many coroutines, it is time to look for those that were dropped.
        self.coroutine_threshold = _FEW_COROUTINES
        # What `step` must pay before it runs a cycle. The first step runs one at once.
        self._steps_owed = 0
        self._empty_cycles = 0
        self._weak_or_finalizable = 0
        self._least_bytes = sys.maxsize
        self._last_read: object = None
        self._is_counting = False
        self._stops = 0

    def collect(self, is_explicit: bool = True, runs_finalizers: bool = True) -> None:
        self.is_busy = True
        try:
            files = self._sweep(sys._getframe(1), is_explicit)
            if runs_finalizers:
                self.run_finalizers()
            for file in files:
                file.discard()
        finally:
            self.is_busy = False
            self._debt = 0
            self.gauge.forget()
            self._least_bytes = sys.maxsize
        heap = self.heap
        is_idle = self._empty_cycles == _MAX_EMPTY_CYCLES and not heap.finalizable
        if (is_idle or not heap.has_work()) and not heap.to_finalize:
            self._stop_counting()

    def _sweep(self, top: FrameType, is_explicit: bool) -> list[OpenFile]:
        state = self._state
        free_dropped()
        collects_all = is_explicit and state.is_main_program
        if is_explicit:
            gc.collect(2 if collects_all else 1)
        if not (self.heap.has_work() or state.coroutines or state.open_files):
            return []
        # A finalizer of Python's might change what is being read.
        with collector_paused():
            sweep = self._search(top, is_thorough=False)
        if is_explicit and sweep.is_ambiguous and self.heap.has_work():
            raise PortError("typed code holds an object that Lua may have collected")
        if sweep.is_inconclusive and (
            is_explicit or self._allocated >= sys.getallocatedblocks()
        ):
            self._allocated = 0
            del sweep
            if not collects_all:
                gc.collect()
            with collector_paused():
                sweep = self._search(top, is_thorough=True)
        files = sweep.remove_dead()
        # Only survivors count, or garbage would raise the threshold for more garbage.
        self._threshold = max(sweep.survivors * _DEBT_PER_OBJECT, _LEAST_THRESHOLD)
        is_productive = sweep.freed or sweep.is_inconclusive and self._allocated
        self._empty_cycles = (
            0 if is_productive else min(self._empty_cycles + 1, _MAX_EMPTY_CYCLES)
        )
        for thread in state.coroutines:
            if not thread.has_stack_():
                state.coroutines.discard(thread)
        stacks = len(state.coroutines)
        room = max(_FEW_COROUTINES, stacks, sweep.survivors // _OBJECTS_PER_STACK)
        self.coroutine_threshold = stacks + room
        return files

    def _search(self, top: FrameType, is_thorough: bool) -> Sweep:
        meter = self._state.meter
        check = meter.check_clock if meter else lambda: None
        sweep = Sweep(self._state, self.heap, top, check)
        sweep.search(is_thorough)
        return sweep

    def run_finalizers(self) -> None:
        to_finalize, has_warnings = (
            self.heap.to_finalize,
            self._state.version.has_warnings,
        )
        while to_finalize:
            value = to_finalize[-1]
            with barrier():
                finalizer = metamethod(value, "__gc")
                del to_finalize[-1]
                if not has_warnings and type_name(finalizer) != "function":
                    continue
                outcome = finalizer and protected_call(None, finalizer, (value,))
            if isinstance(outcome, LuaError):
                is_text = isinstance(outcome.value, str)
                reason = (
                    outcome.value if is_text else said("error object is not a string")
                )
                message = said("error in __gc ({})", reason)
                if has_warnings:
                    emit_warning(message)
                elif self.failure is None:
                    self.failure = message
        allow_direct_allocation(self._state.classes, True)

    def step(self, kilobytes: int) -> bool:
        """Pays towards a cycle, and tells whether that ran one."""
        self._steps_owed -= max(kilobytes, _KILOBYTES_OF_A_STEP) * _DEBT_PER_KILOBYTE
        if self._steps_owed > 0:
            return False
        self.collect()
        # A main program's cycle also has Python collect.
        objects = sys.getallocatedblocks() if self._state.is_main_program else 0
        self._steps_owed = max(self._threshold, objects * _DEBT_PER_OBJECT)
        return True

    def _add_debt(
        self, debt: int, thresholds: int = 1, runs_finalizers: bool = True
    ) -> None:
        self._debt += debt
        self._allocated += debt // _DEBT_PER_OBJECT
        is_due = self._debt >= self._threshold * thresholds
        if is_due and self.is_running and not self.is_busy:
            self.collect(is_explicit=False, runs_finalizers=runs_finalizers)

    def collect_coroutines(self) -> None:
        """Called when the number of coroutines reaches `coroutine_threshold`."""
        count = len(self._state.coroutines)
        self.coroutine_threshold = 2 * count  # Finalizers may create coroutines.
        self._allocated += count * _OBJECTS_PER_STACK
        if self.is_running and not self.is_busy:
            self.collect(is_explicit=False)

    def finalize_later(self, value: Userdata) -> None:
        self._state.needs_closing()
        self.heap.finalizable[id(value)] = value
        self.note_weak_or_finalizable()

    def note_weak_or_finalizable(self) -> None:
        """Accounts for one more weak table or finalizable object."""
        self.start_counting()
        self._weak_or_finalizable += 1
        if self._weak_or_finalizable % WeakHooks.STORE_SAMPLE == 0:
            self.note_growth()

    def note_growth(self) -> None:
        """Accounts for one sample of weak entries or finalizable objects."""
        self.start_counting()
        used = self.gauge.sample()
        self._least_bytes = min(self._least_bytes, used)
        room = self._least_bytes + _LEAST_GROWTH_IN_BYTES + self._threshold
        if used - self._least_bytes > room:
            self._debt += 2 * self._threshold
            self._allocated += (used - self._least_bytes) // _BYTES_PER_OBJECT
        # Lua collects only as it allocates, so a cycle here waits twice as long.
        self._add_debt(WeakHooks.STORE_SAMPLE * _DEBT_PER_OBJECT, thresholds=2)
        if not self._debt:
            self._least_bytes = self.gauge.sample()

    def note_read(self, read: object, is_second: bool) -> None:
        if is_second and read == self._last_read:
            self._add_debt(WeakHooks.READ_SAMPLE >> self._empty_cycles)
        self._last_read = read

    def start_counting(self) -> None:
        """Starts to count new tables."""
        if not self._is_counting:
            self._empty_cycles = 0
            # This becomes each table's `__init__`. Between samples it reverses an empty
            # list, which gives None and runs no Python code.
            initialisers = [
                self._count_tables,
                *[list[None]().reverse] * (_TABLE_SAMPLE - 1),
            ]
            counter = map(call, cycle(initialisers)).__next__
            type.__setattr__(self._state.classes.base, "__init__", counter)
            self._is_counting = True

    def _stop_counting(self) -> None:
        if self._is_counting and self._stops < _MAX_STOPS:
            self._is_counting = False
            self._stops += 1
            delattr(self._state.classes.base, "__init__")

    def _count_tables(self) -> None:
        """Runs as the `__init__` of one new table in each sample.

        That table may be allocated in its metatable's class, which a finalizer could
        invalidate. So finalizers wait for the next sample, and until then direct
        allocation is off.
        """
        state = self._state
        if self.is_busy or current_state() is not state:
            return
        if not state.classes.allows_direct_allocation and self.is_running:
            self.run_pending_finalizers()
            return
        self._add_debt(_TABLE_SAMPLE >> self._empty_cycles, runs_finalizers=False)
        if self.heap.to_finalize:
            allow_direct_allocation(state.classes, False)

    def run_pending_finalizers(self) -> None:
        self.is_busy = True
        try:
            self.run_finalizers()
        finally:
            self.is_busy = False


def collector_of(state: State) -> Collector:
    if not isinstance(state.collector, Collector):
        state.collector = Collector(state)
    return state.collector


def _collector() -> Collector:
    return collector_of(current_state())


def collect_for_room() -> None:
    """Frees all garbage, even if the program has stopped the collector."""
    gc.collect()
    if not (collector := _collector()).is_busy:
        collector.collect()


def _note_weak_read(table: Table, key: Value, is_second: bool) -> None:
    """Collects during a loop such as `while weak[k] do end`, which allocates nothing.

    Only a repeated read may: `if cache[k] then return cache[k] end` is safe in Lua.
    """
    read: list[object] = [id(table), hash(key)]
    frame: FrameType | None = sys._getframe(2)
    while frame is not None and len(read) < _FRAMES_OF_A_SITE + 2:
        read.append((id(frame.f_code), frame.f_lasti))
        frame = frame.f_back
    _collector().note_read(read, is_second)


def _note_newly_weak(metatable: Watcher) -> None:
    collector = _collector()
    collector.heap.newly_weak.add(metatable)
    collector.start_counting()


WeakHooks.read = _note_weak_read
WeakHooks.stored = lambda: _collector().note_growth()
WeakHooks.mode_set = _note_newly_weak


def note_metatable(value: Value, metatable: Table) -> None:
    """Called after a value is given a metatable that has `__gc` or `__mode`."""
    if not isinstance(value, (Table, Userdata)):
        return
    collector = _collector()
    has_finalizer = metamethod(value, "__gc") is not None
    if has_finalizer and "__gc" in current_state().version.table_events:
        current_state().needs_closing()
        collector.heap.finalizable.setdefault(id(value), value)
    if isinstance(value, Table) and metamethod(value, "__mode") is not None:
        collector.heap.weak_tables.add(value)
    collector.note_weak_or_finalizable()


def finalize_all() -> None:
    """Closes the running state: runs every finalizer, then closes its files."""
    collector = _collector()
    heap = collector.heap
    heap.finalizable, heap.to_finalize = {}, [
        *heap.finalizable.values(),
        *heap.to_finalize,
    ]
    try:
        collector.run_pending_finalizers()
    finally:
        # As in Lua, an object that these finalizers give a `__gc` is not finalized.
        heap.finalizable = {}
    for file in current_state().open_files:
        file.discard()
