"""Typing rules for `math`."""

from __future__ import annotations

from typing import Final

from intopy.languages.lua.inferred.types import A_FLOAT, Values, values_of
from intopy.languages.lua.porting.inference.library.calls import Call, Rule
from intopy.languages.lua.types.lattice import NUMBER


def _real(call: Call) -> Values | None:
    return values_of(A_FLOAT) if call.takes(NUMBER) else None


RULES: Final[dict[str, Rule]] = {"math.sqrt": _real}
