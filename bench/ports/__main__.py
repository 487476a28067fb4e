"""Port the benchmark's programs, and compare each port with its twin and its Lua."""

import argparse
import re
import shutil
import sys
from pathlib import Path
from statistics import geometric_mean

from bench.__main__ import positive
from bench.catalogue import Program, with_twins
from bench.measure import Command, Failure, measure
from bench.ports import porting
from bench.ports.porting import Row

RECORDED_SHARE = 10


def default_size(program: Program) -> int:
    text = (program.folder / program.main).read_text()
    (size,) = re.findall(r"SIZE = tonumber\(arg\[1\]\) or (\d+)", text)
    return int(size)


def try_program(
    program: Program, row: Row, folder: Path, options: argparse.Namespace
) -> float:
    """The port's CPU time over the twin's, at a size that was not recorded."""
    source, size = porting.start(row, folder), default_size(program)
    shutil.copytree(program.folder, source, ignore=shutil.ignore_patterns("*.py*"))
    recorded = max(1, size // RECORDED_SHARE)
    runs = [f"{program.main} {recorded}"]
    cost = porting.port(source, folder / row.package, runs, options.timeout)
    row.cells.append(f"{cost.seconds:.1f}")
    row.count(folder, source)
    argument = str(recorded + 1 if options.quick else size)
    commands = {
        "twin": Command([sys.executable, "twin.py", argument], program.folder),
        "port": Command(
            [sys.executable, "-m", f"{row.package}.main", argument], folder
        ),
    }
    repeat = 1 if options.quick else options.repeat
    twin, port = measure(
        program, [*commands], repeat, options.timeout, lambda side, *_: commands[side]
    ).values()
    for outcome in (twin, port):
        if isinstance(outcome, Failure):
            raise outcome
    return port.seconds / twin.seconds


def try_programs(
    programs: list[Program], folder: Path, options: argparse.Namespace
) -> int:
    rows, ratios = [Row(program.name) for program in programs], []
    for program, row in zip(programs, rows, strict=True):
        try:
            ratios.append(try_program(program, row, folder, options))
            row.cells.append("same" if options.quick else f"{ratios[-1]:.2f}")
        except Failure as failure:
            row.failure = str(failure)
    if options.quick or not ratios:
        heading, total = "Output", f"{len(ratios)} same"
    else:
        heading = "Time over twin's"
        total = f"{geometric_mean(ratios):.2f}, at most {max(ratios):.2f}"
        total += f", of {len(ratios)}" * (len(ratios) < len(rows))
    return porting.report(rows, ["Seconds to port", heading], ["", total], folder)


def main() -> int:
    parser = argparse.ArgumentParser("python -m bench.ports", description=__doc__)
    add = parser.add_argument
    add("names", nargs="*", help="programs or their folders (all)")
    add("--quick", action="store_true", help="check the output, but time nothing")
    add("--repeat", type=positive, default=3, help="runs of each; the best counts (3)")
    add("--timeout", type=positive, default=600, help="seconds for one command (600)")
    porting.add_keep_option(parser)
    options = parser.parse_args()
    groups = (with_twins("", folder) for folder in ("programs", "after_tuning"))
    programs = [program for group in groups for program in group.programs]
    names = set(options.names)
    known = {name for program in programs for name in program.selectors}
    if unknown := names - known:
        choices = ", ".join(sorted(known))
        parser.error(f"no program {min(unknown)}; choose from {choices}")
    with porting.working_folder(options.keep) as folder:
        chosen = [each for each in programs if not names or each.selectors & names]
        return try_programs(chosen, folder, options)


if __name__ == "__main__":
    sys.exit(main())
