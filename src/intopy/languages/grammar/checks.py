"""Semantic errors, which stop a grammar's translation, and warnings for `check`."""

import keyword
from collections.abc import Iterator, Sequence
from difflib import get_close_matches
from typing import assert_never

from intopy.languages.grammar.analysis import Analysis
from intopy.languages.grammar.nodes import (
    Alternative,
    Cut,
    Expression,
    Forced,
    Grammar,
    Group,
    Lookahead,
    Node,
    Option,
    Reference,
    Repeat,
    Rule,
    Text,
    choices,
    expressions_of,
    mentions_invalid,
    walk,
)
from intopy.languages.grammar.parser import parse
from intopy.languages.grammar.python import global_names, python_errors
from intopy.languages.grammar.vocabulary import Vocabulary, pattern_errors
from intopy.runtime.grammar.tokens import END
from intopy.syntax.diagnostics import MAXIMUM_ERRORS, Diagnostic, Label, SourceError
from intopy.syntax.source import Source


def analyse(source: Source) -> Analysis:
    """Raises `SourceError`."""
    grammar = parse(source)
    errors = [*_directive_errors(grammar), *python_errors(source, grammar)]
    errors = errors or list(_names_taken(grammar))
    if in_patterns := list(pattern_errors(grammar)):
        raise _source_error(source, errors + in_patterns)
    vocabulary = Vocabulary(grammar)
    if undefined := list(_undefined(grammar, vocabulary)):
        raise _source_error(source, errors + undefined)
    analysis = Analysis(grammar, vocabulary)
    if errors := [*errors, *_empty_repetitions(analysis)]:
        raise _source_error(source, errors)
    return analysis


def check(source: Source) -> Sequence[Diagnostic]:
    try:
        analysis = analyse(source)
    except SourceError as error:
        return error.diagnostics
    return _in_order([*_unused(analysis), *_Reachability(analysis).findings()])


def _in_order(diagnostics: list[Diagnostic]) -> list[Diagnostic]:
    return sorted(diagnostics, key=lambda each: each.labels[0].start)


def _source_error(source: Source, errors: list[Diagnostic]) -> SourceError:
    return SourceError(source, _in_order(errors)[:MAXIMUM_ERRORS])


def _warning(code: str, title: str, *labels: Label, hint: str = "") -> Diagnostic:
    return Diagnostic(code, title, labels, hint, "warning")


def _directive_errors(grammar: Grammar) -> Iterator[Diagnostic]:
    for name in ("class", "base", "header", "subheader", "trailer"):
        for each in grammar.all(name)[1:]:
            title = f"@{name} is given twice"
            yield Diagnostic("duplicate-directive", title, (each.label(),))
    for each in grammar.all("class") + grammar.all("base"):
        if keyword.iskeyword(each.value.text):
            title = f"'{each.value.text}' is a keyword of Python"
            yield Diagnostic("bad-python", title, (each.value.label(),))


def _names_taken(grammar: Grammar) -> Iterator[Diagnostic]:
    """Needs headers that are valid Python."""
    own = {"parse"}
    if grammar.all("token") or grammar.all("skip"):
        own.add("TokenKind")
    for each in grammar.all("class") + grammar.all("header") + grammar.all("subheader"):
        is_class = each.name == "class"
        for name in sorted(
            own & ({each.value.text} if is_class else global_names(each.value))
        ):
            title = f"@{each.name} defines '{name}', and so does the generated module"
            yield Diagnostic(
                "name-taken", title, (each.label(),), "choose another name"
            )


def _undefined(grammar: Grammar, vocabulary: Vocabulary) -> Iterator[Diagnostic]:
    known = {*(rule.name for rule in grammar.rules), *vocabulary.classes}
    for rule in grammar.rules:
        for each in walk(expressions_of(rule.alternatives)):
            if isinstance(each, Reference) and each.name not in known:
                what = "token" if each.name.isupper() else "rule"
                similar = get_close_matches(each.name, sorted(known), 1)
                hint = f"did you mean '{similar[0]}'?" if similar else ""
                title = f"there is no {what} '{each.name}'"
                yield Diagnostic(f"undefined-{what}", title, (each.label(),), hint)


def _empty_repetitions(analysis: Analysis) -> Iterator[Diagnostic]:
    for rule in analysis.rules.values():
        for each in walk(expressions_of(rule.alternatives)):
            if (
                isinstance(each, Repeat)
                and analysis.can_be_empty(each.body)
                and analysis.can_be_empty(each.separator or each.body)
            ):
                title = (
                    "this repeats something that can be empty, so it would never end"
                )
                yield Diagnostic("empty-repetition", title, (each.label(),))


def _unused(analysis: Analysis) -> Iterator[Diagnostic]:
    """A rule that mentions `$` counts as an entry point, and so as used."""
    used = {analysis.start} | {
        name
        for name, rule in analysis.rules.items()
        if any(Reference(END) in each.expressions for each in rule.alternatives)
    }
    used = used.union(*(analysis.reach[name] for name in used))
    for rule in analysis.grammar.rules:
        if (last := analysis.rules[rule.name]) is not rule:
            title = f"rule '{rule.name}' is replaced by a later one"
            yield _warning("duplicate-rule", title, rule.label(), last.label("by this"))
        elif rule.name not in used:
            title = f"rule '{rule.name}' is never used"
            hint = "end it with $ if parsing can start there"
            yield _warning("unused-rule", title, rule.label(), hint=hint)


