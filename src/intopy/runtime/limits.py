"""What a runtime with limits asks of the compiler."""

from typing import NamedTuple


class Limits(NamedTuple):
    """The code always counts its steps."""

    counts_memory: bool
    # Optimising takes most of the compiler's time and memory, and is never stopped.
    is_optimised: bool
    # No measure of a runtime's memory sees what the compiler's caches keep.
    is_cached: bool
