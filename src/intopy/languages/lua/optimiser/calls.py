"""Calls, and the adjustment of their results.

A call is the last operation of an attempt. Calling what Python can't has no effect.
"""

from __future__ import annotations

import ast
from dataclasses import dataclass
from functools import partial
from typing import Final, Literal, TypeAlias

from intopy.emit import build
from intopy.languages.lua.codegen.indexing import attribute_name
from intopy.languages.lua.optimiser import (
    attempts,
    expressions,
    library,
    objects,
    stores,
)
from intopy.languages.lua.optimiser.attributes import (
    STRING_METHODS,
    may_be_foreign_method,
)
from intopy.languages.lua.optimiser.context import Optimiser, Term
from intopy.languages.lua.optimiser.pieces import (
    all_of,
    any_of,
    at,
    is_named,
    is_not_nil,
    is_same,
    joined,
    usually,
)
from intopy.languages.lua.types.lattice import ANY, FUNCTION, STRING, TABLE

Use: TypeAlias = Literal["first", "all", "tail", "nothing"]


@dataclass(slots=True)
class Call:
    """A call of a Lua value, whichever way the lowering wrote it."""

    site: ast.Call
    function: ast.expr
    arguments: list[ast.expr]
    use: Use
    # Whether Python can surely call it.
    is_direct: bool = False
    # The library function that it is, or probably is.
    member: str = ""
    # The variable that its first result is for, which can hold them all meanwhile.
    destination: str = ""
    is_returned: bool = False

    def is_pair_for(self, member: str) -> bool:
        """Whether it gives just two arguments to what is likely this function."""
        return (
            self.member == member
            and len(self.arguments) == 2
            and type(self.arguments[1]) is not ast.Starred
        )


def call_in(optimiser: Optimiser, node: ast.expr) -> Call | None:
    if type(node) is not ast.Call:
        return None
    helper, hints = optimiser.helper_name(node), optimiser.hints
    if helper == "first":
        found = call_in(optimiser, node.args[0])
        if found is None or found.use != "all":
            return None
        found.use = "first"
        return found
    wrapper = "" if helper else optimiser.helper_name(node.func)
    if helper == "call" or helper == "tail_call":
        use: Use = "first" if helper == "call" else "tail"
        found = Call(node, node.args[0], node.args[1:], use)
    elif wrapper == "callee":
        assert type(node.func) is ast.Call
        found = Call(node, node.func.args[0], node.args, "all")
    elif wrapper == "method" or (not helper and node in hints.results):
        found = Call(node, node.func, node.args, "all", wrapper != "method")
    else:
        return None
    function = found.function
    if function in hints.library and not hints.types.get(function, ANY).may_be(
        FUNCTION
    ):
        # A constant, such as `math.pi`.
        del hints.library[function]
    if type(function) is ast.Call and optimiser.helper_name(function) == "method":
        name = attribute_name(function.args[1])
        receiver = optimiser.describe(function.args[0])
        if name in STRING_METHODS and receiver.guess & STRING:
            found.member = f"string.{name}"
    elif function in hints.library:
        found.member, found.is_direct = hints.library[function], True
    else:
        found.member = hints.likely_library.get(function, "")
        found.is_direct |= hints.types.get(function, ANY).kinds == FUNCTION
    return found


def written(
    optimiser: Optimiser, call: Call, function: ast.expr, arguments: list[ast.expr]
) -> ast.expr:
    """The call with other operands, as the lowering would write it."""
    if call.use == "first" or call.use == "tail":
        helper = optimiser.runtime("call" if call.use == "first" else "tail_call")
        return at(call.site, build.call(helper, function, *arguments))
    if not call.is_direct:
        function = build.call(optimiser.runtime("callee"), function)
    return at(call.site, build.call(function, *arguments))


def direct(optimiser: Optimiser, node: ast.Call) -> Term:
    call = call_in(optimiser, node)
    if call is not None:
        return reduced(optimiser, call)
    if type(node.func) is ast.Name and node.func.id == "len":
        counted = expressions.term(optimiser, node.args[0])
        node.args = [counted.node]
        return expressions.native(optimiser, node, [counted])
    return expressions.in_place(optimiser, node)


