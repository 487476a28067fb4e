"""Gives one class to records that have the same fields, of the same types."""

from __future__ import annotations

from collections.abc import Hashable

from intopy.languages.lua.inferred.structures import Shape, names_in, structures_in
from intopy.languages.lua.inferred.types import Type
from intopy.languages.lua.inferred.typing import Typing
from intopy.languages.lua.types.lattice import FLOAT, NUMBER


def share_classes(typing: Typing) -> None:
    """It comes last, so that what is known of one record never spreads to another."""
    is_settled = False
    while not is_settled:
        is_settled, first = True, dict[Hashable, Shape]()
        for shape in typing.shapes.values():
            is_plain = shape.form == "record" and shape not in typing.type_parameters
            if is_plain and not shape.merged_into and len(shape.fields) > 1:
                kept = first.setdefault(_definition(shape), shape)
                if kept is not shape:
                    _merge(kept, shape)
                    is_settled = False


def _definition(shape: Shape) -> Hashable:
    fields = tuple((key, _spelling(it.type)) for key, it in shape.fields.items())
    modules = frozenset(shape.constructors.values())
    return fields, modules, frozenset(map(names_in, shape.constructors))


def _spelling(value: Type) -> Hashable:
    kinds = value.kinds | (NUMBER if value.may_be(FLOAT) else 0)
    return kinds, *structures_in(value), value.instances, value.classes


def _merge(kept: Shape, other: Shape) -> None:
    other.merged_into = kept
    kept.constructors |= other.constructors
    kept.uses |= other.uses
    if kept.name != other.name:
        # Neither name suits both, so it gets one from its fields.
        kept.name = ""
    for key, slot in kept.fields.items():
        kinds = slot.type.kinds | other.fields[key].type.kinds
        slot.type = slot.type.unbounded()._replace(kinds=kinds)
