from dataclasses import dataclass
from sys import argv, setrecursionlimit

from intopy.ported import present, show, to_integer

from .shapes import Box, Shape, Square


@dataclass(slots=True, eq=False)
class Summary:
    totals: dict[str, int]
    seen: set[Shape]


def tally(figures: list[Shape]) -> Summary:
    totals: dict[str, int] = {}
    seen: set[Shape] = set()
    for figure in figures:
        totals[figure.name] = totals.get(figure.name, 0) + figure.area()
        seen.add(figure)
    return Summary(totals, seen)


def main() -> None:
    n = to_integer(argv[2])
    frame = Box(n + 4, 5)
    frame.hole = Square(n)
    figures: list[Shape] = [frame, Box(n)]
    for side in range(1, n + 1):
        figures.append(Square(side))
    for i, figure in enumerate(figures, 1):
        print(i, figure.describe(), sep="\t")

    summary = tally(figures)
    print(
        summary.totals["box"],
        "no squares" if (square := summary.totals.get("square")) is None else square,
        show(present(True if frame in summary.seen else None)),
        sep="\t",
    )


if __name__ == "__main__":
    setrecursionlimit(200000)
    main()
