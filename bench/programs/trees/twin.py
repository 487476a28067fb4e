"""Allocate and drop many small objects: binary trees, and linked lists of pairs."""

import sys

SIZE = int(sys.argv[1]) if len(sys.argv) > 1 else 50


class Tree:
    def __init__(self, value, left=None, right=None):
        self.value = value
        self.left = left
        self.right = right


def build(depth):
    if depth == 0:
        return Tree(1)
    return Tree(depth, build(depth - 1), build(depth - 1))


def total(tree):
    if tree.left is None:
        return tree.value
    return tree.value + total(tree.left) + total(tree.right)


def reverse(pairs):
    result = None
    while pairs is not None:
        head, pairs = pairs
        result = head, result
    return result


def main():
    lasting, result = build(14), 0
    for turn in range(1, SIZE + 1):
        result += total(build(8 + turn % 7))
        pairs = None
        for i in range(1, 5001):
            pairs = i + turn, pairs
        result += reverse(pairs)[0]
    print(result + total(lasting))


main()
