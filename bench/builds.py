"""Port and build the programs, and time every way to run them beside lua5.4."""

import argparse
import sys
from pathlib import Path

from bench.__main__ import chosen
from bench.catalogue import Program, portable
from bench.chart import overview
from bench.measure import Command, Failure, Outcomes, measure, prepare
from bench.ports import porting
from bench.ports.porting import Row
from bench.report import Results, markdown

SIDES = ["run", "port", "twin", "build", "luajit"]


def time_program(
    program: Program, sides: list[str], folder: Path, options: argparse.Namespace
) -> Outcomes:
    row = Row(program.name)
    package = folder / row.package
    is_ported = options.reuse and package.is_dir()

    def prepare_side(side: str, source: Path, entry: str, timeout: int) -> Command:
        nonlocal is_ported
        if side not in ("port", "build"):
            return prepare(side, source, entry, timeout)
        if not is_ported:
            porting.port_program(program, row, folder, timeout)
            is_ported = True
        if side == "port":
            return row.main(folder)
        porting.build(package, folder / "built", timeout)
        return row.main(folder / "built")

    return measure(program, sides, options.repeat, options.timeout, prepare_side)


def main() -> int:
    parser = argparse.ArgumentParser("python -m bench.builds", description=__doc__)
    add = parser.add_argument
    add("--sides", default=",".join(SIDES), help="beside lua5.4 (%(default)s)")
    add("--reuse", action="store_true", help="take the ports that --keep left before")
    add("--svg", type=Path, metavar="FILE", help="write a chart of CPU time")
    options = porting.parse_options(parser)
    sides = options.sides.split(",")
    if not set(sides) <= set(SIDES):
        parser.error(f"choose sides from {','.join(SIDES)}")
    if options.reuse and not options.keep:
        parser.error("--reuse needs --keep")
    if options.svg and not options.svg.parent.is_dir():
        parser.error(f"no folder {options.svg.parent} for the chart")
    finished = []
    with porting.working_folder(options.keep) as folder:
        for group in portable():
            results = Results(group.title, ["lua", *dict.fromkeys(sides)], {})
            for program in chosen(group.programs, set(options.names)):
                outcomes = time_program(program, results.sides, folder, options)
                results.programs[program.name] = outcomes
            if results.programs:
                print(markdown(results), flush=True)
                finished.append(results)
    if options.svg:
        options.svg.write_text(overview(finished))
    timed = [each for results in finished for each in results.programs.values()]
    # That LuaJIT can't run a program is no fault of intopy's.
    ours = [side for side in ["lua", *sides] if side != "luajit"]
    return int(any(isinstance(o[side], Failure) for o in timed for side in ours))


if __name__ == "__main__":
    sys.exit(main())
