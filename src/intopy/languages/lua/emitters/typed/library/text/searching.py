"""The forms of `string.find`, `match` and `gmatch`."""

from __future__ import annotations

import ast
from collections.abc import Callable
from typing import Final

from intopy.emit import build, conditions
from intopy.emit.build import offset
from intopy.languages.lua.emitters.typed.context import Packed, Spelling, Typed, copy_of
from intopy.languages.lua.emitters.typed.library.calls import (
    Call,
    Form,
    LoopForm,
    TestForm,
)
from intopy.languages.lua.emitters.typed.library.text import (
    lua_patterns,
    regexes,
    strings,
)
from intopy.languages.lua.emitters.typed.values import text
from intopy.languages.lua.inferred.patterns import Pattern, is_plain_search, pattern_of
from intopy.languages.lua.inferred.types import A_STRING, AN_INTEGER, Type, values_of
from intopy.runtime.lua.patterns.items import EVERY_BYTE, Item

# The most captures that are listed one by one, where `groups()` would do.
_FEW: Final = 2


def pattern_in(call: Call, may_anchor: bool = True) -> Pattern:
    pattern = pattern_of(call.nodes[1], may_anchor)
    assert pattern is not None
    # Any other way to match a character beyond ASCII gives what its bytes would.
    if pattern.positions or any(
        it.members >> 128 and it.kind in ("one", "?") for it in pattern.items
    ):
        strings.count_characters(call)
    return pattern


def captures(pattern: Pattern, found: ast.expr) -> list[ast.expr]:
    return [
        (
            offset(build.method_call(copy_of(found), "end", ast.Constant(group)), 1)
            if group in pattern.positions
            else build.subscript(copy_of(found), ast.Constant(group))
        )
        for group in pattern.groups
    ]


def for_each_match(emitter: Spelling, body: Callable[[str], ast.expr]) -> ast.Lambda:
    name = emitter.shared_name("match")
    return ast.Lambda(build.parameters([ast.arg(name)]), body(name))


def _types(pattern: Pattern) -> list[Type]:
    return [
        AN_INTEGER if it in pattern.positions else A_STRING for it in pattern.groups
    ]


def _packed(code: ast.expr, types: list[Type], is_evident: bool = True) -> Packed:
    form: Final = "one" if len(types) == 1 else "tuple"
    return Packed(code, values_of(*types), form, is_evident)


def _listed(codes: list[ast.expr]) -> ast.expr:
    return codes[0] if len(codes) == 1 else build.tuple_of(codes)


def _unless(is_missing: ast.expr, code: ast.expr, types: list[Type]) -> Packed:
    nothing = _listed([ast.Constant(None) for _ in types])
    optional = [each.optional() for each in types]
    return _packed(ast.IfExp(is_missing, nothing, code), optional)


def _has_start(call: Call) -> bool:
    return len(call.nodes) > 2 and call.nodes[2].constant != 1


def _search(call: Call, pattern: Pattern) -> ast.expr:
    regex = regexes.compiled(call, pattern)
    search = build.attribute(regex, "match" if pattern.is_anchored else "search")
    subject = strings.string(call, 0)
    if not _has_start(call):
        return build.call(search, subject)
    strings.count_characters(call)
    start = strings.integer(call, 2)
    # `re` would find an empty match from beyond the end.
    if pattern.may_be_empty or strings.bounds(call, 2).low < 0:
        return call.emitter.support("search_from", search, subject, start)
    return build.call(search, subject, offset(start, -1))


def _values(pattern: Pattern, found: ast.expr, has_span: bool) -> list[ast.expr]:
    span = [
        offset(build.method_call(copy_of(found), "start"), 1),
        build.method_call(copy_of(found), "end"),
    ]
    return span * has_span + captures(pattern, found)


def _results(call: Call, pattern: Pattern, has_span: bool) -> Packed:
    emitter, search = call.emitter, _search(call, pattern)
    types = _types(pattern) if pattern.groups[0] or not has_span else []
    types = ([AN_INTEGER] * 2 * has_span + types)[: call.wanted]
    # mypy doesn't know how many `groups` gives, so they must go straight to variables.
    may_group = not (has_span or pattern.positions or call.wanted is None)
    if call.node in emitter.types.optional:
        name = emitter.shared_name("found")
        found, saved = build.name(name), ast.NamedExpr(build.target(name), search)
        given = _listed(_values(pattern, found, has_span)[: len(types)])
        if may_group and len(types) > _FEW:
            given, types = build.method_call(found, "groups"), _types(pattern)
        return _unless(conditions.is_none(saved), given, types)
    sure: ast.expr = emitter.support("present", search)
    if may_group and len(types) > 1:
        return _packed(build.method_call(sure, "groups"), _types(pattern))
    others: list[ast.expr] = []
    if len(types) > 1:
        name = emitter.shared_name("matched")
        sure = ast.NamedExpr(build.target(name), sure)
        others = _values(pattern, build.name(name), has_span)[1 : len(types)]
    return _packed(_listed([_values(pattern, sure, has_span)[0], *others]), types)


