"""Indexing, and the built-in functions on arrays."""

from __future__ import annotations

import ast
from typing import Final

from intopy.emit import build
from intopy.languages.monkey import nodes
from intopy.languages.monkey.codegen.context import (
    Lowering,
    Operand,
    Static,
    again,
    choice,
    is_atom,
)
from intopy.languages.monkey.lattice import ARRAY, EMPTY_ARRAY, HASH, INTEGER, STRING

_RESULTS: Final[dict[str, Static]] = {"len": "int", "push": "Array"}


def runtime_name(builtin: str) -> str:
    return "length" if builtin == "len" else builtin


def hash_key(lowering: Lowering, pair: nodes.Pair, key: Operand) -> Operand:
    if key.static in ("int", "str"):
        return key
    # It is saved as a key, if at all, and Python will infer that type.
    return Operand(lowering.fallible("key", pair, key.node), "int")


def index(lowering: Lowering, node: nodes.Index, *pair: Operand) -> Operand:
    container, key = pair
    kinds, key_kinds = container.type.kinds, key.type.kinds
    if container.static == "Hash" and key.static in ("int", "str"):
        if not isinstance(container.node, ast.Name | ast.Call):
            (container,) = lowering.atoms(container)
        return Operand(_get(container.node, key.node), "Value")
    is_array = kinds & ARRAY and key_kinds & INTEGER
    is_hash = kinds & HASH and key_kinds & (INTEGER | STRING)
    if not lowering.is_fast or not (is_array or is_hash):
        return Operand(
            lowering.fallible("index", node, container.node, key.node), "Value"
        )
    container, key = lowering.atoms(container, key)
    general = lowering.fallible("index", node, again(container), again(key))
    if is_array:
        tests = lowering.guard(container, "Array") + lowering.guard(key, "int")
        if key.type.low < 0:
            tests.append(build.compare(again(key), ast.GtE(), ast.Constant(0)))
        size = build.call(lowering.python("len"), again(container))
        tests.append(build.compare(again(key), ast.Lt(), size))
        native: ast.expr = build.subscript(again(container), again(key))
    else:
        tests = lowering.guard(container, "Hash")
        tests += lowering.guard(key, "str" if key_kinds & STRING else "int")
        native = _get(again(container), again(key))
    return Operand(choice(tests, native, general), "Value")


def _get(container: ast.expr, key: ast.expr) -> ast.expr:
    return build.call(build.attribute(container, "get"), key)


def builtin_call(
    lowering: Lowering, node: nodes.Call, name: str, arguments: list[Operand]
) -> Operand:
    def general(values: list[ast.expr]) -> ast.expr:
        return lowering.fallible(runtime_name(name), node, *values)

    static = _RESULTS.get(name, "Value")
    is_apt = name != "puts" and len(arguments) == (2 if name == "push" else 1)
    if not is_apt or not arguments[0].type.kinds & ARRAY:
        return Operand(general([each.node for each in arguments]), static)
    array = arguments[0]
    may_give_null = name not in _RESULTS and array.type.kinds & EMPTY_ARRAY
    if array.static == "Array" and not may_give_null:
        if name != "len" and not isinstance(array.node, ast.Name | ast.Call):
            (array,) = lowering.atoms(array)
        native = _native(lowering, name, array.node, arguments[-1].node)
        is_stable = name == "len" and is_atom(array) and array.is_stable
        static = "Array" if name == "rest" else static
        return Operand(native, static, is_stable=is_stable)
    if not lowering.is_fast:
        return Operand(general([each.node for each in arguments]), static)
    atoms = lowering.atoms(*arguments)
    tests = lowering.guard(atoms[0], "Array")
    if may_give_null:
        tests.append(again(atoms[0]))
    native = _native(lowering, name, again(atoms[0]), again(atoms[-1]))
    return Operand(choice(tests, native, general(list(map(again, atoms)))), static)


def _native(lowering: Lowering, name: str, array: ast.expr, item: ast.expr) -> ast.expr:
    if name == "len":
        return build.call(lowering.python("len"), array)
    if name == "push":
        return ast.BinOp(array, ast.Add(), ast.List([item], build.LOAD))
    if name == "rest":
        return build.subscript(array, ast.Slice(ast.Constant(1)))
    return build.subscript(array, build.constant(0 if name == "first" else -1))
