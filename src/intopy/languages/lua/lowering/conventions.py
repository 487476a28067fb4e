"""How each function is stored, takes its arguments and gives its results."""

from __future__ import annotations

from intopy.languages.lua.analysis.facts import Facts
from intopy.languages.lua.ir.nodes import Signature
from intopy.languages.lua.scopes.variables import FunctionScope, Scopes, Variable
from intopy.languages.lua.syntax import nodes
from intopy.languages.lua.types.lattice import ANY, BOOLEAN, NIL


class Conventions:
    def __init__(self, scopes: Scopes, facts: Facts) -> None:
        self._scopes = scopes
        self._facts = facts
        self._signatures: dict[nodes.Function, Signature] = {}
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
        # Functions whose own closures could keep a variable of the loop around them.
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
        self._may_trampoline: set[nodes.Function] = set()
        self._restarting: set[nodes.Function] = set()
        self._in_cycles: set[nodes.Function] = set()
        self._classify_tail_calls()
        for function, variable in self._variables.items():
            if not self.captured_afresh(scopes.functions[function]):
                self.definitions[variable] = function

    def signature_of(self, function: nodes.Function) -> Signature:
        signature = self._signatures.get(function)
        if signature is None:
            signature = self._signatures[function] = self._choose(function)
        return signature

    def definition_called(self, call: nodes.Call) -> nodes.Function | None:
        variable = self._variable_called(call)
        return None if variable is None else self.definitions.get(variable)

    def is_fresh(self, variable: Variable) -> bool:
        """Whether closures may tell one iteration's variable from the next."""
        return variable.is_in_loop and any(
            not self._stays_in_its_iteration(scope) and not self._names(variable, scope)
            for scope in variable.captured_by
        )

    def captured_afresh(self, scope: FunctionScope) -> list[Variable]:
        """What a closure must be given by a factory."""
        if self._stays_in_its_iteration(scope):
            return []
        return [
            variable
            for variable in scope.upvalues
            if variable.owner is scope.parent and variable.is_in_loop
        ]

    def _names(self, variable: Variable, scope: FunctionScope) -> bool:
        return variable.initializer is scope.function and not variable.is_assigned

    def _stays_in_its_iteration(self, scope: FunctionScope) -> bool:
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

    def _choose(self, function: nodes.Function) -> Signature:
        calls = self._facts.private.get(function)
        signature = Signature(
            calls is not None
            and self._variables.get(function) in self.definitions
            and function not in self._in_cycles,
            "results",
            self._facts.returns_of(function),
            [ANY] * len(function.parameters),
            passed=self._facts.parameters.get(function) if calls is not None else None,
            restarts=function in self._restarting,
        )
        wanted = None
        if signature.is_private and calls is not None:
            self._choose_parameters(signature, function, calls)
            wanted = {self._scopes.wanted.get(call, 1) for call in calls}
        if function not in self._may_trampoline:
            self._choose_packing(signature, function, wanted)
        return signature

    def _choose_parameters(
        self, signature: Signature, function: nodes.Function, calls: list[nodes.Call]
    ) -> None:
        wanted = len(function.parameters)
        counts = [len(call.arguments) for call in calls]
        open_counts = [
            len(call.arguments) - 1
            for call in calls
            if call.arguments and is_open(self._facts, call.arguments[-1])
        ]
        signature.takes_surplus = bool(open_counts) or max(counts, default=0) > wanted
        signature.required = min(counts + open_counts, default=wanted)
        for position, binding in enumerate(function.parameters):
            proven = self._facts.type_of_variable(self._scopes.declared[binding])
            is_optional = proven.may_be(NIL) and not signature.takes_surplus
            if position < signature.required or is_optional:
                signature.parameters[position] = proven

    def _choose_packing(
        self,
        signature: Signature,
        function: nodes.Function,
        wanted: set[int | None] | None,
    ) -> None:
        """`wanted` has how many results each caller takes, if all are known."""
        results = signature.results
        if wanted is not None and results.most == 0 and wanted <= {0}:
            signature.packing = "nothing"
        elif results.exact_count == 1 or wanted is not None and wanted <= {0, 1}:
            signature.packing = "single"
            signature.is_unboxed = signature.is_private and results.at(0).is_only(
                BOOLEAN
            )
        elif results.exact_count is not None:
            signature.packing = "tuple"
            signature.lists_results = all(
                len(statement.values) == results.fewest > 0
                and not is_open(self._facts, statement.values[-1])
                for statement in self._scopes.functions[function].returns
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
                    self._may_trampoline.add(function)
                elif callee is function and self._can_loop(scope):
                    self.loops.add(call)
                    self._restarting.add(function)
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
                        self._may_trampoline.add(function)
                        self._in_cycles.add(callee)
                    elif callee not in finished:
                        path[callee] = iter(edges.get(callee, ()))
                        break
                else:
                    del path[function]
                    finished.add(function)
                    callees = (callee for _, callee in edges.get(function, ()))
                    if not self._may_trampoline.isdisjoint(callees):
                        self._may_trampoline.add(function)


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
