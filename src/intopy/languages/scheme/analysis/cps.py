"""Continuation-passing style, for programs that may re-enter a continuation.

A call that may capture one is moved to the end of a function, and what follows it
becomes another: `then(lambda: f(x), lambda value: ...)`. Other code is left alone.
"""

from __future__ import annotations

from collections import defaultdict

from intopy.languages.scheme import nodes
from intopy.languages.scheme.nodes import (
    Block,
    Define,
    Lambda,
    Node,
    Reference,
    Variable,
    invoke,
)


def convert_to_cps(root: Block) -> None:
    functions = _capturing_functions(root)
    capturing: set[Node] = set()

    def change(node: Node) -> Node:
        if type(node) is Lambda:
            return node
        is_inside = not capturing.isdisjoint(nodes.children(node))
        if is_inside:
            node = _split_block(node, capturing) if type(node) is Block else node
            node = _split_operands(node, capturing)
        if is_inside or _captures(node, functions):
            capturing.add(node)
        return node

    nodes.rewrite(root, change)
    if not capturing.isdisjoint(root.items):
        if isinstance(root.items[-1], Define | nodes.DefineRecord):
            root.items.append(nodes.Constant(None))
        _split_block(root, capturing)
        root.items[-1] = invoke("drive", Lambda([], root.items[-1], name="main"))


def _captures(node: Node, functions: set[Lambda]) -> bool:
    if type(node) is not nodes.Call:
        return False
    if called := nodes.primitive_of(node):
        return called.may_call(len(node.arguments))
    known = nodes.function_of(node)
    return known is None or known in functions


def _capturing_functions(root: Node) -> set[Lambda]:
    callers: defaultdict[Lambda, list[Lambda]] = defaultdict(list)
    pending = []
    for function in nodes.walk(root):
        if type(function) is Lambda:
            for node in nodes.walk(function.body, into_functions=False):
                if known := nodes.function_of(node):
                    callers[known].append(function)
                elif _captures(node, set()):
                    pending.append(function)
    found: set[Lambda] = set()
    while pending:
        if (function := pending.pop()) not in found:
            found.add(function)
            pending += callers[function]
    return found


def _step(node: Node) -> Lambda:
    return Lambda([], node, name="step")


def _then(first: Node, variable: Variable, rest: Node) -> Node:
    resume = Lambda([variable], rest, name="resume")
    return invoke("then", _step(first), resume, span=first.span)


def _split_operands(node: Node, capturing: set[Node]) -> Node:
    if isinstance(node, Block | Define):
        return node
    operands = list(nodes.children(node))
    strict = operands[:1] if isinstance(node, nodes.If | nodes.Or) else operands
    last = max((at for at, each in enumerate(strict) if each in capturing), default=-1)
    result: Node = node
    for at in range(last, -1, -1):
        operand, value = operands[at], Variable("value")
        if operand in capturing:
            result = _then(operand, value, result)
        elif isinstance(operand, nodes.Constant | nodes.Builtin | Lambda) or (
            type(operand) is Reference and not operand.variable.is_assigned
        ):
            continue
        else:
            result = Block([Define(value, operand), result])
        operands[at] = Reference(value)
    nodes.set_children(node, operands)
    return result


def _split_block(block: Block, capturing: set[Node]) -> Block:
    first = next(at for at, item in enumerate(block.items) if item in capturing)
    kept, rest = block.items[:first], block.items[first:]
    if block.is_recursive:
        rest = _hoist(rest, kept, capturing)
    # Built from the end. The items of each step are in reverse too.
    steps: list[list[Node]] = [[rest.pop()]]
    for item in reversed(rest):
        if type(item) is Define and item.value is not None:
            if item in capturing:
                steps = [[_then(item.value, item.variable, _joined(steps))]]
            else:
                steps = [[_joined(steps), item]]
        elif item in capturing:
            steps.append([item])
        else:
            steps[-1].append(item)
    block.items = [*kept, _joined(steps)]
    return block


def _joined(steps: list[list[Node]]) -> Node:
    blocks = [step[0] if len(step) == 1 else Block(step[::-1]) for step in steps[::-1]]
    return blocks[0] if len(blocks) == 1 else invoke("sequence", *map(_step, blocks))


def _hoist(items: list[Node], kept: list[Node], capturing: set[Node]) -> list[Node]:
    """Moves definitions ahead of the steps, where every step can see them."""
    remaining: list[Node] = []
    for item in items:
        if type(item) is Define and item.value and type(item.value) is not Lambda:
            item.variable.is_assigned = True
            kept.append(Define(item.variable, None))
            assignment = nodes.Assign(item.variable, item.value, span=item.span)
            remaining.append(_split_operands(assignment, capturing))
            if item in capturing:
                capturing.add(remaining[-1])
        else:
            is_definition = isinstance(item, Define | nodes.DefineRecord)
            (kept if is_definition else remaining).append(item)
    return remaining
