"""Finds the yields that needn't search the stack for a call that they may not cross."""

from __future__ import annotations

from typing import Final

from intopy.languages.lua.analysis.facts import Facts
from intopy.languages.lua.scopes.variables import Scopes
from intopy.languages.lua.syntax import nodes
from intopy.languages.lua.syntax.walking import AnyNode, children

_STARTING: Final = ("coroutine.create", "coroutine.wrap")


def directly_run(scopes: Scopes, facts: Facts) -> set[nodes.Function]:
    """The bodies of coroutines, and the functions that only those call, and so on."""
    callers: dict[nodes.Call, nodes.Function] = {}
    for function in scopes.functions:
        waiting: list[AnyNode] = [function.body]
        for node in waiting:
            if type(node) is nodes.Call:
                callers[node] = function
            if type(node) is not nodes.Function:
                waiting += children(node)
    found = set(facts.private)
    for call in callers:
        member = facts.library.get(call.callee)
        if member is not None and member.name in _STARTING:
            found.update(it for it in call.arguments[:1] if type(it) is nodes.Function)
    while others := {
        function
        for function in found
        if any(callers[call] not in found for call in facts.private.get(function, ()))
    }:
        found -= others
    return found
