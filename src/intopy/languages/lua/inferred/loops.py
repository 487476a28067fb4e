"""Loops that inference and the emitter must both recognise."""

from __future__ import annotations

from intopy.languages.lua.inferred.typing import Typing
from intopy.languages.lua.ir import nodes as ir


def table_of_next(typing: Typing, triple: ir.Expression) -> ir.Expression | None:
    """The table, if a loop is over `next, table`."""
    match triple:
        case ir.Pack(items=[function, table]) if type(table) is not ir.Spread:
            member = typing.member_of(function)
            return table if member and member.name == "next" else None
    return None
