"""`to_lua` and `expect`."""

from __future__ import annotations

from collections.abc import Callable
from types import FunctionType
from typing import Any, Final, Generic, TypeVar

from intopy.runtime.lua.core import values
from intopy.runtime.lua.core.values import Value
from intopy.runtime.lua.ported import declared as types
from intopy.runtime.lua.ported.border import Border, outward
from intopy.runtime.lua.ported.declared import Declared
from intopy.runtime.lua.ported.registry import PORTS
from intopy.runtime.lua.ported.shortcuts.values import FALSE, TABLE, TRUE, is_shared

T = TypeVar("T")

STAND_IN: Final[Any] = values.StandIn
FUNCTION: Final[Any] = FunctionType
# The classes whose instances may be bare.
CLASSES: Final = PORTS.classes
# What a shortcut gives for a case that it leaves to the runtime.
UNKNOWN: Final[Any] = object()
_STAND_INS: Final = PORTS.stand_ins.references
_OBJECT: Final = types.OBJECT


def to_lua(border: Border, value: object) -> Value:
    return _outward(border, value, _OBJECT)


def _outward(border: Border, value: Any, declared: Declared) -> Value:
    is_same = is_shared(value) or isinstance(value, TABLE)
    converted: Value = value if is_same else outward(border, value, declared)
    return converted


def to_bare(border: Border, value: Any) -> Value:
    """`to_lua`, but an instance may stay bare."""
    same: Value = value
    return same if type(value) in CLASSES else to_lua(border, value)


def from_bare(border: Border, value: Value) -> Value:
    return to_lua(border, value) if type(value) in CLASSES else value


def list_of(value: Any) -> list[Any] | None:
    """The list that a table with no metatable stands for, if there is one."""
    if not (isinstance(value, STAND_IN) and value.meta_ is None):
        return None
    original = value.hash_.original
    return original if type(original) is list else None


class Check:
    """Converts values to one type. It learns which classes have that."""

    def __init__(self, declared: Declared) -> None:
        self.declared: Final = declared
        self.takes_any: Final = declared is types.VALUE or declared is types.RESULTS
        self.takes_nil: Final = type(None) in declared.unchanged
        self.takes_int: Final = int in declared.unchanged
        self.takes_float: Final = float in declared.unchanged
        self.takes_str: Final = str in declared.origins
        self.takes_bool: Final = bool in declared.origins
        self.takes_table: Final = TABLE in declared.origins
        self.classes: Final[set[type]] = set()
        self.containers: Final = {it for it in declared.members if it.arguments}

    def quick(self, border: Border, value: Any) -> Any:
        """The typed value for one that may be bare, or `UNKNOWN`. It never raises."""
        if self.takes_any:
            return from_bare(border, value)
        if value is None:
            is_same = self.takes_nil
        elif type(value) is int:
            is_same = self.takes_int
        elif type(value) is float:
            is_same = self.takes_float
        elif type(value) is str:
            is_same = self.takes_str and value.isascii()
        elif isinstance(value, STAND_IN):
            contents = value.hash_
            original = contents.original
            if type(original) in self.classes:
                # Lua code may have made it, and not yet given it all its fields.
                return UNKNOWN if contents.is_unchecked is True else original
            return original if contents.declared in self.containers else UNKNOWN
        elif type(value) in self.classes:
            return value
        elif value is TRUE or value is FALSE:
            return value is TRUE if self.takes_bool else UNKNOWN
        else:
            is_same = self.takes_table and isinstance(value, TABLE)
        return value if is_same else UNKNOWN

    def learn(self, typed: object) -> None:
        """Notes whether the class of an instance has this type."""
        kind = type(typed)
        is_listed = not self.declared.origins.keys().isdisjoint(kind.__mro__)
        if is_listed and kind in CLASSES and not self.takes_table:
            self.classes.add(kind)


class Site(Generic[T]):
    """A place that names a type. It works that out once, when it is first reached."""

    def __init__(self, border: Border, annotation: Callable[[], Any]) -> None:
        self._border: Final = border
        self._annotation: Final = annotation
        self._check: Check | None = None
        # A loop often passes the same object, or expects the same kind of function.
        self._last_stand_in: Callable[[], Any] | None = None
        self._last_signature: object = UNKNOWN

    def check(self) -> Check:
        if self._check is None:
            self._check = Check(types.declared_by(self._annotation()))
        return self._check

    def to_lua(self, value: object) -> Value:
        declared = self.check().declared
        found: Any = None if self._last_stand_in is None else self._last_stand_in()
        if not (isinstance(found, STAND_IN) and found.hash_.original is value):
            found = _outward(self._border, value, declared)
            self._last_stand_in = _STAND_INS.get(id(value))
        converted: Value = found
        return converted

    def expect(self, value: Value) -> T:
        typed: Any = self.check().quick(self._border, value)
        if typed is UNKNOWN:
            typed = self._expect_slowly(value)
        result: T = typed
        return result

    def _expect_slowly(self, value: Any) -> Any:
        border, check = self._border, self.check()
        notes: dict[str, object] = value.__dict__ if type(value) is FUNCTION else {}
        if notes.get("signature_") is self._last_signature:
            return notes["stands_for_"]
        typed = border.inward(from_bare(border, value), check.declared)
        check.learn(typed)
        if "signature_" in notes and typed is notes["stands_for_"]:
            self._last_signature = notes["signature_"]
        return typed
