"""Which variables a name may mean, and whether one of them is sure to be bound.

Monkey looks a name up when it is evaluated, from the innermost function outwards. As
there are no loops, the order of the text says nearly always what it will find.
"""

from __future__ import annotations

import math
from dataclasses import dataclass, field
from typing import NamedTuple

from intopy.languages.monkey import nodes
from intopy.syntax.depth import Descent


@dataclass(slots=True, eq=False)
class Variable:
    name: str
    owner: Scope
    bindings: int = 0
    # The function that its only binding gives it.
    definition: nodes.Function | None = None
    # The time, counted in `let`s, by which its owner has bound it on every path.
    bound_at: float = math.inf
    may_be_read_unbound: bool = False
    # Its owner, or a function inside, needs an outer variable of the same name.
    hides_another: bool = False


@dataclass(slots=True, eq=False)
class Scope:
    parent: Scope | None
    parameters: list[Variable] = field(default_factory=list)
    variables: dict[str, Variable] = field(default_factory=dict)
    # Its free names, and those of them that are bound when the closure is made.
    mentions: set[str] = field(default_factory=set)
    bound_when_made: set[str] = field(default_factory=set)
    # Nothing can call it before this time.
    callable_at: float = math.inf


class Lookup(NamedTuple):
    """The variables to try, innermost first. If certain, the last one is bound."""

    variables: list[Variable]
    is_certain: bool

    @property
    def only(self) -> Variable | None:
        return (
            self.variables[0] if self.is_certain and len(self.variables) == 1 else None
        )


@dataclass(slots=True)
class Scopes:
    main: Scope
    functions: dict[nodes.Function, Scope] = field(default_factory=dict)
    lookups: dict[nodes.Name, Lookup] = field(default_factory=dict)
    # A session's top-level names belong to the session, so their `let`s are absent.
    targets: dict[nodes.Let, Variable] = field(default_factory=dict)


def analyse_scopes(body: list[nodes.Statement], is_session: bool) -> Scopes:
    shared = _Shared(Scopes(Scope(None)), is_session)
    _Walker(shared, shared.scopes.main).block(body)
    for name, scope, own, is_certain in shared.reads:
        shared.scopes.lookups[name] = _look_up(name.name, scope, own, is_certain)
    return shared.scopes


def _look_up(name: str, scope: Scope, own: Variable | None, is_certain: bool) -> Lookup:
    variables = [] if own is None else [own]
    passed = [scope.variables[name]] if name in scope.variables else []
    while not is_certain and scope.parent is not None:
        if (variable := scope.parent.variables.get(name)) is not None:
            for inner in passed:
                inner.hides_another = True
            passed = [variable]
            variables.append(variable)
            if name not in scope.bound_when_made and _is_outside(name, scope.parent):
                # A type checker would take the outer one for it, as it is bound later.
                variable.hides_another = True
            is_certain = (
                name in scope.bound_when_made or variable.bound_at < scope.callable_at
            )
        scope = scope.parent
    for variable in variables[: len(variables) - is_certain]:
        variable.may_be_read_unbound = True
        variable.definition = None
    return Lookup(variables, is_certain)


def _is_outside(name: str, scope: Scope) -> bool:
    outer = scope.parent
    while outer is not None and name not in outer.variables:
        outer = outer.parent
    return outer is not None


@dataclass(slots=True)
class _Shared:
    scopes: Scopes
    is_session: bool
    descent: Descent = field(default_factory=Descent)
    # Each name, its function, that function's variable so far, and whether it is bound.
    reads: list[tuple[nodes.Name, Scope, Variable | None, bool]] = field(
        default_factory=list
    )


class _Walker:
    """Walks one function. Its time is the number of `let`s that it has passed."""

    def __init__(self, shared: _Shared, scope: Scope) -> None:
        self._shared = shared
        self._scope = scope
        self._time = 0
        self._bound = set(scope.variables)
        # What each open branch has added to `_bound`.
        self._branches: list[set[str]] = []
        # A function bound to a name can't run until code that can run mentions it.
        self._not_yet_callable: dict[str, list[Scope]] = {}
        self._wanted: set[str] = set()

    def block(self, statements: list[nodes.Statement]) -> None:
        for statement in nodes.reachable(statements):
            self._visit(statement)

    def _visit(self, node: nodes.Node) -> None:
        self._shared.descent.into(self._step, node)

    def _step(self, node: nodes.Node) -> None:
        if isinstance(node, nodes.Name):
            self._read(node)
        elif isinstance(node, nodes.Let):
            self._let(node)
        elif isinstance(node, nodes.Function):
            self._mark_callable([self._function(node)])
        elif isinstance(node, nodes.If):
            self._visit(node.condition)
            first = self._branch(node.consequence)
            for name in first & self._branch(node.alternative or []):
                self._bind(name)
        elif isinstance(node, nodes.Quote):
            for hole in nodes.unquotes(node):
                self._visit(hole)
        else:
            for child in nodes.children(node):
                self._visit(child)
            if isinstance(node, nodes.Return) and self._scope.parent is None:
                # Whoever imports the module may call any of them from here on.
                for name in list(self._not_yet_callable):
                    self._mark_callable(self._not_yet_callable.pop(name, []))

    def _read(self, node: nodes.Name) -> None:
        is_bound = node.name in self._bound
        own = self._scope.variables.get(node.name)
        self._shared.reads.append((node, self._scope, own, is_bound))
        if not is_bound:
            self._scope.mentions.add(node.name)
        self._mark_callable(self._not_yet_callable.pop(node.name, []))

    def _let(self, node: nodes.Let) -> None:
        definition = node.value if isinstance(node.value, nodes.Function) else None
        if definition is None:
            self._visit(node.value)
        else:
            inner = self._function(definition)
            inner.bound_when_made.add(node.name)
            if node.name in self._wanted:
                self._mark_callable([inner])
            else:
                self._not_yet_callable.setdefault(node.name, []).append(inner)
        if self._shared.is_session and self._scope.parent is None:
            return
        variable = self._scope.variables.setdefault(
            node.name, Variable(node.name, self._scope)
        )
        variable.bindings += 1
        variable.definition = definition if variable.bindings == 1 else None
        self._shared.scopes.targets[node] = variable
        self._bind(node.name)

    def _bind(self, name: str) -> None:
        if name not in self._bound:
            self._bound.add(name)
            if self._branches:
                self._branches[-1].add(name)
            else:
                self._scope.variables[name].bound_at = self._time
        self._time += 1

    def _branch(self, statements: list[nodes.Statement]) -> set[str]:
        self._branches.append(set())
        self.block(statements)
        self._bound -= self._branches[-1]
        return self._branches.pop()

    def _function(self, node: nodes.Function) -> Scope:
        inner = self._shared.scopes.functions[node] = Scope(self._scope)
        for name in node.parameters:
            if name in inner.variables:
                # Of two parameters with one name, the later counts.
                inner.variables[name].hides_another = True
            inner.variables[name] = Variable(name, inner, 1, bound_at=-1)
            inner.parameters.append(inner.variables[name])
        _Walker(self._shared, inner).block(node.body)
        inner.bound_when_made = inner.mentions & self._bound
        self._scope.mentions |= inner.mentions - self._bound
        return inner

    def _mark_callable(self, functions: list[Scope]) -> None:
        while functions:
            function = functions.pop()
            function.callable_at = self._time
            self._wanted |= function.mentions
            for name in function.mentions:
                functions += self._not_yet_callable.pop(name, [])
