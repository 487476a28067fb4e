"""The Python objects that a state keeps alive, found by reading alone.

A walk stays among the runtime's own objects. It enters nothing of the host's, and so
nothing of another state's. It can't see a value that only the host holds, an
operand that waits on the value stack of a frame, or the subject of a search by `re`.
"""

from __future__ import annotations

import builtins
from collections.abc import Callable, Iterable, Iterator
from contextvars import Token
from functools import partial
from gc import get_referents
from itertools import chain
from types import (
    CellType,
    CodeType,
    FrameType,
    FunctionType,
    GeneratorType,
    MethodType,
    NoneType,
    TracebackType,
)
from typing import Any, Final, TypeAlias

from intopy.runtime.cpython.frame_variables import (
    is_function,
    lasting_names,
    variables_of,
)
from intopy.runtime.lua.core.stack import CHUNK_KEY, OUTLINE_KEY, STATE_KEY
from intopy.runtime.lua.core.state import State
from intopy.runtime.lua.core.threads import Thread, running_thread_state
from intopy.runtime.lua.core.values import Boolean, NativeRecord, Table

# Gives what an object refers to.
Reader: TypeAlias = Callable[[Any], Iterable[object]]

_SMALL: Final = (NoneType, bool, Boolean, int, float)
_LEAVES: Final = (str, bytes, bytearray, int, float, range)
# What the runtime builds its own objects from, besides lists, tuples and dicts.
_PARTS: Final[tuple[type, ...]] = (
    *(set, CellType, GeneratorType, MethodType, partial, map, staticmethod, Token),
    *(type(iter([])), type(iter(int, 0))),
)
_BITS: Final = [1 << place for place in range(256)]


def reachable(
    state: State, found: Iterable[object], live_only: bool = False
) -> Iterator[object]:
    """Each object once, from some roots. No Lua code may run meanwhile.

    With `live_only`, it leaves out the dead variables that Python's frames still hold.
    """
    # A set of addresses would take as much memory as the objects themselves. This has
    # a bit for each 16 bytes of a page.
    marks: dict[int, int] = {}
    readers: dict[type, Reader | None] = {}
    if live_only:
        readers[FrameType] = lambda frame: live_variables(frame).values()
    pending: list[object] = []
    while True:
        for each in found:
            address = id(each)
            page, bit = address >> 12, _BITS[address >> 4 & 255]
            if (marked := marks.get(page, 0)) & bit:
                continue
            marks[page] = marked | bit
            if (kind := type(each)) in _LEAVES:
                yield each
                continue
            if kind not in readers:
                readers[kind] = reader_for(kind, state)
            if readers[kind] is not None and not is_foreign(each):
                pending.append(each)
        if not pending:
            return
        yield (holder := pending.pop())
        read = readers[type(holder)]
        assert read is not None
        found = read(holder)


def roots(state: State, top: FrameType) -> list[object]:
    """For the state that is running on this thread. `top` is the first frame read."""
    running = running_thread_state().thread()
    return [*vars(state).values(), running, *own_frames(top, state)]


def reader_for(kind: type, state: State) -> Reader | None:
    """None if the objects of a class hold nothing that is the state's."""
    if kind is list or kind is tuple:
        return iter
    if kind is dict:
        return _entries
    if kind is FunctionType:
        return lambda it: (it.__closure__, it.__code__, _namespace(it.__globals__))
    if kind is CodeType:
        return lambda code: (code.co_consts, code.co_names, code.co_linetable)
    if kind is FrameType:
        return _variables
    if kind is TracebackType:
        return lambda entry: (entry.tb_next, entry.tb_frame)
    if issubclass(kind, Thread):
        return lambda it: (*get_referents(it), *own_frames(waiting_frame(it), state))
    if kind is type or kind in _PARTS or issubclass(kind, (Table, NativeRecord)):
        return get_referents
    if state.ports is not None and state.ports.owns(kind):
        return get_referents
    # From Python 3.15 a greenlet shows its frames, with references that they don't own.
    is_closed = kind is State or hasattr(kind, "gr_frame")
    return get_referents if _is_own(kind.__module__) and not is_closed else None


