"""The rules of the `string` and `utf8` libraries."""

from __future__ import annotations

import ast
import re
from collections.abc import Sequence
from typing import Final

from intopy.analysis import ranges
from intopy.emit import build
from intopy.languages.lua.primitives.calls import (
    BadFormat,
    Call,
    Parameters,
    WrittenCall,
    count_only,
    one,
)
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
from intopy.languages.lua.types.constraint_graph import INTEGER_CELL, TypeCell
from intopy.languages.lua.types.lattice import (
    ANY_KIND,
    INTEGER,
    LENGTH,
    NIL,
    NUMBER,
    STRING,
    Results,
    Type,
)
from intopy.languages.lua.types.lists import ANY_VALUES, CellList, exactly, from_results

_NIL: Final = Type(NIL)
_BYTE: Final = Type(NIL | INTEGER, 0, 255)
_POSITION: Final = Type(NIL | INTEGER, 0, ranges.LONGEST)
_MAX_CODE_POINT: Final = 2**31 - 1
# The kinds that each conversion of `string.format` takes.
_CONVERTED: Final = {
    **dict.fromkeys("cdiouxX", INTEGER),
    **dict.fromkeys("aAeEfFgG", NUMBER),
    **dict.fromkeys("pqs", ANY_KIND),
}


def _type_byte(call: Call) -> CellList | None:
    if call.values.exact_count() not in (1, 2):
        return None
    return from_results(Results(0, 1, (_BYTE,), _NIL))


def _capture(call: Call) -> Type:
    pattern = call.text(1)
    if pattern is not None and "()" not in pattern:
        return Type(NIL | STRING)
    return Type(NIL | STRING | INTEGER, 1, ranges.LONGEST)


def _type_find(call: Call) -> CellList:
    return from_results(Results(1, None, (_POSITION, _POSITION), _capture(call)))


def _type_match(call: Call) -> CellList:
    return from_results(Results(1, None, (), _capture(call)))


def _type_gmatch_loop(call: Call) -> CellList:
    return CellList((), TypeCell(_capture(call)), ANY_VALUES.size)


def _type_unpack(call: Call) -> CellList | None:
    """A layout of nothing but integers gives those, and then a position."""
    layout = call.text(0)
    if layout is None or layout.strip("<>=! bBhHiIlLjJT0123456789"):
        return None
    return exactly([INTEGER_CELL] * (sum(map(str.isalpha, layout)) + 1))


def _type_codes_loop(call: Call) -> CellList:
    return exactly([TypeCell(LENGTH), TypeCell(Type(INTEGER, 0, _MAX_CODE_POINT))])


def _format_parameters(
    declared: Parameters, call: WrittenCall
) -> Parameters | BadFormat:
    template = call.texts[0] if call.texts else None
    if template is None:
        return declared
    kinds = [STRING]
    for found in re.finditer(r"%[-+ #0-9.]*(.?)", template, re.DOTALL):
        if found[1] in _CONVERTED:
            kinds.append(_CONVERTED[found[1]])
        elif found[0] != "%%":
            return BadFormat(found[0])
    return Parameters(kinds, len(kinds))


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
        returns=Results(0, None, (), _BYTE),
        typing=_type_byte,
        inline=InlineForm(
            (1, 2), INTEGER | NIL, _byte, _may_count_from_start, "call_on_string"
        ),
    ),
    Member("string.char", inline=InlineForm((1,), STRING, _char)),
    Member("string.dump", parameters=count_only),
    Member("string.find", typing=_type_find),
    Member("string.format", exposes="nothing", parameters=_format_parameters),
    Member("string.gmatch", iteration="other", loop_typing=_type_gmatch_loop),
    Member("string.gsub", returns=Results(2, 2, (Type(STRING), LENGTH), _NIL)),
    Member("string.len", returns=one(LENGTH), inline=InlineForm((1,), INTEGER, _len)),
    Member("string.match", typing=_type_match),
    Member("string.pack", parameters=count_only),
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
    Member("string.unpack", typing=_type_unpack),
    Member(
        "utf8.codepoint",
        returns=Results(0, None, (), Type(NIL | INTEGER, 0, _MAX_CODE_POINT)),
    ),
    Member("utf8.codes", iteration="other", loop_typing=_type_codes_loop),
    Member("utf8.offset", returns=one(_POSITION)),
)
