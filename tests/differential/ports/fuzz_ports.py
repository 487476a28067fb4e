"""Ports generated programs, recorded on one input, and runs each port on others.

A run must give what lua5.4 gives, or else raise after printing a first part of that.
Programs are ported several to a project, through the command. One that fails is saved
with its port.

With `--build`, each port is built instead. Each run on the build must then give the
output, status and kind of exception that it gives on the port.
"""

import argparse
import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property, partial
from itertools import zip_longest
from pathlib import Path
from typing import NamedTuple

import generated_projects as generated
from port_templates import TRAPS

from bench.__main__ import positive
from bench.measure import ENVIRONMENT, INTOPY
from bench.ports.quality import HEADINGS, Counts, count
from bench.versions import INTERPRETERS
from intopy.runtime.lua.core.versions import VERSIONS

INPUTS_FOR_A_SCENARIO = 5
SECONDS_FOR_A_COMMAND = 900
SHOWN_KINDS = 12
# What most runs would otherwise import for themselves.
LATE_IMPORTS = ["ported_package", "patterns.regex"]

# The recorded run passes each an integer, and "mixed" a float too.
TRAP_INPUTS = {
    "number": "tonumber(arg[2]) or 0",
    "mixed": "tonumber(arg[2]) or 0",
    "integer": "math.floor(tonumber(arg[2]) or 0)",
}
TRAP_NUMBERS = ["0", "-1", "1", "3", "4", "9", "2.0", "2.5", "-0.0"]

# Each file keeps the name that `require` would give it in an error.
COMPILE_IN_PLACE = """for _, file in ipairs(arg) do
  local name = file == "main.lua" and file or "./" .. file
  local code = string.dump(assert(loadfile(name)))
  assert(io.open(file, "wb")):write(code):close()
end"""

SAME = "gave Lua's result"
BOTH_FAILED = "failed, as Lua does"
RAISED = "raised where Lua goes on"
# The length of a list with holes, for one. Exact code differs from lua5.4 there too.
UNSPECIFIED = "depend on what the manual leaves open"
DIFFERENT = "differed silently"
SAME_BUILT = "gave the same when built"
DIFFERENT_BUILT = "differed when built"
VERDICTS = (SAME, BOTH_FAILED, RAISED, UNSPECIFIED, DIFFERENT)
BUILT_VERDICTS = (SAME_BUILT, DIFFERENT_BUILT)


class Ending(NamedTuple):
    status: int
    output: str
    errors: str


def run(words, folder, text="", environment=ENVIRONMENT):
    try:
        ended = subprocess.run(
            words,
            cwd=folder,
            env=environment,
            input=text,
            capture_output=True,
            encoding="latin-1",
            timeout=SECONDS_FOR_A_COMMAND,
        )
    except subprocess.TimeoutExpired:
        return Ending(-1, "", f"no end after {SECONDS_FOR_A_COMMAND} s")
    return Ending(ended.returncode, ended.stdout, ended.stderr)


def verdict(lua, port):
    # The sign of a NaN is the processor's choice.
    expected, actual = (each.output.replace("-nan", "nan") for each in (lua, port))
    if port.status == 0:
        return SAME if lua.status == 0 and actual == expected else DIFFERENT
    if port.status != 1 or not port.errors or not expected.startswith(actual):
        return DIFFERENT
    return BOTH_FAILED if lua.status and actual == expected else RAISED


def first_difference(lua, port):
    lines = zip_longest(lua.output.splitlines(), port.output.splitlines())
    for expected, actual in lines:
        if expected != actual:
            return f"{actual!r}, not {expected!r}"
    return f"status {port.status}, not {lua.status}"


def without_details(message):
    return re.sub(r"""'[^']*'|"[^"]*"|\S*\d\S*""", "_", message)[:120]


def kind_of_exception(ending):
    lines = ending.errors.partition("stack traceback:")[0].strip().splitlines()
    return without_details(lines[-1] if lines else "")


def outcome(ending):
    """What a build must keep. Python's own exceptions may have other words there."""
    kind = kind_of_exception(ending) if ending.status else ending.errors
    is_pythons = re.match(r"[A-Z]\w*Error\b", kind)
    output = re.sub(r"0x[0-9a-f]+", "0x", ending.output.replace("-nan", "nan"))
    return ending.status, output, kind.partition(":")[0] if is_pythons else kind


