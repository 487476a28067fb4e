from __future__ import annotations

import copy
import dataclasses
import enum
import pickle
import weakref
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from intopy.ported import UniqueList

T = TypeVar("T")
log: list[str] = []


class Total:
    result: bool | int | str | None = None
    step = 1
    rate = 0.5
    seen: list[int] = []
    pairs = ((0, 1), (1, 0))


class Count(Total):
    result = 0
    step = 2


class Largest(Total):
    seen = []


def case_defaults() -> object:
    total, count = Total(), Count()
    total.seen.append(1)
    count.step += 5
    classes: list[Any] = [Total, Count]
    return (
        (total.result, count.result, Largest().result, total.step, count.step),
        (count.seen, Largest().seen, count.rate, count.pairs, Count().step),
        [(it.step, it.rate) for it in classes],
    )


class Counter:
    made = 0
    limit = 3
    twice = limit * 2

    def __init__(self) -> None:
        Counter.made += 1


class Setting:
    level = 1


def case_attributes_of_classes() -> object:
    first, own, other = Counter(), Setting(), Setting()
    Counter()
    own.level = 5
    Setting.level = 2
    return first.made, type(first).limit, first.twice, own.level, other.level


class Located:
    x: float

    def where(self) -> str:
        return f"{self.x} {self.count()}"

    if TYPE_CHECKING:

        def count(self) -> int:
            raise NotImplementedError


class Stock:
    items: list[int]
    weight = 5

    def count(self) -> int:
        return len(self.items)

    length = count


class Shop(Located, Stock):
    def __init__(self) -> None:
        self.x, self.items = 1.5, [1, 2]


def case_mixins() -> object:
    shop = Shop()
    stock: Stock = shop
    stock.weight += 1
    return shop.where(), stock.length(), shop.weight, hasattr(Located(), "count")


def case_two_names_for_a_method() -> object:
    return Stock.length is Stock.count, Stock.length(Shop())


def case_method_that_only_subclasses_have() -> object:
    return Located().count()


class Priced:
    price = 0.5


class Named:
    name = "a"


class Ware(Named, Priced):
    pass


def case_mixin_with_a_float() -> object:
    return Ware().price


class Top:
    def names(self) -> str:
        return "top"


class Left(Top):
    def names(self) -> str:
        return f"left {super().names()}"


class Right(Top):
    def names(self) -> str:
        return f"right {super().names()}"


class Both(Left, Right):
    pass


def case_diamond() -> object:
    return Both().names(), Right().names()


@dataclass(slots=True, eq=False)
class Queue(list[int]):
    first: int = 1


class Key(UniqueList[int]):
    pass


@dataclass(eq=False)
class Sparse(dict[int, int]):
    last: int = 0

    def __missing__(self, key: int) -> int:
        return -key


class Failure(Exception):
    code = 7

    def __init__(self, detail: int) -> None:
        super().__init__("failed")
        self.detail = detail


def case_builtin_bases() -> object:
    queue, sparse, key = Queue(), Sparse(), Key([1])
    queue.append(4)
    queue.first += 1
    table: dict[int, int] = sparse
    try:
        raise Failure(3)
    except Failure as failure:
        caught = failure.code, failure.detail, str(failure)
    return list(queue), queue.first, table[3], sparse.last, key == Key([1]), caught


@dataclass
class Record:
    name: str
    tags: list[str] = field(default_factory=list)
    size: int | str | None = None


@dataclass(frozen=True, order=True)
class Version:
    major: int
    minor: int = 0


class Colour(enum.Enum):
    RED = 1


def case_dataclasses() -> object:
    record = Record("a")
    record.tags.append("t")
    return (
        (record, record == Record("a", ["t"]), Record(name="b"), Colour(1)),
        (dataclasses.asdict(record), dataclasses.replace(record, size=2)),
        (Version(1) < Version(1, 2), {Version(1): 1}[Version(1)]),
    )


def case_frozen() -> object:
    version: Any = Version(1)
    version.major = 2
    return version


class Money(Generic[T]):
    def __init__(self, cents: int) -> None:
        self.cents = cents

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Money) and self.cents == other.cents

    def __lt__(self, other: Money[T]) -> bool:
        return self.cents < other.cents

    def __add__(self, other: Money[T] | int) -> int:
        return self.cents + (other if isinstance(other, int) else other.cents)

    def __radd__(self, other: int) -> int:
        return -other

    def __neg__(self) -> int:
        return -self.cents

    def __len__(self) -> int:
        return self.cents

    def __call__(self, n: int = 1) -> int:
        return n

    def __iter__(self) -> Iterator[int]:
        yield self.cents

    def __del__(self) -> None:
        log.append(f"freed {self.cents}")


class Coin(Money[int]):
    def __sub__(self, other: int) -> int:
        return other


def case_operators() -> object:
    one: Money[int] = Money(1)
    none: Money[int] | None = Money(0)
    anything: Any = Coin(2)
    return (
        (one == Money(1), one != Money(1), one > Money[int](0), one + 1, 1 + one, -one),
        (1 + anything, anything + one, one + anything, anything - 1, anything != one),
        (bool(none), not one, 1 if none else 2, one(), list(one), 1 in one),
    )


def truths(money: Money[int] | None, queue: Queue | None) -> object:
    return 1 if money else 2, not money, 1 if queue else 2


@dataclass
class Tagged(list[int]):
    tag: str


def case_truth_and_equality() -> object:
    return truths(Money(0), Queue()), Queue() == Queue(), Tagged("a") != Tagged("a")


def case_equal_objects_have_no_hash() -> object:
    return {Money(1)}


def case_operand_of_another_type() -> object:
    anything: Any = "a"
    return anything + Money(1)


def case_finaliser() -> object:
    log.clear()
    Money(9)
    return list(log)


class Node:
    def __init__(self, name: str, after: Node | None) -> None:
        self.name, self.after = name, after


def case_copies_and_weak_references() -> object:
    node = Node("a", Node("b", None))
    twins = copy.copy(node), copy.deepcopy(node), pickle.loads(pickle.dumps(node))
    reference = weakref.ref(node)
    found = [(it.name, it.after is node.after) for it in twins], reference() is node
    return found, copy.copy(Record("a")), copy.copy(Shop()).x


class Bag:
    def __init__(self, *items: int) -> None:
        self.items = items

    def __eq__(self, other: object) -> bool:
        return True

    __hash__ = object.__hash__


def case_class_called_as_a_value() -> object:
    make: Any = Bag
    return make(1, 2).items, len({Bag(), Bag()})


class Late:
    value: int
    rate: float


def case_unset_attribute() -> object:
    return hasattr(Late(), "rate"), getattr(Late(), "value", None), Late().value


class Open:
    def __init__(self) -> None:
        self.first, self.second = 1, 2

    def name(self) -> str:
        return "own"


class Patched:
    def name(self) -> str:
        return "own"


def case_members_that_change() -> object:
    opened, patched = Open(), Patched()
    del opened.first
    patched.name = lambda: "replaced"  # type: ignore[method-assign]
    return vars(opened), patched.name(), Patched().name()


class Stride:
    """A test extends it from outside the package."""

    length = 2
    limit: int | None = None

    def turns(self) -> int:
        return 1

    def distance(self) -> object:
        return self.length * self.turns(), self.limit


class Extended:
    def size(self) -> int:
        return 1

    def twice(self) -> int:
        return self.size() * 2


def case_interpreted_subclass() -> object:
    from . import interpreted

    return interpreted.Larger().twice()
