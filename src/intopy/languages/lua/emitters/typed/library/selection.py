"""The form of `select`, where only its first result is used."""

from __future__ import annotations

from typing import Final

from intopy.emit import build
from intopy.languages.lua.emitters.plain.loops import offset
from intopy.languages.lua.emitters.typed.context import Typed
from intopy.languages.lua.emitters.typed.library.calls import Call, Form
from intopy.languages.lua.emitters.typed.values import lists, operators


def _select(call: Call) -> Typed:
    emitter = call.emitter
    position = operators.integer(emitter, call.nodes[0])
    packed = emitter.packed(call.nodes[1])
    if packed.form == "one":
        return lists.first_of(emitter, packed)
    known = call.nodes[0].constant
    item = packed.values.rest or packed.values.at(
        known - 1 if isinstance(known, int) else 0
    )
    if call.node in emitter.types.optional:
        return Typed(emitter.support("item", packed.code, position), item.optional())
    return Typed(build.subscript(packed.code, offset(position, -1)), item)


FORMS: Final[dict[str, Form]] = {"select": _select}
