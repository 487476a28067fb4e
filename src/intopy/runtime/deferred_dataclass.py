"""Makes a compiled class a dataclass once something asks.

Importing `dataclasses` takes half as long as starting Python.
"""

from __future__ import annotations

import sys

_MEMBERS = [
    "__dataclass_fields__",
    "__dataclass_params__",
    "__match_args__",
    "__repr__",
]
if sys.version_info >= (3, 13):
    _MEMBERS.append("__replace__")


def defer(cls: type, fields: str, namespace: dict[str, object]) -> None:
    """As `dataclass(slots=True, eq=False)`.

    `fields` is the source of a list for `make_dataclass`, in a module's `namespace`.
    """
    for name in _MEMBERS:
        if name not in vars(cls):
            setattr(cls, name, _Member(cls, name, fields, namespace))


class _Member:
    def __init__(
        self, cls: type, name: str, fields: str, namespace: dict[str, object]
    ) -> None:
        self._cls, self._name = cls, name
        self._fields, self._namespace = fields, namespace

    def __get__(self, instance: object, owner: type | None = None) -> object:
        from dataclasses import field, make_dataclass

        cls, fields = self._cls, eval(self._fields, self._namespace, {"field": field})
        model = make_dataclass(cls.__name__, fields, slots=True, eq=False)
        for name in _MEMBERS:
            if isinstance(vars(cls).get(name), _Member):
                setattr(cls, name, vars(model)[name])
        member = vars(model)[self._name]
        return member.__get__(instance, owner) if callable(member) else member
