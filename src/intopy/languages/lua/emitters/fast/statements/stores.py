"""Storing fields, by the direct paths that `Table` describes."""

from __future__ import annotations

import ast
from functools import partial

from intopy.emit import build
from intopy.emit.conditions import all_of, any_of, is_none, is_same, opposite
from intopy.languages.lua.emitters.fast import operands, speculation
from intopy.languages.lua.emitters.fast.context import SPECULATIVE, Speculating
from intopy.languages.lua.emitters.fast.expressions import fused_arithmetic, tables
from intopy.languages.lua.emitters.fast.expressions.fused_arithmetic import Unchecked
from intopy.languages.lua.emitters.fast.statements.appending import append_if
from intopy.languages.lua.emitters.fast.terms import Term, codes_of, slot, unless_nil
from intopy.languages.lua.emitters.plain import metering
from intopy.languages.lua.emitters.plain import tables as plain
from intopy.languages.lua.ir import nodes as ir
from intopy.languages.lua.types.lattice import INTEGER, NIL, NUMBER, STRING, TABLE


def store(emitter: Speculating, statement: ir.Store) -> None:
    is_value_last = statement.order == "value_last"
    parts: list[Term] = []
    if not is_value_last:
        value = emitter.reduce(statement.value)
        if value.form == "fused" and _update(emitter, statement, value):
            return
        parts.append(operands.as_operand(emitter, value))
    parts = operands.without_effects(emitter, [statement.table], False, parts)
    operands.without_effects(emitter, [statement.key], True, parts)
    if is_value_last:
        operands.without_effects(emitter, [statement.value], False, parts)
    # Where the table, the key and the value stand in the order of evaluation.
    places = (0, 1, 2) if is_value_last else (1, 2, 0)
    table, _, value = given = [parts[place] for place in places]
    if plain.field_name(emitter, statement.key) and value.operation is None:
        _keep_view(emitter, table)
    speculation.run(
        emitter,
        partial(_expand, emitter, statement, parts, places),
        partial(plain.store, emitter, statement, codes_of(given)),
    )


def _update(emitter: Speculating, statement: ir.Store, value: Term) -> bool:
    """`t.x = t.x + y`: once the sum is known to be a number, `t` is a table."""
    name, node, operation = (
        plain.field_name(emitter, statement.key),
        value.node,
        value.operation,
    )
    if name is None or not value.type.may_be(NIL):
        return False
    if not isinstance(statement.table, (ir.Read, ir.Temporary)):
        return False
    table = emitter.reduce(statement.table)
    if not _reads_field_of(value, table):
        return False
    assert type(node) is ir.Arithmetic and operation is not None
    number, is_wrong, slow = fused_arithmetic.on_its_own(
        emitter, node, operation.operands
    )
    codes = [table.code, ast.Constant(name), slow]
    storing, _ = emitter.out.capture(partial(plain.store, emitter, statement, codes))
    place = emitter.mark(slot(table.code, name), statement.site)
    emitter.emit(ast.If(is_wrong, storing, [build.assign(place, number)]))
    return True


def _reads_field_of(value: Term, table: Term) -> bool:
    """Whether a speculation on a value fails unless this variable holds a table."""
    operation = value.operation
    if operation is None or operation.rebuild is not None or table.variable is None:
        return False
    if type(value.node) is ir.Arithmetic:
        return any(_reads_field_of(part, table) for part in operation.operands)
    if type(value.node) is not ir.Index or len(operation.operands) != 1:
        return False
    subject = operation.operands[0]
    return subject.variable is table.variable or _reads_field_of(subject, table)


def _keep_view(emitter: Speculating, table: Term) -> None:
    """Keeps `fields(variable)` for the stores that probably follow."""
    local, scope = table.variable, emitter.scope
    if type(local) is not ir.Local or local.is_exposed or not table.is_stable:
        return
    if (
        local.variable.indexings + local.variable.method_calls < 2
        or emitter.counts_memory
    ):
        return
    if tables.known_view(emitter, table) is not None:
        return
    hint = f"{emitter.storage[local.variable].name}_fields"
    if hint not in scope.view_names:
        scope.view_names[hint] = emitter.frame.names.fresh(hint)
    name = scope.views[local] = scope.view_names[hint]
    body = [
        ast.Expr(build.attribute(table.code, "meta_")),
        build.assign(name, table.code),
    ]
    other = build.assign(name, emitter.helper("fields", table.code))
    emitter.speculate(body, "AttributeError", other)