def waiting_frame(thread: Thread) -> FrameType | None:
    # A collection may start while a coroutine is being made.
    return thread.frame() if hasattr(thread, "thread_state_") else None


def own_frames(frame: FrameType | None, state: State) -> list[FrameType]:
    """The frames of a stack that belong to a state, which the innermost must."""
    frames: list[FrameType] = []
    # The library's frames belong to the code that called them.
    library: list[FrameType] = []
    is_inside = True
    while frame is not None:
        names = frame.f_globals
        if CHUNK_KEY in names:
            owner = names.get(STATE_KEY)
            is_inside = state.trusts_code() if owner is None else owner == id(state)
            frames += (*library, frame) if is_inside else ()
            library = []
        elif not _is_own(names.get("__name__")):
            frames += library if is_inside else ()
            library, is_inside = [], False
        else:
            library.append(frame)
        frame = frame.f_back
    return frames + library if is_inside else frames


def _is_own(module: object) -> bool:
    """Whether it is a module of the runtime's that handles none of Python's values."""
    return (
        type(module) is str
        and module.startswith("intopy.runtime.lua.")
        and not module.startswith("intopy.runtime.lua.interop.")
    )


def is_foreign(each: object) -> bool:
    """Whether a function, frame, class or dict is the host's, or every state's."""
    if type(each) is FunctionType:
        names = each.__globals__
        return CHUNK_KEY not in names and not (
            each.__closure__
            and (OUTLINE_KEY in names or _is_own(names.get("__name__")))
        )
    if type(each) is FrameType:
        names = each.f_globals
        return CHUNK_KEY not in names and not _is_own(names.get("__name__"))
    if type(each) is type:
        return each is Table or not issubclass(each, Table)
    return each is builtins.__dict__


def _namespace(names: dict[str, object]) -> object:
    return names if CHUNK_KEY in names else None


def _entries(entries: dict[object, object]) -> Iterable[object]:
    # `get_referents` leaves out keys that are strings.
    return chain.from_iterable(map(tuple, (entries, entries.values())))


def _variables(frame: FrameType) -> Iterable[object]:
    return *variables_of(frame).values(), frame.f_code, _namespace(frame.f_globals)


def live_variables(frame: FrameType) -> dict[str, object]:
    """The variables that are in Lua's scope, or that the code will read again.

    Python keeps the others too, until they are assigned or their function ends.
    """
    code, chunk = frame.f_code, frame.f_globals.get(CHUNK_KEY)
    variables = variables_of(frame) if is_function(frame) else frame.f_globals
    if chunk is None:
        return variables
    names = chunk.sites.names_in_scope(chunk.sites.site(code, frame.f_lasti))
    if names is None:
        return variables
    names = {_stem(name) for name in (*names, *lasting_names(code), "_ENV")}
    return {
        name: value
        for name, value in variables.items()
        if _stem(name) in names or type(value) in _SMALL or _is_read_again(frame, name)
    }


def typed_variables(frame: FrameType) -> tuple[list[object], list[object]]:
    """A port's function's values: those that Lua keeps, and those that it may not."""
    kept = lasting_names(frame.f_code)
    groups = list[object](), list[object]()
    for name, value in variables_of(frame).items():
        groups[not (name in kept or _is_read_again(frame, name))].append(value)
    return groups


def _stem(name: str) -> str:
    """Readable code renames a variable that it never reads, to `_name`."""
    return name.partition("_unused")[0].strip("_")


def _is_read_again(frame: FrameType, name: str) -> bool:
    from intopy.runtime.cpython.liveness import flow_of

    return flow_of(frame.f_code).is_live(name, frame.f_lasti)


def stack_tops(state: State, top: FrameType) -> Iterator[FrameType]:
    """The innermost frame of each stack of a state. `top` is the running one's."""
    yield top
    threads = (state.main_thread, *state.coroutines)
    yield from filter(None, (thread.stack_top_() for thread in threads))
