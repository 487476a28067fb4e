"""The forms of `select`, where only its first result is used, and `table.pack`."""

from __future__ import annotations

import ast
from typing import Final

from intopy.emit import build
from intopy.emit.build import offset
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


def _pack(call: Call) -> Typed | None:
    made = call.emitter.types[call.node]
    if made.shape is None:
        return None
    items = lists.fitted(call.emitter, call.nodes, [], made.shape.item.type)
    return Typed(ast.List(items, build.LOAD), made, False)


FORMS: Final[dict[str, Form]] = {"select": _select, "table.pack": _pack}
