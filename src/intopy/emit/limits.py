"""Reshaping a module so that CPython accepts it, however deeply its source nests.

Long `elif` chains are cut, deep statements become functions, and deep functions move
to the top level. A deep statement must hold no `yield`; classes are left as they are.
"""

from __future__ import annotations

import ast
from collections.abc import Iterator
from typing import Final, NamedTuple

from intopy.emit.outlined_types import TypeOf
from intopy.emit.outlining import Outliner, Scope, assign, located
from intopy.emit.positions import SiteTable, site_of

# CPython allows 20, and a later pass may wrap any statement in two `try`s.
_MAX_BLOCKS: Final = 15
# The tokenizer allows 99, but `unparse` and black recurse several times for each.
_MAX_INDENTATION: Final = 48
_MAX_TREE_DEPTH: Final = 200
# What a function leaves for its body, or outlining there would never end.
_ROOM_IN_A_FUNCTION: Final = 8
_MAX_CHAIN: Final = 64
_WEIGHT_OF_AN_INDENTED_LINK: Final = 4
_MAX_WITH_ITEMS: Final = 4
# `_is_shallow` counts a loop, `with`, `try` or `else` as this many levels of
# indentation, so that one measure covers every limit.
_ROUGH_COST: Final = 3

_COMPOUND: Final = frozenset(
    {ast.If, ast.For, ast.While, ast.With, ast.Try, ast.Match, ast.FunctionDef}
)


class _Nesting(NamedTuple):
    indentation: int
    depth: int
    # Loops, `with` and `try`, since the start of the function.
    blocks: int


def fit_limits(
    module: ast.Module, sites: SiteTable, for_text: bool, type_of: TypeOf | None = None
) -> ast.Module:
    """Changes the module in place, and returns it. `type_of` asks for annotations."""
    if _is_shallow(module.body, _MAX_INDENTATION - _ROOM_IN_A_FUNCTION):
        return module
    outliner = Outliner(module, sites, type_of)
    _cut_chains(module, outliner)
    _outline(module, outliner, _MAX_INDENTATION if for_text else _MAX_TREE_DEPTH)
    outliner.finish()
    return module


def _is_shallow(suite: list[ast.stmt], room: int) -> bool:
    """Most modules are far from every limit, which one rough measure shows quickly."""
    if room <= 0:
        return False
    for statement in suite:
        if type(statement) not in _COMPOUND:
            continue
        if type(statement) is ast.If:
            rest = statement.orelse
            if not _is_shallow(statement.body, room - 1):
                return False
            if rest and not _is_shallow(
                rest, room - (1 if _has_elif(statement) else _ROUGH_COST)
            ):
                return False
        elif type(statement) is ast.With and len(statement.items) > _MAX_WITH_ITEMS:
            return False
        else:
            for inner, steps, blocks in _suites(statement):
                cost = _ROUGH_COST * blocks or steps
                if inner and not _is_shallow(inner, room - cost):
                    return False
    return True


def _suites(statement: ast.stmt) -> Iterator[tuple[list[ast.stmt], int, int]]:
    """Each list of statements inside, and the indentation and blocks that it adds."""
    if type(statement) is ast.Try:
        last = statement.finalbody
        cleanup = 1 if last else 0
        yield statement.body, 1, cleanup + 1
        for handler in statement.handlers:
            yield handler.body, 1, cleanup + 2
        if statement.orelse:
            yield statement.orelse, 1, cleanup
        if last:
            yield last, 1, 1
    elif type(statement) is ast.FunctionDef:
        yield statement.body, 1, 0
    elif type(statement) is ast.If:
        yield statement.body, 1, 0
        if statement.orelse:
            yield statement.orelse, 0 if _has_elif(statement) else 1, 0
    elif type(statement) is ast.For or type(statement) is ast.While:
        yield statement.body, 1, 1
        yield getattr(statement, "orelse", []), 1, 0
    elif type(statement) is ast.With:
        yield statement.body, 1, len(statement.items)
    elif type(statement) is ast.Match:
        for case in statement.cases:
            yield case.body, 2, 0


