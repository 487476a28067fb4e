"""Continuations, `dynamic-wind`, exceptions, parameters and promises.

An escape is an exception. A continuation that may be re-entered is a linked list of
functions, which `Capture` gathers as it unwinds the stack and `drive` calls in turn.
"""

from __future__ import annotations

from _thread import _local
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Final, NoReturn, TypeAlias, final
from weakref import WeakKeyDictionary

from intopy.runtime.scheme.calls import (
    Capture,
    Rest,
    Thunk,
    resumption,
    sequence,
    tail_call,
    then,
    values,
)
from intopy.runtime.scheme.errors import SCHEME_ERRORS, condition_of
from intopy.runtime.scheme.values import (
    ErrorObject,
    Opaque,
    Procedure,
    SchemeError,
    String,
    Value,
    as_instance,
    as_procedure,
    expected,
    to_list,
)
from intopy.runtime.tail_calls import forwards_tail_calls

Frames: TypeAlias = "tuple[Rest, Frames] | None"
Handlers: TypeAlias = "tuple[Procedure, Handlers] | None"


@final
class _Wind:
    __slots__ = ("before", "after", "outer", "depth", "handlers")

    def __init__(self, before: Thunk, after: Thunk) -> None:
        self.before = before
        self.after = after
        self.outer: _Wind | None = _state.wind
        self.depth: int = _depth(self.outer) + 1
        self.handlers: Handlers = _state.handlers


class _State(_local):
    """The dynamic environment of one thread."""

    wind: _Wind | None = None
    handlers: Handlers = None
    drivers: tuple[object, ...] = ()
    # What `parameterize` has given to each parameter.
    settings: dict[Procedure, Value] = {}


_state: Final = _State()


class _Escape(BaseException):
    def __init__(self, target: Rest, value: Value) -> None:
        self.target = target
        self.value = value


class _Jump(BaseException):
    def __init__(self, driver: object, frames: Frames, value: Value) -> None:
        self.driver = driver
        self.frames = frames
        self.value = value


def _depth(wind: _Wind | None) -> int:
    return 0 if wind is None else wind.depth


@forwards_tail_calls
def _rewind(target: _Wind | None, handlers: Handlers, afterwards: Thunk) -> Value:
    """Runs the `after` and `before` thunks of `dynamic-wind` on the way to `target`."""

    def step(thunk: Thunk, wind: _Wind) -> Thunk:
        def run() -> Value:
            _state.wind, _state.handlers = wind.outer, wind.handlers
            return _calling_handler(thunk)

        return run

    @forwards_tail_calls
    def finish() -> Value:
        _state.wind, _state.handlers = target, handlers
        return afterwards()

    here, there = _state.wind, target
    leaving, entering = [], []
    while here is not there:
        if here is not None and here.depth >= _depth(there):
            leaving.append(step(here.after, here))
            here = here.outer
        elif there is not None:
            entering.append(step(there.before, there))
            there = there.outer
    return sequence(*leaving, *reversed(entering), finish)


def _calling_handler(thunk: Thunk) -> Value:
    """Passes a Python exception to the Scheme handler that was current at the raise."""
    try:
        return thunk()
    except SCHEME_ERRORS as exception:
        if _state.handlers is None:
            raise
        condition = condition_of(exception)
    raise_(condition)


def dynamic_wind(before: Value, thunk: Value, after: Value) -> Value:
    wind, body = _Wind(as_procedure(before), as_procedure(after)), as_procedure(thunk)

    def enter(_: Value) -> Value:
        _state.wind = wind
        return then(lambda: _calling_handler(body), leave)

    def leave(result: Value) -> Value:
        _state.wind = wind.outer
        return then(wind.after, lambda _: result)

    return then(wind.before, enter)


def call_with_escape(receiver: Procedure) -> Value:
    """`call/cc`, where the continuation is known not to outlive the call."""
    wind, handlers = _state.wind, _state.handlers

    def target(value: Value) -> Value:
        return value

    def escape(*results: Value) -> Value:
        def leave() -> NoReturn:
            raise _Escape(target, values(*results))

        if _state.wind is wind:
            _state.handlers = handlers
            leave()
        return _rewind(wind, handlers, leave)

    try:
        return receiver(escape)
    except _Escape as escaped:
        if escaped.target is not target:
            raise
        return escaped.value
    except Capture as capture:
        capture.frames.append(target)
        raise


