"""Long fuzzing runs, on all cores. Each seed gives one input, the same in every run.

programs  Generated programs must log what they log under real Lua. Each runs twice: as
          readable code, and as optimised code, maybe with limits or probes.
mutants   Mutated sources go through `check`, both emitters and Python's `compile`. They
          must be accepted if real Lua accepts them, and else get a diagnostic.
"""

import argparse
import gc
import random
import re
import resource
import signal
import sys
import tempfile
import time
import traceback
from collections import Counter
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
from contextlib import suppress
from functools import partial
from itertools import zip_longest
from pathlib import Path

import generated_arithmetic
import generated_library_calls
import generated_programs
import generated_speculation
import generated_tables
from comparing import LIMITED_FORMS, ROLES, compiled, limited_log, our_log, real_log
from dialects import DIALECTS, LUA_54
from mutated_sources import is_valid, mutant

from intopy import SourceError, lua
from intopy.languages import registry
from intopy.runtime.lua.core.versions import VERSIONS
from intopy.syntax.diagnostics import render

BATCH = 50
SECONDS_FOR_AN_INPUT = 60
BYTES_FOR_A_PROCESS = 3 << 30
PROGRESS_SECONDS = 10


class Mismatch(Exception):
    """intopy and real Lua disagree."""


class Timeout(BaseException):
    """Not an `Exception`, which the runtime would turn into an error for `pcall`."""


def choices_for(seed):
    """Independent of the generators' own choices from the same seed."""
    return random.Random(f"choices {seed}")


def program(seed, dialect):
    """Those that test speculation cost six times as much, so they are few."""
    if seed % 100 == 0:
        make = partial(generated_speculation.program, functions=4, large_share=0.3)
    elif seed % 8 == 6 and not VERSIONS[dialect.version].has_integers:
        make = generated_arithmetic.program
    elif seed % 4 == 3:
        make = generated_tables.program
    elif seed % 25 == 0:
        make = generated_speculation.program
    elif seed % 8 == 2:
        make = generated_library_calls.program
    else:
        make = generated_programs.program
    return make(seed, dialect=dialect).encode()


def check_program(data, seed, dialect, folder, steps):
    chance, text, version = choices_for(seed), data.decode(), dialect.version
    role = chance.choice(ROLES)
    forms = chance.choices(["plain", "plain file"], [98, 2])
    optimised = ["run", "recorded", "optimised file", *LIMITED_FORMS]
    forms += chance.choices(optimised, [71, 7, 1, 7, 7, 7])
    if not dialect.compiles(data):
        # Now and then a program passes one of Lua's limits, such as 200 locals.
        steps.append("invalid")
        with suppress(SourceError):
            compiled(data, role, "plain", folder, version)
            raise Mismatch("Lua refuses it, and intopy does not")
        return
    expected = real_log(text, version)
    for form in forms:
        steps.append(form)
        if form in LIMITED_FORMS:
            log = limited_log(text, version=version, **LIMITED_FORMS[form])
        else:
            log = our_log(text, role, form, folder, version=version)
        for line, (ours, real) in enumerate(zip_longest(log, expected), 1):
            if ours != real:
                raise Mismatch(f"as a {role}, entry {line} is {ours!r}, not {real!r}")


def check_mutant(data, seed, dialect, folder, steps):
    chance, version = choices_for(seed), dialect.version
    language = registry.load(f"lua:{version}")
    role = chance.choice(ROLES)
    forms = chance.choices(["plain", "plain file"], [96, 4])
    forms += chance.choices(["run", "optimised file"], [99, 1])
    steps.append("check")
    source = language.read("p.lua", data)
    for diagnostics in language.check([source], ()):
        render(source, diagnostics)
    if re.search(dialect.extensions, data):
        return
    if not is_valid(data, dialect):
        steps.append("invalid")
        try:
            compiled(data, role, forms[-1], folder, version)
        except SourceError:
            return
        raise Mismatch("real Lua rejects this source")
    for form in forms:
        steps.append(form)
        compiled(data, role, form, folder, version)
    if chance.random() < 0.1:
        steps.append("limits")
        runtime = lua.LuaRuntime(
            None, version=version, max_steps=10**9, max_memory=1 << 30
        )
        runtime.compile(b"--" + data if data.startswith(b"#") else data)


