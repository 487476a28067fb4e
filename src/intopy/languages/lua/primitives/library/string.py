"""The rules of the `string` and `utf8` libraries."""

from __future__ import annotations

import ast
from collections.abc import Sequence
from typing import Final

from intopy.emit import build
from intopy.languages.lua.primitives.inlining import (
    Argument,
    Guarded,
    InlineForm,
    Inliner,
    Known,
    above,
    length_of,
    less_one,
)
from intopy.languages.lua.primitives.members import Member
from intopy.languages.lua.types.lattice import INTEGER, NIL, STRING


def _may_count_from_start(arguments: Sequence[Known]) -> bool:
    return all(position.type.high > 0 for position in arguments[1:])


def _sub(inliner: Inliner, arguments: Sequence[Argument]) -> Guarded:
    text, start, *rest = arguments
    guards = [
        *inliner.guards(STRING, text),
        *inliner.guards(INTEGER, start),
        *above(start, 0),
    ]
    if rest and rest[0] is start:
        guards.append(build.compare(start.code, ast.LtE(), length_of(text.code)))
        return Guarded(guards, build.subscript(text.code, less_one(start)))
    if rest:
        guards += [*inliner.guards(INTEGER, rest[0]), *above(rest[0], -1)]
    bounds = ast.Slice(less_one(start), rest[0].code if rest else None, None)
    return Guarded(guards, build.subscript(text.code, bounds))


def _byte(inliner: Inliner, arguments: Sequence[Argument]) -> Guarded:
    text = arguments[0]
    if len(arguments) == 1:
        guards = [*inliner.guards(STRING, text), text.code]
        character: ast.expr = build.subscript(text.code, ast.Constant(0))
    else:
        guards, character = _sub(inliner, [text, arguments[1], arguments[1]])
    return Guarded(guards, build.call(inliner.python("builtins", "ord"), character))


def _is_padding(arguments: Sequence[Known]) -> bool:
    """Such a result is too short to matter to any limit on size."""
    text = arguments[0].constant
    return text is not None and len(str(text)) <= 4


def _rep(inliner: Inliner, arguments: Sequence[Argument]) -> Guarded:
    text, count = arguments
    guards = [*inliner.guards(STRING, text), *inliner.guards(INTEGER, count)]
    guards.append(build.compare(count.code, ast.Lt(), ast.Constant(256)))
    return Guarded(guards, ast.BinOp(text.code, ast.Mult(), count.code))


def _len(inliner: Inliner, arguments: Sequence[Argument]) -> Guarded:
    return Guarded(inliner.guards(STRING, arguments[0]), length_of(arguments[0].code))


def _char(inliner: Inliner, arguments: Sequence[Argument]) -> Guarded:
    byte = arguments[0]
    is_byte = ast.Compare(
        ast.Constant(0), [ast.LtE(), ast.Lt()], [byte.code, ast.Constant(256)]
    )
    character = build.call(inliner.python("builtins", "chr"), byte.code)
    return Guarded([*inliner.guards(INTEGER, byte), is_byte], character)


MEMBERS: Final = (
    Member(
        "string.byte",
        inline=InlineForm(
            (1, 2), INTEGER | NIL, _byte, _may_count_from_start, "call_on_string"
        ),
    ),
    Member("string.char", inline=InlineForm((1,), STRING, _char)),
    Member("string.gmatch", iteration="other"),
    Member("string.len", inline=InlineForm((1,), INTEGER, _len)),
    Member(
        "string.rep",
        inline=InlineForm((2,), STRING, _rep, _is_padding, ends_speculation=True),
    ),
    Member(
        "string.sub",
        inline=InlineForm(
            (2, 3), STRING, _sub, _may_count_from_start, "call_on_string"
        ),
    ),
    Member("utf8.codes", iteration="other"),
)
