"""The statements that match a choice, a sequence or an item.

    kind = self.kinds[pos]
    if kind == "(":                    # chosen by the first token
        a = self.rule_sum(pos + 1)
        if a is FAILED:
            return FAILED              # no other alternative starts with "("
        ...

The code for an item encloses the code for all that follows it, which the item gets by
calling `then`.
"""

import ast
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Final, assert_never

from intopy.emit import build
from intopy.languages.grammar.actions import finish
from intopy.languages.grammar.analysis import First
from intopy.languages.grammar.nodes import (
    Alternative,
    Cut,
    Expression,
    Forced,
    Group,
    Item,
    Lookahead,
    Option,
    Reference,
    Repeat,
    Rule,
    Text,
    choices,
    mentions_invalid,
)
from intopy.languages.grammar.notation import as_text, item_names
from intopy.languages.grammar.repeats import option, repetition
from intopy.languages.grammar.state import (
    Goal,
    Position,
    State,
    Statements,
    Then,
    Value,
    Variables,
    ends,
    uses,
)
from intopy.languages.grammar.types import Type
from intopy.languages.grammar.unit import Unit, self_member
from intopy.languages.grammar.vocabulary import Kinds
from intopy.runtime.grammar.errors import described, either
from intopy.runtime.grammar.tokens import PAST_END

# A variable of one of these names would shadow a type in the annotations in its method.
_TYPE_NAMES: Final = frozenset(
    {"bool", "bytes", "dict", "float", "int", "list", "object", "set", "str", "tuple"}
)