class Batch:
    """A project of several programs, and what came of its port's runs."""

    name = "ports"
    recorded = ["all", *generated.RECORDED]

    def __init__(self, seeds, folder, version="5.4"):
        self.has_integers = VERSIONS[version].has_integers
        self.version, self.interpreter = version, INTERPRETERS[version]
        self.seeds, self.folder, self.source = seeds, folder, folder / "lua"
        self.verdicts, self.exceptions, self.counts = Counter(), Counter(), Counts()
        self.demotions, self.faults = Counter(), []
        # The modules that a build compiled, and its reasons for the others.
        self.built_modules = Counter()

    @cached_property
    def compiled(self):
        """Parsing the project would take most of each run's time."""
        files = [str(it.relative_to(self.source)) for it in self.source.rglob("*.lua")]
        folder = shutil.copytree(self.source, self.folder / "compiled")
        run([self.interpreter, "-", *files], folder, COMPILE_IN_PLACE)
        return folder

    def lua(self, words):
        return run([self.interpreter, "main.lua", *words], self.compiled)

    def write(self):
        files = {}
        for seed in self.seeds:
            files |= generated.program(seed)
        generated.write_project(files, self.seeds, self.source)

    def runs(self):
        return [
            [name, *words]
            for name in generated.scenarios_of(self.seeds)
            for words in generated.inputs(name, INPUTS_FOR_A_SCENARIO)
        ]

    def modules(self):
        return [f"p{seed}.scenarios" for seed in self.seeds]

    def port(self):
        recorded = shlex.join(["main.lua", *self.recorded])
        words = [*INTOPY, "port", "lua", "-o", "ported", "--run", recorded]
        ending = run([*words, "--lua", self.version, "--verbose"], self.folder)
        (self.folder / "rounds.txt").write_text(ending.errors)
        reasons = re.findall(r"(?m)^\S+: demoted (.*)", ending.errors)
        self.demotions.update(map(without_details, reasons))
        if ending.status:
            self.faults.append(f"the port failed: {ending.errors.strip()[-600:]}")
        else:
            self.counts, _ = count(self.folder / "ported", self.source, ["main.lua"])
        return ending.status == 0

    def run_port(self, runs, imports, folder=""):
        request = json.dumps(["ported.main", imports, runs])
        words = [sys.executable, Path(__file__).with_name("forked_runs.py")]
        ending = run(words, self.folder / folder, request)
        return [Ending(*each) for each in json.loads(ending.output)]

    def imports(self):
        imports = [f"ported.{name}" for name in self.modules()]
        return imports + [f"intopy.runtime.lua.{name}" for name in LATE_IMPORTS]

    def build(self):
        words = [*INTOPY, "build", "ported", "-o", "built", "--format=json"]
        flags = {"CFLAGS": os.environ.get("CFLAGS", "-O0")}
        ending = run(words, self.folder, environment=ENVIRONMENT | flags)
        if ending.status:
            self.faults.append(f"the build failed: {ending.errors.strip()[-600:]}")
            return False
        (self.folder / "build.json").write_text(ending.output)
        report = json.loads(ending.output)
        self.built_modules["compiled"] += len(report["compiled"])
        self.built_modules.update(map(without_details, report["interpreted"].values()))
        return True

    def compare_with_build(self):
        runs = self.runs()
        sides = (self.run_port(runs, self.imports(), it) for it in ("", "built"))
        for words, port, built in zip(runs, *sides, strict=True):
            is_same = outcome(port) == outcome(built)
            self.verdicts[SAME_BUILT if is_same else DIFFERENT_BUILT] += 1
            if not is_same:
                difference = first_difference(port, built)
                kinds = " for ".join(
                    repr(kind_of_exception(it)) for it in (built, port)
                )
                self.faults.append(f"{shlex.join(words)}: {difference}; {kinds}")

    def compare(self):
        runs, recorded = self.runs(), self.recorded
        first, *endings = self.run_port([recorded, *runs], self.imports())
        if verdict(self.lua(recorded), first) != SAME:
            # Importing its modules early has changed what it does.
            endings = self.run_port(runs, [])
        for words, ending in zip(runs, endings, strict=True):
            self.judge(words, ending)

    def judge(self, words, port):
        lua = self.lua(words)
        if not self.has_integers:
            # A port's integers are never -0.
            lua, port = (
                it._replace(output=re.sub(r"-0\b", "0", it.output))
                for it in (lua, port)
            )
        found = verdict(lua, port)
        if found == DIFFERENT:
            port = run([sys.executable, "-m", "ported.main", *words], self.folder)
            found = verdict(lua, port)
        if found == DIFFERENT:
            command = [*INTOPY, "run", "--lua", self.version, "main.lua"]
            exact = run([*command, *words], self.source)
            if verdict(lua, exact) not in (SAME, BOTH_FAILED):
                found = UNSPECIFIED
            else:
                difference = first_difference(lua, port)
                self.faults.append(f"{shlex.join(words)}: {difference}")
        self.verdicts[found] += 1
        if found == RAISED:
            self.exceptions[kind_of_exception(port)] += 1


def trap_module(line):
    top, _, body = TRAPS[line].rpartition(";;")
    return f"{top}\nlocal function run(n)\n{body}\nend\nreturn run\n"


def version_runs_trap(version, line):
    text = f"(function() {trap_module(line)} end)()(2)"
    return version == "5.4" or run([INTERPRETERS[version], "-"], ".", text).status == 0


