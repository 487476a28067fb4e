"""Table constructors.

new_table(item, name=value)      keyed_table((key, value), items=(item,))
"""

from __future__ import annotations

import ast
from collections.abc import Callable, Iterator
from functools import partial
from typing import Final

from intopy.emit import build
from intopy.languages.lua.codegen import (
    calls,
    charges,
    expressions,
    indexing,
    records,
    variables,
)
from intopy.languages.lua.codegen.context import Lowering
from intopy.languages.lua.codegen.operands import Operand
from intopy.languages.lua.codegen.remarks import attach
from intopy.languages.lua.syntax import nodes
from intopy.languages.lua.syntax.batches import ITEM_BATCH
from intopy.languages.lua.types.lattice import FLOAT, NIL, NUMBER, TABLE, Type

# CPython compares every keyword of a call with every other.
_MAX_KEYWORDS: Final = 128
_NEVER_NIL: Final = (nodes.String, nodes.Number, nodes.Boolean, nodes.Function)
_INERT: Final = (*_NEVER_NIL, nodes.Nil, nodes.Vararg)


def construct(lowering: Lowering, table: nodes.Table, hint: str) -> Operand:
    fields = table.fields
    notes = lowering.notes_among(table.start, fields, table.end)
    rest = None
    if fields and fields[-1].key is None and calls.is_open(lowering, fields[-1].value):
        fields, rest = fields[:-1], fields[-1].value
    operands: list[Operand] = []
    checked = _checked_at_once(lowering, table.fields)
    lowering.out.extend(operands, _parts(lowering, fields, checked, hint), _force)
    last: list[ast.expr] = []
    if rest is not None:
        many = lowering.out.after(operands, lambda: calls.spread_values(lowering, rest))
        operands.append(many.operand)
    _keep_order(lowering, table.fields, operands)
    if rest is not None:
        many.operand = operands.pop()
        last.append(calls.spread(lowering, many))
    items: list[ast.expr] = []
    entries: list[tuple[ast.expr, ast.expr]] = []
    is_pure = rest is None and all(operand.is_pure for operand in operands)
    remaining = iter(operands)
    # An error is placed at the first key that may be nil or NaN.
    line: int | None = None
    # The entries that are not simply a key and a value.
    special: dict[int, ast.expr] = {}
    for field in fields:
        operand = next(remaining)
        if field.key is None:
            items.append(lowering.lua(operand))
            continue
        entry = lowering.lua(operand), lowering.lua(next(remaining))
        if field in checked:
            special[len(entries)] = operand.node
        elif line is None and operand.type.may_be(NIL | FLOAT):
            is_pure, line = False, lowering.source.line_of(field.end - 1)
        if len(items) >= ITEM_BATCH and operand.type.may_be(NUMBER):
            pair = (build.starred(operand.node),) if field in checked else entry
            stored = ast.Constant(len(items) // ITEM_BATCH * ITEM_BATCH)
            special[len(entries)] = build.tuple_of((*pair, stored))
        entries.append(entry)
    node = _call(lowering, items + last, entries)
    if table not in lowering.habits.objects:
        records.as_record(lowering, node)
    for position, argument in special.items():
        node.args[position] = argument
    if notes:
        keyed = iter(
            node.args if _has_pairs(node, entries) else (v for _, v in entries)
        )
        listed = iter(items + last)
        parts = [next(listed if f.key is None else keyed) for f in table.fields]
        attach(node, parts, notes)
    return Operand(lowering.mark(node, line or table.line), Type(TABLE), TABLE, is_pure)


def _has_pairs(node: ast.Call, entries: list[tuple[ast.expr, ast.expr]]) -> bool:
    return bool(entries) and all(k.value is not entries[0][1] for k in node.keywords)


def _force(part: Callable[[], Operand]) -> Operand:
    return part()


def _checked_at_once(lowering: Lowering, fields: list[nodes.Field]) -> set[nodes.Field]:
    """The fields whose key may be nil or NaN, and so must stop a later effect."""
    checked: set[nodes.Field] = set()
    has_later_effects = False
    for field in reversed(fields):
        key = field.key
        if (
            has_later_effects
            and key is not None
            and not isinstance(key, _NEVER_NIL)
            and lowering.facts.type_of(key).may_be(NIL | FLOAT)
        ):
            checked.add(field)
        has_later_effects = has_later_effects or not all(
            part is None or isinstance(part, _INERT) or part in lowering.scopes.locals
            for part in (key, field.value)
        )
    return checked


def _parts(
    lowering: Lowering, fields: list[nodes.Field], checked: set[nodes.Field], hint: str
) -> Iterator[Callable[[], Operand]]:
    """What lowers each key and value. Each is called before the next is asked for."""
    lower = partial(expressions.value, lowering)
    saved: list[Operand] = []

    def value_first(key: nodes.Expression, value: nodes.Expression) -> Operand:
        saved.append(lowering.save(lower(value, hint)))
        return lower_key(key)

    def lower_key(key: nodes.Expression) -> Operand:
        return charges.key_in_place(lowering, lower(key))

    def whole_entry(field: nodes.Field, pair: list[Callable[[], Operand]]) -> Operand:
        key, value = map(lowering.lua, lowering.out.extend([], pair, _force))
        node = lowering.helper("entry", key, value)
        return Operand(lowering.mark(node, lowering.source.line_of(field.end - 1)))

    for field in fields:
        key, value = field.key, field.value
        if key is None:
            yield partial(lower, value, hint)
            continue
        pair: list[Callable[[], Operand]]
        if variables.may_change_in_place(lowering, key):
            pair = [partial(value_first, key, value), saved.pop]
        else:
            pair = [
                partial(lower_key, key),
                partial(lower, value, _name_at(lowering, key, hint)),
            ]
        if field in checked:
            pair = [partial(whole_entry, field, pair), expressions.nil]
        yield from pair


def _name_at(lowering: Lowering, key: nodes.Expression, hint: str) -> str:
    """A name for a function that is stored under this key."""
    if type(key) is nodes.String:
        return identifier_or(key.value, hint)
    if type(key) is nodes.Number and lowering.subject:
        spelling = lowering.source.text[key.start : key.end]
        return identifier_or(f"{lowering.subject}_{spelling}", hint)
    return hint


def identifier_or(text: str, default: str) -> str:
    name = text.strip("_")
    return name if name.isascii() and name.isidentifier() else default


def _keep_order(
    lowering: Lowering, fields: list[nodes.Field], operands: list[Operand]
) -> None:
    """Python takes items and keyed fields apart, so saves them where that shows."""
    moving = [index for index, operand in enumerate(operands) if not operand.is_stable]
    if len(moving) < 2:
        return
    is_keyed = [
        field.key is not None
        for field in fields
        for _ in range(1 + (field.key is not None))
    ]
    if len({is_keyed[index] for index in moving}) == 2 and not all(
        operands[index].is_pure for index in moving
    ):
        for index in moving[:-1]:
            operands[index] = lowering.save(operands[index])


def _call(
    lowering: Lowering, items: list[ast.expr], entries: list[tuple[ast.expr, ast.expr]]
) -> ast.Call:
    names = [indexing.field_name(lowering, key) for key, _ in entries]
    if None not in names and len(set(names)) == len(names) <= _MAX_KEYWORDS:
        named = [
            ast.keyword(name, value)
            for name, (_, value) in zip(names, entries, strict=True)
        ]
        return ast.Call(lowering.runtime("new_table"), items, named)
    node = lowering.helper("keyed_table", *map(build.tuple_of, entries))
    if items:
        node.keywords.append(ast.keyword("items", build.tuple_of(items)))
    return node
