"""Times calls from Python into a built port, beside the same calls through lupa."""

import sys
import time
import timeit
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Final

from bench.ports import porting

LIBRARY: Final = """
local m = {}

function m.add(a, b) return a + b end
function m.scale(x, factor) return x * factor end
function m.longer(a, b) return #a >= #b and a or b end
function m.last(items) return items[#items] end
function m.weigh(value)
  local kind = type(value)
  if kind == "table" then return #value end
  return kind == "number" and value > 0 and 1 or 0
end

local Counter = {}
Counter.__index = Counter
m.Counter = Counter

function Counter.new() return setmetatable({count = 0}, Counter) end
function Counter:step(by)
  self.count = self.count + by
  return self.count
end

return m
"""
# The run gives the types. Only `weigh` takes any value.
MAIN: Final = """
local m = require "m"
print(m.add(1, 2), m.scale(1.5, 2.5), m.longer("ab", "c"), m.last {1, 2, 3})
print(m.Counter.new():step(2))
for _, value in ipairs {1, "a", false, {1}, setmetatable({}, {}), print} do
  print(m.weigh(value))
end
"""
NAMES: Final = ("add", "scale", "longer", "last", "weigh")
# Each statement, and lupa's where that differs. Its method is looked up beforehand.
CASES: Final = {
    "two integers": ("add(1, 2)", ""),
    "two floats": ("scale(1.5, 2.5)", ""),
    "two strings": ("longer('text', 'word')", ""),
    "a method": ("counter.step(1)", "step(counter, 1)"),
    "a list": ("last(items)", ""),
    "through the module": ("m.add(1, 2)", ""),
    "Value, an integer": ("weigh(1)", ""),
    "Value, a string": ("weigh('text')", ""),
    "Value, a boolean": ("weigh(True)", ""),
    "Value, a list": ("weigh(items)", ""),
    "Value, by the module": ("m.weigh(1)", ""),
    "Value, a new list": ("weigh([1, 2, 3])", "weigh(table_from([1, 2, 3]))"),
}
CALLS: Final = 20_000
ROUNDS: Final = 15
TIMEOUT: Final = 600


def built_names(folder: Path) -> dict[str, object]:
    (source := folder / "lua").mkdir()
    (source / "m.lua").write_text(LIBRARY)
    (source / "main.lua").write_text(MAIN)
    porting.port(source, folder / "calls", ["main.lua"], TIMEOUT)
    porting.build(folder / "calls", folder / "built", TIMEOUT)
    sys.path.insert(0, str(folder / "built"))
    module = import_module("calls.m")
    names = {name: getattr(module, name) for name in NAMES}
    return names | {"m": module, "counter": module.Counter(), "items": [1, 2, 3]}


def lupa_names() -> dict[str, object]:
    lua = import_module("lupa.lua54").LuaRuntime()
    module = lua.execute(LIBRARY)
    return {name: module[name] for name in NAMES} | {
        "m": module,
        "table_from": lua.table_from,
        "counter": module.Counter.new(),
        "step": module.Counter.step,
        "items": lua.table(1, 2, 3),
    }


def main() -> None:
    with TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        sides = built_names(Path(folder)), lupa_names()
        print(f"{'ns of CPU':24}{'built':>8}{'lupa':>8}{'ratio':>8}")
        for name, (own, other) in CASES.items():
            timers = [
                timeit.Timer(statement, timer=time.process_time, globals=names)
                for statement, names in zip((own, other or own), sides, strict=True)
            ]
            # The two alternate, so that a change in the machine's load affects both.
            rounds = [[timer.timeit(CALLS) for timer in timers] for _ in range(ROUNDS)]
            ours, theirs = (min(it) / CALLS * 1e9 for it in zip(*rounds, strict=True))
            print(f"{name:24}{ours:8.0f}{theirs:8.0f}{ours / theirs:8.2f}")


if __name__ == "__main__":
    main()
