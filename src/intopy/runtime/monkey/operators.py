"""Monkey's operations on values whose types are not known in advance.

`+` and `-` test for a small result inline, which is quicker than calling `wrap`.
"""

from __future__ import annotations

from types import FunctionType
from typing import NoReturn, TypeVar

from intopy.runtime.integers import wrap
from intopy.runtime.monkey.values import (
    BOOLEAN_KEYS,
    Function,
    Key,
    MonkeyError,
    Quote,
    Unbound,
    Value,
    inspect,
    type_name,
)

Item = TypeVar("Item")


def _operator_error(left: Value, operator: str, right: Value) -> MonkeyError:
    first, second = type_name(left), type_name(right)
    problem = "unknown operator" if first == second else "type mismatch"
    return MonkeyError(f"{problem}: {first} {operator} {second}")


def add(left: Value, right: Value) -> Value:
    if type(left) is int and type(right) is int:
        total = left + right
        return total if total < 0x3FFF_FFFF and total > -0x3FFF_FFFF else wrap(total)
    return concatenate(left, right)


def add_integers(left: Value, right: Value) -> int:
    """`+`, where the operands can't both be strings."""
    if type(left) is int and type(right) is int:
        total = left + right
        return total if total < 0x3FFF_FFFF and total > -0x3FFF_FFFF else wrap(total)
    raise _operator_error(left, "+", right)


def concatenate(left: Value, right: Value) -> str:
    """`+`, where the operands can't both be integers."""
    if type(left) is str and type(right) is str:
        return left + right
    raise _operator_error(left, "+", right)


def subtract(left: Value, right: Value) -> int:
    if type(left) is int and type(right) is int:
        rest = left - right
        return rest if rest < 0x3FFF_FFFF and rest > -0x3FFF_FFFF else wrap(rest)
    raise _operator_error(left, "-", right)


def multiply(left: Value, right: Value) -> int:
    if type(left) is int and type(right) is int:
        return wrap(left * right)
    raise _operator_error(left, "*", right)


def divide(left: Value, right: Value) -> int:
    if type(left) is not int or type(right) is not int:
        raise _operator_error(left, "/", right)
    if right > 0:
        return left // right if left >= 0 else -(-left // right)
    if right == 0:
        raise MonkeyError("division by zero")
    return wrap(left // right) if left < 0 else -(left // -right)


def remainder(left: int, right: int) -> int:
    """`left - left / right * right`, which has the sign of `left`."""
    if left >= 0 and right > 0:
        return left % right
    return left - divide(left, right) * right if right != -1 else 0


def negate(operand: Value) -> int:
    if type(operand) is int:
        return wrap(-operand)
    raise MonkeyError(f"unknown operator: -{type_name(operand)}")


def less(left: Value, right: Value) -> bool:
    if type(left) is int and type(right) is int:
        return left < right
    raise _operator_error(left, "<", right)


def greater(left: Value, right: Value) -> bool:
    if type(left) is int and type(right) is int:
        return left > right
    raise _operator_error(left, ">", right)


def equal(left: Value, right: Value) -> bool:
    if type(left) is int or type(left) is str:
        return left == right and type(right) is not bool
    return left is right


def truthy(value: Value) -> bool:
    return value is not None and value is not False


def key(value: Value) -> Key:
    if type(value) is str or type(value) is int:
        return value
    if type(value) is bool:
        return BOOLEAN_KEYS[value]
    raise MonkeyError(f"unusable as hash key: {type_name(value)}")


def index(container: Value, at: Value) -> Value:
    if type(container) is dict:
        return container.get(at if type(at) is str else key(at))
    if type(container) is list and type(at) is int:
        return container[at] if at >= 0 and at < len(container) else None
    raise MonkeyError(f"index operator not supported: {type_name(container)}")


def element(array: list[Item], at: int) -> Item | None:
    try:
        return array[at] if at >= 0 else None
    except IndexError:
        return None


def wrong_count(given: int, wanted: int) -> MonkeyError:
    return MonkeyError(f"wrong number of arguments. got={given}, want={wanted}")


def callee(value: Value, count: int) -> Function:
    """What to call with so many arguments. A failure waits until they are evaluated."""
    if type(value) is FunctionType:
        if value.__code__.co_argcount <= count:
            return value
        error = wrong_count(count, value.__code__.co_argcount)
    elif callable(value):
        return value
    else:
        error = MonkeyError(f"not a function: {type_name(value)}")

    def fail(*_: Value) -> NoReturn:
        raise error

    return fail


def bound(name: str, *variables: Value | Unbound) -> Value:
    """The innermost of the variables with this name that has been bound."""
    for value in variables:
        if not isinstance(value, Unbound):
            return value
    raise MonkeyError(f"identifier not found: {name}")


def unquote(value: Value) -> str:
    if isinstance(value, Quote):
        return value.text
    if isinstance(value, (int, str)):
        return inspect(value)
    raise MonkeyError(f"cannot unquote {type_name(value)}")


def quote(*texts: str) -> Quote:
    return Quote("".join(texts))
