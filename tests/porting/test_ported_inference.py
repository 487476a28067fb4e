"""Generic functions and classes in ports, and other forms that rest on inference."""

import shutil
from pathlib import Path

from command_line import ROOT, not_under_wine
from lupa.lua54 import LuaRuntime

from intopy.emit.ports import Run
from intopy.host.porting.port import Request, port
from intopy.host.porting.runs import run_module

pytestmark = not_under_wine

# By module, what its port must have. All but the first are scripts.
EXPECTED = {
    "util": [
        "def map(items: list[T], f: Callable[[T], U]) -> list[U]:",
        "def filter(items: list[T], keep: Callable[[T], bool]) -> list[T]:",
        "def reduce(items: list[T], f: Callable[[U, T], U], total: U) -> U:",
        "def find(items: list[T], matches: Callable[[T], bool]) -> T | None:",
        "def index_of(items: list[T], wanted: T) -> int:",
        "def copy(entries: dict[K, T]) -> dict[K, T]:",
        "def reverse(items: list[T]) -> list[T]:",
        "def group_by(items: list[T], key_of: Callable[[T], K]) -> dict[K, list[T]]:",
        "def label(name: str, title: str | None = None)",
        "size: int = field(init=False, repr=False)",
        "def describe(value: Value) -> str:",
    ],
    "main": ["people: list[Person]", "names: list[str]"],
    "hazards": [
        "def twice(items: list[T]) -> list[T]:",
        "def memoize(compute: Callable[[K], T]) -> Callable[[K], T]:",
        "def exchange(items: list[T], i: int, j: int) -> None:",
        "def part(items: list[T], last: int) -> list[T]:",
        "def size_of(entries: dict[K, T]) -> int:",
        "def required(value: T) -> tuple[T, str]:",
        "def largest(items: list[int | str])",
    ],
    "containers": [
        "class Queue(Generic[T]):",
        "words: Queue[str] = Queue()",
        "top: Link[T] | None = None",
        "def map(self, f: Callable[[T], U]) -> list[U]:",
        "def swap(heap: Heap[T], i: int, j: int) -> None:",
        "def each(self) -> Iterator[tuple[int, T]]:",
        "self.order: Queue[K] = Queue()",
        "labels: Store[int, str] = Store()",
        *(f"class {name}:" for name in ("Slot", "Bag", "Box", "Nest")),
    ],
    "events": [
        "handler(unit, damage)",
        "the coroutine failed",
        "XYRecord(1, 2), XYRecord(-3, 0)",
        "\n    value = thread.resume(None)",
    ],
    "fills": [
        "steps.reverse()",
        "count += 1\n            found.append(n)",
        " in open:",
        "weights: dict[Value, int]",
        'f"{printable(value):6.2f}"',
    ],
    "hints": ["def is_coin(item: Value) -> bool:"],
    "calls": [
        "    width: int\n    label: str\n    depth: int | None",
        "class Counter",
    ],
}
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


def test_a_port_has_the_expected_forms_and_luas_results(workspace):
    shutil.copytree(ROOT / "tests" / "data" / "inference", "lua")
    _, *scripts = EXPECTED

    port(Request(Path("lua"), Path("ported"), [Run(f"{it}.lua") for it in scripts]))

    for name, pieces in EXPECTED.items():
        code = Path(f"ported/{name}.py").read_text()
        assert [each for each in pieces if each not in code] == []
    for script in scripts:
        ended = run_module(Path.cwd(), f"ported.{script}", [], Path.cwd(), 60)
        assert ended.output == LuaRuntime().eval(PRINTED_BY)("lua", script)
