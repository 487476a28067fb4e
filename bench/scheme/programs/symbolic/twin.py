def make_sum(a, b):
    if a == 0:
        return b
    if b == 0:
        return a
    return ("+", a, b)


def make_product(a, b):
    if a == 0 or b == 0:
        return 0
    if a == 1:
        return b
    if b == 1:
        return a
    return ("*", a, b)


def derive(e):
    if not isinstance(e, tuple):
        return 1 if e == "x" else 0
    operator, left, right = e
    if operator == "+":
        return make_sum(derive(left), derive(right))
    return make_sum(
        make_product(left, derive(right)), make_product(derive(left), right)
    )


def size(e):
    return 1 + size(e[1]) + size(e[2]) if isinstance(e, tuple) else 1


FORMULA = (
    "*",
    ("+", ("*", 3, ("*", "x", "x")), ("*", "a", "x")),
    ("*", ("+", "x", "b"), ("+", ("*", "x", "x"), 5)),
)

print(sum(size(derive(derive(derive(FORMULA)))) for _ in range(8000)))
