"""What the default state, in which all ports run, knows of them."""

from __future__ import annotations

from typing import Final

from intopy.runtime.cpython.weak_containers import WeakValues
from intopy.runtime.lua.core.stack import PORT_KEY
from intopy.runtime.lua.core.state import DEFAULT_STATE
from intopy.runtime.lua.core.values import Function, Table, Value, from_text
from intopy.runtime.lua.ported.declared import UNDECLARED, Converter
from intopy.runtime.typed_lua.public_errors import LuaError


class Registry:
    def __init__(self) -> None:
        # A stand-in keeps its object alive, so no other object can take the `id`.
        self.stand_ins: WeakValues[int, Table | Function] = WeakValues()
        self.classes: set[type] = set()

    def error_value(self, error: LuaError) -> Value:
        border = raiser_of(error)
        if border is None:
            return from_text(str(error))
        return border.outward(error.value, UNDECLARED)


PORTS: Final = Registry()
DEFAULT_STATE.ports = PORTS


def raiser_of(error: LuaError) -> Converter | None:
    """The border of the port that raised an error, which says if its text is bytes."""
    border: Converter | None = vars(error).get(PORT_KEY)
    entry = error.__traceback__ if border is None else None
    while entry is not None:
        border, entry = entry.tb_frame.f_globals.get(PORT_KEY, border), entry.tb_next
    return border


def note_raiser(error: LuaError, border: Converter) -> None:
    """For a module with no dynamic code, whose frames don't name a border."""
    vars(error).setdefault(PORT_KEY, border)
