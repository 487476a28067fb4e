"""Where Python keeps each of a function's upvalues, and in what form."""

from __future__ import annotations

from collections.abc import Iterator
from sys import _getframe
from types import CellType, CodeType, FrameType, FunctionType
from typing import Any, Final

from intopy.runtime.lua.access import fields, viewed
from intopy.runtime.lua.errors import LuaError, library_error
from intopy.runtime.lua.stack import CHUNK_KEY, chunk_of
from intopy.runtime.lua.state import current_state
from intopy.runtime.lua.support import Cell
from intopy.runtime.lua.values import Boolean, Value, boolean, type_name

# A function's attribute for the upvalues that its Python code has no use for.
_SPARE_CELLS: Final = "spare_cells_"
# What `chunks` gives for a chunk whose code is a module's top level.
_MODULE_RUNNER: Final = "instantiate.<locals>.run_afresh"


class _Overlay(dict[str, Any]):
    """A module's globals as one function sees them, with one variable rebound."""

    def __init__(self, base: dict[str, Any], name: str, cell: CellType) -> None:
        super().__init__({key: base[key] for key in (CHUNK_KEY, "__builtins__")})
        self.base, self.name, self.cell = base, name, cell

    def __missing__(self, name: str) -> Any:
        return self.cell.cell_contents if name == self.name else self.base[name]


def _letter(value: Value) -> str:
    if isinstance(value, (int, float)):
        return "i" if type(value) is int else "r"
    return "c" if type_name(value) == "thread" else type_name(value)[0]


class Upvalue:
    def __init__(self, function: FunctionType, name: str, python_name: str) -> None:
        self.function = function
        self.name = name
        # Before a "!", the `_letter` of each type that inference proved it may hold.
        self.proven, _, python_name = python_name.rpartition("!")
        self.python_name = python_name.removeprefix("*")
        # The variable is only ever indexed, so it holds what `fields` gives.
        self.is_view = python_name.startswith("*")

    def _variable(self) -> CellType | dict[str, Any]:
        """Its cell, or the globals that hold it."""
        function, name = self.function, self.python_name
        code = function.__code__
        if function.__closure__ and name in code.co_freevars:
            return function.__closure__[code.co_freevars.index(name)]
        namespace = function.__globals__
        while isinstance(namespace, _Overlay):
            if namespace.name == name:
                return namespace.cell
            namespace = namespace.base
        if name in namespace or name in code.co_names:
            return namespace
        spares: dict[str, CellType] = vars(function).setdefault(_SPARE_CELLS, {})
        initial = current_state().globals if self.name == "_ENV" else None
        return spares.setdefault(self.name, CellType(initial))

    def held(self) -> Any:
        """What the Python variable holds."""
        variable = self._variable()
        if isinstance(variable, dict):
            return variable.get(self.python_name)
        try:
            return variable.cell_contents
        except ValueError:
            return None

    def identity(self) -> tuple[object, str]:
        """An object and a name in it, the same for all who share the variable."""
        held, variable = self.held(), self._variable()
        if isinstance(held, Cell):
            return held, ""
        return variable, self.python_name if isinstance(variable, dict) else ""

    def get(self) -> Value:
        held = self.held()
        value = held.value if isinstance(held, Cell) else held
        return boolean(value) if type(value) is bool else viewed(value)

    def set(self, value: Value) -> None:
        held, variable = self.held(), self._variable()
        if isinstance(held, Cell):
            held.value = self._stored_form(value)
        elif isinstance(variable, dict):
            variable[self.python_name] = self._stored_form(value)
        else:
            variable.cell_contents = self._stored_form(value)

    def _holds_bool(self) -> bool:
        held = self.held()
        return type(held.value if isinstance(held, Cell) else held) is bool

    def _stored_form(self, value: Value) -> Value:
        if not self.python_name and self.name != "_ENV":
            raise self._fixed("was compiled away")
        if self.proven and _letter(value) not in self.proven:
            raise self._fixed(f"was compiled never to hold this {type_name(value)}")
        if not self._holds_bool():
            return fields(value) if self.is_view else value
        if not isinstance(value, Boolean):
            raise self._fixed("was compiled as a boolean")
        return bool(value)

    def _fixed(self, reason: str) -> LuaError:
        return library_error(f"cannot change upvalue '{self.name}', which {reason}")

    def join(self, source: Upvalue) -> None:
        """Shares the source's variable; or takes its value, if their forms differ."""
        stored = self._stored_form(source.get())
        held, variable = source.held(), source._variable()
        if isinstance(self.held(), Cell):
            is_alike = isinstance(held, Cell) and held.value is stored
            self._rebind(CellType(held if is_alike else Cell(stored)))
        else:
            is_alike = held is stored and isinstance(variable, CellType)
            self._rebind(variable if is_alike else CellType(stored))

    def _rebind(self, cell: Any) -> None:
        from intopy.runtime import frames

        function, name = self.function, self.python_name
        code = function.__code__
        running = [
            frame
            for frame in _frames()
            if frame.f_code is code and frames.function_of(frame) is function
        ]
        if name in code.co_freevars:
            frames.replace_cell(function, name, cell, running)
        elif self._variable() is vars(function).get(_SPARE_CELLS, {}).get(self.name):
            vars(function)[_SPARE_CELLS][self.name] = cell
        elif code.co_name == "<module>" or global_names(code, "STORE_GLOBAL"):
            # Python stores a global without asking an overlay.
            raise self._fixed("is a Python global here (transpile with -O)")
        else:
            overlay = _Overlay(function.__globals__, name, cell)
            frames.replace_globals(function, overlay, running)


def _frames() -> Iterator[FrameType]:
    frame: FrameType | None = _getframe(2)
    while frame is not None:
        yield frame
        frame = frame.f_back


def upvalues_of(function: object) -> list[Upvalue]:
    if not isinstance(function, FunctionType):
        return []
    if function.__qualname__ == _MODULE_RUNNER:
        return [Upvalue(function, "_ENV", "*scope")]
    chunk = chunk_of(function)
    pairs = () if chunk is None else chunk.sites.function(function.__code__).upvalues
    return [Upvalue(function, name, python_name) for name, python_name in pairs]


def global_names(code: CodeType, operation: str) -> set[str]:
    """The globals that some code, or any defined inside it, loads or stores."""
    from dis import get_instructions

    names: set[str] = set()
    pending = [code]
    for each in pending:
        pending += (inner for inner in each.co_consts if isinstance(inner, CodeType))
        steps = get_instructions(each)
        names.update(step.argval for step in steps if step.opname == operation)
    return names
