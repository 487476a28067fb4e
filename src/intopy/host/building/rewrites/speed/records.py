"""A dataclass gets a compiled `__init__`, where `dataclasses` would interpret one.

If that is all that a program needs of it, the rest is made when it is first used.
"""

from __future__ import annotations

import ast
from collections.abc import Iterator
from typing import Final

from intopy.emit.walking import walk
from intopy.host.building.package import Module, Package
from intopy.host.building.rewrites.editing import (
    add_to_top,
    replace_statements,
    statements,
)

_PLAIN_OPTIONS: Final = {"slots", "eq", "order", "repr"}
_PLAIN_NAMES: Final = {"dataclass", "field"}
_DEFERRED: Final = {"slots": "True", "eq": "False"}
_DEFER: Final = "from intopy.runtime.deferred_dataclass import defer as _intopy_defer"
# The value of a field that a port stores some time after it makes the instance.
_UNSET: Final = "field(init=False, repr=False)"
# An annotation with one of these declares no ordinary field.
_SPECIAL: Final = ("ClassVar", "InitVar", "KW_ONLY", "Final")


def compile_initialisers(package: Package) -> None:
    nodes = walk([module.tree for module in package.modules.values()])
    bases = {
        name
        for node in nodes
        if isinstance(node, ast.ClassDef)
        for name in _names(walk(node.bases))
    }
    # mypy lets only a dataclass be matched by position, or be given to `asdict`.
    may_defer = not any(map(_may_need_dataclass, nodes))
    for module in package.compiled:
        imported = {name for it in module.tree.body for name in _imported(it)}
        if "dataclass" not in imported:
            continue
        for cls in [*module.tree.body]:
            if isinstance(cls, ast.ClassDef) and _is_plain(cls, "field" in imported):
                cls.body.append(_initialiser(cls))
                if may_defer and cls.name not in bases and _options(cls) == _DEFERRED:
                    _defer(module, cls)
        if _PLAIN_NAMES.isdisjoint(_names(walk([module.tree]))):
            replace_statements(module.tree, _without_import)


def _names(nodes: list[ast.AST]) -> Iterator[str]:
    for node in nodes:
        if isinstance(node, ast.Name):
            yield node.id
        elif isinstance(node, ast.Attribute):
            yield node.attr


def _imported(node: ast.AST) -> list[str]:
    match node:
        case ast.ImportFrom("dataclasses", names, 0):
            return [*map(ast.unparse, names)]
    return []


def _may_need_dataclass(node: ast.AST) -> bool:
    match node:
        case ast.ImportFrom("dataclasses"):
            return not _PLAIN_NAMES.issuperset(_imported(node))
        case ast.alias(name):
            return name == "dataclasses"
    return isinstance(node, ast.MatchClass)


def _without_import(statement: ast.stmt) -> list[ast.stmt] | None:
    is_alone = _imported(statement) and not _may_need_dataclass(statement)
    return [] if is_alone else None


def _options(cls: ast.ClassDef) -> dict[str | None, str] | None:
    match cls.decorator_list:
        case [ast.Name("dataclass")]:
            return {}
        case [ast.Call(ast.Name("dataclass"), [], keywords)]:
            return {it.arg: ast.unparse(it.value) for it in keywords}
    return None


def _fields(cls: ast.ClassDef) -> list[ast.AnnAssign]:
    return [it for it in cls.body if isinstance(it, ast.AnnAssign)]


def _is_unset(field: ast.AnnAssign) -> bool:
    return field.value is not None and ast.unparse(field.value) == _UNSET


def _parameters(cls: ast.ClassDef) -> list[ast.AnnAssign]:
    return [it for it in _fields(cls) if not _is_unset(it)]


def _is_constant(value: ast.expr | None) -> bool:
    match value:
        case None | ast.Constant() | ast.UnaryOp(ast.USub(), ast.Constant()):
            return True
    return False


def _is_plain(cls: ast.ClassDef, has_field: bool) -> bool:
    """Whether its `__init__` only stores arguments, whose defaults are constants."""
    options, fields = _options(cls), _fields(cls)
    if options is None or not options.keys() <= _PLAIN_OPTIONS or cls.keywords:
        return False
    if not all(ast.unparse(base).startswith("Generic[") for base in cls.bases):
        return False
    names = [ast.unparse(it.target) for it in fields]
    for member in cls.body:
        match member:
            case ast.AnnAssign(ast.Name(name), annotation, value):
                if not (_is_constant(value) or (has_field and _is_unset(member))):
                    return False
                if name == "self" or name.startswith("__") or names.count(name) > 1:
                    return False
                if any(word in ast.unparse(annotation) for word in _SPECIAL):
                    return False
            case ast.FunctionDef(name):
                if name in ("__init__", "__post_init__", "__setattr__", *names):
                    return False
            case ast.Expr(ast.Constant()) | ast.Pass():
                pass
            case _:
                return False
    has_defaults = [it.value is not None for it in _parameters(cls)]
    return has_defaults == sorted(has_defaults)


def _initialiser(cls: ast.ClassDef) -> ast.stmt:
    # A field's declaration is spelt as a parameter's is.
    parameters = ", ".join(["self", *map(ast.unparse, _parameters(cls))])
    names = [ast.unparse(it.target) for it in _parameters(cls)]
    body = "; ".join(f"self.{name} = {name}" for name in names) or "pass"
    [function] = statements(f"def __init__({parameters}) -> None: {body}")
    return ast.copy_location(function, cls)


def _postpones_annotations(statement: ast.stmt) -> bool:
    match statement:
        case ast.ImportFrom("__future__", names):
            return any(it.name == "annotations" for it in names)
    return False


def _defer(module: Module, cls: ast.ClassDef) -> None:
    is_postponed = any(map(_postpones_annotations, module.tree.body))
    fields = []
    for field in _fields(cls):
        name, annotation = ast.unparse(field.target), ast.unparse(field.annotation)
        kind = repr(annotation) if is_postponed else annotation
        default = ast.unparse(field.value) if field.value else ""
        fields.append(f"({name!r}, {kind}, {default})")
        field.value = None
    cls.decorator_list = []
    add_to_top(module, _DEFER)
    text = f"[{', '.join(fields)}]"
    [call] = statements(f"_intopy_defer({cls.name}, {text!r}, globals())")
    body = module.tree.body
    body.insert(body.index(cls) + 1, ast.copy_location(call, cls))
