"""Declaring, reading and assigning local variables."""

from __future__ import annotations

import ast

from intopy.emit import build
from intopy.languages.lua import nodes
from intopy.languages.lua.codegen.context import Lowering, Storage
from intopy.languages.lua.codegen.folding import named, reduced
from intopy.languages.lua.codegen.operands import (
    Operand,
    as_lua_static,
    static_for,
)
from intopy.languages.lua.types.lattice import (
    ANY_KIND,
    BOOLEAN,
    FUNCTION,
    INTEGER,
    NIL,
    NUMBER,
    STRING,
    TABLE,
    Type,
)
from intopy.languages.lua.variables import Variable


def allocate(
    lowering: Lowering, variable: Variable, static: int
) -> tuple[Storage, bool]:
    """Gives a variable its storage, and tells whether the Python name is new."""
    is_cell = needs_cell(lowering, variable)
    declared_as = ("cell", static) if is_cell else static
    frame = lowering.frame
    name, is_new = frame.names.claim(variable.name, declared_as)
    is_reusable = not variable.captured_by or lowering.conventions.is_fresh(variable)
    storage = lowering.storage[variable] = Storage(
        name, static, is_cell, declared_as=declared_as if is_reusable else None
    )
    frame.declared.append(variable)
    return storage, is_new


def allocate_definition(lowering: Lowering, variable: Variable) -> Storage:
    """For a variable that Python's `def` declares, or whose type mypy infers."""
    name, _ = lowering.frame.names.claim(variable.name)
    storage = lowering.storage[variable] = Storage(name, FUNCTION)
    return storage


def needs_cell(lowering: Lowering, variable: Variable) -> bool:
    return (
        bool(variable.captured_by)
        and (variable.is_assigned or lowering.minds_upvalues)
        and lowering.conventions.is_fresh(variable)
    )


def static_of(lowering: Lowering, variable: Variable) -> int:
    if must_be_cleared(lowering, variable):
        return ANY_KIND
    return static_for(lowering.facts.type_of_variable(variable))


def must_be_cleared(lowering: Lowering, variable: Variable) -> bool:
    """Python keeps a variable until its function ends, which a collection shows."""
    return (
        lowering.minds_lifetimes
        and variable.is_in_inner_block
        and not lowering.facts.type_of_variable(variable).is_only(
            NIL | BOOLEAN | NUMBER | STRING
        )
    )


def release(lowering: Lowering, count: int) -> list[ast.stmt]:
    """Ends the scope of all but the function's first `count` variables."""
    frame = lowering.frame
    statements = clearings(lowering, count)
    while len(frame.declared) > count:
        storage = lowering.storage[frame.declared.pop()]
        if storage.declared_as is not None:
            frame.names.vacate(storage.name, storage.declared_as)
    return statements


def clearings(lowering: Lowering, count: int) -> list[ast.stmt]:
    """Drops the values of all but the function's first `count` variables."""
    statements: list[ast.stmt] = []
    for variable in reversed(lowering.frame.declared[count:]):
        storage = lowering.storage[variable]
        if storage.declared_as is not None and must_be_cleared(lowering, variable):
            nothing: ast.expr = ast.Constant(None)
            if storage.is_cell:
                nothing = lowering.helper("Cell", nothing)
            statements.append(build.assign(storage.name, nothing))
    return statements


def wants_view(lowering: Lowering, variable: Variable) -> bool:
    """Whether to guard it once, with `fields`, as it is used for nothing else."""
    return (
        lowering.is_annotated
        and variable.indexings >= 2
        and variable.reads == variable.indexings + variable.receptions
        and not variable.is_assigned
        and variable.binding.attribute != "close"
        and static_of(lowering, variable) == ANY_KIND
        and not needs_cell(lowering, variable)
        and not must_be_cleared(lowering, variable)
    )


def declare(lowering: Lowering, variable: Variable, value: Operand) -> None:
    if wants_view(lowering, variable):
        storage, _ = allocate(lowering, variable, TABLE)
        storage.is_view = True
        lowering.emit(build.assign(storage.name, view_of(lowering, value)))
        return
    static = static_of(lowering, variable)
    is_constant = not variable.is_assigned and not must_be_cleared(lowering, variable)
    if is_constant and static == ANY_KIND:
        static = as_lua_static(value.static)
        static = ANY_KIND if static == NIL else static
    node = lowering.coerce(value, static)
    storage, is_new = allocate(lowering, variable, static)
    annotation = None
    if storage.is_cell:
        node = lowering.helper("Cell", node)
        annotation = annotation_of(lowering, storage) if is_new else None
    elif is_new and not _is_evident(value, static):
        annotation = lowering.annotation(static)
    lowering.emit(build.assign(storage.name, node, annotation))


