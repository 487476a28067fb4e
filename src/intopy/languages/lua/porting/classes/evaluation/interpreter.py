"""Interprets the IR of functions, for as long as all that they look at is known."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, repeat
from typing import TypeAlias

from intopy.languages.lua.ir import linked
from intopy.languages.lua.ir import nodes as ir
from intopy.languages.lua.ir.rewriting import stores_in
from intopy.languages.lua.ir.walking import Body
from intopy.languages.lua.porting.classes.evaluation.library import metafield
from intopy.languages.lua.porting.classes.evaluation.operations import (
    Operations,
    first,
    listed,
)
from intopy.languages.lua.porting.classes.evaluation.values import (
    Cell,
    Closure,
    Table,
    Undecided,
    Unknown,
    Value,
    Values,
    as_key,
    is_same,
    is_true,
)

Holder: TypeAlias = ir.Local | ir.Temporary
# How statements end, if not by going on: with a jump, or with a function's results.
Exit: TypeAlias = ir.Jump | Values | None


@dataclass(slots=True)
class Frame:
    cells: dict[Holder, Cell]
    varargs: Values | None = None
    closures: dict[ir.Function, Closure] = field(default_factory=dict)


class Interpreter(Operations):
    def __init__(self, program: linked.Program) -> None:
        super().__init__(program.primitives)
        # The variables of every top level that are never assigned again.
        self.top = Frame({})
        self.called: set[ir.Function] = set()

    def run_closure(self, closure: Closure, arguments: Values) -> Values:
        function = closure.function
        self.called.add(function)
        frame = Frame(dict(closure.upvalues), arguments[len(function.parameters) :])
        self._declare(frame, function.parameters, arguments)
        while isinstance(result := self._block(frame, function.body), ir.Jump):
            self.step()
        return result or ()

    def _declare(self, frame: Frame, holders: Sequence[Holder], values: Values) -> None:
        for holder, value in zip(holders, chain(values, repeat(None)), strict=False):
            frame.cells[holder] = Cell(value, self.epoch)

    def _cell(self, frame: Frame, holder: Holder) -> Cell:
        cell = frame.cells.get(holder) or self.top.cells.get(holder)
        is_mutable = isinstance(holder, ir.Local) and holder.variable.is_assigned
        if isinstance(holder, ir.Local) and holder not in self.top.cells:
            # Once its function has returned, only a closure can assign it.
            is_mutable = holder.variable.is_assigned_by_closure
        if cell is None or is_mutable and cell.epoch != self.epoch:
            raise Undecided
        return cell

    def _block(self, frame: Frame, body: Body) -> Exit:
        for statement in body:
            if (result := self.execute(frame, statement)) is not None:
                return result
        return None

    def execute(self, frame: Frame, node: ir.Statement) -> Exit:
        self.step()
        match node:
            case ir.Comment() | ir.Release() | ir.Clear():
                pass
            case ir.Evaluate():
                self.evaluate(frame, node.value)
            case ir.Declare(local=holder) | ir.Save(temporary=holder):
                value = None if node.value is None else self.evaluate(frame, node.value)
                frame.cells[holder] = Cell(value, self.epoch)
            case ir.Define():
                cells = {} if frame is self.top else dict(frame.cells)
                closure = frame.closures[node.function] = Closure(node.function, cells)
                if node.name in frame.cells and isinstance(node.name, ir.Local):
                    frame.cells[node.name].value = closure
            case ir.Assign():
                self._cell(frame, node.local).value = self.value(frame, node.value)
            case ir.AssignMany():
                for local, value in zip(
                    node.locals, self.values(frame, node.values), strict=True
                ):
                    self._cell(frame, local).value = value
            case ir.Unpack():
                values = (
                    *listed(self.evaluate(frame, node.source)),
                    *[None] * len(node.targets),
                )
                for target, value in zip(node.targets, values, strict=False):
                    if node.is_declaration or isinstance(target, ir.Temporary):
                        self._declare(frame, [target], (value,))
                    else:
                        self._cell(frame, target).value = value
            case ir.Store() | ir.StoreMany():
                stores = stores_in(node)
                parts = [
                    self.values(frame, (it.table, it.key, it.value)) for it in stores
                ]
                for table, key, value in parts:
                    self.store(table, key, value)
            case ir.Append():
                table, value = self.values(frame, (node.table, node.value))
                self.store(table, self._length(table) + 1, value)
            case ir.If():
                for branch in node.branches:
                    if is_true(self.value(frame, branch.test)):
                        return self._block(frame, branch.body)
                return self._block(frame, node.otherwise)
            case ir.While() | ir.For() | ir.Block():
                return self._loop(frame, node)
            case ir.CloseLoop():
                triple = listed(self.evaluate(frame, node.triple))
                frame.cells[node.holder] = Cell(triple, self.epoch)
                if len(triple) > 3:
                    raise Undecided
                return self._block(frame, node.body)
            case ir.Jump():
                return node
            case ir.Return():
                return (
                    ()
                    if node.value is None
                    else listed(self.evaluate(frame, node.value))
                )
            case _:
                raise Undecided
        return None

    def _loop(self, frame: Frame, node: ir.While | ir.For | ir.Block) -> Exit:
        for row in (
            self._rows(frame, node.source) if type(node) is ir.For else repeat(())
        ):
            self.step()
            if type(node) is ir.For:
                self._declare(frame, node.targets, row)
            elif type(node) is ir.While and not is_true(self.value(frame, node.test)):
                break
            result = self._block(frame, node.body)
            if isinstance(result, ir.Jump) and result.label is node.label:
                if result.action == "break":
                    break
            elif result is not None or type(node) is ir.Block:
                return result
        return None

    def _rows(self, frame: Frame, source: ir.Expression) -> Iterator[Values]:
        if type(source) is ir.Range:
            start, limit, step, *_ = *self._integers(frame, source.bounds), 1
            if not step:
                raise Undecided
            yield from zip(range(start, limit + (1 if step > 0 else -1), step))
            return
        if type(source) is ir.Entries:
            function, *arguments = self.values(
                frame, (source.function, source.argument)
            )
            triple = self.call(function, tuple(arguments))
        else:
            assert type(source) is ir.Iterate
            triple = listed(self.evaluate(frame, source.triple))
        function, state, control = (*triple, None, None, None)[:3]
        while (
            control := first(row := self.call(function, (state, control)))
        ) is not None:
            as_key(control)
            yield row

    def value(self, frame: Frame, node: ir.Expression) -> Value:
        return first(self.evaluate(frame, node))

    def values(self, frame: Frame, nodes: Iterable[ir.Expression]) -> Values:
        return tuple(it for node in nodes for it in listed(self.evaluate(frame, node)))

    def evaluate(self, frame: Frame, node: ir.Expression) -> Value | Values:
        match node:
            case ir.Constant():
                return node.value
            case ir.Read() | linked.ModuleRead():
                return self._cell(frame, node.local).value
            case ir.Temporary():
                return self._cell(frame, node).value
            case ir.Library() if node.member.is_function:
                return node.member
            case ir.Closure():
                return frame.closures[node.function]
            case ir.Index():
                return self.index(*self.values(frame, (node.table, node.key)))
            case ir.Call():
                results = self._call(frame, node)
                return first(results) if node.packing == "single" else results
            case ir.NewTable():
                return self.construct(frame, node)
            case ir.Varargs() if frame.varargs is not None:
                return frame.varargs
            case ir.First():
                return self.value(frame, node.source)
            case ir.Spread():
                return listed(self.evaluate(frame, node.source))
            case ir.Pack():
                return self.values(frame, node.items)
        return self._operation(frame, node)

    def _operation(self, frame: Frame, node: ir.Expression) -> Value:
        match node:
            case ir.Box(test=operand) | ir.Truth(operand=operand):
                return is_true(self.value(frame, operand))
            case ir.Not():
                return not is_true(self.value(frame, node.test))
            case ir.Chain():
                tests = (is_true(self.value(frame, test)) for test in node.tests)
                return all(tests) if node.is_and else any(tests)
            case ir.Conditional():
                holds = is_true(self.value(frame, node.test))
                return self.value(frame, node.when_true if holds else node.when_false)
            case ir.Choice():
                left = self.value(frame, node.left)
                return (
                    self.value(frame, node.right)
                    if is_true(left) == node.is_and
                    else left
                )
            case ir.Equal():
                pair = left, right = self.values(frame, (node.left, node.right))
                if not any(isinstance(it, Unknown) for it in pair) and (
                    left is right
                    or not all(isinstance(it, Table) for it in pair)
                    or not any(metafield(it, "__eq") for it in pair)
                ):
                    return is_same(left, right) != node.is_negated
            case ir.Length():
                return self._length(self.evaluate(frame, node.operand))
            case ir.Concat():
                parts = self.values(frame, node.parts)
                if all(type(part) in (str, int) for part in parts):
                    text = "".join(map(str, parts))
                    if len(text) < 10_000:
                        return text
            case ir.Wrap():
                return self.value(frame, node.operand)
            case ir.Arithmetic():
                operands = self.values(frame, node.operands)
                numbers = [
                    it for it in operands if type(it) is int or type(it) is float
                ]
                if len(numbers) == len(operands) and node.operator.typing:
                    folded = node.operator.fold(*numbers)
                    if folded is not None:
                        return folded
            case ir.Order():
                low, high = self._integers(frame, (node.left, node.right))
                symbol = node.operator.symbol
                return "=" in symbol if low == high else (low < high) == ("<" in symbol)
        raise Undecided

    def _integers(self, frame: Frame, nodes: Sequence[ir.Expression]) -> list[int]:
        integers: list[int] = []
        for value in self.values(frame, nodes):
            if not isinstance(value, int) or isinstance(value, bool):
                raise Undecided
            integers.append(value)
        return integers

    def _length(self, value: Value | Values) -> int:
        if isinstance(value, (tuple, str)):
            return len(value)
        if not isinstance(value, Table) or metafield(value, "__len") is not None:
            raise Undecided
        return self.heap.length(value)

    def _call(self, frame: Frame, node: ir.Call) -> Values:
        receivers: Values = ()
        if type(node.callee) is ir.Method:
            receivers = (self.value(frame, node.callee.receiver),)
            callee = self.index(receivers[0], node.callee.name.value)
        else:
            callee = self.value(frame, node.callee)
        arguments = receivers + self.values(frame, node.arguments)
        return self.invoke(frame, node, callee, arguments)

    def invoke(
        self, frame: Frame, node: ir.Call, callee: Value, arguments: Values
    ) -> Values:
        return self.call(callee, arguments)

    def construct(self, frame: Frame, node: ir.NewTable) -> Table:
        table, count = self.heap.new_table(), 0
        for each in node.fields:
            if each.is_item:
                for value in listed(self.evaluate(frame, each.value)):
                    count += 1
                    self.heap.set(table, count, value)
            elif each.key is None:
                raise Undecided
            else:
                key = as_key(self.value(frame, each.key))
                self.heap.set(table, key, self.value(frame, each.value))
        return table
