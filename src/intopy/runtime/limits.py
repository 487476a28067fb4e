"""The options with which code is compiled for a runtime that has limits."""

from typing import NamedTuple


class Limits(NamedTuple):
    """Code that is compiled with these always counts its steps."""

    counts_memory: bool
    # Optimising takes most of the compiler's time and memory, and no limit can stop it.
    is_optimised: bool
    # What the compiler's caches keep doesn't count against `max_memory`.
    is_cached: bool
