def case_names_of_the_scope() -> object:
    n = int("1")
    return sorted(locals()), eval("n + 1"), n
