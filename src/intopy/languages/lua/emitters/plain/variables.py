"""Declaring, reading and assigning variables and temporaries."""

from __future__ import annotations

import ast

from intopy.emit import build
from intopy.emit.jumps import falls_through
from intopy.languages.lua.emitters.plain.context import BUILTINS, Emitter, Storage
from intopy.languages.lua.ir import nodes as ir
from intopy.languages.lua.scopes.variables import Variable
from intopy.languages.lua.types.lattice import (
    ANY_KIND,
    BOOLEAN,
    FUNCTION,
    NIL,
    NUMBER,
    TABLE,
)


def python_name(variable: Variable) -> str:
    name = variable.name
    if name == "_" and variable.reads:
        # mypy gives a function's `_` no type.
        return "_value"
    return f"{name}_" if name in BUILTINS else name


def claim(emitter: Emitter, local: ir.Local, static: int = ANY_KIND) -> bool:
    """Gives a variable its storage, and tells whether the Python name is new."""
    variable, names = local.variable, emitter.frame.names
    name = python_name(variable)
    if name != variable.name and name in emitter.chunk.source_names:
        name, is_new = names.fresh(name), True
    elif local.is_definition:
        name, is_new = names.claim(name)
    else:
        name, is_new = names.claim(name, (local.is_cell, static))
    storage = Storage(name, FUNCTION if local.is_definition else static, local.is_cell)
    if not local.is_definition and (local.is_fresh or not variable.captured_by):
        storage.declared_as = local.is_cell, static
    emitter.locals[variable] = local
    emitter.storage[variable] = emitter.frame.storages[name] = storage
    return is_new


def enter_scope(emitter: Emitter, local: ir.Local) -> Storage:
    """From here on, the collector must see what the claimed variable holds."""
    storage = emitter.storage[local.variable]
    storage.outer_scope = emitter.sites.scope
    emitter.frame.declared.append(local.variable)
    if not local.type.is_only(NIL | BOOLEAN | NUMBER):
        emitter.sites.declare(storage.name)
    return storage


def allocate(emitter: Emitter, local: ir.Local, static: int = ANY_KIND) -> Storage:
    claim(emitter, local, static)
    return enter_scope(emitter, local)


def release(emitter: Emitter, statement: ir.Release) -> None:
    frame, names = emitter.frame, []
    for _ in statement.locals:
        storage = emitter.storage[frame.declared.pop()]
        emitter.sites.scope = storage.outer_scope
        if storage.declared_as is not None:
            frame.names.release(storage.name, storage.declared_as)
            names.append(storage.name)
    if emitter.counts_memory and falls_through(emitter.out.statements):
        clear_names(emitter, names)


def clear(emitter: Emitter, statement: ir.Clear) -> None:
    named = emitter.temporaries
    clear_names(
        emitter, [named[each] for each in statement.temporaries if each in named]
    )


def clear_names(emitter: Emitter, names: list[str]) -> None:
    if names:
        targets: list[ast.expr] = [*map(build.target, names)]
        emitter.out.statements.append(ast.Assign(targets, ast.Constant(None)))


def place_of(storage: Storage, context: ast.expr_context = build.LOAD) -> ast.expr:
    if storage.is_cell:
        return ast.Attribute(build.name(storage.name), "value", context)
    return ast.Name(storage.name, context)


def read(emitter: Emitter, node: ir.Read) -> ast.expr:
    storage = emitter.storage[node.local.variable]
    if storage.is_view and not node.is_view:
        return emitter.helper("viewed", place_of(storage))
    return place_of(storage)


def temporary(emitter: Emitter, node: ir.Temporary) -> ast.expr:
    return ast.Name(emitter.name_of(node), build.LOAD)


def varargs(emitter: Emitter, node: ir.Varargs) -> ast.expr:
    return build.name(emitter.frame.vararg)


def view_of(emitter: Emitter, node: ir.Expression, code: ast.expr) -> ast.expr:
    """A value as something that Python can index."""
    return code if node.type.kinds == TABLE else emitter.helper("fields", code)


def save(emitter: Emitter, statement: ir.Save, codes: list[ast.expr]) -> None:
    emitter.emit(build.assign(emitter.name_of(statement.temporary), codes[0]))


def declare(emitter: Emitter, statement: ir.Declare, codes: list[ast.expr]) -> None:
    storage = allocate(emitter, statement.local)
    if storage.is_cell:
        codes = [emitter.helper("Cell", *codes or [ast.Constant(None)])]
    if codes:
        emitter.emit(build.assign(storage.name, codes[0]))


def _held(
    emitter: Emitter, local: ir.Local, node: ir.Expression, code: ast.expr
) -> ast.expr:
    """A value in the form that a variable keeps."""
    return view_of(emitter, node, code) if local.is_view else code


def assign(emitter: Emitter, statement: ir.Assign, codes: list[ast.expr]) -> None:
    place = place_of(emitter.storage[statement.local.variable], build.STORE)
    value = _held(emitter, statement.local, statement.value, codes[0])
    emitter.emit(build.assign(place, value))


def assign_many(
    emitter: Emitter, statement: ir.AssignMany, codes: list[ast.expr]
) -> None:
    parts = zip(statement.locals, statement.values, codes, strict=True)
    assign_together(emitter, statement, [_held(emitter, *part) for part in parts])


def assign_together(
    emitter: Emitter, statement: ir.AssignMany, values: list[ast.expr]
) -> None:
    places = [target_of(emitter, local, False) for local in statement.locals]
    emitter.emit(build.assign(build.targets(places), build.tuple_of(values)))


def target_of(
    emitter: Emitter, target: ir.Local | ir.Temporary, is_declaration: bool
) -> ast.expr:
    if isinstance(target, ir.Temporary):
        return build.target(emitter.name_of(target))
    if is_declaration:
        allocate(emitter, target)
    return place_of(emitter.storage[target.variable], build.STORE)


def unpack(emitter: Emitter, statement: ir.Unpack, codes: list[ast.expr]) -> None:
    is_declaration = statement.is_declaration
    places = [target_of(emitter, each, is_declaration) for each in statement.targets]
    unpack_into(emitter, statement, places, codes[0])


def unpack_into(
    emitter: Emitter, statement: ir.Unpack, places: list[ast.expr], source: ast.expr
) -> None:
    if not statement.is_exact:
        source = emitter.helper("take", ast.Constant(len(places)), source)
    emitter.emit(build.assign(ast.Tuple(places, build.STORE), source))
