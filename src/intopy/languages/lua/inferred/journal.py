"""Which slots and groups inference has read and changed since it last looked.

They note this themselves, so that no rule of inference has to. It only decides which
functions to walk sooner, and the last walk covers them all.
"""

from typing import Final, TypeVar

T = TypeVar("T")

READ: Final[set[object]] = set()
CHANGED: Final[set[object]] = set()


class NotedSet(set[T]):
    """Asking for an item counts as reading it."""

    def __contains__(self, item: object) -> bool:
        READ.add(item)
        return super().__contains__(item)
