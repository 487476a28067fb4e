"""The exact numbers that Python lacks. Their operators always give the simplest type,
so that `+`, `-` and `*` are Scheme's own on any two numbers."""

from __future__ import annotations

from fractions import Fraction
from typing import TYPE_CHECKING, TypeAlias, final, overload

if TYPE_CHECKING:
    # `Fraction` declares that its operators give fractions, which here is not so.
    @final
    class Ratio:
        numerator: int
        denominator: int

        def __init__(self, numerator: int, denominator: int) -> None: ...
        @overload
        def __add__(self, other: Real) -> Real: ...
        @overload
        def __add__(self, other: Number) -> Number: ...
        def __add__(self, other: Number) -> Number: ...

        __radd__ = __sub__ = __rsub__ = __mul__ = __rmul__ = __add__

        def __neg__(self) -> Ratio: ...
        def __abs__(self) -> Ratio: ...
        def __lt__(self, other: Real) -> bool: ...
        def __le__(self, other: Real) -> bool: ...
        def __gt__(self, other: Real) -> bool: ...
        def __ge__(self, other: Real) -> bool: ...
        def __eq__(self, other: object) -> bool: ...
        def __float__(self) -> float: ...
        def __floor__(self) -> int: ...
        def __ceil__(self) -> int: ...
        def __trunc__(self) -> int: ...
        def __round__(self) -> int: ...
        def as_integer_ratio(self) -> tuple[int, int]: ...

else:

    def _simplifying(operation):
        def operate(*operands):
            result = operation(*operands)
            if type(result) is Fraction:
                if result.denominator == 1:
                    return result.numerator
                result.__class__ = Ratio
            return result

        return operate

    class Ratio(Fraction):
        """A fraction that is not whole."""

        __slots__ = ()
        __add__ = __radd__ = _simplifying(Fraction.__add__)
        __mul__ = __rmul__ = _simplifying(Fraction.__mul__)
        __sub__ = _simplifying(Fraction.__sub__)
        __rsub__ = _simplifying(Fraction.__rsub__)
        __neg__ = _simplifying(Fraction.__neg__)
        __abs__ = _simplifying(Fraction.__abs__)


@final
class ExactComplex:
    """Its imaginary part is never zero."""

    __slots__ = ("real", "imag")

    def __init__(self, real: Rational, imag: Rational) -> None:
        self.real = real
        self.imag = imag

    def __complex__(self) -> complex:
        return complex(float(self.real), float(self.imag))

    def __add__(self, other: Number) -> Number:
        real, imag = parts(other)
        return rectangular(self.real + real, self.imag + imag)

    def __sub__(self, other: Number) -> Number:
        return self + -other

    def __rsub__(self, other: Number) -> Number:
        return -self + other

    def __mul__(self, other: Number) -> Number:
        real, imag = parts(other)
        return rectangular(
            self.real * real - self.imag * imag, self.real * imag + self.imag * real
        )

    __radd__ = __add__
    __rmul__ = __mul__

    def __neg__(self) -> ExactComplex:
        return ExactComplex(-self.real, -self.imag)

    def __eq__(self, other: object) -> bool:
        if isinstance(other, complex | ExactComplex):
            return self.real == other.real and self.imag == other.imag
        return False

    def __hash__(self) -> int:
        return hash((self.real, self.imag))


Rational: TypeAlias = int | Ratio
Real: TypeAlias = int | float | Ratio
Number: TypeAlias = int | float | Ratio | complex | ExactComplex


def ratio(numerator: int, denominator: int) -> Rational:
    whole, rest = divmod(numerator, denominator)
    return Ratio(numerator, denominator) if rest else whole


def parts(number: Number) -> tuple[Real, Real]:
    if isinstance(number, int | float | Ratio):
        return number, 0
    return number.real, number.imag


def rectangular(real: Real, imag: Real) -> Number:
    if type(imag) is int and imag == 0:
        return real
    if isinstance(real, int | Ratio) and isinstance(imag, int | Ratio):
        return ExactComplex(real, imag)
    return complex(to_float(real), to_float(imag))


def to_float(number: Real) -> float:
    try:
        return float(number)
    except OverflowError:
        return float("inf" if number > 0 else "-inf")
