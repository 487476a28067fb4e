"""Times calls and field reads that cross between Python and Lua, beside lupa's."""

import time
import timeit
from importlib import import_module
from typing import Final

SETUP: Final = """
lua = LuaRuntime()
add = lua.eval("function(a, b) return a + b end")
echo = lua.eval("function(text) return text end")
repeat = lua.eval("function(f, n) for i = 1, n do f(i) end end")
add_three = lua.eval("function(a, b, c) return a + b + c end")
swap = lua.eval("function(a, b) return b, a end")
head = lua.eval("function(...) return (...) end")
get_x = lua.eval("function(t) return t.x end")
feed = lua.eval("function(f, n, a) for i = 1, n do f(a) end end")
point = lua.eval("{x = 1, name = 'origin'}")
items = lua.eval("{1.5}")
for _ in range(50):  # After many calls, a runtime skips switching to its state.
    add(1, 2)
def double(number):
    return number * 2
def same(value):
    return value
idle = lua.eval("function() end")
less = lua.eval("function(a, b) return a < b end")
feed_none = lua.eval("function(f, n) for i = 1, n do f() end end")
record = lua.eval("{inner = {}, is_on = true}")
def rest():
    pass
"""
# Each statement, and how many crossings it makes.
CASES: Final = {
    "call, two integers": ("add(1, 2)", 1),
    "call, a string": ("echo('text')", 1),
    "call, three integers": ("add_three(1, 2, 3)", 1),
    "call, two floats": ("add(1.5, 2.5)", 1),
    "call, two results": ("swap(1, 2)", 1),
    "call, two strings out": ("swap('a', 'b')", 1),
    "call, a table": ("get_x(point)", 1),
    "call, varargs": ("head(1, 2)", 1),
    "call, no values": ("idle()", 1),
    "call, a boolean out": ("less(1, 2)", 1),
    "call, a table out": ("echo(point)", 1),
    "call, beyond ASCII": ("echo('thé')", 1),
    "callback, an integer": ("repeat(double, 1000)", 1000),
    "callback, a float": ("feed(same, 1000, 1.5)", 1000),
    "callback, a string": ("feed(same, 1000, 'text')", 1000),
    "callback, no values": ("feed_none(rest, 1000)", 1000),
    "callback, a table": ("feed(same, 1000, point)", 1000),
    "field, table.x": ("point.x", 1),
    "field, table['x']": ("point['x']", 1),
    "field, table.name": ("point.name", 1),
    "field, table['name']": ("point['name']", 1),
    "field, table[1]": ("items[1]", 1),
    "field, table['is_on']": ("record['is_on']", 1),
    "field, table['absent']": ("record['absent']", 1),
    "field, table['inner']": ("record['inner']", 1),
}
CROSSINGS: Final = 10_000
ROUNDS: Final = 15


def nanoseconds(statement: str, crossings: int) -> list[float]:
    """The two alternate, so that a change in the machine's load affects both."""
    runtimes = [import_module(each).LuaRuntime for each in ("intopy.lua", "lupa.lua54")]
    timers = [
        timeit.Timer(statement, SETUP, time.process_time, {"LuaRuntime": runtime})
        for runtime in runtimes
    ]
    repeats = CROSSINGS // crossings
    rounds = [[timer.timeit(repeats) for timer in timers] for _ in range(ROUNDS)]
    return [min(times) / CROSSINGS * 1e9 for times in zip(*rounds, strict=True)]


def main() -> None:
    print(f"{'ns of CPU':24}{'intopy':>8}{'lupa':>8}{'ratio':>8}")
    for name, case in CASES.items():
        ours, theirs = nanoseconds(*case)
        print(f"{name:24}{ours:8.0f}{theirs:8.0f}{ours / theirs:8.2f}")


if __name__ == "__main__":
    main()
