"""Lua's operators, for operands whose types are not proven.

The commonest try Python's operator first, as one check of its result costs less than a
check of each operand. It refuses every value but a number, save that it joins and
repeats strings. A table gives `POISON`, which is quicker than failing.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from functools import partial
from itertools import repeat
from types import FunctionType
from typing import Final, TypeAlias

from intopy.runtime.lua.core.errors import (
    describe_operand,
    describe_type,
    fault,
    operand_error,
)
from intopy.runtime.lua.core.state import current_state, metamethod
from intopy.runtime.lua.core.values import (
    Table,
    Value,
    exact_integer,
    false,
    truthy,
    type_name,
    wrap,
)
from intopy.runtime.lua.operations.arguments import to_number
from intopy.runtime.lua.operations.calls import call, callee, first
from intopy.runtime.lua.operations.deoptimisation import (
    POISON,
    Poison,
    drop_earlier_failures,
)
from intopy.runtime.lua.operations.nil_stores import expect_nil
from intopy.runtime.typed_lua.arithmetic import (
    c_power,
    float_divide,
    float_floor_divide,
    float_modulo,
    float_power,
    integer_shift_left,
    integer_shift_right,
)

_Binary: TypeAlias = Callable[[Value, Value], Value]

_NUMBERS: Final = (int, float)
CONCATENABLE: Final = frozenset({str, int, float})


def _handler(event: str, left: Value, right: Value) -> Value:
    handler = metamethod(left, event)
    return metamethod(right, event) if handler is None else handler


def _as_operand(value: Value) -> int | float | None:
    """The number that an operator takes a value for, without any metamethod."""
    if type(value) is str and current_state().version.has_string_metamethods:
        return None
    return to_number(value)


def converted(left: Value, right: Value) -> tuple[float, float] | None:
    """The operands of arithmetic, if the operator converts a string among them."""
    if type(left) is not str and type(right) is not str:
        return None
    first_number, second_number = _as_operand(left), _as_operand(right)
    if first_number is None or second_number is None:
        return None
    return float(first_number), float(second_number)


def by_metamethod(
    event: str, left: Value, right: Value, action: str = "perform arithmetic on"
) -> Value:
    handler = None
    if isinstance(left, Table) and (metatable := left.meta_) is not None:
        handler = metatable.hash_.get(event)
    elif event in _ARITHMETIC and (numbers := converted(left, right)):
        return _ARITHMETIC[event](*numbers)
    if handler is None and (handler := _handler(event, left, right)) is None:
        if _as_operand(left) is not None:
            raise operand_error(action, right, 1)
        raise operand_error(action, left, 0)
    result = (handler if callable(handler) else callee(handler))(left, right)
    if type(result) is tuple:
        result = first(result)
    if result is None:
        expect_nil()
    return result  # type: ignore[return-value]  # as in `first`


def make_operate(
    operators: Mapping[str, _Binary],
) -> Callable[[str, Value, Value], Value]:
    def operate(event: str, left: Value, right: Value) -> Value:
        """For optimised code, where an operand of an operator is probably a table."""
        if isinstance(left, Table) and (metatable := left.meta_) is not None:
            handler = metatable.hash_.get(event)
            if type(handler) is FunctionType:
                result = handler(left, right)
                return first(result) if type(result) is tuple else result
        return operators[event](left, right)

    return operate


def add(left: Value, right: Value) -> Value:
    try:
        total: float = left + right  # type: ignore[operator, assignment]
        if type(total) is float or (total < 0x3FFF_FFFF and total > -0x3FFF_FFFF):
            return total
        if type(total) is int:
            return total if total.bit_length() < 64 else wrap(total)
    except TypeError:
        pass
    return by_metamethod("__add", left, right)


def subtract(left: Value, right: Value) -> Value:
    try:
        rest: float = left - right  # type: ignore[operator]
        if type(rest) is float or (rest < 0x3FFF_FFFF and rest > -0x3FFF_FFFF):
            return rest
        if type(rest) is int:
            return rest if rest.bit_length() < 64 else wrap(rest)
    except TypeError:
        pass
    return by_metamethod("__sub", left, right)


def multiply(left: Value, right: Value) -> Value:
    try:
        # Unary plus rejects a string before it can be repeated.
        product: float = +left * +right  # type: ignore[operator]
        if type(product) is float or (product < 0x3FFF_FFFF and product > -0x3FFF_FFFF):
            return product
        if type(product) is int:
            return product if product.bit_length() < 64 else wrap(product)
    except TypeError:
        pass
    return by_metamethod("__mul", left, right)


def divide(left: Value, right: Value) -> Value:
    if (type(left) is float or type(left) is int) and (
        type(right) is float or type(right) is int
    ):
        return left * 1.0 / right if right else float_divide(left, right)
    return by_metamethod("__div", left, right)


def floor_divide(left: Value, right: Value) -> Value:
    if type(left) is int and type(right) is int:
        return left // right if right > 0 else integer_floor_divide(left, right)
    if (type(left) is float or type(left) is int) and (
        type(right) is float or type(right) is int
    ):
        # An infinite quotient gives NaN here.
        if right and (whole := left * 1.0 / right // 1) == whole:
            return whole
        return float_floor_divide(left, right)
    return by_metamethod("__idiv", left, right)


def modulo(left: Value, right: Value) -> Value:
    if type(left) is int and type(right) is int:
        return left % right if right else integer_modulo(left, right)
    if (type(left) is float or type(left) is int) and (
        type(right) is float or type(right) is int
    ):
        if right and ((rest := left % right) > 0.0 or (not rest and left > 0 < right)):
            return rest
        return float_modulo(left, right)
    return by_metamethod("__mod", left, right)


def power(left: Value, right: Value) -> Value:
    if (type(left) is float or type(left) is int) and (
        type(right) is float or type(right) is int
    ):
        return float_power(left, right)
    return by_metamethod("__pow", left, right)


def lua53_power(left: Value, right: Value) -> Value:
    """Before Lua 5.4, a square is not a product."""
    if (type(left) is float or type(left) is int) and (
        type(right) is float or type(right) is int
    ):
        return c_power(left, right)
    return by_metamethod("__pow", left, right)


def negate(operand: Value) -> Value:
    if type(operand) is float:
        return -operand
    if type(operand) is int:
        return -operand if operand > -0x3FFF_FFFF else wrap(-operand)
    return by_metamethod("__unm", operand, operand)


# For strings that an operator converts itself, as it does only before Lua 5.4.
_ARITHMETIC: Final[dict[str, _Binary]] = {
    "__add": add,
    "__sub": subtract,
    "__mul": multiply,
    "__div": divide,
    "__idiv": floor_divide,
    "__mod": modulo,
    "__pow": lua53_power,
    "__unm": lambda operand, _: negate(operand),
}
operate: Final = make_operate(_ARITHMETIC | {"__pow": power})


def integer_floor_divide(left: int, right: int) -> int:
    if right > 0:
        return left // right
    if right:
        return wrap(left // right)
    raise fault("attempt to divide by zero")


def integer_modulo(left: int, right: int) -> int:
    if right:
        return left % right
    raise fault("attempt to perform 'n%0'")


def _bitwise(event: str, left: Value, right: Value) -> Value:
    """Any case but two integers."""
    left_number = _as_operand(left) if type(left) is str else left
    right_number = _as_operand(right) if type(right) is str else right
    left_bits = (
        exact_integer(left_number) if type(left_number) is float else left_number
    )
    right_bits = (
        exact_integer(right_number) if type(right_number) is float else right_number
    )
    if type(left_bits) is int and type(right_bits) is int:
        return _BITWISE[event](left_bits, right_bits)
    are_numbers = isinstance(left_number, _NUMBERS) and isinstance(
        right_number, _NUMBERS
    )
    if are_numbers and _handler(event, left, right) is None:
        culprit = describe_operand(0 if left_bits is None else 1)
        raise fault(f"number{culprit} has no integer representation")
    return by_metamethod(event, left, right, "perform bitwise operation on")


def bit_and(left: Value, right: Value) -> Value:
    if type(left) is int and type(right) is int:
        return left & right
    return _bitwise("__band", left, right)


def bit_or(left: Value, right: Value) -> Value:
    if type(left) is int and type(right) is int:
        return left | right
    return _bitwise("__bor", left, right)


def bit_xor(left: Value, right: Value) -> Value:
    if type(left) is int and type(right) is int:
        return left ^ right
    return _bitwise("__bxor", left, right)


def shift_left(left: Value, right: Value) -> Value:
    if type(left) is int and type(right) is int:
        if right >= 0 and right < 64 and (bits := left << right).bit_length() < 64:
            return bits
        return integer_shift_left(left, right)
    return _bitwise("__shl", left, right)


def shift_right(left: Value, right: Value) -> Value:
    if type(left) is int and type(right) is int:
        if left >= 0 and right >= 0:
            return left >> right
        return integer_shift_right(left, right)
    return _bitwise("__shr", left, right)


def bit_not(operand: Value) -> Value:
    return ~operand if type(operand) is int else _bitwise("__bnot", operand, operand)


_BITWISE: Final[dict[str, Callable[[int, int], Value]]] = {
    "__band": bit_and,
    "__bor": bit_or,
    "__bxor": bit_xor,
    "__shl": shift_left,
    "__shr": shift_right,
    "__bnot": lambda left, right: ~left,
}


def less(left: Value, right: Value) -> bool:
    if type(left) is int or type(left) is float:
        if type(right) is int or type(right) is float:
            return left < right
    elif type(left) is str and type(right) is str:
        return left < right
    return order("__lt", left, right)


def at_most(left: Value, right: Value) -> bool:
    if type(left) is int or type(left) is float:
        if type(right) is int or type(right) is float:
            return left <= right
    elif type(left) is str and type(right) is str:
        return left <= right
    return order("__le", left, right)


def greater(left: Value, right: Value) -> bool:
    if (type(left) is float or type(left) is int) and (
        type(right) is float or type(right) is int
    ):
        return left > right
    return less(right, left)


def at_least(left: Value, right: Value) -> bool:
    if (type(left) is float or type(left) is int) and (
        type(right) is float or type(right) is int
    ):
        return left >= right
    return at_most(right, left)


def order(event: str, left: Value, right: Value) -> bool:
    """Any case but two numbers or two strings."""
    if "__lt" in current_state().version.shared_events:
        handler = metamethod(left, event) if shares(event, left, right) else None
    elif (handler := metamethod(left, event)) is None:
        handler = metamethod(right, event)
    if handler is not None:
        drop_earlier_failures()
        verdict = call(handler, left, right)
        return verdict is not false and verdict is not None
    if event == "__le" and _may_swap(left, right):
        handler = _handler("__lt", right, left)
    if handler is not None:
        drop_earlier_failures()
        return not truthy(call(handler, right, left))
    left_type, right_type = describe_type(left), describe_type(right)
    if left_type == right_type:
        raise fault(f"attempt to compare two {left_type} values")
    raise fault(f"attempt to compare {left_type} with {right_type}")


def shares(event: str, left: Value, right: Value) -> bool:
    """Whether two values of one type have the same metamethod, or both have none."""
    return type_name(left) == type_name(right) and raw_equal(
        metamethod(left, event), metamethod(right, event)
    )


def _may_swap(left: Value, right: Value) -> bool:
    """Whether `a <= b` may be `not (b < a)`, as stock Lua 5.4 still allows."""
    version = current_state().version
    is_strict = "__lt" in version.shared_events
    return version.derives_at_most and (not is_strict or shares("__lt", left, right))


def raw_equal(left: Value, right: Value) -> bool:
    return left == right if isinstance(left, (str, int, float)) else left is right


def length(value: Value) -> Value:
    if type(value) is str:
        return len(value)
    if isinstance(value, Table):
        metatable = value.meta_
        if metatable is None or (handler := metatable.hash_.get("__len")) is None:
            return value.size_ or len(value.array_) - 1
    else:
        handler = metamethod(value, "__len")
    if handler is not None:
        result = (handler if callable(handler) else callee(handler))(value, value)
        return result if type(result) is int else first(result)
    raise operand_error("get length of", value, 0)


def length_without_event(value: Value) -> Value:
    """`#`, where a table's `__len` means nothing."""
    if type(value) is str:
        return len(value)
    if isinstance(value, Table):
        return value.size_ or len(value.array_) - 1
    if (handler := metamethod(value, "__len")) is None:
        raise operand_error("get length of", value, 0)
    return call(handler, value, None)


