"""Conditions, comparisons, `and` and `or`."""

from __future__ import annotations

import ast
from collections.abc import Callable, Sequence
from functools import partial
from typing import TypeAlias

from intopy.emit import build
from intopy.emit.conditions import all_of, any_of, is_not_none, is_same, opposite, when
from intopy.emit.positions import end_speculation_before
from intopy.languages.lua.emitters.fast import operands, speculation
from intopy.languages.lua.emitters.fast.context import SPECULATIVE, Speculating
from intopy.languages.lua.emitters.fast.expressions import call_sites, calls
from intopy.languages.lua.emitters.fast.terms import (
    MAX_OPERATIONS,
    Operation,
    Term,
    codes_of,
    held,
)
from intopy.languages.lua.emitters.plain import calls as plain_calls
from intopy.languages.lua.emitters.plain.arithmetic import native
from intopy.languages.lua.ir import nodes as ir
from intopy.languages.lua.primitives.inlining import are_numbers
from intopy.languages.lua.types.lattice import BOOLEAN, FALSE, NIL

# A term, and the statements that must come before it.
Run: TypeAlias = tuple[list[ast.stmt], Term]


def order(emitter: Speculating, node: ir.Order) -> Term:
    if node.kinds:
        return operands.operator(emitter, node, (node.left, node.right))
    parts = operands.without_effects(emitter, (node.left, node.right), True)

    def expand(is_last: bool) -> ast.expr:
        """Python orders just what Lua does, and tables pass it to their metamethods."""
        code = native(node.operator, *speculation.expanded_codes(emitter, parts))
        # An operation that is alone in its `try` may run a metamethod there.
        is_alone = is_last and not any(part.operation for part in parts)
        emitter.may_fail("TypeError" if is_alone else SPECULATIVE)
        emitter.mark(code, node.site)
        return end_speculation_before(code) if is_last else code

    code = operands.spell(emitter, node, codes_of(parts))
    return operands.waiting(code, Operation(parts, expand, is_test=True))


def equal(emitter: Speculating, node: ir.Equal) -> Term:
    if tested := _type_test(emitter, node):
        return Term(tested)
    # If it may run `__eq`, it must keep its place in a speculation.
    return operands.operator(
        emitter, node, (node.left, node.right), node.site is not None
    )


def _type_test(emitter: Speculating, node: ir.Equal) -> ast.expr | None:
    """`type(value) == "name"`, without the name."""
    name = node.right.constant
    if name not in ("table", "string", "number"):
        return None
    site = call_sites.call_in(emitter, node.left)
    if site is None or site.name != "type" or len(site.node.arguments) != 1:
        return None
    if plain_calls.has_spread(site.node):
        return None
    callee = operands.term(emitter, call_sites.function_of(emitter, site))
    callee, value = operands.atoms(emitter, site.node.arguments, [callee])
    if name == "table":
        test = emitter.is_table(value.code)
    elif name == "string":
        test = emitter.has_class(value.code, "str")
    else:
        test = all_of(are_numbers(emitter, [Term(value.code, likely=value.likely)]))
    if node.is_negated:
        test = opposite(test)
    if site.is_proven:
        return test
    first, again = emitter.share(callee.code)
    site.use = "first"
    found = call_sites.written(emitter, site, [again, value.code])
    slow = operands.spell(emitter, node, [found, emitter.value(node.right)])
    return when([is_same(first, emitter.member("type"))], test, slow)


def truth(emitter: Speculating, node: ir.Truth) -> Term:
    site = call_sites.call_in(emitter, node.operand)
    if (
        site
        and site.use == "first"
        and not site.member
        and node.operand.type.may_be(FALSE)
    ):
        site.use = "all"
        return Term(_first_is_true(emitter, calls.reduce(emitter, site).code))
    value = operands.operand(emitter, node.operand)
    if value.type.is_only(BOOLEAN) or not value.type.may_be(FALSE):
        return _test_of(emitter, value, value)
    return _test_of(emitter, *operands.bound(emitter, value))


def _test_of(emitter: Speculating, first: Term, again: Term) -> Term:
    """Whether a value is true, given its first use and what its later ones are."""
    proven = first.type
    if type(first.node) is ir.Constant:
        return Term(ast.Constant(not proven.may_be(NIL | FALSE)), "safe", True)

    def rebuild(codes: list[ast.expr]) -> ast.expr:
        if proven.is_only(BOOLEAN):
            return is_same(codes[0], emitter.runtime("true"))
        if not proven.may_be(NIL | FALSE) and first is again and not first.is_atom:
            # Python would fold some such code to a literal, and then warn of `is`.
            return emitter.helper("truthy", codes[0])
        tests = [is_not_none(codes[0])]
        if proven.may_be(FALSE):
            tests.append(is_same(again.code, emitter.runtime("false"), False))
        return all_of(tests)

    return operands.native(emitter, rebuild, [first], is_test=True)


def _first_is_true(emitter: Speculating, results: ast.expr) -> ast.expr:
    """Most calls in a condition give a boolean."""
    first, again = emitter.share(results)
    is_true = is_same(first, emitter.runtime("true"))
    is_not_false = is_same(again, emitter.runtime("false"), False)
    has_any = build.compare(again, ast.NotEq(), build.tuple_of([]))
    starts_true = any_of(
        emitter.has_class(again, "tuple", False),
        all_of([has_any, build.call(emitter.support("first_is_true"), again)]),
    )
    return any_of(is_true, all_of([is_not_false, is_not_none(again), starts_true]))


