"""Typing rules for `string.find`, `match`, `gmatch` and `gsub`.

A call that `re` can't serve goes to Lua's own matcher: through a typed helper if its
results are strings of a known number, or else as in exact code.
"""

from __future__ import annotations

from typing import Final

from intopy.languages.lua.inferred.patterns import Pattern, is_plain_search, pattern_of
from intopy.languages.lua.inferred.structures import Signature, Use
from intopy.languages.lua.inferred.types import (
    A_LENGTH,
    A_NIL,
    A_POSITION,
    A_STRING,
    DYNAMIC,
    SCALAR,
    Type,
    Values,
    values_of,
)
from intopy.languages.lua.ir import nodes as ir
from intopy.languages.lua.ir.walking import subexpressions
from intopy.languages.lua.porting.inference.library.calls import Call, Rule
from intopy.languages.lua.porting.inference.library.text.strings import (
    leave_exact,
    takes,
    unless_missing,
)
from intopy.languages.lua.porting.inference.rules import functions, tables
from intopy.languages.lua.porting.record.summaries import SeenResults
from intopy.languages.lua.types.lattice import (
    ANY_KIND,
    BOOLEAN,
    FLOAT,
    FUNCTION,
    INTEGER,
    NIL,
    NUMBER,
    STRING,
    TABLE,
)

_A_CAPTURE: Final = Type(STRING | INTEGER, 1)


def _pattern(call: Call, may_anchor: bool = True) -> Pattern | None:
    pattern = pattern_of(call.nodes[1], may_anchor) if len(call.nodes) > 1 else None
    if pattern and not pattern.source.isascii():
        call.walker.typing.needs_bytes = True
    return pattern


def _captures(pattern: Pattern) -> list[Type]:
    return [
        A_POSITION if it in pattern.positions else A_STRING for it in pattern.groups
    ]


def _found(call: Call, *results: Type) -> Values:
    """Only a search that succeeded in every run is trusted to."""
    seen = call.walker.record.value(call.node)
    if seen.has_nil or not seen.kinds:
        call.walker.typing.optional.add(call.node)
    return unless_missing(call, *results)


def _wanted(call: Call) -> int:
    """How many of its results are used, or 0 if all may be."""
    typing = call.walker.typing
    return 1 if call.node in typing.truncated else typing.unpacked.get(call.node, 0)


def _suits_a_helper(call: Call, pattern: Pattern | None, *last: int) -> bool:
    """Whether Lua's matcher must serve it, with typed arguments."""
    types = call.types or ()
    if pattern and pattern.is_regular or not 2 <= len(types) <= 2 + len(last):
        return False
    if any(each.kinds & ~kinds for each, kinds in zip(types[2:], last, strict=False)):
        return False
    strings = call._replace(nodes=call.nodes[:2], arguments=values_of(*types[:2]))
    call.walker.typing.needs_bytes = True
    return takes(strings, STRING, STRING)


def _captures_text(call: Call, pattern: Pattern | None) -> bool:
    """Whether no literal part of its pattern captures a position."""
    if pattern is not None:
        return not pattern.positions
    return not any("()" in str(it.constant) for it in subexpressions(call.nodes[1:2]))


def _has_integers(seen: SeenResults) -> bool:
    return any(seen.at(n).kinds & INTEGER for n in range(seen.most))


def _find(call: Call) -> Values | None:
    if call.types is None or len(call.types) < 2:
        return None
    has_literal_flag = all(type(each) is ir.Constant for each in call.nodes[3:])
    is_typed = has_literal_flag and takes(
        call, STRING, STRING, NUMBER, SCALAR, optional=2
    )
    if is_plain_search(call.nodes):
        if not is_typed:
            leave_exact(call)
        return _found(call, A_POSITION, A_LENGTH)
    pattern = _pattern(call) if has_literal_flag else None
    if _wanted(call) in (1, 2) and _suits_a_helper(call, pattern, INTEGER | NIL):
        return values_of(A_POSITION.optional(), A_LENGTH.optional())
    if not (is_typed and pattern and pattern.is_regular):
        leave_exact(call)
    if pattern is None:
        return Values((A_POSITION.optional(), A_LENGTH.optional()), 1, _A_CAPTURE)
    captures = _captures(pattern) if pattern.groups[0] else []
    return _found(call, A_POSITION, A_LENGTH, *captures)


