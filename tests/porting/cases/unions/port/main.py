from sys import argv

from intopy.ported import (
    format_number,
    open_module,
    parse_integer,
    present,
    sort_by,
    table_key,
    to_lua,
)
from intopy.runtime.lua import as_integer
from intopy.runtime.lua.ported_package import run_main

open_module()

# Keys and values of several types. The recorded run has n = 1.
part: int = present(parse_integer(argv[1]))
n: int = present(parse_integer(argv[2]))


def either(number: int) -> bool | int:
    if number == 2:
        return True
    return number


def boolean_keys() -> None:
    names: dict[int, str] = {0: "none"}
    names[as_integer(to_lua(either(n)))] = "some"
    print(names[1], names[as_integer(to_lua(either(n)))], sep="\t")


def boolean_lookups() -> None:
    names: dict[int, str] = {0: "none", 1: "one"}
    print(names[as_integer(to_lua(either(n)))])


def float_keys() -> None:
    counts: dict[float, int] = {}
    for key in [n / 2, 1.0, float(n) / n]:
        counts[table_key(key)] = counts.get(key, 0) + 1
    keys: list[float] = list(counts)
    sort_by(keys)
    for key in keys:
        print(format_number(key), counts[key], sep="\t")


def main() -> None:
    if part == 0 or part == 1:
        boolean_keys()
    if part == 0 or part == 2:
        boolean_lookups()
    if part == 0 or part == 3:
        float_keys()


if __name__ == "__main__":
    run_main(main, "main.lua")