def box(emitter: Speculating, node: ir.Box) -> Term:
    arms = emitter.runtime("true"), emitter.runtime("false")
    test = operands.operand(emitter, node.test)
    return operands.after_test(emitter, lambda code: ast.IfExp(code, *arms), test)


def negation(emitter: Speculating, node: ir.Not) -> Term:
    return negated(emitter, operands.operand(emitter, node.test))


def negated(emitter: Speculating, test: Term) -> Term:
    return operands.after_test(emitter, opposite, test, True)


def _joined(is_and: bool, codes: list[ast.expr]) -> ast.expr:
    return all_of(codes) if is_and else any_of(*codes)


def runs_of(emitter: Speculating, node: ir.Chain, most: int) -> list[Run]:
    """Groups neighbouring tests, each group with fewer than so many operations."""
    groups: list[tuple[list[ast.stmt], list[Term]]] = []
    for test in node.tests:
        statements, found = emitter.out.capture(partial(emitter.reduce, test))
        if groups and not statements and _can_join([*groups[-1][1], found], most):
            groups[-1][1].append(found)
        else:
            groups.append((statements, [found]))

    def join(parts: list[Term]) -> Term:
        rebuild = partial(_joined, node.is_and)
        expand = partial(_expand_chain, emitter, node.is_and, parts)
        return operands.native(
            emitter, rebuild, parts, expand, is_test=True, is_lazy=True
        )

    return [
        (before, join(parts) if parts[1:] else parts[0]) for before, parts in groups
    ]


def _can_join(parts: list[Term], most: int) -> bool:
    forms = {part.form for part in parts}
    if "pure" not in forms:
        return forms <= {"safe", "done"}
    size = sum(part.operation.size for part in parts if part.operation)
    return forms <= {"safe", "pure"} and size < most


def chain(emitter: Speculating, node: ir.Chain) -> Term:
    runs = runs_of(emitter, node, MAX_OPERATIONS)
    if len(runs) > 1:
        return held(_in_turn(emitter, node.is_and, runs))
    emitter.out.statements += runs[0][0]
    return runs[0][1]


def _in_turn(emitter: Speculating, is_and: bool, runs: list[Run]) -> str:
    name = emitter.temporary()
    goes_on = build.name(name) if is_and else build.negation(build.name(name))
    emitter.out.statements += _keeping(emitter, name, runs[0])
    for run in runs[1:]:
        emitter.emit(ast.If(goes_on, _keeping(emitter, name, run), []))
    return name


def _keeping(emitter: Speculating, name: str, run: Run) -> list[ast.stmt]:
    keep = partial(speculation.deliver, emitter, run[1], partial(build.assign, name))
    return run[0] + emitter.out.capture(keep)[0]


def _expand_chain(
    emitter: Speculating, is_and: bool, parts: list[Term], is_last: bool
) -> ast.expr:
    groups: list[tuple[list[ast.stmt], list[ast.expr]]] = []
    for part in parts:
        statements, test = emitter.out.capture(
            partial(speculation.expanded, emitter, part)
        )
        if statements or not groups:
            groups.append((statements, []))
        groups[-1][1].append(test.code)
    if len(groups) == 1:
        emitter.out.statements += groups[0][0]
        return _joined(is_and, groups[0][1])
    runs = [
        (statements, Term(speculation.by_jumps(_joined(is_and, tests))))
        for statements, tests in groups
    ]
    return build.name(_in_turn(emitter, is_and, runs))


def conditional(emitter: Speculating, node: ir.Conditional) -> Term:
    test = operands.operand(emitter, node.test)
    arms = [partial(emitter.reduce, arm) for arm in (node.when_true, node.when_false)]
    return _select(emitter, test, arms)


def choice(emitter: Speculating, node: ir.Choice) -> Term:
    first, kept = operands.bound(emitter, operands.operand(emitter, node.left))
    test = operands.as_operand(emitter, _test_of(emitter, first, kept))
    arms: list[Callable[[], Term]] = [lambda: kept, partial(emitter.reduce, node.right)]
    return _select(emitter, test, arms[::-1] if node.is_and else arms)


def _select(
    emitter: Speculating, test: Term, arms: Sequence[Callable[[], Term]]
) -> Term:
    runs = [emitter.out.capture(arm) for arm in arms]
    parts = [test, runs[0][1], runs[1][1]]
    forms = {part.form for part in parts}
    if (
        runs[0][0]
        or runs[1][0]
        or not (forms <= {"safe", "pure"} or forms <= {"safe", "done"})
    ):
        return held(_branches(emitter, emitter.settled(test).code, runs))
    if parts[1].is_atom and parts[2].is_atom:
        first, second = codes_of(parts[1:])
        return operands.after_test(
            emitter, lambda code: ast.IfExp(code, first, second), test
        )
    expand = partial(_expand_select, emitter, parts)
    return operands.native(
        emitter, lambda codes: ast.IfExp(*codes), parts, expand, is_lazy=True
    )


def _expand_select(emitter: Speculating, parts: list[Term], is_last: bool) -> ast.expr:
    test = speculation.expanded(emitter, parts[0]).code
    runs = [
        emitter.out.capture(partial(speculation.expanded, emitter, x))
        for x in parts[1:]
    ]
    if runs[0][0] or runs[1][0]:
        return build.name(_branches(emitter, test, runs))
    return ast.IfExp(test, runs[0][1].code, runs[1][1].code)


def _branches(emitter: Speculating, test: ast.expr, runs: list[Run]) -> str:
    name = emitter.temporary()
    emitter.emit(ast.If(test, *(_keeping(emitter, name, run) for run in runs)))
    return name
