"""The commonest uses of library functions, as Python's own operations."""

from __future__ import annotations

import ast
from collections.abc import Callable
from typing import Final, TypeAlias

from intopy.emit import build
from intopy.languages.lua.optimiser import calls, expressions
from intopy.languages.lua.optimiser.context import (
    LARGE_FLOAT,
    Optimiser,
    Term,
    all_of,
    is_not_nil,
    when,
)
from intopy.languages.lua.types.lattice import (
    FLOAT,
    INTEGER,
    MAX_INTEGER,
    NUMBER,
    STRING,
)

# Tests on the arguments, which are atoms, and the one result that they ensure.
Shortcut: TypeAlias = tuple[list[ast.expr], ast.expr] | None

STRING_METHODS: Final = frozenset(
    {"byte", "find", "format", "gmatch", "gsub", "len", "lower", "match", "rep"}
    | {"reverse", "sub", "upper", "pack", "unpack"}
)


def can_expand(member: str) -> bool:
    return member in _SHORTCUTS or member in ("select", "table.insert", "assert")


def shortcut(
    optimiser: Optimiser, member: str, arguments: list[Term], use: str
) -> Shortcut:
    if arguments and type(rest := arguments[-1].node) is ast.Starred:
        if member == "select" and len(arguments) == 2:
            return _select(optimiser, arguments[0], rest.value, use)
        return None
    if member == "assert" and arguments and type(arguments[0].node) is ast.Name:
        value = arguments[0].node
        is_not_false = build.compare(value, ast.IsNot(), optimiser.runtime("false"))
        is_alone = len(arguments) == 1 or use in ("first", "nothing")
        return ([is_not_nil(value), is_not_false], value) if is_alone else None
    counts, expand = _SHORTCUTS.get(member, ((), None))
    return (
        expand(optimiser, member, arguments)
        if expand and len(arguments) in counts
        else None
    )


def _above(term: Term, bound: int) -> list[ast.expr]:
    if term.type.kinds == INTEGER and term.type.low > bound:
        return []
    return [build.compare(term.node, ast.Gt(), build.constant(bound))]


def _less_one(term: Term) -> ast.expr:
    return ast.BinOp(term.node, ast.Sub(), ast.Constant(1))


def _length(node: ast.expr) -> ast.expr:
    return build.call(build.name("len"), node)


def _select(
    optimiser: Optimiser, selector: Term, values: ast.expr, use: str
) -> Shortcut:
    if type(selector.node) is ast.Constant and selector.node.value == "#":
        return [], _length(values)
    if use != "first":
        return None
    tests = [*optimiser.guards(INTEGER, selector), *_above(selector, 0)]
    tests.append(build.compare(selector.node, ast.LtE(), _length(values)))
    return tests, build.subscript(values, _less_one(selector))


def _rounded(optimiser: Optimiser, member: str, arguments: list[Term]) -> Shortcut:
    number = arguments[0]
    if number.guess == INTEGER:
        return optimiser.guards(INTEGER, number), number.node
    limits = [number.node, ast.Constant(LARGE_FLOAT)]
    fits = ast.Compare(build.constant(-LARGE_FLOAT), [ast.Lt(), ast.Lt()], limits)
    rounded = build.call(optimiser.inline(member.removeprefix("math.")), number.node)
    return [*optimiser.guards(FLOAT, number), fits], rounded


def _real_function(
    optimiser: Optimiser, member: str, arguments: list[Term]
) -> Shortcut:
    number = arguments[0]
    tests = [] if number.type.is_only(NUMBER) else optimiser.guards(FLOAT, number)
    if member == "math.sqrt":
        tests.append(build.compare(number.node, ast.GtE(), ast.Constant(0.0)))
    else:
        limits = [number.node, ast.Constant(LARGE_FLOAT)]
        tests.append(
            ast.Compare(build.constant(-LARGE_FLOAT), [ast.Lt(), ast.Lt()], limits)
        )
    return tests, build.call(
        optimiser.inline(member.removeprefix("math.")), number.node
    )


def _are_numbers(optimiser: Optimiser, arguments: list[Term]) -> list[ast.expr]:
    tests: list[ast.expr] = []
    for number in arguments:
        if not number.type.is_only(NUMBER):
            kinds = (FLOAT, INTEGER) if number.guess == FLOAT else (INTEGER, FLOAT)
            either = [test for kind in kinds for test in optimiser.guards(kind, number)]
            tests.append(ast.BoolOp(ast.Or(), either))
    return tests


def _absolute(optimiser: Optimiser, member: str, arguments: list[Term]) -> Shortcut:
    number = arguments[0]
    tests = _are_numbers(optimiser, arguments)
    if number.type.may_be(INTEGER):
        bound = -LARGE_FLOAT if number.guess == FLOAT else -MAX_INTEGER
        tests.append(build.compare(number.node, ast.Gt(), build.constant(bound)))
    return tests, build.call(optimiser.inline("abs"), number.node)


def _extreme(optimiser: Optimiser, member: str, arguments: list[Term]) -> Shortcut:
    best = arguments[0].node
    for other in arguments[1:]:
        first, again = optimiser.share(Term(best))
        beats = build.compare(
            first, ast.Lt() if member == "math.max" else ast.Gt(), other.node
        )
        best = ast.IfExp(beats, other.node, again)
    return _are_numbers(optimiser, arguments), best