def _match(call: Call) -> Values | None:
    pattern, seen = _pattern(call), call.walker.record.results(call.node)
    if (
        _wanted(call)
        and not (seen and _has_integers(seen))
        and _suits_a_helper(call, pattern, INTEGER | NIL)
        and _captures_text(call, pattern)
    ):
        return values_of(*[A_STRING.optional()] * _wanted(call))
    if pattern is None:
        if seen is None or _has_integers(seen):
            return None
        leave_exact(call)
        return Values((A_STRING.optional(),), 1, A_STRING)
    if not (pattern.is_regular and takes(call, STRING, STRING, NUMBER, optional=1)):
        leave_exact(call)
    if pattern.always_matches and call.arguments.length == 2:
        return values_of(*_captures(pattern))
    return _found(call, *_captures(pattern))


def _gmatch(call: Call) -> Values | None:
    """The iterator itself has no typed form, so only a `for` may take it."""
    pattern = _pattern(call, False)
    is_typed = pattern and pattern.is_regular and takes(call, STRING, STRING)
    is_typed = is_typed or _gives_one_string(call, pattern)
    return (
        values_of(DYNAMIC) if is_typed and call.node in call.walker.iterated else None
    )


def _gives_one_string(call: Call, pattern: Pattern | None) -> bool:
    return (
        call.walker.typing.unpacked.get(call.node) == 1
        and _suits_a_helper(call, pattern)
        and _captures_text(call, pattern)
    )


def _each_match(call: Call) -> Values | None:
    pattern = _pattern(call, False)
    if _gives_one_string(call, pattern):
        return values_of(A_STRING)
    return values_of(*_captures(pattern)) if pattern else None


def _gsub(call: Call) -> Values:
    pattern = _pattern(call)
    if not _replaces_by_helper(call, pattern) and not (
        pattern
        and pattern.is_regular
        and takes(call, STRING, STRING, STRING | TABLE | FUNCTION, INTEGER, optional=1)
        and _replaces(call, pattern, call.arguments.at(2).truthy())
    ):
        leave_exact(call)
    return values_of(A_STRING, A_LENGTH)


def _replaces_by_helper(call: Call, pattern: Pattern | None) -> bool:
    if len(call.nodes) != 3 or not _suits_a_helper(call, pattern, FUNCTION):
        return False
    signature = call.arguments.at(2).signature
    if signature is None or not _captures_text(call, pattern):
        return signature is None
    # Only a literal tells how many captures there are.
    known = len(pattern.groups) if pattern else 1
    other = A_NIL if pattern else A_STRING.optional()
    count = len(signature.parameters)
    captures = [A_STRING if at < known else other for at in range(count)]
    return _calls_back(call, captures, signature, STRING | NIL)


def _replaces(call: Call, pattern: Pattern, replacement: Type) -> bool:
    # A port's helper shows a float as Lua 5.4 does.
    shown = ANY_KIND if call.walker.version.shows_floats_as_usual else ~FLOAT
    if replacement.kinds == FUNCTION and replacement.signature:
        return _calls_back(
            call, _captures(pattern), replacement.signature, SCALAR & shown
        )
    if shape := tables.typed_shape(replacement):
        call.walker.use(shape, Use.READ | tables.MAP)
        if Use.DEFAULTED in shape.uses:
            return False
        kinds = (STRING | NUMBER | BOOLEAN) & shown
        return not (pattern.positions or shape.find().item.type.kinds & ~kinds)
    return replacement.is_never or replacement.kinds == STRING


def _calls_back(
    call: Call, captures: list[Type], signature: Signature, kinds: int
) -> bool:
    """Whether Python can call the function, which must give one of these kinds."""
    walker = call.walker
    is_reachable = walker.state.is_reachable
    results = functions.invoke(walker, call.node, signature, values_of(*captures))
    # There may be no match, and what the function returns is not what `gsub` does.
    walker.state.is_reachable = is_reachable
    del walker.typing.callees[call.node]
    signature = signature.find()
    # Only `substitute` takes a function with no result, and mypy lets it.
    signature.is_used |= results.length != 0 and not results.is_never or kinds != SCALAR
    walker.wants_nil(results.at(0))
    return not (
        signature.is_dynamic
        or signature.has_dynamic_results
        or signature.rest
        or len(signature.parameters) > len(captures)
        or any(each.declared.type.is_dynamic for each in signature.parameters)
        or results.at(0).kinds & ~kinds
        or kinds != SCALAR
        and len(results.items) > 1
    )


RULES: Final[dict[str, Rule]] = {
    "string.find": _find,
    "string.gmatch": _gmatch,
    "string.gsub": _gsub,
    "string.match": _match,
}
LOOP_RULES: Final[dict[str, Rule]] = {"string.gmatch": _each_match}
