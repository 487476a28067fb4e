"""Marking what a state's program can reach, with weak references left out."""

from __future__ import annotations

import builtins
from collections.abc import Callable, Iterable
from gc import get_referents, is_tracked
from sys import modules
from types import CodeType, FrameType, FunctionType, GeneratorType, NoneType
from typing import Any, Final, Literal, NamedTuple, TypeAlias

from intopy.runtime.cpython.code_objects import with_inner_code
from intopy.runtime.cpython.frame_variables import is_function
from intopy.runtime.lua.collector.reachability import (
    is_foreign,
    live_variables,
    own_frames,
    reader_for,
    typed_variables,
)
from intopy.runtime.lua.core.stack import CHUNK_KEY, PORT_KEY
from intopy.runtime.lua.core.state import State, metamethod
from intopy.runtime.lua.core.threads import Thread
from intopy.runtime.lua.core.values import Boolean, Table
from intopy.runtime.lua.tables.raw import own_entries

UNCOLLECTABLE: Final = frozenset({NoneType, Boolean, int, float, str})
# The module that makes Python's functions for Lua's. Each holds the other.
CALL_WRAPPERS: Final = "intopy.runtime.lua.interop.call_wrappers"
_BATCH: Final = 4096

# Whether marking looks inside the instances of a class, or must decide for each.
_Role: TypeAlias = Literal["outside", "inside", "varies"]


class WeakTable(NamedTuple):
    table: Table
    has_weak_keys: bool
    has_weak_values: bool

    def parts(self) -> list[object]:
        """The containers that hold its keys and values."""
        table = self.table
        entries, cursor = own_entries(table), table.cursor_
        inner = () if isinstance(cursor, list) else get_referents(cursor)
        lists = (each for each in inner if type(each) in (list, dict))
        return [table.array_, entries, cursor, *lists]


def weak_tables(tables: Iterable[Table]) -> dict[int, WeakTable]:
    """The tables that are weak at present, by `id`."""
    modes = ((table, metamethod(table, "__mode")) for table in tables)
    return {
        id(table): WeakTable(table, "k" in mode, "v" in mode)
        for table, mode in modes
        if type(mode) is str and ("k" in mode or "v" in mode)
    }


