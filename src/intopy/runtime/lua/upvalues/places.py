"""Reading, setting and joining a function's upvalues.

Compiled code relies on what was proven of each, which `contracts` records. Whatever
would break such a proof is refused.
"""

from __future__ import annotations

import gc
from functools import partial
from sys import _getframe
from types import CellType, FunctionType
from typing import Any, Final

from intopy.runtime.cpython.frame_functions import function_of
from intopy.runtime.cpython.frame_variables import frames_from
from intopy.runtime.cpython.weak_containers import WeakValues
from intopy.runtime.lua.collector.reachability import stack_tops
from intopy.runtime.lua.core.errors import LuaError, library_error
from intopy.runtime.lua.core.stack import chunk_of
from intopy.runtime.lua.core.state import current_state
from intopy.runtime.lua.core.values import Userdata, Value, type_name
from intopy.runtime.lua.helpers.access import fields, viewed
from intopy.runtime.lua.helpers.support import Cell
from intopy.runtime.lua.operations.calls import callee
from intopy.runtime.lua.upvalues.contracts import (
    ASSIGNED,
    CALLEE,
    CONSTANT,
    VIEW,
    UpvalueContract,
    read_upvalue,
)
from intopy.runtime.lua.upvalues.function_wrappers import (
    adapted,
    forward,
    from_native,
    innermost,
    public,
)

# A function's attributes: the upvalues that its Python code has no use for, and the
# variables that its upvalues were joined to.
_SPARE_CELLS: Final = "spare_cells_"
_JOINED: Final = "joined_"
# What `chunks` gives for a chunk whose code is a module's top level.
_MODULE_RUNNER: Final = "instantiate.<locals>.run_afresh"
_IS_GLOBAL: Final = "is a Python global here (transpile with -O)"


class _Overlay(dict[str, Any]):
    """A module's globals as one function sees them, with some variables rebound."""

    __slots__ = ("base", "cells")

    base: dict[str, Any]
    cells: dict[str, CellType]

    def __init__(self, base: dict[str, Any], cells: dict[str, CellType]) -> None:
        super().__init__({key: base[key] for key in base if key.startswith("__")})
        if isinstance(base, _Overlay):
            cells, base = base.cells | cells, base.base
        self.base, self.cells = base, cells

    def __missing__(self, name: str) -> Any:
        cell = self.cells.get(name)
        return self.base[name] if cell is None else cell.cell_contents


class Place:
    """A Python variable that holds an upvalue, and what its users assume of it."""

    __slots__ = ("name", "contract", "holder", "key")

    def __init__(
        self, name: str, contract: UpvalueContract, holder: CellType | dict[str, Any]
    ) -> None:
        self.name, self.contract = name, contract
        self.holder: CellType | dict[str, Any] | Cell[Any] = holder
        if isinstance(held := self.held(), Cell):
            self.holder = held
        is_global = isinstance(self.holder, dict)
        self.key = id(self.holder), contract.name if is_global else ""

    def held(self) -> Any:
        if isinstance(self.holder, dict):
            return self.holder.get(self.contract.name)
        if isinstance(self.holder, Cell):
            return self.holder.value
        try:
            return self.holder.cell_contents
        except ValueError:
            return None

    def get(self) -> Value:
        held = self.held()
        if type(held) is partial and CALLEE in self.contract.flags:
            held = held.args[0]
        return public(viewed(from_native(held)))

    def form_of(self, value: Value) -> Any:
        """What the variable must hold for a value, which it may refuse."""
        _, flags, allowed, function, _ = self.contract
        if not self.contract.name and self.name != "_ENV":
            raise self.error("was compiled away")
        given, value = value, allowed.fitted(value)
        if not allowed.admits(value):
            is_out_of_range = int in (type(given), type(value)) and "i" in allowed.kinds
            raise self.error(
                f"was compiled for integers from {allowed.low} to {allowed.high}"
                if is_out_of_range
                else f"was compiled never to hold this {type_name(value)}"
            )
        if function is not None:
            return adapted(value, function, self.name)
        if allowed.is_native_bool or type(self.held()) is bool:
            return bool(value)
        if CALLEE in flags:
            return callee(value)
        return fields(value) if VIEW in flags else value

    def store(self, held: Any) -> None:
        if isinstance(self.holder, dict):
            self.holder[self.contract.name] = held
        elif isinstance(self.holder, Cell):
            self.holder.value = held
        else:
            self.holder.cell_contents = held

    def can_share(self, other: Place) -> bool:
        """Whether both hold every value in the same form."""
        mine, theirs = self.contract, other.contract
        return (
            isinstance(self.holder, Cell) == isinstance(other.holder, Cell)
            and not isinstance(other.holder, dict)
            and all((it in mine.flags) == (it in theirs.flags) for it in VIEW + CALLEE)
            and mine.type.is_native_bool == theirs.type.is_native_bool
            and mine.function == theirs.function
            and not mine.second_name
        )

    def error(self, reason: str) -> LuaError:
        return library_error(f"cannot change upvalue '{self.name}', which {reason}")


