"""Code that turns an existing function into one that only calls another.

CPython gives a function new code only if that has as many free variables as the old.
No function in a source file can have every count, so this builds a syntax tree. Editing
a code object's `co_freevars` instead would crash whatever reads its frame's variables.
"""

from __future__ import annotations

import ast
from functools import lru_cache
from types import CodeType

from intopy.runtime.cpython.code_objects import code_within


@lru_cache(maxsize=16)
def forwarding_code(cell_count: int, file_name: str) -> CodeType:
    """That of `lambda *arguments, replacement: replacement(*arguments)`."""
    cells = [f"cell_{number}" for number in range(cell_count)]
    call = ast.Call(
        _load("replacement"), [ast.Starred(_load("arguments"), ast.Load())], []
    )
    # The branch that never runs makes each cell a free variable.
    mentions = ast.List([*map(_load, cells)], ast.Load())
    inner = ast.Lambda(
        ast.arguments(
            [], [], ast.arg("arguments"), [ast.arg("replacement")], [None], None, []
        ),
        ast.IfExp(ast.Constant(True), call, mentions),
    )
    parameters = ast.arguments([], [*map(ast.arg, cells)], None, [], [], None, [])
    tree = ast.fix_missing_locations(ast.Expression(ast.Lambda(parameters, inner)))
    return code_within(code_within(compile(tree, file_name, "eval")))


def _load(name: str) -> ast.expr:
    return ast.Name(name, ast.Load())