def _has_elif(statement: ast.If) -> bool:
    return len(statement.orelse) == 1 and type(statement.orelse[0]) is ast.If


def _cut_chains(module: ast.Module, outliner: Outliner) -> None:
    # Each suite, with its last statement if that continues a chain that is already cut.
    pending: list[tuple[list[ast.stmt], ast.stmt | None]] = [(module.body, None)]
    for suite, link in pending:
        rebuilt: list[ast.stmt] = []
        for statement in suite:
            if type(statement) is ast.If and statement.orelse and statement is not link:
                rebuilt += _cut_chain(statement, outliner)
            else:
                rebuilt.append(statement)
        suite[:] = rebuilt
        for statement in suite:
            if type(statement) is ast.If:
                pending.append((statement.body, None))
                if statement.orelse:
                    pending.append((statement.orelse, statement.orelse[-1]))
            elif type(statement) in _COMPOUND:
                if type(statement) is ast.With:
                    _split_items(statement)
                pending += [(inner, None) for inner, _, _ in _suites(statement)]


def _cut_chain(head: ast.If, outliner: Outliner) -> list[ast.stmt]:
    """At intervals, `else: REST` becomes `else: flag = True`, and `if flag: REST`."""
    statements: list[ast.stmt] = [head]
    link, weight, flag = head, 0, ""
    while link.orelse and type(following := link.orelse[-1]) is ast.If:
        weight += 1 if _has_elif(link) else _WEIGHT_OF_AN_INDENTED_LINK
        if weight >= _MAX_CHAIN:
            if not flag:
                flag = outliner.fresh_name("unmatched")
                statements.insert(0, assign(flag, ast.Constant(False), head))
            rest = [assign(flag, ast.Constant(False), link), *link.orelse]
            statements.append(
                located(ast.If(ast.Name(flag, ast.Load()), rest, []), link)
            )
            link.orelse = [assign(flag, ast.Constant(True), link)]
            weight = 0
        link = following
    return statements


def _split_items(statement: ast.With) -> None:
    """Leaves the later items to a `with` inside, which can be outlined."""
    if len(statement.items) > _MAX_WITH_ITEMS:
        inner = ast.With(statement.items[_MAX_WITH_ITEMS:], statement.body)
        statement.body = [located(inner, statement)]
        del statement.items[_MAX_WITH_ITEMS:]


def _outline(module: ast.Module, outliner: Outliner, max_indentation: int) -> None:
    # The last of each tuple is the nearest node with a site, for new statements to use.
    pending: list[tuple[list[ast.stmt], Scope, _Nesting, ast.AST]] = [
        (module.body, outliner.top, _Nesting(0, 0, 0), module)
    ]
    # Where the body of each function starts.
    starts = {outliner.top: _Nesting(0, 0, 0)}
    for suite, scope, (indentation, depth, blocks), outer in pending:
        room = min(max_indentation - indentation, _MAX_TREE_DEPTH - depth)
        replacements: dict[ast.stmt, list[ast.stmt]] = {}
        for statement in suite:
            if type(statement) not in _COMPOUND:
                continue
            anchor = statement if site_of(statement) else outer
            if type(statement) is ast.FunctionDef:
                inner = Scope(statement, scope)
                starts[inner] = _Nesting(indentation + 1, depth + 1, 0)
                if room < _ROOM_IN_A_FUNCTION:
                    replacements[statement] = [outliner.lift(statement, scope, anchor)]
                    starts[inner] = _Nesting(3, 3, 0)
                pending.append((statement.body, inner, starts[inner], anchor))
                continue
            suites = list(_suites(statement))
            if room <= 0 or any(blocks + added > _MAX_BLOCKS for _, _, added in suites):
                body, replacements[statement] = outliner.outline(
                    statement, scope, anchor
                )
                start = starts[scope]
                nesting = _Nesting(start.indentation + 1, start.depth + 1, 0)
                pending.append((body, scope, nesting, anchor))
                continue
            for body, steps, added in suites:
                nesting = _Nesting(indentation + steps, depth + 1, blocks + added)
                pending.append((body, scope, nesting, anchor))
        if replacements:
            suite[:] = [new for old in suite for new in replacements.get(old, [old])]
