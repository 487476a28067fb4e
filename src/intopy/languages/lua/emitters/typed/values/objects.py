"""Classes as values, and the members of classes and instances."""

from __future__ import annotations

import ast

from intopy.emit import build
from intopy.languages.lua.emitters.typed import references
from intopy.languages.lua.emitters.typed.context import Spelling, Typed
from intopy.languages.lua.emitters.typed.conversions import as_seen
from intopy.languages.lua.emitters.typed.package import attribute_name
from intopy.languages.lua.inferred.types import CLASS, INSTANCE, NEVER, Type
from intopy.languages.lua.ir import linked
from intopy.languages.lua.ir import nodes as ir


def method_name(key: str) -> str:
    return linked.SPECIAL_METHODS.get(key) or attribute_name(key)


def field_type(emitter: Spelling, owner: Type, name: str) -> Type:
    cls = min(owner.instances | owner.classes, key=lambda each: each.span)
    return emitter.types.layouts.slot(cls, name).type


def read(emitter: Spelling, node: ir.Index) -> Typed | None:
    owner, name = emitter.types[node.table].only(INSTANCE | CLASS), node.key.constant
    if owner.is_never or not isinstance(name, str):
        return None
    code = emitter.given(node.table, owner)
    layouts = emitter.types.layouts
    if not all(
        cls.find_method(name) or name in layouts[cls].abstract
        for cls in owner.instances | owner.classes
    ):
        declared = layouts.bound.get(node) or field_type(emitter, owner, name)
        return as_seen(build.attribute(code, attribute_name(name)), declared)
    if owner.kinds == INSTANCE:
        # Lua gives the function, where Python would bind it.
        code = emitter.python("type", code)
    return Typed(build.attribute(code, method_name(name)), emitter.types[node], False)


def class_value(emitter: Spelling, node: linked.ClassValue) -> Typed:
    return Typed(references.reference(emitter, node.cls), emitter.types[node], False)


def class_of(emitter: Spelling, node: linked.ClassOf) -> Typed:
    if emitter.is_dynamic(node, node.operand):
        return unknown(emitter)
    code = emitter.python("type", emitter.used(node.operand, INSTANCE))
    return Typed(code, emitter.types[node], False)


def clone(emitter: Spelling, node: linked.Clone) -> Typed:
    code = emitter.python("copy.copy", emitter.used(node.operand, INSTANCE))
    return Typed(code, emitter.types[node], False)


def unknown(emitter: Spelling) -> Typed:
    """For code that no run reaches, and that has no exact form."""
    return Typed(emitter.support("unreachable"), NEVER)


def new_object(emitter: Spelling, node: linked.NewObject) -> Typed:
    if emitter.is_dynamic(node, node.operand):
        return unknown(emitter)
    owner = emitter.types[node.operand].truthy()
    cls = emitter.given(node.operand, owner)
    if any(each.find_initialiser() for each in owner.classes):
        blank = build.attribute(emitter.builtin("object"), "__new__")
        return Typed(build.call(blank, cls), emitter.types[node], False)
    fields = [
        ast.keyword(
            attribute_name(name), emitter.given(value, field_type(emitter, owner, name))
        )
        for name, value in zip(node.names, node.values, strict=True)
    ]
    code = ast.Call(cls, [], fields)
    layouts = emitter.types.layouts
    if all(layouts[each].literals == {tuple(node.names)} for each in owner.classes):
        # Python is slower to pass keywords.
        code = build.call(cls, *(each.value for each in fields))
    made = emitter.types[node]
    return Typed(code, made, len(owner.classes) == 1 and not made.arguments)
