from collections.abc import Callable
from typing import TypeVar

from intopy.ported import item, print_bytes, show, to_integer
from intopy.ported.byte_arguments import argv
from intopy.ported.byte_strings import expect, open_module, to_lua
from intopy.runtime.lua import (
    Results,
    Value,
    call,
    callee,
    first,
    index,
    new_table,
    spread,
    true,
)
from intopy.runtime.lua.ported_package import run_main
from intopy.runtime.lua.records import record
from intopy.runtime.lua.stdlib import pcall, rawget, select, setmetatable
from intopy.runtime.lua.stdlib import print as lua_print
from intopy.runtime.lua.stdlib import type as lua_type

from .shelf import Crate, Shelf, Weight, difference

open_module()
weight_weigh_record = record("_weight", "weigh")
K = TypeVar("K")
T = TypeVar("T")

part = to_integer(argv[1])
n = to_integer(argv[2])


def hidden(value: Value) -> Value:
    """Gives its argument back, by way of dynamic code."""
    return rawget(setmetatable(new_table(value), new_table()), 1)


def mock() -> None:
    shelf = Shelf()
    shelf.add(Crate(n))
    shelf.add(Weight(2))
    print(shelf.total())


def through_dynamic_code() -> None:
    def weigh(*_: Value) -> Results:
        return 0

    crate = expect(
        hidden(
            to_lua(weight_weigh_record(_weight=1, weigh=weigh) if n > 5 else Crate(n))
        ),
        Crate,
    )
    print(crate.weigh())


def counted_results() -> None:
    found = expect(hidden(to_lua([Shelf()], list[Shelf])), list[Shelf])
    for name in ["crate_of"]:
        lua_print(
            first(
                select(
                    "#",
                    *spread(callee(index(to_lua(found[0]), name))(to_lua(found[0]), 0)),
                )
            ),
            *spread(
                select(
                    "#",
                    *spread(callee(index(to_lua(found[0]), name))(to_lua(found[0]), 2)),
                )
            ),
        )
    crate = Shelf().crate_of(n)
    print(show(crate.weigh() if crate is not None else None))


def caught_fault() -> None:
    lua_print(first(pcall(hidden(to_lua(difference)), to_lua(Crate(n)))))
    print(difference(Crate(n), Crate(1)))


def checked_arguments() -> None:
    shelves = expect(hidden(to_lua([Shelf()], list[Shelf])), list[Shelf])
    name = "label" if n > 1 else "mark"
    call(
        index(to_lua(shelves[0]), name),
        to_lua(shelves[0]),
        to_lua(
            "top"
            if n > 5
            else new_table() if (value := (n if n > 1 else n > 0)) is False else value
        ),
    )
    print_bytes(show(shelves[0].text), lua_type(shelves[0].sign))


def count(anything: dict[K, T]) -> int:
    return sum(1 for _ in anything)


def unlike_tables() -> None:
    ages: dict[str, int] = {"ada": n}
    names: dict[str, str] = {"ada": "Ada"}
    print(count(ages), count(names), count({1: n}), sep="\t")
    print_bytes(str(ages["ada"] + 1), names["ada"].encode().upper().decode())


def selected(*args: Value) -> int | None:
    value = expect(item(args, 2), int | None)
    return value


def selection() -> None:
    print(
        show(selected(hidden(n))),
        show(selected(true, index(hidden(new_table(n)), 1))),
        sep="\t",
    )


def main() -> None:
    parts: list[Callable[[], None]] = [
        mock,
        through_dynamic_code,
        counted_results,
        caught_fault,
        checked_arguments,
        unlike_tables,
        selection,
    ]
    for number, run in enumerate(parts, 1):
        if part == 0 or part == number:
            run()


if __name__ == "__main__":
    run_main(main, "main.lua")
