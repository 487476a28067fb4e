"""Makes it an error for a running data file to store a name that is not defined."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Final, NoReturn

from intopy.data.errors import Unrepresentable, undefined
from intopy.data.instrumentation import GuardingTranslator, NameUse
from intopy.runtime.lua.core.stack import short_source
from intopy.runtime.lua.core.values import (
    Boolean,
    Function,
    Table,
    Userdata,
    Value,
)
from intopy.runtime.lua.core.versions import VERSIONS
from intopy.runtime.lua.interop.bridge import Bridge, Copies
from intopy.runtime.lua.operations.calls import callee, first
from intopy.runtime.lua.streams.system import to_path
from intopy.runtime.lua.tables.raw import raw_get
from intopy.runtime.lua.tables.traversal import raw_pairs
from intopy.runtime.typed_lua.public_errors import LuaDataError
from intopy.syntax.diagnostics import escape_controls
from intopy.syntax.source import Source

_LIBRARIES: Final = [
    "coroutine",
    "debug",
    "math",
    "os",
    "package",
    "string",
    "table",
    *sorted({name for it in VERSIONS.values() for name in it.extra_tables}),
]
_IN_LIBRARY: Final = (
    "this would be lost in Lua's library; begin the file with {0} = {{}}, or give that"
    " with names= (--names)"
)


class UndefinedName(Exception):
    """Not a Lua error, so that no `pcall` in the file can hide it."""


class _Undefined(Userdata):
    """What a local holds in place of an undefined name's nil, until it is used."""

    # Optimised code would read a name with no final underscore as a Lua field.
    __slots__ = ("source_", "use_")

    source_: Source
    use_: NameUse

    def fail_(self, *_: Value) -> NoReturn:
        source = self.source_
        line, column = source.position(self.use_.offset)
        problem = undefined(".".join(self.use_.names))
        raise UndefinedName(
            escape_controls(f"{source.name}:{line}:{column}: {problem}")
        )


class NameChecker:
    """Defines the caller's `names` in a state, and guards each chunk it loads."""

    def __init__(self, bridge: Bridge, names: Mapping[str, object]) -> None:
        self._globals = environment = bridge.state.globals
        self._name_uses: dict[str, NameUse] = {}
        self._undefined_metatable = bridge.state.classes.new_table()
        for event in ("__index", "__newindex", "__call"):
            self._undefined_metatable[event] = _Undefined.fail_  # type: ignore[assignment]
        # The keys that each table has been given, even as nil, by its identity.
        self._assigned: dict[int, tuple[Table, set[object]]] = {}
        # The tables that the file did not make, and what each first held.
        self._provided: dict[int, tuple[Table, dict[Value, Value]]] = {}
        self._names = names
        self._given: dict[str, list[Table]] = {}
        for name, value in names.items():
            copies: Copies = {}
            try:
                environment[name] = bridge.to_lua(value, copies)
            except (OverflowError, ValueError) as error:
                raise LuaDataError(f"names[{name!r}]: {error}") from None
            self._given[name] = [table for _, table in copies.values()]
            for original, table in copies.values():
                self._provide(table)
                if isinstance(original, Mapping):
                    self._keys_of(table).update(map(bridge.to_lua, original))
        for library in (environment, *map(environment.__getitem__, _LIBRARIES)):
            if isinstance(library, Table):
                self._provide(library)
        predefined = self._provided[id(environment)][1].keys() | names.keys()
        self.translator = GuardingTranslator(tuple(sorted(map(str, predefined))))
        bridge.state.instrumenter = self

    def _provide(self, table: Table) -> None:
        self._provided[id(table)] = table, dict(raw_pairs(table))

    def _keys_of(self, table: Table) -> set[object]:
        return self._assigned.setdefault(id(table), (table, set()))[1]

    def start(self, chunk: Function, name: str, text: str) -> Function:
        """Gives its guard to a chunk that `translator` made."""
        shown = name[1:] if name.startswith("@") else short_source(name)
        source = Source(to_path(shown), text, is_bytes=True)
        return callee(first(chunk(lambda *each: self._guard(source, *each))))

    def _guard(self, source: Source, use: Value, value: Value, holder: Value) -> Value:
        if value is not None and not isinstance(value, _Undefined):
            return value
        assert isinstance(use, str)
        name_use = self._name_uses.get(use)
        if name_use is None:
            name_use = self._name_uses[use] = NameUse.decode(use)
        if value is None:
            value = self._nil_at(source, name_use, holder)
        if not isinstance(value, _Undefined) or name_use.action == "carry":
            return value
        return value.fail_() if name_use.action == "store" else None

    def _nil_at(
        self, source: Source, name_use: NameUse, holder: Value
    ) -> _Undefined | None:
        keys = name_use.names if name_use.is_global else name_use.names[1:]
        for key in keys[:-1]:
            holder = raw_get(holder, key) if isinstance(holder, Table) else None
        if not keys or not isinstance(holder, Table):
            return None
        # A field of the file's own table is often absent on purpose.
        if len(name_use.names) > 1 and id(holder) not in self._provided:
            return None
        if name_use.action == "assign":
            self._keys_of(holder).add(keys[-1])
        if self.defines(keys[-1], holder):
            return None
        placeholder = _Undefined(self._undefined_metatable)
        placeholder.source_, placeholder.use_ = source, name_use
        return placeholder

    def defines(self, name: str, holder: Table | None = None) -> bool:
        holder = self._globals if holder is None else holder
        return name in self._keys_of(holder) or (
            holder is self._globals and name in self._names
        )

    def assigned_globals(self) -> list[tuple[Value, Value]]:
        """The globals that the file set, and the tables of `names` that it changed."""
        before = self._provided[id(self._globals)][1]
        assigned = self._keys_of(self._globals)
        pairs = []
        for name, value in raw_pairs(self._globals):
            if name in assigned or before.get(name) is not value:
                pairs.append((name, value))
            elif isinstance(name, str) and name in self._given:
                if any(map(self._changes, self._given[name])):
                    pairs.append((name, value))
            elif name in _LIBRARIES and isinstance(value, Table):
                for key in self._changes(value):
                    item = raw_get(value, key)
                    if isinstance(item, str | int | float | Boolean | Table):
                        raise Unrepresentable(_IN_LIBRARY.format(name), [name, key])
        return pairs

    def _changes(self, table: Table) -> list[Value]:
        before, now = self._provided[id(table)][1], dict(raw_pairs(table))
        return [key for key in before | now if before.get(key) is not now.get(key)]
