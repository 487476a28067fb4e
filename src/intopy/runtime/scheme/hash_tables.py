"""SRFI 69, on Python's dictionaries."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from typing import Final, final
from zlib import crc32

from intopy.runtime.scheme import text
from intopy.runtime.scheme.calls import tail_call, then
from intopy.runtime.scheme.control import drive
from intopy.runtime.scheme.equality import is_equal, is_eqv
from intopy.runtime.scheme.tower import ExactComplex, Ratio
from intopy.runtime.scheme.traversal import accumulate, collect, discard
from intopy.runtime.scheme.values import (
    Opaque,
    Pair,
    Procedure,
    String,
    Symbol,
    Value,
    as_index,
    as_instance,
    as_int,
    as_pair,
    as_procedure,
    as_text,
    cons,
    elements,
    fail,
    to_list,
)
from intopy.runtime.tail_calls import forwards_tail_calls

_BOUND: Final = 1 << 32
# How many parts of a structure go into its hash, which must end on a cycle too.
_HASHED_PARTS: Final = 64


@final
class _Key:
    """A value that Python would otherwise compare in some other way."""

    __slots__ = ("value", "code", "same")

    def __init__(self, value: Value, code: int, same: Procedure) -> None:
        self.value = value
        self.code = code
        self.same = same

    def __hash__(self) -> int:
        return self.code

    def __eq__(self, other: object) -> bool:
        return type(other) is _Key and self.same(self.value, other.value) is not False


def _call_back(procedure: Procedure, *arguments: Value) -> Value:
    return drive(lambda: procedure(*arguments), is_callback=True)


def _identity_key(value: Value) -> Hashable:
    if type(value) is int or type(value) is Symbol or type(value) is str:
        return value
    if type(value) is float or type(value) is complex:
        return float, repr(value)  # Tells the zeros apart, and makes NaNs equal.
    if isinstance(value, Ratio | ExactComplex):
        return value
    return (id(value),)


def _contents_key(value: Value) -> Hashable:
    if type(value) is String:
        return String, value.text
    if type(value) is Pair or type(value) is list or type(value) is bytearray:
        return _Key(value, _structure_hash(value), is_equal)
    return _identity_key(value)


def _structure_hash(root: Value) -> int:
    parts, code = [root], 0
    for value in parts:
        if type(value) is Pair or type(value) is list:
            if len(parts) < _HASHED_PARTS:
                parts += (
                    (value.car, value.cdr)
                    if type(value) is Pair
                    else value[:_HASHED_PARTS]
                )
            own = 1
        elif type(value) is bytearray:
            own = crc32(value)
        else:
            own = hash(_contents_key(value))
        code = (code * 1_000_003 + own) % _BOUND
    return code


def hash_(value: Value, bound: Value = _BOUND) -> int:
    return _structure_hash(value) % as_index(bound)


def hash_by_identity(value: Value, bound: Value = _BOUND) -> int:
    return hash(_identity_key(value)) % as_index(bound)


def string_hash(value: Value, bound: Value = _BOUND) -> int:
    return crc32(as_text(value).encode("utf-8", "surrogatepass")) % as_index(bound)


def string_ci_hash(value: Value, bound: Value = _BOUND) -> int:
    return string_hash(text.string_foldcase(value), bound)


_KNOWN: Final[dict[Procedure, tuple[Callable[[Value], Hashable], Procedure]]] = {
    is_equal: (_contents_key, hash_),
    is_eqv: (_identity_key, hash_by_identity),
    text.is_string_equal: (as_text, string_hash),
    text.is_string_ci_equal: (lambda key: as_text(key).casefold(), string_ci_hash),
}


@final
class HashTable(Opaque):
    __slots__ = ("same", "hasher", "key_of", "entries")

    def __init__(self, same: Procedure, hasher: Value) -> None:
        self.key_of, usual = _KNOWN.get(same, (self._custom_key, hash_))
        self.same = same
        self.hasher = usual if hasher is None else as_procedure(hasher)
        # An entry holds the key too, which keeps a key that is hashed by `id` alive.
        self.entries: dict[Hashable, tuple[Value, Value]] = {}

    def _custom_key(self, value: Value) -> Hashable:
        """A dictionary's search can't be resumed, so continuations stop at it."""
        takes_bound = getattr(getattr(self.hasher, "__code__", 0), "co_argcount", 1) > 1
        code = _call_back(self.hasher, *(value, _BOUND)[: 1 + takes_bound])
        return _Key(value, as_int(code), lambda a, b: _call_back(self.same, a, b))


def _table(value: Value) -> HashTable:
    return value if type(value) is HashTable else as_instance(value, HashTable)


def make_hash_table(same: Value = is_equal, hasher: Value = None, *_: Value) -> Value:
    return HashTable(as_procedure(same), hasher)


def is_hash_table(value: Value) -> bool:
    return type(value) is HashTable


def alist_to_hash_table(entries: Value, *options: Value) -> Value:
    table = make_hash_table(*options)
    for entry in map(as_pair, elements(entries)):
        if not is_hash_table_exists(table, entry.car):
            hash_table_set(table, entry.car, entry.cdr)
    return table


def hash_table_equivalence_function(table: Value) -> Value:
    return _table(table).same


def hash_table_hash_function(table: Value) -> Value:
    return _table(table).hasher


def _entry(table: Value, key: Value) -> tuple[Value, Value] | None:
    own = _table(table)
    return own.entries.get(own.key_of(key))


@forwards_tail_calls
def hash_table_ref(
    table: Value, key: Value, missing: Value = None, found: Value = None
) -> Value:
    entry = _entry(table, key)
    if entry is not None:
        return entry[1] if found is None else tail_call(found, entry[1])
    return fail("no such key:", key) if missing is None else tail_call(missing)


def hash_table_ref_with_default(table: Value, key: Value, default: Value) -> Value:
    entry = _entry(table, key)
    return default if entry is None else entry[1]


def hash_table_set(table: Value, key: Value, value: Value) -> None:
    own = _table(table)
    own.entries[own.key_of(key)] = key, value


def hash_table_delete(table: Value, key: Value) -> None:
    own = _table(table)
    own.entries.pop(own.key_of(key), None)


def is_hash_table_exists(table: Value, key: Value) -> bool:
    return _entry(table, key) is not None


def hash_table_update(
    table: Value, key: Value, function: Value, missing: Value = None
) -> Value:
    return then(
        lambda: hash_table_ref(table, key, missing),
        lambda old: hash_table_update_with_default(table, key, function, old),
    )


def hash_table_update_with_default(
    table: Value, key: Value, function: Value, default: Value
) -> Value:
    old = hash_table_ref_with_default(table, key, default)
    return then(
        lambda: as_procedure(function)(old), lambda new: hash_table_set(table, key, new)
    )


def hash_table_size(table: Value) -> int:
    return len(_table(table).entries)


def hash_table_keys(table: Value) -> Value:
    return to_list([key for key, _ in _table(table).entries.values()])


def hash_table_values(table: Value) -> Value:
    return to_list([value for _, value in _table(table).entries.values()])


def hash_table_walk(table: Value, function: Value) -> Value:
    return collect(function, list(_table(table).entries.values()), discard)


def hash_table_fold(table: Value, function: Value, initial: Value) -> Value:
    entries = list(_table(table).entries.values())
    return accumulate(as_procedure(function), entries, 0, initial)


def hash_table_to_alist(table: Value) -> Value:
    return to_list([cons(*entry) for entry in _table(table).entries.values()])


def hash_table_copy(table: Value, *_: Value) -> Value:
    own = _table(table)
    copy = HashTable(own.same, own.hasher)
    copy.entries = dict(own.entries)
    return copy


def hash_table_merge(table: Value, other: Value) -> Value:
    for key, value in list(_table(other).entries.values()):
        hash_table_set(table, key, value)
    return table
