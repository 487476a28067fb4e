"""Finding which of many demotions a run needs, in few trials."""

from __future__ import annotations

from collections.abc import Callable, Collection, Sequence
from typing import Final

from intopy.emit.ports import Cause

_WHOLE: Final = ("module", "positions")


def needed_causes(
    candidates: Sequence[Cause],
    mends: Callable[[Collection[Cause]], bool],
    has_time: Callable[[], bool],
    suspects: Collection[Cause] = (),
) -> list[Cause] | None:
    """A set that mends, of the earliest candidates that can. None if not even all do.

    The last cause of the shortest prefix that mends is needed. The search then goes on
    among those before it, until the needed ones mend by themselves. It first tries the
    prefixes that end where a run of `suspects`, or of whole modules, starts or ends.
    """
    needed: list[Cause] = []
    rest = list(candidates)
    while True:
        # With no time left, each file that is still in doubt becomes exact.
        if needed and not has_time():
            files = {it.file for it in rest if it.kind not in _WHOLE}
            coarse = [Cause(file, "module") for file in sorted(files - {""})]
            kept = (it for it in rest if it.kind in _WHOLE or not it.file)
            rest = list(dict.fromkeys([*coarse, *kept]))
        # A prefix of `high` is known to mend, unless it is past the end.
        low, high = 0, len(rest) + 1
        tiers = [(it.kind in _WHOLE, it in suspects) for it in rest]
        ends = [at for at in range(1, len(rest)) if tiers[at - 1] != tiers[at]]
        while high - low > 1:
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
        if last.kind in _WHOLE:
            rest = [it for it in rest if it.file != last.file]
        if not rest or mends(needed):
            return needed
