"""The rules of the library's global functions."""

from __future__ import annotations

import ast
from collections.abc import Sequence
from typing import Final

from intopy.emit import build
from intopy.emit.conditions import all_of, any_of, is_not_none, is_same
from intopy.languages.lua.primitives.inlining import (
    Argument,
    Guarded,
    InlineForm,
    Inliner,
    above,
    length_of,
    less_one,
)
from intopy.languages.lua.primitives.members import Member
from intopy.languages.lua.types.lattice import ANY_KIND, INTEGER, STRING


def _assert(inliner: Inliner, arguments: Sequence[Argument]) -> Guarded:
    value = arguments[0].code
    is_not_false = is_same(value, inliner.runtime("false"), False)
    return Guarded([is_not_none(value), is_not_false], value)


def _select(inliner: Inliner, arguments: Sequence[Argument]) -> Guarded:
    selector, values = arguments[0], arguments[1].code
    if selector.constant == "#":
        return Guarded([], length_of(values))
    guards = [*inliner.guards(INTEGER, selector), *above(selector, 0)]
    guards.append(build.compare(selector.code, ast.LtE(), length_of(values)))
    return Guarded(guards, build.subscript(values, less_one(selector)))


def _type(inliner: Inliner, arguments: Sequence[Argument]) -> Guarded:
    value = arguments[0].code
    kind = build.call(inliner.python("builtins", "type"), value)
    found = build.call(inliner.support("name_of_class"), kind)
    is_table = all_of([inliner.is_table(value), ast.Constant("table")])
    first, again = inliner.share(any_of(found, is_table))
    return Guarded([first], again)


MEMBERS: Final = (
    Member(
        "assert",
        inline=InlineForm(
            range(1, 256),
            ANY_KIND,
            _assert,
            suits=lambda arguments: arguments[0].constant is None,
            ends_speculation=True,
            gives_first_only=lambda arguments: True,
        ),
    ),
    Member("ipairs", iteration="items"),
    Member("pairs", iteration="pairs"),
    Member(
        "select",
        inline=InlineForm(
            (2,),
            ANY_KIND,
            _select,
            gives_first_only=lambda arguments: arguments[0].constant != "#",
            takes_varargs=True,
        ),
    ),
    Member("type", inline=InlineForm((1,), STRING, _type, fallback="call_on_anything")),
)
