"""Names and literals that mean more than they seem to."""

from __future__ import annotations

import builtins
from collections.abc import Iterator
from typing import Any, Literal, NewType, TypeAlias, Union, get_args
from unittest import mock

from . import meanings, patched

Flag = bool | int | str
Number: TypeAlias = int | float
Kind = Literal["int", "float"]
Grams = NewType("Grams", float)
_MASK = 255


def len(items: object) -> int:
    return 0


def eval(text: str) -> str:
    return text


def type(value: object) -> str:
    return value.upper()  # type: ignore[attr-defined, no-any-return]


def case_aliases_as_values() -> object:
    values: list[object] = [True, 1, 1.5, "a", None]
    found = [(isinstance(it, Flag), isinstance(it, Number)) for it in values]
    return found, get_args(Kind), get_args(Number)


def named(kind: Kind, size: builtins.float) -> tuple[Literal["float"], float]:
    return "float", size


def doubled(weight: Grams) -> Grams:
    return Grams(weight * 2)


def case_other_spellings_of_float() -> object:
    return named("float", 1), doubled(Grams(3))


def squares(iter: Any) -> object:
    items = (n * n for n in [1, 2])
    return list(items)


def case_own_names_for_builtins() -> object:
    return squares(lambda items: [9]), eval("a"), type("a"), f"{7:3}"


class Money:
    def __format__(self, specification: str) -> str:
        return "formatted"

    def __str__(self) -> str:
        return "plain"


def case_a_class_with_its_own_format() -> object:
    money = Money()
    return f"{money} {money!s} {1}", "{} a".format(money)  # noqa: UP032


def case_percent_with_a_tuple_in_a_variable() -> object:
    anything: Any = (1,)
    row = (b"a",)
    return "%s!" % anything, b"%s!" % row, "%s!" % "a"  # noqa: UP031


class First:
    def join(self, items: Iterator[int]) -> int:
        return next(items)


def case_generator_expressions_that_are_read_in_steps() -> object:
    order: list[int] = []

    def noted(n: int) -> int:
        order.append(n)
        return n

    First().join(noted(n) for n in (1, 2))
    max((noted(n) for n in (3, 4)), key=lambda n: noted(-n))
    return order


def low_bits(n: int) -> int:
    return n * 3 & _MASK


def case_a_private_integer_that_is_set_through_its_module() -> object:
    meanings._MASK = 15
    return low_bits(100)


def case_a_method_that_is_patched_by_its_path() -> object:
    with mock.patch("differences.patched.Meter.read", lambda self: 5):
        return patched.Meter().twice()


def either(value: Union[bool, int]) -> Union[bool, int]:  # noqa: UP007
    return value


def case_a_union_by_its_older_name() -> object:
    return either(True), either(1)


class Digits:
    def __getitem__(self, at: int) -> int:
        return [1, 2][at]


def case_iteration_by_indexes() -> object:
    digits: Any = Digits()
    return list(digits), 2 in digits
