"""Chooses each shape's form from its uses, and works out the types of its contents."""

from __future__ import annotations

import keyword
from collections.abc import Iterable, Mapping
from functools import reduce
from typing import Final

from intopy.emit.names import record_name
from intopy.languages.lua.ir import nodes as ir
from intopy.languages.lua.ir.forms import FIRST_FORM, Container, Form
from intopy.languages.lua.ir.walking import operands, subexpressions
from intopy.languages.lua.passes.native_tables import library
from intopy.languages.lua.passes.native_tables.survey import Survey
from intopy.languages.lua.passes.native_tables.uses import (
    Place,
    Uses,
    is_nil,
    shape_of,
)
from intopy.languages.lua.types.lattice import (
    FUNCTION,
    NEVER,
    NIL,
    TABLE,
    USERDATA,
    Type,
)
from intopy.languages.lua.types.operations import join, restrict

Forms = Mapping[object, Form]

# Each form widens the integers that hold kinds.
_MAX_FORMS: Final = 200
# An annotation spells out nested lists and dicts, which must also end somewhere.
_MAX_NESTING: Final = 5
_MAX_ATTRIBUTES: Final = 28
# A record stores None for each field that its constructor omits, and a table does not.
_MAX_OMITTED: Final = 5
# In a class's body, an attribute would hide the type of the same name.
_TYPE_NAMES: Final = frozenset(
    ["Boolean", "Function", "Record", "Table", "Value"]
    + ["dict", "float", "int", "list", "self", "str"]
)
# Functions of these modules run none of the program's code, unless they are given some.
_SELF_CONTAINED: Final = ("math.", "string.", "utf8.", "tostring", "tonumber", "type")


def choose_forms(survey: Survey, taken: set[str], is_optimised: bool) -> Forms:
    containers: dict[object, Container] = {}
    for shape, uses in survey.uses.items():
        container = _container_for(uses)
        if container and not (is_optimised and _is_slower(survey, uses, container)):
            containers[shape] = container
    if not containers:
        return {}
    contents = {
        shape: _inner_shapes(uses, containers.get(shape))
        for shape, uses in survey.uses.items()
    }
    refused = [shape for shape in contents if shape not in containers]
    refused += [*containers][_MAX_FORMS:]
    for shape, places in contents.items():
        refused += [each for place in places if len(place) > 1 for each in place]
        refused += [shape] * _nests_too_deeply(shape, containers, contents)
    # What a table holds is a table too.
    for shape in refused:
        containers.pop(shape, None)
        refused += [each for place in contents.pop(shape, ()) for each in place]
    forms = {
        shape: Form(container, FIRST_FORM << number)
        for number, (shape, container) in enumerate(containers.items())
    }
    taken = taken | _TYPE_NAMES | {"AssertionError", *keyword.kwlist}
    taken.update(key for it in forms for key in survey.uses[it].places if key)
    for shape, form in forms.items():
        _describe(form, survey.uses[shape], forms, taken)
    return forms


def retyped(proven: Type, forms: Forms) -> Type:
    form = forms.get(shape_of(proven))
    return proven if form is None else Type(proven.kinds & NIL | form.kind)


def attribute_for(name: str) -> str:
    stem = name.rstrip("_")
    return f"{name}_" if keyword.iskeyword(stem) or stem in _TYPE_NAMES else name


def _container_for(uses: Uses) -> Container | None:
    if not uses.constructors:
        return None
    if "record" in uses.containers and _is_record(uses):
        return "record"
    item = _joined(uses.places.values(), {})
    if not item.kinds & ~NIL:
        return None
    if "list" in uses.containers:
        is_list = all(_keeps_order(store, uses) for store in uses.stores)
        is_list &= all(library.suits(call, item.kinds & ~NIL) for call in uses.calls)
        return "list" if is_list else None
    # One that has only names, but is no record, is probably a namespace.
    return "dict" if "dict" in uses.containers and None in uses.places else None


def _is_record(uses: Uses) -> bool:
    return (
        any(each.fields for each in uses.constructors)
        and len(uses.places) <= _MAX_ATTRIBUTES
        and all(
            name and name.isascii() and name.isidentifier() and name[:2] != "__"
            for name in uses.places
        )
        and all(
            len(uses.places) - len(each.fields) <= _MAX_OMITTED
            for each in uses.constructors
        )
        and all(place.stored for place in uses.places.values())
    )


