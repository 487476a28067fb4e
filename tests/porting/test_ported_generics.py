"""Functions and classes that are used with unlike types, in ports."""

import shutil
from pathlib import Path

from command_line import ROOT, not_under_wine
from lupa.lua54 import LuaRuntime

from intopy.emit.ports import Run
from intopy.host.porting.port import Request, port
from intopy.host.porting.runs import run_module

pytestmark = not_under_wine

SIGNATURES = [
    "map(items: list[T], f: Callable[[T], U]) -> list[U]",
    "filter(items: list[T], keep: Callable[[T], bool]) -> list[T]",
    "reduce(items: list[T], f: Callable[[U, T], U], total: U) -> U",
    "find(items: list[T], matches: Callable[[T], bool]) -> T | None",
    "index_of(items: list[T], wanted: T) -> int",
    "copy(entries: dict[K, T]) -> dict[K, T]",
    "reverse(items: list[T]) -> list[T]",
    "group_by(items: list[T], key_of: Callable[[T], K]) -> dict[K, list[T]]",
    "describe(value: Value) -> str",
]
CLASSES = [
    "class Queue(Generic[T]):",
    "words: Queue[str] = Queue()",
    "top: Top[T] | None = None",
    "def map(self, f: Callable[[T], U]) -> list[U]:",
    "def swap(heap: Heap[T], i: int, j: int) -> None:",
    "self.order: Queue[K] = Queue()",
    "labels: Store[int, str] = Store()",
    *(f"class {name}:" for name in ("Slot", "Bag", "Box", "Nest")),
]
PRINTED_BY = """function(folder, script)
  local lines = {}
  package.path = folder .. "/?.lua"
  function print(...)
    local values = table.pack(...)
    for i = 1, values.n do values[i] = tostring(values[i]) end
    lines[#lines + 1] = table.concat(values, "\\t") .. "\\n"
  end
  dofile(folder .. "/" .. script .. ".lua")
  return table.concat(lines)
end"""


def test_callers_keep_their_types_and_luas_results(workspace):
    shutil.copytree(ROOT / "tests" / "data" / "generics", "lua")
    scripts = ["main", "hazards", "containers", "events", "fills"]

    port(Request(Path("lua"), Path("ported"), [Run(f"{it}.lua") for it in scripts]))

    library, main, hazards, containers, events, fills = (
        Path(f"ported/{name}.py").read_text() for name in ("util", *scripts)
    )
    assert [each for each in SIGNATURES if f"def {each}:" not in library] == []
    assert "people: list[Person]" in main
    assert "names: list[str]" in main
    assert "def twice(items: list[T]) -> list[T]:" in hazards
    assert "def memoize(compute: Callable[[K], T]) -> Callable[[K], T]:" in hazards
    assert "def largest(items: list[T])" not in hazards
    assert [each for each in CLASSES if each not in containers] == []
    assert "handler(unit, damage)" in events
    assert "try:" not in events.split("def step")[1].split("return")[0]
    assert fills.count(".reverse()") == 1
    assert "string.format" not in fills
    for script in scripts:
        ended = run_module(Path.cwd(), f"ported.{script}", [], Path.cwd(), 60)
        assert ended.output == LuaRuntime().eval(PRINTED_BY)("lua", script)
