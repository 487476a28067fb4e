"""Lua's coroutines as Python's generators."""

from __future__ import annotations

from collections.abc import Iterator
from types import TracebackType
from typing import Final, NoReturn

from intopy.runtime.lua.core.errors import LuaError
from intopy.runtime.lua.core.threads import Thread
from intopy.runtime.lua.core.values import Function, Value, false
from intopy.runtime.lua.interop.protocols import Converter, Dynamic
from intopy.runtime.lua.interop.proxies import LuaObject
from intopy.runtime.lua.library.coroutines import close, create, resume

_ENDED: Final = object()


class LuaCoroutine(LuaObject, Iterator[Dynamic]):
    """Iterates over what a coroutine yields, and then what it returns, if anything."""

    __slots__ = ("_first_arguments",)

    _first_arguments: tuple[object, ...]

    def __init__(
        self, bridge: Converter, thread: Value, arguments: tuple[object, ...] = ()
    ) -> None:
        super().__init__(bridge, thread)
        self._first_arguments = arguments

    def __setattr__(self, name: str, value: object) -> None:
        """A coroutine has no fields."""
        object.__setattr__(self, name, value)

    def __delattr__(self, name: str) -> None:
        object.__delattr__(self, name)

    def __iter__(self) -> LuaCoroutine:
        return self

    def __next__(self) -> Dynamic:
        return self.send()

    def send(self, *values: object) -> Dynamic:
        """Resumes it, with these as the results of its `coroutine.yield`."""
        results = self.__bridge__.enter(self._resume, values)
        if results is _ENDED:
            raise StopIteration
        return results

    def throw(
        self,
        error: BaseException | type[BaseException],
        value: object = None,
        traceback: TracebackType | None = None,
        /,
    ) -> NoReturn:
        """Closes it, and raises the exception. No `pcall` can catch a cancellation."""
        if isinstance(value, BaseException):
            error = value
        elif isinstance(error, type):
            error = error() if value is None else error(value)
        if not isinstance(error, BaseException):
            raise TypeError(f"throw needs an exception, not {type(error).__name__}")
        try:
            raise error.with_traceback(traceback or error.__traceback__)
        finally:
            self.close()

    def close(self) -> None:
        """Ends it, closing its pending variables."""
        self.__bridge__.enter(_close, self.__value__)

    def __bool__(self) -> bool:
        return bool(self.__bridge__.lock.hold(self.__value__.status) != "dead")

    def _resume(self, values: tuple[object, ...]) -> object:
        bridge, thread = self.__bridge__, self.__value__
        if thread.status() == "dead":
            return _ENDED
        if self._first_arguments:
            if any(value is not None for value in values):
                raise TypeError("can't send a value to an unstarted coroutine")
            values = self._first_arguments
        arguments = bridge.all_to_lua(values)
        self._first_arguments = ()
        outcome = resume(thread, *arguments)
        if not isinstance(outcome, tuple):
            return _ENDED if thread.status() == "dead" else None
        if outcome[0] is false:
            raise thread.failure_() or LuaError(outcome[1])
        return bridge.results(outcome[1:])


def _close(thread: Thread) -> None:
    """Closes a coroutine, but doesn't raise again the error that it died of."""
    failure = thread.failure_()
    outcome = close(thread)
    if isinstance(outcome, tuple) and not (failure and failure.value is outcome[1]):
        raise LuaError(outcome[1])


def start_coroutine(
    bridge: Converter, function: Function, *arguments: object
) -> LuaCoroutine:
    # Making a coroutine may set off a collection, and so finalizers.
    return LuaCoroutine(bridge, bridge.enter(create, function), arguments)
