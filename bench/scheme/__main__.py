"""Times each program beside its Python twin: python -m bench.scheme [NAME ...]."""

import shutil
import sys
import tempfile
from argparse import ArgumentParser
from pathlib import Path
from statistics import geometric_mean

from bench.measure import INTOPY, Command, Failure, execute

PROGRAMS = Path(__file__).parent / "programs"


def commands(folder: Path, scratch: Path, peer: str | None) -> dict[str, list[str]]:
    sides = {"twin": [sys.executable, "twin.py"], "run": [*INTOPY, "run", "main.scm"]}
    for side, options in (("plain", []), ("-O", ["-O"])):
        output = str(scratch / f"{folder.name}{side}.py")
        words = [*INTOPY, "transpile", "main.scm", "-o", output, *options]
        execute(Command(words, folder), 60)
        sides[side] = [sys.executable, output]
    sides["build"] = built(folder, scratch)
    return sides | ({"peer": [peer, "main.scm"]} if peer else {})


def built(folder: Path, scratch: Path) -> list[str]:
    """The command for a build of a package that holds the `-O` file."""
    package = scratch / f"{folder.name}_package"
    package.mkdir()
    shutil.copy(scratch / f"{folder.name}-O.py", package / "main.py")
    execute(Command([*INTOPY, "build", str(package), "-o", "built"], scratch), 600)
    path = f"PYTHONPATH={scratch / 'built'}"
    return ["env", path, sys.executable, "-m", f"{package.name}.main"]


def seconds(
    sides: dict[str, list[str]], folder: Path, repeat: int, timeout: int
) -> dict[str, float | Failure]:
    """The least of each side, which must print what the twin does."""
    least: dict[str, float | Failure] = {}
    expected = execute(Command(sides["twin"], folder), timeout)[0].split()
    for side in list(sides) * repeat:
        best = least.get(side, float("inf"))
        if isinstance(best, Failure):
            continue
        try:
            output, cost = execute(Command(sides[side], folder), timeout)
            if output.split() != expected:
                raise Failure("wrong output")
            least[side] = min(best, cost.seconds)
        except Failure as failure:
            least[side] = failure
    return least


def main() -> None:
    parser = ArgumentParser(prog="python -m bench.scheme", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME")
    parser.add_argument("--repeat", type=int, default=3)
    parser.add_argument("--timeout", type=int, default=120)
    parser.add_argument("--peer", metavar="COMMAND", help="another Scheme to time")
    options = parser.parse_args()
    ratios: dict[str, list[float]] = {}
    with tempfile.TemporaryDirectory() as scratch:
        for name in options.names or sorted(each.name for each in PROGRAMS.iterdir()):
            sides = commands(PROGRAMS / name, Path(scratch), options.peer)
            costs = seconds(sides, PROGRAMS / name, options.repeat, options.timeout)
            twin = costs.pop("twin")
            assert isinstance(twin, float), twin
            cells = [f"{name:10} twin {twin:.2f} s"]
            for side, cost in costs.items():
                if isinstance(cost, Failure):
                    cells.append(f"{side}: {cost}")
                else:
                    ratios.setdefault(side, []).append(cost / twin)
                    cells.append(f"{side} {cost / twin:.2f}x")
            print(*cells, sep="  ", flush=True)
    means = (f"{side} {geometric_mean(each):.2f}x" for side, each in ratios.items())
    print("geometric mean", *means, sep="  ")


if __name__ == "__main__":
    main()
