"""Follows each table that has not escaped through the IR, and notes what is done to it.

Only what is listed here is allowed. A shape whose tables reach any other operand, or a
place that may hold something else, must stay a table.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import Any, Final

from intopy.languages.lua.ir import nodes as ir
from intopy.languages.lua.ir.walking import Body, bodies
from intopy.languages.lua.passes.native_tables.flows import (
    Flows,
    name_in,
    typed_results,
)
from intopy.languages.lua.passes.native_tables.uses import Uses, shape_of
from intopy.languages.lua.types.lattice import ANY, INTEGER, NIL, STRING, Type

_LOOPS: Final = frozenset({ir.While, ir.For, ir.Block})
_COMPOUND: Final = _LOOPS | {ir.If, ir.Close, ir.CloseLoop}


class Survey(Flows):
    def __init__(self, main: ir.Function) -> None:
        super().__init__(main)
        # The statements that have a value with a shape, and their bodies.
        self.statements: set[ir.Statement] = set()
        self.bodies: list[Body] = []
        self.functions: list[ir.Function] = []
        # The variables and temporaries that have a shape.
        self.holders: list[ir.Local | ir.Temporary] = []
        self.loops_in_main: set[ir.For] = set()
        # Each body, with its function and whether it may run often.
        self._pending = [(main, main.body, False)]
        for function, body, repeats in self._pending:
            self._function = function
            for statement in body:
                if type(statement) is not ir.Release:
                    self._statement(statement, repeats)
            if not self.statements.isdisjoint(body):
                self.bodies.append(body)

    def _statement(self, node: ir.Statement, repeats: bool) -> None:
        kind = type(node)
        self._may_run_often, self._has_shape = repeats or kind in _LOOPS, False
        _STATEMENTS.get(kind, Survey._other)(self, node)
        if self._has_shape:
            self.statements.add(node)
        for body in bodies(node) if kind in _COMPOUND else ():
            self._pending.append((self._function, body, self._may_run_often))

    def _hold(self, holder: ir.Local | ir.Temporary, given: Type) -> None:
        shape = shape_of(holder.type)
        if shape is not shape_of(given):
            self.refuse(shape, shape_of(given))
        elif shape is not None:
            self.holders.append(holder)
            self._has_shape = True
            if isinstance(holder, ir.Local):
                self.uses[shape].names[holder.variable.name] += holder.variable.reads

    def _evaluate(self, node: ir.Evaluate) -> None:
        if type(node.value) is ir.Call:
            self._results(node.value, False)
        else:
            self._other(node)

    def _save(self, node: ir.Save) -> None:
        self._flow(node.value, node.temporary.type)
        self._hold(node.temporary, node.temporary.type)

    def _declare(self, node: ir.Declare) -> None:
        local, value = node.local, node.value
        self._hold(local, ANY if value is None else local.type)
        if value is not None:
            self._give(local, value)
        if type(value) is ir.NewTable and not local.variable.is_assigned:
            self._makers[local] = self._function

    def _give(self, local: ir.Local, value: ir.Expression) -> None:
        self._given[value] = local
        self._flow(value, local.type)

    def _assign(self, node: ir.Assign) -> None:
        self._give(node.local, node.value)

    def _assign_many(self, node: ir.AssignMany) -> None:
        for local, value in zip(node.locals, node.values, strict=True):
            self._give(local, value)

    def _unpack(self, node: ir.Unpack) -> None:
        results: Sequence[Type] = ()
        if type(node.source) is ir.Call and node.is_exact:
            results = self._results(node.source)
        else:
            self._other(node)
        for position, target in enumerate(node.targets):
            self._hold(target, results[position] if results else ANY)

    def _define(self, node: ir.Define) -> None:
        function, signature = node.function, node.function.signature
        self.functions.append(function)
        self._pending.append((function, function.body, True))
        for local, given in zip(function.parameters, signature.parameters, strict=True):
            self._hold(local, given)
        shape = shape_of(signature.results.at(0))
        if shape is not None and isinstance(node.name, ir.Local):
            self.uses[shape].givers.append(node.name.variable.name)
        if not typed_results(signature):
            self.refuse(*map(shape_of, signature.results.leading))

    def _return(self, node: ir.Return) -> None:
        signature, value = self._function.signature, node.value
        results = typed_results(signature)
        if value is None or not results:
            self._other(node)
        elif signature.packing == "single":
            self._flow(value, results[0])
        elif type(value) is ir.Pack and len(value.items) == len(results):
            for item, result in zip(value.items, results, strict=True):
                self._flow(item, result)
        else:
            self._other(node)
            self.refuse(*map(shape_of, results))

    def _store(self, node: ir.Store) -> None:
        uses = self._subject(node.table)
        self._flow(node.key, ANY)
        self._keep(uses, name_in(node.key), node.value)
        if uses is not None:
            uses.note_key(node.key)
            uses.stores.add(node)
            uses.shrinks |= node.position == "last"
            if node.position != "within":
                self._change(uses, node.table)

    def _store_many(self, node: ir.StoreMany) -> None:
        for store in node.stores:
            self._store(store)

    def _append(self, node: ir.Append) -> None:
        uses = self._subject(node.table)
        self._keep(uses, None, node.value)
        if uses is not None:
            uses.limit_to("list")
            uses.require(not node.table.type.may_be(NIL))
            self._change(uses, node.table)

    def _for(self, node: ir.For) -> None:
        source, uses = node.source, None
        if type(source) is ir.Entries and source.is_proven:
            uses = self._walked(source.argument)
        else:
            self._flow(source, ANY)
        for position, target in enumerate(node.targets):
            self._hold(target, target.type if uses and position else ANY)
        if uses is None or type(source) is not ir.Entries:
            return
        uses.limit_to("list", "list" if source.walks == "items" else "dict")
        uses.place(None).taken += [each.type for each in node.targets[1:]]
        if self._function is self.main:
            self.loops_in_main.add(node)
        # mypy would take a variable's type from the container.
        is_assigned = any(
            isinstance(each, ir.Local) and each.variable.is_assigned
            for each in node.targets
        )
        uses.require(not is_assigned)
        uses.require(source.walks == "items" or not source.argument.type.may_be(NIL))

    def _walked(self, table: ir.Expression) -> Uses | None:
        match table:
            case ir.NewTable(fields=fields) if {
                each.value.type.kinds for each in fields
            } in ({INTEGER}, {STRING}):
                pass
            case ir.Choice(is_and=False, right=ir.NewTable(fields=[])):
                pass
            case _:
                return self._subject(table)
        shape = self._value(table)
        return None if shape is None else self.uses[shape]


_STATEMENTS: Final[Mapping[type, Callable[[Survey, Any], None]]] = {
    ir.Append: Survey._append,
    ir.Assign: Survey._assign,
    ir.AssignMany: Survey._assign_many,
    ir.Declare: Survey._declare,
    ir.Define: Survey._define,
    ir.Evaluate: Survey._evaluate,
    ir.For: Survey._for,
    ir.Return: Survey._return,
    ir.Save: Survey._save,
    ir.Store: Survey._store,
    ir.StoreMany: Survey._store_many,
    ir.Unpack: Survey._unpack,
}
