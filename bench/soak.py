"""Threads make and drop runtimes, under limits and interrupts. Needs Linux.

python -m bench.soak [--seconds S] [--threads N]
"""

from __future__ import annotations

import gc
import resource
import sys
import threading
from argparse import ArgumentParser
from collections import Counter
from contextlib import suppress
from pathlib import Path
from random import Random
from time import monotonic, sleep
from traceback import format_exc
from typing import Any

from intopy.lua import LuaLimitError, LuaRuntime
from intopy.runtime.cpython.interrupts import interrupt_thread

_SETUP = """
  note = ...
  weak, keys = setmetatable({}, {__mode = "k"}), {}
  for i = 1, 50 do keys[i] = {} weak[keys[i]] = {i} end
  last = setmetatable({}, {__gc = function() note() end})
  count = coroutine.wrap(function()
    for i = 1, math.huge do coroutine.yield(i) end
  end)
  count()
"""
_CHECK = """
  collectgarbage()
  for i, key in ipairs(keys) do assert(weak[key][1] == i, "a live entry was lost") end
  assert(count() == 2, "a live coroutine was lost")
"""
_WORK = [
    """local Entity = {} Entity.__index = Entity
       function Entity:wait(t) while t > 0 do t = t - coroutine.yield() end end
       for i = 1, ... do
         local e = setmetatable({}, Entity)
         e.co = coroutine.create(function() xpcall(e.wait, debug.traceback, e, 3) end)
         coroutine.resume(e.co)
         weak[e] = true
       end""",
    "for i = 1, ... * 20 do weak[{}] = {i} end",
    "for i = 1, ... * 5 do setmetatable({}, {__gc = function() end}) end",
    """local same = {__eq = function() return true end}
       local a, b = setmetatable({}, same), setmetatable({}, same)
       for i = 1, ... do assert(a == b) end""",
    "local function f(n) return 1 + f(n + 1) end assert(not pcall(f, 1))",
    "local t = {} for i = 1, ... do t[i] = ('x'):rep(10000) .. i end",
    "for i = 1, ... // 50 do weak[{}] = 1 collectgarbage() end",
]
_OPTIONS: list[dict[str, Any]] = [
    {},
    {"full_library": True},
    {"max_steps": 100_000},
    {"max_seconds": 1},
    {"max_memory": 1 << 20},
]


class Soak:
    def __init__(self, seconds: float) -> None:
        self.end = monotonic() + seconds
        self.counts: Counter[str] = Counter()
        self.failures: list[str] = []
        # The threads that may be interrupted just now.
        self.working: set[int] = set()
        self.lock = threading.RLock()

    def work(self, random: Random) -> None:
        while monotonic() < self.end:
            try:
                self.use_new_runtime(random)
            except LuaLimitError:
                self.counts["stopped by a limit"] += 1
            except BaseException:
                self.failures.append(format_exc())

    def use_new_runtime(self, random: Random) -> None:
        lua = LuaRuntime(**random.choice(_OPTIONS))
        lua.execute(_SETUP, lambda: self.counts.update(["finalized"]))
        self.counts["runtimes"] += 1
        if random.random() < 0.3:
            lua.execute("host = ...", lambda: lua)  # A cycle through the host.
        work = lua.compile(random.choice(_WORK))
        try:
            try:
                self.working.add(threading.get_ident())
                with suppress(LuaLimitError):
                    work(random.randrange(300))
            finally:
                with self.lock:
                    self.working.discard(threading.get_ident())
                sleep(0)
        except KeyboardInterrupt:
            self.counts["interrupts received"] += 1
        lua.execute(_CHECK)

    def interrupt(self, random: Random) -> None:
        with self.lock:
            if self.working:
                thread = random.choice([*self.working])
                self.working.discard(thread)
                interrupt_thread(thread)
                self.counts["interrupts sent"] += 1


def _resident_mib() -> int:
    pages = int(Path("/proc/self/statm").read_text().split()[1])
    return pages * resource.getpagesize() >> 20


def main() -> int:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=600)
    parser.add_argument("--threads", type=int, default=8)
    options = parser.parse_args()
    soak, random = Soak(options.seconds), Random(0)
    sys.unraisablehook = lambda it: soak.failures.append(
        f"ignored in {it.object!r}: {it.exc_value!r}"
    )
    threads = [
        threading.Thread(target=soak.work, args=(Random(seed),))
        for seed in range(options.threads)
    ]
    for thread in threads:
        thread.start()
    start, sizes = monotonic(), [0]
    while any(thread.is_alive() for thread in threads):
        sleep(random.uniform(0, 0.2))
        soak.interrupt(random)
        if monotonic() - start > 60 * len(sizes):
            sizes.append(0)
        sizes[-1] = max(sizes[-1], _resident_mib())
    for _ in range(3):
        gc.collect()
    print("peak MiB in each minute:", *sizes)
    print(*(f"{name}: {count}" for name, count in soak.counts.items()), sep="\n")
    for failure, count in Counter(soak.failures).most_common(5):
        print(f"\n{count} times: {failure}")
    print("failures:", len(soak.failures))
    return bool(soak.failures)


if __name__ == "__main__":
    sys.exit(main())
