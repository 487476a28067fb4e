"""What the default state, in which all ports run, knows of them."""

from __future__ import annotations

import sys
from types import FrameType
from typing import Final

from intopy.runtime.cpython.weak_containers import WeakValues
from intopy.runtime.lua.core.stack import PORT_KEY
from intopy.runtime.lua.core.state import DEFAULT_STATE
from intopy.runtime.lua.core.values import Function, Table, Value, from_text
from intopy.runtime.lua.ported.declared import UNDECLARED, Converter
from intopy.runtime.typed_lua.public_errors import LuaError, PortError
from intopy.runtime.typed_lua.raising import PYTHON_PLACE


class Registry:
    def __init__(self) -> None:
        # A stand-in keeps its object alive, so no other object can take the `id`.
        self.stand_ins: WeakValues[int, Table | Function] = WeakValues()
        self.classes: set[type] = set()
        # The files of the typed modules that have dynamic code.
        self.paths: set[str] = set()

    def error_value(self, error: LuaError) -> Value:
        border = raiser_of(error)
        if border is None:
            return from_text(str(error))
        return border.outward(error.value, UNDECLARED)

    def check_caught(self, message: str) -> None:
        # A traceback may follow the first line.
        for place in PYTHON_PLACE.findall(message.partition("\n")[0]):
            end = place.rsplit(":", 2)[0].removeprefix("...")
            if any(it.endswith(end) for it in self.paths) and not _is_typed_caller():
                raise PortError(f"Lua would word this error differently: {message}")


def _is_typed_caller() -> bool:
    """Typed code checks a message for itself, and only if it reads it."""
    frame: FrameType | None = sys._getframe()
    while frame and frame.f_globals.get("__name__", "").startswith("intopy.runtime."):
        frame = frame.f_back
    return frame is not None and PORT_KEY in frame.f_globals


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
