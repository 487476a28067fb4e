"""Typing rules for Lua's global functions."""

from __future__ import annotations

from typing import Final

from intopy.languages.lua.inferred.files import keep_typed
from intopy.languages.lua.inferred.structures import Reason
from intopy.languages.lua.inferred.types import (
    A_NUMBER,
    A_STRING,
    AN_INTEGER,
    INSTANCE,
    SCALAR,
    Type,
    Values,
    values_of,
)
from intopy.languages.lua.porting.inference.library.calls import Call, Rule
from intopy.languages.lua.porting.inference.rules import fallbacks, functions, objects
from intopy.languages.lua.types.lattice import INTEGER, NUMBER, STRING, TABLE

_METATABLE: Final = Reason(
    "it has or is a metatable that is not a class", "declare the class at the top level"
)


def is_shown(call: Call, value: Type) -> bool:
    """Whether `tostring` has a typed form for a value."""
    call.walker.may_want_nil(value)
    shape = value.shape
    # A tuple has no address of its own.
    has_address = shape is not None and shape.form not in ("table", "tuple")
    if not value.kinds & ~SCALAR & ~(TABLE if has_address else 0):
        return True
    owner = value.present()
    if owner.is_only(INSTANCE) and all(
        cls.find_method("__tostring") for cls in owner.instances
    ):
        signature = objects.method_of(call.walker, owner, "__tostring")
        if signature is not None:
            functions.pass_receiver(call.walker, signature)
            return True
    return False


def _print(call: Call) -> Values | None:
    values = call.arguments
    if call.types is None:
        return None
    return values_of() if all(is_shown(call, it) for it in values.items) else None


def _tostring(call: Call) -> Values | None:
    is_typed = call.types and len(call.types) == 1 and is_shown(call, call.types[0])
    return values_of(A_STRING) if is_typed else None


def _tonumber(call: Call) -> Values | None:
    has_base = call.takes(STRING, INTEGER)
    if not (has_base or call.takes(STRING | NUMBER)):
        return None
    walker, node = call.walker, call.node
    seen = walker.record.value(node)
    is_whole = seen.kinds & NUMBER == INTEGER and node not in walker.typing.irregular
    number = AN_INTEGER if has_base or is_whole else A_NUMBER
    if seen.has_nil or node in walker.typing.optional:
        if not has_base:
            # It gives nil for nil.
            walker.wants_nil(call.arguments.at(0))
        return values_of(number.optional())
    return values_of(number._replace(misses=frozenset({node})))


def _type(call: Call) -> Values | None:
    if call.types is None or len(call.types) != 1:
        return None
    keep_typed(call.types[0])
    call.walker.wants_nil(call.types[0])
    return values_of(A_STRING)


def _set_metatable(call: Call) -> Values | None:
    if call.types and (made := fallbacks.attach(call.walker, call.node, call.types)):
        return values_of(made)
    for each in call.arguments.items:
        call.walker.make_dynamic(each.shape, _METATABLE)
    for node in call.nodes:
        # One that reaches here through dynamic code must not be a view.
        for span in call.walker.record.value(node).tables:
            if shape := call.walker.constructed.get(span):
                call.walker.make_dynamic(shape.find(), _METATABLE)
    return None


RULES: Final[dict[str, Rule]] = {
    "print": _print,
    "setmetatable": _set_metatable,
    "tonumber": _tonumber,
    "tostring": _tostring,
    "type": _type,
}
