"""Applies a library function's typing rules, which hold only in a whole program."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache, partial
from typing import Final, NamedTuple

from intopy.languages.lua.analysis.narrowing import assume
from intopy.languages.lua.analysis.state import Analysis
from intopy.languages.lua.primitives.members import Member
from intopy.languages.lua.syntax import nodes
from intopy.languages.lua.types import doubles
from intopy.languages.lua.types.constraint_graph import ConstraintGraph, TypeCell
from intopy.languages.lua.types.intervals import UNBOUNDED, Interval
from intopy.languages.lua.types.lattice import INTEGER
from intopy.languages.lua.types.lists import CellList, escape_values, from_results
from intopy.languages.lua.types.tables import Tables

# How far into an expression its interval is followed.
_MAX_DEPTH: Final = 6


class LibraryCall(NamedTuple):
    """Implements `primitives.calls.Call`."""

    analysis: Analysis
    # The arguments as written, a method's receiver first, and their values.
    written: list[nodes.Expression]
    values: CellList

    @property
    def graph(self) -> ConstraintGraph:
        return self.analysis.graph

    @property
    def tables(self) -> Tables:
        return self.analysis.tables

    def text(self, position: int) -> str | None:
        node = self.written[position] if position < len(self.written) else None
        return node.value if type(node) is nodes.String else None

    def interval(self, position: int, inputs: list[TypeCell]) -> Callable[[], Interval]:
        if position >= len(self.written):
            return lambda: UNBOUNDED
        return _interval(self.analysis, self.written[position], inputs)


@cache
def member_cell(member: Member) -> TypeCell:
    return TypeCell(member.type)


@cache
def _usual_results(member: Member) -> CellList:
    return from_results(member.returns or member.results)


def call_library(member: Member, call: LibraryCall) -> CellList:
    if member.asserts and call.written:
        assume(call.analysis, call.written[0], True)
    results = None if member.typing is None else member.typing(call)
    if results is not None:
        return results
    if member.exposes != "nothing":
        escape_values(call.values)
    return _usual_results(member)


def _interval(
    analysis: Analysis, node: nodes.Expression, inputs: list[TypeCell], depth: int = 0
) -> Callable[[], Interval]:
    if type(node) is nodes.Number:
        constant = Interval(node.value, node.value)
        return lambda: constant
    if depth < _MAX_DEPTH:
        inner = partial(_interval, analysis, inputs=inputs, depth=depth + 1)
        if type(node) is nodes.Parenthesized:
            return inner(node.inner)
        if type(node) is nodes.Binary:
            operator = analysis.primitives.binary.get(node.operator)
            if operator and (combine := operator.interval):
                left, right = inner(node.left), inner(node.right)
                cell = analysis.cell_of(node)
                inputs.append(cell)
                return lambda: _integer_interval(analysis, cell) or combine(
                    left(), right()
                )
        elif type(node) is nodes.Call:
            member = analysis.library.get(node.callee)
            if member and (rule := member.interval):
                arguments = list(map(inner, node.arguments))
                return lambda: rule([argument() for argument in arguments])
    cell = analysis.cell_of(node)
    inputs.append(cell)
    return lambda: _integer_interval(analysis, cell) or UNBOUNDED


def _integer_interval(analysis: Analysis, cell: TypeCell) -> Interval | None:
    kinds, low, high = cell.type
    if not analysis.primitives.version.has_integers:
        low, high = doubles.extent(cell.type)
    return Interval(low, high) if kinds == INTEGER else None
