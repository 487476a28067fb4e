"""`string.format` with a literal format, as an f-string."""

from __future__ import annotations

import ast
import math
from typing import Final

from intopy.emit import build
from intopy.languages.lua.emitters.typed.context import Typed
from intopy.languages.lua.emitters.typed.library.calls import Call, Form
from intopy.languages.lua.emitters.typed.library.text import strings
from intopy.languages.lua.emitters.typed.values import operators, text
from intopy.languages.lua.inferred.types import A_STRING, INSTANCE
from intopy.languages.lua.ir import nodes as ir
from intopy.languages.lua.types.lattice import FLOAT, INTEGER, NUMBER, STRING
from intopy.runtime.lua.library.strings.format_conversions import (
    Conversion,
    read_conversion,
)

_UNSIGNED: Final = 2**64 - 1


def _parse(template: str) -> list[str | Conversion]:
    parts: list[str | Conversion] = []
    start = 0
    while (found := template.find("%", start)) >= 0:
        conversion = read_conversion(template, found)
        parts += template[start:found], "%" if conversion.text == "%%" else conversion
        start = found + len(conversion.text)
    return [each for each in (*parts, template[start:]) if each]


def _has_form(call: Call, position: int, conversion: Conversion) -> bool:
    if not conversion.is_valid or "#" in conversion.flags or len(conversion.flags) > 4:
        return False
    if conversion.letter == "s":
        return True
    is_whole = conversion.letter in "dioxX" and (
        conversion.precision is None or _is_padded(conversion)
    )
    if not _suits_version(call, position, conversion.letter):
        return False
    is_number = call.type_of(position).truthy().is_only(NUMBER)
    return is_number and (is_whole or conversion.letter in "eEfgG")


def _suits_version(call: Call, position: int, letter: str) -> bool:
    version = call.emitter.version
    if letter in "eEfgG":
        # `printable` shows the sign of a NaN.
        shows_sign = version.format_number(-math.nan) == "-nan"
        return shows_sign or _is_finite(call, call.nodes[position])
    refuses_negatives = version.checks_formatted_integers and not version.has_integers
    return not (
        letter in "oxX" and refuses_negatives and strings.bounds(call, position).low < 0
    )


def _is_padded(conversion: Conversion) -> bool:
    """Whether its precision only adds zeros to a number that has no sign."""
    is_bare = not (conversion.flags or conversion.width)
    return conversion.letter in "oxX" and is_bare and bool(conversion.precision)


def _spec(conversion: Conversion) -> str:
    if _is_padded(conversion):
        return f"0{conversion.precision}{conversion.letter}"
    flags, width, is_text = conversion.flags, conversion.width, conversion.letter == "s"
    align = "" if not width else "<" if "-" in flags else ">" if is_text else ""
    sign = "+" if "+" in flags else " " if " " in flags else ""
    zeros = "0" if width and "0" in flags and "-" not in flags else ""
    precision = "" if conversion.precision is None else f".{conversion.precision}"
    letter = "" if conversion.letter in "dis" else conversion.letter
    return f"{align}{sign}{zeros}{width or ''}{precision}{letter}"


def _is_finite(call: Call, node: ir.Expression) -> bool:
    """Whether it is an integer, or one that is divided by a constant from 1 up."""
    match node:
        case ir.Arithmetic(
            operator=operator,
            operands=[left, ir.Constant(constant=int() | float() as by)],
        ) if (
            operator.symbol == "/" and by >= 1
        ):
            return _is_finite(call, left)
    return call.emitter.types[node].kinds == INTEGER


def _piece(call: Call, position: int, conversion: Conversion) -> text.Piece:
    emitter, node, spec = call.emitter, call.nodes[position], _spec(conversion)
    if conversion.letter == "s":
        piece = text.shown(emitter, node)
        if conversion.text == "%s":
            return piece
        strings.count_characters(call)
        code, literal = text.joined(emitter, [piece]), node.constant
        is_safe = isinstance(literal, str) and "\0" not in literal
        if call.type_of(position).may_be(STRING | INSTANCE) and not is_safe:
            code = emitter.support("paddable", code)
        return text.Piece(code, True, spec)
    if conversion.letter in "eEfgG" and call.type_of(position).may_be(FLOAT):
        number = operators.number(emitter, node).code
        if not _is_finite(call, node):
            number = emitter.support("printable", number)
        return text.Piece(number, False, spec)
    code = strings.integer(call, position)
    if conversion.letter in "oxX" and strings.bounds(call, position).low < 0:
        code = ast.BinOp(code, ast.BitAnd(), ast.Constant(_UNSIGNED, build.HEXADECIMAL))
    return text.Piece(code, False, spec)


def _format(call: Call) -> Typed | None:
    template, emitter = call.nodes[0].constant, call.emitter
    if not isinstance(template, str):
        return None
    parts = _parse(template)
    conversions = [each for each in parts if isinstance(each, Conversion)]
    if len(conversions) != len(call.nodes) - 1 or not all(
        _has_form(call, *each) for each in enumerate(conversions, 1)
    ):
        return None
    positions = iter(range(1, len(call.nodes)))
    pieces = [
        (
            text.Piece(text.constant_text(emitter, part))
            if isinstance(part, str)
            else _piece(call, next(positions), part)
        )
        for part in parts
    ]
    return Typed(text.joined(emitter, pieces), A_STRING)


FORMS: Final[dict[str, Form]] = {"string.format": _format}
