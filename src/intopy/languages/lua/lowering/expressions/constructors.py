"""Table constructors, in Lua's order of evaluating and storing their fields."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial
from typing import Final, TypeAlias

from intopy.languages.lua.ir import nodes as ir
from intopy.languages.lua.ir.building import A_TABLE, effect_of
from intopy.languages.lua.lowering import charges, value_lists
from intopy.languages.lua.lowering.context import Lowering
from intopy.languages.lua.lowering.conventions import is_open
from intopy.languages.lua.lowering.naming import identifier_or
from intopy.languages.lua.lowering.operands import may_change_in_place
from intopy.languages.lua.syntax import nodes
from intopy.languages.lua.syntax.batches import ITEM_BATCH
from intopy.languages.lua.types.lattice import ANY, FLOAT, NIL, NUMBER

_NEVER_NIL: Final = (nodes.String, nodes.Number, nodes.Boolean, nodes.Function)
_INERT: Final = (*_NEVER_NIL, nodes.Nil, nodes.Vararg)

# Lowers one key or value.
_Part: TypeAlias = Callable[[], ir.Expression]


def construct(lowering: Lowering, table: nodes.Table, hint: str) -> ir.NewTable:
    comments = lowering.comments_among(table.start, table.fields, table.end)
    checked = _checked_at_once(lowering, table.fields)
    parts = iter(_operands(lowering, table.fields, checked, hint))
    proven = lowering.facts.expressions.get(table, A_TABLE)
    node = ir.NewTable(proven, ir.PURE, [], ir.Site(table.line), None)
    item_count, may_fail = 0, False
    for source in table.fields:
        first = next(parts)
        if source.key is None:
            field = ir.Field(None, first, True)
            item_count += 1
        elif source in checked:
            field = ir.Field(None, first, False)
        else:
            field = ir.Field(first, next(parts), False)
            if not may_fail and first.type.may_be(NIL | FLOAT):
                # An error is placed at the first key that may be nil or NaN.
                may_fail, node.site = True, _site_of(lowering, source)
        if not field.is_item and first.type.may_be(NUMBER):
            field.stored_items = item_count // ITEM_BATCH * ITEM_BATCH
        is_spread = type(first) is ir.Spread
        if may_fail or is_spread or effect_of(first, field.value) == ir.EFFECTFUL:
            node.effect = ir.EFFECTFUL
        node.fields.append(field)
    node.shape = _shape_of(node.fields)
    node.is_object, node.comments = table in lowering.usage.objects, comments or None
    return node


def _site_of(lowering: Lowering, field: nodes.Field) -> ir.Site:
    return ir.Site(lowering.source.line_of(field.end - 1))


def _shape_of(fields: list[ir.Field]) -> tuple[str, ...] | None:
    names: list[str] = []
    for field in fields:
        if field.key is None or not isinstance(name := field.key.constant, str):
            return None
        names.append(name)
    return tuple(names) if len(set(names)) == len(names) else None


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


def _operands(
    lowering: Lowering, fields: list[nodes.Field], checked: set[nodes.Field], hint: str
) -> list[ir.Expression]:
    """One for each item or checked field, and two for any other field."""
    is_fixed = not (
        fields and fields[-1].key is None and is_open(lowering.facts, fields[-1].value)
    )
    parts = _parts(lowering, fields if is_fixed else fields[:-1], checked, hint)
    operands = lowering.out.extend([], parts, _force)
    rest = None
    if not is_fixed:
        lower_rest = partial(value_lists.copied_values, lowering, fields[-1].value)
        rest = lowering.out.after(operands, lower_rest)
        operands.append(rest.value)
    moving = [index for index, each in enumerate(operands) if not each.is_stable]
    if len(moving) > 1 and effect_of(*operands) == ir.EFFECTFUL:
        is_item = [
            field.key is None
            for field in fields
            for _ in range(1 if field.key is None or field in checked else 2)
        ]
        # A `NewTable` takes items and other fields apart, which must not show.
        if len({is_item[index] for index in moving}) == 2:
            for index in moving[:-1]:
                operands[index] = lowering.save(operands[index])
    if rest is not None:
        operands[-1] = value_lists.spread(rest._replace(value=operands[-1]))
    return operands


def _force(part: _Part) -> ir.Expression:
    return part()


def _parts(
    lowering: Lowering, fields: list[nodes.Field], checked: set[nodes.Field], hint: str
) -> Iterator[_Part]:
    """Each is called before the next is asked for."""
    saved: list[ir.Expression] = []

    def value_first(key: nodes.Expression, value: nodes.Expression) -> ir.Expression:
        saved.append(lowering.save(lowering.value(value, hint)))
        return lower_key(key)

    def lower_key(key: nodes.Expression) -> ir.Expression:
        return charges.key_in_place(lowering, lowering.value(key))

    def whole_field(field: nodes.Field, pair: list[_Part]) -> ir.Expression:
        key, value = lowering.out.extend([], pair, _force)
        return ir.CheckedField(ANY, ir.EFFECTFUL, key, value, _site_of(lowering, field))

    for field in fields:
        key, value = field.key, field.value
        if key is None:
            yield partial(lowering.value, value, hint)
            continue
        pair: list[_Part]
        if may_change_in_place(lowering, key):
            pair = [partial(value_first, key, value), saved.pop]
        else:
            name = _name_at(lowering, key, hint)
            pair = [partial(lower_key, key), partial(lowering.value, value, name)]
        yield from [partial(whole_field, field, pair)] if field in checked else pair


def _name_at(lowering: Lowering, key: nodes.Expression, hint: str) -> str:
    """A name for a function that is stored under this key."""
    if type(key) is nodes.String:
        return identifier_or(key.value, hint)
    if type(key) is nodes.Number and lowering.subject:
        spelling = lowering.source.text[key.start : key.end]
        return identifier_or(f"{lowering.subject}_{spelling}", hint)
    return hint
