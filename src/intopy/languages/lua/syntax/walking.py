"""Visiting every node of a tree, however deep."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TypeAlias, assert_never

from intopy.languages.lua.syntax import nodes

AnyNode: TypeAlias = (
    nodes.Expression | nodes.Statement | nodes.Block | nodes.Branch | nodes.Field
)


def children(node: AnyNode) -> Sequence[AnyNode]:
    """In the order of the source, without bindings."""
    if type(node) is nodes.Name or type(node) is nodes.String:
        return ()
    if type(node) is nodes.Call:
        return node.callee, *node.arguments
    if type(node) is nodes.Index:
        return node.table, node.key
    if type(node) is nodes.Binary:
        return node.left, node.right
    match node:
        case nodes.Number() | nodes.Nil():
            return ()
        case nodes.Block():
            return node.statements
        case nodes.Local() | nodes.Return():
            return node.values
        case nodes.Assign():
            return *node.targets, *node.values
        case nodes.CallStatement():
            return (node.call,)
        case nodes.MethodCall():
            return node.receiver, node.method, *node.arguments
        case nodes.Field():
            return (node.value,) if node.key is None else (node.key, node.value)
        case nodes.Table():
            return node.fields
        case nodes.If():
            return *node.branches, *([node.otherwise] if node.otherwise else [])
        case nodes.Branch() | nodes.While():
            return node.condition, node.body
        case nodes.Function() | nodes.Do():
            return (node.body,)
        case nodes.Unary():
            return (node.operand,)
        case nodes.Parenthesized():
            return (node.inner,)
        case nodes.LocalFunction():
            return (node.function,)
        case nodes.FunctionStatement():
            return node.target, node.function
        case nodes.Repeat():
            return node.body, node.condition
        case nodes.NumericFor():
            steps = [node.step] if node.step else []
            return node.first, node.limit, *steps, node.body
        case nodes.GenericFor():
            return *node.values, node.body
        case nodes.Boolean() | nodes.Vararg() | nodes.Intrinsic():
            return ()
        case nodes.Break() | nodes.Goto() | nodes.Label() | nodes.Global():
            return ()
        case _:
            assert_never(node)


def descendants(root: AnyNode) -> Iterator[AnyNode]:
    """The root and all below it, each before its children."""
    waiting = [root]
    while waiting:
        node = waiting.pop()
        yield node
        waiting += reversed(children(node))
