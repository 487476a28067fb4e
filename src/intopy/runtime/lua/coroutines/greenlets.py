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
    LuaError,
    Unwinding,
    as_lua_error,
    message_handler,
    throw,
)
from intopy.runtime.lua.core.stack import makes_builtin, where
from intopy.runtime.lua.core.state import current_state
from intopy.runtime.lua.core.threads import (
    ANYONE,
    MAX_NESTING,
    Status,
    Strand,
    Thread,
    active_strand,
    running_strand,
)
from intopy.runtime.lua.core.values import Function, Results, Value
from intopy.runtime.lua.coroutines.pool import Cancel, acquire_worker

_OF_ANOTHER_THREAD: Final = (
    "cannot resume a coroutine that another Python thread started"
)


class _Closing(Unwinding, Cancel):
    """Unwinds a coroutine for `coroutine.close`."""


class CoroutineStrand(Strand):
    """A coroutine's stack. Its own frames refer to it, so `GreenletThread` frees it."""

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
        Strand.__init__(self)
        self.barriers = 0
        self.awaited = ANYONE
        self.owner: Callable[[], GreenletThread | None] = ref(owner)
        self.body: Function | None = body
        # None before it starts, and None or dead once it has ended.
        self.greenlet: greenlet | None = None
        self.resumer = None
        self.depth = 0
        self.defers_closing = defers_closing
        # What it died of, until it is closed.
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

    def nest_under(self, outer: Strand) -> str:
        """Makes the running strand its resumer, or gives the reason why it can't."""
        depth = outer.depth + 1 if type(outer) is CoroutineStrand else 1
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
            stack.gr_context = None  # It leads back to the strand.
        self.greenlet = self.awaited = None


def _runs_a_coroutine(candidate: greenlet) -> bool:
    context = candidate.gr_context
    return context is not None and isinstance(
        context.get(active_strand), CoroutineStrand
    )


def _take_body() -> Function:
    strand = active_strand.get()
    assert type(strand) is CoroutineStrand and strand.body is not None
    body, strand.body = strand.body, None
    return body


def _leave_body() -> None:
    strand = active_strand.get()
    assert type(strand) is CoroutineStrand
    strand.greenlet = None


class GreenletThread(Thread):
    """The coroutine that Lua code holds."""

    # `__del__` is a slot that holds a C callable, such as `int` for none. One written
    # in Python would swallow an interrupt.
    __slots__ = ("__del__",)

    strand_: CoroutineStrand

    def __init__(self, function: Function, defers_closing: bool = True) -> None:
        self.__del__: Callable[[], object] = int
        collector = (state := current_state()).collector or collector_of(state)
        if len(state.coroutines) >= collector.crowd:
            collector.thin_out()
        self.strand_ = CoroutineStrand(self, function, defers_closing)
        self.current_greenlet_ = getcurrent

    def status(self) -> Status:
        strand = self.strand_
        if strand.awaited is not None:
            return "suspended"
        if not strand.greenlet or strand.error is not None:
            return "dead"
        return "running" if running_strand() is strand else "normal"

    def stack_top_(self) -> FrameType | None:
        # An error may have cut `__init__` short.
        strand = getattr(self, "strand_", None)
        if strand is None or strand.greenlet is None:
            return None
        frame: FrameType | None = strand.greenlet.gr_frame
        # While it waits for another state, its innermost frames are that state's.
        context = frame and strand.greenlet.gr_context
        return frame if context and context.get(active_strand) is strand else None

    def has_stack_(self) -> bool:
        return bool(self.strand_.greenlet)

    def is_paused_(self) -> bool:
        return self.strand_.awaited is not None or self.strand_.error is not None

    def message_handler_(self) -> object:
        stack = self.strand_.greenlet
        return stack and stack.gr_context and stack.gr_context.get(message_handler)

    def discard_(self) -> None:
        self.__del__, queue_it = int, self.__del__
        queue_it()
        free_dropped()

    def frame(self) -> FrameType | None:
        strand = self.strand_
        if strand.error is None:
            return self.stack_top_()
        entry = strand.error.__traceback__
        while entry is not None and entry.tb_next is not None:
            entry = entry.tb_next
        return None if entry is None else entry.tb_frame

    def is_yieldable(self) -> bool:
        return not self.strand_.barriers

    @makes_builtin
    def wrapped(self) -> Function:
        """What `coroutine.wrap` gives."""
        strand = self.strand_

        def resume_wrapped(*arguments: Value) -> Results:
            if strand.awaited is not getcurrent() and (problem := self.prepare_()):
                raise throw(where(1) + problem)
            strand.awaited = None
            try:
                return self.switch(*arguments)
            except MemoryError:
                raise
            except (LuaError, RecursionError) as error:
                value = self.record_(error).value
            strand.error = None
            raise throw(where(1) + value if type(value) is str else value)

        return resume_wrapped

    def failure_(self) -> LuaError | None:
        return self.strand_.error

    def close(self) -> LuaError | None:
        strand = self.strand_
        closing = _Closing()
        closing.error = strand.error
        if strand.greenlet:
            if problem := strand.nest_under(running_strand()):
                raise throw(where(1) + problem)
            strand.defers_closing = False
            strand.awaited = strand.error = None
            strand.barriers += 1
            with suppress(_Closing):
                strand.greenlet.throw(closing)
            strand.barriers -= 1
        strand.awaited = strand.error = strand.body = None
        return closing.error

    def prepare_(self) -> str:
        strand = self.strand_
        if (
            strand.awaited is not None
            and strand.greenlet is not None
            and not strand.greenlet
        ):
            return _OF_ANOTHER_THREAD  # which has ended
        if strand.awaited is None:
            kind = "dead" if self.status() == "dead" else "non-suspended"
            return f"cannot resume {kind} coroutine"
        outer = running_strand()
        if problem := strand.nest_under(outer):
            return problem
        if strand.greenlet is None:
            self.register_()
            stack = acquire_worker(_take_body, _leave_body)
            # The copy carries the state, and a Python host's own variables.
            stack.gr_context = context = copy_context()
            if message_handler.get() is not None:
                context.run(message_handler.set, None)
            context.run(active_strand.set, strand)
            strand.greenlet, self.switch = stack, stack.switch
        return ""

    def register_(self) -> None:
        state, strand, queue = current_state(), self.strand_, queues.dropped
        if queue:
            free_dropped()
        self.__del__ = partial(queue.append, strand)
        state.needs_closing()
        state.coroutines.add(self)

    def record_(self, error: LuaError | RecursionError | MemoryError) -> LuaError:
        self.strand_.error = failure = as_lua_error(error, use_handler=False)
        if (stack := self.strand_.greenlet) is not None and not stack:
            stack.gr_context = None  # It refers to the error, which makes a cycle.
            self.__del__ = int
        # Without the resumer's frame, which would keep this thread alive.
        entry = error.__traceback__
        return failure.with_traceback(None if entry is None else entry.tb_next)
