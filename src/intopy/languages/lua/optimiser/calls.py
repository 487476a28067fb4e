"""Calls, and the adjustment of their results."""

from __future__ import annotations

import ast
from dataclasses import dataclass
from typing import Final, Literal, TypeAlias

from intopy.emit import build
from intopy.languages.lua.codegen.indexing import attribute_name
from intopy.languages.lua.optimiser import constructors, expressions, library, tables
from intopy.languages.lua.optimiser.context import Optimiser, Term, all_of, at, when
from intopy.languages.lua.types.lattice import FUNCTION, STRING, Type

Use: TypeAlias = Literal["first", "all", "tail", "nothing"]


@dataclass(slots=True)
class Callee:
    term: Term
    # The library function that it is, or probably is.
    member: str = ""
    is_certain: bool = False


def parts_of(
    optimiser: Optimiser, node: ast.expr
) -> tuple[ast.expr, list[ast.expr], Use] | None:
    """The function and arguments of a Lua call that goes through the runtime."""
    if type(node) is not ast.Call:
        return None
    helper = optimiser.helper_name(node)
    if helper == "call" or helper == "tail_call":
        return node.args[0], node.args[1:], "first" if helper == "call" else "tail"
    if helper == "first":
        inner = parts_of(optimiser, node.args[0])
        return (
            None
            if inner is None or inner[2] != "all"
            else (inner[0], inner[1], "first")
        )
    wrapper = optimiser.helper_name(node.func)
    if wrapper == "callee":
        assert type(node.func) is ast.Call
        return node.func.args[0], node.args, "all"
    if wrapper == "method" or node.func in optimiser.hints.library:
        return node.func, node.args, "all"
    return None


def site_of(optimiser: Optimiser, node: ast.Call) -> ast.expr:
    return node.args[0] if optimiser.helper_name(node) == "first" else node


def direct(optimiser: Optimiser, node: ast.Call) -> ast.expr:
    parts = parts_of(optimiser, node)
    if parts is None:
        return expressions.in_place(optimiser, node)
    return _call(optimiser, site_of(optimiser, node), *parts)


def discard(optimiser: Optimiser, node: ast.expr) -> None:
    parts = parts_of(optimiser, node)
    if parts is None:
        value = expressions.expand(optimiser, node)
    else:
        assert type(node) is ast.Call
        value = _call(
            optimiser, site_of(optimiser, node), parts[0], parts[1], "nothing"
        )
    if not isinstance(value, (ast.Name, ast.Constant)):
        optimiser.emit(ast.Expr(value))


def _call(
    optimiser: Optimiser,
    site: ast.expr,
    function: ast.expr,
    arguments: list[ast.expr],
    use: Use,
) -> ast.expr:
    earlier: list[Term]
    if optimiser.helper_name(function) == "method":
        assert type(function) is ast.Call
        callee, receiver = _method(optimiser, function)
        earlier = [callee.term, receiver]
    else:
        hints = optimiser.hints
        member = hints.library.get(function)
        guess = member or hints.likely_library.get(function, "")
        term = expressions.term(optimiser, function)
        if member:
            term = Term(optimiser.member(member), True, Type(FUNCTION))
        callee = Callee(term, guess, member is not None)
        earlier = [term]
    last = (
        arguments[-1].value
        if arguments and type(arguments[-1]) is ast.Starred
        else None
    )
    is_pair = len(arguments) == 2 and last is None
    if (
        is_pair
        and callee.member == "setmetatable"
        and constructors.is_record(optimiser, arguments[0])
    ):
        return _new_instance(optimiser, site, callee, arguments, use)
    is_spread = last is not None and optimiser.helper_name(last) == "spread"
    is_guarded = use == "tail" or callee.term.type.kinds == FUNCTION
    if is_guarded and not is_spread and not library.can_expand(callee.member):
        callee.term, *terms = expressions.terms(optimiser, arguments, earlier)
        return _general(optimiser, site, callee, terms, use)
    earlier[0] = optimiser.atom(earlier[0])
    if last is not None:
        arguments = [
            *arguments[:-1],
            last.args[0] if is_spread and type(last) is ast.Call else last,
        ]
    callee.term, *terms = expressions.atoms(optimiser, arguments, earlier)
    if last is None:
        return _with_atoms(optimiser, site, callee, terms, use)
    several = [*terms[:-1], Term(build.starred(terms[-1].node), True)]
    if not is_spread:
        return _with_atoms(optimiser, site, callee, several, use)
    # Most calls give one result, and passing it by itself is far quicker.
    is_one = optimiser.has_class(terms[-1].node, "tuple", False)
    slow = _general(optimiser, site, callee, several, use)
    before, one = optimiser.branch(
        lambda: _with_atoms(optimiser, site, callee, terms, use)
    )
    if not before:
        return ast.IfExp(is_one, one, slow)
    name = one.id if type(one) is ast.Name else optimiser.temporary()
    if type(one) is not ast.Name:
        before.append(build.assign(name, one))
    optimiser.emit(ast.If(is_one, before, [build.assign(name, slow)]))
    return build.name(name)


