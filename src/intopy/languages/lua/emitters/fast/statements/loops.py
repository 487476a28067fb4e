"""Loops."""

from __future__ import annotations

import ast
from dataclasses import replace

from intopy.emit import build
from intopy.emit.conditions import all_of, any_of, is_none, is_same, when
from intopy.languages.lua.emitters.fast import operands
from intopy.languages.lua.emitters.fast.context import Speculating
from intopy.languages.lua.emitters.fast.expressions import tables
from intopy.languages.lua.emitters.fast.terms import codes_of
from intopy.languages.lua.emitters.plain import loops as plain
from intopy.languages.lua.emitters.plain.variables import target_of
from intopy.languages.lua.ir import building
from intopy.languages.lua.ir import nodes as ir
from intopy.languages.lua.ir.walking import is_always_true
from intopy.languages.lua.types.lattice import INTEGER, TABLE


def while_loop(emitter: Speculating, loop: ir.While) -> None:
    """CPython 3.11 specialises a running function only after plain jumps back."""
    body = loop.body
    if not is_always_true(loop.test):
        is_over = building.negation(loop.test)
        body = [building.break_when(loop.line, is_over, loop.label), *body]
    plain.while_loop(emitter, replace(loop, test=building.boolean(True), body=body))


def for_loop(emitter: Speculating, loop: ir.For) -> None:
    source = loop.source
    if (
        type(source) is ir.Entries
        and source.walks == "items"
        and not emitter.is_too_deep
    ):
        _over_items(emitter, loop, source)
    elif type(source) is ir.Range and not source.is_native:
        emitter.scope.numbers.add(loop.targets[0])
        code = _range(emitter, source) if emitter.expands else emitter.value(source)
        plain.iterate_over(emitter, loop, code)
    else:
        plain.for_loop(emitter, loop)


def _range(emitter: Speculating, node: ir.Range) -> ast.expr:
    first, limit, *step = bounds = operands.atoms(emitter, node.bounds)
    slow = plain.numbers(emitter, node, codes_of(bounds))
    is_rising = not step or step[0].type.low > 0
    if step and not (
        step[0].type.kinds == INTEGER and (is_rising or step[0].type.high < 0)
    ):
        return slow
    fast = plain.native_range(codes_of(bounds), is_rising)
    return when(emitter.guards(INTEGER, first, limit), fast, slow)


def _targets(emitter: Speculating, loop: ir.For) -> list[ast.expr]:
    targets = [target_of(emitter, target, True) for target in loop.targets]
    return plain.padded(emitter, loop, targets)


def _over_items(emitter: Speculating, loop: ir.For, source: ir.Entries) -> None:
    """`ipairs`, or whatever `GenericIterator` stands in for.

    while True:
        position += 1
        if position > items.size_ or (item := items.array_[position]) is None:
            if (row := next_iteration(items, position)) is None: break
            key, item = row
        else:
            key = position
    """
    first, argument = loop.targets[0], source.argument
    reads_key = isinstance(first, ir.Temporary) or (
        first.variable.reads > 0 or first.variable.is_assigned
    )
    is_new = type(argument) is ir.NewTable and all(f.is_item for f in argument.fields)
    if is_new and type(argument) is ir.NewTable and not reads_key:
        # `for _, item in ipairs({...})` needs no table.
        values = building.pack([field.value for field in argument.fields])
        parts = operands.terms(emitter, [source.function, values])
        code = emitter.mark(
            emitter.helper("each_argument", *codes_of(parts)), source.site
        )
        return plain.finish_for(emitter, loop, _targets(emitter, loop)[1:], code, [])
    holder = building.temporary("items")
    items = _start(emitter, source, emitter.name_of(holder))
    position = build.name(emitter.frame.names.fresh("position"))
    emitter.emit(build.assign(position.id, ast.Constant(0)))
    key, item = targets = _targets(emitter, loop)
    assert type(item) is ast.Name
    found = ast.NamedExpr(item, tables.array_item(items, position))
    is_past = build.compare(position, ast.Gt(), tables.size(items))
    row, again = emitter.share(
        build.call(emitter.support("next_iteration"), items, position)
    )
    # The hash never holds the key that follows the array.
    length = build.call(build.name("len"), build.attribute(items, "array_"))
    is_end = build.compare(position, ast.Eq(), length)
    is_plain = is_none(build.attribute(items, "meta_"))
    is_over = any_of(all_of([is_plain, is_end]), is_none(row))
    slow = [
        ast.If(is_over, [ast.Break()], []),
        build.assign(build.targets(targets), again),
    ]
    fast = [build.assign(key, position)] if reads_key else []
    step: list[ast.stmt] = [
        ast.AugAssign(build.target(position.id), ast.Add(), ast.Constant(1)),
        ast.If(any_of(is_past, is_none(found)), slow, fast),
    ]
    emitter.scope.numbers.add(first)
    jumps, body = plain.body_of(emitter, loop.label, loop.body)
    cleanup = [ir.Clear(loop.line, [holder]), *loop.cleanup]
    return plain.emit_loop(emitter, jumps, build.loop_forever(step + body), cleanup)


def _start(emitter: Speculating, source: ir.Entries, name: str) -> ast.expr:
    """Puts what the loop walks into a variable."""
    argument = source.argument
    # A list of results is a table only if it is that one value.
    subject = argument.source if type(argument) is ir.Spread else argument
    function, table = operands.atoms(emitter, [source.function, subject])
    tests = (
        [] if source.is_proven else [is_same(function.code, emitter.member("ipairs"))]
    )
    tests += emitter.guards(TABLE, table)
    if "__ipairs" in emitter.version.table_events and source.type.kinds != INTEGER:
        tests.append(is_none(build.attribute(table.code, "meta_")))
    other = build.call(emitter.support("GenericIterator"), function.code, table.code)
    emitter.emit(
        build.assign(name, when(tests, table.code, emitter.mark(other, source.site)))
    )
    return build.name(name)
