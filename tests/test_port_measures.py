"""The measures of a port count what they say, on packages written for the purpose."""

from pathlib import Path

from command_line import not_on_windows, write

from bench.ports.quality import Counts, count

pytestmark = not_on_windows("has no fork, which the benchmark's launcher uses")

MAIN = """\
from typing import TypeAlias
from intopy.ported import Value, format_number, to_lua
from intopy.runtime.lua.stdlib import string
from ._helpers import at

Json: TypeAlias = list[Value]

def wrap(n: int) -> int: ...
def length(items: list[int], *_: Value) -> int: ...

class Box:
    def put(self, item: Json, other, *rest: str) -> None:
        _ENV.print(string.rep(to_lua(item), wrap(length([at(rest, 1)]))))
        print(*map(format_number, [1]), lambda x: x)

    if TYPE_CHECKING:
        def size(self) -> int: ...

    @staticmethod
    def make(size: "object") -> None: ...
"""


def test_calls_parameters_and_lines(workspace):
    write(
        {
            "lua/main.lua": "local function length(items)\n\nend\n",
            "lua/spec.lua": "print(1)",
            "out/main.py": MAIN,
            "out/spec.py": "def test(a): _ENV.print(1)",
            "out/_helpers.py": "def at(items: list[int], i: int) -> int: ...",
            "out/test_golden.py": "def test(a): ...",
        }
    )
    counts, calls = count(Path("out"), Path("lua"), ["spec.lua"])
    names = {"_ENV.print", "string.rep", "to_lua", "wrap", "at", "format_number"}
    assert set(calls) == names
    assert counts == Counts(6, 5, 8, 16, 2)