def _attempt(
    optimiser: Optimiser,
    site: ast.expr,
    function: Term,
    arguments: list[Term],
    use: Use,
) -> ast.expr:
    """Calls a value unchecked. `uncallable` raises again if the fault lay within."""
    values = [term.node for term in arguments]
    other = build.call(optimiser.inline("uncallable"), function.node)
    slow = at(site, ast.Call(other, values, []))
    fast = at(site, ast.Call(function.node, values, []))
    if use == "nothing":
        optimiser.attempt([ast.Expr(fast)], "TypeError", ast.Expr(slow))
        return ast.Constant(None)
    results = optimiser.attempted(fast, "TypeError", slow)
    if use == "first":
        assert type(results) is ast.Name
        head = build.assign(results.id, _head(results))
        optimiser.emit(ast.If(optimiser.has_class(results, "tuple"), [head], []))
    return results


def _head(values: ast.expr) -> ast.expr:
    return ast.IfExp(
        values, build.subscript(values, ast.Constant(0)), ast.Constant(None)
    )


def _with_atoms(
    optimiser: Optimiser,
    site: ast.expr,
    callee: Callee,
    arguments: list[Term],
    use: Use,
) -> ast.expr:
    tests: list[ast.expr] = []
    if callee.member and not callee.is_certain and library.can_expand(callee.member):
        tests.append(
            build.compare(callee.term.node, ast.Is(), optimiser.member(callee.member))
        )
    is_pair = len(arguments) == 2 and type(arguments[1].node) is not ast.Starred
    if callee.member == "table.insert" and use == "nothing" and is_pair:
        slow = _general(optimiser, site, callee, arguments, use)
        tables.append(optimiser, tests, arguments[0], arguments[1], slow)
        return ast.Constant(None)
    shortcut = library.shortcut(optimiser, callee.member, arguments, use)
    if shortcut is None:
        is_unproven = callee.term.type.kinds != FUNCTION
        if is_unproven and use != "tail" and type(callee.term.node) is ast.Name:
            return _attempt(optimiser, site, callee.term, arguments, use)
        return _general(optimiser, site, callee, arguments, use)
    conditions, value = shortcut
    return when(
        tests + conditions,
        at(site, value),
        compact(optimiser, site, callee, arguments, use),
    )


def compact(
    optimiser: Optimiser,
    site: ast.expr,
    callee: Callee,
    arguments: list[Term],
    use: Use,
) -> ast.expr:
    """A call as the lowering writes it, for a path that is seldom taken."""
    if use == "all":
        function = build.call(optimiser.runtime("callee"), callee.term.node)
        return at(site, ast.Call(function, [term.node for term in arguments], []))
    helper = "tail_call" if use == "tail" else "call"
    return optimiser.slow(site, helper, callee.term, *arguments)


