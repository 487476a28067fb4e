"""The table of globals that each function has of its own, in versions without `_ENV`.

It is the default of a keyword parameter, as in `def f(x=None, *_, _ENV=_ENV)`. So a
closure starts with its maker's, and each call reads the latest. A call under way
has its own copy, which a change must reach too.
"""

from __future__ import annotations

from collections.abc import Iterator
from sys import _getframe
from types import FrameType, FunctionType
from typing import Final

from intopy.runtime.cpython.frame_functions import exact_function_of, runs
from intopy.runtime.cpython.frame_variables import (
    frames_from,
    is_function,
    set_variable,
    variables_of,
)
from intopy.runtime.lua.collector.reachability import reachable, roots, stack_tops
from intopy.runtime.lua.core.stack import ENVIRONMENT, MAIN_KEY, SHARED_KEY
from intopy.runtime.lua.core.state import charge, current_state
from intopy.runtime.lua.core.values import Table, Value
from intopy.runtime.lua.upvalues.function_wrappers import innermost

# Under limits, the price of a search of the heap for a frame's function.
_STEPS_OF_A_SEARCH: Final = 1000
_FRAMES_PER_STEP: Final = 8


def environment_of(subject: Value | FrameType) -> Table | None:
    """That of a function or of a call, or None if it was not written in Lua."""
    if isinstance(subject, FrameType):
        names = variables_of(subject) if is_function(subject) else subject.f_globals
    elif type(function := innermost(subject)) is FunctionType:
        names = function.__kwdefaults__ or {}
    else:
        return None
    found = names.get(ENVIRONMENT)
    return found if isinstance(found, Table) else None


def set_environment(subject: Value, table: Table) -> bool:
    """Tells whether the function has one to set."""
    function, old = innermost(subject), environment_of(subject)
    if old is None or type(function) is not FunctionType:
        return False
    if table is not old:
        function.__globals__.pop(SHARED_KEY, None)
        for frame in _calls_of(function):
            set_variable(frame, ENVIRONMENT, table)
        assert function.__kwdefaults__ is not None
        function.__kwdefaults__[ENVIRONMENT] = table
    return True


def set_running_environment(frame: FrameType, table: Table) -> FunctionType | None:
    """Sets that of a call and of its function, which it gives."""
    frame.f_globals.pop(SHARED_KEY, None)
    function = _running_function(frame)
    set_environment(function, table)
    if is_function(frame):
        set_variable(frame, ENVIRONMENT, table)
    else:
        frame.f_globals[ENVIRONMENT] = table
    return function


def _running_function(frame: FrameType) -> FunctionType | None:
    reference = frame.f_globals.get(MAIN_KEY)
    main: FunctionType | None = reference and reference()
    if not is_function(frame) or (main is not None and main.__code__ is frame.f_code):
        return main
    charge(_STEPS_OF_A_SEARCH)
    state = current_state()
    return exact_function_of(frame, lambda: reachable(state, roots(state, frame)))


def _calls_of(function: FunctionType) -> Iterator[FrameType]:
    for top in stack_tops(current_state(), _getframe()):
        frames = frames_from(top)
        charge(1 + len(frames) // _FRAMES_PER_STEP)
        for frame in frames:
            if frame.f_code is function.__code__ and runs(frame, function):
                yield frame
