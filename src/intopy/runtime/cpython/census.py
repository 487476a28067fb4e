"""Looking through all of Python's objects, while holding only those that are wanted.

A list of them all would keep another thread's objects past that thread's end, and so
their finalizers would run on the wrong thread. Each search here is one call of C.
"""

from __future__ import annotations

import gc
from collections.abc import Iterator, Set
from itertools import chain, compress, starmap
from typing import Any


def _all_objects() -> Iterator[Any]:
    return chain.from_iterable(starmap(gc.get_objects, [()]))


def objects_of(kinds: Set[type]) -> list[Any]:
    every: list[Any] = []
    # These two yield nothing. They fill and clear the list when the chain reaches them.
    fill: Iterator[Any] = filter(None, map(every.extend, [_all_objects()]))
    clear: Iterator[Any] = filter(None, map(list.clear, [every]))
    wanted = compress(every, map(kinds.__contains__, map(type, every)))
    return [*chain(fill, wanted, clear)]


def unfrozen(identities: Set[int]) -> list[int]:
    """`gc.freeze` hides an object from every search."""
    if not gc.get_freeze_count():
        return [*identities]
    return [*filter(identities.__contains__, map(id, _all_objects()))]


def with_subclasses(kind: type) -> set[type]:
    kinds = [kind]
    for each in kinds:
        kinds += type.__subclasses__(each)
    return {*kinds}
