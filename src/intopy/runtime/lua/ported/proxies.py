"""Lua's own tables, userdata and threads, where a port gives Python an `object`."""

from __future__ import annotations

from functools import cache

from intopy.runtime.lua.core.values import Value
from intopy.runtime.lua.interop.bridge import Bridge, Copies
from intopy.runtime.lua.interop.protocols import Dynamic
from intopy.runtime.lua.ported.declared import OBJECT, Converter
from intopy.runtime.lua.startup.opening import default_state


class _PortBridge(Bridge):
    """Gives embedding's proxies, but converts what they hold as the port does."""

    __slots__ = ("border",)

    border: Converter

    def to_python(self, value: Value) -> Dynamic:
        return self.border.inward(value, OBJECT)

    def to_lua(self, value: object, copies: Copies | None = None) -> Value:
        return self.border.outward(value, OBJECT)


@cache
def _bridge_for(border: Converter, encoding: str) -> _PortBridge:
    bridge = _PortBridge(default_state(), encoding)
    bridge.border = border
    return bridge


def proxy_for(border: Converter, encoding: str, value: Value) -> object:
    return Bridge.to_python(_bridge_for(border, encoding), value)
