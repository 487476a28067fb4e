"""`collectgarbage`, finalizers, and when to collect without being asked.

Python frees ordinary garbage. Weak tables and finalizers need a cycle of `sweeping`,
which is due once the program has run up a debt in proportion to the heap.
"""

from __future__ import annotations

import gc
import sys
from itertools import cycle
from operator import call
from types import FrameType
from typing import Final
from weakref import WeakSet

from intopy.runtime.locking import CallLock
from intopy.runtime.lua.arguments import check_integer
from intopy.runtime.lua.classes import WeakHooks
from intopy.runtime.lua.errors import LuaError
from intopy.runtime.lua.library.failures import emit_warning
from intopy.runtime.lua.library.files import close_files
from intopy.runtime.lua.library.memory import Gauge
from intopy.runtime.lua.library.options import check_option
from intopy.runtime.lua.library.streams import File
from intopy.runtime.lua.library.sweeping import Heap, Sweep, collect_cycles
from intopy.runtime.lua.metatable_cache import MetatableCache
from intopy.runtime.lua.protection import barrier, protected_call
from intopy.runtime.lua.stack import builtin
from intopy.runtime.lua.state import current_state, metamethod
from intopy.runtime.lua.tables import raw_set
from intopy.runtime.lua.values import Boolean, Table, Userdata, Value, boolean

_REGISTRY_KEY: Final = "_COLLECTOR"
# With the number of integers that each takes.
_OPTIONS: Final = {
    **dict.fromkeys(("collect", "count", "stop", "restart", "isrunning"), 0),
    **dict.fromkeys(("step", "setpause", "setstepmul"), 1),
    "generational": 2,
    "incremental": 3,
}

# Debt is counted in new tables. A weak entry or a finalizer counts for several, so
# that about one of them for each object of the heap brings a cycle.
_DEBT_PER_OBJECT: Final = 8
_LEAST_DEBT: Final = 100_000
_DEBT_PER_KILOBYTE: Final = 256
_KILOBYTES_OF_A_STEP: Final = 32
_LEAST_GROWTH_IN_BYTES: Final = 32 << 20
# Only one new table in so many is looked at.
_TABLE_SAMPLE: Final = 1024
# After this many cycles in a row that free nothing, new tables are no longer counted.
_PATIENCE: Final = 3
_FRAMES_OF_A_SITE: Final = 8

# The states of all Python threads share one heap. A finalizer may wait for a runtime.
_one_at_a_time: Final = CallLock()


class Collector(Userdata):
    def __init__(self) -> None:
        super().__init__()
        self.heap_ = Heap()
        self.is_running_ = True
        self.is_busy_ = False
        # These change nothing, but can be read back. `lua5.4` starts in this mode.
        self.mode_ = "generational"
        self.parameters_ = {"setpause": 200, "setstepmul": 100}
        self.debt_ = 0
        self.allowance_ = _LEAST_DEBT
        # What steps must still pay for the next cycle; the first step gets one free.
        self.steps_owed_ = 0
        self.fruitless_cycles_ = 0
        self.marks_ = 0
        self.least_bytes_ = sys.maxsize
        self.gauge_ = Gauge()
        self.last_read_: object = None

    def collect(self, is_thorough: bool = False) -> None:
        _one_at_a_time.hold(self._collect, is_thorough)

    def _collect(self, is_thorough: bool) -> None:
        self.is_busy_ = True
        outer, File.dropped = File.dropped, []
        try:
            if self.heap_.has_work():
                self._sweep()
            elif current_state().is_confined and not is_thorough:
                # It has no files to close, so the host's older objects can be spared.
                gc.collect(1)
            else:
                collect_cycles()
            self.run_finalizers()
        finally:
            dropped, File.dropped = File.dropped, outer
            self.is_busy_ = False
            self.debt_ = 0
            self.gauge_.forget()
            self.least_bytes_ = sys.maxsize
            for file in dropped:
                file.discard()
        is_bored = self.fruitless_cycles_ == _PATIENCE and not self.heap_.finalizable
        if is_bored or not self.heap_.has_work():
            _awake.discard(self)

    def _sweep(self) -> None:
        sweep = Sweep(self.heap_)
        sweep.run()
        # Only survivors count, or garbage would earn room for more garbage.
        survivors = len(gc.get_objects()) + sweep.entries - sweep.freed
        self.allowance_ = max(survivors * _DEBT_PER_OBJECT, _LEAST_DEBT)
        self.fruitless_cycles_ = (
            0 if sweep.freed else min(self.fruitless_cycles_ + 1, _PATIENCE)
        )

    def run_finalizers(self) -> None:
        while self.heap_.doomed:
            value = self.heap_.doomed.pop()
            finalizer = metamethod(value, "__gc")
            if finalizer is None:
                continue
            with barrier():
                outcome = protected_call(None, finalizer, (value,))
            if isinstance(outcome, LuaError):
                is_text = isinstance(outcome.value, str)
                reason = outcome.value if is_text else "error object is not a string"
                emit_warning(f"error in __gc ({reason})")

    def step(self, kilobytes: int) -> bool:
        """Pays towards a cycle, and tells whether that ran one."""
        self.steps_owed_ -= max(kilobytes, _KILOBYTES_OF_A_STEP) * _DEBT_PER_KILOBYTE
        if self.steps_owed_ > 0:
            return False
        self.collect()
        self.steps_owed_ = sys.getallocatedblocks() * _DEBT_PER_OBJECT
        return True

    def owe(self, debt: int, allowances: int = 1) -> None:
        self.debt_ += debt
        is_due = self.debt_ >= self.allowance_ * allowances
        if is_due and self.is_running_ and not self.is_busy_:
            self.collect()

    def grow(self) -> None:
        """Accounts for one sample of weak entries or finalizable objects."""
        self.wake()
        used = self.gauge_.read()
        self.least_bytes_ = min(self.least_bytes_, used)
        room = self.least_bytes_ + _LEAST_GROWTH_IN_BYTES + self.allowance_
        if used - self.least_bytes_ > room:
            self.debt_ += 2 * self.allowance_
        # Lua collects as it allocates, so the next new table gets the first chance.
        self.owe(WeakHooks.STORE_SAMPLE * _DEBT_PER_OBJECT, allowances=2)
        if not self.debt_:
            self.least_bytes_ = self.gauge_.read()

    def wake(self) -> None:
        """Starts to count new tables."""
        if self not in _awake:
            _awake.add(self)
            self.fruitless_cycles_ = 0
            if "__init__" not in vars(Table):
                type.__setattr__(Table, "__init__", _count_new_table)


