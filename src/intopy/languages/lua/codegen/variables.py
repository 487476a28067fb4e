"""Declaring, reading and assigning local variables."""

from __future__ import annotations

import ast
from typing import Final

from intopy.emit import build
from intopy.languages.lua.codegen.context import BUILTINS, Lowering, Storage, clearings
from intopy.languages.lua.codegen.folding import is_constant_number, named, reduced
from intopy.languages.lua.codegen.operands import (
    NARROWERS,
    NATIVE_BOOL,
    Operand,
    as_lua_static,
    fits,
    is_shown,
    static_for,
)
from intopy.languages.lua.scopes.variables import Variable
from intopy.languages.lua.syntax import nodes
from intopy.languages.lua.types.lattice import (
    ANY_KIND,
    BOOLEAN,
    FLOAT,
    FUNCTION,
    INTEGER,
    NIL,
    NUMBER,
    STRING,
    TABLE,
    Type,
)

# How many indexings earn a variable a second name, which holds `fields(value)`.
_INDEXINGS_FOR_A_VIEW: Final = 3


def python_name(variable: Variable) -> str:
    name = variable.name
    if name == "_" and variable.reads:
        # mypy gives a function's `_` no type.
        return "_value"
    return f"{name}_" if name in BUILTINS else name


def _claim(
    lowering: Lowering, variable: Variable, declared_as: object = None
) -> tuple[str, bool]:
    name, names = python_name(variable), lowering.frame.names
    if name != variable.name and name in lowering.source_names:
        return names.fresh(name), True
    return names.claim(name, declared_as)


def allocate(
    lowering: Lowering, variable: Variable, static: int
) -> tuple[Storage, bool]:
    """Gives a variable its storage, and tells whether the Python name is new."""
    is_cell = needs_cell(lowering, variable)
    declared_as = ("cell", static) if is_cell else static
    frame = lowering.frame
    name, is_new = _claim(lowering, variable, declared_as)
    is_reusable = not variable.captured_by or lowering.conventions.is_fresh(variable)
    storage = lowering.storage[variable] = Storage(
        name, static, is_cell, declared_as=declared_as if is_reusable else None
    )
    frame.storages[name] = storage
    frame.declared.append(variable)
    if not lowering.facts.type_of_variable(variable).is_only(NIL | BOOLEAN | NUMBER):
        lowering.sites.declare(name)
    return storage, is_new


def allocate_definition(lowering: Lowering, variable: Variable) -> Storage:
    """For a variable that Python's `def` declares, or whose type mypy infers."""
    name, _ = _claim(lowering, variable)
    storage = lowering.storage[variable] = Storage(name, FUNCTION)
    lowering.sites.declare(name)
    return storage


def needs_cell(lowering: Lowering, variable: Variable) -> bool:
    """Whether copies of one turn's variable, in its closures, could come to differ."""
    if not variable.captured_by:
        return False
    return (
        variable.is_assigned
        or variable.is_shared
        and lowering.is_exposed(variable)
        and variable not in lowering.facts.functions
    ) and lowering.conventions.is_fresh(variable)


def static_of(lowering: Lowering, variable: Variable) -> int:
    return static_for(lowering.facts.type_of_variable(variable), lowering.is_annotated)


def open_scope(lowering: Lowering) -> tuple[int, int]:
    """Gives what `close_scope` needs, to end the variables declared in between."""
    return len(lowering.frame.declared), lowering.sites.scope


def close_scope(lowering: Lowering, start: tuple[int, int]) -> list[ast.stmt]:
    """Gives any statements that must follow, to drop the variables' values."""
    frame = lowering.frame
    count, lowering.sites.scope = start
    names: list[str] = []
    while len(frame.declared) > count:
        storage = lowering.storage[frame.declared.pop()]
        if storage.declared_as is not None:
            frame.names.release(storage.name, storage.declared_as)
            names.append(storage.name)
    return clearings(names) if lowering.counts_memory else []


