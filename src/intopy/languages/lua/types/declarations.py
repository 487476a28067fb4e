"""The library's declared types, read from `stubs/lua` one file at a time."""

from __future__ import annotations

import ast
import os
from functools import cache, reduce
from typing import Final

from intopy.languages.lua.types.lattice import (
    ANY,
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

MODULES: Final = frozenset({"coroutine", "io", "math", "os", "string", "table", "utf8"})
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


@cache
def members(module: str) -> dict[str, ast.FunctionDef | ast.AnnAssign]:
    """The declarations of one of `MODULES` or of "base", by their Lua names."""
    with open(os.path.join(_folder(), f"{module}.pyi"), "rb") as file:
        tree = ast.parse(file.read())
    found: dict[str, ast.FunctionDef | ast.AnnAssign] = {}
    for statement in tree.body:
        if isinstance(statement, ast.FunctionDef):
            found[statement.name.removesuffix("_")] = statement
        elif isinstance(statement, ast.AnnAssign):
            assert isinstance(statement.target, ast.Name)
            found[statement.target.id] = statement
    return found


def _declaration(name: str) -> ast.FunctionDef | ast.AnnAssign:
    module, _, member = name.rpartition(".")
    return members(module or "base")[member]


@cache
def declared_type(name: str) -> Type:
    """The type of a member itself, such as "math.pi" or "print"."""
    declaration = _declaration(name)
    if isinstance(declaration, ast.FunctionDef):
        return Type(FUNCTION)
    return _read_type(declaration.annotation)


@cache
def declared_results(name: str) -> Results:
    """What a call gives, whatever the arguments. It may be `NEVER_RETURNS`."""
    declaration = _declaration(name)
    if isinstance(declaration, ast.FunctionDef) and declaration.returns is not None:
        return read_results(declaration.returns)
    return ANY_RESULTS


def _read_type(annotation: ast.expr) -> Type:
    if isinstance(annotation, ast.BinOp):
        return join(_read_type(annotation.left), _read_type(annotation.right))
    return _TYPES[annotation.id] if isinstance(annotation, ast.Name) else _NIL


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