def _match(call: Call) -> Packed:
    if lua_patterns.are_needed(call):
        return lua_patterns.match(call)
    pattern = pattern_in(call)
    match pattern.items:
        case [Item("*", left), Item("open"), middle, Item("close"), right, Item("end")]:
            is_trim = (middle, right) == (Item("-", EVERY_BYTE), Item("*", left))
            stripped = regexes.few_characters(left)
            if is_trim and stripped and len(call.nodes) == 2:
                code = build.method_call(strings.string(call, 0), "strip", stripped)
                return _packed(code, [A_STRING])
    return _results(call, pattern, False)


def if_found(call: Call) -> tuple[ast.expr, Typed] | None:
    """For `string.match` with a default: whether it fails, and its first result."""
    if call.name != "string.match" or call.node not in call.emitter.types.optional:
        return None
    if lua_patterns.are_needed(call):
        return None
    pattern, name = pattern_in(call), call.emitter.shared_name("found")
    saved = ast.NamedExpr(build.target(name), _search(call, pattern))
    first = Typed(captures(pattern, build.name(name))[0], _types(pattern)[0])
    return conditions.is_none(saved), first


def _find(call: Call) -> Packed:
    strings.count_characters(call)
    if not is_plain_search(call.nodes):
        if lua_patterns.are_needed(call):
            return lua_patterns.find(call)
        return _results(call, pattern_in(call), True)
    emitter, is_optional = call.emitter, call.node in call.emitter.types.optional
    found, wanted = _find_text(
        call, "find" if is_optional else "index", call.wanted != 1
    )
    if call.wanted == 1:
        position = offset(found, 1)
        if not is_optional:
            return _packed(position, [AN_INTEGER])
        code = build.boolean_chain(build.OR, position, ast.Constant(None))
        return _packed(code, [AN_INTEGER.optional()])
    saved, start = emitter.twice(found, "start")
    end: ast.expr = ast.BinOp(start, ast.Add(), emitter.python("len", wanted))
    if isinstance(literal := call.nodes[1].constant, str) and literal.isascii():
        end = offset(start, len(literal))
    if not is_optional:
        return _packed(build.tuple_of([offset(saved, 1), end]), [AN_INTEGER] * 2)
    is_missing = build.compare(saved, ast.Lt(), ast.Constant(0))
    span = build.tuple_of([offset(copy_of(start), 1), end])
    return _unless(is_missing, span, [AN_INTEGER] * 2)


def _find_text(call: Call, name: str, keeps: bool) -> tuple[ast.expr, ast.expr]:
    """A call of a method of `str`, and if it is kept, the text that it looks for."""
    emitter, subject = call.emitter, strings.string(call, 0)
    wanted = again = strings.string(call, 1)
    if keeps:
        wanted, again = emitter.twice(wanted, "wanted")
    if not _has_start(call):
        return build.method_call(subject, name, wanted), again
    start = strings.integer(call, 2)
    if strings.bounds(call, 2).low > 0:
        return build.method_call(subject, name, wanted, offset(start, -1)), again
    subject, same = emitter.twice(subject, "text")
    return (
        build.method_call(
            subject, name, wanted, emitter.support("start_of", same, start)
        ),
        again,
    )


def _is_found(call: Call) -> ast.expr:
    emitter = call.emitter
    if call.name == "string.find" and is_plain_search(call.nodes):
        if _has_start(call) or emitter.runs_code(*call.nodes):
            found, _ = _find_text(call, "find", False)
            return build.compare(found, ast.NotEq(), build.constant(-1))
        return build.compare(strings.string(call, 1), ast.In(), strings.string(call, 0))
    if lua_patterns.are_needed(call):
        return conditions.is_not_none(lua_patterns.first_result(call))
    pattern = pattern_in(call)
    is_simple = (
        not _has_start(call) or pattern.is_anchored and strings.bounds(call, 2).low > 0
    )
    if pattern.text is None or not is_simple:
        return conditions.is_not_none(_search(call, pattern))
    wanted, subject = text.constant_text(emitter, pattern.text), strings.string(call, 0)
    if pattern.is_anchored:
        start = [offset(strings.integer(call, 2), -1)] if _has_start(call) else []
        return build.method_call(subject, "startswith", wanted, *start)
    return build.compare(wanted, ast.In(), subject)


def _each_match(call: Call) -> Packed:
    if lua_patterns.are_needed(call, False):
        return lua_patterns.each_match(call)
    emitter, pattern = call.emitter, pattern_in(call, False)
    subject, types = strings.string(call, 0), _types(pattern)
    if pattern.items == [Item("one", EVERY_BYTE)]:
        return _packed(subject, types)
    regex = regexes.compiled(call, pattern)
    if not (pattern.may_be_empty or pattern.positions):
        return _packed(build.method_call(regex, "findall", subject), types, False)
    row = for_each_match(
        emitter, lambda name: _listed(captures(pattern, build.name(name)))
    )
    matches = emitter.support("each_match", regex, subject)
    return _packed(emitter.python("map", row, matches), types)


FORMS: Final[dict[str, Form]] = {"string.find": _find, "string.match": _match}
LOOP_FORMS: Final[dict[str, LoopForm]] = {"string.gmatch": _each_match}
TEST_FORMS: Final[dict[str, TestForm]] = dict.fromkeys(FORMS, _is_found)
