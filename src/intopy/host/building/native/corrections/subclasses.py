"""The methods that compiled code calls from a built-in class, not from a subclass."""

from typing import Final

# Compiled code looks these up as Python does.
_LOOKED_UP: Final = {
    *("__new__", "__init__", "__doc__", "__getattribute__", "__class_getitem__"),
    *("__repr__", "__hash__", "__sizeof__", "__reduce__", "__getnewargs__"),
}
_COMPARISONS: Final = {"__eq__", "__ne__", "__lt__", "__le__", "__gt__", "__ge__"}


def _methods(cls: type) -> set[str]:
    return vars(cls).keys() - _LOOKED_UP | {"__bool__"}


SKIPPED_METHODS: Final = {
    "str": _methods(str),
    "bytes": _methods(bytes),
    "list": _methods(list) - _COMPARISONS,
    "tuple": _methods(tuple) - _COMPARISONS,
    "set": _methods(set) - _COMPARISONS,
    "frozenset": _methods(frozenset) - _COMPARISONS,
    "dict": {"__len__", "__bool__"},
}
