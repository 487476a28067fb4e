"""Sites are found by instructions' columns, which `-X no_debug_ranges` discards."""

import os
from contextlib import suppress
from typing import Final

OPTION: Final = "no_debug_ranges"
VARIABLE: Final = "PYTHONNODEBUGRANGES"
# One instruction, at column 0.
_LINE_TABLE: Final = b"\x80\x00"


def are_kept() -> bool:
    """Asks the interpreter, since the environment may have changed since it started."""
    return (
        are_kept.__code__.replace(co_linetable=_LINE_TABLE).co_linetable == _LINE_TABLE
    )


def discard_bytecode_of(path: str) -> None:
    """Python would give a later, ordinary run the `.pyc` file that has no columns."""
    from importlib.util import cache_from_source

    with suppress(OSError, NotImplementedError):
        os.unlink(cache_from_source(path))


def warn_of_loss() -> None:
    import warnings

    warnings.warn(
        f"this code was compiled under -X {OPTION} or {VARIABLE}, so its error messages"
        " and Lua's debug library are not exact",
        RuntimeWarning,
        stacklevel=1,
    )
