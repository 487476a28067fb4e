"""Reading and storing the fields of tables, and globals.

fields(t).name      index(t, key)      t.name = not_nil      t["name"] = anything
"""

from __future__ import annotations

import ast
import keyword
from dataclasses import dataclass
from functools import lru_cache, partial

from intopy.emit import build
from intopy.emit.positions import declare_store
from intopy.languages.lua.codegen import charges, expressions, strings, variables
from intopy.languages.lua.codegen.context import Lowering
from intopy.languages.lua.codegen.operands import Operand
from intopy.languages.lua.syntax import nodes
from intopy.languages.lua.types.lattice import ANY, NIL, TABLE
from intopy.runtime.lua.core.values import is_attribute


@dataclass(slots=True)
class Place:
    """A field, with its table and key lowered."""

    table: Operand
    key: Operand
    description: str
    is_raw: bool = False
    # Whether Lua reads each of the two only when it stores.
    is_late: tuple[bool, bool] = (False, False)


def attribute_name(key: ast.expr, may_be_keyword: bool = True) -> str | None:
    """Only optimised code, which need not be readable, has keywords as attributes."""
    if type(key) is ast.Constant and type(key.value) is str:
        return key.value if _can_be_attribute(key.value, may_be_keyword) else None
    return None


def field_name(lowering: Lowering, key: ast.expr) -> str | None:
    return attribute_name(key, lowering.hints is not None)


@lru_cache(maxsize=1024)
def _can_be_attribute(name: str, may_be_keyword: bool) -> bool:
    is_identifier = name.isascii() and name.isidentifier() and is_attribute(name)
    if may_be_keyword and name.islower():
        # Python 3.13 refuses `None`, `True` and `False` in any disguise.
        return is_identifier
    return is_identifier and not keyword.iskeyword(name)


def indexed(lowering: Lowering, expression: nodes.Expression) -> Operand:
    """A value that is about to be indexed, which may come as a view."""
    if type(expression) is nodes.Name:
        variable = lowering.scopes.locals.get(expression)
        if variable is not None:
            proven = lowering.facts.type_of(expression)
            operand = variables.read_for_indexing(lowering, variable, proven)
            if lowering.hints is not None:
                expressions.leave_hints(lowering, expression, operand)
            return operand
    return expressions.value(lowering, expression)


def place(lowering: Lowering, target: nodes.Index | nodes.Name) -> Place:
    if type(target) is nodes.Name:
        environment = lowering.scopes.globals[target]
        table = variables.read_for_indexing(lowering, environment, ANY)
        description = variables.describe_variable(lowering, environment)
        key = strings.literal(lowering, target.name)
        return Place(table, key, description, is_late=(True, True))
    is_variable = (
        type(target.table) is nodes.Name and target.table in lowering.scopes.locals
    )
    is_own = variables.is_read_late(lowering, target.table)
    table, key = expressions.follow(
        lowering, indexed(lowering, target.table), is_own or is_variable, target.key
    )
    is_late = (
        is_own or (is_variable and type(target.key) is nodes.String),
        variables.is_read_late(lowering, target.key),
    )
    if is_late[1] and not key.is_stable:
        key = charges.key_in_place(lowering, key)
    elif lowering.limits is not None and not _is_past_the_end(lowering, target):
        earlier = [] if is_late[0] else [table]
        key = lowering.out.after(earlier, partial(charges.key, lowering, key))
        table = earlier[0] if earlier else table
    description = variables.describe(lowering, target.table)
    return Place(
        table, key, description, target in lowering.facts.raw_accesses, is_late
    )


def _access(
    lowering: Lowering,
    field: Place,
    line: int,
    context: ast.expr_context,
    may_be_attribute: bool = True,
) -> ast.expr:
    table = variables.view_of(lowering, field.table)
    name = field_name(lowering, field.key.node) if may_be_attribute else None
    node: ast.expr
    if name is None:
        node = ast.Subscript(table, lowering.lua(field.key), context)
    else:
        node = ast.Attribute(table, name, context)
    if lowering.hints is not None:
        lowering.hints.accesses[node] = field.is_raw
    return lowering.mark(node, line, field.description)


def _needs_guard(lowering: Lowering, field: Place) -> bool:
    """Whether readable code would put `fields` around the table."""
    table = field.table
    return (
        lowering.is_annotated
        and table.static != TABLE
        and not table.type.is_only(TABLE)
    )


def _read_attribute(lowering: Lowering, expression: nodes.Index, name: str) -> Operand:
    """The commonest read, which needs no `Place`."""
    table = indexed(lowering, expression.table)
    node = ast.Attribute(variables.view_of(lowering, table), name, build.LOAD)
    is_raw = expression in lowering.facts.raw_accesses
    if lowering.hints is not None:
        lowering.hints.accesses[node] = is_raw
    lowering.mark(node, expression.line, variables.describe(lowering, expression.table))
    return Operand(node, is_pure=is_raw and table.is_pure)


