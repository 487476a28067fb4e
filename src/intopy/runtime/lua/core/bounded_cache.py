"""Caches that are plain dicts, which read in half the time of an `lru_cache`.

States share what follows from a short text alone, such as a parsed format. What follows
from a long one is kept by its state, so that it is freed with that.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Final, TypeVar

from intopy.runtime.lua.core.state import current_state

Key = TypeVar("Key")
Fact = TypeVar("Fact")

_CAPACITY: Final = 1024
LONGEST_SHARED: Final = 256


def remember(known: dict[Key, Fact], key: Key, fact: Fact) -> Fact:
    if len(known) >= _CAPACITY:
        known.clear()
    known[key] = fact
    return fact


def cache_for(shared: dict[Key, Fact], length: int) -> dict[Key, Fact]:
    """The shared cache for a text of this length, or else the running state's own."""
    if length <= LONGEST_SHARED:
        return shared
    return current_state().own_caches.setdefault(id(shared), {})


def recall(shared: dict[str, Fact], text: str, parse: Callable[[str], Fact]) -> Fact:
    """Hot paths try `shared.get` first."""
    known = cache_for(shared, len(text))
    return known.get(text) or remember(known, text, parse(text))
