"""The forms of `string`."""

from __future__ import annotations

import re
from typing import Final

from intopy.languages.lua.emitters.typed.context import Typed
from intopy.languages.lua.emitters.typed.library.calls import Call, Form
from intopy.languages.lua.emitters.typed.values import text
from intopy.languages.lua.inferred.types import A_STRING
from intopy.languages.lua.types.lattice import INTEGER

_CONVERSION: Final = re.compile("(%.?)", re.DOTALL)


def _format(call: Call) -> Typed | None:
    template, emitter = call.nodes[0].constant, call.emitter
    if not isinstance(template, str):
        return None
    parts = _CONVERSION.split(template)
    wanted = [each for each in parts[1::2] if each != "%%"]
    if len(wanted) != len(call.nodes) - 1 or not all(
        each == "%s" or each == "%d" and call.type_of(at).truthy().kinds == INTEGER
        for at, each in enumerate(wanted, 1)
    ):
        return None
    nodes, pieces = iter(call.nodes[1:]), []
    for part in filter(None, parts):
        if part == "%s":
            pieces.append(text.shown(emitter, next(nodes)))
        elif part == "%d":
            pieces.append(text.shown(emitter, next(nodes), INTEGER))
        else:
            pieces.append(
                text.Piece(text.constant_text(emitter, part.replace("%%", "%")))
            )
    return Typed(text.joined(emitter, pieces), A_STRING)


FORMS: Final[dict[str, Form]] = {"string.format": _format}
