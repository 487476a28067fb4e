"""Checking what Python passes to an imported module. Monkey's own calls pay nothing."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterable
from functools import wraps
from types import FunctionType, ModuleType
from typing import Final
from weakref import WeakValueDictionary

from intopy.runtime.generated import ORIGIN_KEY
from intopy.runtime.integers import MAX_INTEGER, MIN_INTEGER
from intopy.runtime.monkey.values import MonkeyError

# Keyed by the `id` of the wrapped function, which its wrapper keeps alive.
_wrappers: Final[WeakValueDictionary[int, Callable[..., object]]] = (
    WeakValueDictionary()
)


class _CheckedModule(ModuleType):
    def __getattribute__(self, name: str) -> object:
        return _for_python(super().__getattribute__(name))


def check_calls(namespace: dict[str, object]) -> None:
    """Takes the globals of a module that is being imported."""
    module = sys.modules.get(str(namespace.get("__name__")))
    if type(module) is ModuleType and vars(module) is namespace:
        module.__class__ = _CheckedModule


def _for_python(value: object) -> object:
    if type(value) is not FunctionType or ORIGIN_KEY not in value.__globals__:
        return value

    def call(*arguments: object, **named: object) -> object:
        _check([*arguments, *named.values()])
        given = {name: _for_monkey(each) for name, each in named.items()}
        return _for_python(value(*map(_for_monkey, arguments), **given))

    return _wrappers.get(id(value)) or _wrappers.setdefault(
        id(value), wraps(value)(call)
    )


def _for_monkey(value: object) -> object:
    inner = getattr(value, "__wrapped__", None) if type(value) is FunctionType else None
    return inner if inner and _wrappers.get(id(inner)) is value else value


def _check(values: Iterable[object]) -> None:
    pending, seen = list(values), set()
    for value in pending:
        if type(value) is int:
            if not MIN_INTEGER <= value <= MAX_INTEGER:
                raise MonkeyError("an integer from Python does not fit in 64 bits")
        elif (type(value) is list or type(value) is dict) and id(value) not in seen:
            seen.add(id(value))
            pending += value
            if type(value) is dict:
                pending += value.values()
                if bool in map(type, value):
                    raise MonkeyError(
                        "a hash's key must be key(True) or key(False), not a bool"
                    )