def _is_evident(value: Operand, static: int) -> bool:
    """Whether mypy would give the variable this type by itself."""
    if static == ANY_KIND:
        return value.static == ANY_KIND and isinstance(
            value.node, (ast.Call, ast.Attribute, ast.Subscript)
        )
    if static == NUMBER:
        return value.static != INTEGER
    return static.bit_count() == 1 and static != FUNCTION


def annotation_of(lowering: Lowering, storage: Storage) -> ast.expr | None:
    annotation = lowering.annotation(storage.static)
    if annotation is not None and storage.is_cell:
        return build.subscript(lowering.runtime("Cell"), annotation)
    return annotation


def guard_once(lowering: Lowering, variable: Variable) -> None:
    """Follows the binding of a parameter or loop variable."""
    storage = lowering.storage[variable]
    if storage.static != ANY_KIND or not lowering.is_annotated:
        return
    if wants_view(lowering, variable):
        view = lowering.helper("fields", build.name(storage.name))
        lowering.emit(build.assign(storage.name, view))
        storage.is_view, storage.static = True, TABLE
    elif (
        variable.name == "self"
        and variable.indexings >= 2
        and not variable.is_assigned
        and not lowering.conventions.is_fresh(variable)
    ):
        storage.view_name = lowering.frame.names.invent("this")
        view = lowering.helper("fields", build.name(storage.name))
        lowering.emit(build.assign(storage.view_name, view))


def view_of(lowering: Lowering, value: Operand) -> ast.expr:
    """The operand as something that Python can index."""
    if value.static == TABLE or (
        not lowering.is_annotated and value.type.is_only(TABLE)
    ):
        return value.node
    return lowering.helper("fields", lowering.lua(value))


def place_of(storage: Storage, context: ast.expr_context = build.LOAD) -> ast.expr:
    if storage.is_cell:
        return ast.Attribute(build.name(storage.name), "value", context)
    return ast.Name(storage.name, context)


def read(lowering: Lowering, variable: Variable, proven: Type) -> Operand:
    storage = lowering.storage[variable]
    operand = read_for_indexing(lowering, variable, proven, may_be_view=False)
    if storage.is_view:
        operand.node = lowering.helper("viewed", operand.node)
        operand.static = ANY_KIND
    return operand


def read_for_indexing(
    lowering: Lowering, variable: Variable, proven: Type, may_be_view: bool = True
) -> Operand:
    storage = lowering.storage[variable]
    is_stable = not variable.is_assigned or (
        variable.owner is lowering.frame.scope and not variable.is_assigned_by_closure
    )
    if storage.view_name is not None and may_be_view:
        return Operand(build.name(storage.view_name), proven, TABLE, True, True)
    node = place_of(storage)
    hints = lowering.hints
    if hints is not None and is_stable and not storage.is_cell:
        hints.unshared.add(node)
        if variable.indexings + variable.receptions > 1:
            hints.reindexed.add(node)
        if not variable.is_assigned:
            hints.unchanging.add(node)
    return Operand(node, proven, storage.static, True, is_stable)


def held(lowering: Lowering, variable: Variable, value: Operand) -> ast.expr:
    """A value in the form that a variable keeps."""
    storage = lowering.storage[variable]
    if storage.is_view:
        return view_of(lowering, value)
    return lowering.coerce(value, storage.static)


def assign(lowering: Lowering, variable: Variable, value: Operand) -> None:
    storage = lowering.storage[variable]
    node = held(lowering, variable, value)
    if storage.is_cell:
        lowering.emit(build.assign(place_of(storage, build.STORE), node))
    else:
        form = build.update if lowering.hints is None else build.assign
        lowering.emit(form(storage.name, node))


def is_read_late(lowering: Lowering, expression: nodes.Expression) -> bool:
    """Lua uses a function's own locals in place, after any later operand's effects."""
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
        if (
            type(key) is nodes.Number
            and type(key.value) is int
            and 0 <= key.value < 256
        ):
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
