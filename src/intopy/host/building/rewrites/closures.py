"""Closures have names, and can call one another when they are decorated."""

from __future__ import annotations

import ast
from typing import Final

from mypy.types import AnyType, FunctionLike, TypeVarType

from intopy.emit.idioms.trees import names_in, replace_below
from intopy.emit.walking import walk
from intopy.host.building.dynamic_parts import definitions
from intopy.host.building.inference import Types, members
from intopy.host.building.package import Module, Package, header_length
from intopy.host.building.rewrites.editing import (
    ANY,
    SCOPES,
    Function,
    add_to_top,
    any_type,
    call,
    is_generator,
    own_nodes,
    replace_statements,
    statements,
)

_NAMING: Final = """
import typing as _intopy_typing
_intopy_F = _intopy_typing.TypeVar("_intopy_F")
def _intopy_named(name: str) -> "_intopy_typing.Callable[[_intopy_F], _intopy_F]":
    def give_name(function: "_intopy_F") -> "_intopy_F":
        setattr(function, "__name__", name)
        return function
    return give_name
"""


def name_closures(package: Package) -> None:
    """It takes time, so it is done only if the package reads a `__name__`."""
    own = [it for it in package.modules.values() if not it.is_helper]
    if not any(_reads_name(package.types, it) for it in walk(it.tree for it in own)):
        return
    for module in (it for it in own if not it.reason):
        _name_in(module)


def _name_in(module: Module) -> None:
    found = definitions(module.tree)
    nested = {it.function for it in found if it.is_nested and not it.owner}

    def named(function: ast.stmt) -> list[ast.stmt] | None:
        if not isinstance(function, ast.FunctionDef) or function not in nested:
            return None
        name = function.name
        if function.decorator_list:
            function.decorator_list.append(_naming(name))
            return None
        return [function, *statements(f"_intopy_named({name!r})({name})")]

    replace_statements(module.tree, named)
    lambdas = (it for it in walk([module.tree]) if isinstance(it, ast.Lambda))
    replace_below(
        [module.tree], {it: ast.Call(_naming("<lambda>"), [it], []) for it in lambdas}
    )
    add_to_top(module, _NAMING)


def _naming(name: str) -> ast.expr:
    return call("_intopy_named", ast.Constant(name))


def _reads_name(types: Types, node: ast.AST) -> bool:
    return (
        isinstance(node, ast.Attribute)
        and node.attr == "__name__"
        and any(
            isinstance(it, AnyType | TypeVarType)
            or (isinstance(it, FunctionLike) and not it.is_type_obj())
            for it in members(types.of(node.value))
        )
    )


def apply_decorators(package: Package) -> None:
    """mypyc would leave a decorated closure unset for itself and other closures."""
    for module in package.compiled:
        for scope in walk([module.tree]):
            if isinstance(scope, Function):
                _apply_in(module, scope)


def _apply_in(module: Module, scope: Function) -> None:
    inner = [it for it in own_nodes(scope) if isinstance(it, SCOPES)]
    captured = names_in(*inner)
    decorated = {
        it: it.name
        for it in inner
        if isinstance(it, Function) and it.decorator_list and it.name in captured
    }

    def assigned(function: ast.stmt) -> list[ast.stmt] | None:
        if not isinstance(function, Function) or function not in decorated:
            return None
        function.name = f"_intopy_{function.lineno}_{function.name}"
        value: ast.expr = ast.Name(function.name, ast.Load())
        while function.decorator_list:
            value = ast.Call(function.decorator_list.pop(), [value], [])
        return [
            function,
            ast.Assign([ast.Name(decorated[function], ast.Store())], value),
        ]

    if decorated:
        any_type(module)
        replace_statements(scope, assigned)
        for name in sorted(set(decorated.values())):
            at = header_length(scope)
            scope.body[at:at] = statements(f"{name}: {ANY!r}")


def capture_generators(package: Package) -> None:
    """Has each generator in a closure name itself, where mypyc expects it to.

    Once a function's closures capture any function, every generator below it reads
    itself from its parent's cells. The parent fills that cell only if it is captured.
    """
    found: set[ast.AST] = set()
    for outer in walk(module.tree for module in package.compiled):
        if isinstance(outer, Function):
            below = [it for it in walk(outer.body) if isinstance(it, SCOPES)]
            closures = [it for it in below if isinstance(it, Function)]
            if not names_in(*below).isdisjoint(it.name for it in closures):
                found.update(it for each in closures for it in own_nodes(each))
    for inner in found:
        if isinstance(inner, Function) and (
            isinstance(inner, ast.AsyncFunctionDef) or is_generator(inner)
        ):
            at = header_length(inner)
            inner.body[at:at] = statements(inner.name)
