def map_all(items, change):
    def walk(items, done):
        if not items:
            return done
        return walk(items[1:], done + [change(items[0])])

    return walk(items, [])


def reduce(items, total, combine):
    if not items:
        return total
    return reduce(items[1:], combine(total, items[0]), combine)


def randoms(count, seed, done):
    if count == 0:
        return done
    following = (seed * 75 + 74) % 65537
    return randoms(count - 1, following, done + [following])


def piece(items, start, end, done):
    if start < end:
        return piece(items, start + 1, end, done + [items[start]])
    return done


def merge(left, i, right, j, done):
    if i == len(left):
        return piece(right, j, len(right), done)
    if j == len(right):
        return piece(left, i, len(left), done)
    if right[j] < left[i]:
        return merge(left, i, right, j + 1, done + [right[j]])
    return merge(left, i + 1, right, j, done + [left[i]])


def sort(items):
    count = len(items)
    if count < 2:
        return items
    half = count // 2
    left, right = sort(piece(items, 0, half, [])), sort(piece(items, half, count, []))
    return merge(left, 0, right, 0, [])


def main():
    total = 0
    for turn in range(2000, 0, -1):
        ordered = sort(map_all(randoms(40, turn, []), lambda x: x * 3))
        total += ordered[-1] + reduce(ordered, 0, lambda so_far, x: so_far + x)
    print(total)


main()
