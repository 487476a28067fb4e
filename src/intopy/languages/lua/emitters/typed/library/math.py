"""The forms of `math`."""

from __future__ import annotations

from typing import Final

from intopy.languages.lua.emitters.typed.context import Typed
from intopy.languages.lua.emitters.typed.library.calls import Call, Form
from intopy.languages.lua.emitters.typed.values import operators
from intopy.languages.lua.inferred.types import A_NUMBER


def _same(call: Call) -> Typed:
    """Python's function raises where Lua's gives NaN."""
    number = operators.number(call.emitter, call.nodes[0])
    return Typed(call.emitter.python(call.name, number.code), A_NUMBER)


FORMS: Final[dict[str, Form]] = {"math.sqrt": _same}
