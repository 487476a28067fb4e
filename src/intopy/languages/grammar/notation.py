"""Printing parts of a grammar, and the names by which an action knows its items."""

from collections.abc import Iterable
from typing import Final, assert_never

from intopy.emit.literals import escaped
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
    Rule,
    Text,
)

_WIDTH: Final = 74


def as_text(expression: Expression) -> str:
    match expression:
        case Reference(name):
            return name
        case Text(text, is_soft):
            quote = '"' if is_soft else "'"
            return quote + escaped(text, quote) + quote
        case Group(alternatives):
            return f"({' | '.join(_each(alternatives))})"
        case Option(Group(alternatives)):
            return f"[{' | '.join(_each(alternatives))}]"
        case Option(body):
            return f"{as_text(body)}?"
        case Repeat(body, is_required, separator):
            prefix = f"{as_text(separator)}." if separator else ""
            return prefix + as_text(body) + ("+" if is_required else "*")
        case Lookahead(body, is_positive):
            return ("&" if is_positive else "!") + as_text(body)
        case Forced(body):
            return f"&&{as_text(body)}"
        case Cut():
            return "~"
        case _:
            assert_never(expression)


def rule_as_text(rule: Rule) -> str:
    """Without its names, types and actions."""
    lines = _each(rule.alternatives)
    whole = f"{rule.name}: {' | '.join(lines)}"
    return whole if len(whole) <= _WIDTH else "\n| ".join([f"{rule.name}:", *lines])


def _each(alternatives: Iterable[Alternative]) -> list[str]:
    return [" ".join(map(as_text, each.expressions)) for each in alternatives]


def item_names(alternative: Alternative) -> list[str | None]:
    """An item with no name goes by its rule's or token's; a second `x` is `x_1`."""
    names: list[str | None] = []
    given = {item.name for item in alternative.items}
    for item in alternative.items:
        name = stem = item.name or _default_name(item.expression)
        count = 0
        while name and (name in names or (name != item.name and name in given)):
            count += 1
            name = f"{stem}_{count}"
        names.append(name)
    return names


def _default_name(expression: Expression) -> str | None:
    match expression:
        case Reference(name):
            return name.lower() if name.isupper() else name
        case Text():
            return "literal"
        case Option():
            return "opt"
        case Forced():
            return "forced"
        case Group() | Repeat() | Lookahead() | Cut():
            return None
        case _:
            assert_never(expression)
