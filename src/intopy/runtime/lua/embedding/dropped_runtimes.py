"""Closing the runtimes that their hosts have dropped.

Python can't free a state that has a suspended coroutine, and would run no `__gc`. So
such a state is kept here until nothing but its own Lua values refers to its bridge.
That is checked when its `LuaRuntime` is freed, and after each full collection.
"""

from __future__ import annotations

import atexit
import builtins
import gc
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from contextvars import copy_context
from functools import partial
from itertools import chain
from sys import getrefcount
from types import (
    AsyncGeneratorType,
    CodeType,
    CoroutineType,
    FrameType,
    FunctionType,
    GeneratorType,
    ModuleType,
)
from typing import Any, Final
from weakref import ReferenceType, ref

from intopy.runtime.cpython.finalizers import FullCollections, when_freed
from intopy.runtime.cpython.threads import PLAIN_LINES_ARE_ATOMIC
from intopy.runtime.lua.collector.pacing import finalize_all
from intopy.runtime.lua.core.stack import CHUNK_KEY
from intopy.runtime.lua.core.state import State, current_state
from intopy.runtime.lua.core.values import Coroutine, Table
from intopy.runtime.lua.interop.bridge import Bridge
from intopy.runtime.lua.interop.call_wrappers import lua_function_of
from intopy.runtime.lua.interop.python_objects import PythonObject
from intopy.runtime.pausing import collector_paused
from intopy.runtime.typed_lua.public_errors import LuaError

# A search leaves these alone: they are Lua's, or shared, or have frames.
_NOT_SEARCHED: Final = (
    *(Table, State, Coroutine, type, ModuleType, CodeType),
    *(FrameType, GeneratorType, CoroutineType, AsyncGeneratorType),
)
# How many objects a search may meet. Any that it doesn't are taken to be in use.
_LEAST_BUDGET: Final = 50_000
_BUDGET_PER_RUNTIME: Final = 1000
_FEW_RUNTIMES: Final = 64

# The bridges that need closing, by identity.
_kept: Final[dict[int, Bridge]] = {}
# When this many are kept, all are checked.
_next_check_at = _FEW_RUNTIMES


def close_when_dropped(bridge: Bridge) -> object:
    """Gives an object that the runtime must hold, and drop after its bridge."""
    if len(_kept) >= _next_check_at:
        _close_all_abandoned()
    bridge.state.needs_closing = partial(_keep, ref(bridge))
    return when_freed(partial(_close_abandoned, [id(bridge)], is_thorough=False))


def _keep(weak: ReferenceType[Bridge]) -> None:
    if (bridge := weak()) is not None:
        _kept[id(bridge)] = bridge
        _collections.await_next()
        bridge.state.needs_closing = int


@atexit.register
def _close_all_abandoned() -> None:
    global _next_check_at
    _next_check_at = 2 * len(_kept) + _FEW_RUNTIMES  # Finalizers may make runtimes.
    if _kept:
        _collections.await_next()
    _close_abandoned([*_kept], is_thorough=PLAIN_LINES_ARE_ATOMIC)
    _next_check_at = 2 * len(_kept) + _FEW_RUNTIMES


_collections: Final = FullCollections(_close_all_abandoned)


def _close_abandoned(keys: list[int], is_thorough: bool) -> None:
    keys = _abandoned(keys, is_thorough)
    if not PLAIN_LINES_ARE_ATOMIC:
        # Another thread may have traded one reference for another during the count.
        keys = _abandoned(keys, is_thorough)
    for key in keys:
        if (bridge := _kept.pop(key, None)) is not None:
            try:
                _close(bridge)
            except BaseException:
                _kept[key] = bridge
                raise


def _close(bridge: Bridge) -> None:
    """Runs its finalizers. It still works afterwards, for a host's `__del__`."""
    # A limit may end the finalizers, and there is nobody to tell.
    with suppress(LuaError):
        # Python may collect in the middle of changing the current context, which a
        # second change would then corrupt.
        copy_context().run(bridge.enter, _close_running)


