"""Analysis of a grammar: FIRST sets, nullable expressions and left recursion."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple, TypeVar, assert_never

from intopy.languages.grammar.nodes import (
    Alternative,
    Cut,
    Expression,
    Forced,
    Grammar,
    Group,
    Lookahead,
    Option,
    Reference,
    Repeat,
    Rule,
    Text,
    children,
    expressions_of,
    mentions_invalid,
    walk,
)
from intopy.languages.grammar.vocabulary import Kinds, Vocabulary
from intopy.runtime.grammar.tokens import literal_kind

Fact = TypeVar("Fact")


class First(NamedTuple):
    """The kinds of token that an expression can start with."""

    kinds: Kinds = frozenset()
    may_be_empty: bool = False

    def overlaps(self, other: "First") -> bool:
        return self.may_be_empty or other.may_be_empty or bool(self.kinds & other.kinds)


class Loop(NamedTuple):
    """A directly left-recursive rule as a loop. `a: a x | y` has step x and seed y."""

    seeds: tuple[Alternative, ...]
    steps: tuple[Alternative, ...]


class Analysis:
    """Needs a grammar whose every name is defined."""

    def __init__(self, grammar: Grammar, vocabulary: Vocabulary) -> None:
        self.grammar = grammar
        self.vocabulary = vocabulary
        self.rules = {rule.name: rule for rule in grammar.rules}
        self.start = "start" if "start" in self.rules else grammar.rules[0].name
        self.calls = {
            name: self.rules_in(expressions_of(rule.alternatives))
            for name, rule in self.rules.items()
        }
        self._callers: dict[str, list[str]] = {name: [] for name in self.rules}
        for caller, callees in self.calls.items():
            for callee in callees:
                self._callers[callee].append(caller)
        self.reach = _closure(self.calls)
        self.rules_with_forced = {
            name
            for name, rule in self.rules.items()
            if _has_forced(expressions_of(rule.alternatives))
        }
        self._empty: dict[str, bool] = {}
        self.solve(self._empty, False, lambda rule: self._any_empty(rule.alternatives))
        self.first_pass = FirstSets(self, with_invalid=False)
        self.second_pass = FirstSets(self, with_invalid=True)
        left = _closure(
            {
                name: set(self.left_calls(rule.alternatives))
                for name, rule in self.rules.items()
            }
        )
        # For each left-recursive rule, the rules of its cycle.
        self.cycles = {
            name: sorted(other for other in left[name] if name in left[other])
            for name in self.rules
            if name in left[name]
        }
        self.loops = {
            name: loop
            for name, cycle in self.cycles.items()
            if cycle == [name] and (loop := self._as_loop(self.rules[name]))
        }
        # Left recursion that is no loop is parsed by growing a seed: see `Parser.grow`.
        self.growing = self.cycles.keys() - self.loops.keys()

    def solve(
        self, facts: dict[str, Fact], least: Fact, find: Callable[[Rule], Fact]
    ) -> None:
        """Fills `facts` with the least fixed point of `find`, over the call graph."""
        facts.update(dict.fromkeys(self.rules, least))
        pending = dict.fromkeys(self.rules)
        while pending:
            name, _ = pending.popitem()
            if (fact := find(self.rules[name])) != facts[name]:
                facts[name] = fact
                pending.update(dict.fromkeys(self._callers[name]))

    def rule_of(self, expression: Expression) -> Rule | None:
        if isinstance(expression, Reference):
            return self.rules.get(expression.name)
        return None

    def rules_in(self, expressions: Iterable[Expression]) -> set[str]:
        return {rule.name for each in walk(expressions) if (rule := self.rule_of(each))}

    def single_token(self, expression: Expression) -> Kinds | None:
        """The kinds accepted, if it matches one token and gives that token."""
        if isinstance(expression, Text):
            return frozenset({literal_kind(expression.text)})
        if isinstance(expression, Reference) and expression.name not in self.rules:
            return self.vocabulary.classes[expression.name]
        if not isinstance(expression, Group):
            return None
        kinds: Kinds = frozenset()
        for each in expression.alternatives:
            is_plain = len(each.items) == 1 and each.action is None
            part = self.single_token(each.items[0].expression) if is_plain else None
            if part is None:
                return None
            kinds |= part
        return kinds

    def can_be_empty(self, expression: Expression) -> bool:
        match expression:
            case Reference(name):
                return self._empty.get(name, False)
            case Text():
                return False
            case Group(alternatives):
                return self._any_empty(alternatives)
            case Repeat(body, is_required):
                return not is_required or self.can_be_empty(body)
            case Forced(body):
                return self.can_be_empty(body)
            case Option() | Lookahead() | Cut():
                return True
            case _:
                assert_never(expression)

    def _any_empty(self, alternatives: Iterable[Alternative]) -> bool:
        return any(
            all(map(self.can_be_empty, each.expressions))
            for each in alternatives
            if each.action or not mentions_invalid(each)
        )

    def left_calls(self, alternatives: Iterable[Alternative]) -> Iterator[str]:
        for each in alternatives:
            yield from self._left_calls(each.expressions)

    def _left_calls(self, sequence: Sequence[Expression]) -> Iterator[str]:
        for expression in sequence:
            if isinstance(expression, Group):
                yield from self.left_calls(expression.alternatives)
            elif rule := self.rule_of(expression):
                yield rule.name
            else:
                yield from self._left_calls(children(expression))
            if not self.can_be_empty(expression):
                return

    def _as_loop(self, rule: Rule) -> Loop | None:
        seeds: list[Alternative] = []
        steps: list[Alternative] = []
        for each in rule.alternatives:
            head, *tail = each.expressions
            if head != Reference(rule.name):
                if rule.name in self.left_calls([each]):
                    return None
                seeds.append(each)
            elif (
                all(map(self.can_be_empty, tail))
                or (self._empty[rule.name] and rule.name in self._left_calls(tail))
                or any(seed.action or not mentions_invalid(seed) for seed in seeds)
            ):
                return None
            else:
                steps.append(each)
        is_plain = seeds and not rule.is_invalid
        return Loop(tuple(seeds), tuple(steps)) if is_plain else None

    def branches(
        self, alternatives: Sequence[Alternative], depth: int
    ) -> list[list[Alternative]]:
        """Left-factors: groups the alternatives whose item at `depth` is the same."""
        found: list[list[Alternative]] = []
        for each in alternatives:
            first = self.second_pass.of_sequence(each.expressions[depth:])
            for branch in reversed(found):
                if _share_item(branch[0], each, depth):
                    branch.append(each)
                    break
                if first.overlaps(self.second_pass.of_choice(branch, depth)):
                    found.append([each])
                    break
            else:
                found.append([each])
        return found


def _share_item(one: Alternative, other: Alternative, depth: int) -> bool:
    if depth >= min(len(one.items), len(other.items)):
        return False
    left, right = one.items[depth], other.items[depth]
    return (
        (left.expression, left.annotation) == (right.expression, right.annotation)
        and not isinstance(left.expression, Cut)
        and mentions_invalid(one) == mentions_invalid(other)
    )


class FirstSets:
    """FIRST sets for one pass. Only the second pass runs the `invalid_` rules."""

    def __init__(self, analysis: Analysis, with_invalid: bool) -> None:
        self._analysis = analysis
        self.with_invalid = with_invalid
        self.rules: dict[str, First] = {}
        analysis.solve(self.rules, First(), self._of_rule)

    def _of_rule(self, rule: Rule) -> First:
        found, known = self.of_choice(rule.alternatives), self.rules[rule.name]
        return First(
            found.kinds | known.kinds, found.may_be_empty or known.may_be_empty
        )

    def runs(self, alternative: Alternative) -> bool:
        return self.with_invalid or not mentions_invalid(alternative)

    def of_choice(self, alternatives: Iterable[Alternative], depth: int = 0) -> First:
        parts = [
            self.of_sequence(each.expressions[depth:])
            for each in alternatives
            if self.runs(each)
        ]
        kinds = frozenset[str]().union(*(part.kinds for part in parts))
        return First(kinds, any(part.may_be_empty for part in parts))

    def of_sequence(self, sequence: Sequence[Expression]) -> First:
        if not sequence:
            return First(may_be_empty=True)
        head = sequence[0]
        first = self.of(head)
        is_lookahead = isinstance(head, Lookahead)
        if not first.may_be_empty and not is_lookahead:
            return first
        rest = self.of_sequence(sequence[1:])
        if isinstance(head, Lookahead):
            tested = self._analysis.single_token(head.body)
            if tested is not None and not head.is_positive:
                return First(rest.kinds - tested, rest.may_be_empty)
            if tested is not None and not rest.may_be_empty:
                return First(rest.kinds & tested)
        return (
            First(first.kinds | rest.kinds, rest.may_be_empty)
            if first.may_be_empty
            else first
        )

    def of(self, expression: Expression) -> First:
        analysis = self._analysis
        match expression:
            case Reference(name) if name in self.rules:
                return self.rules[name]
            case Reference() | Text():
                return First(analysis.single_token(expression) or frozenset())
            case Group(alternatives):
                return self.of_choice(alternatives)
            case Option(body) | Repeat(body, False):
                return First(self.of(body).kinds, True)
            case Repeat(body, _, separator):
                first = self.of(body)
                if first.may_be_empty and separator:
                    return First(first.kinds | self.of(separator).kinds, True)
                return first
            case Lookahead(body, is_positive):
                if is_positive:
                    return self.of(body)
                # The body's kinds count only if trying it can raise an error.
                kinds = self.of(body).kinds if self._can_raise(body) else frozenset()
                return First(kinds, True)
            case Forced() | Cut():
                # Neither may be skipped, whatever comes next.
                return First(analysis.vocabulary.everything, True)
            case _:
                assert_never(expression)

    def _can_raise(self, body: Expression) -> bool:
        analysis = self._analysis
        names = analysis.rules_in([body])
        reached = names.union(*(analysis.reach[name] for name in names))
        return _has_forced([body]) or not reached.isdisjoint(analysis.rules_with_forced)


def _has_forced(expressions: Iterable[Expression]) -> bool:
    return any(isinstance(each, Forced) for each in walk(expressions))


def _closure(edges: Mapping[str, set[str]]) -> dict[str, set[str]]:
    """The transitive closure of a graph."""
    closure: dict[str, set[str]] = {}
    for name in reversed(list(edges)):
        reached: set[str] = set()
        pending = list(edges[name])
        while pending:
            if (other := pending.pop()) not in reached:
                reached.add(other)
                if other in closure:
                    reached |= closure[other]
                else:
                    pending += edges[other]
        closure[name] = reached
    return closure
