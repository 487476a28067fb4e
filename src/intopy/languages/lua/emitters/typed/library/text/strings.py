"""The forms of the functions of `string` that take no pattern or format."""

from __future__ import annotations

import ast
from typing import Final

from intopy.emit import build
from intopy.emit.build import offset
from intopy.languages.lua.emitters.typed.context import Packed, Typed
from intopy.languages.lua.emitters.typed.library.calls import Call, Form
from intopy.languages.lua.emitters.typed.values import lists, operators
from intopy.languages.lua.inferred.types import A_STRING, AN_INTEGER, Type, Values
from intopy.languages.lua.ir import nodes as ir
from intopy.languages.lua.types.lattice import FLOAT, STRING


def bounds(call: Call, position: int) -> Type:
    """The range of an argument that is taken as an integer."""
    given = call.type_of(position)
    return AN_INTEGER if given.may_be(FLOAT) else given


def integer(call: Call, position: int) -> ast.expr:
    emitter, node = call.emitter, call.nodes[position]
    if call.type_of(position).may_be(FLOAT):
        helper = "whole" if emitter.version.has_integers else "truncate"
        return emitter.support(helper, operators.number(emitter, node).code)
    return _checked(call, operators.integer(emitter, node))


def string(call: Call, position: int) -> ast.expr:
    return _checked(call, call.used(position, STRING))


def _checked(call: Call, code: ast.expr) -> ast.expr:
    """A slice or an f-string would take None without complaint."""
    checks = call.emitter.checks.calls
    if code in checks:
        checks[code] = checks[code]._replace(is_essential=True)
    return code


def count_characters(call: Call) -> None:
    call.emitter.character_counts += call.emitter.types.has_text


def _is_repeated(call: Call) -> bool:
    """Whether the two positions are one variable."""
    match call.nodes[1:]:
        case [ir.Read(local=first), ir.Read(local=last)]:
            return first is last
    return False


def _slice(call: Call) -> ast.expr:
    count_characters(call)
    text, first, has_last = string(call, 0), bounds(call, 1), len(call.nodes) > 2
    last = bounds(call, 2) if has_last and call.nodes[2].constant != -1 else None
    if first.low < 0 <= first.high or last and last.low < 0 and last.high > -2:
        ends = [integer(call, at) for at in range(1, len(call.nodes))]
        return call.emitter.support("substring", text, *ends)
    start = None if call.nodes[1].constant in (0, 1) else integer(call, 1)
    if start and first.low >= 0:
        start = offset(start, -1)
        if first.low == 0 and not _is_repeated(call):
            start = call.emitter.python("max", start, ast.Constant(0))
    stop = integer(call, 2) if last else None
    if stop and last and last.high < 0:
        end = call.nodes[2].constant
        stop = build.constant(end + 1) if isinstance(end, int) else offset(stop, 1)
    return build.subscript(text, ast.Slice(start, stop, None))


def _sub(call: Call) -> Typed:
    return Typed(_slice(call), A_STRING)


def _byte(call: Call) -> Typed | Packed:
    emitter = call.emitter
    if len(call.nodes) == 3:
        data = build.method_call(_slice(call), "encode", ast.Constant("latin-1"))
        return Packed(emitter.python("tuple", data), Values((), 0, AN_INTEGER), "rest")
    text, has_position = string(call, 0), len(call.nodes) == 2
    position = integer(call, 1) if has_position else ast.Constant(1)
    is_positive = not has_position or bounds(call, 1).low > 0
    if call.node in emitter.types.optional or not (
        is_positive or bounds(call, 1).high < 0
    ):
        return Typed(emitter.support("byte_at", text, position), AN_INTEGER.optional())
    character = build.subscript(text, offset(position, -1) if is_positive else position)
    return Typed(emitter.python("ord", character), AN_INTEGER)


def spread_integers(call: Call, start: int) -> ast.expr | None:
    """A sequence of the arguments from a position on, if their number may vary."""
    last = call.nodes[-1] if call.nodes else None
    if (
        type(last) is not ir.Spread
        or call.emitter.types.lists[last.source].rest is None
    ):
        return None
    match codes := lists.fitted(call.emitter, call.nodes[start:], [], AN_INTEGER):
        case [ast.Starred(items)]:
            return items
    return ast.List(codes, build.LOAD)


def _char(call: Call) -> Typed:
    items = spread_integers(call, 0)
    if items is None:
        codes = [integer(call, at) for at in range(len(call.nodes))]
        if len(codes) == 1 and bounds(call, 0).high <= 255:
            return Typed(call.emitter.python("chr", *codes), A_STRING)
        items = ast.List(codes, build.LOAD)
    # Unlike `chr`, it raises beyond 255.
    data = call.emitter.python("bytes", items)
    return Typed(build.method_call(data, "decode", ast.Constant("latin-1")), A_STRING)


def _length(call: Call) -> Typed:
    count_characters(call)
    return Typed(call.emitter.python("len", string(call, 0)), AN_INTEGER)


def _change_case(call: Call) -> Typed:
    """As in Lua, the methods of `bytes` change only ASCII's letters."""
    changed = build.method_call(
        build.method_call(string(call, 0), "encode"), call.name.partition(".")[2]
    )
    return Typed(build.method_call(changed, "decode"), A_STRING)


def _repeat(call: Call) -> Typed | None:
    if len(call.nodes) == 2:
        return Typed(ast.BinOp(string(call, 0), ast.Mult(), integer(call, 1)), A_STRING)
    if not call.nodes[2].is_stable or call.emitter.runs_code(*call.nodes):
        return None
    copies = ast.BinOp(
        ast.List([string(call, 0)], build.LOAD), ast.Mult(), integer(call, 1)
    )
    return Typed(build.method_call(string(call, 2), "join", copies), A_STRING)


def _reverse(call: Call) -> Typed:
    backwards = ast.Slice(None, None, build.constant(-1))
    return Typed(build.subscript(string(call, 0), backwards), A_STRING)


FORMS: Final[dict[str, Form]] = {
    "string.byte": _byte,
    "string.char": _char,
    "string.len": _length,
    "string.lower": _change_case,
    "string.rep": _repeat,
    "string.reverse": _reverse,
    "string.sub": _sub,
    "string.upper": _change_case,
}
