"""Annotations with names that mean something else at the module's top level."""

import builtins

from intopy.ported import open_module, to_lua
from intopy.runtime.lua import Value

open_module()


def type(value: Value) -> bool:
    return value is None


def tasks(kind: builtins.type[int]) -> Value:
    from . import operations

    return to_lua([operations.Task(1)], list[operations.Task])
