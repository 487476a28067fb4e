def case_identity() -> object:
    pair = int("1"), 2
    other = pair
    return pair is other
