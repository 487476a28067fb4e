def count_primes(limit):
    composite = [False] * limit
    found = 0
    for n in range(2, limit):
        if not composite[n]:
            for m in range(n * n, limit, n):
                composite[m] = True
            found += 1
    return found


def insertion_sort(items):
    for i in range(1, len(items)):
        item, j = items[i], i
        while j > 0 and items[j - 1] > item:
            items[j] = items[j - 1]
            j -= 1
        items[j] = item
    return items


print(count_primes(2_000_000))
print(insertion_sort([i * 7919 % 10007 for i in range(4000)])[2000])
