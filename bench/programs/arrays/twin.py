"""A sieve, a matrix product and an edit distance, all on plain lists."""

import sys

SIZE = int(sys.argv[1]) if len(sys.argv) > 1 else 8


def count_primes(limit):
    prime = [True] * (limit + 1)
    count = 0
    for i in range(2, limit + 1):
        if prime[i]:
            count += 1
            for multiple in range(i * i, limit + 1, i):
                prime[multiple] = False
    return count


def matrix(n, seed):
    return [[(i * seed + j * j) % 17 for j in range(1, n + 1)] for i in range(1, n + 1)]


def multiply(a, b):
    product = []
    for row in a:
        out = []
        for j in range(len(b[0])):
            total = 0
            for k, item in enumerate(row):
                total += item * b[k][j]
            out.append(total)
        product.append(out)
    return product


def distance(a, b):
    previous = list(range(len(b) + 1))
    for i, x in enumerate(a, 1):
        current = [i]
        for j, y in enumerate(b):
            current.append(
                min(previous[j + 1] + 1, current[j] + 1, previous[j] + (x != y))
            )
        previous = current
    return previous[-1]


def series(n, step):
    return [i * i // step % 5 for i in range(1, n + 1)]


def main():
    for turn in range(1, SIZE + 1):
        product = multiply(matrix(80, turn), matrix(80, turn + 1))
        edits = distance(series(400, turn), series(400, turn + 3))
        print(count_primes(300000 + turn), product[6][10], edits)


main()
