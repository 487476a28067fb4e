"""The forms of `string.gsub`."""

from __future__ import annotations

import ast
import re
from typing import Final

from intopy.emit import build
from intopy.languages.lua.emitters.typed.context import Packed, Typed
from intopy.languages.lua.emitters.typed.library.calls import Call, Form
from intopy.languages.lua.emitters.typed.library.text import (
    lua_patterns,
    regexes,
    searching,
    strings,
)
from intopy.languages.lua.emitters.typed.values import text
from intopy.languages.lua.inferred.patterns import Pattern
from intopy.languages.lua.inferred.types import A_STRING, AN_INTEGER, values_of
from intopy.languages.lua.ir import linked
from intopy.languages.lua.ir import nodes as ir
from intopy.languages.lua.types.lattice import FUNCTION, STRING, TABLE
from intopy.runtime.lua.patterns.items import Item

_ESCAPE: Final = re.compile("(%.?)", re.DOTALL)


def _template(pattern: Pattern, replacement: str) -> str | None:
    """The same for `re`, unless it is malformed or shows a position."""
    parts = _ESCAPE.split(replacement.replace("\\", "\\\\"))
    groups = {"%0": 0, "%1": 0} | {f"%{group}": group for group in pattern.groups}
    for at in range(1, len(parts), 2):
        group = groups.get(parts[at])
        if parts[at] == "%%":
            parts[at] = "%"
        elif group is None or group in pattern.positions:
            return None
        else:
            is_clear = group and not parts[at + 1][:1].isdigit()
            parts[at] = f"\\{group}" if is_clear else f"\\g<{group}>"
    return "".join(parts)


def _is_fixed(node: ir.Expression) -> bool:
    """Whether it may be evaluated again for each match."""
    if type(node) is ir.Read or type(node) is linked.ModuleRead:
        return not node.local.variable.is_assigned
    return type(node) is ir.Closure


def _for_re(call: Call, pattern: Pattern) -> ast.expr | None:
    """A table or function as `re.sub` takes it, if it gives only strings."""
    emitter, given = call.emitter, call.type_of(2)
    shape, signature = given.shape, given.signature
    if not _is_fixed(call.nodes[2]) or given.kinds not in (TABLE, FUNCTION):
        return None
    if shape and shape.item.type.kinds == STRING:
        table = call.used(2, TABLE)
        return searching.for_each_match(
            emitter,
            lambda name: build.method_call(
                table,
                "get",
                searching.captures(pattern, build.name(name))[0],
                build.subscript(build.name(name), ast.Constant(0)),
            ),
        )
    results = signature.returns if signature else values_of()
    if results.length == 1 and results.at(0).kinds == STRING:
        function = call.used(2, FUNCTION)
        return searching.for_each_match(
            emitter,
            lambda name: build.call(
                function, *searching.captures(pattern, build.name(name))
            ),
        )
    return None


def _trimming(pattern: Pattern) -> tuple[str, ast.Constant | None]:
    """The method of `str` that removes what the pattern matches, and its argument."""
    match pattern.items:
        case [Item("*" | "+", members)] if pattern.is_anchored:
            return "lstrip", regexes.few_characters(members)
        case [Item("*" | "+", members), Item("end")] if not pattern.is_anchored:
            return "rstrip", regexes.few_characters(members)
    return "", None


def _gsub(call: Call) -> Typed | Packed | None:
    if lua_patterns.are_needed(call):
        return lua_patterns.replace(call)
    emitter, pattern = call.emitter, searching.pattern_in(call)
    given, literal = call.type_of(2), call.nodes[2].constant
    template = _template(pattern, literal) if isinstance(literal, str) else None
    shape = given.shape
    if given.may_be(STRING) and template is None:
        return None
    if shape and (shape.form != "dict" or shape.key.type.kinds != STRING):
        return None
    most = call.nodes[3].constant if len(call.nodes) > 3 else None
    limit: list[ast.expr] = (
        [ast.Constant(most)] if isinstance(most, int) and most > 0 else []
    )
    is_plain = len(call.nodes) == 3 + len(limit)
    subject = strings.string(call, 0)
    old = (
        pattern.text
        if is_plain and call.wanted == 1 and not pattern.is_anchored
        else ""
    )
    if old and isinstance(literal, str) and "%" not in literal.replace("%%", ""):
        pair = old, literal.replace("%%", "%")
        codes = [text.constant_text(emitter, each) for each in pair]
        return Typed(build.method_call(subject, "replace", *codes, *limit), A_STRING)
    name, stripped = _trimming(pattern)
    if stripped and literal == "" and is_plain and call.wanted == 1:
        return Typed(build.method_call(subject, name, stripped), A_STRING)

    regex = regexes.compiled(call, pattern, "^" * pattern.is_anchored)
    if pattern.may_be_empty:
        # `re` allows an empty match just after another match, and Lua doesn't.
        is_single = pattern.is_anchored or any(it.kind == "end" for it in pattern.items)
        is_plain, limit = is_plain and is_single, [ast.Constant(1)]
        strings.count_characters(call)
    replacement: ast.expr | None = None
    if template is not None:
        replacement = constant = text.constant_text(emitter, template)
        if "\\" in template and template.isascii() and template.isprintable():
            constant.kind = build.RAW
    elif is_plain:
        replacement = _for_re(call, pattern)
    code: ast.expr
    if is_plain and replacement is not None:
        name = "sub" if call.wanted == 1 else "subn"
        code = build.method_call(regex, name, replacement, subject, *limit)
        if call.wanted == 1:
            return Typed(code, A_STRING)
    else:
        replacement = replacement or call.used(2, TABLE | FUNCTION)
        counts = [strings.integer(call, 3)] if len(call.nodes) > 3 else []
        code = emitter.support("substitute", subject, regex, replacement, *counts)
        if pattern.positions:
            groups = build.tuple_of(map(ast.Constant, sorted(pattern.positions)))
            code.keywords.append(ast.keyword("positions", groups))
    return Packed(code, values_of(A_STRING, AN_INTEGER), "tuple")


FORMS: Final[dict[str, Form]] = {"string.gsub": _gsub}
