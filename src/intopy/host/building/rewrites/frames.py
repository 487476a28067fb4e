"""Gives compiled code a Python frame wherever Lua's runtime looks for one.

The runtime tells by frames who is calling, and whose line an error names. The border
calls compiled functions through fronts, which have frames. This covers the other ways
in: see `runtime/lua/ported/compiled.py`.
"""

from __future__ import annotations

import ast
from typing import Final

from intopy.host.building.dynamic_parts import (
    Definition,
    converting_functions,
    definitions,
    from_intopy,
    has_luas_types,
    is_open,
    meets_lua,
    takes_any_values,
)
from intopy.host.building.package import Module, Package, header_length
from intopy.host.building.rewrites.outlines import key_of, statement_of

_BORDER: Final = "intopy.runtime.lua.ported"
_FRONTS: Final = "_lua_fronts"
_UNCONVERTED: Final = "_lua_unconverted"
# These act on the module that calls them.
_MODULE_READERS: Final = ("open_module", "provide")
# What these give depends on whose code calls them.
_STACK_READERS: Final = frozenset(
    {"caller_place", "checked", "debug", "pcall", "protection", "xpcall"}
)
_NEW: Final = (
    "def __new__(cls, *arguments: object, **keywords: object) -> {!r}:"
    " return super().__new__(cls)"
)


def add_frames(package: Package) -> None:
    if not meets_lua(package):
        return
    modules = [it for it in package.compiled if not it.is_helper]
    # mypyc calls a decorated function as Python would.
    decorated = {it.function for module in modules for it in _need_frames(module)}
    converting = converting_functions(package)
    for module in modules:
        for each in _need_frames(module):
            decorator = _expression(f"{_FRONTS}[{key_of(each)!r}]", each.function)
            each.function.decorator_list.append(decorator)
        _mark_nested_functions(module.tree, decorated)
        _read_module_through_front(module)
        if is_open(module):
            _Unconverting(module, converting, decorated).visit(module.tree)
            _keep_initialisers_replaceable(module)
        _import_what_is_used(module)


def _expression(text: str, place: ast.AST) -> ast.expr:
    statement = statement_of(text, place)
    assert isinstance(statement, ast.Expr)
    return statement.value


def _need_frames(module: Module) -> list[Definition]:
    if not is_open(module):
        return []
    imported = from_intopy(module)
    readers = {it for it, (_, name) in imported.items() if name in _STACK_READERS}
    return [
        each
        for each in definitions(module.tree)
        # Lua code calls the first kind directly.
        if takes_any_values(each.function) or _own_names(each.function) & readers
        # Python's calls of an instance would not pass through the converting method.
        or (each.function.name == "__call__" and has_luas_types(each.function))
    ]


def _own_names(node: ast.AST) -> set[str]:
    """Those outside its nested functions."""
    inner = (it for it in ast.iter_child_nodes(node) if type(it) is not ast.FunctionDef)
    own = {node.id} if isinstance(node, ast.Name) else set()
    return own.union(*map(_own_names, inner))


def _mark_nested_functions(tree: ast.Module, decorated: set[ast.FunctionDef]) -> None:
    """A compiled closure has no name, so it is told its key in the outline."""
    keys = {
        each.function: key_of(each)
        for each in definitions(tree)
        if each.is_nested and not each.owner and not each.function.decorator_list
    }
    for node in [*ast.walk(tree)]:
        for field in ("body", "orelse", "finalbody"):
            block = getattr(node, field, None)
            for at in reversed(range(len(block))) if isinstance(block, list) else ():
                if block and (function := block[at]) in keys:
                    text = (
                        f"setattr({function.name}, 'outline_key_', {keys[function]!r})"
                    )
                    block.insert(at + 1, statement_of(text, function))


def _read_module_through_front(module: Module) -> None:
    imported = from_intopy(module)
    for node in ast.walk(module.tree):
        match node:
            case ast.Call(ast.Name(name)) if name in imported:
                if imported[name][1] in _MODULE_READERS:
                    node.func = _expression(f"{_FRONTS}['']({name})", node)
            case ast.ImportFrom("intopy.runtime.lua.current"):
                node.module = f"{_BORDER}.current"


