"""A Python object's contents, in the shape of a table's `hash_` and `array_`.

The runtime reads and writes those two directly, so it needs no case for a port's
objects. Nothing is copied: each access converts what the object holds at that time.
"""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Iterable, Iterator
from typing import Any, ClassVar, NoReturn, overload

from intopy.runtime.lua.core.values import Table, Value, exact_integer, type_name
from intopy.runtime.lua.operations.arguments import number_text
from intopy.runtime.lua.operations.operators import raw_equal
from intopy.runtime.lua.ported.declared import (
    UNDECLARED,
    Converter,
    Declared,
    declared_like,
)
from intopy.runtime.typed_lua.public_errors import PortError


def describe(value: Value) -> str:
    if type(value) is int or type(value) is float:
        return number_text(value)
    if type(value) is str:
        return repr(value[:40].encode("latin-1").decode("utf-8", "replace"))
    return "nil" if value is None else f"a {type_name(value)}"


class Contents:
    """Serves as `hash_`. It answers for every key, but lists only those outside 1 to n.

    A subclass's methods never see a float that equals an integer.
    """

    __slots__ = ("original", "declared", "border", "is_adopted")

    # Whether its keys are just 1 to n, so that a walk needs no list of them.
    is_sequence: ClassVar[bool] = False

    def __init__(self, original: Any, declared: Declared, border: Converter) -> None:
        self.original = original
        self.declared = declared
        self.border = border
        # Whether the table came first, and the object was made from it.
        self.is_adopted = False

    @abstractmethod
    def read(self, key: Value) -> Value: ...

    def write(self, key: Value, value: Value) -> None:
        self.refuse(key, value)

    @abstractmethod
    def walk(self) -> Iterator[Value]:
        """Every key. The object must not change meanwhile."""

    def length(self) -> int:
        return 0

    def count(self) -> int:
        """At least the number of keys."""
        return sum(1 for _ in self.walk())

    def fill(self, entries: list[tuple[Value, Value]]) -> None:
        """Gives a new, empty object the entries of a table."""
        for key, value in entries:
            self.write(key, value)

    def parts(self) -> Iterator[tuple[object, Declared]]:
        """What a container holds, each with the type that is declared for it."""
        return iter(())

    def check_complete(self) -> None:
        """Raises if Lua code has made the object, and left out a part that it needs."""

    def metatable(self) -> Table | None:
        """The one that follows from the object's type."""
        return None

    def name(self) -> str:
        is_known = not self.declared.is_loose
        return str(self.declared) if is_known else type(self.original).__name__

    def refuse(self, key: Value, value: Value) -> NoReturn:
        entry = f"{describe(value)} at key {describe(key)}"
        raise PortError(f"a ported {self.name()} can't hold {entry}")

    def converted(
        self, key: Value, value: Value, declared: Declared, example: object
    ) -> Any:
        """A value to store. Without a declared type, it must be like the example."""
        wanted = declared_like(example) if declared is UNDECLARED else declared
        if wanted is None:
            self.refuse(key, value)
        return self.border.inward(value, wanted)

    def get(self, key: Value, default: Value = None) -> Value:
        value = self.read(normal_key(key) if type(key) is float else key)
        return default if value is None else value

    def __getitem__(self, key: Value) -> Value:
        return self.get(key)

    def __contains__(self, key: Value) -> bool:
        return self.get(key) is not None

    def __setitem__(self, key: Value, value: Value) -> None:
        try:
            self.write(normal_key(key) if type(key) is float else key, value)
        except PortError:
            # A store that changes nothing is always allowed.
            held = self.get(key)
            if type(held) is not type(value) or not raw_equal(held, value):
                raise

    def __delitem__(self, key: Value) -> None:
        self[key] = None

    def __iter__(self) -> Iterator[Value]:
        if self.is_sequence:
            return iter(())
        end = self.length()
        return (it for it in self.walk() if not (type(it) is int and 0 < it <= end))

    def __len__(self) -> int:
        return sum(1 for _ in self)

    def __bool__(self) -> bool:
        """It may be true with no keys, as an empty `hash_` only allows shortcuts."""
        return not self.is_sequence and self.count() > self.length()

    def keys(self) -> set[Value]:
        return {*self}

    def values(self) -> Iterator[Value]:
        return map(self.get, self)


def normal_key(key: Value) -> Value:
    """A float that equals an integer is that integer."""
    integer = exact_integer(key) if type(key) is float else None
    return key if integer is None else integer


class Items:
    """Serves as `array_`: keys 1 to n, after a None."""

    __slots__ = ("_contents",)

    def __init__(self, contents: Contents) -> None:
        self._contents = contents

    def __len__(self) -> int:
        return self._contents.length() + 1

    def __iter__(self) -> Iterator[Value]:
        return iter(self[:])

    @overload
    def __getitem__(self, index: int) -> Value: ...
    @overload
    def __getitem__(self, index: slice) -> list[Value]: ...
    def __getitem__(self, index: int | slice) -> Value | list[Value]:
        if isinstance(index, slice):
            return [*map(self._contents.read, range(len(self))[index])]
        if index < 0:
            index += len(self)
        return self._contents.read(index) if index else None

    @overload
    def __setitem__(self, index: int, value: Value) -> None: ...
    @overload
    def __setitem__(self, index: slice, value: Iterable[Value]) -> None: ...
    def __setitem__(self, index: int | slice, value: Any) -> None:
        if not isinstance(index, slice):
            self._contents[index] = value
            return
        # The runtime assigns a slice only to overwrite or extend, never to shift.
        for key, item in enumerate(value, index.start):
            self._contents[key] = item

    def append(self, value: Value) -> None:
        self._contents[len(self)] = value

    def count(self, value: None) -> int:
        return self[:].count(value)