def wants_view(lowering: Lowering, variable: Variable) -> bool:
    """Whether to guard it once, with `fields`, as it is used for nothing else."""
    return (
        lowering.is_annotated
        and (
            variable.indexings >= (1 if _is_read_often(variable) else 2)
            or lowering.habits.indexings_once_settled(variable, None) > 1
        )
        and variable.reads == variable.indexings + variable.method_calls
        and not (variable.name == "self" and variable.method_calls)
        and not variable.is_assigned
        and variable.binding.attribute != "close"
        and static_of(lowering, variable) in (ANY_KIND, NIL | TABLE)
        and not needs_cell(lowering, variable)
    )


def _is_read_often(variable: Variable) -> bool:
    """Whether functions read it, and guarding it takes no line of its own."""
    return bool(variable.captured_by) and variable.initializer is not None


def wants_callee(lowering: Lowering, variable: Variable) -> bool:
    """Whether to guard it once, with `callee`, as it is only ever called."""
    return (
        lowering.is_annotated
        and 0 < variable.reads == lowering.habits.calls[variable]
        and not variable.is_assigned
        and variable.binding.attribute != "close"
    )


def declare(lowering: Lowering, variable: Variable, value: Operand) -> None:
    if wants_view(lowering, variable):
        storage, _ = allocate(lowering, variable, TABLE)
        storage.is_view = True
        lowering.emit(build.assign(storage.name, view_of(lowering, value)))
        return
    static = static_of(lowering, variable)
    if is_callee := wants_callee(lowering, variable):
        static = FUNCTION
    elif not variable.is_assigned and static != NATIVE_BOOL and static & NIL:
        evident = as_lua_static(value.static)
        if evident != NIL and is_shown(evident):
            static = evident
        elif evident == NIL or variable.reads < 2:
            # Only a variable that is both tested and used gains from a narrower type.
            static = ANY_KIND
    declare_as(lowering, variable, value, static)
    lowering.storage[variable].is_callee = is_callee
    add_view(lowering, variable)


def declare_as(
    lowering: Lowering, variable: Variable, value: Operand, static: int
) -> None:
    node = lowering.coerce(value, static)
    storage, is_new = allocate(lowering, variable, static)
    annotation = None
    if storage.is_cell:
        node = lowering.helper("Cell", node)
        annotation = annotation_of(lowering, storage) if is_new else None
    elif is_new and lowering.is_annotated and not _is_evident(value, static):
        annotation = lowering.annotation(static)
    _note_narrowing(lowering, storage, value, node)
    declaration = build.assign(storage.name, node, annotation)
    if lowering.hints is not None:
        lowering.hints.declarations.add(declaration)
    lowering.emit(declaration)


def _note_narrowing(
    lowering: Lowering, storage: Storage, value: Operand, node: ast.expr
) -> None:
    if not lowering.is_annotated:
        return
    storage.narrowings.add(as_lua_static(value.static))
    if (
        storage.static & NIL
        and not value.static & NIL
        and fits(value.static, storage.static)
    ):
        lowering.narrowing.definite.add(node)


def _is_evident(value: Operand, static: int) -> bool:
    """Whether mypy would give the variable this type by itself."""
    if static == ANY_KIND:
        return value.static == ANY_KIND and isinstance(
            value.node, (ast.Call, ast.Attribute, ast.Subscript)
        )
    if static == NUMBER:
        return bool(value.static & FLOAT)
    if static == FUNCTION:
        is_looked_up = type(value.node) is ast.Attribute and not value.is_pure
        return value.static != FUNCTION or type(value.node) is ast.Call or is_looked_up
    is_narrowed = (
        static & NIL and static in NARROWERS and not fits(value.static, static)
    )
    return static.bit_count() == 1 or bool(is_narrowed)


