"""Follows the tables that have not escaped through expressions."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from typing import Any, Final

from intopy.languages.lua.ir import nodes as ir
from intopy.languages.lua.ir.walking import operands
from intopy.languages.lua.passes.native_tables import library
from intopy.languages.lua.passes.native_tables.uses import (
    Uses,
    is_nil,
    shape_of,
)
from intopy.languages.lua.types.lattice import ANY, FALSE, NIL, Type

# Part of the name of a metamethod that shows when objects die.
_OF_COLLECTION: Final = re.compile(r"__gc|__mode|^__$")
# mypy can't tell the type of a new container in these, unless a place awaits it.
_LITERALS: Final = (ir.NewTable, ir.Conditional, ir.Choice)
# An operand of these is an error if it is nil.
_NEED_VALUES: Final = frozenset({ir.Arithmetic, ir.Order, ir.Concat, ir.Range})


class Flows:
    """The half of a `Survey` that follows values through expressions."""

    def __init__(self, main: ir.Function) -> None:
        self.uses: defaultdict[object, Uses] = defaultdict(Uses)
        # Collection is paced by new tables, and a program may wait for it.
        self.observes_collection = False
        self.main = self._function = main
        self._may_run_often = False
        # Whether the present statement has a value with a shape.
        self._has_shape = False
        # The expressions and variables that some operation needs not to be nil.
        self._needed: set[ir.Expression | ir.Local] = set()
        self._tested: set[ir.Local] = set()
        # The variable that takes each value.
        self._given: dict[ir.Expression, ir.Local] = {}
        # The function of each variable that only ever holds its own new table.
        self._makers: dict[ir.Local, ir.Function] = {}

    def refuse(self, *shapes: object) -> None:
        for shape in shapes:
            if shape is not None:
                self.uses[shape].containers.clear()

    def is_expected(self, read: ir.Index) -> bool:
        """Whether the program seems not to reckon with nil there."""
        local = self._given.get(read)
        return (local or read) in self._needed and local not in self._tested

    # Flows of values.

    def _value(self, node: ir.Expression) -> object:
        """Gives the shape of its value."""
        shape = _EXPRESSIONS.get(type(node), Flows._other)(self, node)
        if type(node.type) is not Type and shape is not shape_of(node.type):
            self.refuse(shape, shape_of(node.type))
        if shape is not None:
            self._has_shape = True
        return shape

    def _flow(self, node: ir.Expression, place: Type) -> None:
        shape = self._value(node)
        if shape is None and type(place) is Type:
            return
        if shape is not shape_of(place) and not is_nil(node):
            self.refuse(shape, shape_of(place))

    def _other(self, node: ir.Expression | ir.Statement) -> None:
        parts = operands(node)
        for part in parts:
            if (shape := self._value(part)) is not None:
                self.refuse(shape)
        if type(node) in _NEED_VALUES:
            self._need(*parts)

    def _need(self, *nodes: ir.Expression) -> None:
        for node in nodes:
            self._needed.add(node.local if type(node) is ir.Read else node)

    def _subject(self, node: ir.Expression) -> Uses | None:
        """For the table that an operation acts on."""
        self._need(node)
        return self._inspected(node)

    def _inspected(self, node: ir.Expression) -> Uses | None:
        shape = self._value(node)
        if shape is None:
            return None
        self.uses[shape].require(not isinstance(node, _LITERALS))
        return self.uses[shape]

    def _keep(self, uses: Uses | None, name: str | None, value: ir.Expression) -> None:
        """For a value that goes into a table."""
        self._flow(value, ANY if uses is None else value.type)
        if uses is not None:
            uses.place(name).stored.append(value)

    def _change(self, uses: Uses, table: ir.Expression) -> None:
        maker = self._makers.get(table.local) if type(table) is ir.Read else None
        uses.changes_in_maker &= maker is self._function
        uses.changes_in_main &= self._function is self.main

    # Expressions.

    def _read(self, node: ir.Read) -> object:
        return shape_of(node.local.type)

    def _temporary(self, node: ir.Temporary) -> object:
        return shape_of(node.type)

    def _constant(self, node: ir.Constant) -> None:
        if type(text := node.value) is str and "__" in text:
            self.observes_collection |= bool(_OF_COLLECTION.search(text))

    def _library(self, node: ir.Library) -> None:
        self.observes_collection |= node.member.name in ("collectgarbage", "gcinfo")

    def _new_table(self, node: ir.NewTable) -> object:
        shape = shape_of(node.type)
        if shape is None:
            self._other(node)
            return None
        uses = self.uses[shape]
        uses.constructors.append(node)
        if node.shape is None:
            uses.limit_to("list")
            uses.require(all(each.is_item for each in node.fields))
        for each in node.fields:
            if each.value.type.may_be(NIL):
                uses.limit_to("record")
            if each.key is not None:
                self._flow(each.key, ANY)
                uses.note_key(each.key)
            self._keep(uses, name_in(each.key), each.value)
        return shape

    def _index(self, node: ir.Index) -> object:
        uses = self._subject(node.table)
        self._flow(node.key, ANY)
        if uses is None:
            return None
        if self._may_run_often:
            uses.frequent_reads.append(node)
        uses.note_key(node.key).taken.append(node.type)
        return shape_of(node.type)

    def _length(self, node: ir.Length) -> None:
        if uses := self._subject(node.operand):
            uses.limit_to("list")

    def _test(self, node: ir.Expression) -> Uses | None:
        if type(node) is ir.Read:
            self._tested.add(node.local)
        return self._inspected(node)

    def _truth(self, node: ir.Truth) -> None:
        self._test(node.operand)

    def _equal(self, node: ir.Equal) -> None:
        left, right = self._test(node.left), self._test(node.right)
        if not (is_nil(node.left) or is_nil(node.right)):
            for uses in filter(None, (left, right)):
                # Python compares lists and dicts by their contents.
                uses.limit_to("record")
                uses.require(left is right)

    def _conditional(self, node: ir.Conditional) -> object:
        self._flow(node.test, ANY)
        self._flow(node.when_true, node.type)
        self._flow(node.when_false, node.type)
        return shape_of(node.type)

    def _choice(self, node: ir.Choice) -> object:
        if node.is_and:
            self._test(node.left)
        else:
            if type(node.left) is ir.Read:
                self._tested.add(node.left.local)
            self._flow(node.left, node.type)
        self._flow(node.right, node.type)
        if node.left.type.may_be(FALSE):
            self.refuse(shape_of(node.type))
        return shape_of(node.type)

    def _call(self, node: ir.Call) -> object:
        results = self._results(node)
        if node.packing == "single" and results:
            return shape_of(results[0])
        for result in results:
            self.refuse(shape_of(result))
        return None

    def _first(self, node: ir.First) -> object:
        if type(node.source) is not ir.Call or not node.is_present:
            self._other(node)
            return None
        results = self._results(node.source)
        return shape_of(results[0]) if results else None

    def _results(self, node: ir.Call, are_used: bool = True) -> Sequence[Type]:
        """Follows a call's operands, and gives the results that may have a shape."""
        self._flow(node.callee, ANY)
        signature, member = node.signature, node.member
        if member and library.has_native_form(node, member.name, are_used):
            return self._list_function(node, member.name)
        parameters = signature.parameters if signature and signature.is_private else []
        for position, argument in enumerate(node.arguments):
            is_listed = position < len(parameters)
            self._flow(argument, parameters[position] if is_listed else ANY)
        return typed_results(signature)

    def _list_function(self, node: ir.Call, name: str) -> Sequence[Type]:
        table, *others = node.arguments
        uses = self._subject(table)
        if name == "table.insert":
            self._keep(uses, None, others.pop())
        for argument in others:
            self._flow(argument, ANY)
        if uses is None:
            return ()
        uses.limit_to("list")
        uses.calls.add(node)
        if name in ("table.insert", "table.remove"):
            self._change(uses, table)
        if name != "table.remove":
            return ()
        uses.shrinks = True
        uses.place(None).taken.append(node.results.at(0))
        return [node.results.at(0)]


def name_in(key: ir.Expression | None) -> str | None:
    name = None if key is None else key.constant
    return name if type(name) is str else None


def typed_results(signature: ir.Signature | None) -> Sequence[Type]:
    """Those that only known callers get, each with a static type of its own."""
    if signature is None or not signature.is_private:
        return ()
    if signature.packing == "single":
        return [signature.results.at(0)]
    return signature.results.leading if signature.lists_results else ()


_EXPRESSIONS: Final[Mapping[type, Callable[[Flows, Any], object]]] = {
    ir.Call: Flows._call,
    ir.Choice: Flows._choice,
    ir.Conditional: Flows._conditional,
    ir.Constant: Flows._constant,
    ir.Equal: Flows._equal,
    ir.First: Flows._first,
    ir.Index: Flows._index,
    ir.Length: Flows._length,
    ir.Library: Flows._library,
    ir.NewTable: Flows._new_table,
    ir.Read: Flows._read,
    ir.Temporary: Flows._temporary,
    ir.Truth: Flows._truth,
}
