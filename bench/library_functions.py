"""Each library function's time on small and large inputs, beside lua5.4's."""

import tempfile
from collections.abc import Iterator
from pathlib import Path
from statistics import geometric_mean

from bench.catalogue import ROOT
from bench.measure import INTOPY, Command, execute
from bench.report import row

# Between the last two sizes, one more power of the size would show as 20.
FASTER_GROWTH = 4


def timings(runner: list[str], timeout: int) -> dict[str, list[float]]:
    with tempfile.TemporaryDirectory() as scratch:
        report = Path(scratch, "report")
        words = [*runner, "main.lua", str(report)]
        execute(Command(words, ROOT / "functions"), timeout, keeps_output=False)
        lines = [line.split("\t") for line in report.read_text().splitlines()]
    return {name: [float(figure) for figure in figures] for name, *figures in lines}


def markdown(timeout: int) -> Iterator[str]:
    ours, theirs = timings([*INTOPY, "run"], timeout), timings(["lua5.4"], timeout)
    yield "### Library functions: intopy run / lua5.4\n"
    yield row("Function", "intopy, ns, small", "small", "1,000", "20,000")
    yield "|---" + "|--:" * 4 + "|"
    small, steep = [], []
    for name, figures in ours.items():
        ratios = [own / other for own, other in zip(figures, theirs[name], strict=True)]
        cells = [f"{ratio:.1f}" for ratio in ratios] + [""] * (3 - len(ratios))
        yield row(name, f"{figures[0]:,.0f}", *cells)
        small.append(ratios[0])
        if len(ratios) > 1 and ratios[-1] > FASTER_GROWTH * ratios[-2]:
            steep.append(name)
    yield row("**geometric mean**", "", f"**{geometric_mean(small):.1f}**", "", "")
    yield f"\nGrowing faster than in Lua: {'; '.join(steep) or 'none'}.\n"
