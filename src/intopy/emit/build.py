"""Short constructors for Python's `ast` nodes."""

from __future__ import annotations

import ast
import math
import sys
from collections.abc import Iterable, Sequence
from typing import Final

from intopy.emit.comments import is_comment

LOAD: Final = ast.Load()
STORE: Final = ast.Store()
AND: Final = ast.And()
OR: Final = ast.Or()
NOT: Final = ast.Not()

# Kinds of constant, which say how to write them.
HEXADECIMAL: Final = "x"
LINE_BY_LINE: Final = "lines"
BYTES: Final = "bytes"
RAW: Final = "raw"

SPELLED_OUT: Final = "is_spelled_out"

_OPPOSITES: Final[dict[type[ast.cmpop], ast.cmpop]] = {
    ast.Is: ast.IsNot(),
    ast.IsNot: ast.Is(),
    ast.Eq: ast.NotEq(),
    ast.NotEq: ast.Eq(),
    ast.In: ast.NotIn(),
    ast.NotIn: ast.In(),
}


def name(identifier: str) -> ast.Name:
    return ast.Name(identifier, LOAD)


def target(identifier: str) -> ast.Name:
    return ast.Name(identifier, STORE)


def constant(value: str | float | None) -> ast.expr:
    # A negative constant would unparse with the wrong precedence.
    if isinstance(value, (int, float)) and (
        value < 0 or (value == 0 and math.copysign(1, value) < 0)
    ):
        return ast.UnaryOp(ast.USub(), ast.Constant(-value))
    return ast.Constant(value)


def offset(code: ast.expr, amount: int) -> ast.expr:
    """`code + amount`, folded into any constant that it ends with."""
    if type(code) is ast.Constant and type(code.value) is int:
        return constant(code.value + amount)
    if type(code) is ast.BinOp and isinstance(code.op, (ast.Add, ast.Sub)):
        right = code.right
        if type(right) is ast.Constant and type(right.value) is int:
            amount += right.value if type(code.op) is ast.Add else -right.value
            code = code.left
    if not amount:
        return code
    operator = ast.Add() if amount > 0 else ast.Sub()
    return ast.BinOp(code, operator, ast.Constant(abs(amount)))


def attribute(owner: ast.expr, identifier: str) -> ast.Attribute:
    return ast.Attribute(owner, identifier, LOAD)


def subscript(owner: ast.expr, key: ast.expr) -> ast.Subscript:
    return ast.Subscript(owner, key, LOAD)


def call(function: ast.expr, *arguments: ast.expr, **keywords: ast.expr) -> ast.Call:
    named = [*map(ast.keyword, keywords, keywords.values())] if keywords else []
    return ast.Call(function, [*arguments], named)


def method_call(owner: ast.expr, name: str, *arguments: ast.expr) -> ast.Call:
    return call(attribute(owner, name), *arguments)


def starred(value: ast.expr) -> ast.Starred:
    return ast.Starred(value, LOAD)


def tuple_of(items: Iterable[ast.expr]) -> ast.Tuple:
    return ast.Tuple(list(items), LOAD)


def targets(items: Sequence[ast.expr]) -> ast.expr:
    return items[0] if len(items) == 1 else ast.Tuple(list(items), STORE)


def compare(left: ast.expr, operator: ast.cmpop, right: ast.expr) -> ast.Compare:
    return ast.Compare(left, [operator], [right])


def negation(condition: ast.expr) -> ast.expr:
    """The opposite of a `bool`. `<` is left alone, since NaN makes `>=` differ."""
    if type(condition) is ast.Compare and len(condition.ops) == 1:
        opposite = _OPPOSITES.get(type(condition.ops[0]))
        if opposite is not None:
            condition.ops = [opposite]
            return condition
    if type(condition) is ast.UnaryOp and type(condition.op) is ast.Not:
        return condition.operand
    if type(condition) is ast.Constant:
        return ast.Constant(not condition.value)
    return ast.UnaryOp(NOT, condition)


def boolean_chain(operator: ast.boolop, *operands: ast.expr) -> ast.BoolOp:
    values: list[ast.expr] = []
    for operand in operands:
        if type(operand) is ast.BoolOp and type(operand.op) is type(operator):
            values += operand.values
        else:
            values.append(operand)
    return ast.BoolOp(operator, values)


def spell_out(node: ast.BinOp | ast.BoolOp | ast.JoinedStr) -> None:
    """Puts operands of other operators in brackets, or splits a long f-string."""
    vars(node)[SPELLED_OUT] = True


def union(members: Sequence[ast.expr]) -> ast.expr:
    annotation = members[0]
    for member in members[1:]:
        annotation = ast.BinOp(annotation, ast.BitOr(), member)
    return annotation


def assign(
    destination: str | ast.expr, value: ast.expr, annotation: ast.expr | None = None
) -> ast.stmt:
    if isinstance(destination, str):
        destination = ast.Name(destination, STORE)
        if annotation is not None:
            return ast.AnnAssign(destination, annotation, value, 1)
    return ast.Assign([destination], value)


def update(identifier: str, value: ast.expr) -> ast.stmt:
    """An assignment, as `x += y` where the value is `x + y`."""
    if (
        type(value) is ast.BinOp
        and type(value.left) is ast.Name
        and value.left.id == identifier
    ):
        return ast.AugAssign(target(identifier), value.op, value.right)
    return assign(identifier, value)


def loop_forever(body: list[ast.stmt]) -> ast.While:
    return ast.While(ast.Constant(True), body, [])


def unreachable() -> ast.stmt:
    """For a place that a type checker can't see is never reached."""
    return ast.Raise(call(name("AssertionError"), ast.Constant("unreachable")), None)


def parameters(
    positional: list[ast.arg],
    defaults: list[ast.expr] | None = None,
    rest: ast.arg | None = None,
) -> ast.arguments:
    return ast.arguments([], positional, rest, [], [], None, defaults or [])


def function(
    identifier: str,
    signature: ast.arguments,
    body: list[ast.stmt],
    returns: ast.expr | None = None,
) -> ast.FunctionDef:
    definition = ast.FunctionDef(identifier, signature, body, [], returns)
    if sys.version_info >= (3, 12):
        definition.type_params = []
    return definition


def class_definition(
    identifier: str, base: ast.expr, body: list[ast.stmt]
) -> ast.ClassDef:
    definition = ast.ClassDef(identifier, [base], [], body, [])
    if sys.version_info >= (3, 12):
        definition.type_params = []
    return definition


def if_main(statement: ast.stmt) -> ast.If:
    """Runs a statement only in the main program."""
    test = compare(name("__name__"), ast.Eq(), ast.Constant("__main__"))
    return ast.If(test, [statement], [])


def suite(statements: list[ast.stmt]) -> list[ast.stmt]:
    """A body that Python accepts, even if it holds only comments."""
    for statement in statements:
        if not is_comment(statement):
            return statements
    statements.append(ast.Pass())
    return statements


def last_statement(statements: list[ast.stmt]) -> ast.stmt | None:
    for statement in reversed(statements):
        if not is_comment(statement):
            return statement
    return None
