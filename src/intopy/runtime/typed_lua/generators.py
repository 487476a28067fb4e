"""Generators with the rules of Lua's coroutines and iterators."""

from __future__ import annotations

import sys
from collections.abc import Callable, Generator, Iterator
from typing import Generic, Self, TypeVar, TypeVarTuple, cast

from intopy.runtime.typed_lua.public_errors import LuaError, PortError

Sent = TypeVar("Sent", contravariant=True)
Given = TypeVar("Given", covariant=True)
Key = TypeVar("Key")
Others = TypeVarTuple("Others")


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


def unpacking(body: Callable[[*Others], Key]) -> Callable[[tuple[*Others]], Key]:
    """For a coroutine that starts with several values, which it is sent as one."""
    return lambda arguments: body(*arguments)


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

    @classmethod
    def running(cls) -> Self:
        """It looks at the stack, which spares `resume` from noting who runs."""
        frame = sys._getframe()
        while frame.f_code is not Coroutine.resume.__code__:
            if frame.f_back is None:
                raise PortError("no coroutine is running")
            frame = frame.f_back
        innermost: Self = frame.f_locals["self"]
        return innermost

    @property
    def status(self) -> str:
        is_waiting = self._status == "running" and self.running() is not self
        return "normal" if is_waiting else self._status

    def resume(self, value: Sent) -> Given:
        """Gives what the body next yields or returns, and lets its errors through."""
        if self._status != "suspended":
            kind = "dead" if self._status == "dead" else "non-suspended"
            raise LuaError(f"cannot resume {kind} coroutine")
        self._status, send = "running", self._send
        try:
            result = send(value) if send else self._start(value)
        except StopIteration as ending:
            self._status, result = "dead", ending.value
        except BaseException:
            self._status = "dead"
            raise
        else:
            self._status = "suspended"
        return result

    def _start(self, value: Sent) -> Given:
        steps = self._body(value) if callable(self._body) else self._body
        self._send = steps.send
        return next(steps)