def _close_running() -> None:
    state = current_state()
    try:
        finalize_all()
    finally:
        for thread in state.coroutines:
            thread.discard_()


def _abandoned(keys: list[int], is_thorough: bool) -> list[int]:
    """Only a thorough search looks into the host's objects that Lua holds."""
    keys = [key for key in keys if (it := _kept.get(key)) and it.lock.owner <= 0]
    it = None
    if not keys:
        return []
    with collector_paused():
        search = _Search(keys, is_thorough)
        return search.unreached()


class _Search:
    """Finds unreachable bridges by trial deletion: an object with more references than
    the searched objects hold is in use, and so is all that it refers to.
    """

    def __init__(self, keys: list[int], is_thorough: bool) -> None:
        self._objects: dict[int, object] = {}
        # For each bridge, the objects that only its state holds, however it does so.
        self._lua_sides: dict[int, list[int]] = {}
        pending: list[object] = []
        for bridge in filter(None, map(_kept.get, keys)):
            lua_side = [*_lua_side_of(bridge)]
            self._lua_sides[id(bridge)] = [*map(id, lua_side)]
            pending += (bridge, *lua_side)
        budget = _LEAST_BUDGET + _BUDGET_PER_RUNTIME * len(keys) + 16 * len(pending)
        excluded = {id(vars(builtins))}
        for each in pending:
            if id(each) in self._objects or id(each) in excluded:
                continue
            if len(self._objects) < budget and self._may_enter(
                each, is_thorough, excluded
            ):
                self._objects[id(each)] = each
                pending += filter(gc.is_tracked, gc.get_referents(each)[:budget])

    def _may_enter(self, each: object, is_thorough: bool, excluded: set[int]) -> bool:
        kind = type(each)
        if issubclass(kind, _NOT_SEARCHED) or hasattr(kind, "gr_frame"):
            return False
        if kind is Bridge:
            return id(each) in self._lua_sides
        if type(each) is FunctionType:
            if (function := lua_function_of(None, each)) is not None:
                excluded.add(id(function))
                return True
            excluded.add(id(each.__globals__))
            module = each.__globals__.get("__name__")
            if CHUNK_KEY in each.__globals__:
                return False
        elif kind is PythonObject:
            return is_thorough
        else:
            module = kind.__module__
        return is_thorough or str(module).startswith(
            ("intopy.", "builtins", "functools")
        )

    def unreached(self) -> list[int]:
        objects = self._objects
        # A dummy object measures how many references this method itself adds.
        objects[0] = []
        # One C call does all the reading, so no other thread can run in between.
        readings: list[Any] = [
            *chain(
                map(gc.get_referents, objects.values()),
                map(getrefcount, objects.values()),
            )
        ]
        count = len(objects)
        edges = dict(zip(objects, ([*map(id, it)] for it in readings), strict=False))
        seen = Counter(chain.from_iterable(edges.values()))
        # The lists that were read hold each reference a second time.
        left = {
            key: total - readings[-1] - 2 * seen[key] - (key in self._lua_sides)
            for key, total in zip(objects, readings[count:], strict=True)
        }
        for key, lua_side in self._lua_sides.items():
            edges[key] += lua_side
            left.update(dict.fromkeys(lua_side, 0))
        pending = [key for key, number in left.items() if number]
        while pending:
            pending += edges.pop(pending.pop(), ())
        return [key for key in self._lua_sides if key in edges]


def _lua_side_of(bridge: Bridge) -> Iterable[object]:
    """The Python objects that a state holds: callbacks, wrapped objects, and the
    attributes of functions that have been given to Python.
    """
    yield from bridge.objects.wrappers()
    for made in bridge.state.interop_functions:
        function = lua_function_of(bridge, made)
        yield made if function is None else vars(function)
