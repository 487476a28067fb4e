"""Sites are found by instructions' columns, which `-X no_debug_ranges` discards."""

import os
from contextlib import suppress
from types import CodeType
from typing import Final

OPTION: Final = "no_debug_ranges"
VARIABLE: Final = "PYTHONNODEBUGRANGES"
MISSING: Final = (
    f"Python compiled this under -X {OPTION} or {VARIABLE}, and intopy needs the"
    " columns that those discard; run it without them"
)
# One instruction, at column 0.
_LINE_TABLE: Final = b"\x80\x00"


def are_kept() -> bool:
    """Asks the interpreter, since the environment may have changed since it started."""
    return (
        are_kept.__code__.replace(co_linetable=_LINE_TABLE).co_linetable == _LINE_TABLE
    )


def has_columns(code: CodeType) -> bool:
    """A `.pyc` file may lack them though this run keeps them."""
    return any(column is not None for _, _, column, _ in code.co_positions())


def discard_bytecode_of(path: str) -> None:
    """Python would give a later, ordinary run the `.pyc` file that has no columns."""
    from importlib.util import cache_from_source

    with suppress(OSError, NotImplementedError):
        os.unlink(cache_from_source(path))
