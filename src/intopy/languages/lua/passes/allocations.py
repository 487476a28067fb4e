"""The most memory that a statement usually allocates, in bytes.

Strings, spread values and the library's work are paid for as the code runs. A number
counts where it is stored.
"""

from __future__ import annotations

from typing import Final

from intopy.languages.lua.ir import nodes as ir
from intopy.languages.lua.types.lattice import INTEGER, NIL
from intopy.runtime.lua.core.values import is_attribute
from intopy.runtime.lua.sandbox.metering import ENTRY_SIZE, ITEM_SIZE, TABLE_SIZE

_FIELD_SIZE: Final = 72
_FUNCTION_SIZE: Final = 320
_FRAME_SIZE: Final = 256
_VARIABLE_SIZE: Final = 16


def size_of(statement: ir.Statement, nodes: list[ir.Expression]) -> int:
    """`nodes` are all of its expressions, but for those of the statements within it."""
    size = sum(_size_of_table(node) for node in nodes if type(node) is ir.NewTable)
    if type(statement) is ir.Store:
        return size + _size_of_store(statement) - statement.hash_surcharge
    if type(statement) is ir.Append:
        return size + ENTRY_SIZE // 2
    if type(statement) is ir.Define:
        # A factory is a function too.
        return _FUNCTION_SIZE * (2 if statement.function.captured else 1)
    if isinstance(statement, (ir.Declare, ir.Assign)) and statement.local.is_cell:
        return size + _FIELD_SIZE
    return size


def saved_by_the_array(store: ir.Store) -> int:
    """How much less a store takes if its key is in the table's array, or comes next."""
    is_possible = store.key.type.may_be(INTEGER) and _size_of_store(store)
    return ENTRY_SIZE - ITEM_SIZE if is_possible else 0


def _size_of_store(store: ir.Store) -> int:
    if type(store.value) is ir.Constant and store.value.type.kinds == NIL:
        return 0
    return _FIELD_SIZE if _is_name(store.key) else ENTRY_SIZE


def _is_name(key: ir.Expression | None) -> bool:
    text = key and key.constant
    return isinstance(text, str) and text.isidentifier() and is_attribute(text)


def _size_of_table(table: ir.NewTable) -> int:
    keys = [field.key for field in table.fields if not field.is_item]
    items = ITEM_SIZE * (len(table.fields) - len(keys))
    if all(map(_is_name, keys)):
        return TABLE_SIZE + items + _FIELD_SIZE * len(keys)
    return 2 * TABLE_SIZE + items + ENTRY_SIZE * len(keys)


class FrameSize:
    """That of one function's frame, with the arguments of its widest call."""

    def __init__(self) -> None:
        self._variables = self._widest = 0

    def note(self, statement: ir.Statement, nodes: list[ir.Expression]) -> None:
        if isinstance(statement, (ir.Declare, ir.Save)):
            self._variables += 1
        elif isinstance(statement, (ir.Unpack, ir.For)):
            self._variables += len(statement.targets)
        for node in nodes:
            if type(node) is ir.Call:
                self._widest = max(self._widest, len(node.arguments))
            elif type(node) is ir.NewTable:
                self._widest = max(self._widest, len(node.fields))

    def size(self) -> int:
        return _FRAME_SIZE + _VARIABLE_SIZE * (self._variables + self._widest)
