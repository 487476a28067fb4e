"""The variables and labels that are visible at one point of a walk over the tree."""

from __future__ import annotations

from bisect import bisect_right
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Final

from intopy.languages.lua.primitives import Primitives
from intopy.languages.lua.scopes.constants import Constants
from intopy.languages.lua.scopes.variables import FunctionScope, Scopes, Variable
from intopy.languages.lua.syntax import nodes
from intopy.syntax.source import Source

if TYPE_CHECKING:
    from intopy.languages.lua.syntax.errors.scoping import ScopeFaults

MAXIMUM_LOCALS: Final = 200
# The latest `global` declaration is visible by this name too.
_ANY_GLOBAL: Final = "(global)"


@dataclass(slots=True)
class FunctionState:
    """A function that is being walked."""

    scope: FunctionScope
    parent: FunctionState | None
    # Its locals in scope, each with the variable that it hides.
    active: list[tuple[Variable, Variable | None]] = field(default_factory=list)
    # What counts against Lua's limits, which include the state of each `for`.
    locals: int = 0
    registers: int = 0
    upvalues: int = 0
    is_over_limit: bool = False
    loops: int = 0
    captured: set[Variable] = field(default_factory=set)
    assigned: set[Variable] = field(default_factory=set)
    # Its locals that aren't yet known to be in a loop, in order.
    outside_loops: list[Variable] = field(default_factory=list)
    labels: dict[str, nodes.Label] = field(default_factory=dict)
    # The gotos that still lack a label, by its name, in order.
    pending: dict[str, list[nodes.Goto]] = field(default_factory=dict)
    misplaced_breaks: list[nodes.Break] = field(default_factory=list)


def past_end(function: nodes.Function) -> int:
    """How far Lua has read when it finishes a function, even one with no `end`."""
    return max(function.end, function.body.end + 1)


