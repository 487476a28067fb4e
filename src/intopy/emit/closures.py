"""Closures over variables that are fresh on each iteration of a loop."""

from __future__ import annotations

import ast
from collections.abc import Callable

from intopy.emit import build


def factory(
    name: str,
    definition: ast.FunctionDef,
    captured: list[ast.arg],
    returns: ast.expr | None,
    mark: Callable[[ast.stmt], ast.stmt],
) -> tuple[ast.stmt, ast.expr]:
    """A function that makes the closure from the current values, and its call.

    def make_show(i):
        def show(): ...
        return show
    """
    body = [mark(definition), mark(ast.Return(build.name(definition.name)))]
    maker = build.function(name, build.parameters(captured), body, returns)
    arguments = [build.name(parameter.arg) for parameter in captured]
    return mark(maker), build.call(build.name(name), *arguments)
