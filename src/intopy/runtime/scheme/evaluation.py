"""`eval` and `load`, which bring in the compiler when they are first called."""

from __future__ import annotations

from abc import abstractmethod
from functools import cache
from importlib import import_module
from typing import Final

from intopy.runtime.scheme.values import (
    Opaque,
    Value,
    as_instance,
    as_text,
    expected,
    symbol,
    to_list,
)
from intopy.runtime.tail_calls import relay


class Environment(Opaque):
    @abstractmethod
    def evaluate(self, expression: Value) -> Value: ...

    @abstractmethod
    def load(self, name: str, data: bytes) -> Value: ...


def _create(imports: tuple[Value, ...] | None) -> Environment:
    compiler = import_module("intopy.languages.scheme.evaluation")
    created: Environment = compiler.OpenEnvironment(imports)
    return created


def environment(*imports: Value) -> Value:
    return _create(imports)


_shared: Final = cache(_create)


def interaction_environment() -> Value:
    return _shared(None)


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


@relay
def eval_(expression: Value, scope: Value = None) -> Value:
    return _chosen(scope).evaluate(expression)


def load(name: Value, scope: Value = None) -> Value:
    from intopy.runtime.scheme.system import file_bytes

    return _chosen(scope).load(as_text(name), file_bytes(name))
