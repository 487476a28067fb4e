"""Calls of `setmetatable`. A table is quickest if it starts out in its final class.

So a record that nothing has seen is made only when its metatable is known:

    o = new_table(x=f())                o_x = f()
    o.y = 2                     ->      log()
    log()                               setmetatable(o := new_table(x=o_x, y=2), Class)
    setmetatable(o, Class)
"""

from __future__ import annotations

import ast
from typing import Final

from intopy.emit import build
from intopy.emit.comments import is_comment
from intopy.emit.walking import walk
from intopy.languages.lua.codegen.indexing import attribute_name
from intopy.languages.lua.optimiser import calls, constructors, expressions, tables
from intopy.languages.lua.optimiser.context import Optimiser, Term
from intopy.languages.lua.optimiser.pieces import (
    all_of,
    any_of,
    at,
    is_atom,
    is_named,
    is_nil,
    is_not_nil,
    is_same,
    when,
)
from intopy.languages.lua.types.lattice import NUMBER

_MAX_STATEMENTS: Final = 32


def makes_an_operand(optimiser: Optimiser, call: calls.Call) -> bool:
    """Whether it is `setmetatable` of a new record, or with a new `{__index = t}`."""
    return call.is_pair_for("setmetatable") and (
        constructors.is_record(optimiser, call.arguments[0])
        or _parent_in(optimiser, call.arguments[1]) is not None
    )


def _parent_in(optimiser: Optimiser, metatable: ast.expr) -> ast.expr | None:
    """That of `{__index = parent}`."""
    match metatable:
        case ast.Call(keywords=[ast.keyword("__index", parent)]):
            return parent if constructors.is_record(optimiser, metatable) else None
    return None


def expand(optimiser: Optimiser, call: calls.Call) -> ast.expr:
    subject, metatable = call.arguments
    record = subject if constructors.is_record(optimiser, subject) else None
    parts = [subject]
    if type(record) is ast.Call:
        parts = [field.value for field in record.keywords]
    parent = _parent_in(optimiser, metatable)
    function, *values, meta = expressions.atoms(
        optimiser, [call.function, *parts, parent or metatable]
    )
    function = optimiser.variable(function)
    if parent is not None:
        meta = Term(
            build.call(optimiser.inline("index_metatable"), function.node, meta.node)
        )
    meta = optimiser.variable(meta)
    if type(record) is ast.Call:
        return _instance(optimiser, call, function.node, record, values, meta.node)
    return calls.written(optimiser, call, function.node, [values[0].node, meta.node])


def _instance(
    optimiser: Optimiser,
    call: calls.Call,
    function: ast.expr,
    record: ast.Call,
    values: list[Term],
    metatable: ast.expr,
) -> ast.expr:
    names = constructors.field_names(record)
    tests: list[ast.expr] = []
    if call.function not in optimiser.hints.library:
        tests.append(is_same(function, optimiser.member("setmetatable")))
    earned = build.attribute(build.attribute(metatable, "watch_"), "ordinary_instances")
    early = build.call(optimiser.inline("starting_class"), metatable)
    found = any_of(all_of([build.attribute(metatable, "hash_"), earned]), early)
    kind = build.name(optimiser.temporary())
    table = optimiser.home_of(record)
    optimiser.scope.views.pop(table.id, None)
    optimiser.attempt(
        [build.assign(kind.id, when(tests, found, ast.Constant(None)))],
        "AttributeError",
        build.assign(kind.id, early),
    )
    plain = build.call(
        optimiser.inline("empty_table"), constructors.shape(optimiser, names)
    )
    instance = constructors.blank(optimiser, table, kind, metatable)
    optimiser.emit(ast.If(is_nil(kind), [build.assign(table.id, plain)], instance))
    constructors.fill(optimiser, table, names, values)
    slow = calls.written(optimiser, call, function, [table, metatable])
    return ast.IfExp(is_not_nil(kind), table, slow)


def delay(optimiser: Optimiser, block: list[ast.stmt], start: int) -> None:
    """If the statement here declares a record that can wait, rewrites the block."""
    declaration = block[start]
    assert type(declaration) is ast.Assign
    target, record = declaration.targets[0], declaration.value
    assert type(target) is ast.Name and type(record) is ast.Call
    for end in range(start + 1, min(start + _MAX_STATEMENTS, len(block))):
        statement = block[end]
        if not isinstance(statement, (ast.Assign, ast.Expr, ast.Return)):
            return
        call = statement.value and calls.call_in(optimiser, statement.value)
        if (
            call
            and call.is_pair_for("setmetatable")
            and is_named(call.arguments[0], target.id)
        ):
            break
    else:
        return
    fields = {field.arg: field.value for field in record.keywords}
    # In order: a field's name, or a statement that has nothing to do with the table.
    steps: list[str | None | ast.stmt] = list(fields)
    others: list[ast.AST] = [call.function, call.arguments[1], *fields.values()]
    others += getattr(statement, "targets", ())
    for between in block[start + 1 : end]:
        name, value = _field_stored(optimiser, between, target.id)
        if name is None or value is None or name in fields:
            steps.append(between)
            others += [] if is_comment(between) else [between]
        else:
            steps.append(name)
            others.append(fields.setdefault(name, value))
    variables = [node for node in walk(others) if type(node) is ast.Name]
    if len(fields) > constructors.MAX_FIELDS or any(
        variable.id == target.id for variable in variables
    ):
        return
    assigned = {each.id for each in variables if type(each.ctx) is ast.Store}
    rewritten: list[ast.stmt] = []
    spent: list[ast.expr] = []
    for step in steps:
        if isinstance(step, ast.stmt):
            rewritten.append(step)
        elif not _keeps_its_value(optimiser, value := fields[step], assigned):
            held = build.name(optimiser.names.fresh(f"{target.id}_{step}"))
            rewritten.append(at(declaration, build.assign(held.id, value)))
            optimiser.hints.declarations.add(rewritten[-1])
            optimiser.hints.unshared.add(held)
            known = optimiser.describe(value)
            if not known.type.is_only(NUMBER):
                spent.append(build.target(held.id))
            fields[step] = optimiser.noted(Term(held, True, known.type, known.likely))
    record.keywords = [ast.keyword(name, value) for name, value in fields.items()]
    optimiser.homes[record] = target.id
    call.site.args[-2] = record
    if spent and ast.Return not in map(type, block[end : end + 2]):
        block.insert(end + 1, at(statement, ast.Assign(spent, ast.Constant(None))))
    block[start:end] = rewritten


def _keeps_its_value(optimiser: Optimiser, value: ast.expr, assigned: set[str]) -> bool:
    if type(value) is ast.Name:
        return optimiser.describe(value).is_stable and value.id not in assigned
    return is_atom(value)


def _field_stored(
    optimiser: Optimiser, statement: ast.stmt, table: str
) -> tuple[str | None, ast.expr | None]:
    """The name and the value of `table.name = value`."""
    match statement:
        case ast.Assign(
            [ast.Attribute() | ast.Subscript() as place], value
        ) if place in optimiser.hints.accesses and is_named(
            tables.unviewed(optimiser, place.value), table
        ):
            if isinstance(place, ast.Attribute):
                return place.attr, value
            return attribute_name(place.slice), value
    return None, None
