"""Table constructors.

Records of one shape share a class, so CPython stores their fields compactly:

    point = X_Y_SHAPE()
    ...  # its slots
    point.x = 1.0
    if y is not None:
        point.y = y
"""

from __future__ import annotations

import ast
from collections.abc import Sequence
from typing import Final

from intopy.emit import build
from intopy.emit.conditions import all_of, opposite
from intopy.languages.lua.emitters.fast import operands
from intopy.languages.lua.emitters.fast.context import Speculating
from intopy.languages.lua.emitters.fast.terms import (
    Term,
    codes_of,
    held,
    slot,
    unless_nil,
)
from intopy.languages.lua.emitters.plain.tables import record_keys
from intopy.languages.lua.ir import nodes as ir

_MAX_ITEMS: Final = 16


def record_class(emitter: Speculating, names: Sequence[str]) -> ast.expr:
    hint = "_".join(names[:3]).upper() + "_SHAPE" if names else "Plain"
    return emitter.of_state(hint, "record_class", *names)


def blank(
    emitter: Speculating,
    name: str,
    kind: ast.expr,
    metatable: ast.expr,
    items: Sequence[Term] = (),
) -> list[ast.stmt]:
    """Neither the first item nor the last may be nil."""
    slots = {
        "array_": _array(items) if items else emitter.support("NO_ITEMS"),
        "size_": ast.Constant(len(items)),
        "hash_": emitter.support("NO_ENTRIES"),
        "meta_": metatable,
    }
    table = build.name(name)
    return [
        emitter.sites.mark(build.assign(name, build.call(kind)), emitter.line),
        *(build.assign(slot(table, key), value) for key, value in slots.items()),
    ]


def _array(items: Sequence[Term]) -> ast.expr:
    return ast.List([ast.Constant(None), *codes_of(items)], build.LOAD)


def fill(emitter: Speculating, name: str, keys: list[str], values: list[Term]) -> None:
    for key, value in zip(keys, values, strict=True):
        store = build.assign(slot(build.name(name), key), value.code)
        tests = unless_nil(value)
        emitter.emit(ast.If(all_of(tests), [store], []) if tests else store)


def new_table(emitter: Speculating, node: ir.NewTable) -> Term:
    sources, nothing = [field.value for field in node.fields], ast.Constant(None)
    keys = record_keys(emitter, node)
    if keys is not None:
        values = operands.atoms(emitter, sources)
        name = emitter.home_of(node)
        emitter.out.statements += blank(
            emitter, name, record_class(emitter, keys), nothing
        )
        fill(emitter, name, keys, values)
        return held(name)
    if not all(field.is_item for field in node.fields):
        return operands.in_place(emitter, node)
    if type(sources[-1]) is ir.Spread:
        return Term(_from_array(emitter, operands.terms(emitter, sources)))
    if len(sources) > _MAX_ITEMS:
        return operands.in_place(emitter, node)
    items = operands.atoms(emitter, sources)
    name = emitter.home_of(node)
    made = blank(emitter, name, record_class(emitter, ()), nothing, items)
    if tests := unless_nil(items[0]) + (unless_nil(items[-1]) if items[1:] else []):
        with_holes = build.assign(name, _from_array(emitter, items))
        emitter.emit(ast.If(opposite(all_of(tests)), [with_holes], made))
    else:
        emitter.out.statements += made
    return held(name)


def _from_array(emitter: Speculating, items: list[Term]) -> ast.expr:
    return build.call(emitter.support("table_from_array"), _array(items))
