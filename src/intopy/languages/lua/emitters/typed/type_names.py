"""Spelling types."""

from __future__ import annotations

import ast
from collections.abc import Callable, Hashable
from typing import Final, TypeAlias

from intopy.emit import build
from intopy.languages.lua.emitters.typed import references
from intopy.languages.lua.emitters.typed.context import Spelling
from intopy.languages.lua.emitters.typed.package import Definition
from intopy.languages.lua.inferred.control import Channel, Handle
from intopy.languages.lua.inferred.files import may_be_file
from intopy.languages.lua.inferred.structures import (
    Arguments,
    Shape,
    Signature,
    structures_in,
)
from intopy.languages.lua.inferred.types import (
    DYNAMIC,
    Slot,
    Type,
    Values,
    instance_of,
    values_of,
)
from intopy.languages.lua.ir.linked import Class
from intopy.languages.lua.types.lattice import (
    BOOLEAN,
    FALSE,
    FLOAT,
    INTEGER,
    NIL,
    NUMBER,
    STRING,
    TRUE,
)

_Naming: TypeAlias = Callable[[Spelling, Definition], ast.expr]
_SCALARS: Final = {TRUE: "bool", FLOAT: "float", INTEGER: "int", STRING: "str"}


def seen_by_mypy(declared: Type) -> Type:
    """What a slot's annotation allows. To mypy, `float` includes `int`."""
    kinds = declared.kinds
    if declared.is_dynamic or not kinds:
        return DYNAMIC
    if kinds & TRUE or kinds & FALSE and declared.is_only(NIL | FALSE):
        kinds |= BOOLEAN
    return declared._replace(kinds=kinds | (NUMBER if kinds & FLOAT else 0))


def key_of(declared: Type) -> Hashable:
    """Two types with the same key have the same annotation."""
    seen = seen_by_mypy(declared)
    return seen.kinds, *structures_in(seen), seen.instances, seen.classes


def annotation(
    emitter: Spelling, declared: Type, name: _Naming = references.annotation_name
) -> ast.expr:
    value = seen_by_mypy(declared)
    if value.is_dynamic:
        return emitter.runtime("Value")
    kinds = value.kinds & ~(INTEGER if value.kinds & FLOAT else 0)
    members: list[ast.expr]
    members = [emitter.builtin(text) for kind, text in _SCALARS.items() if kinds & kind]
    for cls in sorted(value.instances, key=lambda each: each.span):
        members.append(_of_class(emitter, cls, value.arguments, name))
    bases = [it for it in value.classes if value.classes.isdisjoint(it.ancestry[1:])]
    if bases:
        classes = [name(emitter, it) for it in sorted(bases, key=lambda it: it.span)]
        members.append(build.subscript(emitter.builtin("type"), build.union(classes)))
    if shape := value.shape:
        is_named = shape in emitter.package.names
        members.append(
            _of_class(emitter, shape, None, name)
            if is_named
            else of_shape(emitter, shape, name)
        )
    if signature := value.signature:
        members.append(_of_signature(emitter, signature, name))
    if may_be_file(value):
        members.append(emitter.imports.use("typing", "TextIO"))
    if kinds & BOOLEAN == FALSE:
        literal = emitter.imports.use("typing", "Literal")
        members.append(build.subscript(literal, ast.Constant(False)))
    return build.union(members + [ast.Constant(None)] * (kinds & NIL))


def _of_class(
    emitter: Spelling, cls: Class | Shape, arguments: Arguments | None, name: _Naming
) -> ast.expr:
    """A check at run time can't see a generic class's arguments."""
    code = name(emitter, cls)
    if cls not in emitter.types.type_parameters or name is references.reference:
        return code
    return with_arguments(emitter, code, cls, arguments)


def with_arguments(
    emitter: Spelling,
    code: ast.expr,
    cls: Class | Shape,
    arguments: Arguments | None = None,
) -> ast.expr:
    """A generic record is only ever used with its own variables."""
    parts = []
    for variable in emitter.types.type_parameters[cls]:
        slot = arguments.find().slots.get(variable, Slot()) if arguments else None
        parts.append(annotation(emitter, slot.type if slot else instance_of(variable)))
    return build.subscript(code, parts[0] if len(parts) == 1 else build.tuple_of(parts))


def at_run_time(emitter: Spelling, declared: Type) -> ast.expr:
    """A type as a value, for the border."""
    return annotation(emitter, declared, references.reference)


