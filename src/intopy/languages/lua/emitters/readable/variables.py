"""Declaring and assigning variables, with the annotations that mypy needs."""

from __future__ import annotations

import ast
from dataclasses import replace
from typing import Final

from intopy.emit import build
from intopy.languages.lua.emitters.plain import variables as plain
from intopy.languages.lua.emitters.plain.context import Storage
from intopy.languages.lua.emitters.plain.native import present
from intopy.languages.lua.emitters.readable import native, standard, strings, views
from intopy.languages.lua.emitters.readable.context import Annotating
from intopy.languages.lua.emitters.readable.statics import (
    NARROWERS,
    boxed,
    fits,
    has_python_truth,
    is_shown,
    static_for,
)
from intopy.languages.lua.ir import nodes as ir
from intopy.languages.lua.ir.building import temporary
from intopy.languages.lua.ir.forms import FORMS
from intopy.languages.lua.types.lattice import (
    ANY_KIND,
    FLOAT,
    FUNCTION,
    NIL,
    NUMBER,
    TABLE,
)

_LOOK_UPS: Final = (ast.Call, ast.Attribute, ast.Subscript)


def save(emitter: Annotating, statement: ir.Save) -> None:
    held, code = statement.temporary, emitter.value(statement.value)
    is_first = statement.is_merged and held not in emitter.temporaries
    static = ANY_KIND if statement.is_merged else emitter.static_of(statement.value)
    if held.type.kinds & FORMS:
        static, is_first = held.type.kinds, held not in emitter.temporaries
        code = emitter.coerce(statement.value, code, static)
        is_first &= not _is_evident(static, code, static)
    annotation = emitter.annotation(static) if is_first else None
    emitter.emit(build.assign(emitter.name_temporary(held, static), code, annotation))


def declare(emitter: Annotating, statement: ir.Declare) -> None:
    local, value = statement.local, statement.value
    if local.is_definition:
        return plain.declare(
            emitter, statement, emitter.values([value] if value else [])
        )
    if value is None:
        return _declare_ahead(emitter, local)
    static = static_for(local.type, local.is_unboxed)
    default = _with_default(value)
    if (
        default is not None
        and type(default.left) is not ir.Read
        and static == ANY_KIND
        and not local.is_cell
    ):
        _declare_as(emitter, local, default.left, static)
        _fall_back(emitter, local, default)
    elif views.wants_view(local):
        code = views.view_of(emitter, value)
        storage = plain.allocate(emitter, local, TABLE)
        storage.is_view = True
        emitter.emit(build.assign(storage.name, code))
    elif form := views.record_to_guard(emitter, local):
        code = present(emitter, form, emitter.value(value))
        _declare_as(emitter, local, value, form.kind, code)
    elif views.wants_callee(local):
        imported = standard.function(emitter, value)
        _declare_as(emitter, local, value, FUNCTION, imported).is_callee = True
    else:
        _declare_as(emitter, local, value, _static_from(emitter, local, value, static))
    return views.add_second_name(emitter, local)


def _declare_ahead(emitter: Annotating, local: ir.Local) -> None:
    """For a variable that its own function may mention, and that is assigned later."""
    is_new = plain.claim(emitter, local)
    storage = plain.enter_scope(emitter, local)
    if local.is_cell:
        annotation = emitter.annotation_of(storage) if is_new else None
        cell = emitter.helper("Cell", ast.Constant(None))
        emitter.emit(build.assign(storage.name, cell, annotation))
    elif is_new:
        emitter.unannotated.add(local)


def _static_from(
    emitter: Annotating, local: ir.Local, value: ir.Expression, static: int
) -> int:
    """Narrows or widens the static type of a constant that may be nil."""
    if local.variable.is_assigned or not static & NIL or static & FORMS:
        return static
    evident = emitter.static_of(value)
    if evident != NIL and is_shown(evident):
        return evident
    # Only a variable that is both tested and used gains from a narrower type.
    return ANY_KIND if evident == NIL or local.variable.reads < 2 else static


def _declare_as(
    emitter: Annotating,
    local: ir.Local,
    value: ir.Expression,
    static: int,
    imported: ast.expr | None = None,
) -> Storage:
    """`imported` is code for the value that already has the static type."""
    bare = imported or emitter.value(value)
    code = imported or emitter.coerce(value, bare, static)
    is_new = plain.claim(emitter, local, static)
    storage = plain.enter_scope(emitter, local)
    is_evident = imported or _is_evident(emitter.static_of(value), bare, static)
    if native.may_be_narrowed(value):
        is_evident = False
    if storage.is_cell:
        code, is_evident = emitter.helper("Cell", code), False
    annotation = emitter.annotation_of(storage) if is_new and not is_evident else None
    _note_narrowing(emitter, storage, value, code)
    emitter.emit(build.assign(storage.name, code, annotation))
    return storage


def _is_evident(given: int, code: ast.expr, static: int) -> bool:
    """Whether mypy would by itself give a variable this type, from a value's code."""
    if static & FORMS:
        return not static & NIL and isinstance(code, (ast.Name, *_LOOK_UPS))
    if static == ANY_KIND:
        return given == ANY_KIND and isinstance(code, _LOOK_UPS)
    if static == NUMBER:
        return bool(given & FLOAT)
    if static == FUNCTION:
        return given != FUNCTION or type(code) is ast.Call
    is_narrowed = static & NIL and static in NARROWERS and not fits(given, static)
    return static.bit_count() == 1 or bool(is_narrowed)


