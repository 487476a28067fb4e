"""Each library function's time on small and large inputs, beside lua5.4's."""

import tempfile
from collections.abc import Iterator
from pathlib import Path
from statistics import geometric_mean

from bench.catalogue import ROOT
from bench.measure import INTOPY, Command, execute
from bench.report import row

# The last two sizes differ twentyfold, so a worse order of growth would show as 20.
FASTER_GROWTH = 4
# A call is worth avoiding in a hot loop if it is slow both by itself and beside Lua's.
SLOW_NANOSECONDS, SLOW_RATIO = 2000, 15


def timings(runner: list[str], timeout: int) -> dict[str, list[float]]:
    with tempfile.TemporaryDirectory() as scratch:
        report = Path(scratch, "report")
        words = [*runner, "main.lua", str(report)]
        execute(Command(words, ROOT / "functions"), timeout, keeps_output=False)
        lines = [line.split("\t") for line in report.read_text().splitlines()]
    return {name: [float(figure) for figure in figures] for name, *figures in lines}


def markdown(timeout: int, lists_all: bool) -> Iterator[str]:
    ours, theirs = timings([*INTOPY, "run"], timeout), timings(["lua5.4"], timeout)
    yield f"### {'All' if lists_all else 'Slow'} library calls: CPU time\n"
    sizes = ["at 1,000", "at 20,000"] if lists_all else []
    yield row("Call", "intopy run, µs", "intopy run / lua5.4", *sizes)
    yield "|---" + "|--:" * (2 + len(sizes)) + "|"
    small, steep = [], []
    for name, figures in ours.items():
        ratios = [own / other for own, other in zip(figures, theirs[name], strict=True)]
        if lists_all:
            cells = [f"{ratio:.1f}" for ratio in ratios] + [""] * (3 - len(ratios))
            yield row(name, f"{figures[0] / 1000:,.2f}", *cells)
        elif figures[0] >= SLOW_NANOSECONDS and ratios[0] >= SLOW_RATIO:
            yield row(name, f"{figures[0] / 1000:,.1f}", f"{ratios[0]:,.0f}")
        small.append(ratios[0])
        if len(ratios) > 1 and ratios[-1] > FASTER_GROWTH * ratios[-2]:
            steep.append(name)
    yield (
        f"\nOver all {len(small)} calls, the geometric mean is"
        f" {geometric_mean(small):.1f} times lua5.4's time."
        f" Calls whose time grows faster than in Lua: {'; '.join(steep) or 'none'}.\n"
    )
