"""What the default state, in which all ports run, knows of them."""

from __future__ import annotations

import sys
from types import FrameType, FunctionType
from typing import Final

from intopy.runtime.cpython.running_calls import running_call
from intopy.runtime.cpython.weak_containers import WeakValues
from intopy.runtime.lua.core.stack import PORT_KEY
from intopy.runtime.lua.core.state import DEFAULT_STATE
from intopy.runtime.lua.core.values import Function, Table, Value, from_text
from intopy.runtime.lua.operations.calls import call, first
from intopy.runtime.lua.ported.declared import UNDECLARED, Converter
from intopy.runtime.typed_lua.public_errors import LuaError, PortError
from intopy.runtime.typed_lua.raising import python_places


class Registry:
    def __init__(self) -> None:
        # A stand-in keeps its object alive, so no other object can take the `id`.
        self.stand_ins: WeakValues[int, Table | Function] = WeakValues()
        # The classes whose instances have had a stand-in.
        self.classes: set[type] = set()
        # The Python files of the ports that have dynamic code.
        self.typed_paths: set[str] = set()
        self.exact_paths: set[str] = set()

    def owns(self, kind: type) -> bool:
        path = getattr(sys.modules.get(kind.__module__), "__file__", None)
        return kind in self.classes or path in self.typed_paths

    def typed_frames(
        self, top: FrameType | None, end: FrameType | None = None
    ) -> list[FrameType]:
        found: list[FrameType] = []
        while top is not None:
            if top.f_code.co_filename in self.typed_paths:
                found.append(top)
            top = None if top is end else top.f_back
        return found

    def error_value(self, error: LuaError) -> Value:
        border = raiser_of(error)
        if border is None:
            return from_text(str(error))
        return border.outward(error.value, UNDECLARED)

    def check_message(self, message: str, is_result: bool = False) -> None:
        if is_result and ".py:" in message and self._may_give_to_caller():
            return
        for place in python_places(message):
            end = place.rsplit(":", 2)[0].removeprefix("...")
            paths = map(from_text, self.typed_paths | self.exact_paths)
            if any(it.endswith(end) for it in paths):
                raise PortError(f"Lua would word this error differently: {message}")

    def _may_give_to_caller(self) -> bool:
        """Typed code checks a message as it reads it, and exact code may drop it."""
        frame: FrameType | None = sys._getframe()
        while frame and frame.f_globals.get("__name__", "").startswith(
            "intopy.runtime."
        ):
            frame = frame.f_back
        if frame is None:
            return False
        is_exact = frame.f_code.co_filename in self.exact_paths
        return PORT_KEY in frame.f_globals or (is_exact and _drops_later_results(frame))

    def check_function(self, function: Value) -> None:
        if type(function) is FunctionType and (
            function.__code__.co_filename in self.typed_paths
            or function.__globals__.get("__name__", "").startswith(f"{__package__}.")
        ):
            raise PortError("`debug` can't look into a port's typed function")

    def check_type_metatable(self, value: Value, metatable: Table) -> None:
        # A sandbox may take the strings' own away, and then put it back.
        is_standard = (
            type(value) is str
            and metatable["__index"] is DEFAULT_STATE.globals["string"]
            and metatable["__tostring"] is None
        )
        if self.typed_paths and not is_standard:
            raise PortError("a port's typed code would ignore this metatable")


def _drops_later_results(frame: FrameType) -> bool:
    found = running_call(frame)
    return found is not None and (
        found.is_discarded or found.taker is first or found.callee is call
    )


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
