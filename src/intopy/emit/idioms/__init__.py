"""Rewrites a typed module into the forms that a Python programmer would have written.

Each rule knows only Python and a few `Facts`, and changes no result. Many are what
ruff's default rules would ask for.
"""

from __future__ import annotations

import ast
from dataclasses import replace
from typing import Final

from intopy.emit.idioms import (
    assignments,
    branches,
    comprehensions,
    functions,
    imports,
    loops,
)
from intopy.emit.idioms.context import Facts, Place, Rule, Usage
from intopy.emit.idioms.expressions import simplify_all

__all__ = ["Facts", "use_idioms"]

_RULES: Final[dict[type[ast.stmt], list[Rule]]] = {
    ast.AnnAssign: [assignments.drop_alias],
    ast.Assign: [
        assignments.drop_alias,
        assignments.take_entry,
        assignments.unpack_directly,
        functions.drop_needless_walrus,
    ],
    ast.For: [
        comprehensions.drop_length_check,
        loops.skip_copy,
        loops.iterate_directly,
        loops.count_from_zero,
        loops.enumerate_items,
        loops.take_values,
        comprehensions.fill,
        comprehensions.extend,
        loops.delegate,
        loops.drop_declarations,
        loops.discard_counter,
    ],
    ast.FunctionDef: [functions.drop_end_marker, functions.inline_callback],
    ast.Expr: [functions.drop_needless_walrus],
    ast.Return: [functions.drop_none, functions.drop_needless_walrus],
    ast.If: [
        branches.drop_empty_branch,
        branches.join_equal_branches,
        branches.return_test,
        branches.choose_result,
        branches.clamp,
        branches.remove_prefix,
        branches.choose_value,
    ],
}
# These come after the rest, which need one variable to a statement.
_LAST_RULES: Final[dict[type[ast.stmt], list[Rule]]] = {
    ast.Assert: [branches.join_assertions],
    ast.Assign: [assignments.join_line, assignments.augment],
}


def use_idioms(module: ast.Module, facts: Facts) -> None:
    imports.drop_needless(module.body, Usage(module), frozenset())
    simplify_all(module, facts)
    _rewrite(module.body, Place(facts, Usage(module, facts.exported), 0))


def _rewrite(block: list[ast.stmt], place: Place) -> None:
    for statement in block:
        _rewrite_within(statement, place)
    for rules in () if type(place.parent) is ast.ClassDef else (_RULES, _LAST_RULES):
        at = 0
        while at < len(block):
            changes = (
                rule(block, at, place) for rule in rules.get(type(block[at]), ())
            )
            at = next((it for it in changes if it is not None), at + 1)


def _rewrite_within(statement: ast.stmt, place: Place) -> None:
    if not hasattr(statement, "body"):
        return
    usage = Usage(statement) if type(statement) is ast.FunctionDef else place.usage
    inner = replace(
        place, usage=usage, depth=place.depth + 1, parent=statement, is_elif=False
    )
    for part in (statement, *getattr(statement, "handlers", ())):
        _rewrite(part.body, inner)
    otherwise = getattr(statement, "orelse", [])
    is_elif = type(statement) is ast.If and [*map(type, otherwise)] == [ast.If]
    _rewrite(otherwise, replace(inner, depth=inner.depth - is_elif, is_elif=is_elif))
