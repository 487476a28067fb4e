"""Lua's values, as Python holds them.

nil is `None`, numbers are `int` and `float`, and a string is a `str` with one code
point for each byte. A function returns one result bare, and others as a tuple.
"""

from __future__ import annotations

from collections.abc import Container, Iterable, Iterator
from typing import TYPE_CHECKING, Any, ClassVar, Final, Protocol, TypeAlias

from intopy.runtime.integers import MAX_INTEGER as MAX_INTEGER
from intopy.runtime.integers import MIN_INTEGER as MIN_INTEGER
from intopy.runtime.integers import wrap as wrap


class Boolean:
    """Unlike Python's booleans, these are not numbers, so `true` never equals 1."""

    __slots__ = ("__weakref__",)

    def __bool__(self) -> bool:
        return self is true

    def __repr__(self) -> str:
        return "true" if self is true else "false"


true: Final = Boolean()
false: Final = Boolean()


class Table:
    """A Lua table. String keys are attributes; subscripts take any key.

    Both honour metatables. An attribute store must not be given nil.
    This class is abstract: each state has subclasses of its own, in `classes`.
    """

    __slots__ = (
        "array_",
        "size_",
        "hash_",
        "meta_",
        "cursor_",
        "watch_",
        "__counted__",
        "__dict__",
        "__weakref__",
    )

    # Keys 1 to n at their own index, with None for a hole. The last is never a hole.
    array_: list[Value]
    # n, or 0 or False when `array_` can't be used without the checks of a subscript.
    size_: int
    # All other keys. It is `__dict__`, or `NO_ENTRIES` until a dynamic key needs it.
    hash_: dict[Value, Value]
    meta_: Table | None
    # These two are set together with `hash_`.
    cursor_: KeyCursor | list[Value] | None
    watch_: Watcher | None
    # The array's length when its holes were last counted; unset until then.
    __counted__: int

    # Those of its state. Read them from its class, as a Lua key may have either name.
    __classes__: ClassVar[Classes]
    __fields__: ClassVar[Container[str]] = frozenset()

    __iter__ = None

    if TYPE_CHECKING:
        # `indexing` and `calls` install the last three, as they need the whole runtime.
        def __getattr__(self, name: str) -> Value: ...
        def __setattr__(self, name: str, value: Value) -> None: ...
        def __getitem__(self, key: Value) -> Value: ...
        def __setitem__(self, key: Value, value: Value) -> None: ...
        def __call__(self, *arguments: Value) -> Results: ...


class StandIn(Table):
    """The table that stands for a port's list, dict or object: see `ported.views`.

    Its contents may change with no store of Lua's, so nothing may keep a copy of them.
    """

    __slots__ = ()

    if TYPE_CHECKING:
        # Call them through the class, as a Lua key may have either name.
        def __address__(self) -> int: ...
        def __claim__(self, table: Table) -> None:
            """Called when a table has been given this one as its metatable."""


# A table names these three parts by protocol, since later layers implement them.
class KeyCursor(Protocol):
    """Where `next` has got to: see `tables.traversal`."""

    def forget(self, key: Value) -> None: ...


class Classes(Protocol):
    """The Python classes of one state's tables: see `metatables.classes`."""

    base: type[Table]
    defaulting: type[Table]
    forwarding: type[Table]
    plain: type[Table]
    watched: type[Table]
    dynamic: type[Table]
    packed: type[Table]
    eager_classes_left: int
    allows_direct_allocation: bool
    weak_reads: Iterator[int]
    weak_stores: Iterator[bool]

    @property
    def awaiting_nil(self) -> type[Table]: ...
    def new_table(self) -> Table: ...
    def record_class(self, names: tuple[str, ...]) -> type[Table]: ...
    def declare_fields(self, names: Iterable[str]) -> None: ...
    def note_undeclared(self, name: str) -> None: ...


class Watcher(Protocol):
    """A metatable's cache, which hears of each change: see `metatable_cache`."""

    classes: Classes
    entries: dict[Value, Value]
    copies: dict[Value, Value]
    untracked: set[Value]
    inherits_items: bool
    deficit: int
    instances: type[Table] | None
    ordinary_instances: type[Table] | None
    shared_metatable: Table | None
    is_shared: bool

    def changed(self, key: Value) -> None: ...
    def note_items(self) -> None: ...
    def count_slow_read(self) -> None: ...
    def class_after_use(self, hotness: int) -> type[Table]: ...


class NativeRecord:
    """The base of a whole program's records, which only that program's code can see."""

    __slots__ = ()


class Userdata:
    __slots__ = ("metatable", "__weakref__")

    def __init__(self, metatable: Table | None = None) -> None:
        self.metatable = metatable


class Coroutine:
    """A Lua thread. The `coroutine` library gives it its behaviour."""

    __slots__ = ("__weakref__",)


class HostReference:
    """What a Python host holds in place of a Lua value. A bare one takes any store.

    Its names are special ones, so that they hide no field such as `_value`.
    """

    __slots__ = ("__bridge__", "__value__", "__weakref__")

    # The `Bridge` to its runtime, which `interop` defines.
    __bridge__: Any
    __value__: Any


class Function(Protocol):
    def __call__(self, *arguments: Value) -> Results: ...


Value: TypeAlias = (
    None | Boolean | int | float | str | Table | Function | Userdata | Coroutine
)
Results: TypeAlias = Value | tuple[Value, ...]

# Shared by every table that has nothing of its own there; never changed.
NO_ITEMS: Final[list[Value]] = [None]
NO_ENTRIES: Final[dict[Value, Value]] = {}

_TYPE_NAMES: Final[dict[type, str]] = {
    type(None): "nil",
    Boolean: "boolean",
    int: "number",
    float: "number",
    str: "string",
    type(lambda: None): "function",
}
# Bound here, since CPython binds a method of an imported name anew for each call.
name_of_class: Final = _TYPE_NAMES.get


def type_name(value: Value) -> str:
    name = name_of_class(type(value))
    if name is not None:
        return name
    if isinstance(value, Table):
        return "table"
    if isinstance(value, Userdata):
        return "userdata"
    return "thread" if isinstance(value, Coroutine) else "function"


def truthy(value: Value) -> bool:
    return value is not None and value is not false


def boolean(condition: bool) -> Boolean:
    return true if condition else false


def or_else(value: Value, default: Value) -> Value:
    """`value or default`, for a default that has no effects."""
    return default if value is None or value is false else value


def and_then(value: Value, following: Value) -> Value:
    """`value and following`, for a second operand that has no effects."""
    return value if value is None or value is false else following


def exact_integer(number: float) -> int | None:
    """The integer that equals a float, if there is one."""
    if number.is_integer() and MIN_INTEGER <= number <= MAX_INTEGER:
        return int(number)
    return None


def from_text(text: str) -> str:
    """The Lua string that holds the UTF-8 bytes of some text."""
    return text.encode("utf-8", "surrogateescape").decode("latin-1")


def is_special(name: str) -> bool:
    """Whether it has the form of Python's own names, such as `__class__`."""
    return name[:2] == "__" == name[-2:]


def is_attribute(key: str) -> bool:
    """Whether a table's attribute of this name means the Lua key."""
    return key not in Table.__slots__ and not (key[:2] == "__" == key[-2:])
