"""Make closures in loops, compose them, and iterate through them."""

import sys

SIZE = int(sys.argv[1]) if len(sys.argv) > 1 else 14000


def counter(step):
    count = 0

    def advance():
        nonlocal count
        count += step
        return count

    return advance


def compose(f, g):
    return lambda x: g(f(x))


def memoize(f):
    known = {}

    def remembered(x):
        if x not in known:
            known[x] = f(x)
        return known[x]

    return remembered


def take(n, source):
    for _ in range(n):
        yield source()


def fold(f, total, values):
    for value in values:
        total = f(total, value)
    return total


def play(turn, total):
    def pipeline(x):
        return x % 16

    for i in range(1, 5):
        pipeline = compose(pipeline, lambda x, i=i: (x * i + turn) % 1009)
    square = memoize(lambda x: x * x)
    values = take(60, counter(turn))
    return fold(
        lambda so_far, x: (so_far + square(pipeline(x))) % 1000003, total, values
    )


def main():
    total = 0
    for turn in range(1, SIZE + 1):
        total = play(turn, total)
    print(total)


main()
