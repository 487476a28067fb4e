"""Plain calls: Fibonacci, Takeuchi's function, tail-recursive gcd and backtracking."""

import sys

SIZE = int(sys.argv[1]) if len(sys.argv) > 1 else 8


def fib(n):
    if n < 2:
        return n
    return fib(n - 1) + fib(n - 2)


def tak(x, y, z):
    if y >= x:
        return z
    return tak(tak(x - 1, y, z), tak(y - 1, z, x), tak(z - 1, x, y))


def gcd(a, b):
    return a if b == 0 else gcd(b, a % b)


def queens(board, columns, left, right):
    if columns == board:
        return 1
    count, free = 0, board & ~(columns | left | right)
    while free:
        bit = free & -free
        free ^= bit
        count += queens(board, columns | bit, (left | bit) << 1, (right | bit) >> 1)
    return count


def main():
    for turn in range(1, SIZE + 1):
        divisors = sum(gcd(i * turn, 46368) for i in range(1, 40001))
        print(fib(27), tak(21, 14, 7), divisors, queens(1023, 0, 0, 0))


main()