def all_results(optimiser: Optimiser, node: ast.expr) -> ast.expr | None:
    """Those of an ordinary call, of which the lowering takes the first."""
    call = call_in(optimiser, node)
    if call is None or call.use != "first" or call.member:
        return None
    call.use = "all"
    return reduced(optimiser, call).node


def discard(optimiser: Optimiser, statement: ast.Expr) -> None:
    call = call_in(optimiser, statement.value)
    if call is not None and call.member == "error":
        value = statement.value
    elif call is None:
        value = expressions.expand(optimiser, statement.value)
    else:
        call.use = "nothing"
        value = optimiser.settled(reduced(optimiser, call)).node
    if not isinstance(value, (ast.Name, ast.Constant)):
        optimiser.emit(ast.Expr(value))


def leave_by(optimiser: Optimiser, call: Call) -> None:
    """Each call is followed by its own return, which tail calls rely on."""
    call.is_returned = True
    found = reduced(optimiser, call)
    if found.node in optimiser.shortcuts:
        library.leave_by(optimiser, found.node)
    elif type(found.node) is ast.IfExp:
        optimiser.emit(ast.If(found.node.test, [ast.Return(found.node.body)], []))
        optimiser.emit(ast.Return(found.node.orelse))
    else:
        optimiser.emit(ast.Return(found.node))


def spread_results(optimiser: Optimiser, items: list[ast.expr]) -> ast.expr | None:
    """The call whose results end a list."""
    if items and type(last := items[-1]) is ast.Starred:
        spread = last.value
        if type(spread) is ast.Call and optimiser.helper_name(spread) == "spread":
            return spread.args[0]
    return None


def reduced(optimiser: Optimiser, call: Call) -> Term:
    arguments = call.arguments
    if objects.makes_an_operand(optimiser, call):
        return Term(objects.expand(optimiser, call))
    if library.has_shortcut(optimiser, call):
        return library.waiting(optimiser, call)
    if optimiser.helper_name(call.function) == "method":
        parts = _method(optimiser, call)
    elif call.function in optimiser.hints.library:
        parts = [optimiser.describe(optimiser.member(call.member))]
    else:
        parts = [expressions.operand(optimiser, call.function)]
        # A dispatch table often has an `__index` function, which must not be refused.
        # So may a base class.
        is_inherited = bool(arguments) and is_named(arguments[0], "self")
        if isinstance(parts[0].node, (ast.Constant, ast.UnaryOp, ast.Subscript)) or (
            is_inherited and parts[0].form == "pure" and not call.member
        ):
            parts = [optimiser.save(parts[0])]
        elif call.use == "tail" and _is_much_used(call.member):
            parts = [optimiser.variable(parts[0])]
    results = spread_results(optimiser, arguments)
    if results is None:
        expressions.operands(optimiser, arguments, False, parts)
    else:
        expressions.operands(optimiser, arguments[:-1], False, parts)
        optimiser.out.extend(
            parts,
            [results],
            lambda node: optimiser.variable(expressions.reduced(optimiser, node)),
        )
    nodes = [optimiser.noted(part) for part in parts]
    if call.use == "nothing" and call.is_pair_for("table.insert"):
        slow = ast.Expr(written(optimiser, call, nodes[0], nodes[1:]))
        is_certain = call.function in optimiser.hints.library
        stores.append(optimiser, slow, call.site, nodes[is_certain:], call.member)
        return Term(ast.Constant(None))
    return _attempt(optimiser, call, nodes, results is not None)


