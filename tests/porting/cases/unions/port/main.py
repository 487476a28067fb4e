"""Keys and values of several types. The recorded run has n = 1."""

from __future__ import annotations

import operator
import re
from collections.abc import Callable
from dataclasses import dataclass

from intopy.ported import (
    DefaultTable,
    UniqueList,
    each_capture,
    each_position,
    find_pattern,
    format_number,
    lookup,
    match_pattern,
    narrow,
    offset,
    pattern_captures,
    print_bytes,
    replace_pattern,
    search_from,
    show,
    sort_by,
    table_key,
    to_integer,
    up_to_nil,
    with_items,
)
from intopy.ported.byte_arguments import argv
from intopy.ported.byte_strings import expect, open_module, to_lua
from intopy.runtime.lua import Table, each_item, each_pair, length, new_table
from intopy.runtime.lua.ported_package import run_main
from intopy.runtime.lua.records import record
from intopy.runtime.lua.stdlib import print as lua_print
from intopy.runtime.lua.stdlib import setmetatable

open_module()
index_record = record("__index")
_OPTIONAL_ITEMS_PATTERN = re.compile(r"(\d)", re.ASCII)


@dataclass(slots=True, eq=False)
class Waiting(dict[int, "tuple[int, str]"]):
    first: int
    last: int


@dataclass(slots=True, eq=False)
class Node(list["Node"]):
    count_: int
    label: str | None = None


@dataclass(slots=True, eq=False)
class Copy(list[str]):
    count_: int


@dataclass(slots=True, eq=False)
class CellRecord(UniqueList[int]):
    pass


@dataclass(slots=True, eq=False)
class Record(UniqueList[int]):
    pass


part = to_integer(argv[1])
n = to_integer(argv[2])


def either(number: int) -> bool | int:
    if number == 2:
        return True
    return number


def boolean_keys() -> None:
    names: dict[int, str] = {0: "none"}
    names[narrow(either(n), int)] = "some"
    print_bytes(names[1], names[narrow(either(n), int)])


def boolean_lookups() -> None:
    names: dict[int, str] = {0: "none", 1: "one"}
    print_bytes(names[narrow(either(n), int)])


def float_keys() -> None:
    counts: dict[float, int] = {}
    for key in [n / 2, 1.0, float(n) / n]:
        counts[table_key(key)] = counts.get(key, 0) + 1
    keys: list[float] = list(counts)
    sort_by(keys)
    for key in keys:
        print(format_number(key), counts[key], sep="\t")


def operators() -> None:
    value, other = either(n), either(n - 1)
    print(
        show(value == other and isinstance(value, bool) == isinstance(other, bool)),
        show(not (value == 1 and not isinstance(value, bool))),
        show(value == 5),
        show(isinstance(value, (int, float)) and not isinstance(value, bool)),
        sep="\t",
    )
    assert type(value) is int
    print(value + 1)


def ordered() -> None:
    values: list[int | str] = [n, "b", "a", 3]
    print(
        show(narrow(values[0], int) < narrow(values[3], int)),
        show(bool(operator.le(values[1], values[2]))),
        sep="\t",
    )
    items: list[tuple[int, int]] = [(1, 4), (3, n + 1)]
    for pair in items:
        print(show(bool(operator.lt(values[pair[0] - 1], values[offset(pair[1])]))))


def copies() -> None:
    prices: dict[str, int] = {f"{n}": 1, "tea": 2}
    result: dict[str, int] = prices.copy()
    total = sum(result.values())
    key: int | str = n - 2 if n > 1 else "tea"
    print(total, (result.get(key) if isinstance(key, str) else None) or 0, sep="\t")


def split(text: str, separator: int) -> list[str]:
    return list(each_capture(text, f"[^{separator}]+"))


def reused(text: str, count: str) -> None:
    text_2 = split(text, n)
    count_2 = to_integer(count)
    if n > 1:
        count_2 += 1
    print_bytes(str(len(text_2) + count_2), text_2[0])


def patterns() -> None:
    text = "f(a(1), 2) = 1 g(5)"
    print_bytes(
        show(match_pattern(text, "%b()", n)),
        show(find_pattern(text, f"{n}%)")[0]),
        show(find_pattern(text, "%b()", n)[0] is not None),
    )
    left, right = pattern_captures(2, text, f"(%a)%(({n})")
    print_bytes(show(left), show(right))

    def gsub_callback(name: str, list_: str) -> str:
        return list_ + name

    print_bytes(replace_pattern(text, "(%a)(%b())", gsub_callback, 2)[0])

    def gsub_callback_2(digit: str, after: str | None) -> str | None:
        return digit if after is not None else None

    print_bytes(replace_pattern(text, f"({n})(.)", gsub_callback_2, 2)[0])


def queue() -> None:
    waiting = Waiting(0, -1)
    for i in range(1, n + 3):
        waiting.last += 1
        waiting[waiting.last] = i, "job"
    waiting.pop(waiting.first, None)
    waiting.first += 1
    print(waiting.first, show(0 not in waiting), waiting[waiting.first][0], sep="\t")


