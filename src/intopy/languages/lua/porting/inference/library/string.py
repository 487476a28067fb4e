"""Typing rules for `string`."""

from __future__ import annotations

from typing import Final

from intopy.languages.lua.inferred.types import A_STRING, Values, values_of
from intopy.languages.lua.porting.inference.library.base import is_shown
from intopy.languages.lua.porting.inference.library.calls import Call, Rule


def _format(call: Call) -> Values | None:
    is_typed = call.types and all(is_shown(call, each) for each in call.types)
    return values_of(A_STRING) if is_typed else None


RULES: Final[dict[str, Rule]] = {"string.format": _format}
