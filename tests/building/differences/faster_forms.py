"""Code that the rewrites for speed change, or must leave."""

from __future__ import annotations

import re
from dataclasses import dataclass, field

from .fast_paths import attempt

_MARKUP = re.compile(r"[<>&\x00-\x08]")
_TAB = re.compile(r"([^\n]*?)\t|x{2}\t")
_TAG = re.compile(r"(?:<(\w+))+>?", re.ASCII)
_OPTIONAL = re.compile(r"<?(?!-)a*")


@dataclass
class Pair:
    first: int
    second: str | None = None


def case_a_dataclass_with_a_compiled_initialiser() -> object:
    pairs = [Pair(1), Pair(second="b", first=2)]
    return pairs, Pair(1) == Pair(1, None), attempt(Pair), attempt(Pair, 1, "", 3)


@dataclass(slots=True, eq=False)
class Hit:
    time: int
    place: float = field(init=False, repr=False)
    kind: str | None = None


def case_a_field_that_is_stored_later() -> object:
    hit = Hit(1, "wall")
    before = attempt(lambda: hit.place)
    hit.place = 2.5
    return before, hit.place, repr(hit), attempt(Hit, 1, 2.5, "wall")


def escaped(text: str) -> object:
    twice = _TAG.sub(r"[\1", _MARKUP.sub(lambda it: it[0] + escaped_tabs(text), text))
    return twice, _OPTIONAL.sub("-", text), bool(_TAG.search(text))


def escaped_tabs(text: str) -> str:
    return _TAB.sub(lambda it: f"{it[1]} ", text)


def malformed(text: str) -> str:
    return _TAG.sub(r"\9", text)


def case_searches_that_need_a_mark() -> object:
    texts = ["", "plain", "é😀", "a<b>\t", "\0", "😀&", "<"]
    return [(escaped(it), attempt(malformed, it)) for it in texts]


def stepped(start: int, stop: int, step: int) -> object:
    found = []
    last = -99
    for last in range(start, stop, step):
        start = step = 100
        if last == 2:
            continue
        found.append(last)
        if len(found) > 9:
            break
    else:
        found.append(0)
    return found, last


def case_ranges_with_any_step() -> object:
    ends = [-7, 0, 1, 6, 2**70]
    return [attempt(stepped, a, b, c) for a in ends for b in ends for c in (-3, 0, 2)]


def case_enumerate_from_a_start() -> object:
    found = []
    at = -1
    for at, letter in enumerate("abc", 5):
        found.append((at, letter))
        at *= 2
    return found, at


def case_extremes_of_several() -> object:
    return [(min(a, 2, b), max(a, b, 2, -1)) for a in range(4) for b in range(4)]


def case_widths_and_precisions() -> object:
    found = []
    for n in (0, 7, -7, 12345, -12345, 2**70):
        found.append(f"{n:4}{n:4}|{n:04d}|{n:<4}|{n:02x} {n} {n!r:>7} {n / 8:.2f}\n")
        found += [
            f"{n}",
            f"{n > 0}",
            f"{n:03}",
            f"{n:{n % 5}}",
            f"{f'{n:3}':*^9}",
            f"{str(n):6}",
        ]
    return found


def case_spread_tuples() -> object:
    order = []

    def pair(n: int) -> tuple[int, float]:
        order.append(n)
        return n, n

    def listed(a: int, b: float, c: int, d: int, e: float) -> object:
        return [a, b, c, d, e]

    return listed(*pair(1), len(order), *pair(2)), order, [max(*pair(n)) for n in [3]]


class Priced:
    def __format__(self, specification: str) -> str:
        return f"${specification}"


def case_a_class_that_formats_itself() -> object:
    return (
        f"{Priced()}",
        f"at {Priced()} or {Priced()}",
        f"{Priced():2}{Priced()}.",
    )