def tree() -> None:
    node = with_items(Node(1), [Node(2), Node(n, label="last")])
    node.append(Node(4))
    copy = Copy(0)
    for child in node:
        copy.count_ = copy.count_ + child.count_ + len(child)
        copy.append(child.label if child.label is not None else "none")
        if child.count_ > 5:
            node = child
    print_bytes(
        str(len(node)), str(copy.count_), " ".join(copy), show(len(show(copy)) > 7)
    )


def walked() -> None:
    mixed = new_table("a", "b")
    mixed.name = "c"
    size = sum(n for _, _ in each_pair(mixed))
    lua_print(size, length(mixed))


def defaults() -> None:
    counts: dict[str, int] = DefaultTable({}, lambda _unused0, _unused1: 0)
    for word in ["a", "b", "a"]:
        counts[word] += n
    print(
        counts["a"],
        counts["z"],
        show(counts["y"] is not None),
        show(counts.get("z")),
        sep="\t",
    )

    def index(known: dict[int, int], i: int) -> int:
        known[i] = -1 if i < 0 else known[i - 1] + 2 * i - 1
        return known[i]

    squares: dict[int, int] = DefaultTable({0: 0}, index)
    print(squares[n], squares[3], sep="\t")

    def index_function(_unused0: Table, i: int) -> int | None:
        return i if i < 2 else None

    sometimes = expect(
        setmetatable(new_table(), index_record(__index=to_lua(index_function))), Table
    )
    lua_print(sometimes[n])


def upper_of(value: str) -> str:
    return value.encode().upper().decode()


def lower_of(value: str) -> str:
    return value.encode().lower().decode()


def passed() -> None:
    styles: dict[str, Callable[[str], str]] = {
        "loud": upper_of,
        "soft": lower_of,
        "same": upper_of,
    }
    print_bytes(
        styles["loud" if n > 1 else "soft"]("Ab"), show(styles["same"] is upper_of)
    )


def size(text: str) -> tuple[int, int]:
    return len(text), 1


def twice(number: int) -> int:
    return 2 * number


def shared() -> None:
    def steps_function(text: str) -> tuple[int | str, bool | int]:
        return text + "!", True

    steps: list[Callable[[str], tuple[int | str, bool | int]]] = [size, steps_function]
    settings: dict[str, int | str] = {
        "width": twice(size("ab")[0]) + n,
        "title": steps[1]("a")[0],
    }
    copy: dict[str, int | str] = settings.copy()
    if n > 4:
        copy["title"] = n
    print_bytes(
        "-" * narrow(copy["width"], int),
        narrow(copy["title"], str).encode().upper().decode(),
        show(0 < n <= len(steps)),
    )


def from_zero() -> None:
    cells: dict[int, int] = {i: i * i for i in range(3)}
    cells[n] = -1
    weighted = sum(i * cell for i, cell in each_position(cells))
    print(weighted, cells[0], sep="\t")


def counted() -> None:
    words: list[str] = []
    size = 0
    for _ in range(n + 1):
        if size < 9:
            size += 1
            words.append("w")
    print_bytes("".join(words))


def optional_items() -> None:
    extra: str | None = "b" if n > 1 else None
    short: list[str] = up_to_nil(["a", extra])
    holed = new_table(extra, "c")
    short.append("z")
    seen = 0
    for _, _ in each_item(holed):
        seen += 1
    print_bytes(str(len(short)), "".join(short), str(seen))
    start, _, digit = (
        (None, None, None)
        if (found := search_from(_OPTIONAL_ITEMS_PATTERN.search, "a1b2", n)) is None
        else (found.start() + 1, found.end(), found[1])
    )
    none: None = None
    if start is not None:
        assert digit is not None
        print(len([digit, digit]), show(none), sep="\t")


def lists_as_keys() -> None:
    cells: list[CellRecord] = [
        with_items(CellRecord(), [1, 1]),
        with_items(CellRecord(), [1, n]),
        with_items(CellRecord(), [1, 1]),
    ]
    costs: dict[CellRecord, int] = {}
    for i, cell in enumerate(cells, 1):
        costs[cell] = costs.get(cell, 0) + i + cell[1]
    cells[0][0] = 9
    print(
        costs[cells[0]],
        costs[cells[1]],
        show(lookup(costs, with_items(Record(), [1, 1]))),
        show(cells[1] is cells[2]),
        sep="\t",
    )


def main() -> None:
    if part == 0 or part == 1:
        boolean_keys()
    if part == 0 or part == 2:
        boolean_lookups()
    if part == 0 or part == 3:
        float_keys()
    if part == 0 or part == 4:
        operators()
    if part == 0 or part == 5:
        ordered()
    if part == 0 or part == 6:
        copies()
    if part == 0 or part == 7:
        reused("a1b2c", "7")
    if part == 0 or part == 8:
        patterns()
    if part == 0 or part == 9:
        queue()
    if part == 0 or part == 10:
        tree()
    if part == 0 or part == 11:
        walked()
    if part == 0 or part == 12:
        defaults()
    if part == 0 or part == 13:
        passed()
    if part == 0 or part == 14:
        shared()
    if part == 0 or part == 15:
        from_zero()
    if part == 0 or part == 16:
        counted()
    if part == 0 or part == 17:
        optional_items()
    if part == 0 or part == 18:
        lists_as_keys()


if __name__ == "__main__":
    run_main(main, "main.lua")