def read(lowering: Lowering, expression: nodes.Index) -> Operand:
    key = expression.key
    if type(key) is nodes.String and _can_be_attribute(
        key.value, lowering.hints is not None
    ):
        return _read_attribute(lowering, expression, key.value)
    field = place(lowering, expression)
    node: ast.expr
    if _needs_guard(lowering, field) and field_name(lowering, field.key.node) is None:
        node = lowering.mark(
            lowering.helper("index", *map(lowering.lua, (field.table, field.key))),
            expression.line,
            field.description,
        )
    else:
        node = _access(lowering, field, expression.line, build.LOAD)
    return Operand(
        node, is_pure=field.is_raw and field.table.is_pure and field.key.is_pure
    )


def read_global(lowering: Lowering, name: nodes.Name) -> Operand:
    node = _access(lowering, place(lowering, name), name.line, build.LOAD)
    return Operand(node, lowering.facts.type_of(name))


def early_parts(field: Place) -> list[Operand]:
    """The parts that Lua evaluates before the value that it stores."""
    parts = [] if field.is_late[0] else [field.table]
    return parts if field.is_late[1] else [*parts, field.key]


def replace_early_parts(field: Place, parts: list[Operand]) -> None:
    if not field.is_late[1]:
        field.key = parts.pop()
    if not field.is_late[0]:
        field.table = parts.pop()


def assign(
    lowering: Lowering,
    target: nodes.Index | nodes.Name,
    source: nodes.Expression,
    hint: str,
) -> None:
    field = place(lowering, target)
    early = early_parts(field)
    value = lowering.out.after(early, lambda: expressions.value(lowering, source, hint))
    replace_early_parts(field, early)
    if (
        _is_past_the_end(lowering, target)
        and not field.key.is_stable
        and field.table.is_stable
        and (value.is_stable or (value.is_pure and field.is_raw))
    ):
        node = lowering.helper("append", lowering.lua(field.table), lowering.lua(value))
        lowering.emit(ast.Expr(lowering.mark(node, lowering.line, field.description)))
    else:
        store(lowering, field, value)


def _is_past_the_end(lowering: Lowering, target: nodes.Index | nodes.Name) -> bool:
    """Whether it is `t[#t + 1]`."""
    match target:
        case nodes.Index(
            table=nodes.Name() as table,
            key=nodes.Binary(
                operator="+",
                left=nodes.Unary(operator="#", operand=nodes.Name() as measured),
                right=nodes.Number(value=int(1)),
            ),
        ):
            variables = lowering.scopes.locals
            return table in variables and variables[table] is variables.get(measured)
    return False


def store(lowering: Lowering, field: Place, value: Operand) -> None:
    """Python evaluates the value first; where that shows, a helper keeps order."""
    early = [part for part in early_parts(field) if not part.is_stable]
    shows_order = (
        early and not value.is_stable and not all(p.is_pure for p in (*early, value))
    )
    has_late = (field.is_late[0] and not field.table.is_stable) or (
        field.is_late[1] and not field.key.is_stable
    )
    # One call is quicker than a guard and a subscript.
    is_subscript = (
        value.type.may_be(NIL) or field_name(lowering, field.key.node) is None
    )
    if not has_late and (shows_order or is_subscript and _needs_guard(lowering, field)):
        parts = map(lowering.lua, (field.table, field.key, value))
        node = lowering.helper("store", *parts)
        lowering.emit(ast.Expr(lowering.mark(node, lowering.line, field.description)))
        return
    if shows_order:
        replace_early_parts(field, [lowering.save(part) for part in early_parts(field)])
    if _may_store_announced_nil(lowering, field, value):
        target = _access(lowering, field, lowering.line, build.STORE)
        if type(target) is ast.Attribute:
            assert type(value.node) is ast.Call and type(target.value) is ast.Name
            declare_store(value.node, target.value.id)
    else:
        target = target_for(lowering, field, value)
    lowering.emit(build.assign(target, lowering.lua(value)))


def _may_store_announced_nil(lowering: Lowering, field: Place, value: Operand) -> bool:
    """The runtime's `nil_stores` finds the table by its variable, among the locals."""
    return (
        value.announces_nil
        and lowering.is_annotated
        and type(field.table.node) is ast.Name
        and field.table.static == TABLE
    )


def target_for(lowering: Lowering, field: Place, value: Operand) -> ast.expr:
    may_be_attribute = not value.type.may_be(NIL)
    return _access(lowering, field, lowering.line, build.STORE, may_be_attribute)
