from dataclasses import dataclass
from sys import argv

from intopy.ported import open_module, to_integer, to_lua
from intopy.runtime.lua.ported_package import run_main

from .stats import count

open_module()


@dataclass(slots=True, eq=False)
class Point:
    x: int
    y: int


def main() -> None:

    sizes: list[int] = list(range(1, to_integer(argv[2]) + 1))
    point = Point(1, len(sizes))
    print(
        count(to_lua(sizes, list[int])),
        count(to_lua(point)),
        count("a"),
        point.x + point.y,
        sep="\t",
    )
    for size in sizes:
        print(size)


if __name__ == "__main__":
    run_main(main, "main.lua")