class UpvalueId(Userdata):
    """One variable of Lua's. A join may spread it over several places."""

    __slots__ = ("places",)

    def __init__(self, places: list[Any]) -> None:
        super().__init__()
        # They keep their holders alive, so that no other takes the same address.
        self.places = places


# By the key of each of their places.
variables: Final[WeakValues[tuple[int, str], UpvalueId]] = WeakValues()


class Upvalue:
    def __init__(self, function: FunctionType, name: str, contract: str) -> None:
        self.function = function
        self.name = name
        self.contract = read_upvalue(contract)
        self.place = Place(name, self.contract, self._holder(self.contract.name))

    def _holder(self, name: str) -> CellType | dict[str, Any]:
        function = self.function
        code, namespace = function.__code__, function.__globals__
        if function.__closure__ and name in code.co_freevars:
            return function.__closure__[code.co_freevars.index(name)]
        if isinstance(namespace, _Overlay):
            if name in namespace.cells:
                return namespace.cells[name]
            namespace = namespace.base
        if name in namespace or name in code.co_names:
            return namespace
        spares: dict[str, CellType] = vars(function).setdefault(_SPARE_CELLS, {})
        initial = current_state().globals if self.name == "_ENV" else None
        return spares.setdefault(self.name, CellType(initial))

    def _places(self) -> list[Place]:
        if not (second := self.contract.second_name):
            return [self.place]
        view = UpvalueContract(second, VIEW)
        return [self.place, Place(self.name, view, self._holder(second))]

    def variable(self) -> UpvalueId:
        return variables.setdefault(self.place.key, UpvalueId(self._places()))

    def get(self) -> Value:
        return self.place.get()

    def set(self, value: Value) -> None:
        if self._is_kept_constant(value):
            return
        places = self.variable().places
        forms = [place.form_of(value) for place in places]
        for place, form in zip(places, forms, strict=True):
            place.store(form)

    def _is_kept_constant(self, value: Value) -> bool:
        if CONSTANT not in self.contract.flags or self.place.held() is None:
            return False
        if self.get() is not value:
            raise self.place.error("was compiled as a constant")
        return True

    def join(self, source: Upvalue) -> None:
        """Shares the source's Python variable, or else keeps a copy in step with it."""
        variable = source.variable()
        if variables.get(self.place.key) is variable:
            return
        is_running = self._is_running()
        is_shared = self.place.can_share(source.place) and not is_running
        for other in variable.places:
            self._check_assignments(other, is_shared and other.key == source.place.key)
        value, places = source.get(), self._places()
        forms = [place.form_of(value) for place in places]
        if is_running:
            self._check_sole_holder()
            for place, form in zip(places, forms, strict=True):
                place.store(form)
        else:
            is_cell = isinstance(self.place.holder, Cell)
            cells = [CellType(Cell(form) if is_cell else form) for form in forms]
            if is_shared:
                held: Any = source.place.holder
                cells = [CellType(held) if is_cell else held]
            names = [place.contract.name for place in places]
            self._rebind(dict(zip(names, cells, strict=True)))
            pairs = zip(places, cells, strict=True)
            places = [Place(self.name, place.contract, cell) for place, cell in pairs]
        for place in places:
            variables[place.key] = variable
            known = ((each.key, each.contract) for each in variable.places)
            if (place.key, place.contract) not in known:
                variable.places.append(place)
        vars(self.function).setdefault(_JOINED, {})[self.name] = variable

    def _check_assignments(self, other: Place, is_shared: bool) -> None:
        """Compiled code assigns only its own place, and checks nothing."""
        for writer, reader in ((self.place, other), (other, self.place)):
            if ASSIGNED in writer.contract.flags and not (
                is_shared and reader.contract.type.covers(writer.contract.type)
            ):
                if isinstance(self.place.holder, dict) or isinstance(
                    other.holder, dict
                ):
                    raise self.place.error(_IS_GLOBAL)
                raise self.place.error(f"was compiled unlike '{other.name}'")

    def _is_running(self) -> bool:
        code = self.function.__code__
        return any(
            frame.f_code is code and function_of(frame) is self.function
            for top in stack_tops(current_state(), _getframe())
            for frame in frames_from(top)
        )

    def _check_sole_holder(self) -> None:
        """A running function keeps its variable, so no other may be using that."""
        function, holder = self.function, self._holder(self.contract.name)
        if isinstance(holder, dict):
            is_sole = function.__code__.co_name == "<module>" and not any(
                type(other) is FunctionType and other is not function
                for other in gc.get_referrers(holder)
            )
        elif isinstance(self.place.holder, Cell):
            is_sole = False
        else:
            tuples = [each for each in gc.get_referrers(holder) if type(each) is tuple]
            is_sole = tuples == [function.__closure__] or not tuples
            is_sole = is_sole and not self._is_held_by_its_owner()
        if not is_sole:
            remedy = "; declare a local _ENV instead" * (self.name == "_ENV")
            raise self.place.error(f"a running function shares with others{remedy}")

    def _is_held_by_its_owner(self) -> bool:
        name, namespace = self.contract.name, self.function.__globals__
        return any(
            name in frame.f_code.co_cellvars and frame.f_globals is namespace
            for top in stack_tops(current_state(), _getframe())
            for frame in frames_from(top)
        )

    def _rebind(self, cells: dict[str, CellType]) -> None:
        function = self.function
        code, namespace = function.__code__, function.__globals__
        closure = dict(zip(code.co_freevars, function.__closure__ or (), strict=True))
        spares: dict[str, CellType] = vars(function).get(_SPARE_CELLS, {})
        if spares.get(self.name) is self.place.holder:
            spares[self.name] = cells[self.contract.name]
            return
        if cells.keys() <= closure.keys():
            closure |= cells
        elif code.co_name == "<module>" or _assigns_globals(function):
            # Python stores a global without asking an overlay.
            raise self.place.error(_IS_GLOBAL)
        else:
            namespace = _Overlay(namespace, cells)
        self.function = FunctionType(
            code, namespace, None, function.__defaults__, tuple(closure.values())
        )
        self.function.__kwdefaults__ = function.__kwdefaults__
        for attribute in {_SPARE_CELLS, _JOINED} & vars(function).keys():
            vars(self.function)[attribute] = vars(function).pop(attribute)
        forward(function, self.function)


def _assigns_globals(function: FunctionType) -> bool:
    chunk = chunk_of(function)
    return chunk is not None and chunk.sites.assigns_globals(function.__code__)


def find_upvalue(value: Value, number: int) -> Upvalue | None:
    function = innermost(value)
    described = _described(function)
    if not isinstance(function, FunctionType) or not 1 <= number <= len(described):
        return None
    return Upvalue(function, *described[number - 1])


def _described(function: Value) -> tuple[tuple[str, str], ...]:
    if not isinstance(function, FunctionType):
        return ()
    if function.__code__.co_qualname == _MODULE_RUNNER:
        if current_state().version.has_function_environments:
            return ()
        return (("_ENV", f"{VIEW}scope"),)
    chunk = chunk_of(function)
    return () if chunk is None else chunk.sites.function(function.__code__).upvalues
