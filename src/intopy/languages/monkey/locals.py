"""The types of variables at one point in a function, as conditions narrow them."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import reduce
from typing import Final

from intopy.languages.monkey import lattice, nodes
from intopy.languages.monkey.flow import Flow
from intopy.languages.monkey.lattice import (
    EMPTY_ARRAY,
    FALSE,
    INTEGER,
    NEVER,
    NULL,
    Type,
)
from intopy.languages.monkey.scopes import Scope, Scopes, Variable

_OPPOSITES: Final = {"<": ">=", ">": "<=", "==": "!=", "!=": "=="}
_MIRRORED: Final = {"<": ">", ">": "<", "<=": ">=", ">=": "<=", "==": "==", "!=": "!="}


@dataclass(slots=True)
class Outcome:
    """What a branch changed, and whether it never reaches its end."""

    types: dict[Variable, Type] = field(default_factory=dict)
    has_returned: bool = False


class Locals:
    """Outer variables can be narrowed too, as none changes while this function runs."""

    def __init__(
        self,
        scopes: Scopes,
        scope: Scope,
        flow: Flow,
        types: dict[nodes.Expression, Type],
    ) -> None:
        # Counts each `let`, so that a caller can tell whether an expression ran one.
        self.bindings = 0
        self.has_returned = False
        self._lookups = scopes.lookups
        self._scope = scope
        self._flow = flow
        self._expressions = types
        self._types: dict[Variable, Type] = {}
        # What the innermost branch has replaced.
        self._replaced: dict[Variable, Type | None] = {}
        for parameter in scope.parameters:
            self.bind(parameter, flow.at(("argument", parameter)))

    def type_of(self, variable: Variable) -> Type:
        if variable in self._types:
            return self._types[variable]
        if variable.owner is self._scope:
            return NEVER
        return self._flow.at(("variable", variable))

    def bind(self, variable: Variable, value: Type) -> None:
        self.bindings += 1
        self._flow.put(("variable", variable), value)
        self._set(variable, value)

    def _set(self, variable: Variable, value: Type) -> None:
        self._replaced.setdefault(variable, self._types.get(variable))
        self._types[variable] = value

    @contextmanager
    def branch(self) -> Iterator[Outcome]:
        outer = self._replaced, self.has_returned
        self._replaced, self.has_returned = {}, False
        outcome = Outcome()
        yield outcome
        outcome.has_returned = self.has_returned
        for variable, before in self._replaced.items():
            outcome.types[variable] = self._types.pop(variable)
            if before is not None:
                self._types[variable] = before
        self._replaced, self.has_returned = outer

    def merge(self, outcomes: list[Outcome]) -> None:
        onward = [each for each in outcomes if not each.has_returned]
        self.has_returned |= not onward
        for variable in {key: None for each in onward for key in each.types}:
            types = (
                each.types.get(variable, self.type_of(variable)) for each in onward
            )
            self._set(variable, reduce(lattice.join, types))

    def _variable(self, node: nodes.Expression) -> Variable | None:
        return self._lookups[node].only if isinstance(node, nodes.Name) else None

    def limit(self, node: nodes.Expression, kinds: int) -> None:
        """Learns that a variable is of one of these kinds.

        That may leave no kind at all. Keeping the old type then would let types from
        unreachable code into the fixed point.
        """
        if (variable := self._variable(node)) is not None:
            self._set(variable, self.type_of(variable).limited_to(kinds))

    def assume(self, condition: nodes.Expression, truth: bool) -> None:
        while isinstance(condition, nodes.Prefix) and condition.operator == "!":
            condition, truth = condition.operand, not truth
        if isinstance(condition, nodes.Infix) and condition.operator in _OPPOSITES:
            operator = condition.operator if truth else _OPPOSITES[condition.operator]
            self._compare(condition.left, operator, condition.right)
            self._compare(condition.right, _MIRRORED[operator], condition.left)
        else:
            self.limit(condition, ~(NULL | FALSE) if truth else NULL | FALSE)

    def _compare(
        self, subject: nodes.Expression, operator: str, against: nodes.Expression
    ) -> None:
        other = self._expressions[against]
        if not other.is_only(INTEGER):
            return
        if (variable := self._variable(subject)) is not None:
            self._set(
                variable, lattice.compared(self.type_of(variable), operator, other)
            )
        elif isinstance(subject, nodes.Call) and len(subject.arguments) == 1:
            is_length = self._expressions[subject.callee].origins == {"len"}
            if is_length and lattice.compared(lattice.LENGTH, operator, other).low > 0:
                self.limit(subject.arguments[0], ~EMPTY_ARRAY)
