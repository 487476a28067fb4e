"""How far generated scripts get past `max_seconds` and `max_memory`. Needs Linux.

python -m bench.limits [--seed N] [--seconds S] [--memory MIB] [WORD ...]
"""

from __future__ import annotations

import json
import os
import resource
import signal
import sys
from argparse import ArgumentParser
from contextlib import suppress
from pathlib import Path
from random import Random
from time import process_time

from bench import greedy_scripts as scripts
from intopy.lua import LuaLimitError, LuaRuntime

_ADDRESS_SPACE = 2 << 30
_SETUP_SECONDS = 30


def _resident(field: str) -> int:
    status = Path("/proc/self/status").read_text()
    return int(status.partition(f"{field}:")[2].split()[0]) << 10


def _run(
    statement: str, random: Random, seconds: float, memory: int
) -> tuple[float, float]:
    """The seconds of CPU time past the limit, and the peak as a share of the limit."""
    lua = LuaRuntime(max_seconds=_SETUP_SECONDS, max_memory=memory)
    scripts.grant_callbacks(lua)
    length = memory // random.choice([3, 5, 16, 256])
    count = min(memory // random.choice([200, 800]), 900_000)
    main = lua.compile(scripts.loop(statement, random.choice([1, 1, 40])))
    prepare = lua.compile(scripts.preparation(statement, length, count))
    before = _resident("VmRSS")
    Path("/proc/self/clear_refs").write_text("5")  # Resets the peak.
    with suppress(LuaLimitError):
        prepare()
    # The real limit starts here, so that it can't cut short the making of operands.
    assert (meter := lua._bridge.state.meter) is not None
    meter.max_seconds = seconds
    start = process_time()
    with suppress(LuaLimitError):
        main()
    return process_time() - start - seconds, (_resident("VmHWM") - before) / memory


def _run_in_child(
    statement: str, seed: int, seconds: float, memory: int
) -> tuple[float, float]:
    """In a process of its own. Both figures are infinite if that fails."""
    reader, writer = os.pipe()
    if not (child := os.fork()):
        resource.setrlimit(resource.RLIMIT_AS, (_ADDRESS_SPACE, _ADDRESS_SPACE))
        signal.alarm(_SETUP_SECONDS)
        try:
            figures = _run(statement, Random(f"{seed} {statement}"), seconds, memory)
            os.write(writer, json.dumps(figures).encode())
        except Exception as error:
            print(repr(error), file=sys.stderr)
        os._exit(0)
    os.close(writer)
    with open(reader, "rb") as answer:
        overrun, share = json.loads(answer.read() or "[Infinity, Infinity]")
    os.waitpid(child, 0)
    return overrun, share


def main() -> int:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("words", nargs="*", help="run only the scripts that have one")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--seconds", type=float, default=1)
    parser.add_argument("--memory", type=int, default=16, metavar="MIB")
    options = parser.parse_args()
    calls = scripts.library_calls(Random(options.seed))
    statements = [
        *map(scripts.keeping, (*scripts.EXPRESSIONS, *calls)),
        *scripts.STATEMENTS,
        *scripts.ALLOCATIONS,
    ]
    # Loads the modules that load on first use, so no script is charged for them.
    LuaRuntime(max_memory=0).execute("coroutine.wrap(type)(('x'):match('.'))")
    results: list[tuple[float, float, str]] = []
    for statement in statements:
        if any(word in statement for word in options.words or [""]):
            overrun, share = _run_in_child(
                statement, options.seed, options.seconds, options.memory << 20
            )
            results.append((overrun, share, statement))
            print(f"{overrun:+6.2f} s {share:5.2f} x  {statement[:100]}", flush=True)
    failures = sum(overrun > 1 or share > 2 for overrun, share, _ in results)
    print(f"{len(results)} scripts, {failures} over by a second or by twice the memory")
    print("Most time: {:+.2f} s, {:.2f} x, {}".format(*max(results)))
    hungriest = max(results, key=lambda result: result[1])
    print("Most memory: {:+.2f} s, {:.2f} x, {}".format(*hungriest))
    return int(failures > 0)


if __name__ == "__main__":
    sys.exit(main())
