def is_safe(row, placed):
    distance = 1
    for other in placed:
        if other == row or other == row + distance or other == row - distance:
            return False
        distance += 1
    return True


def solutions(size, remaining, placed):
    if remaining == 0:
        return 1
    total = 0
    for row in range(size):
        if is_safe(row, placed):
            total += solutions(size, remaining - 1, (row, *placed))
    return total


print(solutions(11, 11, ()))
