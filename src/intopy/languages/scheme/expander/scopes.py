"""What identifiers mean. A macro renames each one that it inserts to an alias."""

from __future__ import annotations

from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from typing import TypeAlias

from intopy.languages.scheme.nodes import Variable
from intopy.runtime.scheme.values import Pair, Symbol, Value, Vector, cons, symbol


class Macro(ABC):
    # What follows `syntax-rules` in its definition.
    specification: Vector
    # A measure of the work that the last expansion took.
    cost: int

    @abstractmethod
    def expand(self, form: Pair, scope: Scope) -> Value: ...


# A string names a built-in form or procedure.
Binding: TypeAlias = Variable | Macro | str


@dataclass(slots=True, eq=False)
class Scope:
    parent: Scope | None = None
    bindings: dict[Symbol, Binding] = field(default_factory=dict)

    def bind(self, identifier: Symbol) -> Variable:
        variable = self.bindings[identifier] = Variable(identifier.name)
        return variable

    def resolve(self, identifier: Symbol) -> Binding | Symbol:
        """An unbound identifier gives its plain symbol."""
        scope: Scope | None = self
        while True:
            while scope is not None:
                if identifier in scope.bindings:
                    return scope.bindings[identifier]
                scope = scope.parent
            if not isinstance(identifier, Alias):
                return identifier
            scope, identifier = identifier.scope, identifier.original

    def means(self, datum: Value, name: str) -> bool:
        """Whether a datum is the keyword of this name."""
        return isinstance(datum, Symbol) and self.resolve(datum) in (name, symbol(name))


class Alias(Symbol):
    """Unless something binds it, it means what its original does in its macro."""

    __slots__ = ("original", "scope")

    def __init__(self, original: Symbol, scope: Scope) -> None:
        super().__init__(original.name)
        self.original = original
        self.scope = scope


def plain(datum: Value) -> Value:
    """The datum with symbols for its aliases; the same object if it has none."""
    containers: dict[int, Value] = {}
    pending, has_alias = [datum], False
    while pending:
        value = pending.pop()
        has_alias |= type(value) is Alias
        if (type(value) is Pair or type(value) is list) and id(value) not in containers:
            containers[id(value)] = value
            pending += (value.car, value.cdr) if type(value) is Pair else value
    if not has_alias:
        return datum
    copies: dict[int, Value] = {
        key: cons(None, None) if type(value) is Pair else []
        for key, value in containers.items()
    }

    def copy_of(value: Value) -> Value:
        if type(value) is Alias:
            return symbol(value.name)
        return copies.get(id(value), value)

    for key, value in containers.items():
        copy = copies[key]
        if type(value) is Pair and type(copy) is Pair:
            copy.car, copy.cdr = copy_of(value.car), copy_of(value.cdr)
        elif type(value) is list and type(copy) is list:
            copy += map(copy_of, value)
    return copy_of(datum)
