"""Which rules need memoising.

Input is read twice only where the parser gives up one path for another that can start
with the same token. If both can reach one rule, or the first a recursive rule, then the
rules that they call are memoised, so that the repeated work can't multiply.
"""

from collections.abc import Sequence
from typing import assert_never

from intopy.languages.grammar.analysis import Analysis, First, FirstSets
from intopy.languages.grammar.nodes import (
    Alternative,
    Cut,
    Expression,
    Forced,
    Group,
    Lookahead,
    Option,
    Reference,
    Repeat,
    Text,
    expressions_of,
    walk,
)
from intopy.languages.grammar.vocabulary import Kinds


def needed_memos(analysis: Analysis, first_sets: FirstSets) -> set[str]:
    """Includes those marked `(memo)`, but none that `Parser.grow` already memoises."""
    asked = {name for name, rule in analysis.rules.items() if rule.is_memoised}
    return (asked | _Search(analysis, first_sets).run()) - analysis.growing


class _Search:
    def __init__(self, analysis: Analysis, first_sets: FirstSets) -> None:
        self._analysis = analysis
        self._first_sets = first_sets
        self._found: set[str] = set()
        # The kinds that can come after each rule.
        self._follows: dict[str, Kinds] = dict.fromkeys(analysis.rules, frozenset())
        self._pending = dict.fromkeys(reversed(analysis.rules))
        self._recursive = {
            name for name, reached in analysis.reach.items() if name in reached
        }
        # Any other rule reads a few tokens at most, which is quicker than a memo.
        self._costly = {
            name
            for name, rule in analysis.rules.items()
            if analysis.calls[name]
            or any(type(e) is Repeat for e in walk(expressions_of(rule.alternatives)))
        }

    def run(self) -> set[str]:
        analysis = self._analysis
        while self._pending:
            name, _ = self._pending.popitem()
            rule, follow = analysis.rules[name], self._follows[name]
            if rule.is_invalid and not self._first_sets.with_invalid:
                continue
            if loop := analysis.loops.get(name):
                again = self._first_sets.of_choice(loop.steps, 1)
                self._choice(loop.seeds, 0, follow | again.kinds)
                self._choice(loop.steps, 1, follow | again.kinds)
                if again.overlaps(First(follow)):
                    self._memoise(self._rules_in(loop.steps, 1))
            else:
                self._choice(rule.alternatives, 0, follow)
                if name in analysis.growing:
                    self._memoise(self._rules_in(rule.alternatives, 0))
        return self._found

    def _rules_in(self, alternatives: Sequence[Alternative], depth: int) -> set[str]:
        return self._analysis.rules_in(
            expression
            for each in filter(self._first_sets.runs, alternatives)
            for expression in each.expressions[depth:]
        )

    def _memoise(self, names: set[str]) -> None:
        self._found |= names & self._costly

    def _choice(
        self, alternatives: Sequence[Alternative], depth: int, follow: Kinds
    ) -> None:
        running = list(filter(self._first_sets.runs, alternatives))
        branches = self._analysis.branches(running, depth)
        firsts = [self._first_sets.of_choice(branch, depth) for branch in branches]
        for index, branch in enumerate(branches):
            if depth == len(branch[0].items):
                continue
            for later in range(index + 1, len(branches)):
                if firsts[index].kinds & firsts[later].kinds:
                    self._share(branch, branches[later], depth)
                if firsts[index].kinds & follow and any(
                    all(map(self._analysis.can_be_empty, each.expressions[depth:]))
                    for each in branches[later]
                ):
                    self._memoise(self._rules_in(branch, depth))
            rest = self._first_sets.of_choice(branch, depth + 1)
            after = rest.kinds | follow if rest.may_be_empty else rest.kinds
            if self._expression(branch[0].items[depth].expression, after):
                self._memoise(self._rules_in(branch, depth))
            self._choice(branch, depth + 1, follow)

    def _share(
        self, one: Sequence[Alternative], other: Sequence[Alternative], depth: int
    ) -> None:
        reach = self._analysis.reach
        sides = self._rules_in(one, depth), self._rules_in(other, depth)
        left, right = (side.union(*map(reach.__getitem__, side)) for side in sides)
        # What follows the other side may reach any rule, which matters if it recurs.
        common = left & (right & self._costly | self._recursive)
        self._memoise(
            {
                name
                for name in sides[0] | sides[1]
                if name in common or not common.isdisjoint(reach[name])
            }
        )

    def _expression(self, expression: Expression, follow: Kinds) -> bool:
        """Whether the input that its rules read may be read again by what follows."""
        match expression:
            case Reference(name):
                if name in self._follows and not follow <= self._follows[name]:
                    self._follows[name] |= follow
                    self._pending[name] = None
                return False
            case Text() | Cut():
                return False
            case Group(alternatives):
                self._choice(alternatives, 0, follow)
                return False
            case Forced(body):
                return self._expression(body, follow)
            case Option(body):
                self._expression(body, follow)
                retried = self._first_sets.of(body).kinds
            case Repeat(body, _, separator):
                retried = self._first_sets.of(separator or body).kinds
                if separator:
                    self._expression(separator, self._first_sets.of(body).kinds)
                    if self._first_sets.of(separator).may_be_empty:
                        retried |= self._first_sets.of(body).kinds
                self._expression(body, follow | retried)
            case Lookahead(body):
                self._expression(body, frozenset())
                retried = self._first_sets.of(body).kinds
            case _:
                assert_never(expression)
        called = self._analysis.rules_in([expression])
        return bool(retried & follow and called & self._costly)
