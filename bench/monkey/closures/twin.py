def adder(amount):
    return lambda x: x + amount


def compose(f, g):
    return lambda x: g(f(x))


def chain(count):
    if count == 0:
        return lambda x: x
    return compose(adder(count), chain(count - 1))


def pair(first, second):
    return lambda pick: pick(first, second)


def head(a, b):
    return a


def tail(a, b):
    return b


def numbers(count):
    return None if count == 0 else pair(count, numbers(count - 1))


def fold(cells, total, step):
    while cells:
        total += step(cells(head))
        cells = cells(tail)
    return total


print(sum(fold(numbers(50), turn, chain(10)) for turn in range(5000, 0, -1)))
