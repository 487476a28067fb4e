"""Compare the benchmark's times under another version of Lua with those under 5.4.

A program takes part if that version's own interpreter runs it, and must print the same.
"""

import argparse
import sys
from pathlib import Path
from statistics import geometric_mean

from bench.catalogue import Program
from bench.measure import INTOPY, Command, Failure, execute
from bench.ports import porting
from bench.ports.porting import Row, table_line

INTERPRETERS = {
    "5.1": "lua5.1",
    "5.2": "lua5.2",
    "5.3": "lua5.3",
    "5.4": "lua5.4",
    "jit": "luajit",
}


def command_for(
    side: str, program: Program, version: str, folder: Path, timeout: int
) -> Command:
    if side == "run":
        words = [*INTOPY, "run", "--lua", version, program.main]
        return Command(words, program.folder)
    row = Row(f"{program.name} {version}")
    porting.port_program(program, row, folder, timeout, version)
    return row.main(folder)


def ratio(commands: list[Command], expected: bytes, repeat: int, timeout: int) -> float:
    """The first's least CPU time over the second's. They alternate."""
    times: list[list[float]] = [[], []]
    for _ in range(repeat):
        for command, seconds in zip(commands, times, strict=True):
            output, cost = execute(command, timeout)
            if command is commands[0] and output != expected:
                raise Failure("its output differs from the interpreter's")
            seconds.append(cost.seconds)
    return min(times[0]) / min(times[1])


def compare(programs: list[Program], folder: Path, options: argparse.Namespace) -> int:
    version, timeout = options.lua, options.timeout
    ratios: dict[str, list[float]] = {
        side: [] for side in options.sides or ("run", "port")
    }
    print(
        table_line([f"{version} over 5.4", *ratios]),
        "|---" + "|--:" * len(ratios) + "|",
        sep="\n",
    )
    failures = []
    for program in programs:
        try:
            real = Command([INTERPRETERS[version], program.main], program.folder)
            expected, _ = execute(real, timeout)
        except Failure:
            continue
        cells = []
        for side, found in ratios.items():
            try:
                commands = [
                    command_for(side, program, each, folder, timeout)
                    for each in (version, "5.4")
                ]
                found.append(ratio(commands, expected, options.repeat, timeout))
                cells.append(f"{found[-1]:.2f}")
            except Failure as failure:
                failures.append(f"- Failed: {program.name}, {side}: {failure}")
                cells.append("failed")
        print(table_line([program.name, *cells]), flush=True)
    means = [f"{geometric_mean(each):.2f}" if each else "" for each in ratios.values()]
    print(table_line(["**Geometric mean**", *means]), "", *failures, sep="\n")
    return int(bool(failures))


def main() -> int:
    parser = argparse.ArgumentParser("python -m bench.versions", description=__doc__)
    add = parser.add_argument
    add("--lua", choices=INTERPRETERS, default="5.1", help="the other version (5.1)")
    add(
        "--side",
        dest="sides",
        action="append",
        choices=("run", "port"),
        help="time only this (both)",
    )
    options = porting.parse_options(parser)
    with porting.working_folder(options.keep) as folder:
        return compare(porting.chosen_programs(options), folder, options)


if __name__ == "__main__":
    sys.exit(main())
