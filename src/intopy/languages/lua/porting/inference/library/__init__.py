"""The typing rules of library functions. `emitters.typed.library` has their forms.

A function with no rule is called as in exact code, and its stub gives its results.
"""

from __future__ import annotations

from typing import Final

from intopy.languages.lua.porting.inference.library import (
    base,
    coroutine,
    errors,
    iterators,
    math,
    selection,
    sorting,
    table,
    text,
)
from intopy.languages.lua.porting.inference.library.calls import Rule

RULES: Final[dict[str, Rule]] = (
    base.RULES
    | coroutine.RULES
    | errors.RULES
    | iterators.RULES
    | selection.RULES
    | math.RULES
    | sorting.RULES
    | text.RULES
    | table.RULES
)
# For a call that is all that follows a `for`'s `in`: the values of one iteration.
LOOP_RULES: Final[dict[str, Rule]] = text.LOOP_RULES
# The functions that no yield may cross, from a callback or a `__tostring`.
CALLING_BACK: Final = {
    "print",
    "string.format",
    "string.gsub",
    "table.sort",
    "tostring",
}
# Where its rule accepts a call of one of these, the call changes nothing.
PURE: Final = text.PURE | {
    "tonumber",
    "tostring",
    "type",
    *math.PURE_RULES,
    *table.PURE_RULES,
}
