"""Names for what Lua leaves unnamed: temporaries and anonymous functions."""

from __future__ import annotations

from functools import lru_cache
from typing import Final

from intopy.languages.lua.syntax import nodes

_MAY_DEFINE: Final = frozenset({nodes.Function, nodes.Table, nodes.Parenthesized})


def identifier_or(text: str, default: str) -> str:
    name = text.strip("_")
    return name if name.isascii() and name.isidentifier() else default


def bare(expression: nodes.Expression) -> nodes.Expression:
    while type(expression) is nodes.Parenthesized:
        expression = expression.inner
    return expression


def value_name(expression: nodes.Expression) -> str:
    """For a temporary that holds an expression's value."""
    expression = bare(expression)
    if type(expression) is nodes.Name:
        return expression.name
    if type(expression) is nodes.Index and type(expression.key) is nodes.String:
        key = expression.key.value
        if key.isascii() and key.isidentifier():
            return key
    if isinstance(expression, (nodes.Call, nodes.MethodCall)):
        return "result"
    return "item" if type(expression) is nodes.Index else "value"


def function_name(target: nodes.Expression) -> str:
    """For a function that is assigned: `Account:deposit` gives `account_deposit`."""
    words: list[str] = []
    while type(target) is nodes.Index and len(words) < 3:
        if type(target.key) is nodes.String:
            words.append(identifier_or(target.key.value, ""))
        target = target.table
    if type(target) is nodes.Name and target.name not in ("self", "M", "_M"):
        words.append(_snake_case(target.name) if words else target.name)
    return "_".join(word for word in reversed(words) if word) or "function"


@lru_cache(maxsize=64)
def _snake_case(name: str) -> str:
    letters = [
        f"_{letter}" if letter.isupper() and before.islower() else letter
        for before, letter in zip(" " + name, name, strict=False)
    ]
    return identifier_or("".join(letters).lower(), "")


def callback_name(callee: nodes.Expression, arguments: list[nodes.Expression]) -> str:
    """For a function that is passed to this one, or to a method of this name."""
    if _MAY_DEFINE.isdisjoint(map(type, arguments)):
        return ""
    if type(callee) is nodes.String:
        return f"{identifier_or(callee.value, 'the')}_callback"
    name = value_name(callee).strip("_")
    return "callback" if name in ("", "value", "item", "result") else f"{name}_callback"


def subject_of(statement: nodes.Statement) -> str:
    """What a statement defines or acts on, unless that is a function itself."""
    match statement:
        case nodes.Local(bindings=[binding], values=[value]) if (
            type(value) is not nodes.Function
        ):
            return binding.name
        case nodes.Assign(targets=[target], values=[value]) if (
            type(value) is not nodes.Function
        ):
            return function_name(target)
        case nodes.CallStatement(
            call=nodes.Call(arguments=[nodes.Name() as first, *_])
        ):
            return first.name
    return ""
