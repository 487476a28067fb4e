from intopy.ported import open_module
from intopy.runtime.lua import Table, Value, each_pair

open_module()


def total(numbers: list[int]) -> int:
    """Adds up a list.

    Args: numbers (integer[])
    """
    total = 0
    for number in numbers:
        total += number
    return total


def count(value: Value) -> int:
    """It takes anything, so it stays dynamic."""
    if not isinstance(value, Table):
        return 1
    count_2 = 0
    for _, part in each_pair(value):
        count_2 += count(part)
    return count_2
