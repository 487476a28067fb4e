"""`eval` and `load`, which bring in the compiler when they are first called."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Callable
from importlib import import_module
from typing import Final

from intopy.runtime.scheme.values import (
    Opaque,
    Procedure,
    Value,
    as_instance,
    as_text,
    expected,
    symbol,
    to_list,
)
from intopy.runtime.tail_calls import forwards_tail_calls


class Environment(Opaque):
    @abstractmethod
    def evaluate(self, expression: Value) -> Value: ...

    @abstractmethod
    def load(self, name: str, data: bytes) -> Value: ...

    @abstractmethod
    def share(self, name: str, read: Procedure, write: Procedure) -> None: ...


def _create(imports: tuple[Value, ...] | None) -> Environment:
    compiler = import_module("intopy.languages.scheme.evaluation")
    created: Environment = compiler.OpenEnvironment(imports)
    return created


def environment(*imports: Value) -> Value:
    return _create(imports)


class _Interaction:
    current: Environment | None = None
    # Definitions to share once the environment exists, which loads the compiler.
    pending: Final[list[Callable[[Environment], object]]] = []


def interact_in(chosen: Environment) -> None:
    _Interaction.current = chosen


def share_variable(name: Value, read: Procedure, write: Procedure) -> None:
    """Lets `interaction-environment` use one of the program's own variables."""
    _Interaction.pending.append(lambda scope: scope.share(as_text(name), read, write))


def share_syntax(definition: Value) -> None:
    _Interaction.pending.append(lambda scope: scope.evaluate(definition))


def interaction_environment() -> Value:
    current = _Interaction.current = _Interaction.current or _create(None)
    pending, _Interaction.pending[:] = _Interaction.pending[:], []
    for share in pending:
        share(current)
    return current


def _report(version: Value, name: str) -> Value:
    if type(version) is not int or version != 5:
        expected("version 5", version)
    return environment(to_list([symbol("scheme"), symbol(name)]))


def scheme_report_environment(version: Value = 5) -> Value:
    return _report(version, "r5rs")


def null_environment(version: Value = 5) -> Value:
    return _report(version, "null")


def _chosen(scope: Value) -> Environment:
    chosen = interaction_environment() if scope is None else scope
    return as_instance(chosen, Environment)  # type: ignore[type-abstract]


@forwards_tail_calls
def eval_(expression: Value, scope: Value = None) -> Value:
    return _chosen(scope).evaluate(expression)


def load(name: Value, scope: Value = None) -> Value:
    from intopy.runtime.scheme.system import file_bytes

    return _chosen(scope).load(as_text(name), file_bytes(name))
