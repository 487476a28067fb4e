"""`<`, `<=`, `>` and `>=`, as generated code calls them.

Python orders two numbers or two strings as Lua does, leaves a table to `operators`, and
rejects all else. No `TypeError` comes through a metamethod.
"""

from __future__ import annotations

from intopy.runtime.lua.core.values import Value
from intopy.runtime.lua.operations import operators


def less(left: Value, right: Value) -> bool:
    try:
        return left < right  # type: ignore[operator]
    except TypeError:
        pass
    return operators.less(left, right)


def at_most(left: Value, right: Value) -> bool:
    try:
        return left <= right  # type: ignore[operator]
    except TypeError:
        pass
    return operators.at_most(left, right)


def greater(left: Value, right: Value) -> bool:
    try:
        return left > right  # type: ignore[operator]
    except TypeError:
        pass
    return operators.greater(left, right)


def at_least(left: Value, right: Value) -> bool:
    try:
        return left >= right  # type: ignore[operator]
    except TypeError:
        pass
    return operators.at_least(left, right)
