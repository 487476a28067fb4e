"""Makes a compiled class a dataclass once something asks.

Importing `dataclasses` takes half as long as starting Python.
"""

from __future__ import annotations

import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

_MEMBERS = [
    "__dataclass_fields__",
    "__dataclass_params__",
    "__match_args__",
    "__repr__",
]
if sys.version_info >= (3, 13):
    _MEMBERS.append("__replace__")


def defer(cls: type, fields: Sequence[Any]) -> None:
    """As `dataclass(slots=True, eq=False)`. `fields` are as for `make_dataclass`."""
    for name in _MEMBERS:
        if name not in vars(cls):
            setattr(cls, name, _Member(cls, fields, name))


class _Member:
    def __init__(self, cls: type, fields: Sequence[Any], name: str) -> None:
        self._cls, self._fields, self._name = cls, fields, name

    def __get__(self, instance: object, owner: type | None = None) -> object:
        from dataclasses import make_dataclass

        cls = self._cls
        model = make_dataclass(cls.__name__, self._fields, slots=True, eq=False)
        for name in _MEMBERS:
            if isinstance(vars(cls).get(name), _Member):
                setattr(cls, name, vars(model)[name])
        member = vars(model)[self._name]
        return member.__get__(instance, owner) if callable(member) else member
