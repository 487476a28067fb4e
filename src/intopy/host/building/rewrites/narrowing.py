"""A variable or attribute is read afresh after a call that may have changed it.

mypy believes a test or an assignment even across such a call. mypyc would then raise
`TypeError` for the new value, or `RuntimeError` in a branch that it took for dead.
"""

from __future__ import annotations

import ast
from collections import defaultdict
from collections.abc import Iterator
from typing import TypeAlias

from mypy.types import LiteralType, NoneType

from intopy.emit.idioms.trees import replace_below
from intopy.emit.walking import walk
from intopy.host.building.inference import Types, members
from intopy.host.building.package import Module, Package, header_length
from intopy.host.building.rewrites.call_graph import CallGraph
from intopy.host.building.rewrites.editing import (
    ANY,
    Function,
    any_type,
    call,
    cast,
    own_nodes,
    statements,
)

Read: TypeAlias = ast.Name | ast.Attribute


def read_afresh(package: Package) -> None:
    changers = _Changers(package)
    for module in package.compiled:
        found = walk([module.tree])
        for scope in (it for it in found if isinstance(it, Function | ast.Module)):
            if stale := list(_stale_reads(package.types, changers, scope)):
                _replace(module, scope, stale)
                package.types.are_stale = True


def _key(node: Read) -> str:
    return node.id if isinstance(node, ast.Name) else f".{node.attr}"


class _Changers:
    """The functions that may change each name, themselves or by what they call."""

    def __init__(self, package: Package) -> None:
        self._graph = CallGraph(package)
        self._direct: defaultdict[str, set[ast.AST]] = defaultdict(set)
        self._all: dict[str, set[ast.AST]] = {}
        for scope in walk(module.tree for module in package.modules.values()):
            for node in own_nodes(scope) if isinstance(scope, Function) else ():
                if isinstance(node, ast.Global | ast.Nonlocal):
                    for name in node.names:
                        self._direct[name].add(scope)
                elif isinstance(node, ast.Attribute) and isinstance(
                    node.ctx, ast.Store
                ):
                    is_own = getattr(node.value, "id", "") == "self"
                    if not (is_own and getattr(scope, "name", "") == "__init__"):
                        self._direct[_key(node)].add(scope)

    def exist(self, key: str) -> bool:
        return key in self._direct

    def include(self, key: str, node: ast.AST) -> bool:
        """Whether that call, or a pause of a generator, may change it."""
        if key not in self._all:
            found = self._all[key] = self._direct[key] | self._graph.run_unseen
            edges = self._graph.edges
            while more := {it for it in edges.keys() - found if found & {*edges[it]}}:
                found |= more
        if isinstance(node, ast.Call) and self._all[key] & {
            *self._graph.named(node.func)
        }:
            return True
        return self._graph.is_unseen(node)


def _stale_reads(types: Types, changers: _Changers, scope: ast.AST) -> Iterator[Read]:
    inside = own_nodes(scope)
    calls = [
        it for it in inside if isinstance(it, ast.Call | ast.Yield | ast.YieldFrom)
    ]
    loops = [it for it in inside if isinstance(it, ast.For | ast.While)]
    # Where another type would be a fault in any case, the narrow one is faster.
    strict = {it for node in inside for it in _strict_operands(node)}
    uses: defaultdict[str, list[Read]] = defaultdict(list)
    for node in inside:
        if isinstance(node, Read) and changers.exist(_key(node)):
            uses[ast.unparse(node)].append(node)
    for found in uses.values():
        first = min(map(_start, found))
        reads = [it for it in found if isinstance(it.ctx, ast.Load)]
        narrowed = [it for it in reads if types.of(it) != types.declared(it)]
        ends = [
            _start_of_effect(it, loops, first)
            for it in (calls if narrowed else ())
            if _end(it) > first and changers.include(_key(found[0]), it)
        ]
        for read in reads if ends else ():
            if _start(read) < min(ends):
                continue
            kind = types.of(read)
            is_fixed = all(isinstance(it, NoneType) for it in members(kind))
            if (
                read not in types.expressions
                or read in narrowed
                and (read not in strict or is_fixed or isinstance(kind, LiteralType))
            ):
                yield read


def _start(node: ast.expr | ast.stmt) -> tuple[int, int]:
    return node.lineno, node.col_offset


def _end(node: ast.expr | ast.stmt) -> tuple[int, int]:
    return node.end_lineno or node.lineno, node.end_col_offset or 0


def _start_of_effect(
    change: ast.expr, loops: list[ast.For | ast.While], first: tuple[int, int]
) -> tuple[int, int]:
    """In a loop that starts after the first use, it precedes the earlier lines too."""
    around = (it for it in loops if first < _start(it) < _end(change) <= _end(it))
    return min([_end(change), *map(_start, around)])


def _strict_operands(node: ast.AST) -> list[ast.expr]:
    match node:
        case ast.Attribute(value) | ast.Subscript(value) | ast.Call(value):
            return [value]
        case ast.BinOp(left, _, right):
            return [left, right]
        case ast.For(_, items):
            return [items]
    return []


def _replace(module: Module, scope: Function | ast.Module, stale: list[Read]) -> None:
    changes: dict[ast.AST, ast.expr] = {}
    for read in stale:
        if isinstance(read, ast.Name):
            changes[read] = call(f"_intopy_read_{read.id}")
        else:
            # mypy knows nothing of the attributes of an expression that is spelled so.
            boxed = ast.Tuple([read.value], ast.Load())
            read.value = ast.Subscript(boxed, ast.Constant(0), ast.Load())
            changes[read] = cast(module, read)
    replace_below([scope], changes)
    any_type(module)
    at = header_length(scope)
    for name in sorted({it.id for it in stale if isinstance(it, ast.Name)}):
        text = f"def _intopy_read_{name}() -> {ANY!r}: return {name}"
        scope.body[at:at] = statements(text)