class Traps(Batch):
    """Its seeds are lines of `traps.txt`. Each is tried with several types of input."""

    name = "traps"
    recorded = ["all", "2"]

    def modules(self):
        return [f"line_{seed}_{kind}" for seed in self.seeds for kind in TRAP_INPUTS]

    def runs(self):
        words = TRAP_NUMBERS[: None if self.has_integers else -1]
        return [[name, word] for name in self.modules() for word in words]

    def write(self):
        self.source.mkdir()
        heading, calls = [], []
        for name in self.modules():
            _, seed, kind = name.split("_")
            (self.source / f"{name}.lua").write_text(trap_module(int(seed)))
            heading.append(f'local {name} = require("{name}")')
            test = f'arg[1] == "{name}" or arg[1] == "all"'
            calls.append(f"if {test} then {name}({TRAP_INPUTS[kind]}) end")
            calls += [f'if arg[1] == "all" then {name}(2.0) end'] * (kind == "mixed")
        (self.source / "main.lua").write_text("\n".join([*heading, *calls, ""]))


def try_batch(
    failures, seeds, kind=Batch, saves_all=False, builds=False, version="5.4"
):
    with tempfile.TemporaryDirectory() as scratch:
        batch = kind(seeds, Path(scratch), version)
        batch.write()
        if batch.port():
            if not builds:
                batch.compare()
            elif batch.build():
                batch.compare_with_build()
        if batch.faults or saves_all:
            saved = failures / f"{kind.name}-{seeds[0]}"
            shutil.rmtree(saved, ignore_errors=True)
            shutil.copytree(scratch, saved, ignore=shutil.ignore_patterns("compiled"))
            (saved / "faults.txt").write_text("\n".join(batch.faults) + "\n")
            batch.faults = [f"{saved}: {fault}" for fault in batch.faults]
    return batch


def fuzz(seeds, size, try_one, jobs):
    """Returns the exit status."""
    verdicts, exceptions, demotions, counts = Counter(), Counter(), Counter(), Counts()
    modules = Counter()
    done, faults, start = 0, 0, time.monotonic()
    groups = [seeds[at : at + size] for at in range(0, len(seeds), size)]
    with ThreadPoolExecutor(jobs) as pool:
        for batch in pool.map(try_one, groups):
            verdicts += batch.verdicts
            exceptions += batch.exceptions
            demotions += batch.demotions
            counts += batch.counts
            modules += batch.built_modules
            done, faults = done + len(batch.seeds), faults + len(batch.faults)
            progress = f"{done:,} of {len(seeds):,} programs, {faults:,} faults"
            spent = f"{time.monotonic() - start:.0f} s"
            print(*batch.faults, f"{progress}, {spent}", sep="\n", flush=True)
    print(f"Of {verdicts.total():,} runs:")
    for name in BUILT_VERDICTS if modules else VERDICTS:
        print(f"{verdicts[name]:10,} {name}")
    first = ("modules", modules) if modules else ("exceptions", exceptions)
    for title, kinds in (first, ("demotions", demotions)):
        print(f"{kinds.total():,} {title}:")
        for kind, number in kinds.most_common(SHOWN_KINDS):
            print(f"{number:10,} {kind}")
    for heading, cell in zip(HEADINGS, counts.cells(), strict=True):
        print(f"{heading}: {cell}")
    return int(faults > 0)


def main(arguments=None):
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add = parser.add_argument
    add("count", type=positive, help="how many programs")
    add("--seed", type=int, default=0, help="the first seed (0)")
    add("--batch", type=positive, default=5, help="programs in one project (5)")
    add("--jobs", type=positive, default=os.cpu_count(), help="(one for each core)")
    add(
        "--failures",
        type=Path,
        default=Path("build/fuzz"),
        metavar="FOLDER",
        help="where to save failing projects (build/fuzz)",
    )
    add("--traps", action="store_true", help="try lines of templates/traps.txt instead")
    add("--lua", choices=INTERPRETERS, default="5.4", help="the traps' version (5.4)")
    add("--build", action="store_true", help="compare each port with its build")
    add("--save-all", action="store_true", help="save the others there too")
    options = parser.parse_args(arguments)
    if options.seed < 0:
        parser.error("the seed must not be negative")
    seeds = range(options.seed, options.seed + options.count)
    if options.lua != "5.4" and not options.traps:
        parser.error("generated programs are in Lua 5.4, so --lua needs --traps")
    kind = Traps if options.traps else Batch
    if options.traps:
        seeds = [
            line
            for line in seeds
            if line in TRAPS and version_runs_trap(options.lua, line)
        ]
    try_one = partial(
        try_batch,
        options.failures,
        kind=kind,
        saves_all=options.save_all,
        builds=options.build,
        version=options.lua,
    )
    return fuzz(seeds, options.batch, try_one, options.jobs)


if __name__ == "__main__":
    sys.exit(main())
