"""From Tally's tree to Python's. Every variable starts as 0."""

import ast
from typing import Final, assert_never

from intopy.emit import build
from tally import nodes

_OPERATORS: Final = {"+": ast.Add(), "-": ast.Sub(), "*": ast.Mult()}


def lower(program: list[nodes.Statement]) -> ast.Module:
    names: dict[str, None] = {}
    body = [_statement(each, names) for each in program]
    zeros = [build.assign(name, build.constant(0)) for name in names]
    return ast.Module(zeros + body, [])


def _variable(name: str, names: dict[str, None]) -> str:
    """The suffix keeps it clear of Python's keywords."""
    names[f"{name}_"] = None
    return f"{name}_"


def _statement(node: nodes.Statement, names: dict[str, None]) -> ast.stmt:
    match node:
        case nodes.Assign(name, value):
            return build.assign(_variable(name, names), _expression(value, names))
        case nodes.Print(value):
            return ast.Expr(build.call(build.name("print"), _expression(value, names)))
        case nodes.While(low, high, body):
            left, right = _expression(low, names), _expression(high, names)
            inner = build.suite([_statement(each, names) for each in body])
            return ast.While(build.compare(left, ast.Lt(), right), inner, [])
        case _:
            assert_never(node)


def _expression(node: nodes.Expression, names: dict[str, None]) -> ast.expr:
    match node:
        case nodes.Number(value):
            return build.constant(value)
        case nodes.Variable(name):
            return build.name(_variable(name, names))
        case nodes.Operation(left, operator, right):
            first, second = _expression(left, names), _expression(right, names)
            return ast.BinOp(first, _OPERATORS[operator], second)
        case _:
            assert_never(node)
