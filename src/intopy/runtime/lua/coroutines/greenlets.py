"""Coroutines as greenlets. This module is loaded when the first one is created."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from contextvars import copy_context
from functools import partial
from types import FrameType
from typing import Final
from weakref import ref

from greenlet import getcurrent, greenlet

from intopy.runtime.lua.collector.discarding import free_dropped, queues
from intopy.runtime.lua.collector.pacing import collector_of
from intopy.runtime.lua.core.errors import (
    FOREIGN_ERRORS,
    LuaError,
    Unwinding,
    as_lua_error,
    message_handler,
    throw,
    why_not_resumed,
)
from intopy.runtime.lua.core.exceptions import ForeignError
from intopy.runtime.lua.core.stack import makes_builtin, where
from intopy.runtime.lua.core.state import current_state
from intopy.runtime.lua.core.threads import (
    ANYONE,
    MAX_NESTING,
    Status,
    Thread,
    ThreadState,
    active_thread_state,
    running_thread_state,
)
from intopy.runtime.lua.core.values import Function, Results, Value
from intopy.runtime.lua.coroutines.pool import Cancel, acquire_worker
from intopy.runtime.lua.operations.arguments import check_string

_OF_ANOTHER_THREAD: Final = (
    "cannot resume a coroutine that another Python thread started"
)


class _Closing(Unwinding, Cancel):
    """Unwinds a coroutine for `coroutine.close`."""


class CoroutineState(ThreadState):
    """A coroutine's stack. It is in a cycle, so `GreenletThread` has to free it."""

    __slots__ = (
        "owner",
        "body",
        "greenlet",
        "depth",
        "defers_closing",
        "error",
    )

    def __init__(
        self, owner: GreenletThread, body: Function, defers_closing: bool
    ) -> None:
        ThreadState.__init__(self)
        self.barriers = 0
        self.environment = running_thread_state().environment
        self.awaited = ANYONE
        self.owner: Callable[[], GreenletThread | None] = ref(owner)
        self.body: Function | None = body
        # None before it starts, and None or dead once it has ended.
        self.greenlet: greenlet | None = None
        self.resumer = None
        self.depth = 0
        self.defers_closing = defers_closing
        # The error that ended it, until it is closed.
        self.error: LuaError | None = None

    def thread(self) -> Thread | None:
        return self.owner()

    def main_frame(self) -> FrameType | None:
        waiting = getcurrent()
        while waiting.parent is not None and _runs_a_coroutine(waiting):
            waiting = waiting.parent
        return waiting.gr_frame

    def before_closing(self, error: LuaError) -> None:
        """A coroutine that fails keeps its variables open until it is closed."""
        if self.defers_closing and not self.protections and self.resumer is not None:
            self.defers_closing = False
            self.resumer.throw(LuaError, error, error.__traceback__)

    def nest_under(self, outer: ThreadState) -> str:
        """Makes the running thread its resumer, or gives the reason why it can't."""
        depth = outer.depth + 1 if type(outer) is CoroutineState else 1
        if depth >= MAX_NESTING:
            return "C stack overflow"
        try:
            self.attach()
        except ValueError:
            return _OF_ANOTHER_THREAD
        self.depth = depth
        return ""

    def attach(self) -> None:
        """Makes the running greenlet the one that it yields and returns to."""
        resumer = getcurrent()
        if self.greenlet is not None and self.greenlet.parent is not resumer:
            self.greenlet.parent = resumer
        self.resumer = resumer
        self.switch_back = resumer.switch

    def unwind(self) -> None:
        stack = self.greenlet
        if stack:
            # `attach` fails if the running greenlet is a host's, and descends from this
            # one.
            with suppress(ValueError, Cancel):
                self.attach()
                stack.throw(Cancel)
        elif stack is not None:
            stack.gr_context = None  # It leads back to the thread state.
        self.greenlet = self.awaited = None


def _runs_a_coroutine(candidate: greenlet) -> bool:
    context = candidate.gr_context
    return context is not None and isinstance(
        context.get(active_thread_state), CoroutineState
    )


def _take_body() -> Function:
    thread_state = active_thread_state.get()
    assert type(thread_state) is CoroutineState and thread_state.body is not None
    body, thread_state.body = thread_state.body, None
    return body


def _leave_body() -> None:
    thread_state = active_thread_state.get()
    assert type(thread_state) is CoroutineState
    thread_state.greenlet = None


