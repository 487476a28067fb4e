def same(number: int) -> int:
    return number
