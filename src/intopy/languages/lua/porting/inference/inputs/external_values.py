"""Values that come from code that inference can't see: Python's, or dynamic Lua.

Such code may give any value that an annotation admits, whatever the project's own give.
"""

from __future__ import annotations

from typing import Final

from intopy.languages.lua.inferred.structures import Reason, Shape, Signature
from intopy.languages.lua.inferred.types import Slot, Type
from intopy.languages.lua.porting.inference.analyses import defaults
from intopy.languages.lua.porting.inference.rules import functions
from intopy.languages.lua.porting.inference.walker import Walker
from intopy.languages.lua.types.lattice import (
    BOOLEAN,
    FALSE,
    FLOAT,
    FUNCTION,
    NUMBER,
    TRUE,
)

_TAKES_ANY_NUMBER: Final = Reason("it is passed `...`, and dynamic code may supply it")


def _from_python(declared: Type) -> Type:
    """An `int` has no bounds, and a `bool` may be either."""
    is_bool = declared.may_be(TRUE) or declared.present().kinds == FALSE
    return declared.unbounded()._replace(kinds=declared.kinds | BOOLEAN * is_bool)


def _from_lua(declared: Type) -> Type:
    """A `float` admits an integer too, which Lua would not treat as a float."""
    value = _from_python(declared)
    return value._replace(kinds=value.kinds | NUMBER * value.may_be(FLOAT))


def expose(walker: Walker, slot: Slot) -> None:
    """Dynamic code may read it, and store any value of its type."""
    walker.escape(slot.type)
    walker.flow(_from_lua(slot.type), slot)
    _admit_function(walker, slot.type)


def _admit_function(walker: Walker, value: Type) -> None:
    """One of Lua's may take more of a `...` than the project's own functions do."""
    if (signature := value.signature) and signature.cuts_varargs:
        walker.make_dynamic(signature, _TAKES_ANY_NUMBER)


def admit_arguments(walker: Walker, signature: Signature) -> None:
    """For one that is escaped or public."""
    widened = _from_lua if signature.is_escaped else _from_python
    seen: set[Shape] = set()
    for parameter in signature.parameters:
        functions.pass_to(walker, parameter, widened(parameter.passed.type))
        _admit_parts(walker, parameter.passed.type, seen)
        if signature.is_escaped:
            _admit_function(walker, parameter.passed.type)
    if (fewest := signature.fewest_arguments) and len(signature.functions) == 1:
        # They may leave out what the project's own callers happen to pass.
        first = max(
            defaults.first_replaced(signature.functions[0]), signature.is_method
        )
        signature.fewest_arguments = min(fewest, first)
    if signature.rest is not None:
        walker.flow(widened(signature.rest.type), signature.rest)
    if signature.is_public:
        for slot in signature.results:
            publish(walker, slot.type)


def _admit_parts(walker: Walker, value: Type, seen: set[Shape]) -> None:
    """Python makes the containers and the callbacks that it passes."""
    slots = [*value.signature.results] if value.signature else []
    if (shape := value.shape) and shape not in seen:
        seen.add(shape)
        # A list's keys and a set's values are never spelled.
        unspelled = {"list": shape.key, "set": shape.item}.get(shape.form)
        slots += (each for each in shape.contents() if each is not unspelled)
    for slot in slots:
        walker.flow(_from_python(slot.type), slot)
        if slot.type.shape:
            _admit_parts(walker, slot.type.only(~FUNCTION), seen)


def publish(walker: Walker, value: Type) -> None:
    """Python may call a function that it gets, alone or in a record."""
    shape = value.shape
    held = [it.type for it in shape.fields.values()] if shape else []
    for signature in filter(None, (it.signature for it in (value, *held))):
        walker.has_changed |= not signature.is_public
        signature.is_public = True
