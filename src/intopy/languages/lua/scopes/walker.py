"""One walk over the tree, in the order in which Lua reads it.

`used` counts the registers that Lua has filled at each point. It leaves out some
short-lived ones, so no program that Lua accepts is refused for lack of them.
"""

from typing import Final, assert_never

from intopy.languages.lua.primitives import Primitives
from intopy.languages.lua.scopes.resolver import (
    FunctionState,
    Resolver,
    past_end,
)
from intopy.languages.lua.scopes.variables import FunctionScope
from intopy.languages.lua.syntax import nodes
from intopy.languages.lua.syntax.batches import ITEM_BATCH
from intopy.languages.lua.syntax.nodes import (
    Binary,
    Call,
    Expression,
    Index,
    MethodCall,
    Name,
)
from intopy.syntax.depth import Descent
from intopy.syntax.diagnostics import Diagnostic
from intopy.syntax.source import Source

_LITERALS: Final = frozenset((nodes.String, nodes.Number, nodes.Boolean, nodes.Nil))
_MULTIPLE: Final = (Call, MethodCall, nodes.Vararg)


class Walker(Resolver):
    def __init__(
        self, main: nodes.Function, source: Source, primitives: Primitives
    ) -> None:
        super().__init__(main, source, primitives)
        self.descent = Descent()

    def walk(self) -> list[tuple[int, Diagnostic]]:
        self._block(self.current.scope.function.body)
        self.report_unresolved_jumps()
        return self.found.in_order() if self.found else []

    def _function(self, function: nodes.Function) -> None:
        outer = self.current
        scope = self.scopes.functions[function] = FunctionScope(function, outer.scope)
        current = self.current = FunctionState(scope, outer)
        self.reserve(function.parameters)
        for parameter in function.parameters:
            self.declare(parameter)
        self._block(function.body)
        self.close_scope(0)
        if current.pending or current.misplaced_breaks:
            self.report_unresolved_jumps()
        self.current = outer

    def _block(self, block: nodes.Block, until: Expression | None = None) -> None:
        current = self.current
        outer_labels = current.labels
        if outer_labels and not self.version.has_unique_labels:
            own = {it.name for it in block.statements if type(it) is nodes.Label}
            current.labels = {k: it for k, it in outer_labels.items() if k not in own}
        active, labels = len(current.active), len(current.labels)
        counts = current.locals, current.registers
        self.descent.visit(Walker._statements, self, block)
        if until is not None:
            self._expression(until, current.registers)
        if len(current.active) > active:
            self.close_scope(active)
        while len(current.labels) > labels:
            current.labels.popitem()
        current.labels = outer_labels
        current.locals, current.registers = counts

    def _loop(self, body: nodes.Block, until: Expression | None = None) -> None:
        self.current.loops += 1
        self._block(body, until)
        self.current.loops -= 1

    def _for(
        self,
        bindings: list[nodes.Binding],
        hidden: int,
        values: list[Expression],
        body: nodes.Block,
    ) -> None:
        current = self.current
        active, counts = len(current.active), (current.locals, current.registers)
        self.reserve(bindings, hidden - self.version.has_constant_loop_variables)
        self._values(values, current.registers, values[-1].end, hidden)
        current.registers += hidden
        for binding in bindings:
            variable = self.declare(binding)
            variable.is_in_loop = True
            variable.loops += 1
        self.scopes.declared[bindings[0]].is_read_only = (
            self.version.has_constant_loop_variables
        )
        self._loop(body)
        self.close_scope(active)
        current.locals, current.registers = counts

    def _statements(self, block: nodes.Block) -> None:
        current = self.current
        labels: list[nodes.Label] = []
        for node in block.statements:
            if labels and type(node) is not nodes.Label:
                self._labels(labels, block, is_last=False)
            used = current.registers
            # The commonest come first, as each arm costs a test.
            if type(node) is nodes.Local:
                self._local(node)
            elif type(node) is nodes.Assign:
                for target in node.targets:
                    self._target(target)
                    self.check_writable(target, target.end)
                self._values(node.values, used, node.end, len(node.targets))
                for target in node.targets:
                    self.record_store(target)
            elif type(node) is nodes.Return:
                current.scope.returns.append(node)
                self._values(node.values, used, node.end)
                self.record_return(node.values)
                if (
                    len(node.values) > (most := self.version.max_returned)
                    and not current.is_over_limit
                ):
                    self.faults.too_many(
                        "returns", most + 1, node, current.scope.function
                    )
            elif type(node) is nodes.If:
                for branch in node.branches:
                    self._expression(branch.condition, used)
                    self._block(branch.body)
                if node.otherwise is not None:
                    self._block(node.otherwise)
            elif type(node) is nodes.CallStatement:
                self.scopes.wanted[node.call] = 0
                self._chain(node.call, used)
            elif type(node) is nodes.FunctionStatement:
                self._target(node.target)
                self._function(node.function)
                self.record_store(node.target)
                is_early = self.version.blames_last_token
                reached = node.target.end if is_early else past_end(node.function)
                self.check_writable(node.target, reached)
            elif type(node) is nodes.LocalFunction:
                self.reserve([node.binding])
                self.declare(node.binding, node.function)
                self._function(node.function)
            elif type(node) is nodes.GenericFor:
                hidden = 4 if self.version.has_attributes else 3
                self._for(node.bindings, hidden, node.values, node.body)
            elif type(node) is nodes.NumericFor:
                step = [node.step] if node.step else []
                values = [node.first, node.limit, *step]
                self._for([node.binding], 3, values, node.body)
            elif type(node) is nodes.While:
                self._expression(node.condition, used)
                self._loop(node.body)
            elif type(node) is nodes.Break:
                if not current.loops:
                    current.misplaced_breaks.append(node)
            elif type(node) is nodes.Do:
                self._block(node.body)
            elif type(node) is nodes.Repeat:
                self._loop(node.body, node.condition)
            elif type(node) is nodes.Goto:
                self.jump(node)
            elif type(node) is nodes.Global:
                for binding in node.bindings:
                    self.declare_global(binding)
            elif type(node) is nodes.Label:
                labels.append(node)
            else:
                assert_never(node)
        if labels:
            # The condition after `until` still sees the block's locals.
            is_last = not self.source.text.startswith("until", block.end)
            self._labels(labels, block, is_last)

    def _labels(
        self, labels: list[nodes.Label], block: nodes.Block, is_last: bool
    ) -> None:
        """Lua reads a whole run of labels, then places them from the last."""
        reached = labels[-1].end
        if not self.version.has_unique_labels:
            labels.reverse()  # Those versions look for a repeat as they read each.
        while labels:
            self.place(labels.pop(), block, is_last, reached)

    def _local(self, node: nodes.Local) -> None:
        bindings, values = node.bindings, node.values
        self.reserve(bindings)
        self._values(values, self.current.registers, node.end, len(bindings))
        owned = len(values)
        if 0 < owned < len(bindings) and isinstance(values[-1], _MULTIPLE):
            owned -= 1
        for index, binding in enumerate(bindings):
            variable = self.declare(binding, values[index] if index < owned else None)
        is_matched = len(bindings) == len(values)
        variable.may_be_folded = is_matched and binding.attribute == "const"
        if variable.may_be_folded and (value := self.constants.of(values[-1])):
            self.scopes.folded[variable] = value
            variable.is_folded = True
            self.current.registers -= 1

    def _target(self, target: Name | Index) -> None:
        if isinstance(target, Name):
            self.assign(target)
        else:
            self._chain(target, self.current.registers)

    def _values(
        self, values: list[Expression], used: int, end: int, wanted: int | None = None
    ) -> None:
        """Each value takes a register; Lua fills the last one at `end`."""
        if values and type(values[-1]) is Call and wanted != len(values):
            remaining = None if wanted is None else max(wanted - len(values) + 1, 0)
            self.scopes.wanted[values[-1]] = remaining
        if used + len(values) > self.max_registers >= used:
            self._values_near_limit(values, used, end)
            return
        for value in values:
            if type(value) is Name:
                self.read(value)
            elif type(value) not in _LITERALS:
                self.descent.visit(self._chain, value, used)
            used += 1

    def _values_near_limit(self, values: list[Expression], used: int, end: int) -> None:
        for index, value in enumerate(values):
            self._expression(value, used + index)
            if used + index == self.max_registers:
                is_last = value is values[-1]
                self.overflow(value, end if is_last else values[index + 1].start)

    def _expression(self, node: Expression, used: int) -> None:
        if type(node) is Name:
            self.read(node)
        elif type(node) not in _LITERALS:
            self.descent.visit(self._chain, node, used)

    def _chain(self, node: Expression, used: int) -> None:
        """Follows first operands in a loop, since Lua puts no limit on their depth."""
        links: list[Index | Call | Binary | MethodCall] = []
        while True:
            if type(node) is Call:
                links.append(node)
                node = node.callee
            elif type(node) is Index:
                links.append(node)
                node = node.table
            elif type(node) is Binary:
                links.append(node)
                node = node.left
            elif type(node) is MethodCall:
                links.append(node)
                node = node.receiver
            else:
                break
        if type(node) is Name:
            user = type(links[-1]) if links else None
            self.read(node, user is Index)
            if user is MethodCall:
                self.record_receiver(node)
        elif type(node) is nodes.Unary:
            self._expression(node.operand, used)
        elif type(node) is nodes.Table:
            self._table(node, used)
        elif type(node) is nodes.Function:
            self._function(node)
        elif type(node) is nodes.Parenthesized:
            self._expression(node.inner, used)
        elif type(node) is nodes.Vararg:
            self.current.scope.uses_vararg = True
        elif isinstance(
            node,
            (nodes.String, nodes.Number, nodes.Boolean, nodes.Nil, nodes.Intrinsic),
        ):
            pass
        else:
            assert_never(node)
        while links:
            link = links.pop()
            if type(link) is Call:
                if used >= self.max_registers:
                    self.overflow(link.callee, link.callee.end)
                self._values(link.arguments, used + 1, link.end)
            elif type(link) is Index:
                self._expression(link.key, used)
            elif type(link) is Binary:
                self._expression(link.right, used + (link.operator == ".."))
            else:
                if used + 1 >= self.max_registers:
                    self.overflow(link.method, link.method.end)
                self._values(link.arguments, used + 2, link.end)

    def _table(self, table: nodes.Table, used: int) -> None:
        if used >= self.max_registers:
            self.overflow(table, table.start)
        if table.fields and table.fields[-1].key is None:
            self.scopes.wanted[table.fields[-1].value] = None
        waiting = 0
        for index, field in enumerate(table.fields, 1):
            if field.key is not None:
                self._expression(field.key, used + 1 + waiting)
            self._expression(field.value, used + 1 + waiting)
            if field.key is None:
                if used + 1 + waiting >= self.max_registers:
                    is_last = index == len(table.fields)
                    reached = table.end if is_last else table.fields[index].start
                    self.overflow(field, reached)
                waiting = (waiting + 1) % ITEM_BATCH
