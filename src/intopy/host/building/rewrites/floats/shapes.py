"""Where a type has floats, and whether a value may bring an integer there."""

from __future__ import annotations

from typing import Final

from mypy.maptype import map_instance_to_supertype
from mypy.types import (
    AnyType,
    CallableType,
    Instance,
    Overloaded,
    ProperType,
    TupleType,
    Type,
    TypedDictType,
    TypeVarType,
    UnpackType,
)

from intopy.host.building.inference import UNKNOWN, holds_anything, is_instance, members
from intopy.host.building.rewrites.editing import ANY

# Types may be recursive, and nobody writes deeper ones.
DEPTH: Final = 5
BUILTINS: Final = "_intopy_builtins"
_SPELLED: Final = {f"builtins.{it}" for it in ("int", "str", "list", "dict", "set")}


def is_float(kind: ProperType) -> bool:
    return is_instance(kind, "builtins.float")


def is_integer(kind: ProperType) -> bool:
    return isinstance(kind, Instance) and kind.type.has_base("builtins.int")


def is_number(kind: Type) -> bool:
    return all(is_float(it) or is_integer(it) for it in members(kind))


def _parts(kind: ProperType) -> list[Type]:
    if isinstance(kind, Instance):
        return list(kind.args)
    if isinstance(kind, TupleType | Overloaded):
        return list(kind.items)
    if isinstance(kind, TypedDictType):
        return list(kind.items.values())
    if isinstance(kind, CallableType) and not kind.is_type_obj():
        return [*kind.arg_types, kind.ret_type]
    return [kind.upper_bound] if isinstance(kind, TypeVarType) else []


def has_float(kind: Type, depth: int = DEPTH) -> bool:
    return depth > 0 and any(
        is_float(it) or any(has_float(part, depth - 1) for part in _parts(it))
        for it in members(kind)
    )


def is_shared(kind: Type, depth: int = DEPTH) -> bool:
    """Whether one who gets such a value can put numbers in, as with a list."""
    return depth > 0 and any(
        (
            any(is_shared(part, depth - 1) for part in it.items)
            if isinstance(it, TupleType)
            else not is_float(it) and has_float(it)
        )
        for it in members(kind)
    )


def has_both(kind: Type) -> bool:
    """Whether it is a union with `int` and `float`, which mypyc leaves boxed."""
    found = members(kind)
    return any(map(is_float, found)) and any(map(is_integer, found))


def is_always_mixed(kind: Type, depth: int = DEPTH) -> bool:
    """Whether it names integers beside floats, or has fields that are not followed."""
    if has_both(kind):
        return True
    return depth > 0 and any(
        isinstance(it, TypedDictType | TypeVarType)
        and has_float(it)
        or isinstance(it, TupleType)
        and it.partial_fallback.type.is_named_tuple
        or any(is_always_mixed(part, depth - 1) for part in _parts(it))
        for it in members(kind)
    )


def promotes(given: Type, wanted: Type, depth: int = DEPTH) -> bool:
    """Whether an integer may land where one of the two types has `float`."""
    return depth > 0 and any(
        _promotes(one, other, depth - 1)
        for one in members(given)
        for other in members(wanted)
    )


def _promotes(given: ProperType, wanted: ProperType, depth: int) -> bool:
    if holds_anything(given):
        return has_float(wanted)
    if isinstance(wanted, AnyType):
        return is_shared(given)
    if is_float(wanted):
        # An instance of a subclass would lose its class too.
        is_heir = isinstance(given, Instance) and wanted in given.type.bases
        return is_integer(given) or is_heir or isinstance(given, TypeVarType)
    if isinstance(given, CallableType | Overloaded):
        if not isinstance(given, CallableType) or not isinstance(wanted, CallableType):
            return has_float(given)
        if wanted.is_var_arg or given.is_var_arg:
            return has_float(given) or has_float(wanted)
    elif isinstance(given, Instance) and isinstance(wanted, Instance):
        is_structural = not given.type.has_base(wanted.type.fullname)
        if is_structural and wanted.type.is_protocol:
            return not has_float(given) and has_float(wanted)
    return any(promotes(one, other, depth) for one, other in inner_moves(given, wanted))


def inner_moves(given: ProperType, wanted: ProperType) -> list[tuple[Type, Type]]:
    """For the parts of a value, the types that they have and that they are taken as."""
    if isinstance(given, CallableType) and isinstance(wanted, CallableType):
        arguments = zip(wanted.arg_types, given.arg_types, strict=False)
        return [*arguments, (given.ret_type, wanted.ret_type)]
    if isinstance(given, TupleType) and isinstance(wanted, TupleType):
        return [*zip(given.items, wanted.items, strict=False)]
    if isinstance(given, TupleType):
        return [(item, part) for item in given.items for part in _parts(wanted)]
    if not (isinstance(given, Instance) and isinstance(wanted, Instance)):
        return []
    is_heir = given.type.has_base(wanted.type.fullname)
    parts = map_instance_to_supertype(given, wanted.type).args if is_heir else ()
    return [*zip(parts, wanted.args, strict=False)]


def _arguments_as(kind: Type, base: str) -> tuple[Type, ...]:
    match members(kind):
        case [Instance() as found]:
            for each in found.type.mro:
                if each.fullname == base:
                    return map_instance_to_supertype(found, each).args
    return ()


def item_type(kind: Type) -> Type:
    """What a loop over such a value gets."""
    match members(kind):
        case [TupleType() as found] if len(set(found.items)) == 1:
            return found.items[0]
    return (*_arguments_as(kind, "typing.Iterable"), UNKNOWN)[0]


def key_and_item(kind: Type) -> tuple[Type, ...]:
    """What a store to a subscript of such a value takes."""
    return _arguments_as(kind, "typing.Mapping") or (UNKNOWN, item_type(kind))


def spelled(kind: Type) -> str:
    """With `Any` for `float`, and for all that a module may have no name for."""
    match members(kind):
        case [Instance() as found] if found.type.fullname in _SPELLED:
            name, parts = found.type.name, list(found.args)
        case [TupleType() as found] if not found.partial_fallback.type.is_named_tuple:
            name, parts = "tuple", found.items
        case _:
            return ANY
    if any(isinstance(it, UnpackType) for it in parts):
        return ANY
    # The module may have a `list` of its own.
    name = f"{BUILTINS}.{name}"
    return f"{name}[{', '.join(map(spelled, parts))}]" if parts else name
