"""Endless recursion is an error, and Ctrl-C and other threads get their turn.

mypyc checks for neither. The calls that this adds become the C of `native/guards.h`.
"""

from __future__ import annotations

import ast
from collections.abc import Iterator
from typing import Final

from mypy import nodes
from mypy.graph_utils import strongly_connected_components
from mypy.types import FunctionLike

from intopy.emit.walking import walk
from intopy.host.building.inference import classes_of, members
from intopy.host.building.package import Module, Package
from intopy.host.building.rewrites.editing import (
    Function,
    add_to_top,
    blocks,
    call,
    own_nodes,
)

# A guard gives False, so this is only there to leave a lambda's type as it was.
_NEVER: Final = """
from typing import NoReturn as _intopy_NoReturn
def _intopy_never() -> _intopy_NoReturn: raise AssertionError
"""


def add_guards(package: Package) -> None:
    on_cycles = _Calls(package).on_cycles()
    for module in package.compiled:
        for node in walk([module.tree]):
            if isinstance(node, ast.While | ast.For):
                node.body.insert(0, ast.Expr(_guard(module, "step")))
            elif isinstance(node, ast.comprehension) and _is_range(node.iter):
                node.ifs.insert(0, ast.UnaryOp(ast.Not(), _guard(module, "step")))
            elif isinstance(node, ast.Lambda) and node in on_cycles:
                add_to_top(module, _NEVER)
                node.body = ast.IfExp(_guard(module), call("_intopy_never"), node.body)
            elif isinstance(node, Function) and node in on_cycles:
                at = int(ast.get_docstring(node) is not None)
                node.body.insert(at, ast.Expr(_guard(module)))
                _guard_resumptions(module, node)


def _guard(module: Module, name: str = "check_stack") -> ast.expr:
    add_to_top(module, f"def _intopy_{name}() -> bool: return False")
    return call(f"_intopy_{name}")


def _is_range(items: ast.expr) -> bool:
    """Of a size that no memory bounds."""
    match items:
        case ast.Call(ast.Name("range"), [*_, ast.Call(ast.Name("len"))]):
            return False
        case ast.Call(ast.Name("range"), bounds):
            return not all(isinstance(it, ast.Constant) for it in bounds)
    return False


def _guard_resumptions(module: Module, function: Function) -> None:
    """A generator may resume on top of any number of others."""
    inside = (it for it in own_nodes(function) if not isinstance(it, Function))
    for block in [block for node in (function, *inside) for block in blocks(node)]:
        for at, statement in reversed(list(enumerate(block))):
            if isinstance(statement, ast.Expr | ast.Assign | ast.AnnAssign) and (
                isinstance(statement.value, ast.Yield)
            ):
                block.insert(at + 1, ast.Expr(_guard(module)))


class _Calls:
    """Which compiled functions may call which."""

    def __init__(self, package: Package) -> None:
        self._types, self._package = package.types, package
        self._scopes = [
            node
            for module in package.compiled
            for node in walk([module.tree])
            if isinstance(node, Function | ast.Lambda)
        ]
        known = package.types.functions
        self._compiled = {known[it]: it for it in self._scopes if it in known}

    def on_cycles(self) -> set[ast.AST]:
        """With each function that runs code which is out of sight, or that it runs."""
        found: set[ast.AST] = set()
        edges: dict[ast.AST, list[ast.AST]] = {}
        for scope in self._scopes:
            inside = own_nodes(scope)
            edges[scope] = [callee for node in inside for callee in self._named(node)]
            if _is_called_implicitly(scope) or any(map(self._is_unseen, inside)):
                found.add(scope)
        for group in strongly_connected_components(edges.keys(), edges):
            if len(group) > 1 or group <= set(edges[next(iter(group))]):
                found |= group
        return found

    def _named(self, node: ast.AST) -> Iterator[ast.AST]:
        """The functions that a name or an attribute may mean, with their overrides."""
        types = self._types
        found: list[nodes.Node | None] = [types.definition(node)]
        if isinstance(found[0], nodes.TypeInfo):
            found = [found[0].get_method("__init__")]
        elif isinstance(node, ast.Attribute) and types.reference(node):
            owners = types.owners(node)
            for info in types.classes.values():
                if any(it in info.mro or it.is_protocol for it in owners):
                    found.append(info.get_method(node.attr))
        for each in found:
            if isinstance(each, nodes.OverloadedFuncDef):
                each = each.impl
            function = each.func if isinstance(each, nodes.Decorator) else each
            if isinstance(function, nodes.FuncDef) and function in self._compiled:
                yield self._compiled[function]

    def _is_unseen(self, node: ast.AST) -> bool:
        types = self._types
        if isinstance(node, ast.Yield | ast.YieldFrom | ast.Await):
            return True
        if isinstance(node, ast.Call) and types.is_cast(node):
            return False
        if isinstance(node, ast.Call) and node in types.expressions:
            callee = types.definition(node.func)
            if isinstance(callee, nodes.Var | None) or self._is_foreign(
                callee.fullname
            ):
                return True
            given = [*node.args, *(keyword.value for keyword in node.keywords)]
            kinds = (kind for it in given for kind in members(types.of(it)))
            if callee.fullname != "builtins.isinstance":
                return any(isinstance(kind, FunctionLike) for kind in kinds)
        return any(self._is_foreign(it.fullname) for it in classes_of(types.of(node)))

    def _is_foreign(self, full_name: str) -> bool:
        """Whether it is interpreted code, which may call anything."""
        name = full_name
        while name and name not in self._package.modules:
            name = name.rpartition(".")[0]
        if name:
            return bool(self._package.modules[name].reason)
        return full_name.partition(".")[0] not in ("builtins", "math", "typing", "re")


def _is_called_implicitly(scope: Function | ast.Lambda) -> bool:
    if isinstance(scope, ast.Lambda) or scope.name == "__init__":
        return False
    decorators = {ast.unparse(it) for it in scope.decorator_list}
    return scope.name.startswith("__") or bool(
        decorators - {"staticmethod", "classmethod"}
    )
