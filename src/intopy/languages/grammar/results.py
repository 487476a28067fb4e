"""Which items make up an alternative's result, and the type of that result."""

import ast
from collections.abc import Callable, Collection, Iterable
from functools import cache
from typing import Final, NamedTuple, assert_never

from intopy.languages.grammar import python, types
from intopy.languages.grammar.action_types import action_type
from intopy.languages.grammar.analysis import Analysis
from intopy.languages.grammar.nodes import (
    Alternative,
    Code,
    Cut,
    Expression,
    Forced,
    Group,
    Item,
    Lookahead,
    Option,
    Reference,
    Repeat,
    Text,
    has_value,
    mentions_invalid,
)
from intopy.languages.grammar.notation import item_names
from intopy.languages.grammar.types import Type

_LONGEST_INFERENCE: Final = 25


class Usage(NamedTuple):
    """How an alternative's result comes from its items, which are given by index."""

    names: dict[int, str]
    # The items that it needs, and the one that it gives unchanged.
    needed: frozenset[int]
    passed: int | None
    # The other names in its action.
    free: frozenset[str]


def _usage(alternative: Alternative) -> Usage:
    indexes = [at for at, each in enumerate(alternative.expressions) if has_value(each)]
    if alternative.action is None:
        if mentions_invalid(alternative):
            indexes = []
        passed = indexes[0] if len(indexes) == 1 else None
        return Usage({}, frozenset(indexes), passed, frozenset())
    tree = python.action(alternative.action)
    used = python.names_in(tree)
    named = enumerate(item_names(alternative))
    names = {at: name for at, name in named if name and name in used and name != "self"}
    passed = next(iter(names), None) if isinstance(tree, ast.Name) else None
    return Usage(names, frozenset(names), passed, frozenset(used - {*names.values()}))


class Results:
    """Infers types. None stands for one that only a type checker could work out."""

    def __init__(
        self,
        analysis: Analysis,
        imported: Callable[[str], Type],
        defined: Collection[str],
    ) -> None:
        self._defined = defined
        self._analysis = analysis
        self._imported = imported
        self._rules: dict[str, Type] = {}
        self._in_progress: set[str] = set()
        self.usage = cache(_usage)

    def never_gives(self, alternative: Alternative, in_invalid_rule: bool) -> bool:
        if alternative.action is None:
            return mentions_invalid(alternative)
        return python.gives_nothing(python.action(alternative.action), in_invalid_rule)

    def of_rule(self, name: str) -> Type:
        if name in self._in_progress or len(self._in_progress) > _LONGEST_INFERENCE:
            return self._declared(name) or self._imported("Any")
        if name not in self._rules:
            rule = self._analysis.rules[name]
            self._in_progress.add(name)
            if all(self.never_gives(e, rule.is_invalid) for e in rule.alternatives):
                self._rules[name] = types.NEVER
            else:
                found = self._declared(name)
                found = found or self.of_choice(rule.alternatives, rule.is_invalid)
                self._rules[name] = found or self._imported("Any")
            self._in_progress.remove(name)
        return self._rules[name]

    def _declared(self, name: str) -> Type | None:
        code = self._analysis.rules[name].annotation
        return python.annotation(code) if code else None

    def of_choice(
        self,
        alternatives: Iterable[Alternative],
        in_invalid_rule: bool = False,
        is_group: bool = False,
    ) -> Type | None:
        members: list[Type] = []
        for each in alternatives:
            if not self.never_gives(each, in_invalid_rule):
                passed = self.usage(each).passed
                if passed is not None:
                    found = self.of_item(each.items[passed])
                elif each.action is None:
                    found = types.named("list", types.OBJECT)
                else:
                    found = self._of_action(each, each.action) if is_group else None
                if found is None:
                    return None
                members.append(found)
        if (anything := self._imported("Any")) in members:
            return anything
        return types.union(*members) or None

    def _of_action(self, alternative: Alternative, action: Code) -> Type | None:
        names = self.usage(alternative).names
        items = {
            name: self.of_item(alternative.items[at]) for at, name in names.items()
        }
        token = self._imported("Token")
        return action_type(python.action(action), items, token, self._defined)

    def computes(self, group: Group) -> bool:
        """Whether an action of its own makes a result."""
        return any(
            e.action and self.usage(e).passed is None for e in group.alternatives
        )

    def of_item(self, item: Item) -> Type | None:
        if item.annotation is None:
            return item.assumed_type or self.of(item.expression)
        declared = python.annotation(item.annotation)
        return types.optional(declared) if type(item.expression) is Option else declared

    def of(self, expression: Expression) -> Type | None:
        match expression:
            case Reference(name) if name in self._analysis.rules:
                return self.of_rule(name) or None
            case Reference() | Text():
                return self._imported("Token")
            case Group(alternatives):
                return self.of_choice(alternatives, is_group=True)
            case Option(body):
                return (inner := self.of(body)) and types.optional(inner)
            case Repeat(body):
                return (inner := self.of(body)) and types.named("list", inner)
            case Forced(body):
                return self.of(body)
            case Lookahead() | Cut():
                return None
            case _:
                assert_never(expression)
