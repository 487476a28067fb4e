"""The commonest uses of library functions, as Python's own operations."""

from __future__ import annotations

import ast
from collections.abc import Callable
from functools import partial
from typing import Final, Literal, TypeAlias

from intopy.emit import build
from intopy.languages.lua.optimiser import attempts, calls, expressions
from intopy.languages.lua.optimiser.context import (
    LARGE_FLOAT,
    SMALL_INTEGER,
    Form,
    LibraryCall,
    Optimiser,
    Term,
)
from intopy.languages.lua.optimiser.pieces import (
    all_of,
    any_of,
    is_not_nil,
    is_same,
    opposite,
    usually,
    when,
)
from intopy.languages.lua.types.lattice import (
    ANY_KIND,
    FLOAT,
    INTEGER,
    NIL,
    NUMBER,
    STRING,
)

# Tests on the arguments, which are atoms, and the one result that they ensure.
Shortcut: TypeAlias = tuple[list[ast.expr], ast.expr]


def has_shortcut(optimiser: Optimiser, call: calls.Call) -> bool:
    if not call.member:
        return False
    is_method = optimiser.helper_name(call.function) == "method"
    count = len(call.arguments) + is_method
    last = call.arguments[-1] if call.arguments else None
    has_tuple = type(last) is ast.Starred and not calls.spread_results(
        optimiser, call.arguments
    )
    if call.member == "select":
        is_counted = count == 2 and _is_counting(call.arguments[0])
        return count == 2 and has_tuple and (is_counted or call.use == "first")
    if call.member == "assert" and call.use in ("first", "nothing"):
        return count > 0 and not has_tuple
    if has_tuple or count not in _SHORTCUTS.get(call.member, ((),))[0]:
        return False
    given = [optimiser.describe(each) for each in call.arguments]
    if is_method:
        assert type(call.function) is ast.Call
        given.insert(0, optimiser.describe(call.function.args[0]))
    if call.member == "string.rep":
        # Only padding, which is too short to matter to any limit on size.
        text = given[0].node
        return type(text) is ast.Constant and len(str(text.value)) <= 4
    is_text = call.member in ("string.sub", "string.byte")
    return not is_text or all(position.type.high > 0 for position in given[1:])


def result_kinds(member: str) -> int:
    if member in ("select", "assert"):
        return ANY_KIND
    if member in ("string.byte", "string.len"):
        return INTEGER | NIL
    if member.startswith("math."):
        return FLOAT if _SHORTCUTS[member][1] is _real_function else NUMBER
    return STRING


def _is_counting(selector: ast.expr) -> bool:
    return type(selector) is ast.Constant and selector.value == "#"


def waiting(optimiser: Optimiser, call: calls.Call) -> Term:
    function, sources = call.function, list(call.arguments)
    is_method = optimiser.helper_name(function) == "method"
    ending: Literal["", "results", "tuple"] = ""
    if sources and type(last := sources[-1]) is ast.Starred:
        results = calls.spread_results(optimiser, sources)
        sources[-1], ending = results or last.value, "results" if results else "tuple"
    if is_method:
        assert type(function) is ast.Call
        parts = expressions.operands(optimiser, function.args[:1])
        statements, given = optimiser.out.capture(
            partial(expressions.operands, optimiser, sources, True)
        )
        if statements:
            # The method is looked up before these.
            receiver = optimiser.save(parts[0])
            lookup = calls.string_method(optimiser, function, receiver)
            parts, is_method = [optimiser.save(Term(lookup)), receiver], False
            optimiser.out.statements += statements
        parts += given
    else:
        parts = expressions.operands(optimiser, [function, *sources], True)
    nodes = [optimiser.noted(part) for part in parts]
    arguments = nodes[1:]
    if ending == "results":
        arguments[-1] = build.call(optimiser.runtime("spread"), arguments[-1])
    if ending:
        arguments[-1] = build.starred(arguments[-1])
    if is_method:
        assert type(function) is ast.Call
        function.args[0] = nodes[0]
    node = calls.written(
        optimiser, call, function if is_method else nodes[0], arguments
    )
    callee = None if is_method or function in optimiser.hints.library else nodes[0]
    optimiser.shortcuts[node] = LibraryCall(
        call.member, callee, is_method, nodes[not is_method :], ending
    )
    form: Form = "last" if call.member in ("string.rep", "assert") else "pure"
    return expressions.waiting(optimiser, node, parts, form)


