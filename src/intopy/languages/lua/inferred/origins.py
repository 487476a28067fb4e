"""Where a dynamic value comes from, so that a report can name the first cause."""

from __future__ import annotations

from typing import Any, NamedTuple, Self, TypeAlias

from intopy.languages.lua.inferred.structures import Shape, Signature
from intopy.languages.lua.inferred.types import DYNAMIC, Type
from intopy.languages.lua.ir import linked
from intopy.languages.lua.ir import nodes as ir


class Clash(NamedTuple):
    """Two types that met, and that no one Python type suits."""

    file: str
    line: int
    first: Type
    second: Type


Origin: TypeAlias = (
    Clash
    | ir.Expression
    | ir.Statement
    | Shape
    | Signature
    | linked.Class
    | linked.Module
)


class _Traced(Type):
    """Equal to `DYNAMIC`, so that an origin changes nothing but the report."""

    origin: Origin | None = None

    def _replace(self, **changes: Any) -> Self:
        changed = super()._replace(**changes)
        changed.origin = self.origin if changed.is_dynamic else None
        return changed


def dynamic_from(origin: Origin | None) -> Type:
    traced = _Traced._make(DYNAMIC)
    traced.origin = origin
    return traced


def origin_of(value: Type) -> Origin | None:
    return value.origin if type(value) is _Traced else None


def traced_to(node: ir.Expression, value: Type) -> Type:
    """The first expression to give a dynamic value is its origin."""
    return dynamic_from(node) if value == DYNAMIC and not origin_of(value) else value
