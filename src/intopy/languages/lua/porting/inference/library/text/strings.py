"""Typing rules for the functions of `string` and `utf8` that take no pattern."""

from __future__ import annotations

from typing import Final

from intopy.languages.lua.inferred.types import (
    A_FLOAT,
    A_LENGTH,
    A_POSITION,
    A_STRING,
    AN_INTEGER,
    Type,
    Values,
    values_of,
)
from intopy.languages.lua.porting.inference.library.base import is_shown
from intopy.languages.lua.porting.inference.library.calls import Call, Rule
from intopy.languages.lua.types.lattice import INTEGER, NUMBER, STRING
from intopy.runtime.lua.library.strings.pack_layouts import Field, parse_layout

_A_BYTE: Final = Type(INTEGER, 0, 255)
_A_CODE_POINT: Final = Type(INTEGER, 0, 2**31 - 1)


def takes(call: Call, *kinds: int, optional: int = 0) -> bool:
    """As `Call.takes`. A dynamic argument is checked, if runs saw only those kinds."""
    seen = [call.walker.record.value(node).kinds for node in call.nodes]
    checked = tuple(
        (
            Type(kind)
            if each.is_dynamic and kind and not kind & ~(STRING | NUMBER)
            else each
        )
        for each, kind in zip(call.types or (), seen, strict=False)
    )
    return call.types is not None and call._replace(
        arguments=values_of(*checked)
    ).takes(*kinds, optional=optional)


def leave_exact(call: Call) -> None:
    """The runtime's function takes the arguments, but its results may keep types."""
    call.walker.dynamic(call.node)
    call.walker.escape_all(call.arguments)


def unless_missing(call: Call, *found: Type, fewest: int = 1) -> Values:
    """Results that are nil if nothing is found. That raises, unless code expects it."""
    typing, node = call.walker.typing, call.node
    if node in typing.optional or node in typing.dynamic:
        return Values(tuple(each.optional() for each in found), fewest)
    return values_of(*(each._replace(misses=frozenset({node})) for each in found))


def _gives(result: Type, *kinds: int, optional: int = 0) -> Rule:
    def rule(call: Call) -> Values | None:
        return values_of(result) if takes(call, *kinds, optional=optional) else None

    return rule


def _format(call: Call) -> Values | None:
    is_typed = call.types and all(is_shown(call, each) for each in call.types)
    return values_of(A_STRING) if is_typed else None


def _spreads_integers(call: Call, start: int) -> bool:
    """Whether the arguments from a position on are any number of integers."""
    items, _, rest = call.arguments
    return rest is not None and all(
        it.kinds == INTEGER for it in (*items[start:], rest)
    )


def _char(call: Call) -> Values | None:
    is_typed = takes(call, *[NUMBER] * len(call.nodes)) or _spreads_integers(call, 0)
    return values_of(A_STRING) if is_typed else None


def _byte(call: Call) -> Values:
    if not takes(call, STRING, NUMBER, NUMBER, optional=2):
        leave_exact(call)
    if call.types is None or len(call.types) > 2:
        return Values((), 0, _A_BYTE)
    if call.walker.record.value(call.node).has_nil:
        call.walker.typing.optional.add(call.node)
    return unless_missing(call, _A_BYTE, fewest=0)


def _pack(call: Call) -> Values | None:
    is_typed = takes(call, STRING, *[NUMBER] * (len(call.nodes) - 1)) or (
        _spreads_integers(call, 1) and isinstance(call.nodes[0].constant, str)
    )
    return values_of(A_STRING) if is_typed else None


def _unpack(call: Call) -> Values | None:
    layout = call.nodes[0].constant if call.nodes else None
    if not isinstance(layout, str):
        return None
    if not takes(call, STRING, STRING, NUMBER, optional=1):
        leave_exact(call)
    fields = [each for each in parse_layout(layout) if each.kind != "padding"]
    return values_of(*map(_unpacked, fields), A_POSITION)


def _unpacked(field: Field) -> Type:
    if field.kind not in ("signed", "unsigned"):
        return A_FLOAT if field.kind == "float" else A_STRING
    if field.size >= 8:
        return AN_INTEGER
    count = 1 << 8 * field.size
    low = -count // 2 if field.kind == "signed" else 0
    return Type(INTEGER, low, low + count - 1)


def _code_points(call: Call) -> Values:
    leave_exact(call)
    is_single = call.types is not None and len(call.types) <= 2
    return values_of(_A_CODE_POINT) if is_single else Values((), 0, _A_CODE_POINT)


def _each_code_point(call: Call) -> Values:
    return values_of(A_POSITION, _A_CODE_POINT)


def _character_count(call: Call) -> Values:
    leave_exact(call)
    return Values((A_LENGTH.optional(), A_POSITION.optional()), 1)


RULES: Final[dict[str, Rule]] = {
    "string.byte": _byte,
    "string.char": _char,
    "string.format": _format,
    "string.len": _gives(A_LENGTH, STRING),
    "string.lower": _gives(A_STRING, STRING),
    "string.pack": _pack,
    "string.rep": _gives(A_STRING, STRING, NUMBER, STRING, optional=1),
    "string.reverse": _gives(A_STRING, STRING),
    "string.sub": _gives(A_STRING, STRING, NUMBER, NUMBER, optional=1),
    "string.unpack": _unpack,
    "string.upper": _gives(A_STRING, STRING),
    "utf8.codepoint": _code_points,
    "utf8.len": _character_count,
}
LOOP_RULES: Final[dict[str, Rule]] = {"utf8.codes": _each_code_point}