class GreenletThread(Thread):
    """The coroutine that Lua code holds."""

    # `__del__` is a slot that holds a C callable, such as `int` for none. One written
    # in Python would swallow an interrupt.
    __slots__ = ("__del__",)

    thread_state_: CoroutineState

    def __init__(self, function: Function, defers_closing: bool = True) -> None:
        self.__del__: Callable[[], object] = int
        collector = collector_of(state := current_state())
        if len(state.coroutines) >= collector.coroutine_threshold:
            collector.collect_coroutines()
        self.thread_state_ = CoroutineState(self, function, defers_closing)
        self.current_greenlet_ = getcurrent

    def status(self) -> Status:
        thread_state = self.thread_state_
        if thread_state.awaited is not None:
            return "suspended"
        if not thread_state.greenlet or thread_state.error is not None:
            return "dead"
        return "running" if running_thread_state() is thread_state else "normal"

    def stack_top_(self) -> FrameType | None:
        # An error may have cut `__init__` short.
        thread_state = getattr(self, "thread_state_", None)
        if thread_state is None or thread_state.greenlet is None:
            return None
        frame: FrameType | None = thread_state.greenlet.gr_frame
        # While it waits for another state, its innermost frames are that state's.
        context = frame and thread_state.greenlet.gr_context
        return (
            frame
            if context and context.get(active_thread_state) is thread_state
            else None
        )

    def has_stack_(self) -> bool:
        return bool(self.thread_state_.greenlet)

    def is_paused_(self) -> bool:
        return (
            self.thread_state_.awaited is not None
            or self.thread_state_.error is not None
        )

    def message_handler_(self) -> object:
        stack = self.thread_state_.greenlet
        return stack and stack.gr_context and stack.gr_context.get(message_handler)

    def discard_(self) -> None:
        self.__del__, queue_it = int, self.__del__
        queue_it()
        free_dropped()

    def frame(self) -> FrameType | None:
        thread_state = self.thread_state_
        if thread_state.error is None:
            return self.stack_top_()
        entry = thread_state.error.__traceback__
        while entry is not None and entry.tb_next is not None:
            entry = entry.tb_next
        return None if entry is None else entry.tb_frame

    def is_yieldable(self) -> bool:
        return not self.thread_state_.barriers

    @makes_builtin
    def wrapped(self) -> Function:
        """What `coroutine.wrap` gives."""
        thread_state = self.thread_state_

        def resume_wrapped(*arguments: Value) -> Results:
            if thread_state.awaited is not getcurrent() and (
                problem := self.prepare_()
            ):
                raise throw(where(1) + why_not_resumed(self, problem))
            thread_state.awaited = None
            try:
                return self.switch(*arguments)
            except MemoryError:
                raise
            except FOREIGN_ERRORS as error:
                value = self.record_(error).value
            thread_state.error = None
            if (
                isinstance(value, (int, float))
                and current_state().version.asserts_strings
            ):
                value = check_string(value, 1)
            raise throw(where(1) + value if type(value) is str else value)

        return resume_wrapped

    def failure_(self) -> LuaError | None:
        return self.thread_state_.error

    def close(self) -> LuaError | None:
        thread_state = self.thread_state_
        closing = _Closing()
        closing.error = thread_state.error
        if thread_state.greenlet:
            if problem := thread_state.nest_under(running_thread_state()):
                raise throw(where(1) + problem)
            thread_state.defers_closing = False
            thread_state.awaited = thread_state.error = None
            thread_state.barriers += 1
            with suppress(_Closing):
                thread_state.greenlet.throw(closing)
            thread_state.barriers -= 1
        thread_state.awaited = thread_state.error = thread_state.body = None
        return closing.error

    def prepare_(self) -> str:
        thread_state = self.thread_state_
        if (
            thread_state.awaited is not None
            and thread_state.greenlet is not None
            and not thread_state.greenlet
        ):
            return _OF_ANOTHER_THREAD  # That thread has ended, and freed the stack.
        if thread_state.awaited is None:
            is_dead = self.status() == "dead"
            return "cannot resume dead coroutine" if is_dead else super().prepare_()
        outer = running_thread_state()
        if problem := thread_state.nest_under(outer):
            return problem
        if thread_state.greenlet is None:
            self.register_()
            stack = acquire_worker(_take_body, _leave_body)
            # The copy carries the state, and a Python host's own variables.
            stack.gr_context = context = copy_context()
            if message_handler.get() is not None:
                context.run(message_handler.set, None)
            context.run(active_thread_state.set, thread_state)
            thread_state.greenlet, self.switch = stack, stack.switch
        return ""

    def register_(self) -> None:
        state, thread_state, queue = current_state(), self.thread_state_, queues.dropped
        if queue:
            free_dropped()
        self.__del__ = partial(queue.append, thread_state)
        state.needs_closing()
        state.coroutines.add(self)

    def record_(self, error: ForeignError) -> LuaError:
        self.thread_state_.error = failure = as_lua_error(error, use_handler=False)
        if (stack := self.thread_state_.greenlet) is not None and not stack:
            stack.gr_context = None  # It refers to the error, which makes a cycle.
            self.__del__ = int
        # Without the resumer's frame, which would keep this thread alive.
        entry = error.__traceback__
        return failure.with_traceback(None if entry is None else entry.tb_next)
