"""Pairs and lists."""

from __future__ import annotations

from collections.abc import Callable
from typing import Final

from intopy.runtime.scheme.calls import Capture, resumption, then
from intopy.runtime.scheme.equality import is_equal, is_eqv
from intopy.runtime.scheme.traversal import collect, discard, rows, search
from intopy.runtime.scheme.values import (
    NIL,
    Nil,
    Pair,
    Procedure,
    Symbol,
    Value,
    as_index,
    as_pair,
    as_procedure,
    chain,
    elements,
    expected,
    to_list,
    unchain,
)

# Past this many pairs, `length` makes sure that the list is not circular.
_UNCHECKED_LENGTH: Final = range(1 << 20)


def is_pair(value: Value) -> bool:
    return type(value) is Pair


def is_null(value: Value) -> bool:
    return value is NIL


def is_list(value: Value) -> bool:
    return unchain(value)[1] is NIL


def set_car(pair: Value, value: Value) -> None:
    as_pair(pair).car = value


def set_cdr(pair: Value, value: Value) -> None:
    as_pair(pair).cdr = value


def list_(*items: Value) -> Pair | Nil:
    return to_list(items)


def make_list(count: Value, fill: Value = None) -> Pair | Nil:
    return to_list([fill] * as_index(count))


def length(items: Value) -> int:
    rest = items
    for count in _UNCHECKED_LENGTH:
        if type(rest) is not Pair:
            return count if rest is NIL else expected("a list", items)
        rest = rest.cdr
    return len(elements(items))


def append(*lists: Value) -> Value:
    result = lists[-1] if lists else NIL
    for items in lists[-2::-1]:
        if items is not NIL:
            result = chain(elements(items), result)
    return result


def reverse(items: Value) -> Pair | Nil:
    return to_list(elements(items)[::-1])


def list_tail(items: Value, count: Value) -> Value:
    for _ in range(as_index(count)):
        items = items.cdr if type(items) is Pair else expected("a pair", items)
    return items


def list_ref(items: Value, index: Value) -> Value:
    return as_pair(list_tail(items, index)).car


def list_set(items: Value, index: Value, value: Value) -> None:
    as_pair(list_tail(items, index)).car = value


def list_copy(items: Value) -> Value:
    cars, end = unchain(items)
    return (
        expected("a list that ends", items) if type(end) is Pair else chain(cars, end)
    )


def _member(same: Callable[[Value, Value], bool], key: Value, items: Value) -> Value:
    rest = items
    is_plain = type(key) is Symbol
    while type(rest) is Pair:
        if rest.car is key or (not is_plain and same(key, rest.car)):
            return rest
        rest = rest.cdr
    return False if rest is NIL else expected("a list", items)


def _assoc(same: Callable[[Value, Value], bool], key: Value, items: Value) -> Value:
    rest = items
    is_plain = type(key) is Symbol
    while type(rest) is Pair:
        entry = rest.car
        if type(entry) is not Pair:
            expected("a pair", entry)
        if entry.car is key or (not is_plain and same(key, entry.car)):
            return entry
        rest = rest.cdr
    return False if rest is NIL else expected("a list", items)


def memv(key: Value, items: Value) -> Value:
    return _member(is_eqv, key, items)


def assv(key: Value, items: Value) -> Value:
    return _assoc(is_eqv, key, items)


def find_tail(predicate: Value, items: Value) -> Value:
    return search(
        predicate, (items,), True, lambda tails, _, last: last is not False and tails[0]
    )


def find(predicate: Value, items: Value) -> Value:
    return then(
        lambda: find_tail(predicate, items),
        lambda tail: tail.car if type(tail) is Pair else False,
    )


def member(key: Value, items: Value, same: Value = None) -> Value:
    if same is None:
        return _member(is_equal, key, items)
    return find_tail(lambda item: as_procedure(same)(key, item), items)


def assoc(key: Value, items: Value, same: Value = None) -> Value:
    if same is None:
        return _assoc(is_equal, key, items)
    return find(lambda entry: as_procedure(same)(key, as_pair(entry).car), items)


def map_(function: Value, first: Value, *more: Value) -> Value:
    return collect(function, rows((first, *more)), to_list)


def for_each(function: Value, first: Value, *more: Value) -> None:
    if more:
        collect(function, rows((first, *more)), discard)
    else:
        _for_each(as_procedure(function), first, None)


def _for_each(function: Procedure, items: Value, _: Value) -> None:
    while type(items) is Pair:
        try:
            function(items.car)
        except Capture as capture:
            capture.frames.append(resumption(_for_each, function, items.cdr))
            raise
        items = items.cdr
    if items is not NIL:
        expected("a list", items)
