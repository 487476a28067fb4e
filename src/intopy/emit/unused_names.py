"""Removes or renames the unused names that a linter would report in a module."""

from __future__ import annotations

import ast
import re
from collections.abc import Callable, Container
from dataclasses import dataclass, field
from functools import cached_property
from typing import Final

from intopy.emit.literals import LINE_LENGTH
from intopy.emit.walking import CHILDREN, walk

# The commonest of the nodes that bind no name.
_BIND_NOTHING: Final = frozenset(
    {ast.Attribute, ast.Call, ast.Compare, ast.Constant, ast.Expr, ast.If, ast.Return}
    | {ast.Subscript, ast.arg}
)
_MEANT_TO_BE_UNUSED: Final = re.compile(r"_+(\w*[^\W_])?")


@dataclass
class _Scope:
    node: ast.Module | ast.FunctionDef
    outer: _Scope | None
    bindings: list[ast.Name | ast.arg] = field(default_factory=list)
    definitions: set[str] = field(default_factory=set)
    # Bound by a plain assignment, rather than by a loop or by unpacking.
    assigned: set[str] = field(default_factory=set)
    unpacked: set[str] = field(default_factory=set)
    shared: set[str] = field(default_factory=set)
    # Read here, or in a function inside.
    used: set[str] = field(default_factory=set)
    reads: list[ast.Name] = field(default_factory=list)
    loop_targets: set[str] = field(default_factory=set)

    @cached_property
    def bound(self) -> set[str]:
        return {_name_of(binding) for binding in self.bindings} | self.definitions

    def sees(self, name: str) -> bool:
        scope: _Scope | None = self
        while scope is not None and name not in scope.bound:
            scope = scope.outer
        return scope is not None


def clean_up_unused(module: ast.Module, reserved: Container[str] = ()) -> set[str]:
    """Drops unused imports, prefixes unused locals with `_`, and returns used globals.

    An import also loses an alias that it doesn't need, unless its name is `reserved`.
    """
    scopes = _scopes_of(module)
    _restore_import_names(module, scopes, reserved)
    _mark_unused(scopes, lambda scope: scope.assigned)
    _drop_unused_imports(module, scopes[0].used)
    return scopes[0].used


def mark_unused_unpacked(module: ast.Module) -> None:
    """Prefixes with `_` the unused locals that take one of a call's several results."""

    def unpacked(scope: _Scope) -> set[str]:
        parameters = {it.arg for it in scope.bindings if isinstance(it, ast.arg)}
        return scope.unpacked - parameters - scope.definitions

    _mark_unused(_scopes_of(module), unpacked)


def _scopes_of(module: ast.Module) -> list[_Scope]:
    scopes = [_Scope(module, None)]
    for scope in scopes:
        scopes += _collect_names(scope)
    return scopes


def _mark_unused(
    scopes: list[_Scope], candidates: Callable[[_Scope], set[str]]
) -> None:
    for scope in reversed(scopes):
        scope.used.update(read.id for read in scope.reads)
        if scope.outer is not None:
            bound = scope.bound
            scope.outer.used |= scope.used - bound | scope.shared
            for name in sorted(candidates(scope) - scope.used - scope.shared):
                if not _MEANT_TO_BE_UNUSED.fullmatch(name):
                    _mark_as_unused(scope, name, bound)


def _restore_import_names(
    module: ast.Module, scopes: list[_Scope], reserved: Container[str]
) -> None:
    """An import needs its alias only where a variable hides its own."""
    taken = scopes[0].bound.union(*(scope.loop_targets for scope in scopes))
    originals: dict[str, str] = {}
    for statement in module.body:
        if isinstance(statement, ast.ImportFrom):
            for alias in [*statement.names]:
                if (
                    alias.asname
                    and alias.name not in taken
                    and alias.name not in reserved
                ):
                    taken.add(alias.name)
                    originals[alias.asname] = alias.name
                    place = statement.names.index(alias)
                    statement.names.insert(place, ast.alias(alias.name))
    for scope in scopes:
        for read in scope.reads:
            if read.id in originals and not scope.sees(originals[read.id]):
                read.id = originals[read.id]


def _name_of(binding: ast.Name | ast.arg) -> str:
    return binding.id if isinstance(binding, ast.Name) else binding.arg


def _collect_names(scope: _Scope) -> list[_Scope]:
    """Fills in a scope, and gives those directly inside it."""
    inner: list[_Scope] = []
    pending: list[ast.AST] = [*scope.node.body]
    if isinstance(scope.node, ast.FunctionDef):
        signature = ast.iter_child_nodes(scope.node.args)
        scope.bindings += (part for part in signature if isinstance(part, ast.arg))
    for node in pending:
        if type(node) is ast.Name:
            if type(node.ctx) is ast.Store:
                scope.bindings.append(node)
            else:
                scope.reads.append(node)
        elif type(node) is ast.FunctionDef:
            inner.append(_Scope(node, scope))
            scope.definitions.add(node.name)
            pending += filter(None, (node.args, node.returns, *node.decorator_list))
        else:
            if type(node) not in _BIND_NOTHING:
                _note_names(scope, node)
            pending += CHILDREN[type(node)](node)
    return inner


def _note_names(scope: _Scope, node: ast.AST) -> None:
    match node:
        case ast.Assign([ast.Tuple(targets)], ast.Tuple()) | ast.Assign(targets):
            scope.assigned.update(t.id for t in targets if type(t) is ast.Name)
            tuples = (t.elts for t in targets if type(t) is ast.Tuple)
            scope.unpacked.update(
                p.id for t in tuples for p in t if type(p) is ast.Name
            )
        case ast.AnnAssign(ast.Name(name)) | ast.NamedExpr(ast.Name(name)):
            scope.assigned.add(name)
        case ast.Global(names) | ast.Nonlocal(names):
            scope.shared.update(names)
        case ast.AugAssign(target=ast.Name(name)):
            scope.used.add(name)
        case ast.For(target=target):
            scope.loop_targets.update(
                p.id for p in walk([target]) if type(p) is ast.Name
            )
        case ast.alias(name, alias):
            scope.definitions.add(alias or name)
        case ast.ClassDef(name):
            scope.definitions.add(name)


def _mark_as_unused(scope: _Scope, name: str, bound: set[str]) -> None:
    marked = "_" + name.strip("_")
    while marked in bound or marked in scope.used:
        marked += "_unused"
    bound.add(marked)
    for binding in scope.bindings:
        if _name_of(binding) == name:
            setattr(binding, "id" if isinstance(binding, ast.Name) else "arg", marked)


def _drop_unused_imports(module: ast.Module, used: set[str]) -> None:
    body: list[ast.stmt] = []
    for statement in module.body:
        if isinstance(statement, ast.ImportFrom) and statement.module != "__future__":
            names = [a for a in statement.names if (a.asname or a.name) in used]
            body += _in_lines(statement, names)
        else:
            body.append(statement)
    module.body = body


def _in_lines(
    statement: ast.ImportFrom, names: list[ast.alias]
) -> list[ast.ImportFrom]:
    """An import for each line's worth of names. black would give each name a line."""
    lines: list[ast.ImportFrom] = []
    room = 0
    for alias in names:
        width = len(f", {ast.unparse(alias)}")
        if width > room:
            lines.append(ast.ImportFrom(statement.module, [], statement.level))
            room = LINE_LENGTH - len(f"from {statement.module} import ") + len(", ")
        lines[-1].names.append(alias)
        room -= width
    return lines
