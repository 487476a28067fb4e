from __future__ import annotations

import itertools
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator

from greenlet import greenlet

from . import interpreted


def endless(n: int) -> int:
    return endless(n + 1) + 1


def even(n: int) -> bool:
    return not odd(n)


def odd(n: int) -> bool:
    return not even(n)


def fails(action: Callable[[], object]) -> bool:
    try:
        action()
    except RecursionError:
        return True
    return False


class Loop:
    def __init__(self, n: int) -> None:
        if n:
            Loop(n)

    def visit(self) -> int:
        return self.step() + 1

    def step(self) -> int:
        return 0

    def __add__(self, other: int) -> int:
        return self + other

    def __str__(self) -> str:
        return f"{self}"

    @property
    def size(self) -> int:
        return self.size + 1


class Again(Loop):
    def step(self) -> int:
        return self.visit()


def walk(n: int) -> Iterator[int]:
    yield from walk(n + 1)


def relay(items: Iterator[int]) -> Iterator[int]:
    yield 0
    yield next(items)


def composed(inner: Callable[[], int]) -> Callable[[], int]:
    return lambda: inner() + 1


def by_key(n: int) -> int:
    return sorted([n, n], key=by_key)[0]


def through_interpreted(x: float) -> float:
    return interpreted.call(through_interpreted)


def with_limit(limit: int, action: Callable[[], object]) -> object:
    usual = sys.getrecursionlimit()
    sys.setrecursionlimit(limit)
    try:
        return action()
    finally:
        sys.setrecursionlimit(usual)


def depth(n: int) -> int:
    return depth(n - 1) + 1 if n else 0


def on_thread(action: Callable[[], object], size: int = 0) -> object:
    results: list[object] = []
    thread = threading.Thread(target=lambda: results.append(action()))
    threading.stack_size(size)
    thread.start()
    thread.join()
    return results


def case_endless_functions() -> object:
    def inner(n: int) -> int:
        return inner(n) + 1

    return fails(lambda: endless(0)), fails(lambda: even(0)), fails(lambda: inner(0))


def case_endless_methods() -> object:
    loop: Loop = Again(0)
    return (
        (fails(lambda: Loop(1)), fails(loop.visit), fails(lambda: loop + 1)),
        (fails(lambda: str(loop)), fails(lambda: loop.size)),
    )


def case_endless_generator() -> object:
    return next(walk(0))


def case_endless_callbacks() -> object:
    return fails(lambda: by_key(1)), fails(lambda: through_interpreted(1))


def case_endless_on_other_stacks() -> object:
    def action() -> bool:
        return fails(lambda: endless(0))

    return on_thread(action), on_thread(action, 1 << 18), greenlet(action).switch()


def case_long_chain_of_closures() -> object:
    chain: Callable[[], int] = int
    for _ in range(300_000):
        chain = composed(chain)
    return chain()


def case_long_chain_of_generators() -> object:
    # Python would overflow its stack in freeing them, were they not in a list.
    chain: list[Iterator[int]] = [iter(range(9))]
    for _ in range(200_000):
        chain.append(relay(chain[-1]))
        next(chain[-1])
    return fails(lambda: next(chain[-1]))


class Link:
    def __init__(self, rest: Link | None) -> None:
        self.rest = rest


def case_freeing_a_long_list() -> object:
    head: Link | None = None
    for _ in range(500_000):
        head = Link(head)
    return head is None


def case_deep_recursion() -> object:
    return with_limit(200_000, lambda: depth(199_000))


def case_endless_at_a_high_limit() -> object:
    return with_limit(200_000, lambda: fails(lambda: endless(0)))


def spin() -> None:
    n = 0
    while n >= 0:
        n = (n + 1) % 7


def fibonacci(n: int) -> int:
    return n if n < 2 else fibonacci(n - 1) + fibonacci(n - 2)


def is_interrupted(action: Callable[[], object]) -> bool:
    """Another thread has to get its turn, to send the signal."""

    def interrupt() -> None:
        time.sleep(0.01)
        signal.raise_signal(signal.SIGINT)

    signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        threading.Thread(target=interrupt).start()
        action()
    except KeyboardInterrupt:
        return True
    return False


def case_interruptions() -> object:
    many = int("1" + "0" * 15)
    return (
        is_interrupted(spin),
        is_interrupted(lambda: fibonacci(99)),
        is_interrupted(lambda: sum(n % 2 for n in range(many))),
        is_interrupted(lambda: next(n for n in itertools.count() if n < 0)),
    )
