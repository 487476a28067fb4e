"""Times a program on each side, and checks that their outputs agree.

A side is one way to run it: as its Python twin, under lua5.4, or through intopy.
"""

import os
import shutil
import signal
import subprocess
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from bench import luajit
from bench.catalogue import ROOT, Program

LABELS = {
    "twin": "twin",
    "lua": "lua5.4",
    "run": "intopy run",
    "plain": "plain output",
    "optimised": "-O output",
    "port": "intopy port",
    "build": "intopy build",
    "luajit": "LuaJIT",
}
INTOPY = [sys.executable, "-m", "intopy"]
PEAK_UNIT = 1 if sys.platform == "darwin" else 1024
# No side may find a module outside the program's folder.
ENVIRONMENT = {
    **{
        name: value for name, value in os.environ.items() if not name.startswith("LUA_")
    },
    "LUA_PATH": "./?.lua;./?/init.lua",
    "LUA_CPATH": "",
    # Python's defaults, whatever the shell has set.
    "PYTHONDONTWRITEBYTECODE": "",
    "PYTHONUNBUFFERED": "",
}


class Failure(Exception):
    """Why a side has no figures."""


@dataclass(frozen=True)
class Cost:
    seconds: float
    megabytes: float


@dataclass(frozen=True)
class Command:
    words: list[str]
    folder: Path
    # Added to `ENVIRONMENT`.
    environment: dict[str, str] = field(default_factory=dict)


Outcomes = dict[str, Cost | Failure]


def label(side: str) -> str:
    return LABELS.get(side, side)


def execute(
    command: Command, timeout: int, keeps_output: bool = True
) -> tuple[bytes, Cost]:
    with tempfile.NamedTemporaryFile("r") as report:
        launch = [sys.executable, "-I", "-S", str(ROOT / "launch.py"), report.name]
        process = subprocess.run(
            [*launch, str(timeout), *command.words],
            cwd=command.folder,
            env=ENVIRONMENT | command.environment,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE if keeps_output else subprocess.DEVNULL,
            stderr=subprocess.PIPE,
        )
        status, seconds, peak = report.read().split()
    if int(status) == -signal.SIGALRM:
        raise Failure(f"no end after {timeout} s")
    if int(status) != 0:
        raise Failure(f"exit status {status}: {error_line(process.stderr)}")
    return process.stdout or b"", Cost(float(seconds), int(peak) * PEAK_UNIT / 2**20)


def error_line(errors: bytes) -> str:
    """The line that names the error: last in Python's traceback, first in Lua's."""
    lines = errors.decode(errors="replace").strip().splitlines() or ["no message"]
    return lines[-1 if lines[0].startswith("Traceback") else 0][:200]


def prepare(side: str, source: Path, entry: str, timeout: int) -> Command:
    if side == "twin":
        return Command([sys.executable, "twin.py"], source)
    if side == "lua":
        return Command(["lua5.4", entry], source)
    if side == "run":
        return Command([*INTOPY, "run", entry], source)
    output = source.with_name(side)
    if side == "luajit":
        luajit.copy_respelt(source, output)
        return Command(["luajit", "-e", luajit.PRELUDE, entry], output)
    output.mkdir()
    main = output / "main.py"
    alone = len(list(source.rglob(f"*{Path(entry).suffix}"))) == 1
    paths = [entry, "-o", str(main)] if alone else [str(source), "-o", str(output)]
    options = ["-O"] if side == "optimised" else []
    try:
        execute(Command([*INTOPY, "transpile", *paths, *options], source), timeout)
    except Failure as failure:
        raise Failure(f"transpile: {failure}") from None
    return Command([sys.executable, str(main)], output)


def stage(program: Program, source: Path) -> None:
    shutil.copytree(program.folder, source)
    for name, original in program.library.items():
        (source / name).parent.mkdir(exist_ok=True)
        shutil.copyfile(original, source / name)


def measure(
    program: Program,
    sides: list[str],
    repeat: int,
    timeout: int,
    prepare: Callable[[str, Path, str, int], Command] = prepare,
) -> Outcomes:
    """The least cost of each side. The first side gives the expected output."""
    costs: dict[str, list[Cost]] = {side: [] for side in sides}
    failures: dict[str, Failure] = {}
    commands: dict[str, Command] = {}
    expected = None
    with tempfile.TemporaryDirectory() as scratch:
        source = Path(scratch, "source")
        stage(program, source)
        # The sides alternate, so that a change in the machine's load affects all.
        for side in sides * repeat:
            if side in failures:
                continue
            try:
                if side not in commands:
                    commands[side] = prepare(side, source, program.main, timeout)
                output, cost = execute(commands[side], timeout)
                if expected is None:
                    expected = side, output
                if output != expected[1]:
                    raise Failure(f"output differs from that of {label(expected[0])}")
                costs[side].append(cost)
            except Failure as failure:
                failures[side] = failure
    return {side: failures.get(side) or least(costs[side]) for side in sides}


def least(costs: list[Cost]) -> Cost:
    return Cost(min(c.seconds for c in costs), min(c.megabytes for c in costs))
