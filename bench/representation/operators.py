"""Lua's operators on numbers and strings, shared by every form.

Coercions and metamethods, which the programs never reach, raise TypeError.
Exact type tests keep Python's booleans out.
"""

MIN, MAX = -(2**63), 2**63 - 1


def wrap(n: int) -> int:
    return n if MIN <= n <= MAX else (n - MIN) % 2**64 + MIN


def add(a: object, b: object) -> int | float:
    if type(a) is int and type(b) is int:
        n = a + b
        return n if MIN <= n <= MAX else wrap(n)
    if (type(a) is float or type(a) is int) and (type(b) is float or type(b) is int):
        return a + b
    raise TypeError


def subtract(a: object, b: object) -> int | float:
    if type(a) is int and type(b) is int:
        n = a - b
        return n if MIN <= n <= MAX else wrap(n)
    if (type(a) is float or type(a) is int) and (type(b) is float or type(b) is int):
        return a - b
    raise TypeError


def multiply(a: object, b: object) -> int | float:
    if type(a) is int and type(b) is int:
        n = a * b
        return n if MIN <= n <= MAX else wrap(n)
    if (type(a) is float or type(a) is int) and (type(b) is float or type(b) is int):
        return a * b
    raise TypeError


def divide(a: object, b: object) -> float:
    if (type(a) is int or type(a) is float) and (type(b) is int or type(b) is float):
        return a / b
    raise TypeError


def floor_divide(a: object, b: object) -> int | float:
    if (type(a) is int or type(a) is float) and (type(b) is int or type(b) is float):
        return a // b
    raise TypeError


def modulo(a: object, b: object) -> int | float:
    if (type(a) is int or type(a) is float) and (type(b) is int or type(b) is float):
        return a % b
    raise TypeError


def less(a: object, b: object) -> bool:
    if (type(a) is int or type(a) is float) and (type(b) is int or type(b) is float):
        return a < b
    raise TypeError


def concat(a: object, b: object) -> str:
    if type(a) is str and type(b) is str:
        return a + b
    if (type(a) is str or type(a) is int) and (type(b) is str or type(b) is int):
        return f"{a}{b}"
    raise TypeError


def substring(s: object = None, i: object = None, j: object = None, *_: object) -> str:
    if type(s) is str and type(i) is int and type(j) is int and i > 0 and j >= 0:
        return s[i - 1 : j]
    raise TypeError
