"""Typing rules for `error`, and for `assert` where its results are used."""

from __future__ import annotations

from typing import Final

from intopy.languages.lua.inferred.types import (
    A_STRING,
    DYNAMIC,
    DYNAMIC_VALUES,
    NO_RETURN,
    Values,
    values_of,
)
from intopy.languages.lua.ir import nodes as ir
from intopy.languages.lua.ir.walking import statements_in
from intopy.languages.lua.porting.inference.library.calls import Call, Rule
from intopy.languages.lua.porting.inference.rules import value_lists
from intopy.languages.lua.types.lattice import FALSY, INTEGER, NIL, NUMBER


def _error(call: Call) -> Values | None:
    walker, values = call.walker, call.arguments
    level = values.at(1)
    if len(call.nodes) > 2 or not call.nodes:
        return None
    if len(call.nodes) == 2 and level.kinds & ~INTEGER:
        return None
    if len(call.nodes) == 1 and level.may_be(NUMBER):
        # A call's second result would be the level.
        return None
    walker.wants_nil(values.at(0))
    walker.typing.control.raised[call.node] = values.at(0)
    return NO_RETURN


def _assert(call: Call) -> Values | None:
    walker, values = call.walker, call.arguments
    control = walker.typing.control
    if values.is_never or any(each.is_never for each in values.items):
        return NO_RETURN
    for each in values.items:
        walker.wants_nil(each)
    if _is_plain(call):
        first, *others = values.items
        message = others[0].present() if others else A_STRING
        control.raised[call.node] = walker.join(A_STRING, message)
        if not first.may_be(~FALSY):
            return NO_RETURN
        is_single = call.node in control.truncated and len(call.nodes) > 1
        return values_of(first.truthy(), *([] if is_single else others))
    if call.nodes:
        value_lists.needs_count(walker, call.nodes[-1])
    walker.escape_all(values)
    control.raised[call.node] = DYNAMIC
    return DYNAMIC_VALUES


def _is_plain(call: Call) -> bool:
    """Whether its values are typed, and None in second place means no message."""
    values, control = call.arguments, call.walker.typing.control
    if values.rest is not None or not values.items:
        return False
    if any(each.is_dynamic for each in values.items[:2]):
        return False
    match call.nodes:
        case [ir.Spread(source=source)] if len(values.items) > 1:
            if call.node in control.counted and values.length is None:
                return False
            return not (values.items[1].may_be(NIL) and _fails_with_nil(call, source))
        case [_]:
            return values.fewest > 0
    is_used_alone = call.node in control.truncated | call.walker.dropped_calls
    return is_used_alone and values.length == 2 and not values.items[1].may_be(NIL)


def _fails_with_nil(call: Call, source: ir.Expression) -> bool:
    typing = call.walker.typing
    if typing.call_of(source, "io.open"):
        return False
    callee = typing.callees.get(source)
    if callee is None or not callee.find().functions:
        return True
    for function in callee.find().functions:
        for each in statements_in(function.body):
            if type(each) is ir.Return and each.value in typing.lists:
                given = typing.lists[each.value]
                if not given.fewest or (
                    len(given.items) > 1
                    and given.at(0).may_be(FALSY)
                    and given.at(1).may_be(NIL)
                ):
                    return True
    return False


RULES: Final[dict[str, Rule]] = {"assert": _assert, "error": _error}
