from collections.abc import Iterator


def guarded(log: list[str]) -> Iterator[int]:
    try:
        yield 1
    finally:
        log.append("closed")


def case_abandoned_generator() -> object:
    log: list[str] = []
    next(guarded(log))
    return log
