"""Ports real projects, runs their tests or drivers on each port, and measures it.

Some come from a folder of clones, as for `conformance.py`, and the rest from Debian.
The counts cover a project's library, and not its tests. A port passes if it prints
what lua5.4 prints, with as many passing tests. With --build its build must too, with
no typed module of the library left interpreted.
"""

import argparse
import json
import re
import shutil
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from conformance import copy_project
from conformance_suites import JSON, PLC, Project

from bench.__main__ import positive
from bench.catalogue import DEBIAN
from bench.measure import Command, Failure, execute
from bench.ports import porting
from bench.ports.porting import Row
from bench.ports.quality import HEADINGS, Counts, count

HERE = Path(__file__).parent


@dataclass(frozen=True)
class Subject:
    name: str
    # A repository, or else the file that Debian's lua-NAME installs.
    origin: Project | Path
    script: str
    # Patterns, in a repository.
    library: tuple[str, ...] = ()
    tests: tuple[str, ...] = ()
    # Matches the output once for each test that passes, and how many must.
    passing: tuple[str, int] | None = None
    # Files that are no Lua at all, and changes: a file, some text and its replacement.
    left_out: tuple[str, ...] = ()
    mends: tuple[tuple[str, bytes, bytes], ...] = ()


SUBJECTS = [
    Subject(
        "bump",
        Project("kikito/bump.lua", "95d9e40b8aee295fc9d9b78ca214a829d6c21555"),
        "busted.lua",
        ("bump.lua",),
        ("spec/*.lua",),
        ("^ok ", 60),
    ),
    Subject(
        "Jumper",
        Project("Yonaba/Jumper", "441176b33536f5cc0e915b93c9ab1aa3632aa2a0"),
        "telescope.lua",
        ("jumper/**/*.lua",),
        ("specs/*.lua",),
        ("^ok ", 112),
        left_out=("jumper/core/lookuptable.lua",),
        mends=(("specs/pathfinder_specs.lua", b"\\`", b"`"),),
    ),
    Subject(
        "json.lua",
        JSON,
        "test/test.lua",
        ("json.lua",),
        ("test/*.lua",),
        (r"^\[pass\] ", 14),
        # A port's scripts run from the top of the project.
        mends=(("test/test.lua", b'"../json.lua"', b'"json.lua"'),),
    ),
    Subject(
        "plc",
        PLC,
        "test_all.lua",
        ("plc/*.lua",),
        ("test_all.lua", "test/*.lua"),
        (r"^test_\w+: ok", 22),
    ),
    Subject("markdown", DEBIAN / "5.1/markdown.lua", "markdown_driver.lua"),
    Subject("argparse", DEBIAN / "5.4/argparse.lua", "argparse_driver.lua"),
    Subject("messagepack", DEBIAN / "5.3/MessagePack.lua", "messagepack_driver.lua"),
]


def stage(subject, clones, source):
    """Copies the library and its tests. Raises `Failure` if they are not there."""
    source.mkdir()
    for own in HERE.glob(f"*/{subject.script}"):
        shutil.copy(own, source)
    if isinstance(subject.origin, Path):
        if not subject.origin.is_file():
            raise Failure(f"install Debian's lua-{subject.name}")
        shutil.copy(subject.origin, source)
        return
    with tempfile.TemporaryDirectory() as scratch:
        if advice := copy_project(subject.origin, clones, Path(scratch)):
            raise Failure(f"run {advice}")
        copy = Path(scratch, subject.origin.name)
        for pattern in (*subject.library, *subject.tests):
            for path in set(copy.glob(pattern)) - {copy / n for n in subject.left_out}:
                target = source / path.relative_to(copy)
                target.parent.mkdir(parents=True, exist_ok=True)
                shutil.copy(path, target)
    for name, old, new in subject.mends:
        (source / name).write_bytes((source / name).read_bytes().replace(old, new))


def build(subject, package, folder, timeout):
    """Gives the folder. Raises `Failure` unless the library is compiled."""
    words = [sys.executable, "-m", "intopy", "build", str(package), "-o", str(folder)]
    report, _ = execute(Command([*words, "--format=json"], package.parent), timeout)
    for path, reason in json.loads(report)["interpreted"].items():
        source = Path(path).with_suffix(".lua")
        is_test = any(map(source.match, (subject.script, *subject.tests)))
        if not is_test and "exact code" not in reason:
            raise Failure(f"{path} stays interpreted: {reason}")
    return folder


def try_subject(subject, row, folder, options):
    """Fills in the row, and gives the counts with the tests."""
    source, package = porting.start(row, folder), folder / row.package
    stage(subject, options.folder.expanduser().resolve(), source)
    expected, _ = execute(Command(["lua5.4", subject.script], source), options.timeout)
    cost = porting.port(source, package, [subject.script], options.timeout)
    row.cells.append(f"{cost.seconds:.1f}")
    row.count(folder, source, (subject.script, *subject.tests))
    module = f"{row.package}.{subject.script.removesuffix('.lua').replace('/', '.')}"
    places = [folder]
    if options.build:
        places.append(build(subject, package, folder / "built", options.timeout))
    for place in places:
        command = Command([sys.executable, "-m", module], place)
        output, _ = execute(command, options.timeout)
        if output != expected:
            raise Failure(f"output in {place} differs from that of lua5.4")
    verdict = "same"
    if subject.passing is not None:
        pattern, wanted = subject.passing
        passed = len(re.findall(pattern, output.decode("latin-1"), re.MULTILINE))
        if passed < wanted:
            raise Failure(f"{passed} of {wanted} tests pass")
        verdict = f"{passed} pass"
    row.cells.append(verdict)
    return count(package, source)[0]


def new_parser(description):
    names = [subject.name for subject in SUBJECTS]
    parser = argparse.ArgumentParser(
        description=description, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add = parser.add_argument
    add("folder", type=Path, help="holds a clone of each project")
    add("--only", nargs="+", choices=names, metavar="NAME", help=", ".join(names))
    add("--timeout", type=positive, default=1200, help="seconds for one command (1200)")
    porting.add_keep_option(parser)
    return parser


def chosen(options):
    return [it for it in SUBJECTS if not options.only or it.name in options.only]


def main():
    parser = new_parser(__doc__)
    add = parser.add_argument
    add("--build", action="store_true", help="compile each port, and run it again")
    options = parser.parse_args()
    rows, whole = [], Counts()
    with porting.working_folder(options.keep) as folder:
        for subject in chosen(options):
            rows.append(row := Row(subject.name))
            try:
                whole += try_subject(subject, row, folder, options)
            except Failure as failure:
                row.failure = str(failure)
        totals = ["", f"{sum(row.failure is None for row in rows)} pass"]
        status = porting.report(rows, ["Seconds to port", "Tests"], totals, folder)
    pairs = zip(HEADINGS, whole.cells(), strict=True)
    print("With the tests:", "; ".join(f"{h.lower()} {cell}" for h, cell in pairs))
    return status


if __name__ == "__main__":
    sys.exit(main())
