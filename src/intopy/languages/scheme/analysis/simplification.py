"""Simplification: known procedures, copy propagation, constant tests and dead code."""

from __future__ import annotations

from collections import Counter

from intopy.languages.scheme.analysis.inference import is_simple
from intopy.languages.scheme.nodes import (
    Block,
    Builtin,
    Call,
    Constant,
    Define,
    If,
    Lambda,
    Node,
    Operation,
    Or,
    Reference,
    Variable,
    function_of,
    is_constant,
    rewrite,
    walk,
)
from intopy.syntax.source import Source


def simplify(root: Block, main: Source) -> None:
    """Inlines record operations and aliases, and drops unused library procedures."""
    aliases: dict[Variable, Node] = {}
    for node in walk(root):
        if type(node) is Define and not node.variable.is_assigned:
            if type(node.value) is Lambda:
                node.variable.function = node.value
            elif type(node.value) is Builtin:
                aliases[node.variable] = node.value
        elif type(node) is Block and not node.is_recursive:
            _find_copies(node, aliases)

    def change(node: Node) -> Node:
        while type(node) is Reference and node.variable in aliases:
            meant = aliases[node.variable]
            if type(meant) is Builtin:
                return Builtin(meant.primitive, span=node.span)
            assert type(meant) is Reference
            node.variable = meant.variable
        if type(node) is If and type(node.test) is Constant:
            return node.alternative if node.test.value is False else node.consequent
        if type(node) is Or and type(node.first) is Constant:
            return node.second if node.first.value is False else node.first
        if type(node) is If:
            _join_tests(node)
        function = function_of(node)
        if function and type(node) is Call and type(function.body) is Operation:
            model = function.body
            if model.span is None and model.record is not None:
                arguments = [Reference(model.record.variable), *node.arguments]
                return Operation(
                    model.action, model.record, model.slot, arguments, span=node.span
                )
        return node

    rewrite(root, change)
    _drop_unused(root, main, aliases)


def _join_tests(node: If) -> None:
    """`(and a b c)` is one test and an outcome, rather than nested tests."""
    inner = node.consequent
    if type(inner) is not If or not is_constant(node.alternative, False):
        return
    if is_constant(inner.alternative, False) and is_simple(inner.test):
        node.test = If(node.test, inner.test, inner.alternative)
        node.consequent = inner.consequent


def _find_copies(block: Block, aliases: dict[Variable, Node]) -> None:
    """Finds variables that only copy another, such as the key of `(case x ...)`."""
    for item in block.items:
        if (
            type(item) is Define
            and type(item.value) is Reference
            and not (item.variable.is_assigned or item.value.variable.is_assigned)
            and item.variable.name in ("key", "found", item.value.variable.name)
        ):
            aliases[item.variable] = item.value


def _drop_unused(root: Block, main: Source, aliases: dict[Variable, Node]) -> None:
    def is_optional(node: Node) -> bool:
        if type(node) is not Define or node.variable.is_exported:
            return False
        function = node.variable.function
        if function is None:
            return node.variable in aliases
        is_accessor = type(function.body) is Operation and function.body.span is None
        return is_accessor or (node.span is not None and node.span.source is not main)

    uses = Counter(node.variable for node in walk(root) if type(node) is Reference)
    blocks = [node for node in walk(root) if type(node) is Block]
    optional = {
        item.variable: item
        for block in blocks
        for item in block.items
        if type(item) is Define and is_optional(item)
    }
    unused = [variable for variable in optional if not uses[variable]]
    for variable in unused:
        for node in walk(optional[variable]):
            if type(node) is Reference:
                uses[node.variable] -= 1
                if not uses[node.variable] and node.variable in optional:
                    unused.append(node.variable)
    dropped = {optional[variable] for variable in unused}
    for block in blocks:
        block.items = [i for i in block.items if i not in dropped] or [Constant(None)]