def _guarded(
    optimiser: Optimiser, call: LibraryCall
) -> tuple[list[ast.expr], list[ast.expr], ast.expr, list[Term]]:
    """Tests of the function, tests of the arguments, the result and the arguments."""
    member = optimiser.member(call.member)
    identity: list[ast.expr] = []
    if call.function is not None:
        function = attempts.fast(optimiser, call.function).node
        identity.append(build.compare(function, ast.Is(), member))
    elif call.is_method:
        name = call.member.removeprefix("string.")
        intact = optimiser.string_method(name)
        identity.append(build.compare(intact, ast.Is(), member))
    # Only an attempt, where nothing has effects, may read the function out of turn.
    if any(node in optimiser.pending for node in (call.function, *call.arguments)):
        optimiser.may_fail()
    sources = call.arguments
    is_repeated = len(sources) == 3 and _are_alike(sources[1], sources[2])
    arguments = attempts.atoms(optimiser, sources[: 2 if is_repeated else None])
    if is_repeated:
        arguments.append(arguments[1])
    if call.ending == "results" and sources[-1] not in optimiser.shortcuts:
        identity.append(optimiser.has_class(arguments[-1].node, "tuple", False))
    tests, value = _SHORTCUTS[call.member][1](optimiser, call.member, arguments)
    return identity, tests, value, arguments


def _are_alike(left: ast.expr, right: ast.expr) -> bool:
    return type(left) is type(right) and ast.dump(left) == ast.dump(right)


def fast(optimiser: Optimiser, node: ast.expr) -> ast.expr:
    """Inside an attempt that goes on."""
    call = optimiser.shortcuts[node]
    identity, tests, value, arguments = _guarded(optimiser, call)
    if identity:
        refusal = ast.Expr(optimiser.refusing("deoptimise"))
        optimiser.emit(ast.If(opposite(all_of(identity)), [refusal], []))
    if not tests:
        return value
    given = [optimiser.member(call.member), *(each.node for each in arguments)]
    if call.member.startswith("math.") and len(arguments) == 1:
        return usually(tests, value, optimiser.refusing("call_on_number", *given))
    if call.member == "type":
        return usually(tests, value, build.call(*given))
    gives_one = call.member == "string.sub" or (
        call.member == "string.byte" and optimiser.helper_name(node) == "call"
    )
    if gives_one and len(arguments) > 1:
        return usually(tests, value, optimiser.refusing("call_on_string", *given))
    return usually(tests, value, optimiser.refusing("deoptimise"))


def checked(optimiser: Optimiser, node: ast.expr) -> ast.expr:
    """In an attempt of its own, which other arguments leave without an exception."""
    statements, (identity, tests, value, _), failure = attempts.apart(
        optimiser, partial(_guarded, optimiser, optimiser.shortcuts[node])
    )
    if not failure:
        optimiser.out.statements += statements
        return when(identity + tests, value, node)
    result, unsure = build.name(optimiser.temporary()), optimiser.inline("POISON")
    statements.append(build.assign(result.id, usually(identity + tests, value, unsure)))
    optimiser.attempt(statements, failure, build.assign(result.id, unsure))
    is_unsure = is_same(result, unsure)
    optimiser.emit(ast.If(is_unsure, [build.assign(result.id, node)], []))
    return result


def leave_by(optimiser: Optimiser, node: ast.expr) -> None:
    """As a tail call."""
    statements, (identity, tests, value, _), failure = attempts.apart(
        optimiser, partial(_guarded, optimiser, optimiser.shortcuts[node])
    )
    statements.append(ast.If(all_of(identity + tests), [ast.Return(value)], []))
    if failure:
        # It tells the runtime that this attempt may give up without an exception.
        statements.append(ast.Expr(optimiser.inline("POISON")))
        optimiser.attempt(statements, failure, ast.Pass())
    else:
        optimiser.out.statements += statements
    optimiser.emit(ast.Return(node))


def _above(term: Term, bound: int) -> list[ast.expr]:
    if term.type.kinds == INTEGER and term.type.low > bound:
        return []
    return [build.compare(term.node, ast.Gt(), build.constant(bound))]


def _less_one(term: Term) -> ast.expr:
    return ast.BinOp(term.node, ast.Sub(), ast.Constant(1))


def _length(node: ast.expr) -> ast.expr:
    return build.call(build.name("len"), node)


def _assert(optimiser: Optimiser, member: str, arguments: list[Term]) -> Shortcut:
    value = optimiser.variable(arguments[0]).node
    is_not_false = is_same(value, optimiser.runtime("false"), False)
    return [is_not_nil(value), is_not_false], value


def _select(optimiser: Optimiser, member: str, arguments: list[Term]) -> Shortcut:
    selector, values = arguments[0], arguments[1].node
    if _is_counting(selector.node):
        return [], _length(values)
    tests = [*optimiser.guards(INTEGER, selector), *_above(selector, 0)]
    tests.append(build.compare(selector.node, ast.LtE(), _length(values)))
    return tests, build.subscript(values, _less_one(selector))


