from __future__ import annotations

from collections.abc import Callable, Generator, Iterator
from contextlib import suppress
from typing import Any
from unittest.mock import patch

from . import replaced

log: list[object] = []
total = 0
current: int | None = None


def noted(n: int) -> int:
    log.append(n)
    return n


def taken() -> list[object]:
    found = list(log)
    log.clear()
    return found


def guarded() -> Generator[int, int | None, str]:
    try:
        log.append((yield 1))
        yield 2
    except KeyError:
        log.append("thrown")
        raise
    return "done"


def delegating() -> Generator[int, int | None, None]:
    log.append((yield from guarded()))


def case_generators() -> object:
    sent, closed, thrown = delegating(), delegating(), delegating()
    found = next(sent), sent.send(5), list(sent), next(sent, None)
    next(closed)
    closed.close()
    next(thrown)
    with suppress(KeyError):
        thrown.throw(KeyError())
    return found, next(closed, None), next(thrown, None), taken()


def case_generator_closed_before_it_starts() -> object:
    unstarted = guarded()
    unstarted.close()
    return next(unstarted, None), taken()


def failing() -> Iterator[int]:
    yield 1
    raise KeyError


def case_generator_after_an_error() -> object:
    items = failing()
    with suppress(KeyError):
        list(items)
    return next(items, None)


def case_generator_resumed_from_itself() -> object:
    def inner() -> Iterator[int]:
        yield next(items)

    items: Iterator[int] = inner()
    return next(items)


def leaking() -> Iterator[int]:
    yield next(iter(range(0)))


def case_stop_iteration_in_a_generator() -> object:
    return list(leaking())


def case_generator_expressions() -> object:
    lazy = (noted(n) for n in range(3))
    log.append("made")
    first = next(lazy)
    found = list(zip((noted(n) for n in range(9)), "a", strict=False))
    return first, found, any(noted(n) for n in range(5)), taken()


def case_closures_in_loops() -> object:
    late: list[Callable[[], int]] = []
    for n in range(3):
        late.append(lambda: n)  # noqa: B023

        def bound(n: int = n) -> int:
            return n

        late.append(bound)
        late.append(lambda n=n: n)  # type: ignore[misc]
    return [f() for f in late]


def case_closures_in_comprehensions() -> object:
    n = 7
    made: list[Callable[[], int]] = [lambda: n for n in range(2)]  # noqa: B023
    squares = [n * n for n in range(3)]
    return [f() for f in made], squares, n


def case_order_with_a_variable_that_changes() -> object:
    n = 1

    def bump() -> int:
        nonlocal n
        n += 10
        return n

    first = n + bump(), (n, bump()), [n, bump()], max(n, bump())
    n += bump()
    m = 1
    return first, n, m + (m := 5), (m, (m := 6), m), [m, (m := 7)], pow(m, (m := 2))


def add_to_total() -> int:
    global total
    total += 1
    return total


def case_order_of_evaluation() -> object:
    items, table = [0, 0, 0], {noted(1): noted(2)}
    items[noted(0)] = noted(3)
    items[noted(1)] += noted(4)
    table[noted(5)], items[noted(2)] = noted(6), noted(7)
    i = 0
    i, items[i] = 1, 9
    found = noted(1) < noted(0) < noted(8), noted(9) in (noted(9), noted(10))
    made = {noted(n): noted(-n) for n in (11,)}, f"{noted(12)}{noted(13):{noted(2)}}"
    keywords = divide(by=noted(14), number=noted(15))
    return items, found, made, keywords, total + add_to_total(), taken()


def divide(number: int, by: int) -> int:
    return number // by


def case_lists_changed_in_a_loop() -> object:
    grown, shrunk, seen = [1], [1, 2, 3, 4], []
    for n in grown:
        if n < 4:
            grown.append(n + 1)
    for n in shrunk:
        shrunk.pop()
        seen.append(n)
    backwards = [1, 2, 3, 4]
    for n in reversed(backwards):
        del backwards[:2]
        seen.append(n)
    for i, n in enumerate(grown):
        grown = [i]
        seen.append(n)
    return seen


def case_list_changed_in_a_comprehension() -> object:
    shrunk, grown = [1, 2, 3, 4], [1, 2]

    def grow(n: int) -> int:
        grown.extend([9] * (len(grown) < 40))
        return n

    return [shrunk.pop() for _ in shrunk], [grow(n) for n in grown]


