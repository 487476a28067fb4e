"""Loading a 20 MB data file: intopy beside slpp, and its memory beside json.loads.

Usage: python bench/data/run.py PYTHON_WITH_SLPP
"""

import json
import random
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

from intopy import lua

SIZE = 20_000_000
WORDS = ["marsh", "bloom", "iron", "ore", "Fenmoor", "Highcairn", "épée", "north gate"]

# Each reader has a process of its own. Memory is what its peak grew by, file included.
MEASURE = """
import sys, time
def peak():
    return int(open("/proc/self/status").read().split("VmHWM:")[1].split()[0])
{setup}
path, before, start = sys.argv[1], peak(), time.process_time()
value = {expression}
print(time.process_time() - start, (peak() - before) / 1024, len(value))
"""
READERS = {
    "intopy": ("from intopy.lua import load", "load(path)"),
    "slpp": (
        "from slpp import slpp",
        "slpp.decode(open(path, encoding='utf-8').read().removeprefix('return '))",
    ),
    "json": ("import json", "json.loads(open(path, encoding='utf-8').read())"),
}


def record(chance: random.Random) -> object:
    return {
        "id": chance.randrange(10**6),
        "name": " ".join(chance.choices(WORDS, k=3)),
        "weight": round(chance.random() * 100, 3),
        "bound": chance.random() < 0.5,
        "position": {"x": chance.randrange(-999, 999), "y": chance.randrange(999)},
        "tags": chance.choices(WORDS, k=3),
    }


def tiles(chance: random.Random) -> object:
    return [chance.randrange(400) for _ in range(200)]


def saved_lines(value: object, indent: str = "") -> Iterator[str]:
    """As games save their variables: bracketed keys, and a comment on each item."""
    if not isinstance(value, dict | list):
        yield json.dumps(value, ensure_ascii=False)
        return
    yield "{\n"
    for key, item in value.items() if isinstance(value, dict) else enumerate(value, 1):
        yield f'{indent}\t["{key}"] = ' if isinstance(key, str) else f"{indent}\t"
        yield from saved_lines(item, indent + "\t")
        yield ",\n" if isinstance(key, str) else f", -- [{key}]\n"
    yield indent + "}"


def saved(value: object) -> str:
    return "return " + "".join(saved_lines(value))


def measure(python: str, reader: str, path: Path, count: int) -> tuple[float, float]:
    setup, expression = READERS[reader]
    script = MEASURE.format(setup=setup, expression=expression)
    seconds, megabytes, length = subprocess.check_output(
        [python, "-c", script, path]
    ).split()
    assert int(length) == count, f"{reader} misread {path}"
    return float(seconds), float(megabytes)


def compare(
    title: str,
    make: Callable[[random.Random], object],
    spell: Callable[[object], str],
    folder: Path,
) -> None:
    chance = random.Random(1)
    count = SIZE * 1000 // len(spell([make(chance) for _ in range(1000)]).encode())
    value = [make(chance) for _ in range(count)]
    as_lua, as_json = folder / "data.lua", folder / "data.json"
    as_lua.write_text(spell(value), "utf-8")
    as_json.write_text(json.dumps(value, separators=(",", ":")), "utf-8")
    assert lua.load(as_lua) == value
    seconds, memory = measure(sys.executable, "intopy", as_lua, count)
    slpp_seconds, _ = measure(sys.argv[1], "slpp", as_lua, count)
    _, json_memory = measure(sys.executable, "json", as_json, count)
    print(
        f"| {title} | {as_lua.stat().st_size / 1e6:.1f} MB | {seconds:.2f} s"
        f" | {slpp_seconds:.1f} s | {slpp_seconds / seconds:.1f}"
        f" | {memory:.0f} MiB | {json_memory:.0f} MiB | {memory / json_memory:.2f} |",
        flush=True,
    )


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    print("| Data | Size | intopy | slpp | Speed-up | intopy | json.loads | Ratio |")
    print("|---" * 8 + "|")
    with tempfile.TemporaryDirectory() as scratch:
        compare("Records, by `dumps`", record, lua.dumps, Path(scratch))
        compare("Records, as games save them", record, saved, Path(scratch))
        compare("Rows of integers", tiles, lua.dumps, Path(scratch))
