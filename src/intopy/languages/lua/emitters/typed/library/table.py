"""The forms of `table`."""

from __future__ import annotations

from typing import Final

from intopy.emit import build
from intopy.languages.lua.emitters.typed.context import Typed
from intopy.languages.lua.emitters.typed.conversions import as_seen
from intopy.languages.lua.emitters.typed.library.calls import Call, Form, StatementForm
from intopy.languages.lua.emitters.typed.statements import stores
from intopy.languages.lua.types.lattice import TABLE


def _insert(call: Call) -> bool:
    shape = call.type_of(0).shape
    if shape is not None:
        stores.append_to(call.emitter, call.nodes[0], call.nodes[1], shape)
    return shape is not None


def _remove(call: Call) -> Typed | None:
    shape = call.type_of(0).shape
    if shape is None:
        return None
    items = call.used(0, TABLE)
    value = as_seen(build.call(build.attribute(items, "pop")), shape.item.type)
    if call.node in call.emitter.types.optional:
        return Typed(call.emitter.support("pop", items), value.type.optional())
    return value


FORMS: Final[dict[str, Form]] = {"table.remove": _remove}
STATEMENT_FORMS: Final[dict[str, StatementForm]] = {"table.insert": _insert}