class Matcher:
    """Writes one method's body. An item whose `name` is None gives no value."""

    def __init__(self, unit: Unit, rule: Rule, result: Type) -> None:
        self.unit = unit
        self.rule = rule
        self._result = result
        self._analysis = unit.analysis
        self._results = unit.results
        free = [unit.results.usage(e).free for each in choices(rule) for e in each]
        self.variables = Variables(_TYPE_NAMES.union(unit.imports.origins, *free))

    def choice(
        self,
        alternatives: Sequence[Alternative],
        state: State,
        goal: Goal,
        is_outermost: bool = True,
    ) -> Statements:
        depth = len(state.values)
        branches = self._analysis.branches(alternatives, depth)
        firsts = [self._analysis.second_pass.of_choice(e, depth) for e in branches]
        statements: Statements = []
        tested = sum(not first.may_be_empty for first in firsts)
        kind = None
        if tested > 1 and state.kind is None:
            kind, _ = self.variables.claim("kind", "kind", state.live)
            state = replace(state.with_live(kind), kind=kind)
        for index, branch in enumerate(branches):
            later_firsts = firsts[index + 1 :]
            statements += self._branch(branch, later_firsts, state, goal, is_outermost)
            if ends(statements):
                break
            state = state.without_current()
        if kind and uses(statements, kind):
            statements.insert(0, build.assign(kind, state.at.within("kinds")))
        return statements

    def _branch(
        self,
        branch: Sequence[Alternative],
        later_firsts: Sequence[First],
        state: State,
        goal: Goal,
        is_outermost: bool,
    ) -> Statements:
        depth = len(state.values)
        analysis = self._analysis
        entry = replace(state, is_last_option=state.is_last_option and not later_firsts)
        if is_outermost and mentions_invalid(branch[0]):
            inner = self._step(branch, replace(state, is_last_option=False), goal)
            return _when(self_member("call_invalid_rules"), inner)
        is_likely = not later_firsts and (goal.returns or not is_outermost)
        if depth == len(branch[0].items) or is_likely:
            return self._step(branch, entry, goal)
        second = analysis.second_pass.of_choice(branch, depth)
        first = second
        if not mentions_invalid(branch[0]):
            first = analysis.first_pass.of_choice(branch, depth)
        if (
            kinds := analysis.single_token(branch[0].items[depth].expression)
        ) is not None:
            first = second = First(kinds)

        def inside(state: State) -> Statements:
            is_alone = state.known is not None and not any(
                map(First(state.known).overlaps, later_firsts)
            )
            if is_alone:
                state = replace(state, is_last_option=was_last)
            return self._step(branch, state, goal)

        was_last = state.is_last_option
        return self.guarded(first, second, entry, inside)

    def guarded(
        self,
        first: First,
        second: First,
        state: State,
        inside: Callable[[State], Statements],
    ) -> Statements:
        """Tests the next token against `first`. `second` is for the second pass."""
        # A cut or a forced item must run whatever the token, so it gets no test.
        is_anything = first.may_be_empty or PAST_END in first.kinds
        if is_anything or (state.known is not None and state.known <= first.kinds):
            return inside(state)
        test = self.unit.kind_test(state.next_kind(), first.kinds, True, self.rule)
        if first == second:
            return _when(test, inside(replace(state, known=first.kinds)))
        test = build.boolean_chain(ast.Or(), test, self_member("call_invalid_rules"))
        return _when(test, inside(state))

    def _step(
        self, branch: Sequence[Alternative], state: State, goal: Goal
    ) -> Statements:
        """Matches the item that these alternatives share, and then the rest of each."""
        depth, leader = len(state.values), branch[0]
        if depth == len(leader.items):
            return finish(self.unit, self.variables, leader, state, goal)
        usages = [self._results.usage(each) for each in branch]
        users = [
            each
            for each, usage in zip(branch, usages, strict=True)
            if depth in usage.needed
            and (goal.wants_value or usage.passed is None and each.action)
        ]
        name = (item_names(users[0])[depth] or "item") if users else None
        item = replace(leader.items[depth], name=name)
        is_returned = goal.returns and all(each.passed == depth for each in usages)
        if (
            is_returned
            and state.is_last_option
            and len(branch) == 1
            and depth == len(leader.items) - 1
            and item.annotation is None
            and self._is_call(item.expression)
        ):
            return [ast.Return(self.call(item, state.at, self._result))]

        def then(after: State, value: Value) -> Statements:
            after = replace(after, values=(*state.values, value))
            return self.choice(branch, after, goal, False)

        if is_returned and self._result and self._takes_rules_type(item):
            item = replace(item, assumed_type=self._result)
        return self.item(item, state, goal, then)

    def _takes_rules_type(self, item: Item) -> bool:
        """Whether a group that gives the rule's result should take the rule's type."""
        group = item.expression
        if item.is_typed or not isinstance(group, Group):
            return False
        return self._results.computes(group) or not self._results.of_item(item)

    def _is_call(self, expression: Expression) -> bool:
        is_token = self._analysis.single_token(expression) is not None
        return not is_token and isinstance(expression, Reference | Group)

    def item(self, item: Item, state: State, goal: Goal, then: Then) -> Statements:
        expression = item.expression
        match expression:
            case Reference() | Text() | Group():
                kinds = self._analysis.single_token(expression)
                if kinds is None:
                    call, kind = self.call(item, state.at), self._results.of_item(item)
                    return self.called(call, item, kind, state, goal, then)
                rest = then(state.moved(_next(state.at)), state.at)
                return self._if_kind(kinds, state, goal, rest)
            case Option(body):
                return option(self, item, body, state, goal, then)
            case Repeat():
                return repetition(self, item, expression, state, goal, then)
            case Lookahead():
                return self._lookahead(expression, state, goal, then)
            case Forced(body):
                return self._forced(replace(item, expression=body), state, goal, then)
            case Cut():
                if goal.abandon is None:
                    return then(state, None)
                rest = then(replace(state, is_last_option=True), None)
                return rest if ends(rest) else [*rest, goal.abandon()]
            case _:
                assert_never(expression)

    def only_if(
        self,
        test: Callable[[bool], ast.expr],
        state: State,
        goal: Goal,
        rest: Statements,
    ) -> Statements:
        """Runs `rest` if a test holds. An early exit is preferred, as it is flatter."""
        if state.is_last_option and goal.abandon and rest:
            return [ast.If(test(False), [goal.abandon()], []), *rest]
        return [ast.If(test(True), rest or [ast.Pass()], [])]

    def _if_kind(
        self, kinds: Kinds, state: State, goal: Goal, rest: Statements
    ) -> Statements:
        if state.known is not None and state.known <= kinds:
            return rest
        return self.only_if(
            lambda holds: self.unit.kind_test(
                state.next_kind(), kinds, holds, self.rule
            ),
            state,
            goal,
            rest,
        )

    def _method(self, item: Item, hint: Type | None = None) -> ast.expr:
        if not isinstance(item.expression, Group):
            return self_member(f"rule_{as_text(item.expression)}")
        result = hint if self._takes_rules_type(item) else None
        result = result or self._results.of_item(item) or self.unit.imported_type("Any")
        return self_member(
            self.unit.helper(self.rule, item.expression.alternatives, result)
        )

    def call(self, item: Item, at: Position, hint: Type | None = None) -> ast.expr:
        call = build.call(self._method(item, hint), at.number())
        line = self.unit.source.line_of(item.expression.start)
        return self.unit.sites.mark(call, line)

    def _is_result(self, value: ast.expr, holds: bool) -> ast.expr:
        return build.compare(
            value, ast.IsNot() if holds else ast.Is(), self.unit.failed()
        )

    def called(
        self,
        value: ast.expr,
        item: Item,
        kind: Type | None,
        state: State,
        goal: Goal,
        then: Then,
    ) -> Statements:
        before: Statements = []
        name = None
        if item.name is not None:
            kind = kind and self.unit.or_failed(kind)
            if item.is_typed:
                name, assignment = self.variables.declare(item.name, kind, value, state)
            else:
                name, _ = self.variables.claim(item.name, kind, state.live)
                assignment = build.assign(name, value)
            before, value, state = [assignment], build.name(name), state.with_live(name)
        end = self.variables.position(state)
        rest = then(state.moved(Position(end), is_current=True), name)
        if not rest:
            return before or [ast.Expr(value)]
        if uses(rest, end):
            rest.insert(0, build.assign(end, self_member("pos")))
        return before + self.only_if(
            lambda holds: self._is_result(value, holds), state, goal, rest
        )

    def _lookahead(
        self, lookahead: Lookahead, state: State, goal: Goal, then: Then
    ) -> Statements:
        kinds = self._analysis.single_token(lookahead.body)
        if kinds is not None and lookahead.is_positive:
            known = kinds if state.known is None else kinds & state.known
            rest = then(replace(state, known=known), None)
            return self._if_kind(kinds, state, goal, rest)
        if kinds is not None and state.known is not None and not kinds & state.known:
            return then(state, None)
        item = Item(lookahead.body)

        def test(holds: bool) -> ast.expr:
            if kinds is not None:
                ahead = state.at.within("ahead")
                return self.unit.kind_test(ahead, kinds, not holds, self.rule)
            if lookahead.is_positive:
                return self._is_result(self.call(item, state.at), holds)
            fails = build.call(
                self_member("refuses"), self._method(item), state.at.number()
            )
            return fails if holds else build.negation(fails)

        rest = then(state.without_current() if kinds is None else state, None)
        return self.only_if(test, state, goal, rest)

    def _forced(self, item: Item, state: State, goal: Goal, then: Then) -> Statements:
        kinds = self._analysis.single_token(item.expression)
        is_listed = kinds and not isinstance(item.expression, Reference)
        wanted = (
            either(described(kinds))
            if kinds and is_listed
            else as_text(item.expression)
        )
        if item.expression == Reference("ENDMARKER"):
            wanted = "end of input"

        def raise_expected() -> ast.stmt:
            arguments = build.constant(wanted), state.at.number()
            return ast.Expr(build.call(self_member("raise_expected"), *arguments))

        def resume(after: State, value: Value) -> Statements:
            after = replace(after, is_last_option=state.is_last_option)
            return then(after, value) or [ast.Pass()]

        required = replace(state, is_last_option=True)
        return self.item(item, required, replace(goal, abandon=raise_expected), resume)


def _next(at: Position) -> Position:
    return Position(at.variable, at.offset + 1)


def _when(test: ast.expr, body: Statements) -> Statements:
    return [ast.If(test, body, [])] if body else []
