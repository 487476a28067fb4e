"""How each function is stored, takes its arguments and gives its results."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

from intopy.languages.lua.analysis.facts import Facts
from intopy.languages.lua.codegen.operands import as_lua_static, static_for
from intopy.languages.lua.scopes.variables import FunctionScope, Scopes, Variable
from intopy.languages.lua.syntax import nodes
from intopy.languages.lua.types.lattice import ANY_KIND, BOOLEAN, NIL


@dataclass(slots=True)
class Convention:
    # Only direct calls reach it, so it takes just what they pass.
    is_private: bool
    # "nothing" returns Python's None, which no caller looks at.
    shape: Literal["nothing", "single", "tuple", "results"]
    # The static type of a single result.
    static: int = ANY_KIND
    # The static types in a tuple, if every `return` spells out its values.
    statics: tuple[int, ...] = ()
    # If private: how many arguments every call spells out, and if any passes too many.
    arguments: tuple[int, bool] | None = None


class Conventions:
    def __init__(self, scopes: Scopes, facts: Facts, is_annotated: bool) -> None:
        self._is_annotated = is_annotated
        self._scopes = scopes
        self._facts = facts
        self._conventions: dict[nodes.Function, Convention] = {}
        # Variables that are a plain `def`, whose signature callers can rely on.
        self.definitions: dict[Variable, nodes.Function] = {}
        self._variables = {
            function: variable
            for variable, function in facts.functions.items()
            if not variable.is_assigned_by_closure
            and (
                variable.initializer is function and not variable.is_assigned
                if variable.initializer
                else variable.is_assigned and not variable.is_in_loop
            )
        }
        # Functions whose own closures could keep a variable of the turn around them.
        self._passing_on = {
            scope.parent
            for scope in scopes.functions.values()
            for variable in scope.upvalues
            if scope.parent
            and variable.owner is scope.parent.parent
            and variable.is_in_loop
        }
        # Tail calls that start their own function again, and those that take no stack.
        self.loops: set[nodes.Call] = set()
        self.unbounded: set[nodes.Call | nodes.MethodCall] = set()
        # Functions whose results may be a tail call's, on its way to a trampoline.
        self._relaying: set[nodes.Function] = set()
        self._in_cycles: set[nodes.Function] = set()
        self._classify_tail_calls()
        for function, variable in self._variables.items():
            if not self.captured_afresh(scopes.functions[function]):
                self.definitions[variable] = function

    def of(self, function: nodes.Function) -> Convention:
        convention = self._conventions.get(function)
        if convention is None:
            convention = self._conventions[function] = self._choose(function)
        return convention

    def parameter_static(self, function: nodes.Function, position: int) -> int:
        if position >= len(function.parameters) or not self.of(function).is_private:
            return ANY_KIND
        fewest, has_surplus = self.arguments_passed(function)
        variable = self._scopes.declared[function.parameters[position]]
        static = static_for(self._facts.type_of_variable(variable), self._is_annotated)
        is_optional = static & NIL and not has_surplus
        return static if position < fewest or is_optional else ANY_KIND

    def arguments_passed(self, function: nodes.Function) -> tuple[int, bool]:
        """How many every call passes one by one, and if any may pass too many."""
        convention, wanted = self.of(function), len(function.parameters)
        if convention.arguments is None:
            calls = self._facts.private[function]
            counts = [len(call.arguments) for call in calls]
            open_counts = [
                len(call.arguments) - 1
                for call in calls
                if call.arguments and is_open(self._facts, call.arguments[-1])
            ]
            has_surplus = bool(open_counts) or max(counts, default=0) > wanted
            convention.arguments = (
                min(counts + open_counts, default=wanted),
                has_surplus,
            )
        return convention.arguments

    def definition_called(self, call: nodes.Call) -> nodes.Function | None:
        variable = self._variable_called(call)
        return None if variable is None else self.definitions.get(variable)

    def is_fresh(self, variable: Variable) -> bool:
        """Whether closures may tell one turn's variable from the next."""
        return variable.is_in_loop and any(
            not self._stays_in_its_turn(scope) and not self._names(variable, scope)
            for scope in variable.captured_by
        )

    def captured_afresh(self, scope: FunctionScope) -> list[Variable]:
        """What a closure must be given by a factory."""
        if self._stays_in_its_turn(scope):
            return []
        return [
            variable
            for variable in scope.upvalues
            if variable.owner is scope.parent and variable.is_in_loop
        ]

    def _names(self, variable: Variable, scope: FunctionScope) -> bool:
        return variable.initializer is scope.function and not variable.is_assigned

    def _stays_in_its_turn(self, scope: FunctionScope) -> bool:
        """A private function that no other closure can keep."""
        variable = self._variables.get(scope.function)
        return (
            variable is not None
            and scope.function in self._facts.private
            and variable.initializer is scope.function
            and scope not in self._passing_on
            and all(capturer is scope for capturer in variable.captured_by)
        )

    def _variable_called(self, call: nodes.Call | nodes.MethodCall) -> Variable | None:
        if type(call) is nodes.Call and type(call.callee) is nodes.Name:
            return self._scopes.locals.get(call.callee)
        return None

    def _choose(self, function: nodes.Function) -> Convention:
        calls = self._facts.private.get(function)
        variable = self._variables.get(function)
        is_private = (
            calls is not None
            and variable in self.definitions
            and function not in self._in_cycles
        )
        returns = self._facts.returns_of(function)
        if function in self._relaying:
            return Convention(is_private, "results")
        is_single = returns.exact_count == 1
        if is_private and calls is not None:
            wanted = {self._scopes.wanted.get(call, 1) for call in calls}
            if returns.most == 0 and wanted <= {0}:
                return Convention(True, "nothing")
            is_single = is_single or wanted <= {0, 1}
        if not is_single:
            if returns.exact_count is None:
                return Convention(is_private, "results")
            return Convention(is_private, "tuple", statics=self._statics(function))
        proven = returns.at(0)
        if proven.is_only(BOOLEAN) and not is_private:
            return Convention(False, "single", BOOLEAN)
        return Convention(is_private, "single", static_for(proven, self._is_annotated))

    def _statics(self, function: nodes.Function) -> tuple[int, ...]:
        returns = self._facts.returns_of(function)
        if not self._is_annotated or not all(
            len(statement.values) == returns.fewest > 0
            and not is_open(self._facts, statement.values[-1])
            for statement in self._scopes.functions[function].returns
        ):
            return ()
        return tuple(
            as_lua_static(static_for(returns.at(position), True))
            for position in range(returns.fewest)
        )

    def _classify_tail_calls(self) -> None:
        edges: dict[nodes.Function, list[tuple[nodes.Call, nodes.Function]]] = {}
        for function, scope in self._scopes.functions.items():
            for statement in scope.returns:
                call = tail_call_of(statement)
                if call is None or self._calls_library(call):
                    continue
                variable = self._variable_called(call)
                callee = (
                    None if variable is None else self._facts.functions.get(variable)
                )
                if (
                    type(call) is not nodes.Call
                    or callee is None
                    or self._variables.get(callee) is not variable
                    or self.captured_afresh(self._scopes.functions[callee])
                ):
                    self.unbounded.add(call)
                    self._relaying.add(function)
                elif callee is function and self._can_loop(scope):
                    self.loops.add(call)
                else:
                    edges.setdefault(function, []).append((call, callee))
        self._break_cycles(edges)

    def _calls_library(self, call: nodes.Call | nodes.MethodCall) -> bool:
        if type(call) is nodes.MethodCall:
            return call in self._facts.library_methods
        return call.callee in self._facts.library

    def _can_loop(self, scope: FunctionScope) -> bool:
        return (
            not scope.function.is_vararg
            and self._variables[scope.function].initializer is scope.function
            and not any(variable.captured_by for variable in scope.variables)
        )

    def _break_cycles(
        self, edges: dict[nodes.Function, list[tuple[nodes.Call, nodes.Function]]]
    ) -> None:
        """Walks depth first: every cycle has an edge back to a function on the path."""
        finished: set[nodes.Function] = set()
        for root in edges:
            path = {} if root in finished else {root: iter(edges[root])}
            while path:
                function = next(reversed(path))
                for call, callee in path[function]:
                    if callee in path:
                        self.unbounded.add(call)
                        self._relaying.add(function)
                        self._in_cycles.add(callee)
                    elif callee not in finished:
                        path[callee] = iter(edges.get(callee, ()))
                        break
                else:
                    del path[function]
                    finished.add(function)
                    callees = (callee for _, callee in edges.get(function, ()))
                    if not self._relaying.isdisjoint(callees):
                        self._relaying.add(function)


def is_open(facts: Facts, expression: nodes.Expression) -> bool:
    """Whether, last in a list, it may give other than one value."""
    if type(expression) is nodes.Call or type(expression) is nodes.MethodCall:
        return facts.results_of(expression).exact_count != 1
    return type(expression) is nodes.Vararg


def tail_call_of(statement: nodes.Return) -> nodes.Call | nodes.MethodCall | None:
    values = statement.values
    if len(values) == 1 and isinstance(values[0], (nodes.Call, nodes.MethodCall)):
        return values[0]
    return None