def _sub(optimiser: Optimiser, member: str, arguments: list[Term]) -> Shortcut:
    text, start, *rest = arguments
    if start.type.high <= 0 or (rest and rest[0].type.high < 0):
        return None
    is_one = bool(rest) and ast.dump(rest[0].node) == ast.dump(start.node)
    tests = [
        *optimiser.guards(STRING, text),
        *optimiser.guards(INTEGER, start),
        *_above(start, 0),
    ]
    if is_one:
        tests.append(build.compare(start.node, ast.LtE(), _length(text.node)))
        return tests, build.subscript(text.node, _less_one(start))
    if rest:
        tests += [*optimiser.guards(INTEGER, rest[0]), *_above(rest[0], -1)]
    bounds = ast.Slice(_less_one(start), rest[0].node if rest else None, None)
    return tests, build.subscript(text.node, bounds)


def _byte(optimiser: Optimiser, member: str, arguments: list[Term]) -> Shortcut:
    text = arguments[0]
    if len(arguments) == 1:
        character = build.subscript(text.node, ast.Constant(0))
        found: Shortcut = [*optimiser.guards(STRING, text), text.node], character
    else:
        found = _sub(optimiser, member, [text, arguments[1], arguments[1]])
    return found and (found[0], build.call(optimiser.inline("ord"), found[1]))


def _rep(optimiser: Optimiser, member: str, arguments: list[Term]) -> Shortcut:
    """Only padding, which is too short to matter to any limit on size."""
    text, count = arguments
    if type(text.node) is not ast.Constant or len(str(text.node.value)) > 4:
        return None
    tests = [*optimiser.guards(STRING, text), *optimiser.guards(INTEGER, count)]
    tests.append(build.compare(count.node, ast.Lt(), ast.Constant(256)))
    return tests, ast.BinOp(text.node, ast.Mult(), count.node)


def _type(optimiser: Optimiser, member: str, arguments: list[Term]) -> Shortcut:
    value = arguments[0].node
    get = build.attribute(optimiser.inline("TYPE_NAMES"), "get")
    found = build.call(get, build.call(optimiser.inline("type"), value))
    is_table = all_of([optimiser.is_table(value), ast.Constant("table")])
    first, again = optimiser.share(Term(ast.BoolOp(ast.Or(), [found, is_table])))
    return [first], again


def _len(optimiser: Optimiser, member: str, arguments: list[Term]) -> Shortcut:
    return optimiser.guards(STRING, arguments[0]), _length(arguments[0].node)


def _char(optimiser: Optimiser, member: str, arguments: list[Term]) -> Shortcut:
    code = arguments[0]
    is_byte = ast.Compare(
        ast.Constant(0), [ast.LtE(), ast.Lt()], [code.node, ast.Constant(256)]
    )
    return [*optimiser.guards(INTEGER, code), is_byte], build.call(
        optimiser.inline("chr"), code.node
    )


_SHORTCUTS: Final[
    dict[str, tuple[tuple[int, ...], Callable[[Optimiser, str, list[Term]], Shortcut]]]
] = {
    **dict.fromkeys(("math.floor", "math.ceil"), ((1,), _rounded)),
    **dict.fromkeys(("math.sqrt", "math.sin", "math.cos"), ((1,), _real_function)),
    **dict.fromkeys(("math.min", "math.max"), ((2, 3), _extreme)),
    "math.abs": ((1,), _absolute),
    "string.sub": ((2, 3), _sub),
    "string.byte": ((1, 2), _byte),
    "string.rep": ((2,), _rep),
    "type": ((1,), _type),
    "string.len": ((1,), _len),
    "string.char": ((1,), _char),
}


def type_test(optimiser: Optimiser, node: ast.Compare) -> ast.expr | None:
    """`type(value) == "name"`, without the name."""
    parts, name = calls.parts_of(optimiser, node.left), node.comparators[0]
    if parts is None or type(name) is not ast.Constant or name.value not in _TYPE_TESTS:
        return None
    function, arguments, _ = parts
    hints = optimiser.hints
    is_certain = hints.library.get(function) == "type"
    if not (is_certain or hints.likely_library.get(function) == "type"):
        return None
    if (
        len(arguments) != 1
        or type(arguments[0]) is ast.Starred
        or not isinstance(node.ops[0], (ast.Eq, ast.NotEq))
    ):
        return None
    callee, value = expressions.atoms(optimiser, [function, arguments[0]])
    test: ast.expr
    if name.value == "table":
        test = optimiser.is_table(value.node)
    elif name.value == "string":
        test = optimiser.has_class(value.node, "str")
    else:
        test = all_of(_are_numbers(optimiser, [Term(value.node, likely=value.likely)]))
    if type(node.ops[0]) is ast.NotEq:
        test = build.negation(test)
    if is_certain:
        return test
    assert type(node.left) is ast.Call
    node.left = optimiser.slow(
        calls.site_of(optimiser, node.left), "call", callee, value
    )
    return when(
        [build.compare(callee.node, ast.Is(), optimiser.member("type"))], test, node
    )


_TYPE_TESTS: Final = ("table", "string", "number")