def annotation_of(lowering: Lowering, storage: Storage) -> ast.expr | None:
    annotation = lowering.annotation(storage.static)
    if annotation is not None and storage.is_cell:
        return build.subscript(lowering.runtime("Cell"), annotation)
    return annotation


def guard_once(lowering: Lowering, variable: Variable) -> None:
    """Follows the binding of a parameter or loop variable."""
    storage = lowering.storage[variable]
    if not storage.static & NIL or not lowering.is_annotated:
        return
    # mypy carries only a parameter's narrowed type into the functions that capture it.
    is_parameter = variable.binding in variable.owner.function.parameters
    if (
        wants_view(lowering, variable)
        and storage.static == ANY_KIND
        and (is_parameter or not variable.captured_by)
        and variable.owner.function not in lowering.habits.deep
    ):
        view = lowering.helper("fields", build.name(storage.name))
        lowering.emit(build.assign(storage.name, view))
        storage.is_view, storage.static = True, TABLE
    else:
        add_view(lowering, variable)


def add_view(
    lowering: Lowering, variable: Variable, source: nodes.Expression | None = None
) -> None:
    """Guards a variable once under a second name, if it is often indexed from here.

    That is its declaration, or else the assignment of `source`, if no other follows.
    """
    if not lowering.is_annotated:
        return
    storage, is_self = lowering.storage[variable], variable.name == "self"
    if (
        storage.static in (ANY_KIND, NIL | TABLE)
        and not lowering.facts.type_of_variable(variable).is_only(STRING)
        and lowering.habits.indexings_once_settled(variable, source)
        >= (2 - bool(variable.method_calls) if is_self else _INDEXINGS_FOR_A_VIEW)
        and not storage.is_view
        and not (source and _is_narrowed_by(lowering, variable, source))
        and not (source and lowering.gotos)
        and not lowering.conventions.is_fresh(variable)
        and (
            not lowering.is_exposed(variable) or lowering.frame.is_module and not source
        )
    ):
        hint = "this" if is_self else f"{storage.name.rstrip('_')}_fields"
        storage.view_name = lowering.frame.names.fresh(hint)
        view = lowering.helper("fields", build.name(storage.name))
        lowering.save_as(storage.view_name, Operand(view, static=TABLE))


def _is_narrowed_by(
    lowering: Lowering, variable: Variable, source: nodes.Expression
) -> bool:
    """Whether mypy sees a table in it from this assignment on."""
    return (
        lowering.storage[variable].static == NIL | TABLE
        and lowering.facts.type_of(source).is_only(TABLE)
        and not variable.captured_by
    )


def view_of(lowering: Lowering, value: Operand) -> ast.expr:
    """The operand as something that Python can index."""
    if value.static == TABLE or (
        not lowering.is_annotated and value.type.is_only(TABLE)
    ):
        return value.node
    if value.type.is_only(TABLE):
        return lowering.narrower("fields", value, TABLE)
    return lowering.helper("fields", lowering.lua(value))


def place_of(storage: Storage, context: ast.expr_context = build.LOAD) -> ast.expr:
    if storage.is_cell:
        return ast.Attribute(build.name(storage.name), "value", context)
    return ast.Name(storage.name, context)


def read(lowering: Lowering, variable: Variable, proven: Type) -> Operand:
    operand = read_for_indexing(lowering, variable, proven, False)
    if lowering.storage[variable].is_view:
        operand.node = lowering.helper("viewed", operand.node)
        operand.static = ANY_KIND
    return operand


def read_for_indexing(
    lowering: Lowering, variable: Variable, proven: Type, may_be_view: bool = True
) -> Operand:
    storage = lowering.storage[variable]
    if storage.view_name is not None and may_be_view:
        return Operand(build.name(storage.view_name), proven, TABLE, True, True)
    stays = not variable.is_assigned or is_stable(lowering, variable)
    if storage.is_cell:
        return Operand(place_of(storage), proven, storage.static, True, stays)
    node, hints = ast.Name(storage.name, build.LOAD), lowering.hints
    if hints is not None and stays:
        hints.unshared.add(node)
        is_reindexed = variable.indexings + variable.method_calls > 1
        if is_reindexed and not lowering.is_exposed(variable):
            hints.reindexed.add(node)
            if not variable.is_assigned:
                hints.unchanging.add(node)
    return Operand(node, proven, storage.static, True, stays)


