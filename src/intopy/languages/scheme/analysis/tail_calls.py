"""Finding the tail calls that need a trampoline, once the others have become loops."""

from __future__ import annotations

from intopy.languages.scheme import nodes
from intopy.languages.scheme.analysis.closures import callback_functions
from intopy.languages.scheme.analysis.cycles import cycles
from intopy.languages.scheme.nodes import Call, Lambda
from intopy.languages.scheme.primitives import TAIL_CALLERS


def mark_trampolined_calls(root: nodes.Block) -> None:
    """Marks those in a cycle of known calls, and unknown calls that may be in a cycle.

    A cycle with an unknown call must pass through a function that escapes.
    """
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
                call.needs_trampoline = nodes.function_of(call) in group
    callbacks = callback_functions(root, excluding=TAIL_CALLERS)
    pending = [each for each in calls if each.escapes and each not in callbacks]
    reached = set(pending)
    for function in pending:
        for call in calls[function]:
            known = nodes.function_of(call)
            if known is None:
                call.needs_trampoline = True
            elif known not in reached:
                reached.add(known)
                pending.append(known)