def _attempt(
    optimiser: Optimiser, call: Call, nodes: list[ast.expr], is_spread: bool
) -> Term:
    statements, fast, failure = attempts.apart(
        optimiser, partial(_fast, optimiser, call, nodes, is_spread)
    )
    function, *arguments = nodes
    if is_spread:
        arguments[-1] = build.starred(
            build.call(optimiser.runtime("spread"), arguments[-1])
        )
    if call.is_returned:
        return _leave(optimiser, call, statements, fast, failure, function, arguments)
    use = call.use
    if not failure:
        optimiser.out.statements += statements
        return Term(_first_of(optimiser, fast) if use == "first" else fast)
    other = ast.Call(optimiser.inline("callee_in_fallback"), [function], [])
    slow = at(call.site, ast.Call(other, arguments, []))
    if use == "nothing":
        optimiser.attempt([*statements, ast.Expr(fast)], failure, ast.Expr(slow))
        return Term(ast.Constant(None), True, form="safe")
    name = call.destination or optimiser.temporary()
    result = build.name(name)
    targets: list[ast.expr] = [build.target(name)]
    statements.append(ast.Assign(targets, fast))
    optimiser.attempt(statements, failure, ast.Assign(targets, slow))
    if use == "first":
        is_several = optimiser.has_class(result, "tuple")
        optimiser.emit(ast.If(is_several, [ast.Assign(targets, _head(result))], []))
    return Term(result, True, form="safe")


def _fast(
    optimiser: Optimiser, call: Call, nodes: list[ast.expr], is_spread: bool
) -> ast.expr:
    if is_spread:
        function, *arguments = [part.node for part in attempts.atoms(optimiser, nodes)]
    else:
        function, *arguments = attempts.nodes_of(optimiser, nodes)
    if not call.is_direct:
        optimiser.may_fail()
    if type(function) is ast.Attribute:
        # CPython 3.11 specialises a method's load only for what a class holds.
        function = ast.NamedExpr(build.target(optimiser.temporary()), function)
    one = at(call.site, _called(function, arguments))
    if not is_spread:
        return one
    # Most calls give one result, and passing it by itself is far quicker.
    several = _called(function, [*arguments[:-1], build.starred(arguments[-1])])
    is_one = optimiser.has_class(arguments[-1], "tuple", False)
    return ast.IfExp(is_one, one, at(call.site, several))


def _called(function: ast.expr, arguments: list[ast.expr]) -> ast.expr:
    if arguments[1:] and type(arguments[-1]) is ast.Starred:
        arguments = [build.starred(joined(arguments))]
    return ast.Call(function, arguments, [])


def _leave(
    optimiser: Optimiser,
    call: Call,
    statements: list[ast.stmt],
    fast: ast.expr,
    failure: str,
    function: ast.expr,
    arguments: list[ast.expr],
) -> Term:
    """The slow call follows the attempt, as a handler can't make a tail call."""
    if call.use != "tail" and not failure:
        optimiser.out.statements += statements
        return Term(fast)
    if type(fast) is ast.IfExp:
        statements.append(ast.If(fast.test, [ast.Return(fast.body)], []))
        fast = fast.orelse
    statements.append(ast.Return(fast))
    if call.use == "tail":
        # Now and then a tail call takes the slow way, and looks at the stack.
        turns = optimiser.of_state("direct_tail_callees", "tail_call_schedule")
        is_direct = is_not_nil(build.call(optimiser.inline("next"), turns))
        if _is_much_used(call.member) and type(function) is ast.Name:
            # The library's functions never bounce.
            is_direct = any_of(
                is_same(function, optimiser.member(call.member)), is_direct
            )
        statements = [ast.If(is_direct, statements, [])]
        function = build.call(optimiser.inline("tail_callee"), function)
    elif not call.is_direct:
        function = build.call(optimiser.runtime("callee"), function)
    optimiser.attempt(
        statements, "SPECULATION_ERRORS", attempts.begin_fallback(optimiser)
    )
    return Term(at(call.site, build.call(function, *arguments)))


def _is_much_used(member: str) -> bool:
    """To test for any other function would load its library with the chunk."""
    return member == "setmetatable" or member.startswith(("string.", "table."))


