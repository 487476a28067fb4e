"""Tally's syntax tree."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TypeAlias


@dataclass(frozen=True)
class Number:
    value: int


@dataclass(frozen=True)
class Variable:
    name: str


@dataclass(frozen=True)
class Operation:
    left: Expression
    operator: str
    right: Expression


@dataclass(frozen=True)
class Assign:
    name: str
    value: Expression


@dataclass(frozen=True)
class Print:
    value: Expression


@dataclass(frozen=True)
class While:
    """Runs its body while `low` is less than `high`."""

    low: Expression
    high: Expression
    body: list[Statement]


Expression: TypeAlias = Number | Variable | Operation
Statement: TypeAlias = Assign | Print | While
