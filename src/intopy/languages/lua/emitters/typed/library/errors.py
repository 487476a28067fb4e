"""The forms of `error` and `assert`. A message starts with its place in the Lua."""

from __future__ import annotations

import ast
from typing import Final

from intopy.emit import build
from intopy.languages.lua.emitters.typed.context import Packed, Spelling, Typed
from intopy.languages.lua.emitters.typed.library.calls import Call, Form, StatementForm
from intopy.languages.lua.emitters.typed.type_names import seen_by_mypy
from intopy.languages.lua.emitters.typed.values import lists, text
from intopy.languages.lua.inferred.types import (
    A_STRING,
    DYNAMIC,
    DYNAMIC_VALUES,
    NEVER,
    values_of,
)
from intopy.languages.lua.ir import nodes as ir
from intopy.languages.lua.ir.control import PROTECTING
from intopy.languages.lua.types.lattice import FALSY, STRING


def place_at(emitter: Spelling, line: int) -> ast.expr:
    return ast.Constant(emitter.module.place_of(line))


def positioned(emitter: Spelling, place: ast.expr | None, value: Typed) -> Typed:
    """Lua puts the place only before a string."""
    code, static, _ = value
    if place is None or not static.may_be(STRING):
        return value
    if static.kinds != STRING:
        return Typed(emitter.support("positioned", place, code), static)
    if type(place) is ast.Constant and type(code) is ast.Constant:
        whole = f"{place.value!s}{code.value!s}"
        return Typed(ast.Constant(whole, code.kind), static)
    if type(code) is ast.BinOp and type(code.op) is ast.Add:
        left = positioned(emitter, place, Typed(code.left, static)).code
        return Typed(ast.BinOp(left, ast.Add(), code.right), static)
    if type(place) is ast.Constant and type(code) is ast.JoinedStr:
        first, *others = code.values
        if type(first) is ast.Constant:
            parts = [ast.Constant(f"{place.value!s}{first.value!s}"), *others]
        else:
            parts = [place, first, *others]
        if not {*str(place.value)} & {*"'\"\\"}:
            return Typed(ast.JoinedStr(parts), static)
    return Typed(text.joined(emitter, [text.Piece(place), text.Piece(code)]), static)


def message_of(emitter: Spelling, node: ir.Expression) -> Typed:
    """With the type that it has at its place, which may be narrower than mypy's."""
    value, flow = emitter.typed(node), emitter.types[node]
    if flow.kinds != STRING or value.type.is_dynamic:
        return value
    return Typed(emitter.convert(value, flow), flow)


def emit_raise(emitter: Spelling, value: Typed) -> None:
    if not value.type.is_dynamic:
        return emitter.emit(ast.Raise(emitter.support("LuaError", value.code), None))
    statement = ast.Expr(_exact_error(emitter, value.code))
    emitter.exits.add(statement)
    return emitter.emit(statement)


def _exact_error(emitter: Spelling, code: ast.expr) -> ast.expr:
    function = emitter.library(emitter.chunk.primitives.member("error"))
    return build.call(function, code, ast.Constant(0))


def _raised(call: Call) -> Typed:
    emitter, (message, *levels) = call.emitter, call.nodes
    level = levels[0].constant if levels else 1
    known = emitter.types.control.caller_places.get(call.node)
    if type(message) is ir.Spread:
        message = message.source
    value = message_of(emitter, message)
    if level == 0 or known == "":
        return value
    if level == 1:
        return positioned(emitter, place_at(emitter, call.node.site.line), value)
    if known is not None:
        return positioned(emitter, ast.Constant(known), value)
    depth = [] if level == 2 else [emitter.value(levels[0])]
    return positioned(emitter, emitter.support("caller_place", *depth), value)


def _error_statement(call: Call) -> bool:
    emit_raise(call.emitter, _raised(call))
    return True


def _error(call: Call) -> Typed:
    emitter, (code, static, _) = call.emitter, _raised(call)
    if static.is_dynamic:
        return Typed(_exact_error(emitter, code), NEVER)
    return Typed(emitter.support("fail", code), NEVER)


def _assert(call: Call) -> Packed | Typed | None:
    emitter, nodes = call.emitter, call.nodes
    place = place_at(emitter, call.node.site.line)
    if call.node not in emitter.types.control.raised:
        return None
    if emitter.types.control.raised[call.node].is_dynamic:
        codes = lists.fitted(emitter, nodes, [], DYNAMIC)
        code = emitter.support("assert_at", place, *codes)
        return Packed(code, DYNAMIC_VALUES, "results")
    results = emitter.types.lists[call.node]
    if len(nodes) == len(results.items) == 2:
        # Lua gives the message back too.
        given_types = [emitter.types[each] for each in nodes]
        both = build.tuple_of(lists.fitted(emitter, nodes, given_types))
        code = emitter.support("ensure_all", both, place)
        return Packed(code, values_of(*map(seen_by_mypy, given_types)), "tuple")
    if len(nodes) == 1:
        packed = emitter.packed(nodes[0])
        if packed.form == "tuple":
            code = emitter.support("ensure_all", packed.code, place)
            return packed._replace(code=code)
        value = lists.first_of(emitter, packed)
        message: ast.expr = ast.Constant("assertion failed!")
        message = positioned(emitter, place, Typed(message, A_STRING)).code
    else:
        value = emitter.typed(nodes[0])
        given = nodes[1].source if type(nodes[1]) is ir.Spread else nodes[1]
        static = emitter.types[given]
        message = positioned(
            emitter, place, Typed(emitter.given(given, static), static)
        ).code
    if value.type.is_dynamic:
        static = emitter.types[nodes[0]]
        value = Typed(emitter.convert(value, static), static)
    code = emitter.support("ensure", value.code, message)
    return Typed(code, value.type.only(~FALSY), False)


def computed_require(emitter: Spelling, node: ir.Call) -> Packed | None:
    """Such a name may well be missing, and the error then starts with this place."""
    member, nodes, _ = emitter.types.library_calls[node]
    if member.name != "require" or len(nodes) != 1:
        return None
    if type(nodes[0]) in (ir.Constant, ir.Spread):
        return None
    place = place_at(emitter, node.site.line)
    code = emitter.support("require_at", place, emitter.value(nodes[0]))
    return Packed(code, DYNAMIC_VALUES, "results")


def guarded(emitter: Spelling, node: ir.Call, results: Packed) -> Packed:
    """Those of a call of the runtime's library, which may hold an error's message."""
    name = emitter.types.library_calls[node].member.name
    if node in emitter.types.control.tracing and type(results.code) is ast.Call:
        arguments = results.code.args
        arguments[1] = emitter.support("tracing", arguments[1])
    if name not in PROTECTING or node in emitter.types.control.unread:
        return results
    return results._replace(code=emitter.support("checked", results.code))


FORMS: Final[dict[str, Form]] = {"assert": _assert, "error": _error}
STATEMENT_FORMS: Final[dict[str, StatementForm]] = {"error": _error_statement}
