"""Options and repetitions, which are matched in place rather than by a call."""

from __future__ import annotations

import ast
from dataclasses import replace
from typing import TYPE_CHECKING, Final

from intopy.emit import build
from intopy.languages.grammar.actions import value_of
from intopy.languages.grammar.nodes import Alternative, Expression, Group, Item, Repeat
from intopy.languages.grammar.notation import item_names
from intopy.languages.grammar.state import (
    Goal,
    Position,
    State,
    Statements,
    Then,
    Value,
    ends,
)

if TYPE_CHECKING:
    from intopy.languages.grammar.matching import Matcher

# A group that is longer or deeper than this gets a method of its own.
_LONGEST_INLINE: Final = 4
_DEEPEST_INLINE: Final = 2


def _inside(
    matcher: Matcher,
    body: Expression,
    name: str | None,
    state: State,
    goal: Goal,
    is_once: bool,
) -> Statements:
    """An option's or a loop's body. With `is_once`, it has only one successful exit."""
    state = replace(
        state.without_current(),
        start=state.at,
        values=(),
        is_last_option=goal.abandon is not None,
    )
    if (
        isinstance(body, Group)
        and matcher.unit.analysis.single_token(body) is None
        and goal.nesting <= _DEEPEST_INLINE
        and (len(body.alternatives) == 1 or not is_once)
        and all(len(each.items) <= _LONGEST_INLINE for each in body.alternatives)
    ):
        return matcher.choice(body.alternatives, state, goal)

    def succeed(after: State, value: Value) -> Statements:
        return goal.succeed(value_of(value) if name else None, after)

    item = Item(body, name and (item_names(Alternative((Item(body),)))[0] or "item"))
    first = matcher.unit.analysis.first_pass.of(body)
    second = matcher.unit.analysis.second_pass.of(body)
    return matcher.guarded(
        first, second, state, lambda inner: matcher.item(item, inner, goal, succeed)
    )


def _begin(
    matcher: Matcher, item: Item, initial: ast.expr, state: State
) -> tuple[str | None, str, Statements, State]:
    """The variables for the value and the end of an option or a loop."""
    name, before = None, []
    if item.name is not None:
        kind = matcher.unit.results.of_item(item)
        name, assignment = matcher.variables.declare(item.name, kind, initial, state)
        before.append(assignment)
    end = matcher.variables.position(state := state.with_live(name))
    before.append(build.assign(end, state.at.number()))
    return name, end, before, state.with_live(end)


def option(
    matcher: Matcher, item: Item, body: Expression, state: State, goal: Goal, then: Then
) -> Statements:
    name, end, before, state = _begin(matcher, item, build.constant(None), state)

    def succeed(value: ast.expr | None, after: State) -> Statements:
        kept = [build.assign(name, value)] if name and value else []
        return [*kept, build.assign(end, after.end())]

    inner = Goal(succeed, None, name is not None, nesting=goal.nesting + 1)
    before += _inside(matcher, body, name, state, inner, is_once=True)
    return before + then(state.moved(Position(end)), name)


def repetition(
    matcher: Matcher, item: Item, repeat: Repeat, state: State, goal: Goal, then: Then
) -> Statements:
    separator = repeat.separator
    if separator and matcher.unit.analysis.can_be_empty(repeat.body):
        item = replace(item, name=item.name or "items")
    name, end, before, state = _begin(matcher, item, ast.List([], build.LOAD), state)
    cursor = matcher.variables.position(state) if separator else end
    if separator:
        before.append(build.assign(cursor, build.name(end)))

    def again(after: State, _: Value = None) -> Statements:
        return [build.assign(cursor, after.end()), ast.Continue()]

    def succeed(value: ast.expr | None, after: State) -> Statements:
        kept: Statements = []
        if name and value:
            append = build.attribute(build.name(name), "append")
            kept.append(ast.Expr(build.call(append, value)))
        if separator is None:
            return kept + again(after)
        kept.append(build.assign(end, after.end()))
        after = replace(after.moved(Position(end)), is_last_option=True)
        return kept + matcher.item(Item(separator), after, inner, again)

    inner = Goal(succeed, ast.Break, name is not None, nesting=goal.nesting + 1)
    entry = state.moved(Position(cursor))
    body = _inside(matcher, repeat.body, name, entry, inner, separator is not None)
    before.append(loop(body))
    rest = then(state.moved(Position(end)), name)
    if not repeat.is_required:
        return before + rest

    def test(holds: bool) -> ast.expr:
        if name:
            return build.name(name) if holds else build.negation(build.name(name))
        operator = ast.NotEq() if holds else ast.Eq()
        return build.compare(build.name(end), operator, state.at.number())

    return before + matcher.only_if(test, state, goal, rest)


def loop(body: Statements) -> ast.While:
    """A `while` that repeats only on `continue`, in the plainest form that fits."""
    test = build.constant(True)
    match body:
        case [ast.If(condition, inner, [])]:
            test, body = condition, inner
    if body and isinstance(body[-1], ast.Continue):
        body = body[:-1]
    elif not ends(body):
        body = [*body, ast.Break()]
    return ast.While(test, body, [])
