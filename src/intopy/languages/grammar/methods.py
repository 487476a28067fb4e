"""The methods for one rule: its matcher, and wrappers for memos and left recursion."""

import ast
from collections.abc import Callable, Sequence
from dataclasses import replace

from intopy.emit import build
from intopy.emit.comments import docstring
from intopy.languages.grammar import types
from intopy.languages.grammar.analysis import Loop
from intopy.languages.grammar.matching import Matcher
from intopy.languages.grammar.nodes import Alternative, Group, Item, Rule
from intopy.languages.grammar.notation import as_text, rule_as_text
from intopy.languages.grammar.repeats import loop
from intopy.languages.grammar.state import (
    Goal,
    Position,
    State,
    Statements,
    Value,
    ends,
)
from intopy.languages.grammar.types import Type
from intopy.languages.grammar.unit import Unit, self_member, stored


def rule_methods(unit: Unit, rule: Rule, is_memoised: bool) -> list[ast.FunctionDef]:
    """`rule_NAME` first, then the methods that it wraps, then those for its groups."""
    result = unit.results.of_rule(rule.name)
    layers: list[Callable[[ast.expr], Statements]] = []
    if rule.name.endswith("without_invalid"):
        layers.append(lambda inner: _call_wrapper("without_invalid", inner))
    if rule.name in unit.analysis.growing:
        layers.append(
            lambda inner: _call_wrapper("grow", inner, self_member(f"memo_{rule.name}"))
        )
    elif is_memoised:
        layers.append(lambda inner: _memoised(rule, inner))
    name = f"rule_{rule.name}"
    methods = []
    for layer in layers:
        inner = unit.member(f"match_{rule.name}")
        methods.append(
            unit.method(name, rule, "pos", result, layer(self_member(inner)))
        )
        name = inner
    unit.helpers = []
    methods.append(_matcher(unit, name, rule, rule.alternatives, result))
    _document(methods[0], f"{rule.comment}\n\n{rule_as_text(rule)}")
    # Writing a helper may add more to the list.
    for helper in unit.helpers:
        methods.append(_matcher(unit, *helper))
        _document(methods[-1], as_text(Group(tuple(helper.alternatives))))
    return methods


def _document(method: ast.FunctionDef, text: str) -> None:
    method.body[:0] = filter(None, [docstring(text)])


def _call_wrapper(wrapper: str, *arguments: ast.expr) -> Statements:
    return [ast.Return(build.call(self_member(wrapper), *arguments, build.name("pos")))]


def _memoised(rule: Rule, inner: ast.expr) -> Statements:
    """The body of a method that caches `inner(pos)` in `self.memo_NAME`."""

    def entry() -> ast.Subscript:
        return build.subscript(self_member(f"memo_{rule.name}"), build.name("pos"))

    is_known = build.compare(
        build.name("pos"), ast.In(), self_member(f"memo_{rule.name}")
    )
    cached = build.targets([build.target("result"), stored(self_member("pos"))])
    compute = [
        build.assign("result", build.call(inner, build.name("pos"))),
        build.assign(
            stored(entry()), build.tuple_of([build.name("result"), self_member("pos")])
        ),
    ]
    choice = ast.If(is_known, [build.assign(cached, entry())], compute)
    return [choice, ast.Return(build.name("result"))]


def _matcher(
    unit: Unit, name: str, rule: Rule, alternatives: Sequence[Alternative], result: Type
) -> ast.FunctionDef:
    def succeed(value: ast.expr | None, after: State) -> Statements:
        move = build.assign(stored(self_member("pos")), after.at.number())
        return [*([] if after.is_current else [move]), ast.Return(value)]

    def abandon() -> ast.stmt:
        return ast.Return(unit.failed())

    is_whole = alternatives is rule.alternatives
    goal = Goal(
        succeed, abandon, returns=True, is_invalid_rule=is_whole and rule.is_invalid
    )
    matcher = Matcher(unit, rule, result)
    start = Position(matcher.variables.claim("pos", types.INT, ())[0])
    state = State(start, start, is_last_option=True).with_live(start.variable)
    if is_whole and rule.name in unit.analysis.loops:
        body = _looping(matcher, unit.analysis.loops[rule.name], result, state, goal)
    else:
        body = matcher.choice(alternatives, state, goal)
    if not ends(body):
        body.append(abandon())
    return unit.method(name, rule, start.variable, result, body)


def _looping(
    matcher: Matcher, parts: Loop, result: Type, state: State, goal: Goal
) -> Statements:
    """left = seed; while a step matches: left = its action"""

    def steps(after: State, seed: Value) -> Statements:
        assert isinstance(seed, str)
        left, first = matcher.variables.declare("left", result, build.name(seed), after)
        after = after.with_live(left)
        end = after.at.variable

        def succeed(value: ast.expr | None, reached: State) -> Statements:
            assert value is not None
            moved = build.assign(end, reached.end())
            return [build.assign(left, value), moved, ast.Continue()]

        entry = replace(after.without_current(), values=(left,))
        body = matcher.choice(parts.steps, entry, Goal(succeed, ast.Break, nesting=1))
        return [
            first,
            loop(body),
            *goal.succeed(build.name(left), after.without_current()),
        ]

    seed = parts.seeds[0].items[0].expression
    usage = matcher.unit.results.usage(parts.seeds[0])
    is_alone = len(parts.seeds) == len(parts.seeds[0].items) == 1 and usage.passed == 0
    if is_alone and matcher.unit.analysis.rule_of(seed):
        call = matcher.call(Item(seed), state.at)
    else:
        helper = matcher.unit.helper(matcher.rule, parts.seeds, result)
        call = build.call(self_member(helper), state.at.number())
    return matcher.called(call, Item(seed, "seed"), None, state, goal, steps)
