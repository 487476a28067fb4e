"""Closure analysis: free variables, and which functions escape.

Scheme binds a loop's variables afresh in each iteration, and Python does not. So a
closure made in a loop copies them, and those that can still change go in a box.
"""

from __future__ import annotations

from intopy.languages.scheme import nodes
from intopy.languages.scheme.nodes import (
    Assign,
    Block,
    Define,
    Lambda,
    Node,
    Operation,
    Reference,
    Variable,
)
from intopy.languages.scheme.primitives import CALLBACK_POSITIONS


def analyse_captures(root: Block) -> None:
    parents, loop_variables, captured_early = _find_free_variables(root)
    find_escapes(root)
    short_lived = _short_lived_functions(root, parents)
    boxed: set[Variable] = set()
    for function, parent in parents.items():
        if function not in short_lived:
            for variable in function.free:
                if variable in loop_variables and variable.owner is parent:
                    is_own = variable.function is function
                    if (
                        variable.is_assigned or (function, variable) in captured_early
                    ) and not is_own:
                        boxed.add(variable)
    for function, parent in parents.items():
        if function not in short_lived:
            function.copied = [
                variable
                for variable in function.free
                if variable in loop_variables and variable.owner is parent
                if variable in boxed or variable.function is not function
            ]
    if boxed:
        nodes.rewrite(root, lambda node: _with_boxes(node, boxed))
        for variable in boxed:
            variable.function, variable.is_assigned = None, False
        find_escapes(root)


def _find_free_variables(
    root: Block,
) -> tuple[dict[Lambda, Lambda | None], set[Variable], set[tuple[Lambda, Variable]]]:
    """Each function's parent, variables bound in loops, and captures before a value."""
    parents: dict[Lambda, Lambda | None] = {}
    loop_variables: set[Variable] = set()
    captured_early: set[tuple[Lambda, Variable]] = set()
    waiting: set[Variable] = set()
    pending: list[tuple[Node | Variable, Lambda | None, bool]] = [(root, None, False)]
    while pending:
        node, function, is_in_loop = pending.pop()
        if isinstance(node, Variable):
            waiting.discard(node)
            continue
        declared = list(nodes.bound_by(node))
        if type(node) is Lambda:
            parents[node], function, is_in_loop = function, node, False
        elif type(node) is Block:
            if is_in_loop:
                # A closure can only copy a class that already exists.
                node.items.sort(key=lambda item: type(item) is not nodes.DefineRecord)
            definitions = [
                i for i in node.items if type(i) in (Define, nodes.DefineRecord)
            ]
            declared = [each for item in definitions for each in nodes.bound_by(item)]
            waiting.update(i.variable for i in definitions if type(i) is Define)
        elif type(node) is Define:
            pending.append((node.variable, None, False))
        elif type(node) is Reference or type(node) is Assign:
            user, variable = function, node.variable
            while user is not None and user is not variable.owner:
                variable.is_captured, user.free[variable] = True, None
                if variable in waiting:
                    captured_early.add((user, variable))
                user = parents[user]
        is_in_loop |= type(node) is nodes.Loop
        for variable in declared:
            variable.owner = function
        if is_in_loop:
            loop_variables.update(declared)
        pending += [(c, function, is_in_loop) for c in reversed(nodes.children(node))]
    return parents, loop_variables, captured_early


def find_escapes(root: Block) -> None:
    callees: set[Node] = set()
    known: set[Lambda] = set()
    escaping: set[Lambda | None] = set()
    for node in nodes.walk(root):
        if type(node) is nodes.Call and nodes.function_of(node):
            callees.add(node.callee)
        elif type(node) is Reference and node not in callees:
            escaping.add(node.variable.function)
        elif (
            type(node) is Define
            and node.variable.function
            and not node.variable.is_exported
        ):
            known.add(node.variable.function)
    for node in nodes.walk(root):
        if type(node) is Lambda:
            node.escapes = node not in known or node in escaping


def callback_functions(
    root: Block, excluding: frozenset[str] = frozenset()
) -> set[Lambda]:
    """Those written as arguments of a built-in procedure that does not keep them."""
    return {
        argument
        for node in nodes.walk(root)
        if type(node) is nodes.Call and (called := nodes.primitive_of(node))
        for at, argument in enumerate(node.arguments)
        if type(argument) is Lambda and called.name not in excluding
        if at in CALLBACK_POSITIONS.get(called.name, ())
    }


def _short_lived_functions(
    root: Block, parents: dict[Lambda, Lambda | None]
) -> set[Lambda]:
    """Those that can't be called once the iteration that made them is over."""
    captured = {
        variable.function
        for function in parents
        for variable in function.free
        if variable.function is not function
    }
    local = {f for f in parents if not f.escapes and f not in captured}
    return (callback_functions(root) | local) - set(parents.values())


def _with_boxes(node: Node, boxed: set[Variable]) -> Node:
    if type(node) is Reference and node.variable in boxed:
        return Operation("get", None, None, [node], span=node.span)
    if type(node) is Assign and node.variable in boxed:
        return _store(node.variable, node.value)
    if type(node) is Block:
        boxes: list[Node] = []
        for at, item in enumerate(node.items):
            if type(item) is Define and item.variable in boxed:
                boxes.append(Define(item.variable, Operation("make", None, None, [])))
                node.items[at] = _store(
                    item.variable, item.value or nodes.Constant(None)
                )
        node.items[:0] = boxes
    return node


def _store(box: Variable, value: Node) -> Node:
    return Operation("set", None, None, [Reference(box), value], span=value.span)
