"""Times the crossings between Python and Lua, beside lupa's."""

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
point = lua.eval("{x = 1, name = 'origin'}")
def double(number):
    return number * 2
"""
# Each statement, and how many crossings it makes.
CASES: Final = {
    "call, two integers": ("add(1, 2)", 1),
    "call, a string": ("echo('text')", 1),
    "call, three integers": ("add_three(1, 2, 3)", 1),
    "callback": ("repeat(double, 1000)", 1000),
    "field, table.x": ("point.x", 1),
    "field, table['x']": ("point['x']", 1),
    "field, a string": ("point.name", 1),
}
CROSSINGS: Final = 50_000
ROUNDS: Final = 15


def nanoseconds(module: str, statement: str, crossings: int) -> float:
    names = {"LuaRuntime": import_module(module).LuaRuntime}
    timer = timeit.Timer(statement, SETUP, time.process_time, names)
    return min(timer.repeat(ROUNDS, CROSSINGS // crossings)) / CROSSINGS * 1e9


def main() -> None:
    print(f"{'ns of CPU':20}{'intopy':>8}{'lupa':>8}{'ratio':>8}")
    for name, case in CASES.items():
        ours, theirs = (
            nanoseconds(each, *case) for each in ("intopy.lua", "lupa.lua54")
        )
        print(f"{name:20}{ours:8.0f}{theirs:8.0f}{ours / theirs:8.2f}")


if __name__ == "__main__":
    main()
