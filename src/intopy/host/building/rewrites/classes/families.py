"""The classes that inheritance joins, and what the package does with their members."""

from __future__ import annotations

import ast
from collections import defaultdict
from dataclasses import dataclass, field
from typing import NamedTuple

from mypy import nodes
from mypy.types import CallableType, TypeType

from intopy.emit.walking import walk
from intopy.host.building.inference import Types, classes_of, families, members
from intopy.host.building.package import Module, Package


class Class(NamedTuple):
    module: Module
    node: ast.ClassDef
    info: nodes.TypeInfo


@dataclass
class Family:
    classes: list[Class] = field(default_factory=list)
    # Names of attributes, by how code uses them.
    stored: set[str] = field(default_factory=set)
    # Of those, the ones that typed code stores, so surely in this family.
    surely_stored: set[str] = field(default_factory=set)
    deleted: set[str] = field(default_factory=set)
    through_class: set[str] = field(default_factory=set)
    stores_in_class: dict[ast.Attribute, Module] = field(default_factory=dict)
    # Those that code names for more than a base, a type or a member.
    made: set[nodes.TypeInfo] = field(default_factory=set)
    # Whether code asks for an instance's `__dict__`.
    has_dict: bool = False


def find_families(package: Package) -> list[Family]:
    types = package.types
    roots = families(list(types.classes.values()))
    by_root: defaultdict[nodes.TypeInfo, Family] = defaultdict(Family)
    trees = {module: walk([module.tree]) for module in package.modules.values()}
    for module, found in trees.items():
        for node in found:
            if isinstance(node, ast.ClassDef) and (info := types.classes.get(node)):
                by_root[roots[info]].classes.append(Class(module, node, info))

    def of(value: ast.expr) -> list[Family]:
        """Dynamic code and `Any` may hold an object of any class."""
        owners = list(classes_of(types.of(value)))
        if not owners or any(it.fullname.startswith("intopy.") for it in owners):
            return list(by_root.values())
        if any(it.is_protocol for it in owners):
            return list(by_root.values())
        return [by_root[roots[it]] for it in owners if it in roots]

    for module, found in trees.items():
        only_named = {it for node in found for it in _only_named(node)}
        for node in found:
            if isinstance(node, ast.Attribute):
                for family in of(node.value):
                    _note_attribute(types, family, module, node)
            elif isinstance(node, ast.Call):
                for family in of(node.args[0]) if node.args else ():
                    _note_call(types, family, node)
            if node not in only_named and isinstance(node, ast.Name | ast.Attribute):
                named = types.definition(node)
                if isinstance(named, nodes.TypeInfo) and named in roots:
                    by_root[roots[named]].made.add(named)
    return list(by_root.values())


def _only_named(node: ast.AST) -> list[ast.AST]:
    match node:
        case ast.ClassDef(bases=bases):
            return walk(bases)
        case ast.Attribute(owner):
            return [owner]
        case ast.Call(ast.Name("isinstance" | "issubclass"), [_, classes]):
            return walk([classes])
    return []


def _is_class(types: Types, value: ast.expr) -> bool:
    return any(
        isinstance(it, TypeType) or (isinstance(it, CallableType) and it.is_type_obj())
        for it in members(types.of(value))
    )


def _is_of(types: Types, family: Family, value: ast.expr) -> bool:
    owners = set(classes_of(types.of(value)))
    return any(it.info in owners for it in family.classes)


def _note_attribute(
    types: Types, family: Family, module: Module, node: ast.Attribute
) -> None:
    if isinstance(node.ctx, ast.Store) and _is_of(types, family, node.value):
        family.surely_stored.add(node.attr)
    if _is_class(types, node.value):
        family.through_class.add(node.attr)
        if not isinstance(node.ctx, ast.Load):
            family.stores_in_class[node] = module
            if not isinstance(types.definition(node), nodes.Var):
                family.stored.add(node.attr)
    elif isinstance(node.ctx, ast.Store):
        family.stored.add(node.attr)
    elif isinstance(node.ctx, ast.Del):
        family.deleted.add(node.attr)
    elif node.attr == "__dict__":
        family.has_dict = True


def _note_call(types: Types, family: Family, call: ast.Call) -> None:
    name = getattr(call.func, "id", None) or getattr(call.func, "attr", "")
    if name == "vars":
        family.has_dict = True
    # With pytest's and `unittest.mock`'s ways to replace a member.
    elif name in ("setattr", "delattr", "object") and len(call.args) > 1:
        if isinstance(key := call.args[1], ast.Constant):
            family.stored.add(str(key.value))
            if _is_of(types, family, call.args[0]):
                family.surely_stored.add(str(key.value))
            if name == "delattr":
                family.deleted.add(str(key.value))
            if _is_class(types, call.args[0]):
                family.through_class.add(str(key.value))
        else:
            family.has_dict = True
