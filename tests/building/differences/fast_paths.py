"""Operations that `native/fast_paths` shortens, at the edges of each short way."""

from __future__ import annotations

from collections.abc import Callable
from math import floor
from types import ModuleType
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


def case_bitwise_operators_on_wide_integers() -> object:
    wide = [*WHOLE, 2**60 - 1, 2**60, 2**63 - 1, 2**63, 2**64 - 1, 2**90 - 1, 2**90]
    wide += [-it for it in wide]
    return [(a & b, a | b, a ^ b, (a * 3 + b) & 0xFFFFFFFF) for a in wide for b in wide]


def round_down(number: float) -> int:
    return floor(number)


def case_floors() -> object:
    numbers = [0.0, 0.5, 1.0, 1e15 - 0.5, 1e15, 1e300, float("inf"), float("nan")]
    return [attempt(round_down, it * sign) for it in numbers for sign in (1.0, -1.0)]


def case_boxes_keep_their_values_while_held() -> object:
    held: list[object] = []
    for step in range(5000):
        passing: list[object] = [2000 + step * 1024, step / 4]
        passing += [(-3) ** (step % 41) * sign for sign in (1, -1)]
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
        lambda: str(-a),
        lambda: type(int(a)).__name__,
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
    found += [(a + b, (a + b).isascii(), a + b in TEXTS) for a in TEXTS for b in TEXTS]
    joined = ["".join([a, b, a]) for a in TEXTS for b in TEXTS]
    found += [(it, it.isascii(), it in TEXTS) for it in joined]
    found += [attempt(lambda it: "".join(it), it) for it in (["a", 1], ("a", "b"), [])]
    found += [attempt(lambda it: chr(it), code) for code in (-1, 0, 255, 256, 2**21)]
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


class Alike:
    def __eq__(self, other: object) -> bool:
        return other == 7

    def __hash__(self) -> int:
        return 7


def case_keys_that_collide_or_were_deleted() -> object:
    found = []
    # A dict has wider indexes at 2**8 entries, and again at 2**16.
    for size in (0, 5, 200, 50_000):
        for spell in (
            lambda n: n * 1024 - 2,
            str,
            lambda n: Link(None) if n % 2 else n,
        ):
            keys: list[object] = [spell(n) for n in range(size)]
            entries: dict[object, object] = dict.fromkeys(keys[::2], 0)
            for key in keys[::6]:
                del entries[key]
            members = set(entries)
            keys += [spell(n) for n in range(9)] + [None, -1, Alike(), 7, 2.0]
            for key in keys[-300:]:
                found.append((key in entries, key in members, entries.get(key, "no")))
                entries[key] = len(found)
            found.append((True, True, [it for _, it in entries.items()][-20:]))
            found.append((True, True, [key in members for key in entries][-20:]))
    return found


def case_attributes_wherever_they_are_kept() -> object:
    # Called by their own names, these would change how the package's classes compile.
    tools: list[Any] = [setattr, delattr, vars, Link, vars(object)["__setattr__"]]
    store, delete, entries_of, claimed, store_plainly = tools

    def read(owner: Any) -> object:
        names = attempt(lambda: owner.x), getattr(owner, "y", "no")
        return names, isinstance(owner, claimed)

    members: list[dict[str, object]] = [{}, {"x": None}, {"__slots__": ("x", "z")}]
    members += [{"x": property(lambda _: 5)}, {"__getattr__": lambda _, name: name}]
    members += [{"__getattribute__": lambda *_: Link}, {"__class__": Link}]
    classes: list[Any] = [type("Kind", (), each) for each in members]
    classes.append(type("Deaf", (classes[2],), {"__setattr__": lambda *_: None}))
    found = []
    for owner in [ModuleType("m"), *(cls() for cls in classes for _ in range(2))]:
        steps: list[Callable[..., object]] = [
            lambda it: store(it, "x", 1),
            lambda it: store(it, "y", 2),
            lambda it: delete(it, "x"),
            lambda it: store_plainly(it, "x", 7),
            lambda it: entries_of(it).update(x=3),
            lambda it: entries_of(it).update({0: 0, "y": 4}),
            lambda it: store(type(it), "y", property(lambda _: 6)),
            lambda it: delete(type(it), "y"),
        ]
        for step in steps:
            found += [str(read(owner)), attempt(step, owner)]
    return found
