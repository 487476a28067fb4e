"""Lets readable code write `t.x = add(a, b)`, though a metamethod may give nil.

An attribute store must not be given nil, which would hide an inherited field. The site
of such a call names its receiver, `t`. When the result is nil, that table changes its
class until the store arrives, and then does it by subscript.
"""

from __future__ import annotations

from sys import _getframe
from types import FrameType
from typing import Final

from intopy.runtime.lua.core.stack import CHUNK_KEY, ChunkInfo, is_entry
from intopy.runtime.lua.core.values import Table, Value
from intopy.runtime.lua.tables.raw import set_slot

_former_classes: Final[dict[int, type[Table]]] = {}


def expect_nil() -> None:
    """For an operator that is about to give nil to generated code."""
    frame: FrameType | None = _getframe(1)
    while frame is not None and CHUNK_KEY not in frame.f_globals:
        frame = None if is_entry(frame) else frame.f_back
    if frame is None:
        return
    chunk: ChunkInfo = frame.f_globals[CHUNK_KEY]
    if not (name := chunk.sites.receiver(frame.f_code, frame.f_lasti)):
        return
    variables = frame.f_locals
    table = variables[name] if name in variables else frame.f_globals[name]
    # A view of another value has no classes, and stores by subscript anyway.
    if isinstance(table, Table) and hasattr(type(table), "__classes__"):
        _former_classes[id(table)] = type(table)
        set_slot(table, "__class__", type(table).__classes__.awaiting_nil)


def store_nil(table: Table, name: str, value: Value) -> None:
    """The `__setattr__` of a table that awaits nil."""
    set_slot(table, "__class__", _former_classes.pop(id(table)))
    table[name] = value
