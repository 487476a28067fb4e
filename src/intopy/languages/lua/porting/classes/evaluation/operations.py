"""Lua's calls and indexing, on the values of an evaluation."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Final

from intopy.languages.lua.porting.classes.evaluation.library import (
    call_library,
    metafield,
)
from intopy.languages.lua.porting.classes.evaluation.values import (
    Closure,
    Heap,
    Native,
    Table,
    Undecided,
    Unknown,
    Value,
    Values,
    as_key,
)
from intopy.languages.lua.primitives import Primitives
from intopy.languages.lua.primitives.members import Member

_DEEPEST: Final = 24
# A factory that copies a large class takes some thousands.
_STEPS: Final = 50_000


class Operations(ABC):
    def __init__(self, primitives: Primitives) -> None:
        self.primitives = primitives
        self.heap = Heap()
        self.depth = self.epoch = 0
        self._steps = _STEPS
        # A probe's hooks. Each may answer in place of a call, or of a field's lookup.
        self.on_call: Callable[[Closure, Values], Values | None] | None = None
        self.on_miss: Callable[[Table, Value], Value] | None = None

    @abstractmethod
    def run_closure(self, closure: Closure, arguments: Values) -> Values: ...

    def start(self, steps: int = _STEPS) -> None:
        """Begins an evaluation that is apart from all earlier ones."""
        self.epoch += 1
        self._steps = steps

    def step(self) -> None:
        self._steps -= 1
        if self._steps < 0:
            raise Undecided

    def call(self, callee: Value, arguments: Values) -> Values:
        self.step()
        if self.depth > _DEEPEST:
            raise Undecided
        self.depth += 1
        try:
            match callee:
                case Closure():
                    answer = self.on_call(callee, arguments) if self.on_call else None
                    return (
                        self.run_closure(callee, arguments)
                        if answer is None
                        else answer
                    )
                case Member():
                    return call_library(
                        self.primitives.version,
                        self.heap,
                        callee.name,
                        arguments,
                        self.call,
                        self.index,
                    )
                case Native():
                    return callee.call(arguments)
                case Table():
                    return self.call(metafield(callee, "__call"), (callee, *arguments))
            raise Undecided
        finally:
            self.depth -= 1

    def index(self, table: Value, key: Value) -> Value:
        while isinstance(table, Table):
            self.step()
            value = None if key is None else self.heap.get(table, as_key(key))
            if value is None and self.on_miss is not None:
                value = self.on_miss(table, key)
            handler = metafield(table, "__index")
            if value is not None or handler is None:
                return value
            if not isinstance(handler, Table):
                return first(self.call(handler, (table, key)))
            table = handler
        if isinstance(table, str) and isinstance(key, str):
            member = self.primitives.find(f"string.{key}")
            if member is not None:
                return member
        raise Undecided

    def store(self, table: Value, key: Value, value: Value) -> None:
        while isinstance(table, Table):
            self.step()
            handler, held = metafield(table, "__newindex"), table.fields.get(
                as_key(key)
            )
            if handler is None or held is not None and not isinstance(held, Unknown):
                return self.heap.set(table, as_key(key), value)
            if not isinstance(handler, Table):
                self.call(handler, (table, key, value))
                return None
            table = handler
        raise Undecided


def first(values: Value | Values) -> Value:
    if isinstance(values, tuple):
        return values[0] if values else None
    return values


def listed(values: Value | Values) -> Values:
    return values if isinstance(values, tuple) else (values,)