def case_range_changed_in_a_loop() -> object:
    seen, end, i = [], 3, -1
    for i in range(end):
        end = 9
        seen.append(i)
        i += 5
    last = i
    for i in range(0):
        seen.append(i)
    empty = i
    for i in range(5, 0, -2):
        seen.append(i)
    for j, _ in enumerate("ab"):
        seen.append(j)
    return seen, last, empty, i, j


def case_dict_changed_in_a_loop() -> object:
    table = {1: 1, 2: 2}
    for key in table:
        table[key] = 0
    for key in table:
        del table[key]
    return table


def case_set_changed_in_a_loop() -> object:
    members = {1}
    for n in members:
        members.add(n + 1)
    return members


def case_lone_surrogates() -> object:
    text = f"a{chr(0xDC80)}\x00\xff\U0001f600"
    return text, len(text), text[1], ord(text[1]), text + text, chr(0xD800), "\0"


def case_text() -> object:
    n, x, text = int("-5"), float("2.5"), str(12)
    return (
        (f"{n:5}|{x:.2f}|{text:>4}|{text!r}|{True}", "%d %s" % (x, n)),  # noqa: UP031
        (text[n:], text[:n], text * n, text.find("", 9), text.split("1"), text[-1]),
        (text.startswith(""), text.replace("", "-"), " a\x1c".strip(), text < "2"),
    )


def case_indexes() -> object:
    items, big = [1, 2, 3], int("1" + "0" * 30)
    items.insert(-9, 0)
    return items[-1], items[:big], items[-big:], items.pop(-2), items * -1, items[big]


def case_unbound_variable() -> object:
    if log is None or not taken():
        with suppress(ValueError):
            n = int("x")
    return n


def finishing(n: int) -> int:
    for _ in range(2):
        try:
            try:
                return 1 // n
            finally:
                log.append("inner")
        except ZeroDivisionError:
            log.append("caught")
        finally:
            log.append("outer")
    return -1


def case_finally() -> object:
    return finishing(0), finishing(1), taken()


def same_pair(pair: tuple[int, int]) -> tuple[int, int]:
    return pair


def case_tuples() -> object:
    pair, nan = (noted(1), 2), float("nan")
    taken()
    return pair == same_pair(pair), {pair: 1}[1, 2], pair < (1, 3), nan in [1.0]


class Reader:
    def __init__(self) -> None:
        self.token: str | None = None
        self.is_done = False

    def advance(self) -> None:
        global current
        self.token, self.is_done, current = "a", True, 1

    def drop(self) -> None:
        self.token = None


def case_what_mypy_believes_after_a_call() -> object:
    global current
    reader, found = Reader(), list[object]()
    reader.token, current = None, None
    if not reader.is_done:
        reader.advance()
        found += reader.token, current, reader.is_done
        if reader.token is not None:
            found.append("set")
        if reader.is_done:
            found.append("done")
    reader.token = "b"
    reader.drop()
    found.append(reader.token)
    found.append("gone" if reader.token is None else "kept")
    return found


def appended(n: int, items: list[int] = []) -> list[int]:  # noqa: B006
    items.append(n)
    return list(items)


def case_default_arguments() -> object:
    return appended(1), appended(2)


def each(items: list[int], visit: Callable[[int], None]) -> None:
    for item in items:
        visit(item)


def case_variable_that_a_closure_sets() -> object:
    found: int | None = None
    is_empty = True

    def visit(item: int) -> None:
        nonlocal found, is_empty
        found, is_empty = item, False

    if is_empty:
        each([1, 2], visit)
        if not is_empty and found is not None:
            return found + 1
    return found


def case_unpacking_of_the_wrong_length() -> object:
    items: Any = [1, 2, 3]
    a, b = items
    return a, b


def case_replaced_function() -> object:
    with patch.object(replaced, "name", lambda: "other"):
        return replaced.greeting()


made: list[Callable[[], int]] = []
for number in range(2):

    def repeated(*, number: int = number) -> int:
        return number

    made += repeated, lambda number=number: -number  # type: ignore[misc]


def case_functions_from_a_top_level_loop() -> object:
    return [function() for function in made], repeated()


def case_a_local_that_a_test_shows_to_be_none() -> object:
    def first(names: dict[str, int]) -> tuple[int | None, str]:
        found = names.get("a")
        if found is None:
            return found, "absent"
        return found + 1, ""

    return first({}), first({"a": 1})


def case_lambda_in_dead_code() -> object:
    n = int("1")
    if n is None:
        return sorted([n], key=lambda it: -it)
    return n
