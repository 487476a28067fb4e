"""Operations that `native/fast_paths` shortens, at the edges of each short way."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

WHOLE = [0, 1, -1, -5, -6, 257, 1024, 1025, 2**30 - 1, 2**30, 2**31, -(2**31), 2**32]
WHOLE += [3037000500, 2**53 + 1, 2**61, -(2**61), 2**62 - 1, -(2**62), 2**62, 2**70]
TEXTS = ["", "a", "b", "ab", "aa", "\0", "é", "Ā", "Āa", "ȁ", "š", "😀", "aé"]

Odd: Any = type("Odd", (int,), {"__add__": lambda self, other: "odd"})


def attempt(function: Callable[..., object], *arguments: object) -> object:
    try:
        return function(*arguments)
    except Exception as error:
        return type(error).__name__


def case_products() -> object:
    return [a * b for a in WHOLE for b in WHOLE]


def case_boxes_keep_their_values_while_held() -> object:
    held: list[object] = []
    for step in range(5000):
        passing: list[object] = [2000 + step * 1024, step / 4]
        if step % 7 == 0:
            held += passing
    return held


def operate(a: Any, b: Any) -> object:
    def added() -> object:
        total = a
        total += b
        return total

    forms: list[Callable[[], object]] = [
        added,
        lambda: a + b,
        lambda: a - b,
        lambda: a * b if type(a) is not str and type(b) is not str else None,
        lambda: a / b,
        lambda: (a == b, a != b),
        lambda: (a < b, a <= b, a > b, a >= b),
        lambda: 1 if a else 0,
    ]
    return [attempt(form) for form in forms]


def case_operators_on_any_values() -> object:
    values: list[object] = [0, -1, 7, 2**31 - 1, -(2**31), 2**53 + 1, True, Odd(3)]
    values += [0.0, -0.0, 0.5, float("inf"), float("nan"), 2.0**53]
    values += ["a", "b", "ab", "", "\u0161", None]
    return [operate(a, b) for a in values for b in values]


def use_list(at: int) -> object:
    items = [10, 20, 30]
    items[at] += 1
    items.append(items[at])
    return items


def item_of(container: Any, key: Any) -> object:
    found = container[key], len(container)
    if not isinstance(container, tuple | str):
        container[key] = 0
    return found, str(container)


def case_positions() -> object:
    places = [-4, -3, -1, 0, 2, 3, 2**62 - 1, 2**64, -(2**64)]
    containers: list[object] = [[1, 2, 3], (1, 2, 3), {2: 5}, "abc", None]
    found = [attempt(use_list, at) for at in places]
    return found + [attempt(item_of, it, at) for it in containers for at in places]


def character(text: str, at: int) -> str:
    return text[at]


def case_strings() -> object:
    found: list[object] = [(a == b, a < b, a >= b) for a in TEXTS for b in TEXTS]
    for text in TEXTS:
        found.append([it + "." for it in text])
        for at in range(-3, 4):
            found += [text[at : at + 1], attempt(character, text, at), text == "ab"]
    return found


def case_arguments_of_function_values() -> object:
    def none() -> object:
        return ()

    def optional(a: int, b: int = 2, *, c: int = 3) -> object:
        return a, b, c

    def required(a: int, *, c: int) -> object:
        return a, c

    def rest(a: int, b: int = 2, *more: int, c: int = 3) -> object:
        return a, b, more, c

    def named(a: int, *more: int, **others: int) -> object:
        return a, more, others

    def only_named(a: int = 1, **others: int) -> object:
        return a, others

    functions: list[Any] = [none, optional, required, rest, named, only_named]
    found = []
    for function in functions * 2:
        found += [attempt(function, *range(count)) for count in range(5)]
        found.append(attempt(lambda: function(1, c=9)))  # noqa: B023
    return found


class Link:
    def __init__(self, following: Link | None) -> None:
        self.following = following


class Longer(Link):
    pass


def case_classes_of_values() -> object:
    values: list[object] = [None, True, 1, 1.5, "", Odd(1), Link(None), Longer(None)]
    classes: list[Any] = [int, bool, float, object, Link, Longer, (str, Link), Callable]
    return [isinstance(value, cls) for value in values for cls in classes]


def case_freeing_a_long_chain() -> object:
    chain: Link | None = None
    for _ in range(500_000):
        chain = Link(chain)
    chain = None
    return chain


class Sparse:
    label: str
    count: int


def case_a_new_instance_has_nothing_of_a_freed_one() -> object:
    found = []
    for turn in range(200):
        instances = [Sparse() for _ in range(turn % 100)]
        found.append(
            any(hasattr(it, "label") or hasattr(it, "count") for it in instances)
        )
        for each in instances:
            each.label, each.count = "a", turn
    return found


def entry(entries: dict[object, int], key: object) -> int:
    entries[key] = entries[key] + 1
    return entries.get(key, 0) + entries.get("absent", 5)


def case_keys() -> object:
    keys: list[object] = [-2, -1, 0, True, 1, 1.0, 2**31, 2**61, "a", "".join("ab"), []]
    entries: dict[object, int] = {-2: 0, -1: 0, 1.0: 0, 2**31: 0, 2**61: 0, "ab": 0}
    return [attempt(entry, entries, key) for key in keys], entries
