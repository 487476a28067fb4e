"""Whether a module needs `from __future__ import annotations`."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from intopy.emit.idioms.trees import names_in
from intopy.emit.walking import walk


def must_postpone(module: ast.Module, unavailable: set[str]) -> bool:
    """Some annotation would fail, or would cost time whenever a closure is made.

    `unavailable` are the names that are no types when the module runs.
    """
    classes = (it.name for it in module.body if type(it) is ast.ClassDef)
    undefined = unavailable.union(classes)
    for statement in module.body:
        if names_in(*_evaluated(statement)) & undefined:
            return True
        if type(statement) is ast.ClassDef:
            undefined.discard(statement.name)
    functions = [it for it in walk(module.body) if type(it) is ast.FunctionDef]
    return any(
        type(note) is not ast.Name
        and type(note) is not ast.Constant
        or names_in(note) & unavailable
        for outer in functions
        for statement in outer.body
        for note in _evaluated(statement, False)
    )


def _evaluated(statement: ast.stmt, has_variables: bool = True) -> Iterator[ast.expr]:
    """The annotations that running it would evaluate."""
    if type(statement) is ast.FunctionDef:
        parameters = (it for it in walk([statement.args]) if type(it) is ast.arg)
        yield from filter(
            None, [*(it.annotation for it in parameters), statement.returns]
        )
        return
    if type(statement) is ast.AnnAssign and has_variables:
        yield statement.annotation
    for part in (statement, *getattr(statement, "handlers", ())):
        for inner in (*getattr(part, "body", ()), *getattr(part, "orelse", ())):
            yield from _evaluated(inner, has_variables)
