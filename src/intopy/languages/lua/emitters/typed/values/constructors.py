"""Making dataclasses, tuples, lists, sets and dicts."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from intopy.emit import build
from intopy.languages.lua.emitters.typed import references
from intopy.languages.lua.emitters.typed.context import (
    Spelling,
    Typed,
)
from intopy.languages.lua.emitters.typed.package import attribute_name
from intopy.languages.lua.emitters.typed.type_names import (
    key_of,
    seen_by_mypy,
)
from intopy.languages.lua.emitters.typed.values import dynamic, lists
from intopy.languages.lua.emitters.typed.values.tables import (
    field_name,
    record_fields,
    stored_key,
)
from intopy.languages.lua.inferred.structures import Shape, names_in
from intopy.languages.lua.inferred.types import (
    Type,
)
from intopy.languages.lua.ir import nodes as ir
from intopy.languages.lua.types.lattice import (
    NIL,
)


def new_table(emitter: Spelling, node: ir.NewTable) -> Typed:
    made = emitter.types[node]
    shape = made.shape
    assert shape is not None
    if shape.form == "table":
        return dynamic.new_table(emitter, node)
    if not shape.is_class:
        return _new_container(emitter, node.fields, made, shape)
    code = _new_record(emitter, node, shape)
    if items := [each for each in node.fields if each.is_item]:
        filled = _new_container(emitter, items, made, shape).code
        code = emitter.support("with_items", code, filled)
    return Typed(code, made)


def _new_container(
    emitter: Spelling, fields: list[ir.Field], made: Type, shape: Shape
) -> Typed:
    form, values = shape.form, [each.value for each in fields]
    code: ast.expr
    if form == "tuple":
        types = [shape.fields[at + 1].type for at in range(len(values))]
        return Typed(build.tuple_of(lists.fitted(emitter, values, types)), made, False)
    item, key = shape.item.type, shape.key.type
    last = values[-1] if values and type(values[-1]) is not ir.Spread else None
    if form == "list" and last and emitter.types[last].may_be(NIL):
        types = [item] * (len(values) - 1) + [seen_by_mypy(item).optional()]
        code = ast.List(lists.fitted(emitter, values, types), build.LOAD)
        return Typed(emitter.support("up_to_nil", code), made, False)
    if form == "list":
        code = ast.List(lists.fitted(emitter, values, [], item), build.LOAD)
        is_evident = all(type(each) is ir.Constant for each in values) and {
            key_of(emitter.types[each]) for each in values
        } == {key_of(item)}
        return Typed(code, made, is_evident)
    pairs = [*_entries(fields)]
    has_nil = any(emitter.types[value].may_be(NIL) for _, value in pairs)
    keys: list[ast.expr] = []
    items: list[ast.expr] = []
    for given, value in pairs:
        keys.append(
            ast.Constant(given)
            if isinstance(given, int)
            else stored_key(emitter, given, key)
        )
        items.append(
            emitter.given(value, seen_by_mypy(item).optional() if has_nil else item)
        )
    code = ast.Dict([*keys], items)
    if has_nil:
        code = emitter.support("without_nils", code)
    if form == "dict":
        return Typed(code, made, False)
    if has_nil or not all(value.is_stable for _, value in pairs):
        return Typed(emitter.python("set", code), made, False)
    return Typed(ast.Set(keys) if keys else emitter.python("set"), made, False)


def _entries(
    fields: list[ir.Field],
) -> Iterator[tuple[ir.Expression | int, ir.Expression]]:
    """Lua stores the items last."""
    for each in fields:
        if type(each.value) is ir.CheckedField:
            yield each.value.key, each.value.value
        elif each.key is not None:
            yield each.key, each.value
    yield from enumerate((each.value for each in fields if each.is_item), 1)


def _new_record(emitter: Spelling, node: ir.NewTable, shape: Shape) -> ast.expr:
    required, _ = record_fields(shape)
    code = build.call(references.reference(emitter, shape))
    for position, (key, each) in enumerate(
        zip(names_in(node) or (), node.fields, strict=False)
    ):
        value = emitter.given(each.value, shape.fields[key].type)
        if not code.keywords and required[position : position + 1] == [key]:
            code.args.append(value)
        else:
            code.keywords.append(
                ast.keyword(attribute_name(field_name(shape, key)), value)
            )
    return code
