"""The speed of the compiler and of start-up, and intopy beside its peers."""

import gc
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

from bench.catalogue import PENLIGHT_FOLDER, ROOT
from bench.measure import INTOPY, Command, Failure, execute
from bench.report import row
from intopy.host.bytecode import build
from intopy.host.generating import generate
from intopy.languages.lua.syntax.lexer import lua_source
from intopy.languages.lua.syntax.parser import parse

STARTS = 10

Side = Callable[[], float]


class Skipped(Exception):
    """What to install for a measure."""


class Comparison(NamedTuple):
    """Each side gives its CPU seconds."""

    ours: Side
    theirs: Side
    repeat: int = 1


def require(module: str) -> None:
    if find_spec(module) is None:
        raise Skipped("install intopy's `bench` extra")


def penlight() -> dict[str, bytes]:
    if not PENLIGHT_FOLDER.is_dir():
        raise Skipped("install Debian's lua-penlight")
    return {
        path.name: path.read_bytes() for path in sorted(PENLIGHT_FOLDER.glob("*.lua"))
    }


def on_each(files: dict[str, bytes], work: Callable[[str, bytes], object]) -> float:
    # Python's collector must not spend one side's time on the other's objects.
    gc.collect()
    gc.freeze()
    start = time.process_time()
    for name, data in files.items():
        work(name, data)
    spent = time.process_time() - start
    gc.unfreeze()
    return spent


def beside_luaparser(work: Callable[[str, bytes], object]) -> Comparison:
    require("luaparser")
    files, peer = penlight(), import_module("luaparser.ast")
    return Comparison(
        partial(on_each, files, work),
        partial(on_each, files, lambda _, data: peer.parse(data.decode("latin-1"))),
    )


def parsing(scratch: Path, timeout: int) -> Comparison:
    return beside_luaparser(lambda name, data: parse(lua_source(name, data)))


def compiling(scratch: Path, timeout: int) -> Comparison:
    return beside_luaparser(
        lambda name, data: build(lua_source(name, data), "lua", "library")
    )


def transpiling(scratch: Path, timeout: int) -> Comparison:
    import black

    def translate(name: str, data: bytes) -> bytes:
        return generate(name, data, "lua", "library", False).encode()

    def reformat(name: str, data: bytes) -> str:
        return black.format_str(data.decode(), mode=black.Mode())

    files = penlight()
    outputs = {name: translate(name, data) for name, data in files.items()}
    return Comparison(
        partial(on_each, files, translate), partial(on_each, outputs, reformat)
    )


def process(words: list[str], folder: Path, timeout: int) -> Side:
    return lambda: execute(Command(words, folder), timeout)[1].seconds


def starting(scratch: Path, timeout: int) -> Comparison:
    (scratch / "line.lua").write_text('print("hello")\n')
    return Comparison(
        process([*INTOPY, "run", "line.lua"], scratch, timeout),
        process([sys.executable, "-c", "pass"], scratch, timeout),
        STARTS,
    )


def beside_abstra(name: str, scratch: Path, timeout: int) -> Comparison:
    require("abstra_lua")
    folder, script = ROOT / "peers", f"{name}.lua"
    expected = execute(Command(["lua5.4", script], folder), timeout)[0]

    def checked(runner: list[str]) -> float:
        output, cost = execute(Command([*runner, script], folder), timeout)
        if output != expected:
            raise Failure("output differs from that of lua5.4")
        return cost.seconds

    ours = partial(checked, [*INTOPY, "run"])
    ours()  # Fills the cache.
    return Comparison(ours, partial(checked, [sys.executable, "abstra.py"]))


class Measure(NamedTuple):
    title: str
    prepare: Callable[[Path, int], Comparison]
    # Whether to say how many times faster intopy is, or else how many times as long.
    is_speedup: bool


COMPILER = [
    Measure("Lexing and parsing Penlight; luaparser", parsing, True),
    Measure("Penlight to code objects; luaparser's parse", compiling, True),
    Measure("Transpiling Penlight; black on the output", transpiling, False),
    Measure("A cached one-line program; `python -c pass`", starting, False),
]
PEERS = [
    Measure(f"`{name}.lua`; abstra-lua", partial(beside_abstra, name), True)
    for name in ("calls", "loops")
]


def cells(measure: Measure, repeat: int, timeout: int) -> list[str]:
    with tempfile.TemporaryDirectory() as scratch:
        sides = measure.prepare(Path(scratch), timeout)
        rounds = [(sides.ours(), sides.theirs()) for _ in range(repeat * sides.repeat)]
    ours, theirs = map(min, zip(*rounds, strict=True))
    ratio = theirs / ours if measure.is_speedup else ours / theirs
    sense = "times faster" if measure.is_speedup else "times as long"
    return [f"{ours:.3f}", f"{theirs:.3f}", f"{ratio:.3g} {sense}"]


def markdown(
    title: str, measures: list[Measure], repeat: int, timeout: int
) -> Iterator[str]:
    yield f"### {title}: CPU time\n"
    yield row("Work; the other side", "intopy, s", "other, s", "Ratio")
    yield "|---" + "|--:" * 3 + "|"
    for measure in measures:
        try:
            figures = cells(measure, repeat, timeout)
        except Skipped as advice:
            figures = ["", "", f"skipped: {advice}"]
        yield row(measure.title, *figures)
    yield ""
