"""Lets readable code write `t.x = add(a, b)`, though a metamethod may give nil.

An attribute store must not be given nil. So when such a result is on its way to one,
the table changes its class until the store arrives, and then does it by subscript.
"""

from __future__ import annotations

from sys import _getframe
from types import CodeType, FrameType
from typing import Final

from intopy.runtime.cpython.disassembly import store_receivers
from intopy.runtime.cpython.weak_containers import ByIdentity
from intopy.runtime.lua.core.stack import CHUNK_KEY, is_entry
from intopy.runtime.lua.core.values import Table, Value
from intopy.runtime.lua.helpers.access import View
from intopy.runtime.lua.metatables.classes import subclass
from intopy.runtime.lua.tables.raw import set_slot

_receivers: Final[ByIdentity[CodeType, dict[int, str]]] = ByIdentity()
_former_classes: Final[dict[int, type[Table]]] = {}


def _store_nil(table: Table, name: str, value: Value) -> None:
    set_slot(table, "__class__", _former_classes.pop(id(table)))
    table[name] = value


def expect_nil() -> None:
    """For an operator that is about to give nil to generated code."""
    frame: FrameType | None = _getframe(1)
    while frame is not None and CHUNK_KEY not in frame.f_globals:
        frame = None if is_entry(frame) else frame.f_back
    if frame is None:
        return
    if (receivers := _receivers.get(frame.f_code)) is None:
        receivers = _receivers[frame.f_code] = store_receivers(frame.f_code)
    if not (name := receivers.get(frame.f_lasti)):
        return
    variables = frame.f_locals
    table = variables[name] if name in variables else frame.f_globals[name]
    if isinstance(table, Table) and type(table) is not View:
        classes = type(table).__classes__
        if classes.awaiting_nil is None:
            classes.awaiting_nil = subclass(
                "AwaitingNil", classes.forwarding, __setattr__=_store_nil
            )
        _former_classes[id(table)] = type(table)
        set_slot(table, "__class__", classes.awaiting_nil)
