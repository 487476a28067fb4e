"""The tail calls that remain after loops are made, and could form an endless chain."""

from __future__ import annotations

from intopy.languages.scheme import nodes
from intopy.languages.scheme.analysis.capturing import borrowed_functions
from intopy.languages.scheme.analysis.cycles import cycles
from intopy.languages.scheme.nodes import Call, Lambda
from intopy.languages.scheme.primitives import TAIL_CALLERS


def mark_bounces(root: nodes.Block) -> None:
    """A chain is all known calls, or has an unknown one to a function that escapes."""
    calls = {
        function: [
            leaf
            for leaf in nodes.leaves(function.body)
            if type(leaf) is Call and type(leaf.callee) is not nodes.Builtin
        ]
        for function in nodes.walk(root)
        if type(function) is Lambda
    }
    graph = {
        function: [known for call in own if (known := nodes.function_of(call))]
        for function, own in calls.items()
    }
    for group in map(set, cycles(graph)):
        for function in group:
            for call in calls[function]:
                call.may_bounce = nodes.function_of(call) in group
    borrowed = borrowed_functions(root, but=TAIL_CALLERS)
    pending = [each for each in calls if each.escapes and each not in borrowed]
    reached = set(pending)
    for function in pending:
        for call in calls[function]:
            known = nodes.function_of(call)
            if known is None:
                call.may_bounce = True
            elif known not in reached:
                reached.add(known)
                pending.append(known)
