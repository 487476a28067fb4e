"""The forms of Lua's global functions."""

from __future__ import annotations

import ast
import re
from typing import Final

from intopy.languages.lua.emitters.typed.context import Spelling, Typed
from intopy.languages.lua.emitters.typed.conversions import as_seen
from intopy.languages.lua.emitters.typed.library.calls import Call, Form, StatementForm
from intopy.languages.lua.emitters.typed.values import text
from intopy.languages.lua.inferred.types import (
    A_NIL,
    A_NUMBER,
    A_STRING,
    AN_INTEGER,
    KINDS_NAMED,
    SCALAR,
    Type,
)
from intopy.languages.lua.ir import nodes as ir
from intopy.languages.lua.types.lattice import (
    FLOAT,
    FUNCTION,
    INTEGER,
    NIL,
    NUMBER,
    STRING,
)


def _is_ascii(emitter: Spelling, node: ir.Expression) -> bool:
    """Whether a value is sure to be shown the same as text and as bytes."""
    parts = node.parts if type(node) is ir.Concat else None
    if parts := parts or emitter.types.call_of(node, "string.format"):
        template = parts[0].constant
        has_byte = type(node) is not ir.Concat and re.search(r"%[-\d]*c", str(template))
        return not has_byte and all(_is_ascii(emitter, each) for each in parts)
    if type(node) is ir.Spread:
        return _is_ascii(emitter, node.source)
    if isinstance(literal := node.constant, str):
        return literal.isascii()
    return emitter.types[node].is_only(SCALAR & ~STRING)


def _print(call: Call) -> bool:
    emitter = call.emitter
    pieces = [text.shown(emitter, each) for each in call.nodes]
    if not (emitter.types.has_text or all(_is_ascii(emitter, it) for it in call.nodes)):
        codes = [text.joined(emitter, [each]) for each in pieces]
        emitter.emit(ast.Expr(emitter.support("print_bytes", *codes)))
        return True
    code = emitter.python("print", *(each.code for each in pieces))
    if len(pieces) > 1:
        code.keywords.append(ast.keyword("sep", ast.Constant("\t")))
    emitter.emit(ast.Expr(code))
    return True


def _tostring(call: Call) -> Typed:
    piece = text.shown(call.emitter, call.nodes[0])
    return Typed(text.joined(call.emitter, [piece]), A_STRING)


def _tonumber(call: Call) -> Typed | None:
    emitter, result = call.emitter, call.emitter.types[call.node]
    if call.type_of(0).truthy().kinds != STRING:
        return None
    if len(call.nodes) == 1 and result.may_be(NIL):
        return number_or(call, Typed(ast.Constant(None), A_NIL))
    if not emitter.version.has_integers:
        return _to_double(call)
    kinds = (STRING, INTEGER)[: len(call.nodes)]
    codes = [call.used(*each) for each in enumerate(kinds)]
    if result.may_be(NIL):
        return Typed(emitter.support("parse_in_base", *codes), AN_INTEGER.optional())
    if result.may_be(FLOAT):
        return Typed(emitter.support("to_number", *codes), A_NUMBER)
    return Typed(emitter.support("to_integer", *codes), AN_INTEGER)


def _to_double(call: Call) -> Typed | None:
    emitter, result = call.emitter, call.emitter.types[call.node]
    if parsed := number_or(call, Typed(ast.Constant(None), A_NIL)):
        return as_seen(emitter.convert(parsed, result), result)
    if result.may_be(NIL):
        return None
    codes = call.used(0, STRING), call.used(1, INTEGER)
    return Typed(emitter.support("digits_to_integer", *codes), AN_INTEGER)


def number_or(call: Call, default: Typed) -> Typed | None:
    """`tonumber(text) or default`, for a default that is a number or nil."""
    emitter = call.emitter
    if (
        call.name != "tonumber"
        or len(call.nodes) != 1
        or call.type_of(0).truthy().kinds != STRING
        or not default.type.is_only(NIL | NUMBER)
    ):
        return None
    is_integer = not emitter.types[call.node].may_be(FLOAT)
    helper = "integer_or" if is_integer else "number_or"
    code = emitter.support(helper, call.used(0, STRING | NIL), default.code)
    if not emitter.version.has_integers:
        code.args.append(emitter.ported(emitter.version.parse_number.__name__))
    kinds = (INTEGER if is_integer else NUMBER) | default.type.kinds
    return as_seen(code, Type(kinds))


def _type(call: Call) -> Typed | None:
    emitter, value = call.emitter, call.type_of(0)
    if value.is_dynamic:
        return None
    for name, kinds in KINDS_NAMED.items():
        if value.is_only(kinds) and not emitter.runs_code(call.nodes[0]):
            return Typed(ast.Constant(name), A_STRING)
    if value.may_be(FUNCTION) or (value.shape and value.shape.form == "table"):
        return None
    code = emitter.support("type_name", emitter.given(call.nodes[0], value))
    return Typed(code, A_STRING)


def _set_metatable(call: Call) -> Typed:
    """Its rule accepts only a new table, and a metatable that is just `__index`."""
    emitter, (table, metatable) = call.emitter, call.nodes
    assert type(metatable) is ir.NewTable
    codes = emitter.typed(table).code, emitter.used(metatable.fields[0].value, FUNCTION)
    return Typed(emitter.support("DefaultTable", *codes), emitter.types[table], False)


FORMS: Final[dict[str, Form]] = {
    "setmetatable": _set_metatable,
    "type": _type,
    "tonumber": _tonumber,
    "tostring": _tostring,
}
STATEMENT_FORMS: Final[dict[str, StatementForm]] = {"print": _print}
