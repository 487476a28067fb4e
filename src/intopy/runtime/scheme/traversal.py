"""The loops behind every procedure that calls another. A continuation can resume each,
any number of times, so none changes what an earlier return has seen."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TypeAlias

from intopy.runtime.scheme.calls import Capture, resumption
from intopy.runtime.scheme.values import (
    NIL,
    Pair,
    Procedure,
    Value,
    Vector,
    as_procedure,
    elements,
    expected,
    unchain,
)

Row: TypeAlias = tuple[Value, ...]
Finish: TypeAlias = Callable[[Vector], Value]
# Takes the lists' tails where the search ended, their index, and the last result.
Found: TypeAlias = Callable[[Row, int, Value], Value]


def rows(lists: Sequence[Value]) -> list[Row]:
    """The lists side by side, as far as the shortest. Some may be circular."""
    if len(lists) == 1:
        return list(zip(elements(lists[0])))
    chains = list(map(unchain, lists))
    for whole, (_, end) in zip(lists, chains, strict=True):
        if end is not NIL and type(end) is not Pair:
            expected("a list", whole)
    sizes = [len(items) for items, end in chains if end is NIL]
    if not sizes:
        expected("a list that ends", lists[0])
    columns = [
        items if end is NIL else leading(whole, min(sizes))[0]
        for whole, (items, end) in zip(lists, chains, strict=True)
    ]
    return list(zip(*columns, strict=False))


def leading(items: Value, count: int) -> tuple[Vector, Value]:
    """So many elements, and the rest."""
    taken: Vector = []
    for _ in range(count):
        if type(items) is not Pair:
            expected("a pair", items)
        taken.append(items.car)
        items = items.cdr
    return taken, items


def collect(function: Value, arguments: Sequence[Row], finish: Finish) -> Value:
    """Calls a procedure on each row. `finish` must not change or keep the results."""
    return _collect(as_procedure(function), arguments, finish, [])


def _collect(
    function: Procedure, arguments: Sequence[Row], finish: Finish, results: Vector
) -> Value:
    try:
        for index in range(len(results), len(arguments)):
            row = arguments[index]
            # A call with `*` would use the C stack.
            results.append(function(row[0]) if len(row) == 1 else function(*row))
    except Capture as capture:
        state = function, arguments, finish, results, len(results)
        capture.frames.append(resumption(_continue_collect, *state))
        raise
    return finish(results)


def _continue_collect(
    function: Procedure,
    arguments: Sequence[Row],
    finish: Finish,
    results: Vector,
    count: int,
    value: Value,
) -> Value:
    own = results if len(results) == count else results[:count]
    own.append(value)
    return _collect(function, arguments, finish, own)


def accumulate(
    function: Procedure, arguments: Sequence[Row], start: int, total: Value
) -> Value:
    """Calls a procedure on each row from `start`, and on its own last result."""
    for index in range(start, len(arguments)):
        try:
            total = function(*arguments[index], total)
        except Capture as capture:
            state = function, arguments, index + 1
            capture.frames.append(resumption(accumulate, *state))
            raise
    return total


def search(function: Value, lists: Row, wanted: bool, found: Found) -> Value:
    """Walks until a result has the wanted truth, or until a list ends."""
    return _search(as_procedure(function), wanted, found, lists, 0, not wanted)


def _search(
    function: Procedure, wanted: bool, found: Found, lists: Row, index: int, last: Value
) -> Value:
    while len(pairs := [each for each in lists if type(each) is Pair]) == len(lists):
        try:
            last = function(*[pair.car for pair in pairs])
        except Capture as capture:
            state = function, wanted, found, pairs, index
            capture.frames.append(resumption(_continue_search, *state))
            raise
        if (last is not False) is wanted:
            break
        lists, index = tuple([pair.cdr for pair in pairs]), index + 1
    return found(lists, index, last)


def _continue_search(
    function: Procedure,
    wanted: bool,
    found: Found,
    pairs: list[Pair],
    index: int,
    last: Value,
) -> Value:
    if (last is not False) is wanted:
        return found(tuple(pairs), index, last)
    tails = tuple(pair.cdr for pair in pairs)
    return _search(function, wanted, found, tails, index + 1, last)


def discard(_: Vector) -> None:
    """A `Finish` for calls that are made for their effects."""
