"""The metatable that lets Lua read and change a Python list or dict as a table.

A list counts from 1, an absent item is nil, and storing nil removes one.
"""

from __future__ import annotations

from collections.abc import Callable, Container, Iterator, Mapping

from intopy.runtime.lua.core.values import Results, Table, Value
from intopy.runtime.lua.interop.callbacks import callback
from intopy.runtime.lua.interop.errors import to_lua_error
from intopy.runtime.lua.interop.protocols import Converter, Dynamic
from intopy.runtime.lua.interop.proxies import LuaObject
from intopy.runtime.typed_lua.public_errors import LuaError


def container_metatable(bridge: Converter, known: Container[int]) -> Table:
    """`known` holds the identity of each container that Lua has been given."""
    live = bridge.objects.live

    def checked(owner: object) -> Dynamic:
        """A script can call a metamethod with any value."""
        if id(owner) not in known:
            raise LuaError("not a Python container")
        return owner

    def pairs(owner: object) -> object:
        rows = ((key, live(item)) for key, item in _entries(checked(owner)))

        def step(*_: Value) -> Results:
            try:
                return bridge.all_to_lua(next(rows, (None,)))
            except Exception as error:
                failure = error
            raise to_lua_error(bridge, failure)

        return LuaObject(bridge, step)

    handlers: dict[str, Callable[..., object]] = {
        "__index": lambda owner, key: live(_read(checked(owner), key)),
        "__newindex": lambda owner, *pair: _write(checked(owner), *pair),
        "__len": lambda owner, *_: _length(checked(owner)),
        "__pairs": pairs,
    }
    metatable = bridge.state.classes.new_table()
    for event, handler in handlers.items():
        metatable[event] = callback(bridge, handler)
    return metatable


def _key_in(container: Dynamic, key: object) -> object:
    """The key as Python has it. Without an encoding, Lua's strings come as bytes."""
    if isinstance(key, float) and key.is_integer():
        return int(key)
    if isinstance(key, bytes) and isinstance(container, Mapping):
        text = key.decode("utf-8", "surrogateescape")
        return text if key not in container and text in container else key
    return key


def _read(container: Dynamic, key: object) -> object:
    key = _key_in(container, key)
    if isinstance(container, Mapping):
        return container.get(key)
    return (
        container[key - 1] if type(key) is int and 0 < key <= len(container) else None
    )


def _write(container: Dynamic, key: object, item: object) -> None:
    key, size = _key_in(container, key), len(container)
    if not hasattr(container, "__setitem__"):
        raise TypeError(f"a Python {type(container).__name__} can't be changed")
    if hasattr(container, "keys"):
        if key is None or key != key:
            raise LuaError(f"table index is {'nil' if key is None else 'NaN'}")
        if item is None:
            container.pop(key, None)
        else:
            container[key] = item
    elif type(key) is int and 0 < key <= size:
        if item is None and key == size:
            container.pop()
        else:
            container[key - 1] = item
    elif item is None:
        pass
    elif type(key) is int and key == size + 1:
        container.append(item)
    else:
        raise IndexError(
            f"a Python list of {size} takes the indexes 1 to {size + 1}, not {key!r}"
        )


def _length(container: Dynamic) -> int:
    if not isinstance(container, Mapping):
        return len(container)
    size = 0
    while size + 1 in container:
        size += 1
    return size


def _entries(container: Dynamic) -> Iterator[tuple[object, object]]:
    """A loop may change or remove entries as it goes."""
    is_mapping = isinstance(container, Mapping)
    for key in list(container) if is_mapping else range(1, len(container) + 1):
        if key is None:
            raise ValueError("a Lua table can't have the key None")
        if (item := _read(container, key)) is not None:
            yield key, item
