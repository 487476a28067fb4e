"""Choosing the form of a loop, `for`, `while TEST` or `while True`, and of a jump."""

from __future__ import annotations

from typing import NamedTuple

from intopy.languages.scheme import kinds as k
from intopy.languages.scheme import nodes
from intopy.languages.scheme.codegen.context import Destination
from intopy.languages.scheme.nodes import Node, Variable


class CountedLoop(NamedTuple):
    """A variable that steps by one, and how it is compared with its limit."""

    counter: Variable
    limit: Node
    sign: str


def exit_test(loop: nodes.Loop, to: Destination) -> tuple[nodes.If, Node, Node] | None:
    """If it can be `while TEST`: its `if`, the arm that repeats, and the other."""
    choice = loop.body
    if type(choice) is not nodes.If:
        return None
    branches = choice.consequent, choice.alternative
    for repeating, ending in (branches, branches[::-1]):
        if any(type(e) is nodes.Jump and e.loop is loop for e in nodes.leaves(ending)):
            continue
        own = {
            loop,
            *(n for n in nodes.walk(repeating, False) if type(n) is nodes.Loop),
        }
        if all(
            leaf.loop in own if type(leaf) is nodes.Jump else to.action == "return"
            for leaf in nodes.leaves(repeating)
        ):
            return choice, repeating, ending
    return None


def is_same(node: Node, variable: Variable) -> bool:
    return type(node) is nodes.Reference and node.variable is variable


def counted_loop(
    loop: nodes.Loop, choice: nodes.If, repeating: Node, ending: Node
) -> CountedLoop | None:
    called = nodes.primitive_of(choice.test)
    if not called or len(nodes.children(choice.test)) != 3:
        return None
    _, subject, limit = nodes.children(choice.test)
    if type(subject) is not nodes.Reference or subject.variable not in loop.variables:
        return None
    counter, at = subject.variable, loop.variables.index(subject.variable)
    signs = ("<", "<=") if repeating is choice.consequent else (">=", ">", "=")
    if called.name not in signs or not k.within(counter.kinds | limit.kinds, k.INT):
        return None
    jumps = [
        leaf.arguments
        for leaf in nodes.leaves(repeating)
        if type(leaf) is nodes.Jump and leaf.loop is loop
    ]
    reassigned = {
        variable
        for arguments in jumps
        for variable, argument in zip(loop.variables, arguments, strict=True)
        if not is_same(argument, variable)
    }
    is_regular = all(_is_successor(arguments[at], counter) for arguments in jumps)
    if is_regular and _is_fixed(limit, reassigned) and not _mentions(ending, {counter}):
        return CountedLoop(counter, limit, called.name)
    return None


def _is_successor(node: Node, counter: Variable) -> bool:
    match node:
        case nodes.Call(
            nodes.Builtin(called), [nodes.Reference(same), nodes.Constant(step)]
        ):
            return (
                called.name == "+"
                and same is counter
                and type(step) is int
                and step == 1
            )
    return False


def _is_fixed(node: Node, reassigned: set[Variable]) -> bool:
    if type(node) is nodes.Reference:
        return not node.variable.is_assigned and node.variable not in reassigned
    called = nodes.primitive_of(node)
    if called and called.name in ("vector-length", "string-length"):
        subject = nodes.children(node)[1]
        return type(subject) is nodes.Reference and _is_fixed(subject, reassigned)
    return type(node) is nodes.Constant


def _mentions(node: Node, variables: set[Variable]) -> bool:
    return any(
        type(n) is nodes.Reference and n.variable in variables for n in nodes.walk(node)
    )


def relies_on_narrowing(changes: dict[Variable, Node]) -> bool:
    """A type checker reads `a, b = x, y` as two steps, forgetting its tests of `a`."""
    return any(
        type(node) is nodes.Reference
        and node.variable in list(changes)[:at]
        and k.widened(node.kinds) != node.variable.kinds
        and not k.within(node.variable.kinds, k.INT)
        for at, argument in enumerate(changes.values())
        for node in nodes.walk(argument)
    )


def assignment_order(changes: dict[Variable, Node]) -> list[Variable] | None:
    """An order in which to assign one by one. Steps such as `i + 1` go last."""
    is_pure = all(
        (called := nodes.primitive_of(node))
        and not called.may_call(len(node.arguments))
        and called.result != k.VOID
        for argument in changes.values()
        for node in nodes.walk(argument)
        if type(node) is nodes.Call
    )
    order = sorted(changes, key=lambda each: _is_step(changes[each], each, is_pure))
    for at, variable in enumerate(order[:-1]):
        later = (changes[each] for each in order[at + 1 :])
        if variable.is_captured or any(_mentions(each, {variable}) for each in later):
            return None
    return order


def _is_step(node: Node, variable: Variable, is_pure: bool) -> bool:
    match node:
        case nodes.Call(nodes.Builtin(called), [nodes.Reference(same)]):
            return is_pure and called.name == "cdr" and same is variable
        case nodes.Call(
            nodes.Builtin(called), [nodes.Reference(same), nodes.Constant(int())]
        ):
            is_integer = k.within(node.kinds, k.INT) and k.within(variable.kinds, k.INT)
            return called.name in ("+", "-") and same is variable and is_integer
    return False