def is_stable(lowering: Lowering, variable: Variable) -> bool:
    """Whether nothing that the present statement calls can assign it."""
    return not variable.is_assigned or (
        variable.owner is lowering.frame.scope and not variable.is_assigned_by_closure
    )


def held(lowering: Lowering, variable: Variable, value: Operand) -> ast.expr:
    """A value in the form that a variable keeps."""
    storage = lowering.storage[variable]
    if storage.is_view:
        return view_of(lowering, value)
    return lowering.coerce(value, storage.static)


def assign(lowering: Lowering, variable: Variable, value: Operand) -> None:
    storage = lowering.storage[variable]
    node = held(lowering, variable, value)
    _note_narrowing(lowering, storage, value, node)
    if storage.is_cell:
        place = place_of(storage, build.STORE)
        match node:
            case ast.BinOp(
                ast.Attribute(ast.Name(storage.name)), operator, right
            ) if lowering.is_annotated:
                assert isinstance(place, ast.Attribute)
                lowering.emit(ast.AugAssign(place, operator, right))
            case _:
                lowering.emit(build.assign(place, node))
    else:
        form = build.update if lowering.hints is None else build.assign
        lowering.emit(form(storage.name, node))


def is_read_late(lowering: Lowering, expression: nodes.Expression) -> bool:
    """Lua uses a function's own locals in place, after any later operand's effects."""
    if lowering.folds_constants or type(expression) is not nodes.Name:
        expression = reduced(lowering.scopes, expression)
    if type(expression) is not nodes.Name:
        return False
    variable = lowering.scopes.locals.get(expression)
    return (
        variable is not None
        and variable.owner is lowering.frame.scope
        and variable is not lowering.scopes.environment
    )


def may_change_in_place(lowering: Lowering, expression: nodes.Expression) -> bool:
    """Whether it is read late, and a call before then could assign it."""
    name = reduced(lowering.scopes, expression)
    return (
        type(name) is nodes.Name
        and is_read_late(lowering, name)
        and lowering.scopes.locals[name].is_assigned_by_closure
    )


def describe(lowering: Lowering, expression: nodes.Expression) -> str:
    """How Lua's messages name an operand."""
    if lowering.folds_constants or type(expression) is not nodes.Name:
        expression = named(lowering.scopes, expression)
    if type(expression) is nodes.Name:
        variable = lowering.scopes.locals.get(expression)
        if variable is None:
            return f"global '{expression.name}'"
        return describe_variable(lowering, variable)
    if type(expression) is nodes.Index:
        table = reduced(lowering.scopes, expression.table)
        key = reduced(lowering.scopes, expression.key)
        is_global = type(table) is nodes.Name and table.name == "_ENV"
        kind = "global" if is_global else "field"
        if type(key) is nodes.String:
            return f"{kind} '{key.value}'"
        if type(key) is nodes.Number:
            is_small = type(key.value) is int and 0 <= key.value < 256
        else:
            kinds, low, high = lowering.facts.type_of(key)
            is_small = kinds == INTEGER and 0 <= low <= high < 256
        if is_small and is_constant_number(lowering.scopes, key):
            return "field 'integer index'"
        return f"{kind} '?'"
    if type(expression) is nodes.String:
        return f"constant '{expression.value}'"
    return ""


def describe_variable(lowering: Lowering, variable: Variable) -> str:
    is_local = (
        variable.owner is lowering.frame.scope
        and variable is not lowering.scopes.environment
    )
    return f"{'local' if is_local else 'upvalue'} '{variable.name}'"
