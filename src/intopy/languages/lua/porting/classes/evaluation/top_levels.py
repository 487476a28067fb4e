"""Evaluates each module's top level, and notes which statement did what.

Whatever can't be evaluated, such as a loop or a call of `print`, is passed over, and
gives unknown values.
"""

from __future__ import annotations

from collections.abc import Set
from dataclasses import dataclass
from typing import NamedTuple

from intopy.languages.lua.ir import linked
from intopy.languages.lua.ir import nodes as ir
from intopy.languages.lua.ir.rewriting import Node, key_of, stores_in
from intopy.languages.lua.porting.classes.evaluation.interpreter import (
    Frame,
    Interpreter,
)
from intopy.languages.lua.porting.classes.evaluation.operations import first
from intopy.languages.lua.porting.classes.evaluation.values import (
    Key,
    Table,
    Undecided,
    Unknown,
    Value,
    Values,
    Write,
)
from intopy.languages.lua.porting.cleanup.variables import top_level


class Place(NamedTuple):
    module: linked.Module
    statement: ir.Statement
    # Its position among the statements of every top level.
    order: int


@dataclass(slots=True, eq=False)
class Event:
    """A call that a top level makes itself."""

    node: ir.Call
    place: Place
    callee: Value
    arguments: Values
    results: Values
    writes: list[Write]
    made: list[Table]
    reads: list[tuple[Table, Key | None]]
    functions: set[ir.Function]


@dataclass(slots=True, eq=False)
class Declaration:
    """What a top level puts in a table under a name."""

    table: Table
    name: str
    value: Value
    expression: ir.Expression
    place: Place
    # The store, the constructor, or the call that is given a function to store.
    node: ir.Store | ir.NewTable | ir.Call


class TopLevels(Interpreter):
    def __init__(self, program: linked.Program, skipped: Set[Node]) -> None:
        """`skipped` has calls and stores to pass over, as if only a run did them."""
        super().__init__(program)
        self._skipped = skipped
        self._index_only: dict[Table, Table] = {}
        self.events: list[Event] = []
        self.declarations: dict[Table, list[Declaration]] = {}
        self.literals: dict[Table, ir.NewTable] = {}
        self.origins: dict[Table, Place] = {}
        self.places: list[Place] = []
        # The expressions that had no unknown value.
        self.known: dict[ir.Expression, Value] = {}
        for module in program.modules.values():
            for statement in top_level(module):
                self.places.append(Place(module, statement, len(self.places)))
                self.start()
                self._statement(statement)
                self.origins |= dict.fromkeys(self.heap.made, self.places[-1])
                self.heap.made, self.heap.writes, self.heap.reads = [], [], []

    def _statement(self, node: ir.Statement) -> None:
        try:
            match node:
                case ir.Declare(local=local) if local.variable.is_assigned:
                    pass
                case ir.Save() if node.is_merged or node.temporary.is_unboxed:
                    pass
                case ir.Declare() | ir.Save() | ir.Define() | ir.Evaluate():
                    self.execute(self.top, node)
                case ir.Store() | ir.StoreMany():
                    for each in stores_in(node):
                        self._store(each)
        except Undecided:
            pass

    def _store(self, node: ir.Store) -> None:
        table, key, value = self.values(self.top, (node.table, node.key, node.value))
        if node in self._skipped or not isinstance(table, Table):
            return
        count = len(self.heap.writes)
        try:
            self.store(table, key, value)
        except Undecided:
            self.heap.undo(count)
            return
        if (name := key_of(node)) is not None:
            self._declare_member(table, name, value, node.value, node)

    def _declare_member(
        self,
        table: Table,
        name: str,
        value: Value,
        expression: ir.Expression,
        node: ir.Store | ir.NewTable | ir.Call,
    ) -> None:
        declaration = Declaration(table, name, value, expression, self.places[-1], node)
        self.declarations.setdefault(table, []).append(declaration)

    def evaluate(self, frame: Frame, node: ir.Expression) -> Value | Values:
        if frame is not self.top:
            return super().evaluate(frame, node)
        self.start()
        try:
            result = super().evaluate(frame, node)
        except Undecided:
            is_list = isinstance(node, (ir.Spread, ir.Varargs, ir.Pack))
            if is_list or type(node) is ir.Call and node.packing != "single":
                raise
            return Unknown()
        if not isinstance(first(result), Unknown):
            self.known[node] = first(result)
        return result

    def invoke(
        self, frame: Frame, node: ir.Call, callee: Value, arguments: Values
    ) -> Values:
        if frame is not self.top:
            return self.call(callee, arguments)
        if node in self._skipped:
            raise Undecided
        heap, self.called = self.heap, set()
        writes, made, reads = len(heap.writes), len(heap.made), len(heap.reads)
        try:
            results = self.call(callee, arguments)
        except Undecided:
            heap.undo(writes)
            raise
        changes = heap.writes[writes:], heap.made[made:], heap.reads[reads:]
        self.events.append(
            Event(
                node,
                self.places[-1],
                callee,
                arguments,
                results,
                *changes,
                {*self.called},
            )
        )
        if isinstance(table := first(results), Table) and table in heap.made[made:]:
            self._declare_given(table, node)
        return results

    def _declare_given(self, table: Table, call: ir.Call) -> None:
        """As in `Dog = class(function(self) ... end)`, which keeps it as `Dog.init`."""
        for given in (it for it in call.arguments if type(it) is ir.Closure):
            value = self.known.get(given)
            match [key for key, it in table.fields.items() if value and it is value]:
                case [str(name)]:
                    self._declare_member(table, name, value, given, call)

    def construct(self, frame: Frame, node: ir.NewTable) -> Table:
        table = super().construct(frame, node)
        if frame is self.top:
            self.literals[table] = node
            for each in node.fields:
                if each.key is not None and isinstance(name := each.key.constant, str):
                    value = table.fields.get(name)
                    self._declare_member(table, name, value, each.value, node)
        return table

    def index_only(self, table: Table) -> Table:
        """What stands for every `{__index = table}` that is made for one instance."""
        return self._index_only.setdefault(table, Table({"__index": table}))

    def look_up(self, table: Value, name: Value) -> Value:
        """What indexing gives once every top level has run. It changes nothing."""
        self.start()
        with self.heap.trial():
            try:
                return self.index(table, name)
            except Undecided:
                return Unknown()
