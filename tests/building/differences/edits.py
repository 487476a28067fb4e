"""What a person may well write, and a port does not."""

from __future__ import annotations

import asyncio
import functools
import heapq
import statistics
from abc import ABC, abstractmethod
from collections import Counter, OrderedDict, defaultdict, deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any, ClassVar, Final, Protocol, TypedDict, TypeVar, overload

N = TypeVar("N", bound=float)
RATE: Final[float] = 2
PRICES: dict[str, float] = {"a": 1, "b": 2.5}


def mean(values: Sequence[float]) -> float:
    return sum(values) / len(values)


def largest(values: Iterable[float], *more: float, floor: float = 0) -> float:
    return max([floor, *values, *more])


def double(x: N) -> N:
    return x


@functools.cache
def cached(x: float) -> float:
    return x


class Options(TypedDict):
    scale: float


def case_integers_through_the_library() -> object:
    options: Options = {"scale": 2}
    heap: list[float] = [2.5]
    heapq.heappush(heap, 1)
    queue: deque[float] = deque([0.5])
    queue.appendleft(3)
    totals: defaultdict[str, float] = defaultdict(int)
    totals["a"] += 1
    return (
        (mean([1, 2]), largest([1, 0.5]), largest([], 4), largest([]), double(2)),
        (cached(1), RATE, PRICES["a"], options["scale"], heapq.heappop(heap)),
        (queue.popleft(), totals["a"], statistics.median([1, 2.5, 0]), round(RATE, 1)),
        (sorted(PRICES.values())[0], dict(PRICES)["a"], divmod(RATE, 1), +RATE),
        (functools.reduce(max, PRICES.values(), RATE), functools.partial(cached, 4)()),
        ([k for k, v in PRICES.items() if str(v) == "1"], next(iter(PRICES.values()))),
        ([v for _, v in zip("a", PRICES.values(), strict=False)], PRICES.get("a")),
    )


def case_integers_in_patterns() -> object:
    values: list[object] = [1, (2, 3.5), [4]]
    found: list[object] = []
    for value in values:
        match value:
            case int(n) | float(n):
                found.append(n)
            case (first, *_):
                found.append(first)
    return found


def case_subclasses_of_builtins() -> object:
    ordered: dict[str, int] = OrderedDict(a=1, b=2)
    counts: dict[str, int] = Counter("aab")
    return list(ordered.items()), counts["z"], counts.copy(), ordered.get("a")


def case_other_numbers() -> object:
    anything: Any = Fraction(1, 2)
    return anything * 0.5, anything + 1, float(anything), 2.0 * anything


class Sized(Protocol):
    weight: float

    def size(self) -> float: ...


class Shape(ABC):
    registry: ClassVar[list[str]] = []
    UNIT: Final = 1.5

    def __init_subclass__(cls) -> None:
        cls.registry.append(cls.__name__)

    @abstractmethod
    def size(self) -> float: ...

    @classmethod
    def named(cls) -> str:
        return cls.__name__

    @staticmethod
    def zero() -> float:
        return 0


class Dot(Shape):
    def __init__(self) -> None:
        self.weight: float = 1
        self._radius = 0.5

    def size(self) -> float:
        return 0

    @property
    def radius(self) -> float:
        return self._radius

    @radius.setter
    def radius(self, radius: float) -> None:
        self._radius = radius

    @functools.cached_property
    def label(self) -> str:
        return "dot"


def case_classes_with_more_than_fields() -> object:
    dot = Dot()
    sized: Sized = dot
    dot.radius = 2
    return (
        (sized.size(), sized.weight, dot.radius, dot.label, Shape.registry),
        (dot.named(), Dot.zero(), Shape.UNIT, dot.UNIT),
    )


@dataclass
class Span:
    start: float
    end: float = field(default=1)
    length: float = field(init=False)

    def __post_init__(self) -> None:
        self.length = self.end - self.start


@dataclass
class Labelled(Span):
    label: str = ""


def case_dataclass_that_computes_a_field() -> object:
    return Span(0), Labelled(0.5, label="a"), Labelled(start=1).length


class Proxy:
    def __init__(self) -> None:
        self.__hidden = 1

    def __getattr__(self, name: str) -> str:
        return name

    def hidden(self) -> int:
        return self.__hidden


def case_attributes_by_name() -> object:
    return Proxy().missing, Proxy().hidden()


def shout(speaker: Speaker) -> str:
    return speaker.word.upper()


class Speaker:
    word = "a"
    speak = shout


def case_function_as_a_method() -> object:
    return Speaker().speak()


@contextmanager
def noting(log: list[str]) -> Iterator[int]:
    try:
        yield 1
    finally:
        log.append("left")


def case_context_manager() -> object:
    log: list[str] = []
    with noting(log) as n:
        log.append(str(n))
    return log


@overload
def echo(x: int) -> int: ...
@overload
def echo(x: str) -> str: ...
def echo(x: int | str) -> int | str:
    return x


def traced(function: Callable[[float], float]) -> Callable[[float], float]:
    @functools.wraps(function)
    def wrapper(x: float) -> float:
        return function(x)

    return wrapper


@traced
def itself(x: float) -> float:
    return x


async def later(x: float) -> float:
    await asyncio.sleep(0)
    return x


def case_functions() -> object:
    return echo(1), echo("a"), itself(1), itself.__name__, asyncio.run(later(2))


def case_chained_exceptions() -> object:
    try:
        try:
            raise KeyError(1)
        except KeyError as error:
            raise ValueError from error
    except ValueError as outer:
        return repr(outer.__cause__), repr(outer.__context__)
