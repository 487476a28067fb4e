"""The Lua functions through which a script calls Python's callables.

Like a call wrapper, a callback has its code specialised for the kinds of value that it
has seen. Callbacks are often made afresh for one call, so in each runtime those of one
`def` share a profile.
"""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache
from sys import _getframe
from types import CellType, CodeType, FrameType, FunctionType, MethodType
from typing import Final
from weakref import ref

from intopy.runtime.cpython.code_objects import code_within
from intopy.runtime.lua.core.bounded_cache import remember
from intopy.runtime.lua.core.stack import makes_builtin
from intopy.runtime.lua.core.state import current_state
from intopy.runtime.lua.core.switching import lasting_change_listeners, restore_state
from intopy.runtime.lua.core.values import Function, Results, Value
from intopy.runtime.lua.interop.errors import to_lua_error
from intopy.runtime.lua.interop.kinds import NAMES, Kind, kind_to_lua, kind_to_python
from intopy.runtime.lua.interop.metered import metered_callback
from intopy.runtime.lua.interop.protocols import Converter
from intopy.runtime.lua.interop.signatures import (
    ABSENT,
    MOST_VALUES,
    UNPROFILED,
    Profile,
    Signature,
    present,
)
from intopy.runtime.lua.interop.wrapper_code import callback_maker_code

# Python ignores spare defaults, so these serve for any code.
_DEFAULTS: Final = (ABSENT,) * MOST_VALUES


def _all_to_python(bridge: Converter, values: tuple[Value, ...]) -> tuple[object, ...]:
    for value in values:
        if type(value) is not int and not (
            type(value) is float and bridge.has_integers
        ):
            return tuple(map(bridge.to_python, values))
    return values


def _from_tuple(bridge: Converter, results: tuple[object, ...]) -> Results:
    if bridge.unpacks_tuples:
        return bridge.all_to_lua(results)
    return bridge.to_lua(results)


_NAMES: Final = NAMES | {
    "__name__": __name__,
    "ABSENT": ABSENT,
    "all_to_python": _all_to_python,
    "current_state": current_state,
    "from_tuple": _from_tuple,
    "to_lua_error": to_lua_error,
    "may_lose_state": False,
    "present": present,
    "restore_state": restore_state,
}


def _guard_states() -> None:
    """From now on, each callback checks that it returns to Lua in its own state."""
    _NAMES["may_lose_state"] = True


lasting_change_listeners.append(_guard_states)


@lru_cache(maxsize=512)
def _code(
    arguments: tuple[Signature, ...] = (),
    results: tuple[Signature, ...] = (),
    has_tuples: bool = False,
) -> CodeType:
    maker = callback_maker_code(arguments, results, has_tuples)
    makes_builtin(FunctionType(maker, _NAMES))
    return code_within(maker)


class CallbackProfile(Profile):
    """What the callbacks of one `def` have seen, and the code for that."""

    __slots__ = ("code", "arguments", "results", "has_tuples")

    def __init__(self) -> None:
        super().__init__()
        self.code = _code()
        self.arguments: dict[int, Signature] = {}
        self.results: dict[int, Signature] = {}
        self.has_tuples = False

    def record(self, signatures: dict[int, Signature], kinds: list[Kind]) -> None:
        if self.widen(signatures, kinds):
            seen = tuple(self.arguments.values()), tuple(self.results.values())
            # Near the recursion limit, the old code must serve.
            with suppress(RecursionError):
                self.code = _code(*seen, self.has_tuples)


class _Profiler:
    """Converts the values that a callback has no code for, and records their kinds."""

    __slots__ = ("_bridge", "_profile", "callback")

    callback: ref[FunctionType]

    def __init__(self, bridge: Converter, profile: CallbackProfile) -> None:
        self._bridge = bridge
        self._profile = profile

    def arguments(self, values: tuple[Value, ...]) -> tuple[object, ...]:
        bridge, profile = self._bridge, self._profile
        profile.misses += 1
        if profile.misses > UNPROFILED:
            kinds = [kind_to_python(each, bridge) for each in values]
            profile.record(profile.arguments, kinds)
        return _all_to_python(bridge, values)

    def results(self, results: object) -> Results:
        bridge, profile = self._bridge, self._profile
        if type(results) is tuple:
            converted, profile.has_tuples = _from_tuple(bridge, results), True
        else:
            converted = bridge.to_lua(results)
        profile.misses += 1
        if profile.misses > UNPROFILED:
            profile.record(profile.results, [kind_to_lua(results, bridge)])
        running = self.callback()
        is_stale = running is not None and running.__code__ is not profile.code
        # A traceback names a function by its code, so no call may be under way.
        if running and is_stale and not self._runs_below(_getframe(1)):
            running.__code__ = profile.code
        return converted

    def _runs_below(self, top: FrameType) -> bool:
        frame = top.f_back
        while frame is not None:
            if frame.f_code is top.f_code and frame.f_locals["profiler"] is self:
                return True
            frame = frame.f_back
        return False


def callback(bridge: Converter, target: Callable[..., object]) -> Function:
    plain = target.__func__ if type(target) is MethodType else target
    origin = plain.__code__ if type(plain) is FunctionType else type(plain)
    # If another object comes to have this `id`, only speed suffers.
    known, key = bridge.callback_profiles, id(origin)
    profile = known.get(key) or remember(known, key, CallbackProfile())
    profiler = _Profiler(bridge, profile)
    cells = CellType(bridge), CellType(target), CellType(profiler)
    made = FunctionType(profile.code, _NAMES, None, _DEFAULTS, cells)
    profiler.callback = ref(made)
    bridge.state.interop_functions.add(made)
    made.__dict__["in_python_"] = target
    meter = bridge.state.meter
    if meter is None:
        return made
    metered = metered_callback(bridge, meter, made)
    bridge.state.interop_functions.add(metered)
    return metered