def running_length(value: Value) -> Value:
    """`#`, in the running version."""
    has_event = "__len" in current_state().version.table_events
    return length(value) if has_event else length_without_event(value)


def concat(*operands: Value) -> Value:
    """A chain of `..`, which groups from the right."""
    text = ""
    for operand in operands:
        if type(operand) is str:
            text += operand
        elif type(operand) is int:
            text += f"{operand}"
        elif type(operand) is float:
            text += current_state().version.format_number(operand)
        else:
            return _concat_with_metamethods(operands)
    return text


def _concat_with_metamethods(operands: tuple[Value, ...]) -> Value:
    right = operands[-1]
    position = len(operands) - 1
    while position:
        position -= 1
        left = operands[position]
        left_is_text = type(left) in CONCATENABLE
        if left_is_text and type(right) in CONCATENABLE:
            if (meter := current_state().meter) is not None:
                meter.allocate(len(str(left)) + len(str(right)))
            right = concat(left, right)
        elif (handler := _handler("__concat", left, right)) is not None:
            right = call(handler, left, right)
        elif left_is_text:
            raise operand_error("concatenate", right, position + 1)
        else:
            raise operand_error("concatenate", left, position)
    return right


def _install_operators() -> None:
    """Arithmetic on a table gives `POISON`, which is quicker than an exception."""
    # Each gives a constant whatever its operand, and runs no Python code.
    poison = staticmethod(partial(next, repeat(POISON)))
    never = staticmethod(partial(next, repeat(False)))
    for kind in (Table, Poison):
        for name in ("add", "sub", "mul", "truediv"):
            type.__setattr__(kind, f"__{name}__", poison)
            type.__setattr__(kind, f"__r{name}__", poison)
        for name in ("pos", "neg"):
            type.__setattr__(kind, f"__{name}__", poison)
    # Only `table += suffix(...)` adds in place, and the suffix has the answer.
    type.__setattr__(Table, "__iadd__", lambda table, ending: ending.__radd__(table))
    for name in ("lt", "le", "gt", "ge"):
        type.__setattr__(Poison, f"__{name}__", never)


_install_operators()
