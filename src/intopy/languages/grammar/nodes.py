"""A grammar's tree. Nodes are equal if they read the same, wherever they stand."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import TypeAlias, assert_never

from intopy.languages.grammar.types import Type
from intopy.syntax.diagnostics import Label


@dataclass(frozen=True, slots=True, kw_only=True)
class Node:
    start: int = field(default=0, compare=False)
    end: int = field(default=0, compare=False)

    def label(self, message: str = "") -> Label:
        return Label(self.start, self.end, message)


@dataclass(frozen=True, slots=True)
class Code(Node):
    """Python, a regular expression or a name. `line` is the first line's number."""

    text: str
    line: int = field(compare=False)


@dataclass(frozen=True, slots=True)
class Reference(Node):
    """To a rule, or else to a class of tokens."""

    name: str


@dataclass(frozen=True, slots=True)
class Text(Node):
    text: str
    is_soft: bool


@dataclass(frozen=True, slots=True)
class Group(Node):
    alternatives: tuple[Alternative, ...]


@dataclass(frozen=True, slots=True)
class Option(Node):
    body: Expression


@dataclass(frozen=True, slots=True)
class Repeat(Node):
    body: Expression
    is_required: bool
    separator: Expression | None = None


@dataclass(frozen=True, slots=True)
class Lookahead(Node):
    body: Expression
    is_positive: bool


@dataclass(frozen=True, slots=True)
class Forced(Node):
    body: Expression


@dataclass(frozen=True, slots=True)
class Cut(Node):
    pass


Expression: TypeAlias = (
    Reference | Text | Group | Option | Repeat | Lookahead | Forced | Cut
)


@dataclass(frozen=True, slots=True)
class Item:
    expression: Expression
    name: str | None = None
    annotation: Code | None = None
    # Set by the code generator, for a group whose result the rule gives unchanged.
    assumed_type: Type | None = None

    @property
    def is_typed(self) -> bool:
        return bool(self.annotation or self.assumed_type)


@dataclass(frozen=True, slots=True)
class Alternative(Node):
    items: tuple[Item, ...]
    action: Code | None = None

    @property
    def expressions(self) -> tuple[Expression, ...]:
        return tuple(item.expression for item in self.items)


@dataclass(frozen=True, slots=True)
class Rule(Node):
    """Its span is its name's."""

    name: str
    annotation: Code | None
    is_memoised: bool
    alternatives: tuple[Alternative, ...]
    comment: str = ""

    @property
    def is_invalid(self) -> bool:
        return is_invalid(self.name)


@dataclass(frozen=True, slots=True)
class Directive(Node):
    """`@name value`, or `@token subject value`."""

    name: str
    subject: str
    value: Code


@dataclass(frozen=True, slots=True)
class Grammar:
    directives: tuple[Directive, ...]
    rules: tuple[Rule, ...]

    def all(self, name: str) -> list[Directive]:
        return [each for each in self.directives if each.name == name]

    def setting(self, name: str) -> Code | None:
        return next((each.value for each in self.all(name)), None)


def is_invalid(rule: str) -> bool:
    return rule.startswith("invalid_")


def children(expression: Expression) -> tuple[Expression, ...]:
    match expression:
        case Reference() | Text() | Cut():
            return ()
        case Group(alternatives):
            return tuple(expressions_of(alternatives))
        case Repeat(body, _, separator):
            return (body, separator) if separator else (body,)
        case Option(body) | Lookahead(body) | Forced(body):
            return (body,)
        case _:
            assert_never(expression)


def expressions_of(alternatives: Iterable[Alternative]) -> list[Expression]:
    return [item.expression for each in alternatives for item in each.items]


def walk(expressions: Iterable[Expression]) -> Iterator[Expression]:
    """These and all that they hold, in the order written."""
    for expression in expressions:
        yield expression
        yield from walk(children(expression))


def choices(rule: Rule) -> Iterator[tuple[Alternative, ...]]:
    """A rule's alternatives, and those of each group in it."""
    yield rule.alternatives
    for expression in walk(expressions_of(rule.alternatives)):
        if isinstance(expression, Group):
            yield expression.alternatives


def mentions_invalid(alternative: Alternative) -> bool:
    """Whether it runs only in the second pass. A group inside decides for itself."""
    pending = list(alternative.expressions)
    for expression in pending:
        if isinstance(expression, Reference) and is_invalid(expression.name):
            return True
        if not isinstance(expression, Group):
            pending += children(expression)
    return False


def has_value(expression: Expression) -> bool:
    return not isinstance(expression, Lookahead | Cut)
