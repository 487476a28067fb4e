"""String literals and concatenation."""

from __future__ import annotations

import ast
import re
from typing import Final

from intopy.emit import build
from intopy.emit.comments import attached_comments
from intopy.languages.lua.codegen import expressions, variables
from intopy.languages.lua.codegen.context import RUNTIME, Lowering
from intopy.languages.lua.codegen.folding import reduced
from intopy.languages.lua.codegen.operands import Operand
from intopy.languages.lua.limiting import METERING
from intopy.languages.lua.scopes.variables import Variable
from intopy.languages.lua.syntax import nodes
from intopy.languages.lua.types.lattice import (
    ANY_KIND,
    FLOAT,
    INTEGER,
    NUMBER,
    STRING,
    Type,
)

_A_STRING: Final = Type(STRING)
# What every Python writes alike inside an f-string.
_PLAIN_TEXT: Final = re.compile(r"[\t\n !#-&(-\[\]-~]*")
_QUOTABLE: Final = re.compile(r"[\t\n\r !#-~]*")
_SHORT: Final = 40
_MAX_SUM: Final = 12
_MAX_FIELD: Final = 12
_LONG_LITERAL: Final = 80


def literal(lowering: Lowering, text: str) -> Operand:
    kind = build.LINE_BY_LINE if len(text) > _LONG_LITERAL else None
    node: ast.expr = ast.Constant(text, kind)
    if lowering.is_annotated and not text.isascii():
        node = ast.Constant(text, build.BYTES)
        decoded = text.encode("latin-1").decode("utf-8", "replace")
        if "\ufffd" not in decoded:
            node = lowering.helper("encoded", ast.Constant(decoded, kind))
    return Operand(node, _A_STRING, STRING, True, True)


def concatenate(lowering: Lowering, expression: nodes.Binary) -> Operand:
    return _concatenate(lowering, *_chain(lowering, expression))


def extend(lowering: Lowering, variable: Variable, expression: nodes.Binary) -> None:
    """`s = s .. x` as `s += x`, which CPython does without copying."""
    operands, line, names = _chain(lowering, expression)
    start, *rest = operands
    if start.static == STRING and all(o.type.is_only(STRING | NUMBER) for o in rest):
        ending = (
            _as_text(lowering, rest[0]) if len(rest) == 1 else _join(lowering, rest)
        )
    elif start.static == ANY_KIND:
        ending = lowering.helper("suffix", *map(lowering.lua, operands))
        lowering.mark(ending, line, *names)
    else:
        value = _concatenate(lowering, operands, line, names)
        return variables.assign(lowering, variable, value)
    return lowering.emit(
        ast.AugAssign(build.target(lowering.storage[variable].name), ast.Add(), ending)
    )


def _chain(
    lowering: Lowering, expression: nodes.Binary
) -> tuple[list[Operand], int, list[str]]:
    """The operands, the line that an error blames, and how it names each."""
    parts: list[nodes.Expression] = []
    link: nodes.Expression = expression
    while type(link) is nodes.Binary and link.operator == "..":
        parts.append(link.left)
        link = rest = link.right
        # Lua makes one chain of `a .. (b .. c)` too, which shows only in an error.
        if not lowering.facts.type_of(link).is_only(STRING):
            link = reduced(lowering.scopes, link)
    parts.append(rest)
    operands = expressions.values(lowering, *parts)
    return (
        operands,
        expression.line,
        [variables.describe(lowering, part) for part in parts],
    )


def _concatenate(
    lowering: Lowering, operands: list[Operand], line: int, names: list[str]
) -> Operand:
    are_text = all(operand.type.is_only(STRING | NUMBER) for operand in operands)
    if lowering.limits or not are_text:
        helper = (
            (METERING, "metered_concat") if lowering.limits else (RUNTIME, "concat")
        )
        node = build.call(lowering.imports.use(*helper), *map(lowering.lua, operands))
        return Operand(lowering.mark(node, line, *names))
    is_pure = all(operand.is_pure for operand in operands)
    return Operand(_join(lowering, operands), _A_STRING, STRING, is_pure)


def _join(lowering: Lowering, operands: list[Operand]) -> ast.expr:
    is_sum_of_two = len(operands) == 2 and all(
        operand.type.is_only(STRING) for operand in operands
    )
    # Python would fold literals into one constant, whose address `%p` could show.
    may_fold = not _is_long_literal(operands)
    if may_fold and not is_sum_of_two and all(map(_suits_a_template, operands)):
        return template([operand.node for operand in operands])
    if (
        may_fold
        and not is_sum_of_two
        and lowering.is_annotated
        and all(map(_can_be_spelled, operands))
    ):
        return template(
            [
                _as_text(lowering, each) if each.type.may_be(FLOAT) else each.node
                for each in operands
            ]
        )
    pieces = [_as_text(lowering, operand) for operand in operands]
    if len(pieces) > _MAX_SUM or not may_fold:
        return build.call(
            build.attribute(ast.Constant(""), "join"), build.tuple_of(pieces)
        )
    total = pieces[0]
    for piece in pieces[1:]:
        total = ast.BinOp(total, ast.Add(), piece)
    return total


def _is_long_literal(operands: list[Operand]) -> bool:
    """Lua keeps one copy of each short string, but makes a long one anew."""
    values = [each.node.value for each in operands if type(each.node) is ast.Constant]
    return len(values) == len(operands) and sum(len(str(v)) for v in values) > _SHORT


def template(pieces: list[ast.expr]) -> ast.expr:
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


def _suits_a_template(operand: Operand) -> bool:
    return operand.type.is_only(STRING | INTEGER) and suits_a_template(operand.node)


def _can_be_spelled(operand: Operand) -> bool:
    """Whether an f-string can hold it. black can't fold one, so fields are short."""
    node = operand.node
    if type(node) is ast.Constant:
        return node.kind is None and _QUOTABLE.fullmatch(str(node.value)) is not None
    parts = [part for part in ast.walk(node) if isinstance(part, ast.expr)]
    return len(parts) <= _MAX_FIELD and not any(
        isinstance(part, (ast.JoinedStr, ast.NamedExpr, ast.IfExp))
        or (type(part) is ast.Constant and type(part.value) is str)
        or attached_comments(part)
        for part in parts
    )


def suits_a_template(node: ast.expr) -> bool:
    if type(node) is ast.Constant:
        return _PLAIN_TEXT.fullmatch(str(node.value)) is not None
    return type(node) is ast.Name


def _as_text(lowering: Lowering, operand: Operand) -> ast.expr:
    if operand.type.is_only(STRING):
        return lowering.coerce(operand, STRING)
    if operand.type.is_only(STRING | INTEGER):
        return build.call(build.name("str"), operand.node)
    if operand.type.is_only(NUMBER):
        return lowering.helper("format_number", lowering.coerce(operand, NUMBER))
    return lowering.coerce(Operand(lowering.helper("concat", operand.node)), STRING)
