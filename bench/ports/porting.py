"""Ports sources through the command, and tabulates what came of each."""

from __future__ import annotations

import re
import shutil
import sys
import tempfile
from argparse import ArgumentParser, Namespace
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from bench.__main__ import positive
from bench.catalogue import Program, portable
from bench.measure import INTOPY, Command, Cost, execute
from bench.ports.quality import HEADINGS, Counts, count, objections

RECORDED_SHARE = 10
SHOWN_CALLS = 8
SHOWN_OBJECTIONS = 3


@dataclass
class Row:
    name: str
    # Those before the counts, such as times.
    cells: list[str] = field(default_factory=list)
    counts: Counts = Counts()
    calls: Counter[str] = field(default_factory=Counter)
    failure: str | None = None

    @property
    def package(self) -> str:
        return "".join(c if c.isalnum() else "_" for c in self.name.lower()) + "_port"

    def source(self, folder: Path) -> Path:
        return folder / f"{self.package}_lua"

    def main(self, folder: Path, *arguments: str) -> Command:
        """Runs the program, from the port or the build that is in a folder."""
        module = f"{self.package}.main"
        return Command([sys.executable, "-m", module, *arguments], folder)

    def count(self, folder: Path, source: Path, left_out: Iterable[str] = ()) -> None:
        self.counts, self.calls = count(folder / self.package, source, left_out)


def add_keep_option(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--keep",
        type=Path,
        metavar="FOLDER",
        help="leave each port there as NAME_port, and its source as NAME_port_lua",
    )


def parse_options(parser: ArgumentParser) -> Namespace:
    """With those that choose some of the benchmark's programs, and time them."""
    add = parser.add_argument
    add("names", nargs="*", help="programs or their folders (all)")
    add("--repeat", type=positive, default=3, help="runs of each; the best counts (3)")
    add("--timeout", type=positive, default=600, help="seconds for one command (600)")
    add_keep_option(parser)
    options = parser.parse_args()
    known = {name for g in portable() for p in g.programs for name in p.selectors}
    if unknown := set(options.names) - known:
        choices = ", ".join(sorted(known))
        parser.error(f"no program {min(unknown)}; choose from {choices}")
    return options


def chosen_programs(options: Namespace) -> list[Program]:
    names = set(options.names)
    programs = (program for group in portable() for program in group.programs)
    return [each for each in programs if not names or each.selectors & names]


@contextmanager
def working_folder(kept: Path | None) -> Iterator[Path]:
    if kept is not None:
        kept.mkdir(parents=True, exist_ok=True)
        yield kept.resolve()
        return
    with tempfile.TemporaryDirectory() as scratch:
        yield Path(scratch).resolve()


def start(row: Row, folder: Path) -> Path:
    """Clears away a row's earlier files, and gives the place for its source."""
    if sys.stderr.isatty():
        print(f"{row.name}...".ljust(40), end="\r", file=sys.stderr)
    source = row.source(folder)
    for earlier in (source, folder / row.package):
        shutil.rmtree(earlier, ignore_errors=True)
    return source


def port(
    source: Path, package: Path, runs: Iterable[str], timeout: int, version: str = "5.4"
) -> Cost:
    """Raises `Failure`."""
    words = [*INTOPY, "port", str(source), "-o", str(package), "--lua", version]
    words += [word for run in runs for word in ("--run", run)]
    return execute(Command(words, package.parent), timeout)[1]


def default_size(program: Program) -> int:
    text = (program.folder / program.main).read_text()
    (size,) = re.findall(r"SIZE = tonumber\(arg\[1\]\) or (\d+)", text)
    return int(size)


def recorded_size(program: Program) -> int:
    """A share of the program's default size, which is the one that is timed."""
    return max(1, default_size(program) // RECORDED_SHARE)


def port_program(
    program: Program, row: Row, folder: Path, timeout: int, version: str = "5.4"
) -> Cost:
    source = start(row, folder)
    shutil.copytree(program.folder, source, ignore=shutil.ignore_patterns("*.py*"))
    runs = [f"{program.main} {recorded_size(program)}"]
    return port(source, folder / row.package, runs, timeout, version)


def build(package: Path, output: Path, timeout: int) -> Cost:
    """Puts the compiled package in the folder `output`. Raises `Failure`."""
    words = [*INTOPY, "build", str(package), "-o", str(output)]
    return execute(Command(words, package.parent), timeout)[1]


def table_line(cells: Iterable[str]) -> str:
    return f"| {' | '.join(cells)} |"


def report(
    rows: Sequence[Row],
    headings: list[str],
    totals: list[str],
    folder: Path,
    excused: Sequence[str] = (),
) -> int:
    """Prints a table, and gives the exit status. Both lists go with a row's cells."""
    ported = [row for row in rows if row.counts.lines]
    found = objections(folder, [row.package for row in ported], excused)
    titles = ["", *headings, *HEADINGS, "mypy, black, ruff"]
    print(table_line(titles), "|---" + "|--:" * (len(titles) - 1) + "|", sep="\n")
    for row in rows:
        cells = [*row.cells, *["failed"] * (len(headings) - len(row.cells))]
        if row.package in found:
            tools = dict.fromkeys(each.split(":")[0] for each in found[row.package])
            cells += [*row.counts.cells(), ", ".join(tools) or "pass"]
        print(table_line([row.name, *cells, *[""] * (len(titles) - 1 - len(cells))]))
    passing = f"{sum(not each for each in found.values())} pass"
    total = sum((row.counts for row in ported), Counts())
    title = f"**{len(ported)} of {len(rows)}**"
    print(table_line([title, *totals, *total.cells(), passing]), end="\n\n")
    calls = sum((row.calls for row in ported), Counter[str]()).most_common(SHOWN_CALLS)
    print("Commonest calls:", ", ".join(f"`{name}` {n}" for name, n in calls), "\n")
    for row in rows:
        faults = [row.failure, *found.get(row.package, ())[:SHOWN_OBJECTIONS]]
        for fault in filter(None, faults):
            print(f"- Failed: {row.name}: {fault}")
    return int(any(row.failure for row in rows) or any(found.values()))
