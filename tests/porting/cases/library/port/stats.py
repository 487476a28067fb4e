from intopy.ported import open_module
from intopy.runtime.lua import Table, Value, as_integer, each_pair

open_module()


def total(numbers: list[int] | None = None) -> int:
    """Adds up a list.

    Args: numbers (integer[])
    """
    total = 0
    assert numbers is not None
    for number in numbers:
        total += number
    return total


def count(value: Value) -> int:
    """It takes anything, so it stays dynamic."""
    if not isinstance(value, Table):
        return 1
    count_2 = 0
    for _, part_value in each_pair(value):
        part: int = as_integer(part_value)
        count_2 += count(part)
    return count_2
