"""Which uses of `call/cc` only escape, since their continuation is never kept."""

from __future__ import annotations

from collections import defaultdict
from typing import Final, Literal, TypeAlias

from intopy.languages.scheme import nodes
from intopy.languages.scheme.nodes import Call, Lambda, Node, Variable
from intopy.languages.scheme.primitives import BORROWED, primitive

CALL_CC: Final = "call-with-current-continuation"

# Where a value goes: into something, anywhere at all, or only to be called or tested.
_Sink: TypeAlias = Variable | Lambda | Literal["kept", "used"]


def choose_escapes(root: nodes.Block) -> bool:
    """Turns such calls into escapes, and tells whether any other may be made."""
    sites = [
        node
        for node in nodes.walk(root)
        if type(node) is Call and nodes.primitive_of(node) is primitive(CALL_CC)
    ]
    kept = _kept(root) if sites else set()
    for site in sites:
        receiver = _function(site.arguments[0])
        if (
            receiver
            and len(receiver.parameters) == 1
            and not receiver.is_variadic
            and receiver.parameters[0] not in kept
            and not _recurs(site, receiver)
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


def _recurs(site: Call, receiver: Lambda) -> bool:
    """An escape keeps its frame, so a loop through it would fill the stack."""
    pending, seen = [receiver], {receiver}
    for function in pending:
        for leaf in nodes.leaves(function.body):
            if leaf is site:
                return True
            called = nodes.function_of(leaf)
            if called is not None and called not in seen:
                seen.add(called)
                pending.append(called)
    return False


def _kept(root: Node) -> set[_Sink]:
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
            for position in BORROWED.get(called.name, ()):
                sinks[position + 1 : position + 2] = ["used"]
    return sinks
