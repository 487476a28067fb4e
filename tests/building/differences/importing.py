pi = 3


def exact() -> float:
    from math import pi

    return pi


def case_an_import_in_a_function_is_local() -> object:
    return exact(), pi
