"""Port the benchmark's programs, and compare each port with its twin and its Lua."""

import argparse
import sys
from pathlib import Path
from statistics import geometric_mean

from bench.catalogue import Program
from bench.measure import Command, Failure, measure
from bench.ports import porting
from bench.ports.porting import Row


def try_program(
    program: Program, row: Row, folder: Path, options: argparse.Namespace
) -> float:
    """The port's CPU time over the twin's, at a size that was not recorded."""
    cost = porting.port_program(program, row, folder, options.timeout)
    row.cells.append(f"{cost.seconds:.1f}")
    row.count(folder, row.source(folder))
    arguments = [str(porting.recorded_size(program) + 1)] if options.quick else []
    commands = {
        "twin": Command([sys.executable, "twin.py", *arguments], program.folder),
        "port": row.main(folder, *arguments),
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
    parser.add_argument(
        "--quick", action="store_true", help="check the output, but time nothing"
    )
    options = porting.parse_options(parser)
    with porting.working_folder(options.keep) as folder:
        return try_programs(porting.chosen_programs(options), folder, options)


if __name__ == "__main__":
    sys.exit(main())
