WEIGHTS = {0: 3, 1: 5, 2: 7, 3: 11}


def node(key, left, right):
    return {"key": key, "left": left, "right": right}


def insert(tree, key):
    if tree is None:
        return node(key, None, None)
    if key < tree["key"]:
        return node(tree["key"], insert(tree["left"], key), tree["right"])
    return node(tree["key"], tree["left"], insert(tree["right"], key))


def grow(count, seed):
    tree = None
    for _ in range(count):
        seed = (seed * 75 + 74) % 65537
        tree = insert(tree, seed)
    return tree


def weigh(tree):
    if tree is None:
        return 0
    return weigh(tree["left"]) + WEIGHTS[tree["key"] % 4] + weigh(tree["right"])


print(sum(weigh(grow(300, turn)) for turn in range(400, 0, -1)))
