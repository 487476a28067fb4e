"""This checkout's intopy beside another's, on the same programs and the same Python."""

import sys
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from itertools import product
from pathlib import Path
from subprocess import PIPE, Popen

from bench.catalogue import PENLIGHT_FOLDER, ROOT, Program
from bench.measure import ENVIRONMENT, INTOPY, Command, Cost, Failure, measure
from bench.report import Results

SIDES = ["other", "this"]
# The folders whose programs are compared unless others are named.
FOLDERS = {"programs", "after_tuning", "libraries"}
# In the order of the figures that compile_times.py prints.
COMPILING = ["Compiling for `run`", "Compiling readable output"]
# Compiled first and not counted, since that loads the compiler.
WARM_UP = ROOT / "peers" / "loops.lua"


class Checkouts:
    def __init__(self, other: Path, scratch: Path, repeat: int, timeout: int) -> None:
        self.roots = {"other": other.resolve(), "this": ROOT.parent.resolve()}
        self.scratch, self.repeat, self.timeout = scratch, repeat, timeout

    def environment(self, side: str) -> dict[str, str]:
        """Selects the side's intopy, with a new and empty cache of compiled Lua."""
        return {
            "PYTHONPATH": str(self.roots[side] / "src"),
            "INTOPY_CACHE": tempfile.mkdtemp(dir=self.scratch),
            # Both sides get fresh .pyc files, and neither checkout is written to.
            "PYTHONPYCACHEPREFIX": str(self.scratch / "pyc"),
        }

    def programs(self, programs: Iterable[Program]) -> Results:
        def prepare(side: str, source: Path, entry: str, timeout: int) -> Command:
            return Command([*INTOPY, "run", entry], source, self.environment(side))

        outcomes = {
            each.name: measure(each, SIDES, self.repeat, self.timeout, prepare)
            for each in programs
        }
        return Results("Programs under `intopy run`", SIDES, outcomes)

    def compiling(self) -> Iterator[Results]:
        """A row for each set of sources: the sum of each file's least time."""
        sources = {
            "penlight": sorted(PENLIGHT_FOLDER.glob("*.lua")),
            "programs": sorted((ROOT / "programs").rglob("*.lua")),
        }
        if not sources["penlight"]:
            print("Skipped penlight: install Debian's lua-penlight.\n")
            del sources["penlight"]
        files = [path for paths in sources.values() for path in paths]
        rounds = [self._compile(files) for _ in range(self.repeat)]
        for column, title in enumerate(COMPILING):
            results = Results(title, SIDES, {})
            for name, paths in sources.items():
                results.programs[name] = outcomes = {}
                for side in SIDES:
                    least = (
                        min(r[side, path][column] for r in rounds) for path in paths
                    )
                    outcomes[side] = Cost(sum(least), megabytes=0)
            yield results

    def _compile(self, paths: list[Path]) -> dict[tuple[str, Path], list[float]]:
        """The sides alternate file by file, so both meet the same load."""
        words = [
            sys.executable,
            "-P",
            str(ROOT / "compile_times.py"),
            str(self.timeout),
        ]
        times = {}
        with ExitStack() as stack:
            workers = {
                side: stack.enter_context(
                    Popen(
                        words,
                        env=ENVIRONMENT | self.environment(side),
                        stdin=PIPE,
                        stdout=PIPE,
                        text=True,
                    )
                )
                for side in SIDES
            }
            for path, (side, worker) in product([WARM_UP, *paths], workers.items()):
                assert worker.stdin and worker.stdout
                print(path, file=worker.stdin, flush=True)
                if not (line := worker.stdout.readline()):
                    raise Failure(f"{side}: exit status {worker.wait()} at {path}")
                times[side, path] = [float(word) for word in line.split()]
        return times
