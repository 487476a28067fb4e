"""Generators: permutations yielded from deep recursion, through a pipeline."""

import sys

SIZE = int(sys.argv[1]) if len(sys.argv) > 1 else 18


def permute(items, n):
    if n <= 1:
        yield items
    else:
        last = n - 1
        for i in range(n):
            items[last], items[i] = items[i], items[last]
            yield from permute(items, last)
            items[last], items[i] = items[i], items[last]


def as_number(digits):
    n = 0
    for digit in digits:
        n = n * 10 + digit
    return n


def main():
    for divisor in range(2, SIZE + 2):
        count = total = 0
        numbers = (as_number(digits) for digits in permute([1, 2, 3, 4, 5, 6, 7, 8], 8))
        for n in (n for n in numbers if n % divisor == 0):
            count += 1
            total += n
        print(divisor, count, total)


main()