def _general(
    optimiser: Optimiser,
    site: ast.expr,
    callee: Callee,
    arguments: list[Term],
    use: Use,
) -> ast.expr:
    function = callee.term.node
    if use == "tail" or callee.term.type.kinds != FUNCTION:
        first, again = optimiser.share(callee.term)
        test: ast.expr
        if use == "tail":
            turn = build.call(
                optimiser.inline("next"), optimiser.inline("direct_tail_callees")
            )
            test = build.compare(
                build.call(optimiser.inline("type"), first), ast.Is(), turn
            )
            other = build.call(optimiser.inline("tail_callee"), again)
        else:
            test = build.call(optimiser.inline("callable"), first)
            other = build.call(optimiser.runtime("callee"), again)
        function = ast.IfExp(test, again, other)
    call = at(site, ast.Call(function, [term.node for term in arguments], []))
    return _first_of(optimiser, call) if use == "first" else call


def _first_of(optimiser: Optimiser, results: ast.expr) -> ast.expr:
    first, again = optimiser.share(Term(results))
    return ast.IfExp(optimiser.has_class(first, "tuple", False), again, _head(again))


def _method(optimiser: Optimiser, lookup: ast.Call) -> tuple[Callee, Term]:
    receiver = expressions.term(optimiser, lookup.args[0])
    if not receiver.is_stable:
        receiver = optimiser.save(receiver)
    key = Term(lookup.args[1], True)
    name = attribute_name(key.node)
    found: ast.expr = at(
        lookup, build.call(optimiser.inline("find_method"), receiver.node, key.node)
    )
    if name is None:
        return Callee(Term(found)), receiver
    if name in library.STRING_METHODS and receiver.guess & STRING:
        intact = build.attribute(optimiser.inline("intact_strings"), name)
        quick = all_of([*optimiser.guards(STRING, receiver), intact])
        return (
            Callee(Term(ast.BoolOp(ast.Or(), [quick, found])), f"string.{name}"),
            receiver,
        )
    found = tables.field(optimiser, lookup, receiver, name)
    return Callee(Term(found, type(found) is ast.Name)), receiver


def _new_instance(
    optimiser: Optimiser,
    site: ast.expr,
    callee: Callee,
    arguments: list[ast.expr],
    use: Use,
) -> ast.expr:
    """`setmetatable({...}, metatable)`: the table starts out in its final class."""
    record, metatable = arguments
    assert type(record) is ast.Call
    names = constructors.field_names(record)
    sources = [*(keyword.value for keyword in record.keywords), metatable]
    callee.term, *values, meta = expressions.atoms(
        optimiser, sources, [optimiser.atom(callee.term)]
    )
    shape = constructors.shape(optimiser, names)
    blank = build.call(
        optimiser.inline("blank_instance"), callee.term.node, meta.node, shape
    )
    table = constructors.fill(optimiser, blank, names, values)
    is_done = build.compare(
        build.attribute(table, "meta_"), ast.IsNot(), ast.Constant(None)
    )
    return ast.IfExp(
        is_done, table, compact(optimiser, site, callee, [Term(table), meta], use)
    )


def _first(optimiser: Optimiser, node: ast.Call) -> ast.expr:
    if parts_of(optimiser, node) is not None:
        return direct(optimiser, node)
    return _first_of(optimiser, expressions.expand(optimiser, node.args[0]))


def _take(optimiser: Optimiser, node: ast.Call) -> ast.expr:
    count, results = expressions.atoms(optimiser, node.args)
    if type(results.node) is not ast.Name:
        return optimiser.slow(node, "take", count, results)
    size = build.call(build.name("len"), results.node)
    tests = [
        optimiser.has_class(results.node, "tuple"),
        build.compare(size, ast.Eq(), count.node),
    ]
    return when(tests, results.node, optimiser.slow(node, "take", count, results))


def _spread(optimiser: Optimiser, node: ast.Call) -> ast.expr:
    first, again = optimiser.share(expressions.term(optimiser, node.args[0]))
    return ast.IfExp(
        optimiser.has_class(first, "tuple"), again, build.tuple_of([again])
    )


EXPANSIONS: Final = {"first": _first, "take": _take, "spread": _spread}
