"""SRFI 1. Its linear-update procedures are these same pure ones, as it allows."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial

from intopy.runtime.scheme.calls import then
from intopy.runtime.scheme.equality import is_equal
from intopy.runtime.scheme.lists import append, list_ref, list_tail, member
from intopy.runtime.scheme.traversal import (
    Row,
    accumulate,
    collect,
    discard,
    leading,
    rows,
    search,
)
from intopy.runtime.scheme.values import (
    NIL,
    Pair,
    Procedure,
    Value,
    Values,
    Vector,
    as_index,
    as_number,
    as_pair,
    as_procedure,
    chain,
    cons,
    elements,
    expected,
    to_list,
    unchain,
)
from intopy.runtime.tail_calls import forwards_tail_calls


def xcons(cdr: Value, car: Value) -> Pair:
    return cons(car, cdr)


def cons_star(first: Value, *more: Value) -> Value:
    *items, tail = first, *more
    return chain(items, tail)


def list_tabulate(size: Value, function: Value) -> Value:
    return collect(function, [(index,) for index in range(as_index(size))], to_list)


def circular_list(*items: Value) -> Value:
    result = to_list(items)
    if items:
        as_pair(last_pair(result)).cdr = result
    return result


def iota(size: Value, start: Value = 0, step: Value = 1) -> Value:
    first, stride = as_number(start), as_number(step)
    return to_list([first + index * stride for index in range(as_index(size))])


def is_circular_list(value: Value) -> bool:
    return type(unchain(value)[1]) is Pair


def is_dotted_list(value: Value) -> bool:
    end = unchain(value)[1]
    return end is not NIL and type(end) is not Pair


def is_not_pair(value: Value) -> bool:
    return type(value) is not Pair


def is_null_list(value: Value) -> bool:
    if value is not NIL and type(value) is not Pair:
        expected("a list", value)
    return value is NIL


def _holds_for_all(test: Procedure, arguments: list[Row]) -> Value:
    columns = tuple(map(to_list, zip(*arguments, strict=True))) or (NIL,)
    return search(test, columns, False, lambda _, __, last: last is not False)


def _neighbours(lists: Row) -> list[Row]:
    return list(zip(lists, lists[1:], strict=False))


def list_equal(same: Value, *lists: Value) -> Value:
    if len({len(elements(each)) for each in lists}) > 1:
        return False
    pairs = [row for both in _neighbours(lists) for row in rows(both)]
    return _holds_for_all(as_procedure(same), pairs)


def _selector(index: int) -> Procedure:
    def select(items: Value) -> Value:
        return list_ref(items, index)

    return select


fifth, sixth, seventh, eighth, ninth, tenth = map(_selector, range(4, 10))


def car_plus_cdr(pair: Value) -> Value:
    return Values((as_pair(pair).car, as_pair(pair).cdr))


def take(items: Value, size: Value) -> Value:
    return to_list(leading(items, as_index(size))[0])


def _all_but(items: Value, size: Value) -> int:
    return as_index(len(unchain(items)[0]) - as_index(size))


def take_right(items: Value, size: Value) -> Value:
    return list_tail(items, _all_but(items, size))


def drop_right(items: Value, size: Value) -> Value:
    return take(items, _all_but(items, size))


def split_at(items: Value, size: Value) -> Value:
    return Values((take(items, size), list_tail(items, size)))


def last_pair(items: Value) -> Value:
    return take_right(as_pair(items), 1)


def last(items: Value) -> Value:
    return as_pair(last_pair(items)).car


def length_plus(items: Value) -> Value:
    return not is_circular_list(items) and len(elements(items))


def concatenate(lists: Value) -> Value:
    return append(*elements(lists))


def append_reverse(items: Value, tail: Value) -> Value:
    return chain(elements(items)[::-1], tail)


def zip_(first: Value, *more: Value) -> Value:
    return to_list(list(map(to_list, rows((first, *more)))))


def _unzipper(size: int) -> Procedure:
    def unzip(lists: Value) -> Value:
        taken = [leading(each, size)[0] for each in elements(lists)]
        columns = tuple(to_list([row[at] for row in taken]) for at in range(size))
        return columns[0] if size == 1 else Values(columns)

    return unzip


unzip1, unzip2, unzip3, unzip4, unzip5 = map(_unzipper, range(1, 6))


def count(predicate: Value, first: Value, *more: Value) -> Value:
    arguments = rows((first, *more))
    return collect(
        predicate, arguments, lambda found: sum(v is not False for v in found)
    )


def fold(function: Value, initial: Value, first: Value, *more: Value) -> Value:
    return accumulate(as_procedure(function), rows((first, *more)), 0, initial)


def fold_right(function: Value, initial: Value, first: Value, *more: Value) -> Value:
    return accumulate(as_procedure(function), rows((first, *more))[::-1], 0, initial)


def _tails(*lists: Value) -> Iterator[Row]:
    for _ in rows(lists):
        yield lists
        lists = tuple(as_pair(each).cdr for each in lists)


def pair_fold(function: Value, initial: Value, first: Value, *more: Value) -> Value:
    return accumulate(as_procedure(function), [*_tails(first, *more)], 0, initial)


def pair_fold_right(
    function: Value, initial: Value, first: Value, *more: Value
) -> Value:
    return accumulate(as_procedure(function), [*_tails(first, *more)][::-1], 0, initial)


def pair_for_each(function: Value, first: Value, *more: Value) -> Value:
    return collect(function, [*_tails(first, *more)], discard)


def reduce(function: Value, identity: Value, items: Value) -> Value:
    if items is NIL:
        return identity
    return fold(function, as_pair(items).car, as_pair(items).cdr)


def reduce_right(function: Value, identity: Value, items: Value) -> Value:
    if items is NIL:
        return identity
    return fold_right(function, last(items), drop_right(items, 1))


@forwards_tail_calls
def _unfold(
    steps: Row, seed: Value, made: Value, finish: Callable[[Value, Value], Value]
) -> Value:
    stop, mapper, successor = map(as_procedure, steps)

    @forwards_tail_calls
    def decide(has_ended: Value) -> Value:
        if has_ended is not False:
            return finish(seed, made)
        return then(lambda: mapper(seed), advance)

    @forwards_tail_calls
    def advance(item: Value) -> Value:
        again = partial(_unfold, steps, made=cons(item, made), finish=finish)
        return then(lambda: successor(seed), again)

    return then(lambda: stop(seed), decide)


def unfold(
    stop: Value, mapper: Value, successor: Value, seed: Value, make_tail: Value = None
) -> Value:
    def finish(seed: Value, made: Value) -> Value:
        return then(
            lambda: NIL if make_tail is None else as_procedure(make_tail)(seed),
            lambda tail: append_reverse(made, tail),
        )

    return _unfold((stop, mapper, successor), seed, NIL, finish)


def unfold_right(
    stop: Value, mapper: Value, successor: Value, seed: Value, tail: Value = NIL
) -> Value:
    return _unfold((stop, mapper, successor), seed, tail, lambda _, made: made)


def append_map(function: Value, first: Value, *more: Value) -> Value:
    return collect(function, rows((first, *more)), lambda lists: append(*lists))


def filter_map(function: Value, first: Value, *more: Value) -> Value:
    def finish(results: Vector) -> Value:
        return to_list([each for each in results if each is not False])

    return collect(function, rows((first, *more)), finish)


def _split_by(predicate: Value, items: Value, *wanted: bool) -> Value:
    """For each wanted truth, the elements that have it."""
    arguments = rows((items,))

    def finish(results: Vector) -> Value:
        tested = list(zip(arguments, results, strict=True))
        lists = tuple(
            to_list(
                [row[0] for row, result in tested if (result is not False) is truth]
            )
            for truth in wanted
        )
        return lists[0] if len(lists) == 1 else Values(lists)

    return collect(predicate, arguments, finish)


def filter_(predicate: Value, items: Value) -> Value:
    return _split_by(predicate, items, True)


def remove(predicate: Value, items: Value) -> Value:
    return _split_by(predicate, items, False)


def partition(predicate: Value, items: Value) -> Value:
    return _split_by(predicate, items, True, False)


def take_while(predicate: Value, items: Value) -> Value:
    return search(predicate, (items,), False, lambda _, index, __: take(items, index))


def drop_while(predicate: Value, items: Value) -> Value:
    return search(predicate, (items,), False, lambda tails, _, __: tails[0])


def split_while(predicate: Value, items: Value) -> Value:
    return search(predicate, (items,), False, lambda _, at, __: split_at(items, at))


def break_(predicate: Value, items: Value) -> Value:
    return search(predicate, (items,), True, lambda _, at, __: split_at(items, at))


def any_(predicate: Value, first: Value, *more: Value) -> Value:
    return search(predicate, (first, *more), True, lambda _, __, result: result)


def every(predicate: Value, first: Value, *more: Value) -> Value:
    return search(predicate, (first, *more), False, lambda _, __, result: result)


def list_index(predicate: Value, first: Value, *more: Value) -> Value:
    return search(
        predicate,
        (first, *more),
        True,
        lambda _, at, result: result is not False and at,
    )


def delete(key: Value, items: Value, same: Value = is_equal) -> Value:
    return remove(lambda item: as_procedure(same)(key, item), items)


def _adjoin(same: Value, item: Value, items: Value) -> Value:
    """`same` is given the element that was there first."""
    return then(
        lambda: any_(lambda old: as_procedure(same)(old, item), items),
        lambda found: cons(item, items) if found is False else items,
    )


def delete_duplicates(items: Value, same: Value = is_equal) -> Value:
    return then(
        lambda: fold(partial(_adjoin, same), NIL, items),
        lambda kept: append_reverse(kept, NIL),
    )


def alist_cons(key: Value, value: Value, entries: Value) -> Pair:
    return cons(cons(key, value), entries)


def alist_copy(entries: Value) -> Value:
    return to_list(
        [cons(e.car, e.cdr) if type(e) is Pair else e for e in elements(entries)]
    )


def alist_delete(key: Value, entries: Value, same: Value = is_equal) -> Value:
    return remove(lambda entry: as_procedure(same)(key, as_pair(entry).car), entries)


def _is_subset(same: Value, left: Value, right: Value) -> Value:
    return every(lambda item: member(item, right, same), left)


def lset_at_most(same: Value, *lists: Value) -> Value:
    return _holds_for_all(partial(_is_subset, same), _neighbours(lists))


def lset_equal(same: Value, *lists: Value) -> Value:
    def flipped(left: Value, right: Value) -> Value:
        return as_procedure(same)(right, left)

    return then(
        lambda: lset_at_most(same, *lists),
        lambda holds: holds is not False and lset_at_most(flipped, *lists[::-1]),
    )


def lset_adjoin(same: Value, items: Value, *more: Value) -> Value:
    return fold(partial(_adjoin, same), items, to_list(more))


def lset_union(same: Value, *lists: Value) -> Value:
    def join(items: Value, union: Value) -> Value:
        return items if union is NIL else fold(partial(_adjoin, same), union, items)

    return fold(join, NIL, to_list(lists))


def _is_in(quantifier: Procedure, same: Value, lists: Row) -> Procedure:
    return lambda item: quantifier(
        lambda other: member(item, other, same), to_list(lists)
    )


def lset_intersection(same: Value, items: Value, *lists: Value) -> Value:
    return filter_(_is_in(every, same, lists), items)


def lset_difference(same: Value, items: Value, *lists: Value) -> Value:
    return remove(_is_in(any_, same, lists), items)


def lset_diff_plus_intersection(same: Value, items: Value, *lists: Value) -> Value:
    return _split_by(_is_in(any_, same, lists), items, False, True)


def lset_xor(same: Value, *lists: Value) -> Value:
    def join(right: Value, left: Value) -> Value:
        arguments: list[Row] = [(same, right, left), (same, left, right)]
        return collect(lset_difference, arguments, lambda parts: append(*parts))

    return reduce(join, NIL, to_list(lists))
