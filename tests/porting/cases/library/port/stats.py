from intopy.ported import open_module
from intopy.runtime.lua import Table, Value, each_pair

open_module()


def total(numbers: list[int]) -> int:
    """Adds up a list.

    Args: numbers (integer[])
    """
    return sum(numbers)


def count(value: Value) -> int:
    """It takes anything, so it stays dynamic."""
    if not isinstance(value, Table):
        return 1
    return sum(count(part) for _, part in each_pair(value))
