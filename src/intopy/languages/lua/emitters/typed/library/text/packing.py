"""`string.pack` and `unpack`, for literal layouts that `struct` has too."""

from __future__ import annotations

import ast
from itertools import groupby
from struct import Struct
from typing import Final

from intopy.emit import build
from intopy.emit.build import offset
from intopy.languages.lua.emitters.typed.context import Packed, Typed, copy_of
from intopy.languages.lua.emitters.typed.library.calls import Call, Form
from intopy.languages.lua.emitters.typed.library.text import strings
from intopy.languages.lua.emitters.typed.values import operators
from intopy.languages.lua.inferred.types import (
    A_NUMBER,
    A_STRING,
    AN_INTEGER,
    Type,
    Values,
    values_of,
)
from intopy.runtime.lua.library.strings.pack_layouts import as_struct, parse_layout


def _layout(call: Call) -> tuple[Struct | None, list[Type]]:
    layout = call.nodes[0].constant
    fields = parse_layout(layout) if isinstance(layout, str) else []
    kinds = [each.kind for each in fields if each.kind != "padding"]
    return as_struct(fields), [
        A_NUMBER if it == "float" else AN_INTEGER for it in kinds
    ]


def _format(layout: Struct) -> ast.Constant:
    """With a count for each long run of one code."""
    runs = ("".join(run) for _, run in groupby(layout.format))
    return ast.Constant("".join(f"{len(it)}{it[0]}" if it[2:] else it for it in runs))


def _pack(call: Call) -> Typed | None:
    emitter, (layout, types) = call.emitter, _layout(call)
    if layout is None:
        return None
    codes: list[ast.expr]
    if (items := strings.spread_integers(call, 1)) is not None:
        # Lua ignores any surplus.
        first = ast.Slice(None, ast.Constant(len(types)), None)
        codes = [build.starred(build.subscript(items, first))]
    elif len(types) == len(call.nodes) - 1:
        codes = [
            (
                strings.integer(call, at)
                if each == AN_INTEGER
                else operators.number(emitter, call.nodes[at]).code
            )
            for at, each in enumerate(types, 1)
        ]
    else:
        return None
    function = emitter.standard("struct", "pack")
    data = build.call(function, _format(layout), *codes)
    return Typed(build.method_call(data, "decode", ast.Constant("latin-1")), A_STRING)


def _window(call: Call, size: int) -> tuple[ast.expr, ast.expr]:
    """The part of the string that is read, and the position after it."""
    emitter, text = call.emitter, strings.string(call, 1)
    if len(call.nodes) == 2:
        first = ast.Slice(None, ast.Constant(size), None)
        return build.subscript(text, first), ast.Constant(size + 1)
    position = strings.integer(call, 2)
    if strings.bounds(call, 2).low > 0:
        base, shift = position, 0
        match position:
            case ast.BinOp(left, ast.Add(), ast.Constant(int(added))):
                base, shift = left, added
        saved, again = emitter.twice(base, "position")
        saved, shift = offset(saved, shift - 1), shift + size - 1
    else:
        text, same = emitter.twice(text, "data")
        saved, again = emitter.twice(
            emitter.support("start_of", same, position), "start"
        )
        shift = size
    part = build.subscript(text, ast.Slice(saved, offset(again, shift), None))
    return part, offset(copy_of(again), shift + 1)


def _unpack(call: Call) -> Typed | Packed | None:
    emitter, (layout, types), wanted = call.emitter, _layout(call), call.wanted
    # mypy knows nothing of what `struct` gives, so it must go to annotated variables.
    are_integers = all(each == AN_INTEGER for each in types)
    if layout is None or wanted is None and len(types) > 1 and not are_integers:
        return None
    is_unsure = len(call.nodes) > 2 and strings.bounds(call, 2).low <= 0
    if len(types) == 1 and len(call.nodes) > 2 and (is_unsure or wanted != 1):
        helper = "unpack_integer" if are_integers else "unpack_float"
        place = strings.string(call, 1), operators.number(emitter, call.nodes[2]).code
        code = emitter.support(helper, _format(layout), *place)
        return Packed(code, values_of(*types, AN_INTEGER), "tuple")
    part, following = _window(call, layout.size)
    data = build.method_call(part, "encode", ast.Constant("latin-1"))
    function = emitter.standard("struct", "unpack")
    values: ast.expr = build.call(function, _format(layout), data)
    if wanted == 1 or len(types) == 1:
        name = "int" if types[0] == AN_INTEGER else "float"
        first = emitter.python(name, build.subscript(values, ast.Constant(0)))
        if wanted == 1:
            return Typed(first, types[0])
        both = build.tuple_of([first, following])
        return Packed(both, values_of(*types, AN_INTEGER), "tuple")
    if wanted is None:
        values = emitter.python("map", emitter.builtin("int"), values)
        count = len(types) + 1
        every = Values((AN_INTEGER,) * count, count, AN_INTEGER)
        return Packed(build.tuple_of([build.starred(values), following]), every, "rest")
    if wanted > len(types):
        values = build.tuple_of([build.starred(values), following])
        types.append(AN_INTEGER)
    return Packed(values, values_of(*types), "tuple", False)


FORMS: Final[dict[str, Form]] = {"string.pack": _pack, "string.unpack": _unpack}
