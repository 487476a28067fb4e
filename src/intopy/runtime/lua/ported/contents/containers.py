"""Lists, tuples, dicts and sets, as the contents of tables."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import repeat
from types import NoneType
from typing import Any, Final

from intopy.runtime.lua.core.values import Value, true
from intopy.runtime.lua.ported.contents.base import Contents, normal_key
from intopy.runtime.lua.ported.declared import (
    OBJECT,
    ONLY_FLOAT,
    UNDECLARED,
    VALUE,
    Converter,
    Declared,
)
from intopy.runtime.typed_lua.public_errors import PortError

_ABSENT: Final = object()


class SequenceContents(Contents):
    """Items that can't be changed. None is a hole."""

    __slots__ = ()
    is_sequence = True

    def item_type(self, index: int) -> Declared:
        return self.declared.argument(0)

    def read(self, key: Value) -> Value:
        if type(key) is int and 0 < key <= len(self.original):
            return self.border.outward(self.original[key - 1], self.item_type(key - 1))
        return None

    def length(self) -> int:
        length = len(self.original)
        while length and self.original[length - 1] is None:
            length -= 1
        return length

    def walk(self) -> Iterator[Value]:
        return (key for key, it in enumerate(self.original, 1) if it is not None)

    def parts(self) -> Iterator[tuple[object, Declared]]:
        return ((it, self.item_type(index)) for index, it in enumerate(self.original))


class TupleContents(SequenceContents):
    __slots__ = ()

    def item_type(self, index: int) -> Declared:
        return self.declared.item(index)


class ListContents(SequenceContents):
    """A `list` or a `deque`. It can have holes only if its items may be None."""

    __slots__ = ()

    def write(self, key: Value, value: Value) -> None:
        items, declared = self.original, self.declared.argument(0)
        if type(key) is not int or not 0 < key <= len(items) + 1:
            self.refuse(key, value)
        if value is not None:
            example = items[min(key, len(items)) - 1] if items else None
            item = self.converted(key, value, declared, example)
            if key > len(items):
                items.append(item)
            else:
                items[key - 1] = item
        elif key >= self.length():
            while len(items) >= key or (items and items[-1] is None):
                items.pop()
        elif declared.admits_nil():
            items[key - 1] = None
        else:
            self.refuse(key, value)

    def fill(self, entries: list[tuple[Value, Value]]) -> None:
        values = (value for _, value in entries)
        declared = repeat(self.declared.argument(0))
        self.original.extend(map(self.border.inward, values, declared))


class _KeyedContents(Contents):
    """What dicts and sets share: converting keys, and finding a length."""

    __slots__ = ("_length",)

    def __init__(self, original: Any, declared: Declared, border: Converter) -> None:
        super().__init__(original, declared, border)
        self._length = 0

    def holds(self, key: object) -> bool:
        return key in self.original

    def _may_hold(self, kind: type) -> bool:
        declared = self.declared.argument(0)
        return (
            declared in (VALUE, OBJECT, UNDECLARED)
            or kind in declared.origins
            or (kind is int and float in declared.unchanged)
        )

    def find(self, key: Value) -> object:
        """The object's own form of a key that it holds, or `_ABSENT`."""
        if (type(key) is int and key > 1) or (type(key) is str and key.isascii()):
            return key if self.holds(key) else _ABSENT
        declared = self.declared.argument(0)
        try:
            is_plain = type(key) is int and self._may_hold(int)
            found = key if is_plain else self.border.inward(key, declared, False)
            is_held = type(found) is not NoneType and self.holds(found)
        except (PortError, TypeError):  # An unhashable key is absent too.
            return _ABSENT
        return found if is_held and not self._is_confused(found) else _ABSENT

    def _is_confused(self, key: object) -> bool:
        """Whether it has True for 1 or False for 0, or the other way round."""
        if not (isinstance(key, int) and 0 <= key <= 1 and key in self.original):
            return False
        if not (self._may_hold(bool) and self._may_hold(int)):
            return False
        held = next(
            it for it in self.original if isinstance(it, int | float) and it == key
        )
        return (type(held) is bool) != (type(key) is bool)

    def new_key(self, key: Value, value: Value) -> object:
        declared = self.declared.argument(0)
        if type(key) is int and declared is ONLY_FLOAT and float(key) == key:
            key = float(key)
        made = self.converted(key, key, declared, next(iter(self.original), None))
        if type(made).__hash__ is None or self._is_confused(made):
            self.refuse(key, value)
        # Python finds two of its keys equal, and Lua doesn't.
        if self.holds(made):
            self.refuse(key, value)
        return made

    def _has(self, index: int) -> bool:
        # Python finds 1 where the key is True.
        return self.holds(index) and (index > 1 or self.find(index) is not _ABSENT)

    def length(self) -> int:
        """Any border will do, so this searches from the last one, as Lua does."""
        low = self._length
        if not (low or self._has(1)):
            return 0
        high = low + 1
        if low and not self._has(low):
            low, high = (low - 1 if self._has(low - 1) else 0), low
        while self._has(high):
            low, high = high, high + 1 if high == self._length + 1 else 2 * high
        while high - low > 1:
            middle = (low + high) // 2
            low, high = (middle, high) if self._has(middle) else (low, middle)
        self._length = low
        return low

    def walk(self) -> Iterator[Value]:
        """Keys from 1 come first and in order, which much Lua code relies on."""
        run = 0
        while self._has(run + 1):
            yield (run := run + 1)
        declared = self.declared.argument(0)
        for held in filter(self.holds, self.original if run < self.count() else ()):
            key = normal_key(self.border.outward(held, declared))
            if key is None or (type(key) is float and key != key):
                raise PortError(f"a Lua table can't have the key {held}")
            if not (type(key) is int and 0 < key <= run):
                yield key

    def parts(self) -> Iterator[tuple[object, Declared]]:
        yield from zip(self.original, repeat(self.declared.argument(0)))
        if isinstance(self.original, dict):
            yield from zip(self.original.values(), repeat(self.declared.argument(1)))

    def count(self) -> int:
        return len(self.original)

    def __bool__(self) -> bool:
        return bool(self.original) and (not self.length() or any(True for _ in self))


class DictContents(_KeyedContents):
    """A key whose value is None is absent."""

    __slots__ = ()

    def holds(self, key: object) -> bool:
        return self.original.get(key) is not None

    def read(self, key: Value) -> Value:
        if (found := self.find(key)) is _ABSENT:
            return None
        return self.border.outward(self.original[found], self.declared.argument(1))

    def write(self, key: Value, value: Value) -> None:
        entries, found = self.original, self.find(key)
        if value is None:
            if found is not _ABSENT:
                del entries[found]
            return
        if found is _ABSENT:
            found, example = self.new_key(key, value), next(
                iter(entries.values()), None
            )
        else:
            example = entries[found]
        entries[found] = self.converted(key, value, self.declared.argument(1), example)


class SetContents(_KeyedContents):
    """Each member is a key whose value is true."""

    __slots__ = ()

    def read(self, key: Value) -> Value:
        return None if self.find(key) is _ABSENT else true

    def write(self, key: Value, value: Value) -> None:
        found = self.find(key)
        if not isinstance(self.original, set) or not (value is true or value is None):
            self.refuse(key, value)
        if value is None:
            self.original.discard(found)
        elif found is _ABSENT:
            self.original.add(self.new_key(key, value))
