"""Compare intopy with hand-written Python and lua5.4, or with another checkout."""

import argparse
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from bench import checkouts, compiler, library_functions
from bench.catalogue import Group, Program, groups
from bench.chart import svg
from bench.measure import Failure, measure
from bench.report import MEMORY, TIME, Results, markdown

SIDES = ["twin", "lua", "run", "plain", "optimised"]


def positive(word: str) -> int:
    if not word.isdecimal() or int(word) == 0:
        raise argparse.ArgumentTypeError("expected a whole number above 0")
    return int(word)


def side_list(words: str) -> list[str]:
    sides = words.split(",")
    if not set(sides) <= set(SIDES):
        raise argparse.ArgumentTypeError(f"choose from {','.join(SIDES)}")
    return sides


def command_line() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="python -m bench", description=__doc__)
    add = parser.add_argument
    add(
        "names",
        nargs="*",
        help="programs, their folders, compiler, peers or functions (all)",
    )
    add(
        "--repeat",
        type=positive,
        default=3,
        help="runs of each side; the best counts (3)",
    )
    add(
        "--sides",
        type=side_list,
        default=list(SIDES),
        help=f"some of {','.join(SIDES)}; a group's baseline always runs",
    )
    add(
        "--against",
        type=Path,
        metavar="CHECKOUT",
        help="compare `intopy run` and the compiler with another checkout's instead",
    )
    add("--all-functions", action="store_true", help="list fast library calls too")
    add("--plc", type=Path, metavar="FOLDER", help="a checkout of plc")
    add("--svg", type=Path, metavar="FILE", help="write a bar chart of CPU time")
    add("--timeout", type=positive, default=120, help="seconds for one run (120)")
    return parser


def chosen(programs: list[Program], names: set[str]) -> Iterator[Program]:
    """All of them if there are no names. Prints which can't run, and its progress."""
    for program in programs:
        if names and not program.selectors & names:
            continue
        if program.skipped:
            print(f"Skipped {program.name}: {program.skipped}.\n")
            continue
        if sys.stderr.isatty():
            print(f"{program.name}...".ljust(30), end="\r", file=sys.stderr)
        yield program


def run_group(group: Group, options: argparse.Namespace) -> Results:
    others = [
        s for s in SIDES if s in options.sides and s not in ("twin", group.baseline)
    ]
    if not all(program.main.endswith(".lua") for program in group.programs):
        others = [side for side in others if side != "lua"]
    results = Results(group.title, [group.baseline, *others], {})
    for program in chosen(group.programs, set(options.names)):
        results.programs[program.name] = measure(
            program, results.sides, options.repeat, options.timeout
        )
    return results


def other_tables(options: argparse.Namespace) -> dict[str, Iterator[str]]:
    """By the word that chooses each. Nothing is measured until its lines are read."""
    limits = options.repeat, options.timeout
    return {
        "compiler": compiler.markdown("The compiler", compiler.COMPILER, *limits),
        "peers": compiler.markdown("Another Lua in Python", compiler.PEERS, *limits),
        "functions": library_functions.markdown(options.timeout, options.all_functions),
    }


def compare_checkouts(catalogue: list[Group], options: argparse.Namespace) -> int:
    names = set(options.names) or {*checkouts.FOLDERS, "compiler"}
    programs = [program for group in catalogue for program in group.programs]
    with tempfile.TemporaryDirectory() as scratch:
        limits = options.repeat, options.timeout
        pair = checkouts.Checkouts(options.against, Path(scratch), *limits)
        results = pair.programs(chosen(programs, names))
        if results.programs:
            print(markdown(results), flush=True)
        try:
            if "compiler" in names:
                print(*map(markdown, pair.compiling()), sep="\n")
        except Failure as failure:
            print(f"- Failed: compiler: {failure}")
            return 1
    return int(bool(results.failures()))


def main() -> int:
    parser = command_line()
    options = parser.parse_args()
    catalogue = groups(options.plc)
    known = {name for g in catalogue for p in g.programs for name in p.selectors}
    tables = other_tables(options)
    known |= tables.keys()
    if unknown := set(options.names) - known:
        parser.error(
            f"no program {min(unknown)}; choose from {', '.join(sorted(known))}"
        )
    if options.svg and not options.svg.parent.is_dir():
        parser.error(f"no folder {options.svg.parent} for the chart")
    if options.against:
        if not (options.against / "src" / "intopy").is_dir():
            parser.error(f"{options.against} is not a checkout of intopy")
        if options.svg or {"peers", "functions"} & set(options.names):
            parser.error("--against takes only programs and compiler, and no --svg")
        if options.repeat < 2:
            parser.error("--against needs --repeat 2 or more: one run fills the caches")
        return compare_checkouts(catalogue, options)
    finished = []
    for group in catalogue:
        results = run_group(group, options)
        if results.programs:
            quantity = MEMORY if group.is_about_memory else TIME
            print(markdown(results, quantity), flush=True)
            finished.append(results)
    if options.svg:
        options.svg.write_text(svg(finished))
    has_failed = any(results.failures() for results in finished)
    for name, lines in tables.items():
        if not options.names or name in options.names:
            try:
                print(*lines, sep="\n", flush=True)
            except Failure as failure:
                print(f"- Failed: {name}: {failure}\n")
                has_failed = True
    return int(has_failed)


if __name__ == "__main__":
    sys.exit(main())
