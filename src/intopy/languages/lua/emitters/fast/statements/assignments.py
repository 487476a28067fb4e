"""Assigning variables. Where nothing can see it, a value is built in its variable."""

from __future__ import annotations

import ast
from functools import partial

from intopy.emit import build
from intopy.languages.lua.emitters.fast import operands, speculation
from intopy.languages.lua.emitters.fast.context import Speculating
from intopy.languages.lua.emitters.fast.expressions import strings, value_lists
from intopy.languages.lua.emitters.fast.terms import AnyVariable
from intopy.languages.lua.emitters.plain import variables as plain
from intopy.languages.lua.ir import nodes as ir
from intopy.languages.lua.types.lattice import NUMBER


def save(emitter: Speculating, statement: ir.Save) -> None:
    temporary = statement.temporary
    _give(emitter, temporary, emitter.name_of(temporary), statement.value, True)


def declare(emitter: Speculating, statement: ir.Declare) -> None:
    local, value = statement.local, statement.value
    if value is None or local.is_cell:
        plain.declare(emitter, statement, emitter.values([value] if value else []))
    else:
        plain.claim(emitter, local)
        _give(emitter, local, emitter.storage[local.variable].name, value, True)
        plain.enter_scope(emitter, local)


def assign(emitter: Speculating, statement: ir.Assign) -> None:
    local, value = statement.local, statement.value
    storage = emitter.storage[local.variable]
    if local.is_view:
        plain.assign(emitter, statement, emitter.values([value]))
    elif local.is_cell:
        keep = partial(build.assign, plain.place_of(storage, build.STORE))
        speculation.deliver(emitter, emitter.reduce(value), keep)
    elif not strings.extend(emitter, statement, storage.name):
        # Nothing can come between a wrap and its sum, to see the variable.
        _give(emitter, local, storage.name, value, type(value) is ir.Wrap)


def _give(
    emitter: Speculating,
    variable: AnyVariable,
    name: str,
    value: ir.Expression,
    is_unseen: bool,
) -> None:
    emitter.assignment = value, name
    emitter.home = emitter.assignment if is_unseen else None
    found = emitter.reduce(value)
    if found.operation is None and type(found.code) is ast.BinOp:
        emitter.emit(build.update(name, found.code))
    else:
        speculation.deliver(emitter, found, partial(build.assign, name))
    if found.operation is not None and found.operation.is_fused:
        emitter.scope.likely[variable] = found.likely & NUMBER or NUMBER
        emitter.scope.numbers.add(variable)
    emitter.assignment = emitter.home = None


def assign_many(emitter: Speculating, statement: ir.AssignMany) -> None:
    if any(local.is_view for local in statement.locals):
        return plain.assign_many(emitter, statement, emitter.values(statement.values))
    parts = operands.for_native(emitter, statement.values, False)
    places = [plain.target_of(emitter, local, False) for local in statement.locals]
    keep = partial(build.assign, build.targets(places))
    return speculation.deliver(
        emitter, operands.native(emitter, build.tuple_of, parts), keep
    )


def unpack(emitter: Speculating, statement: ir.Unpack) -> None:
    targets, source = statement.targets, statement.source
    if statement.is_exact:
        values = emitter.value(source)
    else:
        values = value_lists.take(emitter, len(targets), source)
    places = [
        plain.target_of(emitter, each, statement.is_declaration) for each in targets
    ]
    emitter.emit(build.assign(ast.Tuple(places, build.STORE), values))