def of_shape(
    emitter: Spelling, shape: Shape, name: _Naming = references.annotation_name
) -> ast.expr:
    form = shape.form
    if form == "table":
        return emitter.runtime("Table")
    slots = {
        "list": [shape.item],
        "set": [shape.key],
        "dict": [shape.key, shape.item],
    }.get(form) or [shape.fields[key] for key in sorted(shape.fields)]
    parts = [annotation(emitter, slot.type, name) for slot in slots]
    listed = parts[0] if len(parts) == 1 else build.tuple_of(parts)
    return build.subscript(emitter.builtin(form), listed)


def _of_signature(emitter: Spelling, signature: Signature, name: _Naming) -> ast.expr:
    if signature.is_dynamic:
        return emitter.runtime("Function")
    if signature in emitter.package.names:
        return name(emitter, signature)
    if handles := emitter.types.control.handles_of(signature):
        return _of_handle(emitter, handles[0], name)
    listed = [
        annotation(emitter, it.declared.type, name) for it in signature.parameters
    ]
    parts = ast.List(listed, build.LOAD), returned_by(
        emitter, signature, signature.returns, name
    )
    callable_ = emitter.imports.use("collections.abc", "Callable")
    return build.subscript(callable_, build.tuple_of(parts))


def _of_handle(emitter: Spelling, handle: Handle, name: _Naming) -> ast.expr:
    if not handle.is_stepped:
        row = _of_row(emitter, emitter.types.control.channel_behind(handle), name)
        return build.subscript(emitter.imports.use("collections.abc", "Iterator"), row)
    signature = handle.signature.find()
    sent = values_of(*(each.declared.type for each in signature.parameters))
    parts = [of_results(emitter, each, name) for each in (sent, signature.returns)]
    return build.subscript(emitter.ported("Coroutine"), build.tuple_of(parts))


def _of_row(emitter: Spelling, channel: Channel, name: _Naming) -> ast.expr:
    return of_results(emitter, values_of(*(it.type for it in channel.yielded)), name)


def returned_by(
    emitter: Spelling,
    signature: Signature,
    results: Values,
    name: _Naming = references.annotation_name,
) -> ast.expr:
    """The annotation of a function with these results, which may be a generator."""
    channel = emitter.types.control.channel_of(signature)
    if channel is None:
        return of_results(emitter, results, name)
    row = _of_row(emitter, channel, name)
    results = values_of() if results.is_never else results
    if results.length == 0 and not channel.is_stepped:
        return build.subscript(emitter.imports.use("collections.abc", "Iterator"), row)
    sent: ast.expr = emitter.builtin("object")
    if channel.is_received:
        sent = annotation(emitter, channel.sent.type, name)
    parts = build.tuple_of([row, sent, of_results(emitter, results, name)])
    return build.subscript(emitter.imports.use("collections.abc", "Generator"), parts)


def of_results(
    emitter: Spelling, results: Values, name: _Naming = references.annotation_name
) -> ast.expr:
    if results.is_never:
        return emitter.imports.use("typing", "NoReturn")
    if results.rest is not None and results.rest.is_dynamic:
        return emitter.runtime("Results")
    if results.rest is not None:
        items = [annotation(emitter, results.rest, name), ast.Constant(...)]
        return build.subscript(emitter.builtin("tuple"), build.tuple_of(items))
    parts = [annotation(emitter, each, name) for each in results.items]
    if len(parts) < 2:
        return parts[0] if parts else ast.Constant(None)
    return build.subscript(emitter.builtin("tuple"), build.tuple_of(parts))


def classes_of(emitter: Spelling, value: Type) -> ast.expr | None:
    """For `isinstance`, if Python has classes for just the values of a type."""
    kinds, shape = value.kinds, value.shape
    if value.is_dynamic or value.classes or value.function or kinds & (NIL | BOOLEAN):
        return None
    names = ["int"] * bool(kinds & NUMBER) + ["float"] * bool(kinds & FLOAT)
    classes: list[ast.expr] = [
        *map(emitter.builtin, names + ["str"] * bool(kinds & STRING))
    ]
    for cls in sorted(value.instances, key=lambda each: each.span):
        classes.append(references.reference(emitter, cls))
    if shape is not None and shape.is_class:
        classes.append(references.reference(emitter, shape))
    elif shape is not None:
        is_table = shape.form == "table"
        classes.append(
            emitter.runtime("Table") if is_table else emitter.builtin(shape.form)
        )
    return build.union(classes) if len(classes) == 1 else build.tuple_of(classes)