def _keeps_order(store: ir.Store, uses: Uses) -> bool:
    """Whether a store can't leave a gap."""
    if store.position == "last":
        is_inline = type(store.key) is ir.Length
        return is_inline and is_nil(store.value) and not store.table.type.may_be(NIL)
    if store.position == "next":
        if is_append(store, uses):
            return True
        return not uses.shrinks and not store.value.type.may_be(NIL)
    return store.position != "anywhere" and not store.value.type.may_be(NIL)


def is_append(store: ir.Store, uses: Uses) -> bool:
    """Whether the list can't change its length between `#t + 1` and the store."""
    if store.position == "filling":
        return True
    if type(store.key) is ir.Temporary or store.table.type.may_be(NIL):
        return False
    parts = subexpressions([store.value])
    if uses.changes_in_main or uses.changes_in_maker:
        return not any(part in uses.calls for part in parts)
    return not any(map(_may_run_code, parts))


def _may_run_code(node: ir.Expression) -> bool:
    """Whether the operation itself may call a function of the program."""
    if type(node) is ir.Call:
        member = node.member
        if member is None or not member.name.startswith(_SELF_CONTAINED):
            return True
        return any(
            each.type.may_be(TABLE | USERDATA | FUNCTION) for each in node.arguments
        )
    if type(node) is ir.Index:
        return shape_of(node.table.type) is None
    if type(node) is ir.Length and shape_of(node.operand.type) is not None:
        return False
    if isinstance(node, (ir.NewTable, ir.First, ir.Choice, ir.Conditional, ir.Truth)):
        return False
    return node.effect == ir.EFFECTFUL and any(
        each.type.may_be(TABLE | USERDATA) for each in operands(node)
    )


def _is_slower(survey: Survey, uses: Uses, container: Container) -> bool:
    """A table knows its length, and so is quicker to find that an item is there."""
    return container == "list" and any(
        read.type.may_be(NIL) and not survey.is_expected(read)
        for read in uses.frequent_reads
    )


def _inner_shapes(uses: Uses, container: Container | None) -> list[set[object]]:
    """Those in each place, with None for any value that has no shape."""
    found = [
        {shape_of(it.type) for it in place.stored if not is_nil(it)}
        | {*map(shape_of, place.taken)}
        for place in uses.places.values()
    ]
    return [set().union(*found)] if container == "dict" else found


def _nests_too_deeply(
    shape: object,
    containers: Mapping[object, Container],
    contents: Mapping[object, list[set[object]]],
) -> bool:
    for _ in range(_MAX_NESTING):
        if containers.get(shape, "record") == "record":
            return False
        shape = next((each for place in contents[shape] for each in place), None)
    return True


def _joined(places: Iterable[Place], forms: Forms) -> Type:
    stored = (retyped(each.type, forms) for place in places for each in place.stored)
    return reduce(join, stored, NEVER)


def _describe(form: Form, uses: Uses, forms: Forms, taken: set[str]) -> None:
    if form.container != "record":
        form.item = restrict(_joined(uses.places.values(), forms), ~NIL)
        return
    listed = [name for each in uses.constructors for name in each.shape or ()]
    names = [*dict.fromkeys([*listed, *filter(None, uses.places)])]
    optional = {it for it in names if listed.count(it) < len(uses.constructors)}
    # Attributes that have a default come last.
    for name in sorted(names, key=optional.__contains__):
        proven = _joined([uses.places[name]], forms)
        is_optional = name in optional
        form.attributes[attribute_for(name)] = (
            join(proven, Type(NIL)) if is_optional else proven
        )
    form.optional = {*map(attribute_for, optional)}
    form.assigned = {attribute_for(str(each.key.constant)) for each in uses.stores}
    hints = (name for name, _ in uses.names.most_common() if len(name) > 2)
    name = stem = record_name(next(hints, ""), uses.givers, names, taken)
    number = 1
    while name in taken:
        number += 1
        name = f"{stem}{number}"
    taken.add(name)
    form.name = name
