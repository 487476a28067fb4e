"""Makes a large project of generated programs, and times its port.

The programs share their modules of generic functions and classes, so inference meets
each of those from hundreds of callers.
"""

import argparse
import shlex
import sys
from itertools import count

import generated_projects as generated

from bench.__main__ import positive
from bench.measure import Failure
from bench.ports import porting

# Ruff's rules against what random Lua is full of, and a port keeps: `a, a = a, a`,
# `c and x or x`, `false and x`, `x < x`, `2 <= 1` and a key that is listed twice.
POINTLESS = ("PLW0127", "RUF034", "SIM222", "SIM223", "PLR0124", "PLR0133", "F601")


def project(lines):
    files, seeds = {}, []
    for seed in count():
        files |= generated.program(seed, "common")
        seeds.append(seed)
        if sum(text.count("\n") for text in files.values()) >= lines:
            break
    return files, seeds


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--lines", type=positive, default=20_000, help="its least size (20000)")
    add("--run", action="store_true", help="record and verify one run too")
    add("--timeout", type=positive, default=1800, help="seconds for the port (1800)")
    porting.add_keep_option(parser)
    options = parser.parse_args()
    row, (files, seeds) = porting.Row("large"), project(options.lines)
    run = shlex.join(["main.lua", "all", *generated.RECORDED])
    with porting.working_folder(options.keep) as folder:
        source = porting.start(row, folder)
        generated.write_project(files, seeds, source)
        try:
            package, runs = folder / row.package, [run] * options.run
            cost = porting.port(source, package, runs, options.timeout)
            row.cells = [f"{cost.seconds:.0f}", f"{cost.megabytes:.0f}"]
            row.count(folder, source)
        except Failure as failure:
            row.failure = str(failure)
        return porting.report(
            [row], ["CPU seconds", "Peak MiB"], ["", ""], folder, POINTLESS
        )


if __name__ == "__main__":
    sys.exit(main())
