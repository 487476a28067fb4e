"""`Bridge`: converts values between Python and one Lua state, and makes every call."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from operator import index as integer_of
from types import FunctionType, ModuleType
from typing import Final, TypeAlias

from intopy.runtime.cpython.wasm_stack import IS_STACK_UNGUARDED
from intopy.runtime.cpython.weak_containers import WeakMembers
from intopy.runtime.deep_calls import with_full_depth
from intopy.runtime.lua.core.errors import message_handler
from intopy.runtime.lua.core.stack import (
    CHUNK_KEY,
    enters_state,
    has_lua_frames,
    reenters_state,
)
from intopy.runtime.lua.core.state import State, current_state
from intopy.runtime.lua.core.switching import enter_state, is_in_call, return_to
from intopy.runtime.lua.core.threads import ThreadState, running_thread_state
from intopy.runtime.lua.core.values import (
    MAX_INTEGER,
    MIN_INTEGER,
    Boolean,
    Coroutine,
    Function,
    Results,
    Table,
    Value,
    exact_integer,
    false,
    true,
)
from intopy.runtime.lua.interop.call_wrappers import lua_function_of, wrap_function
from intopy.runtime.lua.interop.callbacks import CallbackProfile
from intopy.runtime.lua.interop.coroutines import LuaCoroutine
from intopy.runtime.lua.interop.encodings import check_encoding
from intopy.runtime.lua.interop.errors import LUA_FAILURES, to_python_error
from intopy.runtime.lua.interop.metered import (
    pay_for_arguments,
    pay_for_export,
    pay_for_table,
)
from intopy.runtime.lua.interop.protocols import Arguments, Dynamic, Result
from intopy.runtime.lua.interop.proxies import LuaObject, view_of
from intopy.runtime.lua.interop.python_objects import (
    AttributeFilter,
    ObjectRegistry,
    PythonObject,
)
from intopy.runtime.lua.operations.calls import callee
from intopy.runtime.lua.operations.protection import raise_barrier
from intopy.runtime.lua.tables.raw import raw_set, replace_array
from intopy.runtime.typed_lua.doubles import rounded
from intopy.runtime.typed_lua.public_errors import LuaError

Container: TypeAlias = Mapping[object, object] | list[object] | tuple[object, ...]
# The table made for each container, by identity.
Copies: TypeAlias = dict[int, tuple[object, Table]]

# Switching states is slow, so after this many switches to one it stays current.
_SWITCHES_TO_SETTLE: Final = 32


class Bridge:
    __slots__ = (
        "state",
        "plain",
        "encoding",
        "has_integers",
        "unpacks_tuples",
        "callback_profiles",
        "objects",
        "lock",
        "direct_thread_state",
        "_is_deep",
        "_switches",
        "_library",
        "__weakref__",
    )

    def __init__(
        self,
        state: State,
        encoding: str | None = "utf-8",
        unpacks_tuples: bool = True,
        attribute_filter: AttributeFilter | None = None,
    ) -> None:
        if encoding:
            check_encoding(encoding)
        self.state = state
        # The class of most of its tables, for the quickest tests.
        self.plain = state.classes.plain
        self.has_integers = state.version.has_integers
        self.encoding = encoding
        self.unpacks_tuples = unpacks_tuples
        self.callback_profiles: dict[int, CallbackProfile] = {}
        self.objects = ObjectRegistry(self, attribute_filter)
        self.lock = state.lock
        self.set_full_depth(False)
        self._switches = 0
        self._library: dict[Function, object] = {}
        _bridges.add(self)

    def set_full_depth(self, is_deep: bool) -> None:
        # Where the stack is unguarded (Pyodide), `with_full_depth` lowers the limit
        # instead.
        is_deep = is_deep or IS_STACK_UNGUARDED
        is_direct = not (is_deep or self.state.meter)
        # While this thread is running, a call can skip `switch`.
        self.direct_thread_state = (
            self.state.main_thread.thread_state_ if is_direct else None
        )
        self._is_deep = is_deep

    @enters_state
    def enter(
        self, action: Callable[[*Arguments], Result], *arguments: *Arguments
    ) -> Result:
        """Runs an action that may run Lua code, under the lock, and converts its
        errors.
        """
        lock = self.lock
        is_nested = lock.owner > 0
        if is_nested and self.is_running():
            return self._reenter(action, arguments)
        if self._is_deep:
            # The deep thread takes the lock, since callbacks run there.
            return with_full_depth(lock.hold, self._run, True, action, arguments)
        return lock.hold(self._run, is_nested, action, arguments)

    def is_running(self) -> bool:
        """Whether the latest call into Lua that is under way was into this state."""
        return current_state() is self.state and is_in_call(self.state)

    def _run(
        self,
        may_be_nested: bool,
        action: Callable[[*Arguments], Result],
        arguments: tuple[*Arguments],
    ) -> Result:
        try:
            if may_be_nested or running_thread_state() is not self.direct_thread_state:
                return self.switch(action, arguments)
            return action(*arguments)
        except LUA_FAILURES as error:
            failure = to_python_error(self, error)
        raise failure

    @reenters_state
    def _reenter(
        self, action: Callable[[*Arguments], Result], arguments: tuple[*Arguments]
    ) -> Result:
        try:
            return self.switch(action, arguments, stays_in_coroutine=True)
        except LUA_FAILURES as error:
            failure = to_python_error(self, error)
        raise failure

    def switch(
        self,
        action: Callable[[*Arguments], Result],
        arguments: tuple[*Arguments],
        stays_in_coroutine: bool = False,
    ) -> Result:
        """Runs an action in this state, with its limits and no message handler.

        A coroutine can't yield across it.
        """
        state, outer, handler = self.state, None, None
        if not (
            stays_in_coroutine
            or running_thread_state() is state.main_thread.thread_state_
        ):
            self._switches += 1
            outer = enter_state(state)
            if not (self._switches % _SWITCHES_TO_SETTLE or _must_restore(outer[0])):
                outer = None
        if message_handler.get() is not None:
            handler = message_handler.set(None)
        try:
            thread_state = raise_barrier()
            try:
                if state.meter is None:
                    return action(*arguments)
                # The lambda keeps the host's arguments from counting against
                # `max_memory`.
                return state.meter.run(lambda: action(*arguments))
            finally:
                thread_state.barriers -= 1
        finally:
            if handler is not None:
                message_handler.reset(handler)
            if outer is not None:
                return_to(outer)

    def call(self, function: Value, arguments: tuple[object, ...]) -> Dynamic:
        """Calls a Lua value with Python's arguments."""
        return self.enter(self._call, function, arguments)

    def _call(self, function: Value, arguments: tuple[object, ...]) -> Dynamic:
        return self.results(callee(function)(*self.all_to_lua(arguments)))

    def results(self, results: Results) -> Dynamic:
        """None for no results, a single one bare, and a tuple of several."""
        if not isinstance(results, tuple):
            return self.to_python(results)
        if self.state.meter is not None:
            pay_for_export(self, self.state.meter, results)
        if len(results) > 1:
            if len(results) == 2:
                return self.to_python(results[0]), self.to_python(results[1])
            return tuple(map(self.to_python, results))
        return self.to_python(results[0]) if results else None

    def to_python(self, value: Value) -> Dynamic:
        if type(value) is str:
            if self.encoding is None:
                return value.encode("latin-1")
            if value.isascii():
                return value
            return value.encode("latin-1").decode(self.encoding, "surrogateescape")
        if type(value) is Boolean:
            return value is true
        if value is None or type(value) is int:
            return value
        if type(value) is float:
            # Where every number is a double, lupa too gives a whole one as an `int`.
            whole = None if self.has_integers else exact_integer(value)
            return value if whole is None else whole
        if isinstance(value, Table):
            return view_of(self, value)
        if type(value) is FunctionType:
            return self._function_to_python(value)
        if type(value) is PythonObject:
            return value.held_
        if isinstance(value, Coroutine):
            return LuaCoroutine(self, value)
        return LuaObject(self, value)

    def _function_to_python(self, function: FunctionType) -> object:
        known: dict[str, object] = function.__dict__
        if "in_python_" not in known:
            # Library functions are shared by all states, so each bridge keeps its own
            # wrappers.
            if not (function.__closure__ or CHUNK_KEY in function.__globals__):
                if function not in self._library:
                    self._library.setdefault(function, wrap_function(self, function))
                return self._library[function]
            known.setdefault("in_python_", wrap_function(self, function))
        return known["in_python_"]

    def to_lua(self, value: object, copies: Copies | None = None) -> Value:
        if type(value) is str:
            return value if value.isascii() else self._encode(value)
        if value is None or type(value) is float:
            return value
        if type(value) is int:
            if MIN_INTEGER <= value <= MAX_INTEGER:
                return value if self.has_integers else rounded(value)
            raise OverflowError("Lua's integers have only 64 bits")
        if type(value) is bool:
            return true if value else false
        if type(value) is bytes:
            return value.decode("latin-1")
        if isinstance(value, LuaObject):
            if (
                value.__bridge__ is not self
                and value.__bridge__.state is not self.state
            ):
                raise LuaError("cannot mix objects from different Lua runtimes")
            held: Value = value.__value__
            return held
        if type(value) is FunctionType:
            return lua_function_of(self, value) or self.objects.to_lua(value)
        if isinstance(value, (list, tuple, Mapping)):
            return self._copy(value, {} if copies is None else copies)
        return self._rare_to_lua(value)

    def all_to_lua(self, values: tuple[object, ...]) -> tuple[Value, ...]:
        """A list or dict that is given twice is one table."""
        if self.state.meter is not None:
            copies: Copies = {}
            converted = tuple([self.to_lua(each, copies) for each in values])
            pay_for_arguments(self.state.meter, converted)
            return converted
        for value in values:
            if type(value) is int and value <= 0x3FFF_FFFF and value >= -0x3FFF_FFFF:
                continue
            if not (type(value) is float or (type(value) is str and value.isascii())):
                copies = {}
                return tuple([self.to_lua(each, copies) for each in values])
        return values  # type: ignore[return-value]  # each is a Lua value as it stands

    def _rare_to_lua(self, value: object) -> Value:
        if isinstance(value, str):
            return self._encode(value)
        if isinstance(value, (bytes, bytearray, memoryview)):
            return bytes(value).decode("latin-1")
        if isinstance(value, float):
            return float(value)
        if isinstance(value, int):
            return self.to_lua(integer_of(value))
        if isinstance(value, Sequence):
            return self._copy(list(value), {})
        if isinstance(value, ModuleType):
            exported = getattr(type(value), "lua_exports", None)
            if isinstance(exported, LuaObject) and exported.__bridge__ is self:
                return self.to_lua(exported)
        return self.objects.to_lua(value)

    def _encode(self, text: str) -> str:
        data = str.encode(text, self.encoding or "utf-8", "surrogateescape")
        return data.decode("latin-1")

    def _copy(self, root: Container, copies: Copies) -> Table:
        """Converts a container to a table, keeping sharing and cycles at any depth."""
        waiting: list[tuple[Container, Table]] = []

        def table_for(source: Container) -> Table:
            if id(source) not in copies:
                copies[id(source)] = entry = source, self.state.classes.new_table()
                waiting.append(entry)
            return copies[id(source)][1]

        def convert(item: object) -> Value:
            if type(item) in _SCALARS or isinstance(item, LuaObject):
                return self.to_lua(item)
            if isinstance(item, (list, tuple, Mapping)):
                return table_for(item)
            return self.to_lua(item)

        copy = table_for(root)
        for source, table in waiting:
            if isinstance(source, (list, tuple)):
                replace_array(table, [None, *map(convert, source)])
            else:
                for key, item in source.items():
                    raw_set(table, convert(_as_key(key)), convert(item))
            if self.state.meter is not None:
                pay_for_table(self.state.meter, table)
        return copy

    def table_of(self, entries: Iterable[tuple[object, object]]) -> Table:
        """Keys that Python finds equal, such as 1 and True, may differ in Lua."""
        table = self.state.classes.new_table()
        copies: Copies = {}
        for key, item in entries:
            raw_set(table, self.to_lua(_as_key(key), copies), self.to_lua(item, copies))
        return table


_SCALARS: Final = frozenset({str, int, float, bool, bytes})
_bridges: Final[WeakMembers[Bridge]] = WeakMembers()


def _as_key(key: object) -> object:
    if key is None or (isinstance(key, float) and key != key):
        raise ValueError(f"a Lua table can't have the key {key}")
    return key


def _abandon_other_threads() -> None:
    """In the child of a fork, ends other threads' calls as an interrupt would."""
    for bridge in _bridges:
        if bridge.lock.reset_after_fork():
            ThreadState.__init__(bridge.state.main_thread.thread_state_)
            if bridge.state.meter is not None:
                bridge.state.meter.abandon()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_abandon_other_threads)


def _must_restore(state: State) -> bool:
    """Whether a state is still in use, as when its code set off a host's `__del__`."""
    # A port's code runs in its state without entering it.
    return state.ports is not None or is_in_call(state) or has_lua_frames()
