def name() -> str:
    return "own"


def greeting() -> str:
    return f"hello, {name()}"