def _head(values: ast.expr) -> ast.expr:
    first = build.subscript(values, ast.Constant(0))
    return ast.IfExp(values, first, ast.Constant(None))


def _first_of(optimiser: Optimiser, results: ast.expr) -> ast.expr:
    first, again = optimiser.share(Term(results))
    return ast.IfExp(optimiser.has_class(first, "tuple"), _head(again), again)


def _method(optimiser: Optimiser, call: Call) -> list[Term]:
    """The function and its receiver. A lookup may run `__index` in its own attempt."""
    lookup = call.function
    assert type(lookup) is ast.Call
    receiver = expressions.reduced(optimiser, lookup.args[0])
    if not receiver.is_stable:
        receiver = optimiser.save(receiver)
    name = attribute_name(lookup.args[1])
    is_own = is_named(receiver.node, "self")
    if name is None or call.member:
        found = string_method(optimiser, lookup, receiver)
    elif receiver.type.kinds != TABLE and (
        receiver.guess == STRING or (not is_own and may_be_foreign_method(name))
    ):
        # A string or a file would cost an exception.
        receiver = optimiser.variable(receiver)
        search = optimiser.inline("find_method")
        found = ast.IfExp(
            optimiser.is_table(receiver.node),
            at(lookup, build.attribute(receiver.node, name)),
            at(lookup, build.call(search, receiver.node, lookup.args[1])),
        )
    else:
        view = build.call(optimiser.runtime("fields"), optimiser.noted(receiver))
        found = at(lookup, build.attribute(view, name))
        optimiser.hints.accesses[found] = False
        optimiser.pending[found] = 1
    return [optimiser.save(Term(found)), receiver]


def string_method(optimiser: Optimiser, lookup: ast.Call, receiver: Term) -> ast.expr:
    """Any method, quickest if it is one that strings have."""
    key = lookup.args[1]
    found = at(lookup, build.call(optimiser.inline("find_method"), receiver.node, key))
    name = attribute_name(key)
    if name is None:
        return found
    intact = optimiser.string_method(name)
    return any_of(all_of([*optimiser.guards(STRING, receiver), intact]), found)


def value_list(optimiser: Optimiser, node: ast.Tuple) -> Term:
    results = spread_results(optimiser, node.elts)
    if results is None:
        parts = expressions.native_parts(optimiser, node.elts, False)
        values = joined([part.node for part in parts])
        return expressions.native(optimiser, values, parts)
    *items, last = (
        part.node for part in expressions.atoms(optimiser, [*node.elts[:-1], results])
    )
    is_one = optimiser.has_class(last, "tuple", False)
    several = joined([*items, build.starred(last)])
    return Term(ast.IfExp(is_one, build.tuple_of([*items, last]), several))


def _first(optimiser: Optimiser, node: ast.Call) -> Term:
    call = call_in(optimiser, node)
    if call is not None:
        return reduced(optimiser, call)
    return Term(_first_of(optimiser, expressions.expand(optimiser, node.args[0])))


def _take(optimiser: Optimiser, node: ast.Call) -> Term:
    count, results = expressions.atoms(optimiser, node.args)
    slow = optimiser.slow(node, "take", count, results)
    if type(results.node) is not ast.Name:
        return Term(slow)
    size = build.call(build.name("len"), results.node)
    is_several = optimiser.has_class(results.node, "tuple")
    is_exact = build.compare(size, ast.Eq(), count.node)
    assert type(count.node) is ast.Constant and type(count.node.value) is int
    nils = [ast.Constant(None)] * (count.node.value - 1)
    several = usually([is_exact], results.node, slow)
    return Term(usually([is_several], several, build.tuple_of([results.node, *nils])))


def _spread(optimiser: Optimiser, node: ast.Call) -> Term:
    first, again = optimiser.share(expressions.term(optimiser, node.args[0]))
    is_several = optimiser.has_class(first, "tuple")
    return Term(ast.IfExp(is_several, again, build.tuple_of([again])))


REDUCTIONS: Final = {"first": _first, "take": _take, "spread": _spread}