# For each mode: what makes an input from a seed, and what checks it. A check appends
# the name of each step to `steps` before taking it, and raises on a failure.
MODES = {"programs": (program, check_program), "mutants": (mutant, check_mutant)}


def prepare_worker():
    def expire(*_):
        raise Timeout(f"no end after {SECONDS_FOR_AN_INPUT} s")

    signal.signal(signal.SIGALRM, expire)
    resource.setrlimit(resource.RLIMIT_AS, (BYTES_FOR_A_PROCESS,) * 2)
    # Compiling makes many objects and few cycles, so frequent collections are waste.
    gc.freeze()
    gc.set_threshold(200_000)


def run_batch(mode, failures, seeds, dialect=LUA_54):
    """How often each step ran, and a line on each failure, whose input is saved."""
    make, check = MODES[mode]
    counts, reports = Counter(), []
    with tempfile.TemporaryDirectory() as folder:
        for seed in seeds:
            data, steps = make(seed, dialect), ["start"]
            signal.alarm(SECONDS_FOR_AN_INPUT)
            try:
                check(data, seed, dialect, Path(folder), steps)
            except (Exception, Timeout) as error:
                path = failures / f"{mode}-{dialect.version}-{seed}.lua"
                failures.mkdir(parents=True, exist_ok=True)
                path.write_bytes(data)
                details = f"{steps[-1]}\n{traceback.format_exc()}"
                path.with_suffix(".txt").write_text(details, errors="backslashreplace")
                reports.append(f"{path}: {steps[-1]}: {error!a:.200}")
            finally:
                signal.alarm(0)
            counts.update(steps[1:])
    return counts, reports


def fuzz(mode, seeds, dialect, failures, jobs):
    """Returns the exit status."""
    batches = [seeds[at : at + BATCH] for at in range(0, len(seeds), BATCH)]
    counts, done, failed = Counter(), 0, 0
    start = shown = time.monotonic()
    with ProcessPoolExecutor(jobs, initializer=prepare_worker) as pool:
        results = pool.map(partial(run_batch, mode, failures, dialect=dialect), batches)
        try:
            for batch, (steps, reports) in zip(batches, results, strict=True):
                counts += steps
                done += len(batch)
                failed += len(reports)
                for report in reports:
                    print(report, flush=True)
                now = time.monotonic()
                if now - shown > PROGRESS_SECONDS or done == len(seeds):
                    shown, spent = now, now - start
                    print(
                        f"{done:,} of {len(seeds):,} {mode}, {failed:,} failed,"
                        f" {spent:.0f} s, {done / spent:.1f} a second",
                        flush=True,
                    )
        except BrokenExecutor:
            print(f"A worker died. All seeds before {seeds[done]} had been checked.")
            return 1
    print("Steps:", ", ".join(f"{name} {n:,}" for name, n in counts.most_common()))
    return int(failed > 0)


def main(arguments=None):
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add = parser.add_argument
    add("mode", choices=MODES)
    add("count", type=int, help="how many inputs")
    add("--seed", type=int, default=0, help="the first seed (0)")
    add("--lua", choices=DIALECTS, default="5.4", help="the version of Lua (5.4)")
    add("--jobs", type=int, help="processes (one for each core)")
    add(
        "--failures",
        type=Path,
        default=Path("build/fuzz"),
        metavar="FOLDER",
        help="where to save failing inputs (build/fuzz)",
    )
    options = parser.parse_args(arguments)
    if options.count < 1:
        parser.error("the count must be at least 1")
    seeds = range(options.seed, options.seed + options.count)
    return fuzz(
        options.mode, seeds, DIALECTS[options.lua], options.failures, options.jobs
    )


if __name__ == "__main__":
    sys.exit(main())
