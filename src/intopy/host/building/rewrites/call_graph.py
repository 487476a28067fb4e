"""Which compiled functions may call which."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from typing import Final

from mypy import nodes
from mypy.types import FunctionLike

from intopy.emit.walking import walk
from intopy.host.building.inference import classes_of, members
from intopy.host.building.package import Package
from intopy.host.building.rewrites.editing import Function, own_nodes

# These call only the functions that they are given, and special methods.
_SELF_CONTAINED: Final = {
    "builtins",
    "math",
    "re",
    "struct",
    "_struct",
    "types",
    "typing",
}


class CallGraph:
    def __init__(self, package: Package) -> None:
        self._types, self._package = package.types, package
        scopes = [
            node
            for module in package.compiled
            for node in walk([module.tree])
            if isinstance(node, Function | ast.Lambda)
        ]
        known = package.types.functions
        self._compiled = {known[it]: it for it in scopes if it in known}
        self.inside = {scope: own_nodes(scope) for scope in scopes}
        self.edges: dict[ast.AST, list[ast.AST]] = {
            scope: [callee for node in inside for callee in self.named(node)]
            for scope, inside in self.inside.items()
        }
        self.run_unseen: set[ast.AST] = {
            scope for scope in scopes if any(map(self.is_unseen, self.inside[scope]))
        }

    def named(self, node: ast.AST) -> Iterator[ast.AST]:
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

    def is_unseen(self, node: ast.AST) -> bool:
        """Whether it may run code that it does not name."""
        types = self._types
        if isinstance(node, ast.Yield | ast.YieldFrom | ast.Await):
            return True
        owners = list(classes_of(types.of(node)))
        named = types.definition(getattr(node, "func", node))
        if isinstance(named, nodes.TypeInfo) and named.has_base("builtins.Exception"):
            return False
        if isinstance(node, ast.Call) and types.is_cast(node):
            return False
        if isinstance(node, ast.Call) and not _is_added(node):
            callee = types.definition(node.func)
            if isinstance(callee, nodes.Var | None) or self._is_foreign(
                callee.fullname
            ):
                return True
            given = [*node.args, *(keyword.value for keyword in node.keywords)]
            kinds = (kind for it in given for kind in members(types.of(it)))
            if callee.fullname != "builtins.isinstance":
                return any(isinstance(kind, FunctionLike) for kind in kinds)
        return any(self._is_foreign(it.fullname) for it in owners)

    def _is_foreign(self, full_name: str) -> bool:
        """Whether it is interpreted code, which may call anything."""
        name = full_name
        while name and name not in self._package.modules:
            name = name.rpartition(".")[0]
        if name:
            return bool(self._package.modules[name].reason)
        return full_name.partition(".")[0] not in _SELF_CONTAINED


def _is_added(call: ast.Call) -> bool:
    return getattr(call.func, "id", "").startswith("_intopy_")
