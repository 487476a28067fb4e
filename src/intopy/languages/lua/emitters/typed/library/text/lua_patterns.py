"""The forms of searches that Lua's own matcher must serve."""

from __future__ import annotations

import ast

from intopy.emit import build
from intopy.languages.lua.emitters.typed.context import Packed
from intopy.languages.lua.emitters.typed.library.calls import Call
from intopy.languages.lua.emitters.typed.library.text import strings
from intopy.languages.lua.inferred.patterns import pattern_of
from intopy.languages.lua.inferred.types import A_STRING, AN_INTEGER, values_of
from intopy.languages.lua.types.lattice import FUNCTION


def are_needed(call: Call, may_anchor: bool = True) -> bool:
    pattern = pattern_of(call.nodes[1], may_anchor)
    return pattern is None or not pattern.is_regular


def _operands(call: Call) -> list[ast.expr]:
    return [strings.string(call, 0), strings.string(call, 1)]


def _start(call: Call) -> list[ast.expr]:
    return [call.emitter.given(it, AN_INTEGER.optional()) for it in call.nodes[2:]]


def find(call: Call) -> Packed:
    code = call.emitter.support("find_pattern", *_operands(call), *_start(call))
    position = AN_INTEGER.optional()
    if call.wanted == 2:
        return Packed(code, values_of(position, position), "tuple")
    return Packed(build.subscript(code, ast.Constant(0)), values_of(position), "one")


def match(call: Call) -> Packed:
    emitter, count = call.emitter, call.wanted or 1
    codes = [*_operands(call), *_start(call)]
    values = values_of(*[A_STRING.optional()] * count)
    if count == 1:
        return Packed(emitter.support("match_pattern", *codes), values, "one")
    code = emitter.support("pattern_captures", ast.Constant(count), *codes)
    return Packed(code, values, "tuple")


def first_result(call: Call) -> ast.expr:
    form = find if call.name == "string.find" else match
    return form(call._replace(wanted=1)).code


def each_match(call: Call) -> Packed:
    code = call.emitter.support("each_capture", *_operands(call))
    return Packed(code, values_of(A_STRING), "one")


def replace(call: Call) -> Packed | None:
    signature = call.type_of(2).signature
    if signature is None:
        return None
    codes = [*_operands(call), call.used(2, FUNCTION)]
    if (count := len(signature.parameters)) != 1:
        codes.append(ast.Constant(count))
    code = call.emitter.support("replace_pattern", *codes)
    return Packed(code, values_of(A_STRING, AN_INTEGER), "tuple")
