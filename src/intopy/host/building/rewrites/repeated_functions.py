"""A `def` in a top-level loop makes a new function each time, with its own defaults.

mypyc would make one for all, so it moves into a function that gives it as a closure.
"""

from __future__ import annotations

import ast

from intopy.host.building.package import Module, Package
from intopy.host.building.rewrites.editing import (
    ANY,
    Function,
    any_type,
    own_nodes,
    replace_statements,
    statements,
)


def make_closures(package: Package) -> None:
    for module in package.compiled:
        loops = [
            it for it in own_nodes(module.tree) if isinstance(it, ast.For | ast.While)
        ]
        repeated = {
            it for loop in loops for it in own_nodes(loop) if isinstance(it, Function)
        }
        if repeated:
            _move(module, repeated)


def _move(module: Module, repeated: set[Function]) -> None:
    def moved(function: ast.stmt) -> list[ast.stmt] | None:
        if not isinstance(function, Function) or function not in repeated:
            return None
        maker = f"_intopy_make_{function.name}_{function.lineno}"
        [outer] = statements(f"def {maker}() -> {ANY!r}: return {function.name}")
        assert isinstance(outer, Function)
        outer.body.insert(0, function)
        return [outer, *statements(f"{function.name} = {maker}()")]

    replace_statements(module.tree, moved)
    any_type(module)
