"""Refusing, as it is parsed, what is too deep for Python to compile."""

from typing import Final, TypeVar

from intopy.runtime.grammar import Parser, Token
from tally.nodes import Expression, Operation, Statement, While

Node = TypeVar("Node", Operation, While)

_DEEPEST_OPERATION: Final = 100
_DEEPEST_LOOP: Final = 20


def limited(parser: Parser, token: Token, node: Node) -> Node:
    if isinstance(node, While):
        if _loops(node) > _DEEPEST_LOOP:
            parser.raise_syntax_error(f"more than {_DEEPEST_LOOP} nested loops", token)
    elif _operations(node) > _DEEPEST_OPERATION:
        message = f"more than {_DEEPEST_OPERATION} operations in a chain"
        parser.raise_syntax_error(message, token)
    return node


def _loops(node: Statement) -> int:
    if not isinstance(node, While):
        return 0
    return 1 + max(map(_loops, node.body), default=0)


def _operations(node: Expression) -> int:
    if not isinstance(node, Operation):
        return 0
    return 1 + max(_operations(node.left), _operations(node.right))