def call_with_current_continuation(receiver: Value) -> Value:
    if not _state.drivers:
        return drive(lambda: call_with_current_continuation(receiver))
    raise Capture(as_procedure(receiver))


def drive(thunk: Thunk, is_callback: bool = False) -> Value:
    """Runs code that may capture its continuation, which is delimited by this call.

    With `is_callback`, the Python caller has more to do, which can't be re-entered.
    """
    driver, outer = object(), _state.drivers
    _state.drivers = (*outer, driver)

    def finish(value: Value) -> Value:
        """Only an outermost `drive` may finish for an earlier one, as at a REPL."""
        running = _state.drivers
        if running[-1] is not driver and (is_callback or outer or len(running) > 1):
            error("a continuation cannot re-enter Python's code, or a hash table's")
        return value

    frames: Frames = finish, None
    step: Procedure = _calling_handler
    value: Value = thunk
    try:
        while True:
            try:
                value = step(value)
            except Capture as capture:
                for rest in reversed(capture.frames):
                    frames = rest, frames
                step, value = capture.receiver, _continuation(driver, frames)
                continue
            except _Jump as jump:
                if jump.driver is not driver and jump.driver in outer:
                    raise
                frames, value = jump.frames, jump.value
            except _Escape as escape:
                while frames is not None and frames[0] is not escape.target:
                    frames = frames[1]
                if frames is None:
                    raise
                value = escape.value
            except SCHEME_ERRORS as exception:
                if _state.handlers is None:
                    raise
                step, value = raise_, condition_of(exception)
                continue
            if frames is None:
                return value
            step, frames = frames
    finally:
        _state.drivers = outer


def _continuation(driver: object, frames: Frames) -> Procedure:
    wind, handlers = _state.wind, _state.handlers

    def continuation(*results: Value) -> Value:
        def jump() -> NoReturn:
            raise _Jump(driver, frames, values(*results))

        if not _state.drivers:
            return drive(lambda: continuation(*results))
        if _state.wind is wind:
            _state.handlers = handlers
            jump()
        return _rewind(wind, handlers, jump)

    return continuation


@contextmanager
def restoring() -> Iterator[None]:
    """Whatever ends the block, leaves the extents that it entered."""
    wind, handlers = _state.wind, _state.handlers
    try:
        yield
    finally:
        if _state.wind is not wind:
            drive(lambda: _rewind(wind, handlers, lambda: None))
        _state.handlers = handlers


@forwards_tail_calls
def leave_all_extents(afterwards: Thunk) -> Value:
    return _rewind(None, None, afterwards)


def _with_handlers(handlers: Handlers, thunk: Thunk) -> Value:
    outer = _state.handlers

    def restore(result: Value) -> Value:
        _state.handlers = outer
        return result

    _state.handlers = handlers
    return then(lambda: _calling_handler(thunk), restore)


def with_exception_handler(handler: Value, thunk: Value) -> Value:
    return _with_handlers((as_procedure(handler), _state.handlers), as_procedure(thunk))


def raise_continuable(payload: Value) -> Value:
    if _state.handlers is None:
        raise SchemeError(payload)
    handler, outer = _state.handlers
    return _with_handlers(outer, lambda: handler(payload))


def raise_(payload: Value) -> NoReturn:
    def handler_returned(_: Value) -> NoReturn:
        error(String("a handler returned from the non-continuable raise of"), payload)

    if _state.handlers is not None:
        handler, _state.handlers = _state.handlers
        then(lambda: _calling_handler(lambda: handler(payload)), handler_returned)
    raise SchemeError(payload)


def error(message: Value, *irritants: Value) -> NoReturn:
    """A plain `str` may stand for the message."""
    text = String(message) if isinstance(message, str) else message
    raise_(ErrorObject(text, to_list(irritants)))