def _expand(
    emitter: Speculating,
    statement: ir.Store,
    parts: list[Term],
    places: tuple[int, ...],
) -> None:
    keys: list[Unchecked] = []

    def operand(position: int) -> Term:
        if position == places[1]:
            keys.append(fused_arithmetic.unchecked(emitter, parts[position]))
            return keys[0].term
        found = speculation.expanded(emitter, parts[position])
        return emitter.named(found) if position == places[0] else emitter.atom(found)

    atoms = emitter.out.extend([], range(3), operand)
    table, keys[0].term, value = (atoms[place] for place in places)
    name, holder = plain.field_name(emitter, statement.key), tables.known_view(
        emitter, table
    )
    if holder is None:
        holder = table.code
        emitter.may_fail()
        if name is not None and not _reads_field_of(parts[places[2]], parts[places[0]]):
            tables.insist_on_table(emitter, holder, SPECULATIVE)
    # As a subscript, the call would go through C and take twice as long. A key could
    # hide the method of a table, but not that of its class.
    set_item = build.attribute(build.attribute(holder, "__class__"), "__setitem__")
    call = build.call(set_item, holder, tables.exact_key(emitter, keys[0]), value.code)
    slow: list[ast.stmt] = [ast.Expr(emitter.mark(call, statement.site))]
    if name is None:
        emitted = _store_item(emitter, statement, holder, keys[0], value, slow)
    else:
        emitted = [_store_field(emitter, statement.site, holder, name, value, slow)]
    for part in emitted:
        emitter.emit(part)


def _store_field(
    emitter: Speculating,
    site: ir.Site,
    holder: ast.expr,
    name: str,
    value: Term,
    slow: list[ast.stmt],
) -> ast.stmt:
    if value.type.kinds == NIL:
        return _clear(emitter, site, holder, name, slow)
    fast = build.assign(emitter.mark(slot(holder, name), site), value.code)
    if name == "__index" and type(value.code) is ast.Name:
        # Constructors store `self.__index = self` each time, which is watched and slow.
        is_new = is_same(tables.in_hash(holder, ast.Constant(name)), value.code, False)
        fast = ast.If(is_new, [fast], [])
    if not value.type.may_be(NIL):
        return fast
    # A link to another table is often nil, and a number or a string seldom is.
    if value.predicted & TABLE or not value.predicted & (NUMBER | STRING):
        slow = [_clear(emitter, site, holder, name, slow)]
    # The branch that comes last needs no jump after it.
    return ast.If(is_none(value.code), slow, [fast])


def _clear(
    emitter: Speculating,
    site: ir.Site,
    holder: ast.expr,
    name: str,
    slow: list[ast.stmt],
) -> ast.stmt:
    """`del` needs something to delete, and a walk of the table must hear of it."""
    is_compact = is_same(
        build.attribute(holder, "hash_"), emitter.support("NO_ENTRIES")
    )
    is_unwalked = any_of(is_compact, is_none(build.attribute(holder, "cursor_")))
    fast: list[ast.stmt] = [
        build.assign(slot(holder, name), emitter.support("POISON")),
        ast.Delete([emitter.mark(ast.Attribute(holder, name, ast.Del()), site)]),
    ]
    return ast.If(is_unwalked, fast, slow)


def _store_item(
    emitter: Speculating,
    statement: ir.Store,
    holder: ast.expr,
    key: Unchecked,
    value: Term,
    slow: list[ast.stmt],
) -> list[ast.stmt]:
    if value.type.kinds == NIL:
        return slow
    term = key.term
    if term.predicted & ~NUMBER:
        slow = [_put_in_hash(emitter, holder, term, value, slow)]
    slow[:0] = emitter.out.capture(
        partial(metering.reserve, emitter, statement.hash_surcharge)
    )[0]
    if not tables.may_be_in_array(term):
        return slow
    tests = unless_nil(value)
    if not term.predicted & ~NUMBER:
        checks = [*tests, *emitter.guards(INTEGER, term)]
        slow = [append_if(emitter, checks, holder, value, slow, term.code)]
    tests += tables.is_in_array(emitter, holder, key)
    fast = build.assign(tables.array_item(holder, term.code, build.STORE), value.code)
    return [ast.If(opposite(all_of(tests)), slow, [fast])]


def _put_in_hash(
    emitter: Speculating, holder: ast.expr, key: Term, value: Term, slow: list[ast.stmt]
) -> ast.stmt:
    is_unwatched = is_none(build.attribute(holder, "watch_"))
    tests = [*unless_nil(value), *tables.is_plain_map(holder), is_unwatched]
    if key.predicted == STRING:
        tests += emitter.guards(STRING, key)
    elif key.type.may_be(NIL | NUMBER):
        kind, checked = emitter.class_of(key.code), emitter.support("CHECKED_KEYS")
        tests.append(build.compare(kind, ast.NotIn(), checked))
    place = ast.Subscript(build.attribute(holder, "hash_"), key.code, build.STORE)
    return ast.If(all_of(tests), [build.assign(place, value.code)], slow)
