"""`return ipairs(items)` and `return pairs(entries)`, as Python's iterators.

That holds only if one loop takes each. `control.refusals` checks this, as it does for a
wrapped coroutine.
"""

from __future__ import annotations

from typing import Final

from intopy.languages.lua.inferred.structures import Reason, Shape, Use
from intopy.languages.lua.inferred.types import A_POSITION, NO_RETURN, Values, values_of
from intopy.languages.lua.porting.inference.control import generators
from intopy.languages.lua.porting.inference.library.calls import Call, Rule
from intopy.languages.lua.porting.inference.rules import tables
from intopy.languages.lua.porting.inference.walker import Walker


def row_of(walker: Walker, shape: Shape, name: str) -> Values:
    """What each step of `ipairs` or `pairs` gives."""
    uses = Use.COLLECTION | Use.MEASURED if name == "ipairs" else tables.MAP
    walker.use(shape, Use.READ | uses)
    if name == "pairs" and Use.COUNTED in shape.uses:
        walker.make_dynamic(shape, Reason("its field `n` is among its pairs"))
    key = A_POSITION if shape.form == "list" or name == "ipairs" else shape.key.type
    return values_of(key, shape.item.type)


def _iterator(call: Call, name: str) -> Values | None:
    walker, node = call.walker, call.node
    is_returned = node in walker.dropped_calls and node not in walker.statement_calls
    if node.span is None or node.span in walker.typing.control.refused:
        return None
    if not is_returned or call.types is None or len(call.types) != 1:
        return None
    if call.types[0].truthy().is_never:
        return NO_RETURN
    if (shape := tables.typed_shape(call.types[0])) is None:
        return None
    row = row_of(walker, shape, name)
    return values_of(generators.iterator(walker, node, node.span, row.items))


RULES: Final[dict[str, Rule]] = {
    "ipairs": lambda call: _iterator(call, "ipairs"),
    "pairs": lambda call: _iterator(call, "pairs"),
}
