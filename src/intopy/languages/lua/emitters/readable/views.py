"""Guarding a variable once, rather than at each use.

A view is what `fields(value)` gives: Python can index it whatever the value is. A
variable that is only indexed holds its view, and one with other uses too may have a
second name for it.
"""

from __future__ import annotations

import ast
from typing import Final

from intopy.emit import build
from intopy.languages.lua.emitters.plain.context import Storage
from intopy.languages.lua.emitters.plain.native import present
from intopy.languages.lua.emitters.readable.context import Annotating
from intopy.languages.lua.emitters.readable.statics import static_for
from intopy.languages.lua.ir import nodes as ir
from intopy.languages.lua.ir.forms import Form
from intopy.languages.lua.types.lattice import ANY_KIND, NIL, STRING, TABLE

_INDEXINGS_FOR_A_SECOND_NAME: Final = 3
_UNGUARDED: Final = (ANY_KIND, NIL | TABLE)


def wants_view(local: ir.Local) -> bool:
    """Whether it should hold its view, as it is used for nothing else."""
    variable = local.variable
    # Guarding it then takes no line of its own.
    is_read_often = bool(variable.captured_by) and variable.initializer is not None
    return (
        (variable.indexings >= (1 if is_read_often else 2) or local.indexings > 1)
        and variable.reads == variable.indexings + variable.method_calls
        and not (variable.name == "self" and variable.method_calls)
        and not variable.is_assigned
        and variable.binding.attribute != "close"
        and static_for(local.type) in _UNGUARDED
        and not local.is_cell
    )


def record_to_guard(emitter: Annotating, local: ir.Local) -> Form | None:
    """The same for a record that may be nil, whose view is `present(value)`."""
    variable, form = local.variable, emitter.chunk.forms.get(local.type.kinds ^ NIL)
    is_wanted = 1 < variable.indexings == variable.reads and not (
        variable.is_assigned or variable.captured_by or emitter.frame.function.is_deep
    )
    return form if is_wanted and form and form.container == "record" else None


def wants_callee(local: ir.Local) -> bool:
    """Whether it should hold `callee(value)`, as it is only ever called."""
    variable = local.variable
    return (
        0 < variable.reads == local.calls
        and not variable.is_assigned
        and variable.binding.attribute != "close"
    )


def guard_once(emitter: Annotating, local: ir.Local) -> None:
    """Follows the binding of a parameter, a loop's variable or an unpacked one."""
    variable, function = local.variable, emitter.frame.function
    storage = emitter.storage[variable]
    if not storage.static & NIL:
        return
    if form := record_to_guard(emitter, local):
        view = present(emitter, form, build.name(storage.name))
        emitter.emit(build.assign(storage.name, view))
        storage.static = form.kind
    # mypy carries only a parameter's narrowed type into the functions that capture it.
    elif (
        wants_view(local)
        and storage.static == ANY_KIND
        and (not variable.captured_by or local in function.parameters)
        and not function.is_deep
    ):
        view = emitter.helper("fields", build.name(storage.name))
        emitter.emit(build.assign(storage.name, view))
        storage.is_view, storage.static = True, TABLE
    else:
        add_second_name(emitter, local)


def add_second_name(
    emitter: Annotating, local: ir.Local, assignment: ir.Assign | None = None
) -> None:
    """If it is often indexed from here on: its declaration, or its last assignment."""
    variable = local.variable
    storage, is_self = emitter.storage[variable], variable.name == "self"
    least = 2 - bool(variable.method_calls) if is_self else _INDEXINGS_FOR_A_SECOND_NAME
    if (
        (assignment or local).indexings >= least
        and storage.static in _UNGUARDED
        and not local.type.is_only(STRING)
        and not storage.is_view
        and not (assignment and _is_narrowed_by(storage, assignment))
        and not local.is_fresh
        and (not local.is_exposed or (_is_module(emitter) and not assignment))
    ):
        frame = emitter.frame
        hint = "this" if is_self else f"{storage.name.rstrip('_')}_fields"
        name = storage.view_name = frame.names.fresh(hint)
        frame.storages[name] = Storage(name, TABLE)
        view = emitter.helper("fields", build.name(storage.name))
        emitter.emit(build.assign(name, view))


def _is_module(emitter: Annotating) -> bool:
    return emitter.chunk.is_module and emitter.frame.function is emitter.chunk.main


def _is_narrowed_by(storage: Storage, assignment: ir.Assign) -> bool:
    """Whether mypy sees a table in it from this assignment on."""
    return (
        storage.static == NIL | TABLE
        and assignment.value.type.is_only(TABLE)
        and not assignment.local.variable.captured_by
    )


def held_view(emitter: Annotating, node: ir.Expression) -> ast.expr | None:
    """The name of a variable's view, if it has one."""
    if type(node) is not ir.Read:
        return None
    storage = emitter.storage[node.local.variable]
    name = storage.name if storage.is_view else storage.view_name
    return None if name is None else build.name(name)


def indexed(emitter: Annotating, node: ir.Expression) -> ast.expr:
    """A value or its view, for a helper that takes either."""
    return held_view(emitter, node) or emitter.value(node)


def is_guarded(emitter: Annotating, node: ir.Expression) -> bool:
    """Whether mypy sees a table in what `indexed` gives."""
    return held_view(emitter, node) is not None or emitter.static_of(node) == TABLE


def view_of(emitter: Annotating, node: ir.Expression) -> ast.expr:
    """A value as something that Python can index."""
    code = indexed(emitter, node)
    if is_guarded(emitter, node):
        return code
    if node.type.is_only(TABLE):
        return emitter.narrowed("fields", node, code, TABLE)
    return emitter.helper("fields", code)