def _collector() -> Collector:
    # Python code may use tables while the running state is one that was never opened.
    registry: Table | None = getattr(current_state(), "registry", None)
    if registry is None:
        return Collector()
    collector = registry.hash_.get(_REGISTRY_KEY)
    if not isinstance(collector, Collector):
        raw_set(registry, _REGISTRY_KEY, collector := Collector())
    return collector


def collect_unasked() -> None:
    collector = _collector()
    if collector.is_running_ and not collector.is_busy_:
        collector.collect(is_thorough=True)


def collect_for_room() -> None:
    """Frees all garbage, even if the program has stopped the collector."""
    if (collector := _collector()).is_busy_:
        gc.collect()
    else:
        collector.collect(is_thorough=True)


def _charge_for_tables() -> None:
    if not _awake:
        if "__init__" in vars(Table):
            delattr(Table, "__init__")
    elif (collector := _collector()) in _awake:
        collector.owe(_TABLE_SAMPLE >> collector.fruitless_cycles_)


_awake: Final[WeakSet[Collector]] = WeakSet()
# Runs no Python code between samples: reversing an empty list is a quick way to None.
_count_new_table: Final = map(
    call, cycle([_charge_for_tables, *[list[None]().reverse] * (_TABLE_SAMPLE - 1)])
).__next__


def _note_weak_read(table: Table, key: Value, is_second: bool) -> None:
    """Lets a loop end that waits for an entry to go, and makes no tables.

    Any other read must not collect: `if cache[k] then return cache[k] end` is safe.
    """
    collector = _collector()
    read: list[object] = [id(table), hash(key)]
    frame: FrameType | None = sys._getframe(2)
    while frame is not None and len(read) < _FRAMES_OF_A_SITE + 2:
        read.append((id(frame.f_code), frame.f_lasti))
        frame = frame.f_back
    if is_second and read == collector.last_read_:
        collector.owe(WeakHooks.READ_SAMPLE >> collector.fruitless_cycles_)
    collector.last_read_ = read


def _note_newly_weak(metatable: MetatableCache) -> None:
    collector = _collector()
    collector.heap_.newly_weak.add(metatable)
    collector.wake()


WeakHooks.read = _note_weak_read
WeakHooks.stored = lambda: _collector().grow()
WeakHooks.mode_set = _note_newly_weak


def note_metatable(value: Value, metatable: Table) -> None:
    """Called after a value is given a metatable that has `__gc` or `__mode`."""
    if not isinstance(value, (Table, Userdata)):
        return
    collector = _collector()
    if metamethod(value, "__gc") is not None:
        collector.heap_.finalizable.setdefault(id(value), value)
    if isinstance(value, Table) and metamethod(value, "__mode") is not None:
        collector.heap_.weak_tables.add(value)
    collector.wake()
    collector.marks_ += 1
    if collector.marks_ % WeakHooks.STORE_SAMPLE == 0:
        collector.grow()


def finalize_all() -> None:
    """Closes the running state: runs every finalizer, then closes its files."""
    collector = _collector()
    heap = collector.heap_
    heap.doomed[:0] = heap.finalizable.values()
    heap.finalizable = {}
    collector.is_busy_ = True
    try:
        collector.run_finalizers()
    finally:
        collector.is_busy_ = False
        # As in Lua, what these finalizers mark is not finalized.
        heap.finalizable = {}
        _awake.discard(collector)
    close_files()


@builtin
def collectgarbage(
    option: Value = None, *arguments: Value
) -> int | float | str | Boolean | None:
    option = "collect" if option is None else check_option(option, 1, _OPTIONS)
    numbers = [0, 0, 0]
    for offset, argument in enumerate(arguments[: _OPTIONS[option]]):
        if argument is not None:
            numbers[offset] = check_integer(argument, offset + 2)
    collector = _collector()
    if collector.is_busy_:
        return None
    if option == "count":
        return collector.gauge_.read() / 1024
    if option == "step":
        return boolean(collector.step(numbers[0]))
    if option == "isrunning":
        return boolean(collector.is_running_)
    if option in collector.parameters_:
        return _set_parameter(collector, option, numbers[0])
    if option in ("incremental", "generational"):
        for name, number in zip(collector.parameters_, numbers, strict=False):
            if number and option == "incremental":
                _set_parameter(collector, name, number)
        previous, collector.mode_ = collector.mode_, option
        return previous
    if option == "collect":
        collector.collect()
    else:
        collector.is_running_ = option == "restart"
    return 0


def _set_parameter(collector: Collector, name: str, number: int) -> int:
    """Gives the previous value. Lua keeps a quarter of each, in one byte."""
    previous = collector.parameters_[name]
    collector.parameters_[name] = int(number / 4) % 256 * 4
    return previous