class _Reachability:
    """Finds the alternatives that can never match."""

    def __init__(self, analysis: Analysis) -> None:
        self._analysis = analysis
        self._never_fails: dict[str, bool] = {}
        analysis.solve(
            self._never_fails,
            False,
            lambda rule: not rule.is_invalid
            and self._any_always_matches(rule.alternatives),
        )
        self._can_match: dict[str, bool] = {}
        analysis.solve(
            self._can_match, False, lambda rule: self._any_possible(rule.alternatives)
        )

    def findings(self) -> Iterator[Diagnostic]:
        analysis = self._analysis
        for rule in analysis.rules.values():
            if (
                not self._can_match[rule.name]
                and rule.name in analysis.reach[rule.name]
            ):
                title = f"rule '{rule.name}' can never match"
                hint = "it needs an alternative that doesn't lead back to it"
                yield _warning("never-matches", title, rule.label(), hint=hint)
                continue
            for alternatives in choices(rule):
                for index, each in enumerate(alternatives):
                    if reason := self._why_unreachable(
                        rule, each, alternatives[:index]
                    ):
                        node, words = reason
                        title = "this alternative can never match"
                        labels = each.label(), node.label(words)
                        yield _warning("never-matches", title, *labels)

    def _why_unreachable(
        self, rule: Rule, later: Alternative, earlier: Sequence[Alternative]
    ) -> tuple[Node, str] | None:
        analysis = self._analysis
        for leaf in later.expressions:
            if (
                isinstance(leaf, Text | Reference)
                and not analysis.rule_of(leaf)
                and analysis.vocabulary.never_gives(leaf)
            ):
                return leaf, "the lexer never gives this token"
        for index, each in enumerate(later.expressions):
            if isinstance(each, Lookahead) and self._contradicts(later, index):
                return each, "this rules out all that can follow it"
        if rule.is_invalid and later in rule.alternatives:
            return None
        ordinary = [each for each in earlier if not mentions_invalid(each)]
        for other in ordinary:
            if self._shadows(other, later):
                return other, "this is tried first, and wins wherever it could"
        if later.expressions[0] == Reference(rule.name) and later in rule.alternatives:
            cycle = analysis.cycles[rule.name]
            seeds = [
                each
                for each in rule.alternatives
                if not any(name in cycle for name in analysis.left_calls([each]))
            ]
            if cycle == [rule.name] and seeds and all(e in ordinary for e in seeds):
                return (
                    seeds[0],
                    "this matches again first; put left recursion before it",
                )
        return None

    def _contradicts(self, alternative: Alternative, index: int) -> bool:
        first_sets = self._analysis.second_pass
        with_it, without = (
            first_sets.of_sequence(alternative.expressions[start:])
            for start in (index, index + 1)
        )
        return not any(with_it) and any(without)

    def _shadows(self, earlier: Alternative, later: Alternative) -> bool:
        """Whether `earlier` matches or commits wherever `later` would match."""
        rest = later.expressions
        for index, expression in enumerate(earlier.expressions):
            if self._all_always_match(earlier.expressions[index:]):
                break
            if isinstance(expression, Cut):
                break
            if not rest or not self._covers(expression, rest[0]):
                return False
            rest = rest[1:]
        return True

    def _covers(self, wide: Expression, narrow: Expression) -> bool:
        outer, inner = map(self._analysis.single_token, (wide, narrow))
        return wide == narrow or bool(outer and inner and inner <= outer)

    def _any_always_matches(self, alternatives: Sequence[Alternative]) -> bool:
        for each in alternatives:
            if self._all_always_match(each.expressions) and not mentions_invalid(each):
                return True
            if Cut() in each.expressions:
                break
        return False

    def _all_always_match(self, sequence: Sequence[Expression]) -> bool:
        return all(map(self._always_matches, sequence))

    def _always_matches(self, expression: Expression) -> bool:
        """Whether it never fails, though it may raise an error."""
        match expression:
            case Reference(name):
                return self._never_fails.get(name, False)
            case Text():
                return False
            case Group(alternatives):
                return self._any_always_matches(alternatives)
            case Repeat(body, is_required):
                return not is_required or self._always_matches(body)
            case Lookahead(body, is_positive):
                return is_positive and self._always_matches(body)
            case Option() | Forced() | Cut():
                return True
            case _:
                assert_never(expression)

    def _any_possible(self, alternatives: Sequence[Alternative]) -> bool:
        return any(
            all(map(self._is_possible, each.expressions)) for each in alternatives
        )

    def _is_possible(self, expression: Expression) -> bool:
        match expression:
            case Reference(name):
                return self._can_match.get(name, True)
            case Group(alternatives):
                return self._any_possible(alternatives)
            case Repeat(body, True) | Lookahead(body, True) | Forced(body):
                return self._is_possible(body)
            case Text() | Option() | Repeat() | Lookahead() | Cut():
                return True
            case _:
                assert_never(expression)
