"""An SVG bar chart of CPU time, with one panel for each group."""

from html import escape

from bench.measure import LABELS
from bench.report import TIME, Results

COLOURS = {
    "lua": "#999999",
    "run": "#0072b2",
    "plain": "#e69f00",
    "optimised": "#009e73",
}
WIDTH, LEFT, LONGEST, BAR = 720, 110, 560, 11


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


def svg(groups: list[Results]) -> str:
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
