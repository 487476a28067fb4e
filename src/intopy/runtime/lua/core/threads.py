"""Lua's threads, and which one is running. `coroutines.greenlets` makes them switch."""

from __future__ import annotations

from collections.abc import Callable
from contextvars import ContextVar
from types import FrameType
from typing import TYPE_CHECKING, Final, Literal, TypeAlias

from intopy.runtime.lua.core.exceptions import ForeignError, LuaError
from intopy.runtime.lua.core.values import Coroutine, Function, Results, Table

if TYPE_CHECKING:
    from greenlet import greenlet

Status: TypeAlias = Literal["suspended", "running", "normal", "dead"]

# How deeply Lua lets protected calls, callbacks of the library, and coroutines nest.
MAX_NESTING: Final = 200
NOT_SUSPENDED: Final = "cannot resume non-suspended coroutine"
# Stands for the resumer of a coroutine that has not started.
ANYONE: Final = object()


class Thread(Coroutine):
    """A main thread, and the base class of coroutines."""

    __slots__ = ("thread_state_", "switch", "current_greenlet_")

    switch: Callable[..., Results]
    # Kept here so that `coroutine.resume` can use it without loading greenlet.
    current_greenlet_: Callable[[], object]

    def __init__(self) -> None:
        self.thread_state_ = ThreadState()
        self.current_greenlet_ = object  # Its result is never equal to `awaited`.

    def status(self) -> Status:
        return "running" if running_thread_state().thread() is None else "normal"

    def frame(self) -> FrameType | None:
        """The innermost frame, if the thread has any and is not the running one."""
        return running_thread_state().main_frame()

    def stack_top_(self) -> FrameType | None:
        """As `frame`, but never a frame that an error has ended."""
        return self.frame()

    def has_stack_(self) -> bool:
        return True

    def is_paused_(self) -> bool:
        """Whether only a resume or a close can make its stack run again."""
        return False

    def message_handler_(self) -> object:
        """The handler of the innermost protected call of a paused stack."""
        return None

    def discard_(self) -> None:
        """Frees a paused stack. No Lua code runs."""

    def is_yieldable(self) -> bool:
        return False

    def prepare_(self) -> str:
        """Readies a first resume, or one by a new resumer; or says why it can't be."""
        return NOT_SUSPENDED

    def record_(self, error: ForeignError) -> LuaError:
        """Notes the error that a resume has ended in."""
        raise AssertionError("a main thread is never resumed")

    def failure_(self) -> LuaError | None:
        """The error that ended it, until it is closed."""
        return None

    def close(self) -> LuaError | None:
        """Ends a suspended or dead thread, and gives the error that it ends with."""
        raise AssertionError("a main thread is never suspended or dead")


class ThreadState:
    """What a thread's running code needs. It must not keep the `Thread` alive."""

    __slots__ = (
        "protections",
        "barriers",
        "last_handler",
        "handler_depth",
        "is_overflowing",
        "switch_back",
        "resumer",
        "awaited",
        "environment",
    )

    # Gives control, and what is yielded, to the resumer.
    switch_back: Callable[..., Results]
    resumer: greenlet | None

    def __init__(self) -> None:
        # The protected calls under way.
        self.protections = 0
        # The calls under way that no yield may cross; a main thread is one itself.
        self.barriers = 1
        # The message handler of errors that no protected call catches.
        self.last_handler: Function | None = None
        # The message handlers that are running, and whether one is for an overflow.
        self.handler_depth = 0
        self.is_overflowing = False
        # While it is suspended, its last resumer, or `ANYONE` if it has had none.
        self.awaited: object = None
        # Its own table of globals, if `setfenv` has given it or its maker one.
        self.environment: Table | None = None

    def thread(self) -> Thread | None:
        """The coroutine, or None for a main thread."""
        return None

    def main_frame(self) -> FrameType | None:
        """Where the main thread waits for this one."""
        return None

    def before_closing(self, error: LuaError) -> None:
        """Called when an error is about to close a variable."""


# The main thread of the default state.
DEFAULT_THREAD: Final = Thread()
active_thread_state: Final = ContextVar(
    "active_thread_state", default=DEFAULT_THREAD.thread_state_
)
running_thread_state: Final = active_thread_state.get
