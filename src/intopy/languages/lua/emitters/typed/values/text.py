"""Literals, concatenation, and values as `tostring` shows them."""

from __future__ import annotations

import ast
from collections.abc import Sequence
from typing import NamedTuple

from intopy.emit import build
from intopy.emit.fstrings import fits_a_field
from intopy.languages.lua.emitters.plain import strings as plain
from intopy.languages.lua.emitters.readable import strings as readable
from intopy.languages.lua.emitters.typed.context import Spelling, Typed
from intopy.languages.lua.emitters.typed.values import dynamic
from intopy.languages.lua.inferred.types import A_STRING, INSTANCE, SCALAR
from intopy.languages.lua.ir import nodes as ir
from intopy.languages.lua.types.lattice import FLOAT, INTEGER, NUMBER, STRING, TABLE


class Piece(NamedTuple):
    """Part of an f-string: a value that Python shows as Lua does, and its format."""

    code: ast.expr
    is_string: bool = True
    spec: str = ""


def literal(emitter: Spelling, node: ir.Constant) -> Typed:
    value, static = node.value, emitter.types[node]
    if isinstance(value, bool) or value is None:
        return Typed(ast.Constant(value), static, value is not None)
    if node.is_hexadecimal and isinstance(value, int) and value < -(2**32):
        # Its digits are what a reader would check it by.
        digits = ast.Constant(value + 2**64, build.HEXADECIMAL)
        modulus = ast.BinOp(ast.Constant(2), ast.Pow(), ast.Constant(64))
        return Typed(ast.BinOp(digits, ast.Sub(), modulus), static)
    if isinstance(value, str) and emitter.types.has_text:
        return Typed(constant_text(emitter, value), static)
    return Typed(readable.literal(emitter, node), static)


def constant_text(emitter: Spelling, text: str) -> ast.Constant:
    """From a string that has a code point for each byte."""
    if not emitter.types.has_text:
        return ast.Constant(text, None if text.isascii() else build.BYTES)
    kind = build.LINE_BY_LINE if plain.is_long(text) else None
    return ast.Constant(text.encode("latin-1").decode(), kind)


def shown(
    emitter: Spelling, node: ir.Expression, kinds: int = SCALAR | INSTANCE | TABLE
) -> Piece:
    """As `tostring` shows a value that has a typed form for that."""
    wanted = emitter.types[node].only(kinds)
    code = emitter.given(node, wanted)
    if code in emitter.checks.calls:
        emitter.checks.calls[code] = emitter.checks.calls[code]._replace(
            is_essential=True
        )
    if wanted.is_only(STRING | INTEGER | INSTANCE):
        return Piece(code, wanted.kinds == STRING)
    format_number = emitter.version.format_number
    if wanted.is_only(NUMBER):
        return Piece(emitter.support(format_number.__name__, code))
    if wanted.may_be(FLOAT) and not emitter.version.shows_floats_as_usual:
        return Piece(
            emitter.support("show_with", emitter.ported(format_number.__name__), code)
        )
    return Piece(emitter.support("show", code))


def concat(emitter: Spelling, node: ir.Concat) -> Typed:
    if node in emitter.types.dynamic or not all(
        emitter.types[part].may_be(STRING | NUMBER) for part in node.parts
    ):
        return dynamic.operation(emitter, "concat", *node.parts)
    pieces = [shown(emitter, part, STRING | NUMBER) for part in node.parts]
    return Typed(joined(emitter, pieces), A_STRING)


def extended(emitter: Spelling, local: ir.Local, node: ir.Expression) -> Typed | None:
    """`s .. rest` as a sum, which Python can make in place if it goes to `s`."""
    types = emitter.types
    match node:
        case ir.Concat(parts=[ir.Read() as first, *rest]) if (
            first.local is local
            and node not in types.dynamic
            and types.slot_of(local).type.kinds == STRING
            and all(types[part].may_be(STRING | NUMBER) for part in rest)
        ):
            start = emitter.used(first, STRING)
            pieces = [shown(emitter, part, STRING | NUMBER) for part in rest]
            return Typed(ast.BinOp(start, ast.Add(), joined(emitter, pieces)), A_STRING)
    return None


def joined(emitter: Spelling, pieces: Sequence[Piece]) -> ast.expr:
    """An f-string, or a sum of those and of what one can't hold."""
    if len(pieces) <= 2 and all(each.is_string and not each.spec for each in pieces):
        codes = [each.code for each in pieces] or [ast.Constant("")]
        return codes[0] if len(codes) == 1 else ast.BinOp(codes[0], ast.Add(), codes[1])
    terms: list[ast.expr] = []
    run: list[Piece] = []
    for piece in pieces:
        if _suits_a_template(piece, pieces):
            run.append(piece)
        else:
            terms += [*_template(emitter, run), _alone(emitter, piece)]
            run = []
    first, *others = terms + _template(emitter, run)
    for term in others:
        first = ast.BinOp(first, ast.Add(), term)
    return first


def _suits_a_template(piece: Piece, pieces: Sequence[Piece]) -> bool:
    if type(piece.code) is ast.Constant and not piece.spec:
        return piece.code.kind is None
    return fits_a_field(piece.code, (each.code for each in pieces))


def _alone(emitter: Spelling, piece: Piece) -> ast.expr:
    if piece.spec:
        return emitter.python("format", piece.code, ast.Constant(piece.spec))
    return piece.code if piece.is_string else emitter.python("str", piece.code)


def _template(emitter: Spelling, pieces: list[Piece]) -> list[ast.expr]:
    if len(pieces) < 2 and not any(each.spec for each in pieces):
        return [_alone(emitter, each) for each in pieces]
    parts: list[ast.expr] = []
    for code, _, spec in pieces:
        if type(code) is not ast.Constant or spec:
            layout = ast.JoinedStr([ast.Constant(spec)]) if spec else None
            parts.append(ast.FormattedValue(code, -1, layout))
        elif parts and type(parts[-1]) is ast.Constant:
            parts[-1] = ast.Constant(f"{parts[-1].value!s}{code.value!s}")
        elif code.value != "":
            parts.append(ast.Constant(str(code.value)))
    if all(type(part) is ast.Constant for part in parts):
        return parts or [ast.Constant("")]
    return [ast.JoinedStr(parts)]