def _is_moderate(number: Term) -> list[ast.expr]:
    return [
        build.compare(number.node, ast.Lt(), ast.Constant(LARGE_FLOAT)),
        build.compare(number.node, ast.Gt(), build.constant(-LARGE_FLOAT)),
    ]


def _rounded(optimiser: Optimiser, member: str, arguments: list[Term]) -> Shortcut:
    number = arguments[0]
    if number.guess == INTEGER:
        return optimiser.guards(INTEGER, number), number.node
    rounded = build.call(optimiser.inline(member.removeprefix("math.")), number.node)
    return [*optimiser.guards(FLOAT, number), *_is_moderate(number)], rounded


def _real_function(
    optimiser: Optimiser, member: str, arguments: list[Term]
) -> Shortcut:
    number = arguments[0]
    tests = [] if number.type.is_only(NUMBER) else optimiser.guards(FLOAT, number)
    if member == "math.sqrt":
        tests.append(build.compare(number.node, ast.GtE(), ast.Constant(0.0)))
    else:
        tests += _is_moderate(number)
    return tests, build.call(
        optimiser.inline(member.removeprefix("math.")), number.node
    )


def _are_numbers(optimiser: Optimiser, arguments: list[Term]) -> list[ast.expr]:
    tests: list[ast.expr] = []
    for number in arguments:
        if not number.type.is_only(NUMBER):
            kinds = (FLOAT, INTEGER) if number.guess == FLOAT else (INTEGER, FLOAT)
            either = [test for kind in kinds for test in optimiser.guards(kind, number)]
            tests.append(any_of(*either))
    return tests


def _absolute(optimiser: Optimiser, member: str, arguments: list[Term]) -> Shortcut:
    number = arguments[0]
    value = build.call(optimiser.inline("abs"), number.node)
    if number.type.kinds == FLOAT:
        return [], value
    if number.type.is_only(NUMBER) and number.guess != FLOAT:
        return _above(number, -SMALL_INTEGER), value
    real = all_of(optimiser.guards(FLOAT, number))
    whole = all_of(
        [*optimiser.guards(INTEGER, number), *_above(number, -SMALL_INTEGER)]
    )
    return [
        any_of(real, whole) if number.guess == FLOAT else any_of(whole, real)
    ], value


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
    is_one = bool(rest) and rest[0] is start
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
    return found[0], build.call(optimiser.inline("ord"), found[1])


def _rep(optimiser: Optimiser, member: str, arguments: list[Term]) -> Shortcut:
    text, count = arguments
    tests = [*optimiser.guards(STRING, text), *optimiser.guards(INTEGER, count)]
    tests.append(build.compare(count.node, ast.Lt(), ast.Constant(256)))
    return tests, ast.BinOp(text.node, ast.Mult(), count.node)


def _type(optimiser: Optimiser, member: str, arguments: list[Term]) -> Shortcut:
    value = arguments[0].node
    kind = build.call(optimiser.inline("type"), value)
    found = build.call(optimiser.inline("name_of_class"), kind)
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
    "assert": ((1,), _assert),
    "select": ((), _select),
}


def type_test(optimiser: Optimiser, node: ast.Compare) -> ast.expr | None:
    """`type(value) == "name"`, without the name."""
    call, name = calls.call_in(optimiser, node.left), node.comparators[0]
    if call is None or call.member != "type" or len(call.arguments) != 1:
        return None
    if type(name) is not ast.Constant or name.value not in _TYPE_TESTS:
        return None
    if type(call.arguments[0]) is ast.Starred or not isinstance(
        node.ops[0], (ast.Eq, ast.NotEq)
    ):
        return None
    callee, value = optimiser.out.extend(
        expressions.terms(optimiser, [call.function]),
        call.arguments,
        lambda argument: optimiser.atom(expressions.reduced(optimiser, argument)),
    )
    test: ast.expr
    if name.value == "table":
        test = optimiser.is_table(value.node)
    elif name.value == "string":
        test = optimiser.has_class(value.node, "str")
    else:
        test = all_of(_are_numbers(optimiser, [Term(value.node, likely=value.likely)]))
    if type(node.ops[0]) is ast.NotEq:
        test = opposite(test)
    if call.function in optimiser.hints.library:
        return test
    first, again = optimiser.share(callee)
    node.left = optimiser.slow(call.site, "call", Term(again), value)
    return when([build.compare(first, ast.Is(), optimiser.member("type"))], test, node)


_TYPE_TESTS: Final = ("table", "string", "number")
