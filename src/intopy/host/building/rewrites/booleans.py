"""A `bool` stays one beside integers.

mypy shortens `bool | int` to `int`, and mypyc then turns `False` into 0.
"""

from __future__ import annotations

import ast
from contextlib import suppress
from copy import deepcopy
from typing import Final

from mypy.types import Instance, Type

from intopy.emit.idioms.trees import replace_below
from intopy.emit.walking import walk
from intopy.host.building.inference import Types, holds_anything, is_instance, members
from intopy.host.building.package import Module, Package
from intopy.host.building.rewrites.editing import (
    ANY,
    alternatives,
    any_type,
    cast,
    retyping_alias,
)

_NOT_INTEGERS: Final = {"bool", "None", "str", "bytes", "float"}


def box_declared_booleans(package: Package) -> None:
    """In a union that may have `int`, as by a type variable, `bool` becomes `Any`."""
    for module in package.modules.values():
        for node in walk([module.tree]):
            for field in ("annotation", "returns"):
                if annotation := getattr(node, field, None):
                    _box_in(module, annotation)
        for statement in [*module.tree.body]:
            value = getattr(statement, "value", None)
            # It may be an alias, and `bool | x` means nothing else outside a call.
            if value and not any(isinstance(it, ast.Call) for it in walk([value])):
                with retyping_alias(module, statement):
                    _box_in(module, value, reads_strings=False)


def _box_in(module: Module, annotation: ast.expr, reads_strings: bool = True) -> None:
    for node in walk([annotation]):
        match node:
            case ast.BinOp(_, ast.BitOr()) | ast.Subscript(ast.Name("Union")):
                found = alternatives(node)
                names = {ast.unparse(it) for it in found if isinstance(it, ast.Name)}
                for each in found if names - _NOT_INTEGERS else ():
                    if isinstance(each, ast.Name) and each.id == "bool":
                        any_type(module)
                        each.id = ANY
                for each in filter(_is_literal, found) if "int" in names else ():
                    replace_below([node], {each: any_type(module)})
            case ast.Constant(str(text)) if reads_strings and (
                "|" in text or "Union[" in text
            ):
                with suppress(SyntaxError):
                    inner = ast.parse(text, mode="eval").body
                    _box_in(module, inner, reads_strings=False)
                    if ANY in (boxed := ast.unparse(inner)):
                        node.value = boxed


def _is_literal(kind: ast.expr) -> bool:
    is_item = isinstance(kind, ast.Subscript)
    return is_item and ast.unparse(kind) in ("Literal[False]", "Literal[True]")


def box_joined_booleans(package: Package) -> None:
    """For a type that mypy merges from a boolean's and an integer's."""
    types = package.types
    for module in package.compiled:
        found = walk([module.tree])
        tests = {it for node in found for it in _only_tested(node)}
        changes: dict[ast.AST, ast.expr] = {
            part: cast(module, part)
            for node in found
            if node not in tests
            for part, whole in _joined(types, node)
            if _has(types.of(part), "bool") and _has(whole, "int")
        }
        for node in found:
            # As in `expect(value, bool | int)`.
            is_integer = _has(types.of(node), "int")
            if (
                isinstance(node, ast.Call)
                and is_integer
                and any(map(_spells_bool, node.args))
            ):
                changes[node.func] = cast(module, node.func)
        replace_below([module.tree], changes)
        types.are_stale |= bool(changes)


def box_tested_booleans(package: Package) -> None:
    """`isinstance(x, int)` holds for `True`, so it must not have mypyc unbox `x`."""
    types = package.types
    for module in (it for it in package.compiled if not it.is_helper):
        changes: dict[ast.AST, ast.expr] = {}
        for node in walk([module.tree]):
            match node:
                case ast.Call(ast.Name("isinstance") as test, [value, ast.Name("int")]):
                    kind = types.of(value)
                    if not any(map(holds_anything, members(kind))):
                        continue
                    # mypy takes the value for `Any` where this one holds.
                    loose = ast.Call(test, [value, cast(module, node.args[1])], [])
                    if not _has(kind, "int"):
                        changes[node] = loose
                    elif isinstance(value, ast.Name):
                        # The second shows that it is no `int` where both fail.
                        changes[node] = ast.BoolOp(ast.Or(), [loose, deepcopy(node)])
        replace_below([module.tree], changes)
        types.are_stale |= bool(changes)


def _spells_bool(value: ast.expr) -> bool:
    found = alternatives(value)
    names = {"bool" if _is_literal(it) else getattr(it, "id", "") for it in found}
    return names == {"bool", "int"}


def _has(kind: Type, name: str) -> bool:
    return any(is_instance(it, f"builtins.{name}") for it in members(kind))


def _only_tested(node: ast.AST) -> list[ast.expr]:
    found = [*getattr(node, "ifs", ()), *filter(None, [getattr(node, "test", None)])]
    if isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.Not):
        found.append(node.operand)
    for test in found:
        found += test.values if isinstance(test, ast.BoolOp) else ()
    return found


def _joined(types: Types, node: ast.AST) -> list[tuple[ast.expr, Type]]:
    """Each part, with the type that it becomes."""
    kind = types.of(node)
    item = kind.args[-1] if isinstance(kind, Instance) and kind.args else kind
    match node:
        case ast.IfExp(_, body, orelse):
            return [(body, kind), (orelse, kind)]
        case ast.BoolOp(_, parts):
            return [(part, kind) for part in parts]
        case ast.List(parts) | ast.Set(parts) | ast.Dict(_, parts):
            return [(part, item) for part in parts]
        case ast.Call(ast.Attribute(_, "get" | "pop") | ast.Name("next"), [_, default]):
            return [(default, kind)]
    return []
