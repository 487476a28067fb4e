"""`ipairs` and `pairs` as values, which a function returns for its caller's loop."""

from __future__ import annotations

import ast
from typing import Final

from intopy.emit import build
from intopy.languages.lua.emitters.typed.context import Typed
from intopy.languages.lua.emitters.typed.library.calls import Call, Form
from intopy.languages.lua.inferred.structures import Use
from intopy.languages.lua.types.lattice import TABLE


def _iterator(call: Call) -> Typed:
    emitter, table = call.emitter, call.used(0, TABLE)
    shape = emitter.types[call.nodes[0]].shape
    assert shape is not None
    if shape.form == "list":
        code = emitter.python("enumerate", table, ast.Constant(1))
    elif call.name == "ipairs":
        code = emitter.support("each_position", table)
    elif shape.form == "set":
        code = emitter.support("live_members", table)
    elif shape.uses & (Use.REMOVAL | Use.ESCAPED):
        code = emitter.support("live_items", table)
    else:
        code = emitter.python("iter", build.call(build.attribute(table, "items")))
    return Typed(code, emitter.types[call.node], False)


FORMS: Final[dict[str, Form]] = {"ipairs": _iterator, "pairs": _iterator}
