"""What the rules of `emit.idioms` are told about a module's code."""

from __future__ import annotations

import ast
from typing import Final

from intopy.emit.idioms.context import Facts, Kind
from intopy.languages.lua.emitters.typed.context import BORDER, Spelling
from intopy.languages.lua.emitters.typed.package import attribute_name
from intopy.languages.lua.inferred.structures import Use
from intopy.languages.lua.inferred.types import INSTANCE, Type
from intopy.languages.lua.types.lattice import FUNCTION, INTEGER, NUMBER, STRING, TABLE

_PURE: Final = (
    "item",
    "narrow",
    "offset",
    "present",
    "true_value",
    "truncate",
    "whole",
    "wrap",
)


def facts_of(emitter: Spelling) -> Facts:
    types = emitter.code_types

    def kind_of(code: ast.AST) -> Kind | None:
        if type(code) is ast.Constant and type(code.value) is int:
            return "integer"
        return _kind(types[code]) if code in types else None

    origins = emitter.imports.origins.items()
    classes = emitter.package.program.classes
    attributes = {attribute_name(name) for cls in classes for name in cls.attributes}
    return Facts(
        lambda name: emitter.python(name).func,
        kind_of,
        {
            own
            for own, (at, name) in origins
            if at == "math" or at == BORDER and name in _PURE
        },
        {*emitter.chunk.source_names, *emitter.own, *emitter.imports.origins},
        emitter.imports.generated,
        attributes,
        emitter.own,
    )


def _kind(value: Type) -> Kind | None:
    form = value.shape and value.shape.form
    has_default = value.shape is not None and Use.DEFAULTED in value.shape.uses
    if value.is_dynamic or value.is_never or form == "table" or has_default:
        return "dynamic"
    if value.may_be(INSTANCE | FUNCTION):
        return "object" if value.may_be(INSTANCE) else "function"
    if value.present().kinds == TABLE:
        return "list" if form == "list" else "dict" if form == "dict" else None
    if value.is_only(NUMBER):
        return "integer" if value.kinds == INTEGER else "number"
    return "text" if value.kinds == STRING else None
