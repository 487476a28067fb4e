from collections.abc import Callable, Iterator
from functools import cache

NAMES: list[str] = []


def registered(function: Callable[[], int]) -> Callable[[], int]:
    NAMES.append(function.__name__)
    return function


@registered
def outer() -> int:
    @registered
    def decorated() -> int:
        return 1

    def inner() -> int:
        return 2

    return decorated() + registered(inner)() + registered(lambda: 3)()


def case_names_of_functions() -> object:
    return outer(), NAMES


def case_decorated_closures_that_others_call() -> object:
    def early() -> Iterator[int]:
        yield fibonacci(9)

    @cache
    def fibonacci(n: int) -> int:
        return n if n < 2 else fibonacci(n - 1) + fibonacci(n - 2)

    def late() -> int:
        return fibonacci(80)

    return list(early()), late(), fibonacci.cache_info().misses


def case_generators_in_a_closure_beside_a_recursive_one() -> object:
    def depth(n: int) -> int:
        return n and depth(n - 1) + 1

    def doubled(items: list[int]) -> object:
        def each() -> Iterator[int]:
            yield from items

        return [*each()], max(0, *(2 * it for it in items))

    return depth(3), doubled([1, 2])
