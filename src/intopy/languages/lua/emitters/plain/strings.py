"""Literals and concatenation."""

from __future__ import annotations

import ast
import re
from collections.abc import Sequence
from typing import Final

from intopy.emit import build
from intopy.languages.lua.emitters.plain.context import Emitter
from intopy.languages.lua.emitters.plain.metering import METERING
from intopy.languages.lua.ir import nodes as ir
from intopy.languages.lua.ir.building import temporary
from intopy.languages.lua.types.lattice import INTEGER, NUMBER, STRING

# What every Python writes alike inside an f-string.
_PLAIN_TEXT: Final = re.compile(r"[\t\n !#-&(-\[\]-~]*")
# Lua keeps one copy of each string up to this long, but makes a longer one anew.
_SHORT: Final = 40
_MAX_SUM: Final = 12
_LONG_LITERAL: Final = 80


def literal(emitter: Emitter, node: ir.Constant) -> ast.expr:
    value = node.value
    if type(value) is str:
        return ast.Constant(value, build.LINE_BY_LINE if is_long(value) else None)
    if type(value) is bool and not node.is_unboxed:
        return emitter.runtime("true" if value else "false")
    code = build.constant(value)
    if node.is_hexadecimal and type(code) is ast.Constant:
        code.kind = build.HEXADECIMAL
    return code


def is_long(text: str) -> bool:
    return len(text) > _LONG_LITERAL


def concat(emitter: Emitter, node: ir.Concat, codes: list[ast.expr]) -> ast.expr:
    if node.strategy == "native":
        return join(emitter, node.parts, codes)
    if node.strategy == "general":
        return emitter.mark(emitter.helper("concat", *codes), node.site)
    metered = emitter.imports.use(METERING, "metered_concat")
    return emitter.mark(build.call(metered, *codes), node.site)


def join(
    emitter: Emitter, parts: Sequence[ir.Expression], codes: list[ast.expr]
) -> ast.expr:
    """The concatenation of strings and numbers."""
    if may_be_template(parts) and all(map(_is_field, parts, codes)):
        return template(codes)
    pieces = [as_text(emitter, *pair) for pair in zip(parts, codes, strict=True)]
    if len(pieces) > _MAX_SUM or _is_long_literal(parts):
        joiner = build.attribute(ast.Constant(""), "join")
        return build.call(joiner, build.tuple_of(pieces))
    total = pieces[0]
    for piece in pieces[1:]:
        total = ast.BinOp(total, ast.Add(), piece)
    return total


def may_be_template(parts: Sequence[ir.Expression]) -> bool:
    is_sum_of_two = len(parts) == 2 and all(part.type.kinds == STRING for part in parts)
    return not is_sum_of_two and not _is_long_literal(parts)


def _is_long_literal(parts: Sequence[ir.Expression]) -> bool:
    """Python must not fold it into one constant, whose address `%p` could show."""
    values = [part.constant for part in parts]
    return None not in values and sum(len(str(value)) for value in values) > _SHORT


def _is_field(part: ir.Expression, code: ast.expr) -> bool:
    return part.type.is_only(STRING | INTEGER) and suits_a_template(code)


def suits_a_template(code: ast.expr) -> bool:
    if type(code) is ast.Constant:
        return _PLAIN_TEXT.fullmatch(str(code.value)) is not None
    return type(code) is ast.Name


def template(pieces: list[ast.expr]) -> ast.expr:
    """An f-string."""
    parts: list[ast.expr] = []
    for piece in pieces:
        if type(piece) is not ast.Constant:
            parts.append(ast.FormattedValue(piece, -1, None))
        elif parts and type(parts[-1]) is ast.Constant:
            parts[-1] = ast.Constant(f"{parts[-1].value!s}{piece.value!s}")
        elif piece.value != "":
            parts.append(ast.Constant(str(piece.value)))
    if all(type(part) is ast.Constant for part in parts):
        return parts[0] if parts else ast.Constant("")
    return ast.JoinedStr(parts)


def as_text(emitter: Emitter, part: ir.Expression, code: ast.expr) -> ast.expr:
    if part.type.is_only(STRING):
        return emitter.coerce(part, code, STRING)
    if part.type.is_only(STRING | INTEGER):
        return build.call(build.name("str"), code)
    if part.type.is_only(NUMBER):
        return emitter.helper("format_number", emitter.coerce(part, code, NUMBER))
    return emitter.coerce(temporary("text"), emitter.helper("concat", code), STRING)
