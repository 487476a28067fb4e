"""Finding which of many demotions a run needs, in few trials."""

from __future__ import annotations

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from typing import Final

from intopy.emit.ports import Cause

WHOLE: Final = ("module", "positions")
# Small causes are sought until so many lines have been translated, or so many drafts.
_LINES: Final = 120_000
_MOST_TRIALS: Final = 120
# Whole modules are then sought for so many more, since that takes few.
_OVERTIME: Final = 12
# And these are for the drafts that follow the last search.
_GRACE: Final = 4


@dataclass(eq=False)
class Budget:
    """Counts translations rather than seconds, so that any machine gives one port."""

    # Each trial translates the whole project.
    lines: int
    trials: int = 0

    @property
    def left(self) -> int:
        """The trials that may still go on small causes."""
        return min(_LINES // self.lines, _MOST_TRIALS) - self.trials

    @property
    def allows_search(self) -> bool:
        return self.left + _OVERTIME > 0

    @property
    def allows_typing(self) -> bool:
        return self.left + _OVERTIME + _GRACE > 0


def needed_causes(
    candidates: Sequence[Cause],
    mends: Callable[[Collection[Cause]], bool],
    budget: Budget,
    suspects: Collection[Cause] = (),
) -> list[Cause] | None:
    """A set that mends, of the earliest candidates that can. None if not even all do.

    The last cause of the shortest prefix that mends is needed. The search then goes on
    among those before it, until the needed ones mend by themselves. It first tries the
    prefixes that end where a run of `suspects`, or of whole modules, starts or ends.
    If the budget runs out, it gives the fewest that are known to mend, or else all.
    """
    needed: list[Cause] = []
    rest = list(candidates)
    while True:
        # With no time left, each file that is still in doubt becomes exact.
        if needed and budget.left <= 0:
            files = {it.file for it in rest if it.kind not in WHOLE}
            coarse = [Cause(file, "module") for file in sorted(files - {""})]
            kept = (it for it in rest if it.kind in WHOLE or not it.file)
            rest = list(dict.fromkeys([*coarse, *kept]))
        # A prefix of `high` is known to mend, unless it is past the end.
        low, high = 0, len(rest) + 1
        tiers = [(it.kind in WHOLE, it in suspects) for it in rest]
        ends = [at for at in range(1, len(rest)) if tiers[at - 1] != tiers[at]]
        while high - low > 1:
            if not budget.allows_search:
                return [*needed, *rest[:high]] or None
            middle = next((at for at in ends if low < at < high), (low + high) // 2)
            if mends([*needed, *rest[:middle]]):
                high = middle
            else:
                low = middle
        if high > len(rest):
            return [*needed, *rest] if needed else None
        *rest, last = rest[:high]
        needed.append(last)
        if last.kind == "positions":
            # A map is of no use to a typed module.
            whole = Cause(last.file, "module")
            needed += [whole] * (whole in rest)
        if last.kind in WHOLE:
            rest = [it for it in rest if it.file != last.file]
        if not rest or mends(needed):
            return needed
