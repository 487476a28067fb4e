"""The library's declared types, read from `stubs/lua` one file at a time."""

from __future__ import annotations

import ast
import os
from functools import cache, cached_property, reduce
from typing import Final

from intopy.languages.lua.primitives.calls import Parameters
from intopy.languages.lua.types.lattice import (
    ANY,
    ANY_KIND,
    ANY_RESULTS,
    BOOLEAN,
    FLOAT,
    FUNCTION,
    INTEGER,
    NEVER,
    NIL,
    STRING,
    TABLE,
    THREAD,
    USERDATA,
    Results,
    Type,
)
from intopy.languages.lua.types.operations import join

NEVER_RETURNS: Final = Results(0, 0, (), NEVER)

_NIL: Final = Type(NIL)
_TYPES: Final = {
    "Boolean": Type(BOOLEAN),
    "Coroutine": Type(THREAD),
    "Function": Type(FUNCTION),
    "Table": Type(TABLE),
    "Userdata": Type(USERDATA),
    "Value": ANY,
    "float": Type(FLOAT),
    "int": Type(INTEGER),
    "str": Type(STRING),
}


def _folder() -> str:
    """A wheel has the stubs inside the package; a checkout, beside `src`."""
    package = os.path.abspath(os.path.join(__file__, *[os.pardir] * 4))
    shipped = os.path.join(package, "stubs", "lua")
    if os.path.isdir(shipped):
        return shipped
    return os.path.join(package, os.pardir, os.pardir, "stubs", "lua")


class Declaration:
    """What a stub says of one member. Without a statement, nothing is known of it."""

    def __init__(self, statement: ast.FunctionDef | ast.AnnAssign | None) -> None:
        self.statement = statement

    @cached_property
    def type(self) -> Type:
        if isinstance(self.statement, ast.AnnAssign):
            return _read_type(self.statement.annotation)
        return ANY if self.statement is None else Type(FUNCTION)

    @cached_property
    def results(self) -> Results:
        if isinstance(self.statement, ast.FunctionDef) and self.statement.returns:
            return read_results(self.statement.returns)
        return ANY_RESULTS

    @cached_property
    def parameters(self) -> Parameters | None:
        if not isinstance(self.statement, ast.FunctionDef):
            return None
        listed = self.statement.args
        required = len(listed.args) - len(listed.defaults)
        kinds = [_read_kinds(parameter) for parameter in listed.args]
        return Parameters(kinds, required, _read_kinds(listed.vararg))


UNDECLARED: Final = Declaration(None)


@cache
def read_stub(stub: str) -> dict[str, Declaration]:
    """The declarations in one file, such as "math", by their names in Lua."""
    path = os.path.join(_folder(), f"{stub}.pyi")
    if not os.path.exists(path):  # Most versions change few tables.
        return {}
    with open(path, "rb") as file:
        tree = ast.parse(file.read())
    found: dict[str, Declaration] = {}
    for statement in tree.body:
        if isinstance(statement, ast.FunctionDef):
            found[statement.name.removesuffix("_")] = Declaration(statement)
        elif isinstance(statement, ast.AnnAssign):
            assert isinstance(statement.target, ast.Name)
            found[statement.target.id] = Declaration(statement)
    return found


def _read_type(annotation: ast.expr) -> Type:
    if isinstance(annotation, ast.BinOp):
        return join(_read_type(annotation.left), _read_type(annotation.right))
    return _TYPES[annotation.id] if isinstance(annotation, ast.Name) else _NIL


def _read_kinds(parameter: ast.arg | None) -> int:
    if parameter is None or parameter.annotation is None:
        return ANY_KIND
    return _read_type(parameter.annotation).kinds


def read_results(annotation: ast.expr) -> Results:
    match annotation:
        case ast.BinOp(left=left, right=right):
            return _either(read_results(left), read_results(right))
        case ast.Name(id="Results"):
            return ANY_RESULTS
        case ast.Name(id="NoReturn"):
            return NEVER_RETURNS
        case ast.Subscript(slice=ast.Tuple(elts=[item, ast.Constant(value=last)])) if (
            last is Ellipsis
        ):
            return Results(0, None, (), join(_read_type(item), _NIL))
        case ast.Subscript(slice=ast.Tuple(elts=items)):
            return Results(len(items), len(items), tuple(map(_read_type, items)), _NIL)
    return Results(1, 1, (_read_type(annotation),), _NIL)


def _either(*lists: Results) -> Results:
    width = max(len(results.leading) for results in lists)
    bounds = [results.most for results in lists]
    return Results(
        min(results.fewest for results in lists),
        None if None in bounds else max(bound or 0 for bound in bounds),
        tuple(
            reduce(join, [results.at(position) for results in lists])
            for position in range(width)
        ),
        reduce(join, [results.rest for results in lists]),
    )
