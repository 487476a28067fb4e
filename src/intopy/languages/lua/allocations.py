"""The most memory that a statement of generated code usually allocates, in bytes.

Strings, spread values and the library's work are paid for as the code runs. A number
counts where it is stored.
"""

from __future__ import annotations

import ast
from collections.abc import Iterable
from typing import Final

from intopy.emit.names import Imports
from intopy.emit.walking import walk
from intopy.runtime.lua.core.values import Table
from intopy.runtime.lua.sandbox.metering import ENTRY_SIZE, ITEM_SIZE, TABLE_SIZE

_NUMBER_SIZE: Final = 32
_FIELD_SIZE: Final = 72
_FUNCTION_SIZE: Final = 320
_FRAME_SIZE: Final = 128
_VARIABLE_SIZE: Final = 16
# Each helper's own size, and that of each of its arguments.
_HELPERS: Final = {
    "Cell": (_FIELD_SIZE, 0),
    "append": (ENTRY_SIZE // 2, 0),
    "empty_table": (TABLE_SIZE, 0),
    "index_metatable": (2 * TABLE_SIZE, 0),
    "keyed_table": (2 * TABLE_SIZE, ENTRY_SIZE),
    "table_from_array": (TABLE_SIZE, 0),
    "new_table": (TABLE_SIZE, ITEM_SIZE),
}


def size_of(statement: ast.stmt, nodes: Iterable[ast.AST], imports: Imports) -> int:
    """`nodes` are the statement's, but for those of the statements within it."""
    if type(statement) is ast.FunctionDef:
        return _FUNCTION_SIZE
    size = 0
    if type(statement) is ast.Assign and not _is_nil(statement.value, imports):
        size = sum(map(_size_of_store, statement.targets))
    for node in nodes:
        if type(node) is ast.Call:
            size += _size_of_call(node, imports)
        elif type(node) is ast.List:
            size += ITEM_SIZE * len(node.elts)
        elif type(node) is ast.Lambda:
            size += _FUNCTION_SIZE
    return size


def _size_of_store(target: ast.expr) -> int:
    match target:
        case ast.Tuple(parts):
            return sum(map(_size_of_store, parts))
        case ast.Subscript(ast.Attribute(attr="array_")):
            return _NUMBER_SIZE
        case ast.Subscript():
            return ENTRY_SIZE
        case ast.Attribute(attr="meta_"):
            return TABLE_SIZE  # Optimised code fills in each slot of a new table.
        case ast.Attribute(attr=name) if name not in Table.__slots__:
            return _FIELD_SIZE
    return 0


def _size_of_call(call: ast.Call, imports: Imports) -> int:
    function = call.func
    name = function.attr if type(function) is ast.Attribute else ""
    if name == "append":
        return ITEM_SIZE
    if (helper := _helper(function, imports)) == "store" or name == "__setitem__":
        return 0 if _is_nil(call.args[-1], imports) else ENTRY_SIZE
    if helper not in _HELPERS:
        return 0
    size, argument_size = _HELPERS[helper]
    for keyword in call.keywords:
        is_list = type(keyword.value) is ast.Tuple
        size += ITEM_SIZE * len(walk([keyword.value])) if is_list else _FIELD_SIZE
    return size + argument_size * len(call.args)


def _helper(node: ast.expr, imports: Imports) -> str:
    return imports.origins.get(node.id, ("", ""))[1] if type(node) is ast.Name else ""


def _is_nil(node: ast.expr, imports: Imports) -> bool:
    is_none = type(node) is ast.Constant and node.value is None
    return is_none or _helper(node, imports) == "POISON"


class FrameSize:
    """That of one function's frame, with the arguments of its widest call."""

    def __init__(self) -> None:
        self._variables: set[str] = set()
        self._widest = 0

    def note(self, nodes: Iterable[ast.AST]) -> None:
        for node in nodes:
            if type(node) is ast.Name and type(node.ctx) is ast.Store:
                self._variables.add(node.id)
            elif type(node) is ast.Call:
                self._widest = max(self._widest, len(node.args))

    def size(self) -> int:
        return _FRAME_SIZE + _VARIABLE_SIZE * (len(self._variables) + self._widest)
