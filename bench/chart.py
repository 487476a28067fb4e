"""SVG charts of CPU time, with one panel for each group."""

from collections.abc import Callable
from html import escape
from math import log2
from statistics import geometric_mean

from bench.measure import LABELS
from bench.report import TIME, Results

COLOURS = {
    "lua": "#999999",
    "run": "#0072b2",
    "plain": "#e69f00",
    "optimised": "#009e73",
    "port": "#56b4e9",
    "twin": "#e69f00",
    "build": "#d55e00",
    "luajit": "#999999",
}
WIDTH, LEFT, LONGEST, BAR = 720, 110, 560, 11
# The overview's axis is logarithmic, with these marks.
MARKS = [0.03, 0.1, 0.3, 1, 3, 10]
AXIS_LEFT, AXIS_LENGTH, ROW = 200, 490, 24


def text(x: float, y: float, words: str, style: str = "") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" {style}>{escape(words)}</text>'


def bar(x: float, y: float, width: float, side: str) -> str:
    size = f'width="{width:.1f}" height="{BAR - 1}"'
    return f'<rect x="{x:.0f}" y="{y:.0f}" {size} fill="{COLOURS[side]}"/>'


def panel(results: Results, top: int) -> tuple[list[str], int]:
    """A group's shapes, and where they end."""
    baseline, *sides = results.sides
    columns = {side: results.ratios(side, baseline, TIME) for side in sides}
    scale = LONGEST / max([1, *(r for c in columns.values() for r in c.values())])
    title = f"{results.title}: CPU time, with {LABELS[baseline]} as 1 (the dashed line)"
    shapes = [text(10, top + 22, title, 'font-size="13" font-weight="bold"')]
    for place, side in enumerate(sides):
        x = LEFT + place * 120
        shapes += [bar(x, top + 32, BAR, side), text(x + 15, top + 41, LABELS[side])]
    y = start = top + 54
    for name in results.programs:
        middle = y + len(sides) * BAR / 2 + 3
        shapes.append(text(LEFT - 8, middle, name, 'text-anchor="end"'))
        for side, ratios in columns.items():
            width = ratios.get(name, 0) * scale
            label = f"{ratios[name]:.1f}" if name in ratios else "failed"
            shapes += [bar(LEFT, y, width, side), text(LEFT + width + 4, y + 9, label)]
            y += BAR
        y += 8
    line = f"M{LEFT + scale:.1f} {start - 4}V{y - 4}"
    shapes.append(f'<path d="{line}" stroke="black" stroke-dasharray="3"/>')
    return shapes, y


def axis(ratio: float) -> float:
    share = log2(ratio / MARKS[0]) / log2(MARKS[-1] / MARKS[0])
    return AXIS_LEFT + AXIS_LENGTH * min(max(share, -0.03), 1.05)


def overview_panel(results: Results, top: int) -> tuple[list[str], int]:
    """A row for each side, slowest first, with a dot for each program."""
    baseline = results.sides[0]
    columns = {side: results.ratios(side, baseline, TIME) for side in results.sides}
    means = {side: geometric_mean(c.values()) for side, c in columns.items() if c}
    count = len(results.programs)
    title = f"{results.title} ({count}): CPU time, with {LABELS[baseline]} as 1"
    shapes = [text(10, top + 22, title, 'font-size="12" font-weight="bold"')]
    key = "Dots are programs, and bars geometric means"
    shapes.append(text(WIDTH - 10, top + 22, key, 'text-anchor="end"'))
    start = top + 34
    end = start + ROW * len(means)
    for mark in MARKS:
        colour = "black" if mark == 1 else "#dddddd"
        shapes.append(f'<path d="M{axis(mark):.1f} {start}V{end}" stroke="{colour}"/>')
        shapes.append(text(axis(mark), end + 13, f"{mark}", 'text-anchor="middle"'))
    for place, side in enumerate(sorted(means, key=means.__getitem__, reverse=True)):
        y = start + ROW * place + ROW // 2
        name = "hand-written Python" if side == "twin" else LABELS[side]
        if len(columns[side]) < count:
            name += f" ({len(columns[side])} of {count})"
        shapes.append(text(10, y + 4, name, 'font-size="12"'))
        shapes.append(text(175, y + 4, f"{means[side]:.2f}", 'text-anchor="end"'))
        shapes += [
            f'<circle cx="{axis(ratio):.1f}" cy="{y}" r="4" fill="{COLOURS[side]}"'
            f' opacity="0.5"><title>{program}: {ratio:.2f}</title></circle>'
            for program, ratio in columns[side].items()
        ]
        line = f"M{axis(means[side]):.1f} {y - 9}v18"
        shapes.append(f'<path d="{line}" stroke="black" stroke-width="3"/>')
    return shapes, end + 16


def overview(groups: list[Results]) -> str:
    return svg(groups, overview_panel)


def svg(
    groups: list[Results],
    panel: Callable[[Results, int], tuple[list[str], int]] = panel,
) -> str:
    shapes, height = ['<rect width="100%" height="100%" fill="white"/>'], 0
    for results in groups:
        if len(results.sides) > 1:
            more, height = panel(results, height)
            shapes += more
    opening = (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{height + 8}"'
        ' font-family="sans-serif" font-size="11">'
    )
    return "\n".join([opening, *shapes, "</svg>\n"])