@forwards_tail_calls
def guard(body: Thunk, choose: Rest) -> Value:
    """`choose` gives the clause to run for a raised object, or False for none.

    It runs in the guard's dynamic environment before the stack unwinds, so raising
    again needs no captured continuation.
    """
    wind, handlers = _state.wind, _state.handlers

    def protect(escape: Procedure) -> Value:
        def handler(payload: Value) -> Value:
            inner = _state.wind

            def decide(clause: Value) -> Value:
                if clause is not False:
                    return escape(clause)
                return _rewind(inner, handlers, lambda: raise_continuable(payload))

            def examine() -> Value:
                return then(lambda: _calling_handler(lambda: choose(payload)), decide)

            return _rewind(wind, handlers, examine)

        return then(
            lambda: _with_handlers((handler, handlers), body),
            lambda result: lambda: result,
        )

    return then(lambda: call_with_escape(protect), tail_call)


def is_error_object(value: Value) -> bool:
    return type(value) is ErrorObject


def error_object_message(value: Value) -> Value:
    return as_instance(value, ErrorObject).message


def error_object_irritants(value: Value) -> Value:
    return as_instance(value, ErrorObject).irritants


def is_read_error(value: Value) -> bool:
    return type(value) is ErrorObject and value.kind == "read"


def is_file_error(value: Value) -> bool:
    return type(value) is ErrorObject and value.kind == "file"


_converters: Final[WeakKeyDictionary[Procedure, Rest]] = WeakKeyDictionary()


def new_parameter(initial: Value, convert: Rest = lambda value: value) -> Procedure:
    def parameter() -> Value:
        return _state.settings.get(parameter, initial)

    _converters[parameter] = convert
    return parameter


def make_parameter(initial: Value, converter: Value = None) -> Value:
    if converter is None:
        return new_parameter(initial)
    convert = as_procedure(converter)
    return then(lambda: convert(initial), lambda value: new_parameter(value, convert))


def parameterize(body: Thunk, *bindings: Value) -> Value:
    """The bindings are parameters and their values, in turn."""
    return _parameterize(body, bindings, _state.settings)


def _parameterize(
    body: Thunk, bindings: tuple[Value, ...], settings: dict[Procedure, Value]
) -> Value:
    if not bindings:
        outer = _state.settings
        return dynamic_wind(lambda: _install(settings), body, lambda: _install(outer))
    parameter = bindings[0]
    if not callable(parameter) or parameter not in _converters:
        expected("a parameter", parameter)
    return then(
        lambda: _converters[parameter](bindings[1]),
        lambda value: _parameterize(body, bindings[2:], {**settings, parameter: value}),
    )


def _install(settings: dict[Procedure, Value]) -> None:
    _state.settings = settings


class _PromiseState:
    """Shared by the promises of a `delay-force` chain."""

    __slots__ = ("pending", "value")

    def __init__(self, pending: Thunk | None, value: Value) -> None:
        self.pending = pending
        self.value = value


@final
class Promise(Opaque):
    __slots__ = ("state",)

    def __init__(self, pending: Thunk | None, value: Value = None) -> None:
        self.state = _PromiseState(pending, value)


def delay_force(thunk: Thunk) -> Value:
    return Promise(thunk)


def delay(thunk: Thunk) -> Value:
    return Promise(lambda: then(thunk, lambda value: Promise(None, value)))


def make_promise(value: Value) -> Value:
    return value if type(value) is Promise else Promise(None, value)


def is_promise(value: Value) -> bool:
    return type(value) is Promise


def force(promise: Value) -> Value:
    if type(promise) is not Promise:
        return promise
    while promise.state.pending is not None:
        try:
            _take_state(promise, promise.state.pending())
        except Capture as capture:
            capture.frames.append(resumption(_continue_force, promise))
            raise
    return promise.state.value


def _continue_force(promise: Promise, successor: Value) -> Value:
    _take_state(promise, successor)
    return force(promise)


def _take_state(promise: Promise, successor: Value) -> None:
    state = promise.state
    if state.pending is not None:
        other = as_instance(successor, Promise)
        state.pending, state.value = other.state.pending, other.state.value
        other.state = state
