"""Runs Lua's own suite and the tests of real projects, from clones in a folder.

Each project is copied at a fixed revision, so a clone may have any checked out, and is
never changed. The exit status is 1 if a count is below the one in docs/lua.md or
docs/versions.md, or if a project is missing.
"""

import argparse
import os
import re
import shlex
import subprocess
import sys
import sysconfig
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from conformance_suites import SUITES

ENDING_LINES = 8
SCRIPTS_FOLDER = sysconfig.get_path("scripts")


@dataclass(frozen=True)
class Outcome:
    passed: int
    # Why it failed and how its output ended, for the report.
    details: str


def copy_project(project, folder, scratch):
    """Returns what the user must do if the project is not there."""
    clone, copy = folder / project.name, scratch / project.name
    if not (clone / ".git").exists():
        return f"git clone https://github.com/{project.repository} {clone}"
    for command in (
        ["git", "clone", "--no-checkout", "--shared", clone, copy],
        ["git", "-C", copy, "checkout", "--detach", project.revision],
    ):
        if subprocess.run(command, capture_output=True).returncode:
            return f"git -C {clone} fetch origin {project.revision}"
    return None


def blank_lines(path, first, last):
    """Leaves a block out, and every other line at its number."""
    lines = path.read_bytes().split(b"\n")
    lines[first - 1 : last] = [b""] * (last - first + 1)
    path.write_bytes(b"\n".join(lines))


def run_file(suite, file, interpreter, scratch, timeout):
    environment = {k: v for k, v in os.environ.items() if not k.startswith("LUA_")}
    # An installed copy of a library must not stand in for the one under test.
    environment |= {"LUA_PATH": suite.lua_path, "LUA_CPATH": ""}
    environment["INTOPY_CACHE"] = str(scratch / ".cache")
    # A test may run its own interpreter again, by the name that it finds in `arg`.
    environment["PATH"] = os.pathsep.join([SCRIPTS_FOLDER, *os.get_exec_path()])
    setup = ["-e", suite.setup] if suite.setup else []
    # A file and not a pipe, which a test's own child could hold open past the timeout.
    with tempfile.TemporaryFile() as log:
        try:
            status = subprocess.run(
                [*interpreter, *setup, file, *suite.arguments],
                cwd=scratch / suite.project.name / suite.folder,
                env=environment,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                timeout=timeout,
            ).returncode
            ending = f"exit status {status}"
        except subprocess.TimeoutExpired:
            status, ending = None, f"no end after {timeout:g} s"
        log.seek(0)
        output = log.read().decode(errors="replace")
    if status != 0:
        passed = 0
    elif suite.pass_pattern:
        passed = len(re.findall(suite.pass_pattern, output, re.MULTILINE))
    else:
        passed = 1
    lines = [f"{file}: {ending}", *output.splitlines()[-ENDING_LINES:]]
    return Outcome(passed, "\n      ".join(lines))


def report(suite, outcomes):
    """Prints a suite's count, and returns whether it is the documented one or more."""
    passed = sum(outcome.passed for outcome in outcomes)
    is_enough = passed >= suite.expected
    verdict = "ok" if is_enough else "FAILED"
    print(f"{verdict:7} {suite.title}: {passed} of {suite.expected} {suite.unit}")
    for block in suite.blocks_left_out:
        print(f"    left out {block.file}:{block.first}-{block.last}: {block.reason}")
    for files, reason in suite.files_left_out:
        print(f"    left out {', '.join(files.split())}: {reason}")
    for outcome in outcomes:
        if not is_enough and (suite.pass_pattern or not outcome.passed):
            print(f"    {outcome.details}")
    sys.stdout.flush()
    return is_enough


def run_suites(suites, folder, interpreter, timeout, jobs):
    """Returns the exit status."""
    start = time.monotonic()
    with tempfile.TemporaryDirectory() as name, ThreadPoolExecutor(jobs) as pool:
        scratch = Path(name)
        missing = {}
        for project in dict.fromkeys(suite.project for suite in suites):
            if advice := copy_project(project, folder, scratch):
                missing[project] = advice
                print(f"MISSING {project.repository} at {project.revision}. Run:")
                print(f"    {advice}", flush=True)
        present = [suite for suite in suites if suite.project not in missing]
        for suite in present:
            for block in suite.blocks_left_out:
                path = scratch / suite.project.name / suite.folder / block.file
                blank_lines(path, block.first, block.last)
        futures = [
            [
                pool.submit(run_file, suite, file, interpreter, scratch, timeout)
                for file in suite.files
            ]
            for suite in present
        ]
        try:
            passed = sum(
                report(suite, [future.result() for future in own])
                for suite, own in zip(present, futures, strict=True)
            )
        finally:
            pool.shutdown(cancel_futures=True)
    print(
        f"{passed} of {len(suites)} suites reach their counts,"
        f" {len(suites) - len(present)} missing, in {time.monotonic() - start:.0f} s"
    )
    return int(passed < len(suites))


def main():
    projects = {suite.project.name: suite.project for suite in SUITES}
    parser = argparse.ArgumentParser(
        description=__doc__,
        formatter_class=argparse.RawDescriptionHelpFormatter,
        epilog="projects, each in a folder named like its repository:\n"
        + "\n".join(f"  {p.repository:24} {p.revision}" for p in projects.values()),
    )
    add = parser.add_argument
    add("folder", type=Path, help="holds a clone of each project")
    add("--only", nargs="+", choices=projects, metavar="NAME", help="some projects")
    versions = sorted({suite.version for suite in SUITES})
    add("--lua", choices=versions, default="5.4", help="the suites of a version (5.4)")
    add("--jobs", type=int, default=os.cpu_count(), help="(one for each core)")
    add("--timeout", type=float, default=300, help="seconds for one file (300)")
    add(
        "--interpreter",
        type=shlex.split,
        metavar="COMMAND",
        help="another Lua to run in place of intopy, such as lua5.4",
    )
    options = parser.parse_args()
    suites = [s for s in SUITES if s.project.name in (options.only or projects)]
    suites = [suite for suite in suites if suite.version == options.lua]
    intopy = [sys.executable, "-P", "-m", "intopy", "run", "--lua", options.lua]
    interpreter = options.interpreter or intopy
    folder = options.folder.expanduser().resolve()
    return run_suites(suites, folder, interpreter, options.timeout, options.jobs)


if __name__ == "__main__":
    sys.exit(main())
