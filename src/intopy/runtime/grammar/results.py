"""What a rule gives, and the tables that remember it."""

from enum import Enum
from typing import Final, Generic, TypeAlias, TypeVar

Result = TypeVar("Result")


class Failed(Enum):
    """A failed match. It is no value of any action's, so `0` and `None` are results."""

    FAILED = "failed"


FAILED: Final = Failed.FAILED

# From where a rule started, to what it gave and where it ended.
Memo: TypeAlias = dict[int, tuple[Result | Failed, int]]


class Growth(Generic[Result]):
    """A left-recursive rule's tables. Mutually recursive rules share a `cycle`."""

    __slots__ = ("cycle", "finished", "seeds", "consulted")

    def __init__(self, cycle: int) -> None:
        self.cycle = cycle
        self.finished: Memo[Result] = {}
        # The best match so far, wherever the rule is still growing.
        self.seeds: Memo[Result] = {}
        self.consulted: set[int] = set()
