"""f-strings, in place of other ways to put text together."""

from __future__ import annotations

import ast

from intopy.emit import build
from intopy.emit.fstrings import fits_a_field
from intopy.emit.idioms.context import Facts, is_builtin


def joined(facts: Facts, call: ast.Call, parts: list[ast.expr]) -> ast.expr | None:
    """An f-string, for a literal's `join` of a few simple values."""
    match call.func:
        case ast.Attribute(ast.Constant(str(separator), None), "join") if parts[1:]:
            pieces: list[ast.expr] = []
        case _:
            return None
    for part in parts:
        pieces += [ast.Constant(separator)] * bool(pieces and separator)
        if (piece := _piece(part)) is None:
            return None
        pieces.append(piece)
    if all(type(each) is ast.Constant for each in pieces):
        return ast.Constant(
            "".join(str(it.value) for it in pieces if type(it) is ast.Constant)
        )
    return _whole(facts, pieces)


def sum_of_text(facts: Facts, node: ast.BinOp) -> ast.expr:
    """One f-string, where a side is one already or is a call of `str`."""
    sides, pieces = (node.left, node.right), list[ast.expr]()
    if not any(
        type(it) is ast.JoinedStr or is_builtin(facts, it, "str") for it in sides
    ):
        return node
    for side in sides:
        if type(side) is ast.JoinedStr:
            pieces += side.values
        elif piece := _piece(side):
            pieces.append(piece)
        else:
            return node
    return _whole(facts, pieces) or node


def _piece(text: ast.expr) -> ast.expr | None:
    """Part of an f-string."""
    if type(text) is ast.Constant:
        return text if text.kind is None else None
    return ast.FormattedValue(text, -1, None) if fits_a_field(text) else None


def _whole(facts: Facts, pieces: list[ast.expr]) -> ast.expr | None:
    fields = (each.value for each in pieces if type(each) is ast.FormattedValue)
    if all(fits_a_field(each, pieces) for each in fields):
        return template(facts, ast.JoinedStr(pieces))
    return None


def template(facts: Facts, node: ast.JoinedStr) -> ast.expr:
    for field in node.values:
        match field:
            case ast.FormattedValue(ast.Call(args=[value]) as shown) if is_builtin(
                facts, shown, "str"
            ):
                field.value = value
                field.conversion = ord("s") if field.format_spec else -1
    build.spell_out(node)
    return node
