"""Variable arguments and multiple results: packing, unpacking, forwarding and try."""

import sys

SIZE = int(sys.argv[1]) if len(sys.argv) > 1 else 450000

calls = 0


def add_up(*values):
    total = 0
    for value in values:
        total += value
    return total


def bounds(first, *rest):
    low = high = first
    for value in rest:
        if value < low:
            low = value
        elif value > high:
            high = value
    return low, high


def scale(factor, *values):
    return [value * factor for value in values]


def rotate(first, second, *rest):
    return second, first, *rest


def counted(f):
    def wrapper(*arguments):
        global calls
        calls += 1
        return f(*arguments)

    return wrapper


def divide(a, b):
    if b == 0:
        raise ValueError("division by zero")
    return a // b, a % b


def main():
    counted_sum, total, failures = counted(add_up), 0, 0
    for i in range(1, SIZE + 1):
        low, high = bounds(*rotate(i % 13, i % 7, i % 29, 11, i % 5))
        total += counted_sum(low, high, *scale(3, i, low, high))
        try:
            quotient, remainder = divide(i, i % 50)
        except ValueError:
            failures += 1
        else:
            total += quotient + remainder
    print(total, calls, failures)


main()
