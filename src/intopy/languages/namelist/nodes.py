"""The syntax tree of a name list."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TypeAlias


@dataclass(frozen=True, slots=True)
class Name:
    text: str


@dataclass(frozen=True, slots=True)
class List:
    elements: list[Element]


Element: TypeAlias = Name | List