class Resolver:
    def __init__(
        self, main: nodes.Function, source: Source, primitives: Primitives
    ) -> None:
        self.source, self.version = source, primitives.version
        self.max_registers = self.version.max_registers
        scope = FunctionScope(main, None)
        environment = Variable("_ENV", nodes.Binding(0, 0, 0, "_ENV"), scope)
        self.scopes = Scopes(environment, {}, {}, {}, {main: scope}, {})
        self.constants = Constants(self.scopes, primitives)
        self.current = FunctionState(scope, None)
        # Where each function has its own, no name in the source can mean it.
        self._environment = "" if self.version.has_function_environments else "_ENV"
        self.visible = {self._environment: environment}
        self._has_globals = False
        self.found: ScopeFaults | None = None

    @property
    def faults(self) -> ScopeFaults:
        if self.found is None:
            from intopy.languages.lua.syntax.errors.scoping import ScopeFaults

            self.found = ScopeFaults(self.source)
        return self.found

    def reserve(self, bindings: list[nodes.Binding], hidden: int = 0) -> None:
        """Counts new locals, which Lua does before it reads their values."""
        current = self.current
        room = MAXIMUM_LOCALS - current.locals - hidden
        if len(bindings) > room and not current.is_over_limit:
            current.is_over_limit = True
            culprit, function = bindings[max(room, 0)], current.scope.function
            self.faults.too_many("local variables", MAXIMUM_LOCALS, culprit, function)
        current.locals += hidden + len(bindings)

    def overflow(self, culprit: nodes.Node, reached: int) -> None:
        if not self.current.is_over_limit:
            self.current.is_over_limit = True
            self.faults.too_many_registers(
                culprit, reached, self.current.scope.function
            )

    def declare(
        self, binding: nodes.Binding, initializer: nodes.Expression | None = None
    ) -> Variable:
        current, name = self.current, binding.name
        variable = Variable(
            name, binding, current.scope, initializer, current.loops > 0
        )
        variable.loops = current.loops
        variable.is_read_only = binding.attribute is not None
        self.scopes.declared[binding] = variable
        current.scope.variables.append(variable)
        current.outside_loops.append(variable)
        current.active.append((variable, self.visible.get(name)))
        current.registers += 1
        self.visible[name] = variable
        return variable

    def declare_global(self, binding: nodes.Binding) -> None:
        self._has_globals = True
        current = self.current
        for name in (binding.name, _ANY_GLOBAL):
            variable = Variable(name, binding, current.scope, is_global=True)
            variable.is_read_only = binding.attribute is not None
            current.active.append((variable, self.visible.get(name)))
            self.visible[name] = variable

    def _declaration_of(self, name: nodes.Name) -> Variable | None:
        return self.visible.get(name.name) or self.visible.get("*")

    def _check_global(self, name: nodes.Name) -> None:
        if _ANY_GLOBAL in self.visible and self._declaration_of(name) is None:
            self.faults.undeclared(name, self.visible[_ANY_GLOBAL].binding)
        elif (environment := self.visible[self._environment]).is_global:
            self.faults.global_environment(name, environment.binding)

    def close_scope(self, count: int) -> None:
        """Ends the scope of all but the first `count` active locals."""
        active = self.current.active
        while len(active) > count:
            variable, hidden = active.pop()
            if hidden is None:
                del self.visible[variable.name]
            else:
                self.visible[variable.name] = hidden

    def read(self, name: nodes.Name, is_indexed: bool = False) -> None:
        variable = self.visible.get(name.name)
        if variable is None or variable.is_global:
            variable = self.visible[self._environment]
            if self._has_globals:
                self._check_global(name)
                variable = self.scopes.environment if variable.is_global else variable
            self.scopes.globals[name] = variable
            variable.indexings += 1
        else:
            self.scopes.locals[name] = variable
            variable.indexings += is_indexed
        variable.reads += 1
        current = self.current
        if variable.owner is current.scope:
            if variable.captured_by:
                variable.is_read_after_capture = True
        elif variable not in current.captured:
            self._capture(variable, name)

    def record_return(self, values: list[nodes.Expression]) -> None:
        for value in values:
            if type(value) is nodes.Name and value in self.scopes.locals:
                self.scopes.locals[value].direct_returns += 1

    def record_store(self, target: nodes.Name | nodes.Index) -> None:
        """Follows the values of an assignment, which may capture its target."""
        if type(target) is nodes.Name:
            variable = self.scopes.locals.get(target)
            if variable is not None and variable.captured_by:
                variable.is_assigned_after_capture = True

    def record_receiver(self, name: nodes.Name) -> None:
        if name in self.scopes.locals:
            self.scopes.locals[name].method_calls += 1

    def assign(self, name: nodes.Name) -> None:
        variable = self.visible.get(name.name)
        if variable is None or variable.is_global:
            self.read(name)
            return
        self.scopes.locals[name] = variable
        variable.is_assigned = True
        current = self.current
        if variable.owner is not current.scope and variable not in current.assigned:
            self._capture(variable, name)
            variable.is_assigned_by_closure = True
            current.assigned.add(variable)
            current.scope.assigned_upvalues.append(variable)

    def check_writable(self, target: nodes.Name | nodes.Index, reached: int) -> None:
        if type(target) is nodes.Name:
            variable = self._declaration_of(target)
            if variable is not None and variable.is_read_only:
                self.faults.constant_assigned(target, variable.binding, reached)

    def _capture(self, variable: Variable, name: nodes.Name) -> None:
        enclosing = []
        state = self.current
        while state.scope is not variable.owner and variable not in state.captured:
            enclosing.append(state)
            assert state.parent is not None
            state = state.parent
        if state.scope is variable.owner and state.loops > variable.loops:
            variable.is_captured_in_loop = True
        for state in reversed(enclosing):
            state.captured.add(variable)
            state.scope.upvalues.append(variable)
            if state.scope.parent is variable.owner:
                variable.captured_by.append(state.scope)
            if not variable.is_folded and variable is not self.visible.get(""):
                state.upvalues += 1
                if state.upvalues == (limit := self.version.max_upvalues) + 1:
                    function = state.scope.function
                    self.faults.too_many("upvalues", limit, name, function)

    def jump(self, goto: nodes.Goto) -> None:
        current = self.current
        label = current.labels.get(goto.label)
        if label is None:
            current.pending.setdefault(goto.label, []).append(goto)
            return
        self.scopes.labels[goto] = label
        while (
            current.outside_loops
            and current.outside_loops[-1].binding.start > label.start
        ):
            current.outside_loops.pop().is_in_loop = True
        for variable, _ in current.active:
            if variable.captured_by and variable.binding.start < label.start:
                variable.is_captured_in_loop = True

    def place(
        self, label: nodes.Label, block: nodes.Block, is_last: bool, reached: int
    ) -> None:
        """A label that is last in its block lies outside the scope of its locals."""
        current = self.current
        if label.name in current.labels:
            self.faults.repeated_label(label, current.labels[label.name], reached)
            return
        current.labels[label.name] = label
        pending = current.pending.get(label.name, [])
        arrivals = []
        while pending and pending[-1].start >= block.start:
            arrivals.append(pending.pop())
        for goto in reversed(arrivals):
            self.scopes.labels[goto] = label
        if arrivals and not is_last:
            earliest = arrivals[-1]
            index = bisect_right(
                current.active, earliest.start, key=lambda pair: pair[0].binding.start
            )
            if index < len(current.active):
                skipped = current.active[index][0].binding
                if self.version.blames_last_token:
                    reached = block.end
                self.faults.jump_into_scope(earliest, skipped, reached)

    def report_unresolved_jumps(self) -> None:
        current = self.current
        unresolved: list[nodes.Goto | nodes.Break] = [*current.misplaced_breaks]
        for gotos in current.pending.values():
            unresolved += gotos
        reached = past_end(current.scope.function)
        for jump in sorted(unresolved, key=lambda jump: jump.start):
            if type(jump) is nodes.Goto:
                self.faults.missing_label(jump, reached)
            else:
                self.faults.misplaced_break(jump, reached)
