"""Adding an item to the end of a table's array."""

from __future__ import annotations

import ast
from functools import partial

from intopy.emit import build
from intopy.emit.conditions import all_of, any_of, is_same
from intopy.languages.lua.emitters.fast import operands, speculation
from intopy.languages.lua.emitters.fast.context import Speculating
from intopy.languages.lua.emitters.fast.expressions import call_sites, calls, tables
from intopy.languages.lua.emitters.fast.expressions.call_sites import CallSite
from intopy.languages.lua.emitters.fast.terms import Term, codes_of, slot, unless_nil
from intopy.languages.lua.emitters.plain import calls as plain_calls
from intopy.languages.lua.emitters.plain import metering
from intopy.languages.lua.emitters.plain import tables as plain
from intopy.languages.lua.ir import nodes as ir
from intopy.runtime.lua.sandbox.metering import ITEM_SIZE


def append(emitter: Speculating, statement: ir.Append) -> None:
    parts = operands.without_effects(emitter, (statement.table, statement.value))

    def expand() -> None:
        table, value = speculation.expanded_atoms(emitter, parts)
        helping = partial(plain.append, emitter, statement, [table.code, value.code])
        _push(emitter, [], table, value, emitter.out.capture(helping)[0])

    speculation.run(
        emitter, expand, partial(plain.append, emitter, statement, codes_of(parts))
    )


def insert(emitter: Speculating, site: CallSite) -> None:
    """A call of what is probably `table.insert`, with a table and a value."""
    parts = calls.operands_of(emitter, site)

    def expand() -> None:
        function, table, value = atoms = speculation.expanded_atoms(emitter, parts)
        tests: list[ast.expr] = []
        if not site.is_proven:
            emitter.may_fail()
            tests.append(is_same(function.code, emitter.member(site.name)))
        slow = plain_calls.all_results(emitter, site.node, codes_of(atoms), True)
        _push(emitter, tests, table, value, [ast.Expr(slow)])

    def fall_back() -> None:
        emitter.emit(ast.Expr(call_sites.written(emitter, site, codes_of(parts))))

    metering.reserve(emitter, ITEM_SIZE)
    speculation.run(emitter, expand, fall_back)


def _push(
    emitter: Speculating,
    tests: list[ast.expr],
    table: Term,
    value: Term,
    slow: list[ast.stmt],
) -> None:
    holder = tables.known_view(emitter, table)
    if holder is None:
        holder = table.code
        emitter.may_fail()
    emitter.emit(append_if(emitter, tests + unless_nil(value), holder, value, slow))


def append_if(
    emitter: Speculating,
    tests: list[ast.expr],
    holder: ast.expr,
    value: Term,
    slow: list[ast.stmt],
    key: ast.expr | None = None,
) -> ast.stmt:
    """A key in the hash might have to follow the new item into the array."""
    entries, size = build.attribute(holder, "hash_"), tables.size(holder)
    if key is None:
        first, again = emitter.share(size)
        tests = [*tests, first]
        key, following = _plus(again, 1), _plus(again, 2)
    else:
        is_next = build.compare(key, ast.Eq(), _plus(size, 1))
        tests = [*tests, is_next, build.compare(key, ast.Gt(), ast.Constant(1))]
        following = _plus(key, 1)
    is_last = any_of(
        build.negation(entries), build.compare(following, ast.NotIn(), entries)
    )
    push = build.attribute(build.attribute(holder, "array_"), "append")
    fast: list[ast.stmt] = [
        ast.Expr(build.call(push, value.code)),
        build.assign(slot(holder, "size_"), key),
    ]
    return ast.If(all_of([*tests, is_last]), fast, slow)


def _plus(number: ast.expr, step: int) -> ast.expr:
    return ast.BinOp(number, ast.Add(), ast.Constant(step))
