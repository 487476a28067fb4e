"""Types that runs suggest, for values that come from outside the typed code.

The border checks each such value, so a wrong hint can only make a port raise.
"""

from __future__ import annotations

from intopy.languages.lua.inferred.structures import Shape, Signature, Use
from intopy.languages.lua.inferred.types import (
    ANY_TABLE,
    DYNAMIC,
    SCALAR,
    Type,
)
from intopy.languages.lua.porting.inference import functions
from intopy.languages.lua.porting.inference.walker import Walker
from intopy.languages.lua.porting.record.summaries import NOTHING, Seen
from intopy.languages.lua.types.lattice import BOOLEAN, NIL, TABLE


def seed(walker: Walker, signature: Signature) -> None:
    """Gives types to the parameters of functions that have unknown callers."""
    is_chunk = any(each.scope.parent is None for each in signature.functions)
    for position, parameter in enumerate([] if is_chunk else signature.parameters):
        if signature.is_method and not position:
            continue
        seen = NOTHING
        for function in signature.functions:
            for local in function.parameters[position : position + 1]:
                seen |= walker.record.variable(local)
        functions.pass_to(walker, parameter, _suggested(seen, parameter.passed.type))
    if signature.rest is not None:
        walker.flow(DYNAMIC, signature.rest)


def _suggested(seen: Seen, inferred: Type) -> Type:
    if not seen.kinds & ~NIL:
        return DYNAMIC
    scalars = seen.kinds & SCALAR | (BOOLEAN if seen.kinds & BOOLEAN else 0)
    is_object = inferred.instances and not inferred.shape
    if seen.kinds & ~SCALAR & ~(TABLE if is_object else 0):
        return DYNAMIC
    return Type(scalars)


def _covers(value: Type, seen: Seen) -> bool:
    kinds = value.kinds | NIL | (TABLE if value.may_be(ANY_TABLE) else 0)
    return not seen.kinds & ~kinds


def confirms(walker: Walker, shape: Shape) -> bool:
    """Whether runs put nothing in its tables that their types don't allow."""
    is_collection = Use.COLLECTION in shape.uses
    for constructor in shape.constructors:
        contents = constructor.span and walker.record.contents(constructor.span)
        if not contents:
            return False
        for name, seen in contents.fields.items():
            slot = shape.item if is_collection else shape.fields.get(name)
            if slot is None or shape.form == "list" or not _covers(slot.type, seen):
                return False
        if not _covers(shape.key.type, contents.keys):
            return False
        if not _covers(shape.item.type, contents.values):
            return False
    slots = [shape.item] if is_collection else shape.fields.values()
    return all(slot.type.present().kinds for slot in slots)