def _keep_initialisers_replaceable(module: Module) -> None:
    """Only a class with `__new__` has mypyc look up `__init__` when Python calls it."""
    for function, _, owner in [*definitions(module.tree)]:
        if owner and function.name == "__init__" and has_luas_types(function):
            members = {getattr(it, "name", "") for it in owner.body}
            if "__new__" not in members:
                owner.body.append(statement_of(_NEW.format(owner.name), owner))


class _Unconverting(ast.NodeTransformer):
    """Where mypyc looks a function up by name, it might get the one for Python's use.

    It goes by names alone, since `unconverted` leaves any other value as it is.
    """

    def __init__(
        self,
        module: Module,
        converting: list[Definition],
        decorated: set[ast.FunctionDef],
    ) -> None:
        self._names = {it.function.name for it in converting}
        self._indirect = {
            it.function.name
            for it in converting
            if it.function in decorated or (it.owner and _is_protocol(it.owner))
        }
        self._imported = from_intopy(module)
        self._variables = {
            it.arg if isinstance(it, ast.arg) else it.id
            for it in ast.walk(module.tree)
            if isinstance(it, ast.arg)
            or (isinstance(it, ast.Name) and isinstance(it.ctx, ast.Store))
        }

    def visit_Call(self, node: ast.Call) -> ast.Call:
        self.generic_visit(node)
        is_spread = any(isinstance(it, ast.Starred) for it in node.args)
        if self._is_member(node.func, self._names if is_spread else self._indirect) or (
            "__call__" in self._names and self._may_be_instance(node.func)
        ):
            node.func = _unconverted(node.func)
        if ast.unparse(node.func) not in ("isinstance", "callable", "type"):
            node.args = [*map(self._value, node.args)]
        return node

    def generic_visit(self, node: ast.AST) -> ast.AST:
        super().generic_visit(node)
        if isinstance(node, ast.Assign | ast.AnnAssign | ast.Return | ast.keyword):
            if node.value is not None:
                node.value = self._value(node.value)
        elif isinstance(node, ast.List | ast.Tuple):
            node.elts = [*map(self._value, node.elts)]
        elif isinstance(node, ast.Dict):
            node.values = [*map(self._value, node.values)]
        return node

    def _value(self, node: ast.expr) -> ast.expr:
        return _unconverted(node) if self._is_member(node, self._names) else node

    def _is_member(self, node: ast.expr, names: set[str]) -> bool:
        return (
            isinstance(node, ast.Attribute)
            and isinstance(node.ctx, ast.Load)
            and node.attr in names
            and not self._is_runtimes(node.value)
        )

    def _may_be_instance(self, node: ast.expr) -> bool:
        if isinstance(node, ast.Name):
            return node.id in self._variables
        is_computed = isinstance(node, ast.Call | ast.Subscript)
        return is_computed and not self._is_runtimes(node)

    def _is_runtimes(self, node: ast.expr) -> bool:
        match node:
            case ast.Name(name) | ast.Call(ast.Name(name)):
                return name in self._imported and name != "expect"
            case ast.Subscript(ast.Name(name)) | ast.Call(
                ast.Subscript(ast.Name(name))
            ):
                return name == _FRONTS
        return False


def _is_protocol(cls: ast.ClassDef) -> bool:
    return any("Protocol" in ast.unparse(it) for it in cls.bases)


def _unconverted(node: ast.expr) -> ast.expr:
    return ast.Call(ast.Name(_UNCONVERTED, ast.Load()), [node], [])


def _import_what_is_used(module: Module) -> None:
    used = {it.id for it in ast.walk(module.tree) if isinstance(it, ast.Name)}
    lines = []
    if _FRONTS in used:
        lines.append(f"from {_BORDER}.compiled import fronts_of as _lua_fronts_of")
        lines.append(f"{_FRONTS} = _lua_fronts_of(__name__)")
    if _UNCONVERTED in used:
        lines.append(
            f"from {_BORDER}.python_calls import unconverted as {_UNCONVERTED}"
        )
    at = header_length(module.tree)
    module.tree.body[at:at] = map(statement_of, lines)
