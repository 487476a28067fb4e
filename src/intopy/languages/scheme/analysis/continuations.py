"""Which uses of `call/cc` only escape, since their continuation is never kept."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from typing import Final, Literal, TypeAlias

from intopy.languages.scheme import nodes
from intopy.languages.scheme.analysis.closures import callback_functions, find_escapes
from intopy.languages.scheme.analysis.cycles import cycles
from intopy.languages.scheme.nodes import Call, Lambda, Node, Variable
from intopy.languages.scheme.primitives import (
    CALLBACK_POSITIONS,
    TAIL_CALLERS,
    primitive,
)

CALL_CC: Final = "call-with-current-continuation"

# Where a value flows: into a variable or a closure, to somewhere unknown that may
# retain it ("kept"), or nowhere, as it is only called or tested ("used").
_Sink: TypeAlias = Variable | Lambda | Literal["kept", "used"]


def choose_escapes(root: nodes.Block) -> bool:
    """Turns such calls into escapes, and tells whether any other may be made."""
    sites = [
        node
        for node in nodes.walk(root)
        if type(node) is Call and nodes.primitive_of(node) is primitive(CALL_CC)
    ]
    kept = _retained(root) if sites else set()
    # An escape holds a stack frame, so a loop through it would fill the stack.
    recurring = _on_tail_cycles(root, sites) if sites else set()
    for site in sites:
        receiver = _function(site.arguments[0])
        if (
            receiver
            and len(receiver.parameters) == 1
            and not receiver.is_variadic
            and receiver.parameters[0] not in kept
            and site not in recurring
        ):
            site.callee = nodes.Builtin(primitive("call-with-escape"))
    return any(
        type(node) is nodes.Builtin and node.primitive.name in (CALL_CC, "eval", "load")
        for node in nodes.walk(root)
    )


def _function(node: Node) -> Lambda | None:
    if type(node) is nodes.Reference:
        return node.variable.function
    return node if type(node) is Lambda else None


def _on_tail_cycles(root: nodes.Block, sites: list[Call]) -> set[Node]:
    """The calls and procedures that a chain of tail calls may come back to."""
    find_escapes(root)
    functions = [node for node in nodes.walk(root) if type(node) is Lambda]
    callbacks = callback_functions(root)
    continuations = {
        parameter
        for site in sites
        if (receiver := _function(site.arguments[0])) and receiver in callbacks
        for parameter in receiver.parameters
        if not parameter.is_assigned
    }
    # The root stands for any procedure that is not known.
    graph: dict[Node, list[Node]] = {
        root: [each for each in functions if each.escapes and each not in callbacks]
    }
    for function in functions:
        calls = [leaf for leaf in nodes.leaves(function.body) if type(leaf) is Call]
        graph[function] = [*calls]
        for call in calls:
            graph[call] = [
                _function(callee) or root
                for callee in _called_last(call)
                if type(callee) is not nodes.Constant
                if type(callee) is not nodes.Reference
                or callee.variable not in continuations
            ]
    return {node for group in cycles(graph) if len(group) > 1 for node in group}


def _called_last(call: Call) -> Iterator[Node]:
    """The expressions whose value a call may hand its own continuation to."""
    called = nodes.primitive_of(call)
    if called is None or called.name == "eval":
        yield call.callee
    elif called.name == "guard" and (choose := _function(call.arguments[1])):
        yield from nodes.leaves(choose.body)
    elif called.name in TAIL_CALLERS:
        for position in CALLBACK_POSITIONS[called.name]:
            for argument in call.arguments[position : position + 1]:
                if type(argument) is not nodes.Builtin or (
                    argument.primitive.name in (*TAIL_CALLERS, "eval")
                ):
                    yield argument


def _retained(root: Node) -> set[_Sink]:
    """The variables and procedures whose value may outlive their extent."""
    holds: defaultdict[_Sink, list[_Sink]] = defaultdict(list)
    owners: dict[Variable, Lambda | None] = {}
    parents: dict[Lambda, Lambda | None] = {}
    mentions: set[tuple[Variable, Lambda | None]] = set()
    pending: list[tuple[Node, _Sink, Lambda | None]] = [(root, "used", None)]
    for node, sink, function in pending:
        if type(node) is Lambda:
            holds[sink].append(node)
            parents[node], function = function, node
        elif type(node) is nodes.Reference:
            holds[sink].append(node.variable)
            mentions.add((node.variable, function))
        owners |= dict.fromkeys(nodes.bound_by(node), function)
        children = nodes.children(node)
        for child, inner in zip(children, _sinks(node, sink), strict=False):
            pending.append((child, inner, function))
    for variable, function in mentions:
        while function is not None and function is not owners.get(variable):
            holds[function].append(variable)
            function = parents[function]
    kept: set[_Sink] = set()
    reached: list[_Sink] = ["kept"]
    while reached:
        if (sink := reached.pop()) not in kept:
            kept.add(sink)
            reached += holds[sink]
    return kept


def _sinks(node: Node, own: _Sink) -> list[_Sink]:
    if type(node) is nodes.If:
        return ["used", own, own]
    if type(node) is nodes.Or:
        return [own, own]
    if type(node) is nodes.Block:
        return [own if item is node.items[-1] else "used" for item in node.items]
    if type(node) is nodes.Define:
        return [node.variable]
    sinks: list[_Sink] = ["kept"] * len(nodes.children(node))
    if type(node) is Call:
        sinks[0] = "used"
        if function := nodes.function_of(node):
            fixed = function.parameters[
                : len(function.parameters) - function.is_variadic
            ]
            sinks[1 : 1 + len(fixed)] = fixed
        elif called := nodes.primitive_of(node):
            for position in CALLBACK_POSITIONS.get(called.name, ()):
                sinks[position + 1 : position + 2] = ["used"]
    return sinks
