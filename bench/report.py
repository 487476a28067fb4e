"""Markdown tables of ratios, in the form that docs/performance.md shows."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from statistics import geometric_mean

from bench.measure import Cost, Failure, Outcomes, label

# A twin this much slower than Lua may flatter intopy.
SLOW_TWIN = 2.5


@dataclass(frozen=True)
class Quantity:
    title: str
    unit: str
    digits: int
    read: Callable[[Cost], float]


TIME = Quantity("CPU time", "s", 2, lambda cost: cost.seconds)
MEMORY = Quantity("peak memory", "MiB", 0, lambda cost: cost.megabytes)


@dataclass(frozen=True)
class Results:
    title: str
    sides: list[str]  # The baseline comes first.
    programs: dict[str, Outcomes]

    def ratios(self, side: str, baseline: str, quantity: Quantity) -> dict[str, float]:
        """By program, for those where both sides ran."""
        return {
            name: quantity.read(cost) / quantity.read(base)
            for name, outcomes in self.programs.items()
            if isinstance(cost := outcomes[side], Cost)
            and isinstance(base := outcomes[baseline], Cost)
        }

    def failures(self) -> list[str]:
        return [
            f"{name}, {label(side)}: {outcome}"
            for name, outcomes in self.programs.items()
            for side, outcome in outcomes.items()
            if isinstance(outcome, Failure)
        ]


def row(*cells: str) -> str:
    return f"| {' | '.join(cells)} |"


def mean_cell(ratios: dict[str, float], programs: int) -> str:
    if not ratios:
        return "failed"
    partial = f" ({len(ratios)} of {programs})" if len(ratios) < programs else ""
    return f"**{geometric_mean(ratios.values()):.2f}**{partial}"


def table(results: Results, quantity: Quantity) -> Iterator[str]:
    baseline, *others = results.sides
    pairs = [(baseline, side) if side == "lua" else (side, baseline) for side in others]
    columns = [results.ratios(side, base, quantity) for side, base in pairs]
    titles = [f"{label(side)} / {label(base)}" for side, base in pairs]
    yield f"### {results.title}: {quantity.title}\n"
    yield row("Program", f"{label(baseline)}, {quantity.unit}", *titles)
    yield "|---" + "|--:" * len(results.sides) + "|"
    for name, outcomes in results.programs.items():
        base = outcomes[baseline]
        size = (
            f"{quantity.read(base):.{quantity.digits}f}"
            if isinstance(base, Cost)
            else "failed"
        )
        cells = [f"{c[name]:.2f}" if name in c else "failed" for c in columns]
        yield row(name, size, *cells)
    means = [mean_cell(column, len(results.programs)) for column in columns]
    yield row("**geometric mean**", "", *means)
    yield ""


def markdown(results: Results, quantity: Quantity = TIME) -> str:
    notes = [f"- Failed: {failure}" for failure in results.failures()]
    has_twins = quantity is TIME and results.sides[0] == "twin"
    if has_twins and "run" in results.sides:
        mean = mean_cell(results.ratios("run", "twin", MEMORY), len(results.programs))
        notes.append(f"- Peak memory, intopy run / twin: {mean}.")
    if has_twins and "lua" in results.sides:
        notes += [
            f"- The twin of `{name}` takes {ratio:.1f} times as long as lua5.4,"
            " which flatters intopy."
            for name, ratio in results.ratios("twin", "lua", TIME).items()
            if ratio > SLOW_TWIN
        ]
    lines = [*table(results, quantity), *notes]
    return "\n".join(lines).rstrip() + "\n"
