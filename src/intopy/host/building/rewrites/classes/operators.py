"""Operators that mypyc decides by a class's own methods, where Python looks further."""

from __future__ import annotations

import ast
from typing import Final

from mypy import nodes

from intopy.emit.walking import walk
from intopy.host.building.inference import classes_of
from intopy.host.building.package import Package
from intopy.host.building.rewrites.classes.families import Class
from intopy.host.building.rewrites.editing import (
    ANY,
    add_to_top,
    any_type,
    call,
    statements,
)

# mypyc would see through a cast.
_OPAQUE: Final = f"def _intopy_opaque(value: object) -> {ANY!r}: return value"


def spell_out_truth(each: Class, is_native: bool) -> None:
    """Without `__bool__`, mypyc takes a `C | None` for true if it is not `None`."""
    _, cls, info = each
    if not info.get("__bool__") and info.get("__len__"):
        cls.body += statements("def __bool__(self) -> bool: return self.__len__() != 0")
    elif not is_native and info.get("__bool__") and "__bool__" not in info.names:
        cls.body += statements("def __bool__(self) -> bool: return super().__bool__()")


def leave_comparisons_to_python(package: Package, plain: set[nodes.TypeInfo]) -> None:
    """mypyc misses a plain class's inherited `__eq__`, and `in` by `__iter__`."""
    types, own = package.types, set(package.types.classes.values())
    for module in package.compiled:
        for node in walk([module.tree]):
            if not isinstance(node, ast.Compare):
                continue
            for at, operator in enumerate(node.ops):
                found = own.intersection(classes_of(types.of(node.comparators[at])))
                if isinstance(operator, ast.In | ast.NotIn):
                    is_missed = any(not it.get("__contains__") for it in found)
                else:
                    is_missed = isinstance(operator, ast.Eq | ast.NotEq) and bool(
                        found & plain
                    )
                if is_missed:
                    any_type(module)
                    add_to_top(module, _OPAQUE)
                    node.comparators[at] = call("_intopy_opaque", node.comparators[at])
