"""Indexing, and the built-in functions on arrays."""

from __future__ import annotations

import ast
from functools import reduce
from operator import or_
from typing import Final

from intopy.emit import build
from intopy.languages.monkey import nodes
from intopy.languages.monkey.codegen.context import (
    Lowering,
    Operand,
    StaticType,
    choice,
    copy_atom,
    is_among,
    is_atom,
    scalar,
)
from intopy.languages.monkey.flow import literal_key
from intopy.languages.monkey.lattice import (
    ARRAY,
    EMPTY_ARRAY,
    HASH,
    INTEGER,
    NULL,
    STRING,
    Type,
)

_RESULTS: Final[dict[str, StaticType]] = {"len": "int", "push": "Array"}


def runtime_name(builtin: str) -> str:
    return "length" if builtin == "len" else builtin


def scalars_of(elements: list[Operand]) -> int:
    kinds = [each.own_scalars for each in elements]
    return reduce(or_, kinds, 0) if all(kinds) else 0


def hash_key(lowering: Lowering, pair: nodes.Pair, key: Operand) -> Operand:
    if key.static in ("int", "str"):
        return key
    # "int" only keeps `save` from annotating it: a type checker will infer `Key`.
    return Operand(lowering.fallible("key", pair, key.node), "int")


def index(lowering: Lowering, node: nodes.Index, *pair: Operand) -> Operand:
    container, key = pair
    kinds, key_kinds = container.type.kinds, key.type.kinds
    if container.static == "Hash" and key.static in ("int", "str"):
        if not isinstance(container.node, ast.Name | ast.Call):
            (container,) = lowering.atoms(container)
        if _always_has_key(lowering, container.type, node.key):
            return scalar(build.subscript(container.node, key.node), container.scalars)
        return _or_null(_get(container.node, key.node), container)
    # A type checker can't infer the elements of every list literal.
    is_inferable = lowering.is_optimised or isinstance(
        container.node, ast.Name | ast.Call
    )
    if container.static == "Array" and key.static == "int" and is_inferable:
        return _element(lowering, container, key)
    is_array = kinds & ARRAY and key_kinds & INTEGER
    is_hash = kinds & HASH and key_kinds & (INTEGER | STRING)
    if not lowering.is_optimised or not (is_array or is_hash):
        return Operand(
            lowering.fallible("index", node, container.node, key.node), "Value"
        )
    container, key = lowering.atoms(container, key)
    general = lowering.fallible("index", node, copy_atom(container), copy_atom(key))
    if is_array:
        tests = lowering.guard(container, "Array") + lowering.guard(key, "int")
        tests += _bounds(lowering, container, key)
        native: ast.expr = build.subscript(copy_atom(container), copy_atom(key))
    else:
        tests = lowering.guard(container, "Hash")
        tests += lowering.guard(key, "str" if key_kinds & STRING else "int")
        native = _get(copy_atom(container), copy_atom(key))
    return Operand(choice(tests, native, general), "Value")


def _always_has_key(lowering: Lowering, container: Type, key: nodes.Expression) -> bool:
    wanted = literal_key(key)
    return (
        wanted is not None
        and lowering.facts.flow.escaped.keys().isdisjoint(container.origins)
        and all(
            isinstance(origin, nodes.Hash)
            and lowering.facts.flow.has_key(origin, wanted)
            for origin in container.origins
        )
    )


def _or_null(node: ast.expr, container: Operand) -> Operand:
    return scalar(node, container.scalars and container.scalars | NULL)


def _element(lowering: Lowering, array: Operand, at: Operand) -> Operand:
    if lowering.is_optimised:
        array, at = lowering.atoms(array, at)
        native = build.subscript(copy_atom(array), copy_atom(at))
        tests = _bounds(lowering, array, at)
        return _or_null(choice(tests, native, ast.Constant(None)), array)
    return _or_null(lowering.helper("element", array.node, at.node), array)


def _bounds(lowering: Lowering, array: Operand, at: Operand) -> list[ast.expr]:
    size = build.call(lowering.python("len"), copy_atom(array))
    below = build.compare(copy_atom(at), ast.Lt(), size)
    if at.type.low >= 0:
        return [below]
    return [build.compare(copy_atom(at), ast.GtE(), ast.Constant(0)), below]


def _get(container: ast.expr, key: ast.expr) -> ast.expr:
    return build.call(build.attribute(container, "get"), key)


def builtin_call(
    lowering: Lowering, node: nodes.Call, name: str, arguments: list[Operand]
) -> Operand:
    def general(values: list[ast.expr]) -> ast.expr:
        return lowering.fallible(runtime_name(name), node, *values)

    static = _RESULTS.get(name, "Value")
    has_right_count = name != "puts" and len(arguments) == (2 if name == "push" else 1)
    if not has_right_count or not arguments[0].type.kinds & ARRAY:
        return Operand(general([each.node for each in arguments]), static)
    array = arguments[0]
    may_give_null = name not in _RESULTS and array.type.kinds & EMPTY_ARRAY
    if array.static == "Array" and not may_give_null:
        if name != "len" and not isinstance(array.node, ast.Name | ast.Call):
            (array,) = lowering.atoms(array)
        if name == "push":
            return _pushed(lowering, array, arguments[1])
        native = _native(lowering, name, array.node, arguments[-1].node)
        if name == "len":
            return Operand(native, "int", is_stable=is_atom(array) and array.is_stable)
        if name == "rest":
            return Operand(native, "Array", scalars=array.scalars)
        return scalar(native, array.scalars)
    if not lowering.is_optimised:
        return Operand(general([each.node for each in arguments]), static)
    atoms = lowering.atoms(*arguments)
    tests = lowering.guard(atoms[0], "Array")
    if may_give_null:
        tests.append(copy_atom(atoms[0]))
    native = _native(lowering, name, copy_atom(atoms[0]), copy_atom(atoms[-1]))
    if name == "push" and lowering.is_type_checked:
        # A type checker may have narrowed the variable to any kind of list.
        static = "Value"
    return Operand(choice(tests, native, general(list(map(copy_atom, atoms)))), static)


def _pushed(lowering: Lowering, array: Operand, item: Operand) -> Operand:
    before, added, scalars = array.node, item.node, array.scalars
    if not item.type.is_only(scalars):
        before, scalars = lowering.coerced(array, Type(ARRAY)), 0
    elif not is_among(item.own_scalars, scalars):
        added = lowering.coerced(item, item.type)
        if added is item.node:
            added = lowering.helper("proven", added)
    return Operand(_native(lowering, "push", before, added), "Array", scalars=scalars)


def _native(lowering: Lowering, name: str, array: ast.expr, item: ast.expr) -> ast.expr:
    if name == "len":
        return build.call(lowering.python("len"), array)
    if name == "push":
        return ast.BinOp(array, ast.Add(), ast.List([item], build.LOAD))
    if name == "rest":
        return build.subscript(array, ast.Slice(ast.Constant(1)))
    return build.subscript(array, build.constant(0 if name == "first" else -1))
