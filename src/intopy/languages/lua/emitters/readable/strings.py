"""Text as its author wrote it, f-strings, and strings that grow in place."""

from __future__ import annotations

import ast
import re
from collections.abc import Sequence
from typing import Final

from intopy.emit import build
from intopy.emit.comments import attached_comments
from intopy.languages.lua.emitters.plain import strings as plain
from intopy.languages.lua.emitters.readable.context import Annotating
from intopy.languages.lua.ir import nodes as ir
from intopy.languages.lua.types.lattice import ANY_KIND, FLOAT, NUMBER, STRING

_QUOTABLE: Final = re.compile(r"[\t\n\r !#-~]*")
_MAX_FIELD: Final = 12


def literal(emitter: Annotating, node: ir.Constant) -> ast.expr:
    text = node.value
    if type(text) is not str or text.isascii():
        return plain.literal(emitter, node)
    decoded = text.encode("latin-1").decode("utf-8", "replace")
    if "\ufffd" in decoded:
        return ast.Constant(text, build.BYTES)
    kind = build.LINE_BY_LINE if plain.is_long(text) else None
    return emitter.helper("encoded", ast.Constant(decoded, kind))


def concat(emitter: Annotating, node: ir.Concat) -> ast.expr:
    if node.strategy == "native":
        return _join(emitter, node.parts)
    return plain.concat(emitter, node, emitter.values(node.parts))


def _join(emitter: Annotating, parts: Sequence[ir.Expression]) -> ast.expr:
    codes = emitter.values(parts)
    if not (plain.may_be_template(parts) and all(map(can_be_spelled, codes))):
        return plain.join(emitter, parts, codes)
    return plain.template(
        [
            plain.as_text(emitter, part, code) if part.type.may_be(FLOAT) else code
            for part, code in zip(parts, codes, strict=True)
        ]
    )


def can_be_spelled(code: ast.expr) -> bool:
    """Whether an f-string can hold it. black can't fold one, so fields are short."""
    if type(code) is ast.Constant:
        return code.kind is None and _QUOTABLE.fullmatch(str(code.value)) is not None
    parts = [part for part in ast.walk(code) if isinstance(part, ast.expr)]
    return len(parts) <= _MAX_FIELD and not any(
        isinstance(part, (ast.JoinedStr, ast.NamedExpr, ast.IfExp))
        or (type(part) is ast.Constant and type(part.value) is str)
        or attached_comments(part)
        for part in parts
    )


def ending_of(emitter: Annotating, extension: ir.Assign) -> ast.expr | None:
    """For `s = s .. x`, the right of `s += x`, if that means the same."""
    node = extension.value
    if type(node) is not ir.Concat or type(node.parts[0]) is not ir.Read:
        return None
    static, rest = emitter.static_of(node.parts[0]), node.parts[1:]
    if static == STRING and all(part.type.is_only(STRING | NUMBER) for part in rest):
        if len(rest) > 1:
            return _join(emitter, rest)
        return plain.as_text(emitter, rest[0], emitter.value(rest[0]))
    if static == ANY_KIND:
        call = emitter.helper("suffix", *emitter.values(node.parts))
        return emitter.mark(call, node.site)
    return None
