"""Times ports of real projects, interpreted and built, beside lua5.4.

Each project gains a workload from `bench/libraries`, which is recorded at a small size
beside the project's tests, and timed at a large one. The clones are as for
`ported_projects.py`.
"""

import shutil
import sys
from pathlib import Path
from statistics import geometric_mean

from ported_projects import chosen, new_parser, stage

from bench.__main__ import positive
from bench.catalogue import ROOT, Program
from bench.measure import Command, Failure, measure
from bench.ports import porting
from bench.ports.porting import Row, default_size, table_line

SCRIPT = "workload.lua"
# Of a workload's default size, at which lua5.4 takes about a seventh of a second.
RECORDED_SHARE, TIMED_MULTIPLE = 20, 5


def time_subject(subject, folder, options):
    """Gives the seconds of lua5.4, of the port and of its build."""
    row = Row(subject.name)
    workload = Program(ROOT / "libraries" / subject.name.lower().removesuffix(".lua"))
    size = default_size(workload)
    source, package = porting.start(row, folder), folder / row.package
    stage(subject, options.folder.expanduser().resolve(), source)
    shutil.copy(workload.folder / workload.main, source / SCRIPT)
    runs = [subject.script, f"{SCRIPT} {max(1, size // RECORDED_SHARE)}"]
    porting.port(source, package, runs, options.timeout)
    argument = str(size * TIMED_MULTIPLE)
    words = [sys.executable, "-m", f"{row.package}.{Path(SCRIPT).stem}", argument]
    commands = {
        "lua": Command(["lua5.4", SCRIPT, argument], source),
        "port": Command(words, folder),
        "build": Command(words, folder / "built"),
    }
    porting.build(package, folder / "built", options.timeout)
    outcomes = measure(
        workload,
        [*commands],
        options.repeat,
        options.timeout,
        lambda side, *_: commands[side],
    )
    for outcome in outcomes.values():
        if isinstance(outcome, Failure):
            raise outcome
    return [outcome.seconds for outcome in outcomes.values()]


def main():
    parser = new_parser(__doc__)
    add = parser.add_argument
    add("--repeat", type=positive, default=3, help="runs of each; the best counts (3)")
    options = parser.parse_args()
    print(table_line(["Library", "lua5.4, s", "port / lua5.4", "build / lua5.4"]))
    print("|---|--:|--:|--:|")
    ratios, failures = [], []
    with porting.working_folder(options.keep) as folder:
        for subject in chosen(options):
            try:
                lua, *others = time_subject(subject, folder, options)
            except Failure as failure:
                failures.append(f"- Failed: {subject.name}: {failure}")
                continue
            ratios.append([seconds / lua for seconds in others])
            cells = (f"{figure:.2f}" for figure in (lua, *ratios[-1]))
            print(table_line([subject.name, *cells]), flush=True)
    means = (f"**{geometric_mean(side):.2f}**" for side in zip(*ratios, strict=True))
    print(table_line([f"**geometric mean of {len(ratios)}**", "", *means]))
    print(*failures, sep="\n")
    return int(bool(failures))


if __name__ == "__main__":
    sys.exit(main())
