"""Quicksort and merge sort written out, and list.sort with and without a key."""

import sys

SIZE = int(sys.argv[1]) if len(sys.argv) > 1 else 80000

seed = 1


def numbers(n):
    global seed
    items = []
    for _ in range(n):
        seed = seed * 16807 % 2147483647
        items.append(seed % 1000000)
    return items


def quicksort(items, low, high):
    if low >= high:
        return
    pivot, i, j = items[(low + high) // 2], low, high
    while i <= j:
        while items[i] < pivot:
            i += 1
        while items[j] > pivot:
            j -= 1
        if i <= j:
            items[i], items[j] = items[j], items[i]
            i, j = i + 1, j - 1
    quicksort(items, low, j)
    quicksort(items, i, high)


def merge_sort(items):
    if len(items) < 2:
        return items
    middle = len(items) // 2
    left, right = merge_sort(items[:middle]), merge_sort(items[middle:])
    merged, i, j = [], 0, 0
    while i < len(left) and j < len(right):
        if right[j] < left[i]:
            merged.append(right[j])
            j += 1
        else:
            merged.append(left[i])
            i += 1
    return merged + left[i:] + right[j:]


def checksum(items):
    total = 0
    for item in items:
        total = (total * 31 + item) % 1000003
    return total


class Player:
    def __init__(self, name, score):
        self.name = name
        self.score = score


def main():
    items = numbers(SIZE)
    quicksort(items, 0, len(items) - 1)
    print(checksum(items))

    print(checksum(merge_sort(numbers(SIZE))))

    items = numbers(SIZE)
    items.sort()
    print(checksum(items))

    players = [
        Player(f"player{i}", n % 1000) for i, n in enumerate(numbers(SIZE // 2), 1)
    ]
    players.sort(key=lambda player: (-player.score, player.name))
    print(players[0].name, players[-1].name)


main()
