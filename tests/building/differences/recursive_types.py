from __future__ import annotations

from typing import TypeAlias

Chain: TypeAlias = "tuple[int, Chain | None]"
Even = tuple[str, "Odd | None"]
Odd = tuple[int, Even]
NAMES = {"NAMES": "tuple"}
FOUND = NAMES["NAMES"]


def total(chain: Chain | None) -> int:
    return 0 if chain is None else chain[0] + total(chain[1])


def longer(even: Even) -> Odd:
    return 1, even


def case_tuples_that_hold_their_own_type() -> object:
    found = total((1, (2, None))), longer(("a", longer(("b", None))))
    return found, [str(globals()[name]) for name in ("Chain", "Even", "FOUND")]
