"""Matching and instantiating the patterns and templates of `syntax-rules`."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TypeAlias

from intopy.languages.scheme.expander.scopes import Alias, Macro, Scope
from intopy.runtime.scheme.equality import is_equal
from intopy.runtime.scheme.values import (
    NIL,
    Pair,
    Symbol,
    Value,
    Vector,
    chain,
    to_list,
    unchain,
)


class MacroError(Exception):
    pass


@dataclass(slots=True)
class _Repeated:
    """What a pattern variable matched under an ellipsis."""

    matches: list[Value | _Repeated]


_Matches: TypeAlias = dict[Symbol, "Value | _Repeated"]


class SyntaxRules(Macro):
    def __init__(self, specification: Vector, scope: Scope) -> None:
        """Takes what follows `syntax-rules`."""
        self.specification = specification
        self._scope = scope
        self._ellipsis: Symbol | None = None
        if specification and isinstance(specification[0], Symbol):
            self._ellipsis, specification = specification[0], specification[1:]
        literals, end = unchain(specification[0] if specification else None)
        self._literals = {each for each in literals if isinstance(each, Symbol)}
        if end is not NIL or not all(isinstance(each, Symbol) for each in literals):
            raise MacroError("expected a list of literal identifiers")
        self._rules = list(map(self._rule, specification[1:]))
        self.cost = 0

    def _rule(self, rule: Value) -> tuple[Value, Value]:
        parts, end = unchain(rule)
        if end is not NIL or len(parts) != 2 or type(parts[0]) is not Pair:
            raise MacroError("a rule is a pattern in parentheses, and a template")
        names = list(self._variables(parts[0].cdr))
        if len(set(names)) < len(names):
            raise MacroError("a pattern variable appears twice")
        return parts[0].cdr, parts[1]

    def _is_ellipsis(self, datum: Value) -> bool:
        if not isinstance(datum, Symbol) or datum in self._literals:
            return False
        return datum is self._ellipsis if self._ellipsis else datum.name == "..."

    def _variables(self, pattern: Value) -> Iterator[Symbol]:
        if type(pattern) is Pair or type(pattern) is list:
            items, end = _contents(pattern)
            marks = [at for at, item in enumerate(items) if self._is_ellipsis(item)]
            if len(marks) > 1 or marks == [0] or self._is_ellipsis(end):
                raise MacroError("misplaced ellipsis in a pattern")
            for item in (*items, end):
                yield from self._variables(item)
        elif (
            isinstance(pattern, Symbol)
            and pattern not in self._literals
            and pattern.name != "_"
            and not self._is_ellipsis(pattern)
        ):
            yield pattern

    def expand(self, form: Pair, scope: Scope) -> Value:
        self.cost = 10
        for pattern, template in self._rules:
            matches: _Matches = {}
            if self._match(pattern, form.cdr, scope, matches):
                return self._fill(template, matches, {}, False)
        raise MacroError("no rule of this macro matches")

    def _match(self, pattern: Value, form: Value, scope: Scope, into: _Matches) -> bool:
        self.cost += 1
        if isinstance(pattern, Symbol):
            if pattern in self._literals:
                meaning = self._scope.resolve(pattern)
                return isinstance(form, Symbol) and scope.resolve(form) == meaning
            if pattern.name != "_":
                into[pattern] = form
            return True
        if type(pattern) is list:
            return type(form) is list and self._match(
                to_list(pattern), to_list(form), scope, into
            )
        if type(pattern) is not Pair:
            return is_equal(pattern, form)
        while type(pattern) is Pair:
            following = pattern.cdr
            if type(following) is Pair and self._is_ellipsis(following.car):
                count = len(unchain(form)[0]) - len(unchain(following.cdr)[0])
                found: list[_Matches] = [{} for _ in range(count)]
                for each in found:
                    assert type(form) is Pair
                    if not self._match(pattern.car, form.car, scope, each):
                        return False
                    form = form.cdr
                for name in self._variables(pattern.car):
                    into[name] = _Repeated([each[name] for each in found])
                pattern = following.cdr
            elif type(form) is Pair and self._match(pattern.car, form.car, scope, into):
                pattern, form = following, form.cdr
            else:
                return False
        return self._match(pattern, form, scope, into)

    def _fill(
        self,
        template: Value,
        matches: _Matches,
        aliases: dict[Symbol, Alias],
        is_escaped: bool,
    ) -> Value:
        self.cost += 1
        if isinstance(template, Symbol):
            if template not in matches:
                return aliases.setdefault(template, Alias(template, self._scope))
            found = matches[template]
            if isinstance(found, _Repeated):
                raise MacroError(f"'{template.name}' needs an ellipsis after it")
            return found
        if type(template) is not Pair and type(template) is not list:
            return template
        items, end = _contents(template)
        if not is_escaped and len(items) == 2 and self._is_ellipsis(items[0]):
            return self._fill(items[1], matches, aliases, True)
        filled: Vector = []
        at = 0
        while at < len(items):
            item, repetitions = items[at], [matches]
            at += 1
            while not is_escaped and at < len(items) and self._is_ellipsis(items[at]):
                repetitions = [
                    inner
                    for outer in repetitions
                    for inner in _repetitions(item, outer)
                ]
                at += 1
            filled += [
                self._fill(item, each, aliases, is_escaped) for each in repetitions
            ]
        if type(template) is list:
            return filled
        return chain(filled, self._fill(end, matches, aliases, is_escaped))


def _contents(datum: Value) -> tuple[Vector, Value]:
    items, end = (datum, NIL) if type(datum) is list else unchain(datum)
    if type(end) is Pair:
        raise MacroError("a rule can't be circular")
    return items, end


def _symbols(template: Value) -> Iterator[Symbol]:
    if isinstance(template, Symbol):
        yield template
    elif type(template) is Pair or type(template) is list:
        items, end = _contents(template)
        for item in (*items, end):
            yield from _symbols(item)


def _repetitions(template: Value, matches: _Matches) -> list[_Matches]:
    """The matches for each repetition of a template."""
    repeated = {
        name: found.matches
        for name in _symbols(template)
        if isinstance(found := matches.get(name), _Repeated)
    }
    if not repeated:
        raise MacroError("an ellipsis follows no pattern variable that repeats")
    if len({len(each) for each in repeated.values()}) > 1:
        raise MacroError("pattern variables under one ellipsis differ in length")
    rows = zip(*repeated.values(), strict=True)
    return [matches | dict(zip(repeated, row, strict=True)) for row in rows]
