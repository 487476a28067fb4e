def globals() -> dict[str, int]:
    return {"answer": 42}


def case_a_module_that_hides_a_builtin() -> object:
    return globals()
