"""The types that LuaLS and LDoc comments give parameters."""

from __future__ import annotations

from typing import Final

from intopy.languages.lua.annotations import Annotations, kinds_of, terms
from intopy.languages.lua.inferred.structures import Shape, Use
from intopy.languages.lua.inferred.types import (
    A_LENGTH,
    DYNAMIC,
    NEVER,
    SCALAR,
    Slot,
    Type,
    instance_of,
)
from intopy.languages.lua.ir import linked
from intopy.languages.lua.ir import nodes as ir
from intopy.languages.lua.ir.building import temporary
from intopy.languages.lua.porting.inference.walker import Walker
from intopy.languages.lua.types.lattice import ANY, NIL, TABLE

# An annotation's own name says more of a table than any variable's does.
_NAME_RANK: Final = 9


def annotated(walker: Walker, function: ir.Function, local: ir.Local) -> Type:
    """`NEVER` unless a comment gives it a type with a plain form."""
    module = walker.modules_of.get(function)
    notes = walker.annotations.get(module.file) if module else None
    if module is None or notes is None:
        return NEVER
    if local not in walker.annotated:
        walker.annotated[local] = NEVER
        for signature in notes.functions.values():
            for binding, entry in signature.parameters.items():
                if binding.start == local.variable.binding.start:
                    found = _type_of(walker, entry.term, module)
                    walker.annotated[local] = NEVER if found.is_dynamic else found
    return walker.annotated[local]


def _type_of(walker: Walker, term: terms.Term, module: linked.Module) -> Type:
    match term:
        case terms.Union():
            found = NEVER
            for each in term.members:
                found = walker.join(found, _type_of(walker, each, module))
            return found
        case terms.Array():
            key, item = A_LENGTH._replace(low=1), _type_of(walker, term.item, module)
            return _collection(walker, Use.SEQUENCE, key, item)
        case terms.Map():
            key, item = (_type_of(walker, it, module) for it in (term.key, term.value))
            return _collection(walker, Use.SPARSE, key, item)
        case terms.Record():
            fields = {
                str(key.value) if type(key) is terms.Constant else "": value
                for key, value in term.fields
            }
            return _record(walker, "", fields, module)
        case terms.Named():
            if term.name not in walker.annotated:
                # An alias may mention itself.
                walker.annotated[term.name] = DYNAMIC
                walker.annotated[term.name] = _named(walker, term)
            return walker.annotated[term.name]
    kinds = kinds_of(term, {})
    return DYNAMIC if kinds & ~SCALAR else Type(kinds)


def _named(walker: Walker, term: terms.Named) -> Type:
    classes = [cls for cls in walker.program.classes if cls.name == term.name]
    if classes:
        return instance_of(classes[0]) if len(classes) == 1 else DYNAMIC
    for file, module in walker.program.modules.items():
        notes = walker.annotations.get(file) or Annotations()
        if alias := notes.aliases.get(term.name):
            return _type_of(walker, alias.term, module)
        if declared := notes.classes.get(term.name):
            # One that describes a table of the code's may have a metatable.
            tables = (*notes.locals.values(), *notes.fields.values())
            if (
                declared.parents
                or declared.indexers
                or term in (it.term for it in tables)
            ):
                break
            fields = {name: entry.term for name, entry in declared.fields.items()}
            return _record(walker, term.name, fields, module)
    return DYNAMIC


def _collection(walker: Walker, use: Use, key: Type, item: Type) -> Type:
    shape = Shape({}, Use.COLLECTION | use, {}, Slot(key), Slot(item.present()))
    walker.typing.shapes[temporary("annotation")] = shape
    return Type(TABLE, table=shape)


def _record(
    walker: Walker,
    name: str,
    fields: dict[str, terms.Term],
    module: linked.Module,
) -> Type:
    """It is as if a constructor gave each field that may not be nil."""
    if not fields or not all(it.isidentifier() and it[:2] != "__" for it in fields):
        return DYNAMIC
    constructor = ir.NewTable(ANY, ir.PURE, [], ir.Site(0), ())
    shape = walker.typing.shapes[constructor] = Shape({constructor: module})
    made = Type(TABLE, table=shape)
    if name:
        shape.suggest_name(name.rpartition(".")[2], _NAME_RANK)
        walker.annotated[name] = made
    types = {key: _type_of(walker, it, module) for key, it in fields.items()}
    shape.fields = {key: Slot(value) for key, value in types.items()}
    constructor.shape = tuple(it for it in types if not types[it].may_be(NIL))
    return made
