"""The command line, for code whose every `str` has one code point for each byte."""

from __future__ import annotations

import os
import sys
from typing import Final, overload

__all__ = ["argv"]


class _Arguments:
    """It reads `sys.argv` each time, since a test may replace that."""

    def __len__(self) -> int:
        return len(sys.argv)

    @overload
    def __getitem__(self, index: int) -> str: ...
    @overload
    def __getitem__(self, index: slice) -> list[str]: ...
    def __getitem__(self, index: int | slice) -> str | list[str]:
        return [os.fsencode(each).decode("latin-1") for each in sys.argv][index]


argv: Final = _Arguments()
