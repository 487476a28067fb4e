"""The operators on numbers of known types where Python's differ from Lua's."""

import math

from intopy.runtime.integers import wrap
from intopy.runtime.typed_lua.public_errors import PortError


def float_divide(left: float, right: float) -> float:
    if right:
        return float(left) / right
    # The product has the sign, or the NaN, that the processor's division gives.
    return left * math.copysign(math.inf, right)


def float_floor_divide(left: float, right: float) -> float:
    quotient = float_divide(left, right)
    return quotient // 1 if math.isfinite(quotient) else quotient


def float_modulo(left: float, right: float) -> float:
    if right and (rest := left * 1.0 % right) == rest:
        # Python's zero has the sign of the divisor.
        return rest or left * 0.0
    if not right or (math.isinf(left) and right == right):
        return left * 0.0 * math.inf
    return math.fmod(left, right)


def float_power(base: float, exponent: float) -> float:
    try:
        return float(base) * base if exponent == 2 else math.pow(base, exponent)
    except (OverflowError, ValueError):
        return c_power(base, exponent)


def c_power(base: float, exponent: float) -> float:
    """C's `pow`, whose square may differ from a product in the last bit."""
    try:
        return math.pow(base, exponent)
    except (OverflowError, ValueError):
        if base < 0 and exponent % 1:
            return 0.0 * math.inf
        is_odd = float(exponent) % 2 == 1
        return math.copysign(math.inf, base) if is_odd else math.inf


def integer_shift_left(bits: int, count: int) -> int:
    if count < 0:
        return integer_shift_right(bits, -count)
    return wrap(bits << count) if count < 64 else 0


def integer_shift_right(bits: int, count: int) -> int:
    if count <= 0:
        return integer_shift_left(bits, -count)
    return (bits & 0xFFFF_FFFF_FFFF_FFFF) >> count


def round_down(number: float) -> int:
    """`math.floor`, which raises where Lua's would give a float."""
    if -(2.0**63) <= number < 2.0**63:
        return math.floor(number)
    raise PortError(f"no integer is near {number}")


def round_up(number: float) -> int:
    if -(2.0**63) <= number < 2.0**63:
        return math.ceil(number)
    raise PortError(f"no integer is near {number}")


def exact_whole(number: float) -> int | None:
    """`math.tointeger`."""
    is_whole = -(2.0**63) <= number < 2.0**63 and not number % 1
    return int(number) if is_whole else None
