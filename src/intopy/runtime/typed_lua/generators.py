"""Generators with the rules of Lua's coroutines and iterators."""

from __future__ import annotations

from collections.abc import Callable, Generator, Iterator
from contextvars import ContextVar
from typing import Final, Generic, TypeVar, TypeVarTuple, cast

from intopy.runtime.typed_lua.public_errors import LuaError, PortError

Sent = TypeVar("Sent", contravariant=True)
Given = TypeVar("Given", covariant=True)
Key = TypeVar("Key")
Others = TypeVarTuple("Others")

_running: Final[ContextVar[object]] = ContextVar("running", default=None)


def each_key(
    step: Callable[..., Key | None], state: object, last: object
) -> Iterator[Key]:
    """A generic `for` over a stateless iterator that gives one value."""
    while (key := step(state, last)) is not None:
        yield key
        last = key


def each_row(
    step: Callable[..., tuple[Key | None, *Others]], *arguments: object
) -> Iterator[tuple[Key, *Others]]:
    """The same for several values. A closure needs no state and no first key."""
    while (row := step(*arguments))[0] is not None:
        yield cast("tuple[Key, *Others]", row)
        arguments = arguments and (arguments[0], row[0])


class Resumable(Iterator[Given]):
    """What `coroutine.wrap` gives. Unlike a generator, it may end only once."""

    __slots__ = ("_is_dead", "_values")

    def __init__(self, values: Iterator[Given]) -> None:
        self._values, self._is_dead = values, False

    def __next__(self) -> Given:
        if self._is_dead:
            raise PortError("cannot resume a dead or running coroutine")
        self._is_dead = True
        value = next(self._values)
        self._is_dead = False
        return value


class Coroutine(Generic[Sent, Given]):
    """What `coroutine.create` gives. A function gets the first value that is sent."""

    __slots__ = ("_body", "_send", "_status")

    def __init__(
        self,
        body: (
            Generator[Given, Sent, Given]
            | Callable[[Sent], Generator[Given, Sent, Given]]
        ),
    ) -> None:
        self._body, self._status = body, "suspended"
        self._send: Callable[[Sent], Given] | None = None

    @property
    def status(self) -> str:
        is_waiting = self._status == "running" and _running.get() is not self
        return "normal" if is_waiting else self._status

    def resume(self, value: Sent) -> Given:
        """Gives what the body next yields or returns, and lets its errors through."""
        if self._status != "suspended":
            kind = "dead" if self._status == "dead" else "non-suspended"
            raise LuaError(f"cannot resume {kind} coroutine")
        self._status, outer = "running", _running.set(self)
        status = "dead"
        try:
            if self._send is None:
                steps = self._body(value) if callable(self._body) else self._body
                self._send = steps.send
                result = next(steps)
            else:
                result = self._send(value)
            status = "suspended"
        except StopIteration as ending:
            result = ending.value
        finally:
            self._status = status
            _running.reset(outer)
        return result