def _note_narrowing(
    emitter: Annotating, storage: Storage, value: ir.Expression, code: ast.expr
) -> None:
    given = emitter.static_of(value)
    storage.narrowings.add(boxed(given))
    if storage.static & NIL and not given & NIL and fits(given, storage.static):
        emitter.narrowing.definite.add(code)


def _with_default(value: ir.Expression) -> ir.Choice | None:
    """An `or` that reads best as a statement.

    x = a
    if not truthy(x):
        x = default
    """
    if (
        type(value) is ir.Choice
        and not value.is_and
        and not isinstance(value.right, (ir.Constant, ir.Read))
        and not has_python_truth(value.left.type)
    ):
        return value
    return None


def _fall_back(emitter: Annotating, local: ir.Local, choice: ir.Choice) -> None:
    held = ir.Read(choice.left.type, ir.PURE, local)
    test = build.negation(emitter.test(held, emitter.value(held)))
    body, _ = emitter.out.capture(lambda: _assign(emitter, local, choice.right))
    emitter.emit(ast.If(test, body, []))


def assign(emitter: Annotating, statement: ir.Assign) -> None:
    local, value = statement.local, statement.value
    default = _with_default(value)
    if default and type(default.left) is ir.Read and default.left.local is local:
        _fall_back(emitter, local, default)
    elif statement.is_extension and (ending := strings.ending_of(emitter, statement)):
        # CPython extends a string without copying it.
        target = build.target(emitter.storage[local.variable].name)
        emitter.emit(ast.AugAssign(target, ast.Add(), ending))
    else:
        _assign(emitter, local, value)
    views.add_second_name(emitter, local, statement)


def _held(emitter: Annotating, local: ir.Local, value: ir.Expression) -> ast.expr:
    """A value in the form that a variable keeps."""
    storage = emitter.storage[local.variable]
    if storage.is_view:
        return views.view_of(emitter, value)
    return emitter.coerce(value, emitter.value(value), storage.static)


def _assign(emitter: Annotating, local: ir.Local, value: ir.Expression) -> None:
    storage, code = emitter.storage[local.variable], _held(emitter, local, value)
    _note_narrowing(emitter, storage, value, code)
    is_own = local.variable.owner is emitter.frame.function.scope
    if is_own and local in emitter.unannotated:
        emitter.unannotated.remove(local)
        return emitter.emit(
            build.assign(storage.name, code, emitter.annotation_of(storage))
        )
    if not storage.is_cell:
        return emitter.emit(build.update(storage.name, code))
    place = ast.Attribute(build.name(storage.name), "value", build.STORE)
    match code:
        case ast.BinOp(ast.Attribute(ast.Name(storage.name)), operator, right):
            return emitter.emit(ast.AugAssign(place, operator, right))
    return emitter.emit(build.assign(place, code))


def assign_many(emitter: Annotating, statement: ir.AssignMany) -> None:
    pairs = zip(statement.locals, statement.values, strict=True)
    plain.assign_together(emitter, statement, [_held(emitter, *pair) for pair in pairs])


def unpack(emitter: Annotating, statement: ir.Unpack) -> None:
    targets, results = statement.targets, statement.results
    if not statement.is_declaration and not all(
        _takes_any_value(emitter, target) for target in targets
    ):
        held = [temporary("result", results.at(n)) for n in range(len(targets))]
        unpack(emitter, replace(statement, targets=[*held]))
        locals_ = [target for target in targets if isinstance(target, ir.Local)]
        return assign_many(emitter, ir.AssignMany(statement.line, locals_, [*held]))
    source, places = emitter.value(statement.source), []
    for position, target in enumerate(targets):
        given = ANY_KIND
        if statement.is_exact:
            given = emitter.result_static(statement.source, position)
        if isinstance(target, ir.Temporary):
            emitter.name_temporary(target, given)
        elif statement.is_declaration:
            _declare_unpacked(emitter, target, given)
        places.append(plain.target_of(emitter, target, False))
    plain.unpack_into(emitter, statement, places, source)
    for target in targets if statement.is_declaration else ():
        assert isinstance(target, ir.Local)
        views.guard_once(emitter, target)
    return None


def _takes_any_value(emitter: Annotating, target: ir.Local | ir.Temporary) -> bool:
    if isinstance(target, ir.Temporary):
        return True
    return emitter.storage[target.variable].static == ANY_KIND


def _declare_unpacked(emitter: Annotating, local: ir.Local, given: int) -> None:
    static = given
    if given != ANY_KIND and local.variable.is_assigned:
        wanted = static_for(local.type)
        static = wanted if fits(given, wanted) else ANY_KIND
    is_new = plain.claim(emitter, local, static)
    storage = plain.enter_scope(emitter, local)
    storage.narrowings.add(given)
    if is_new and static != given:
        annotation = emitter.annotation(static)
        emitter.emit(ast.AnnAssign(build.target(storage.name), annotation, None, 1))