class Marking:
    """A mark phase, which changes no object. `check` is called often, and may raise."""

    def __init__(
        self, state: State, weak: dict[int, WeakTable], check: Callable[[], None]
    ) -> None:
        self.state = state
        self.weak = weak
        self.check = check
        # The `id` of each live object, and of each that must not be looked into.
        self.marked = {id(part) for each in weak.values() for part in each.parts()}
        self.marked.add(id(vars(builtins)))
        # The globals of each generated module that has been met, by identity.
        self.namespaces: dict[int, dict[str, object]] = {}
        # The frames of each live stack that has been read.
        self.stacks: list[list[FrameType]] = []
        # By a key's identity, the values that ephemerons have for it.
        self.awaiting: dict[int, list[object]] = {}
        # A stand-in lives as long as its object, which could always be given another.
        if state.ports is not None:
            self.awaiting = {key: [it] for key, it in state.ports.stand_ins.items()}
        # What typed code holds in variables that may have left Lua's scope.
        self.spent: list[object] = []
        self._roles: dict[type, _Role] = {}
        self._names: dict[int, set[str]] = {}

    def mark(self, roots: Iterable[object]) -> None:
        marked, pending = self.marked, [*roots]
        while pending:
            batch = self.unmarked(pending[-_BATCH:])
            del pending[-_BATCH:]
            marked.update(batch)
            holders = self.entered(batch.values(), pending)
            if self.weak and not self.weak.keys().isdisjoint(batch):
                holders = [each for each in holders if id(each) not in self.weak]
                for key in self.weak.keys() & batch.keys():
                    pending += self._held_strongly(self.weak[key])
            if self.awaiting:
                for key in self.awaiting.keys() & batch.keys():
                    pending += self.awaiting.pop(key)
            for thread in batch.values():
                if isinstance(thread, Thread) and (top := thread.stack_top_()):
                    pending += self.unmarked(self.read_stack(top)).values()
                    self.check()
            pending += filter(is_tracked, get_referents(*holders))
            self.check()

    def read_stack(self, top: FrameType) -> list[object]:
        frames = own_frames(top, self.state)
        self.stacks.append(frames)
        for frame in frames:
            self._note_globals(frame.f_globals)
        ports, values = self.state.ports, list[object]()
        typed = {*filter(is_function, ports.typed_frames(top) if ports else ())}
        for kept, spent in map(typed_variables, typed):
            values += kept
            self.spent += spent
        for frame in frames:
            values += () if frame in typed else live_variables(frame).values()
            if frame.f_code.co_name != "<module>":
                values += self._globals_used(frame.f_code, frame.f_globals)
        return values

    def unmarked(self, objects: list[object]) -> dict[int, object]:
        marked = self.marked
        return {
            key: each
            for key, each in zip(map(id, objects), objects, strict=True)
            if key not in marked and type(each) not in UNCOLLECTABLE
        }

    def entered(self, objects: Iterable[Any], used: list[object]) -> list[object]:
        """The objects to look inside. Their functions' globals go to `used`."""
        roles = self._roles
        holders: list[object] = []
        for each in objects:
            kind = type(each)
            role = roles.get(kind) or roles.setdefault(kind, self._role_of(kind))
            if role == "inside" or role == "varies" and self._enters(each, used):
                holders.append(each)
        return holders

    def _role_of(self, kind: type) -> _Role:
        if kind in (FunctionType, FrameType, GeneratorType, type):
            return "varies"
        is_own = reader_for(kind, self.state) or kind.__module__ == CALL_WRAPPERS
        return "inside" if is_own else "outside"

    def _enters(self, each: Any, used: list[object]) -> bool:
        if type(each) is GeneratorType:
            return not each.gi_running  # Its frame is then read with its stack.
        if type(each) is not FunctionType:
            return not is_foreign(each)
        names = each.__globals__
        if names.get("__name__") == CALL_WRAPPERS:
            return names is not vars(modules[CALL_WRAPPERS])
        if is_foreign(each):
            return False
        if type(names) is dict:
            self._note_globals(names)
        used += self._globals_used(each.__code__, names)
        return True

    def _note_globals(self, names: dict[str, object]) -> None:
        names = getattr(names, "base", names)
        self.marked.add(id(names))
        # Any Python code may read a ported module's variables.
        if CHUNK_KEY in names and PORT_KEY not in names:
            self.namespaces[id(names)] = names

    def _globals_used(self, code: CodeType, names: dict[str, object]) -> list[object]:
        """A readable file's top-level variables live while a function needs them."""
        if CHUNK_KEY not in names:
            return []
        # A function whose upvalue was rebound has an overlay for its globals.
        base: dict[str, object] = getattr(names, "base", names)
        used = [base[name] for name in self._names_in(code) if name in base]
        return used if base is names else [*used, names]

    def _names_in(self, code: CodeType) -> set[str]:
        if id(code) not in self._names:
            names = (name for each in with_inner_code(code) for name in each.co_names)
            self._names[id(code)] = {"_ENV", *names}
        return self._names[id(code)]

    def _held_strongly(self, weak: WeakTable) -> list[object]:
        table = weak.table
        held: list[object] = [type(table), table.meta_, table.watch_]
        if not weak.has_weak_keys:
            held += table.hash_
        elif not weak.has_weak_values:
            held += table.array_
            for key, value in table.hash_.items():
                if type(key) in UNCOLLECTABLE or id(key) in self.marked:
                    held.append(value)
                elif type(value) not in UNCOLLECTABLE:
                    self.awaiting.setdefault(id(key), []).append(value)
        return held
