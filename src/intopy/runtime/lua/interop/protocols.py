"""What views, wrappers and callbacks need of the `Bridge` that makes them."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, Protocol, TypeAlias, TypeVar, TypeVarTuple

from intopy.runtime.locking import CallLock
from intopy.runtime.lua.core.state import State
from intopy.runtime.lua.core.values import Results, Table, Userdata, Value

# A value whose type only the running Lua code decides.
Dynamic: TypeAlias = Any
Result = TypeVar("Result")
Arguments = TypeVarTuple("Arguments")


class ObjectWrapper(Protocol):
    """Implemented by `python_objects.ObjectRegistry`."""

    def opaque(self, value: object) -> Userdata: ...
    def live(self, value: object) -> object: ...


class Converter(Protocol):
    """Implemented by `bridge.Bridge`, which describes each member."""

    state: State
    plain: type[Table]
    encoding: str | None
    has_integers: bool
    unpacks_tuples: bool
    lock: CallLock
    # For `callbacks` alone.
    callback_profiles: dict[int, Any]

    @property
    def objects(self) -> ObjectWrapper: ...

    def enter(
        self, action: Callable[[*Arguments], Result], *arguments: *Arguments
    ) -> Result: ...

    def switch(
        self, action: Callable[[*Arguments], Result], arguments: tuple[*Arguments]
    ) -> Result: ...

    def call(self, function: Value, arguments: tuple[object, ...]) -> Dynamic: ...
    def results(self, results: Results) -> Dynamic: ...
    def to_python(self, value: Value) -> Dynamic: ...
    def to_lua(self, value: object) -> Value: ...
    def all_to_lua(self, values: tuple[object, ...]) -> tuple[Value, ...]: ...
