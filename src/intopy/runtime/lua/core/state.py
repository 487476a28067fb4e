"""A Lua state, with its globals and all else that it owns, and which one is running."""

from __future__ import annotations

from _thread import RLock
from collections.abc import Callable, Hashable
from contextvars import ContextVar
from types import CodeType, FrameType, ModuleType
from typing import TYPE_CHECKING, Any, Final, Protocol

from intopy.runtime.cpython.weak_containers import ByIdentity, WeakMembers, WeakValues
from intopy.runtime.locking import CallLock
from intopy.runtime.lua.core.threads import DEFAULT_THREAD, Thread, ThreadState
from intopy.runtime.lua.core.values import (
    Classes,
    Function,
    Table,
    Userdata,
    Value,
    type_name,
)
from intopy.runtime.lua.core.versions import DEFAULT_VERSION, Version
from intopy.runtime.tail_calls import new_schedule
from intopy.runtime.typed_lua.public_errors import LuaError

if TYPE_CHECKING:
    from intopy.runtime.lua.core.meter import Meter


class OpenFile(Protocol):
    """What a state needs of a file, to flush or close it: see `streams.handles`."""

    is_open: bool
    access: int

    def flush(self) -> object: ...
    def discard(self) -> None: ...


class Instrumenter(Protocol):
    """Rewrites each chunk that a state loads from a string, as data files need."""

    @property
    def translator(self) -> Hashable:
        """Takes the place of the language's own: see `host.compiling`."""

    def start(self, chunk: Function, name: str, text: str) -> Function:
        """The function that `load` gives for a rewritten chunk."""


class Ports(Protocol):
    """What a state knows of the ported modules that run in it: see `ported`."""

    # The Lua value for each Python object that has one, by the object's `id`.
    stand_ins: WeakValues[int, Table | Function]

    def owns(self, kind: type) -> bool:
        """Whether its instances are a port's, and so may hold Lua's values."""

    def typed_frames(
        self, top: FrameType | None, end: FrameType | None = None
    ) -> list[FrameType]:
        """Those from `top` down to `end`, which Lua would show otherwise."""

    def error_value(self, error: LuaError) -> Value:
        """The Lua value for what a port has raised."""

    def check_message(self, message: str, is_result: bool = False) -> None:
        """Raises if Lua code is about to get a port's Python line for Lua's.

        Typed code checks a result of `pcall` for itself, and only if it reads it.
        """

    def check_function(self, function: Value) -> None:
        """Raises if it is typed code, which has no upvalues or lines of Lua's."""

    def check_type_metatable(self, value: Value, metatable: Table) -> None:
        """Raises if there is typed code, which would ignore it for a value's type."""


class State:
    """`startup.opening` fills a state with its library."""

    classes: Classes
    globals: Table
    # Holds `_LOADED`, `_PRELOAD`, the default files and the like, as Lua's does.
    registry: Table
    # The table that `require` consults, whatever becomes of the global.
    package: Table

    def __init__(
        self, main_thread: Thread | None = None, version: Version = DEFAULT_VERSION
    ) -> None:
        self.version = version
        # Held during each call from Python.
        self.lock = CallLock()
        # For the types whose values all share one metatable, by type name.
        self.type_metatables: dict[str, Table] = {}
        # Each method that strings started with, or None once it has been changed.
        self.string_methods: dict[Value, Value] = {}
        # The same for optimised code, as CPython reads a module's attributes quickest.
        self.intact_strings = ModuleType("intact_strings")
        # Which tail calls may be plain calls.
        self.tail_call_schedule = new_schedule()
        # How many items `reconsider_array` may search for holes.
        self.search_credit = 0
        # Its own copy of each chunk that the compiler's cache of strings still holds.
        self.compiled_strings: ByIdentity[object, CodeType] = ByIdentity()
        # By the `id` of the shared cache that each stands in for; see `bounded_cache`.
        self.own_caches: dict[int, dict[Any, Any]] = {}
        self.open_files: WeakMembers[OpenFile] = WeakMembers()
        # The coroutines that have been started.
        self.coroutines: WeakMembers[Thread] = WeakMembers()
        # Held while their stacks are read, or freed by a thread that is ending.
        self.stacks_lock = RLock()
        # Python's functions as Lua's, and Lua's as Python's.
        self.interop_functions: WeakMembers[Function] = WeakMembers()
        # `collector_of` makes it when it is first needed.
        self.collector: object = None
        # Called when it gains something that Python's collector can't dispose of.
        self.needs_closing: Callable[[], object] = int
        # If so, all of Python's garbage is its own.
        self.is_main_program = False
        self.main_thread = main_thread or Thread()
        # Where callbacks were running when `make_current` chose another state.
        self.displaced_threads: list[ThreadState] = []
        self.shows_warnings = False
        # The folders of the generated files that Python ran or imported.
        self.generated_roots: list[str] = []
        # The file that each module in `package.loaded` was required from.
        self.module_files: dict[str, str] = {}
        self.instrumenter: Instrumenter | None = None
        # While a run is recorded, gives any special translator for a file's path.
        self.translator_of: Callable[[str], Hashable] | None = None
        self.ports: Ports | None = None
        # In a main program: a message of `load`, and what gives a hint about it.
        self.latest_syntax_failure: tuple[str, Callable[[], str]] | None = None
        # A host sets these two for a script that it doesn't trust.
        self.is_confined = False
        self.meter: Meter | None = None

    def trusts_code(self) -> bool:
        """Whether it may run dumps and generated files, which can do anything."""
        return not self.is_confined and self.meter is None


DEFAULT_STATE: Final = State(DEFAULT_THREAD)
active_state: Final = ContextVar("active_state", default=DEFAULT_STATE)
current_state: Final = active_state.get


def charge(steps: int, size: int = 0) -> None:
    """Under limits, pays for slow work that no caller could foresee, and its memory."""
    if (meter := current_state().meter) is not None:
        meter.charge(steps)
        if size:
            meter.reserve(size)


def metatable_of(value: Value) -> Table | None:
    if isinstance(value, Table):
        return value.meta_
    if isinstance(value, Userdata):
        return value.metatable
    return current_state().type_metatables.get(type_name(value))


def metamethod(value: Value, event: str) -> Value:
    metatable = value.meta_ if isinstance(value, Table) else metatable_of(value)
    return None if metatable is None else metatable.hash_.get(event)


def seen_by_lua(error: Value, is_result: bool = False) -> Value:
    """An error's value, as Lua code is about to get it."""
    if DEFAULT_STATE.ports is not None and type(error) is str:
        DEFAULT_STATE.ports.check_message(error, is_result)
    return error
