"""Finds code that observes Lua's own variables, which typed code doesn't keep."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Final

from intopy.languages.lua.porting.linking.sources import Unit
from intopy.languages.lua.syntax import nodes
from intopy.languages.lua.syntax.walking import descendants

_REFLECTIVE: Final = frozenset(
    {"debug.getlocal", "debug.getupvalue", "debug.upvalueid", "debug.upvaluejoin"}
    | {"debug.setlocal", "debug.setupvalue", "debug.setmetatable"}
)
# Asking for the heap's size, or tuning the collector, shows no object's lifetime.
_COLLECTING: Final = ("collect", "step")


def observers(units: Mapping[str, Unit]) -> Iterator[tuple[str, int, str]]:
    """The file and line of each such call, and why its module must stay exact."""
    collections, watches_lifetimes = [], False
    for file, unit in units.items():
        for node in descendants(unit.tree.main):
            if type(node) is nodes.String and node.value in ("__mode", "__gc"):
                watches_lifetimes = True
            elif type(node) is nodes.Call:
                path = unit.names.path_of(node.callee)
                if path in _REFLECTIVE:
                    yield file, node.line, f"the module calls `{path}`"
                elif path == "collectgarbage" and _may_collect(node):
                    collections.append((file, node.line))
    # Python keeps a variable's value until its function ends, and Lua until its block.
    for file, line in collections if watches_lifetimes else ():
        yield file, line, "the module collects garbage, which `__mode` or `__gc` shows"


def _may_collect(call: nodes.Call) -> bool:
    match call.arguments:
        case [nodes.String(value=option), *_]:
            return option in _COLLECTING
    return True
