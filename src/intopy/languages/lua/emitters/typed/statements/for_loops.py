"""Each kind of `for`, as a loop over a range, a container or an iterator."""

from __future__ import annotations

import ast

from intopy.emit import build
from intopy.languages.lua.emitters.plain import loops
from intopy.languages.lua.emitters.typed.context import Packed, Spelling, is_path
from intopy.languages.lua.emitters.typed.library import LOOP_FORMS
from intopy.languages.lua.emitters.typed.statements import variables
from intopy.languages.lua.emitters.typed.type_names import (
    annotation,
    key_of,
    seen_by_mypy,
)
from intopy.languages.lua.emitters.typed.values import calls, lists, operators, tables
from intopy.languages.lua.inferred.loops import table_of_next
from intopy.languages.lua.inferred.structures import Use
from intopy.languages.lua.inferred.types import (
    A_BOOLEAN,
    A_NUMBER,
    AN_INTEGER,
    DYNAMIC,
    SCALAR,
    Type,
    values_of,
)
from intopy.languages.lua.ir import nodes as ir
from intopy.languages.lua.ir.rewriting import locals_read_in
from intopy.languages.lua.ir.walking import operands, statements_in, subexpressions
from intopy.languages.lua.types.lattice import INTEGER, NIL, TABLE


def for_loop(emitter: Spelling, node: ir.For) -> None:
    source, holders = _as_pairs(emitter, node.source), node.targets
    if type(source) is ir.Range:
        row = _numbers(emitter, source)
    elif type(source) is ir.Iterate:
        row = _iterate(emitter, source)
    else:
        assert type(source) is ir.Entries
        if _merges(emitter, node, source):
            return
        is_typed = source not in emitter.types.dynamic
        shape = emitter.types[source.argument].shape if is_typed else None
        if (
            shape
            and shape.form in ("dict", "set")
            and all(map(_is_unused, holders[1:]))
        ):
            holders = holders[:1]
        skips_key = len(holders) == 2 and _is_unused(holders[0])
        row = _entries(emitter, node, source, len(holders) == 1, skips_key)
        holders = holders[1:] if skips_key and row.form == "one" else holders
    targets, prologue = variables.targets_for(
        emitter, holders, row.values.items, True, row.is_evident
    )
    loops.finish_for(emitter, node, targets, row.code, prologue)
    for each in node.body:
        if type(each) is ir.Store and _is_backfill(emitter, each):
            reverse = build.attribute(emitter.used(each.table, TABLE), "reverse")
            emitter.emit(ast.Expr(build.call(reverse)))


def _is_unused(holder: ir.Local | ir.Temporary) -> bool:
    variable = holder.variable if isinstance(holder, ir.Local) else None
    return variable is not None and not (variable.reads or variable.is_assigned)


def _is_backfill(emitter: Spelling, node: ir.Store) -> bool:
    shape = tables.shape_at(emitter, node)
    is_list = shape is not None and shape.form == "list"
    return is_list and emitter.types.list_stores.get(node) == "backfill"


def _as_pairs(emitter: Spelling, source: ir.Expression) -> ir.Expression:
    """`next, t` is `pairs(t)` for a typed table, which has no metatable."""
    if type(source) is not ir.Iterate or source in emitter.types.dynamic:
        return source
    triple = emitter.loop_sources.get(source.triple, source.triple)
    table = table_of_next(emitter.types, triple)
    if table is None or emitter.types[table].shape is None:
        return source
    return ir.Entries(
        source.type, source.effect, triple, table, "pairs", True, source.site
    )


def _row(code: ast.expr, *types: Type) -> Packed:
    values = values_of(*map(seen_by_mypy, types))
    return Packed(code, values, "one" if len(types) == 1 else "tuple")


def _numbers(emitter: Spelling, node: ir.Range) -> Packed:
    types = [emitter.types[each].truthy() for each in node.bounds]
    is_integer = all(each.kinds == INTEGER for each in types[::2])
    if is_integer and types[1].kinds == INTEGER:
        is_rising = len(types) == 2 or types[2].low >= 0
        # Python raises for a step of zero, as Lua does.
        if is_rising or types[2].high <= 0:
            codes = [operators.integer(emitter, each) for each in node.bounds]
            code = loops.native_range(codes, is_rising)
            assert type(code) is ast.Call
            code.func = emitter.builtin("range")
            return _row(code, AN_INTEGER)
    start, limit, *step = node.bounds
    is_endless = type(limit) is ir.Library and limit.member.name == "math.huge"
    if is_endless and is_integer and start.constant in (0, 1) and not step:
        code = build.call(emitter.standard("itertools", "count"), emitter.value(start))
        return _row(code, AN_INTEGER)
    codes = [
        (
            operators.integer(emitter, each)
            if is_integer and at != 1
            else emitter.value(each)
        )
        for at, each in enumerate(node.bounds)
    ]
    code = emitter.helper("numeric_range", *codes)
    return _row(code, AN_INTEGER if is_integer else A_NUMBER)


def _entries(
    emitter: Spelling, loop: ir.For, node: ir.Entries, skips_item: bool, skips_key: bool
) -> Packed:
    argument, types = node.argument, emitter.types
    shape = None if node in types.dynamic else types[argument].shape
    if shape is None:
        # With no value at all, Lua's error has other words.
        is_given = (
            type(argument) is not ir.Spread or types.lists[argument.source].fewest
        )
        if types.member_of(node.function) and is_given:
            is_items = node.walks == "items"
            walked = (
                emitter.convert(lists.first(emitter, argument.source), DYNAMIC)
                if type(argument) is ir.Spread
                else emitter.value(argument)
            )
            code = emitter.helper("each_item" if is_items else "each_pair", walked)
            return _row(code, AN_INTEGER if is_items else DYNAMIC, DYNAMIC)
        code = emitter.helper("entries", *emitter.values([node.function, argument]))
        return _row(code, DYNAMIC, DYNAMIC)
    table = emitter.convert(
        lists.first(
            emitter, argument.source if type(argument) is ir.Spread else argument
        ),
        types[argument].only(TABLE),
    )
    key, item = shape.key.type, shape.item.type
    if type(argument) is ir.NewTable and item.kinds & ~SCALAR:
        # mypy would find a type of its own for the items.
        name, note = emitter.frame.names.fresh("items"), annotation(
            emitter, types[argument]
        )
        emitter.emit(build.assign(name, table, note))
        table = build.name(name)
    if shape.form == "list":
        if skips_key:
            return _row(table, item)
        return _row(
            emitter.python("enumerate", table, ast.Constant(1)), AN_INTEGER, item
        )
    if node.walks == "items":
        return _row(emitter.support("each_position", table), AN_INTEGER, item)
    is_set = shape.form == "set"
    if shape.uses & (Use.REMOVAL | Use.ESCAPED) and _may_store(emitter, loop):
        # Lua lets a traversal remove entries.
        if skips_item:
            return _row(emitter.support("live_keys", table), key)
        table = emitter.support("live_members" if is_set else "live_items", table)
        return _row(table, key, A_BOOLEAN if is_set else item)
    if skips_item:
        return _row(table, key)
    if is_set:
        return _row(emitter.support("live_members", table), key, A_BOOLEAN)
    if skips_key:
        return _row(build.call(build.attribute(table, "values")), item)
    return _row(build.call(build.attribute(table, "items")), key, item)


def _merges(emitter: Spelling, loop: ir.For, entries: ir.Entries) -> bool:
    """Emits a loop that only copies one dict into another, as `update`."""
    types = emitter.types
    match loop.targets, [it for it in loop.body if type(it) is not ir.Release]:
        case [key, item], [
            ir.Store(key=ir.Read() as stored_key, value=ir.Read() as value) as store
        ] if (stored_key.local is key and value.local is item):
            pass
        case _:
            return False
    source, target = types[entries.argument].shape, types[store.table].shape
    reads = locals_read_in(subexpressions([store.table]))
    if not (source and target and source.form == target.form == "dict"):
        return False
    if (
        not types.dynamic.isdisjoint((entries, store))
        or entries.walks == "items"
        or not store.table.is_stable
        or type(entries.argument) is ir.Spread
        or types[store.table].kinds != TABLE
        or key in reads
        or item in reads
        or key_of(source.key.type) != key_of(target.key.type)
        or key_of(source.item.type) != key_of(target.item.type)
    ):
        return False
    codes = [emitter.used(each, TABLE) for each in (store.table, entries.argument)]
    match emitter.out.statements[-1:], codes[0]:
        case [ast.AnnAssign(ast.Name(name), _, ast.Dict([])) as made], ast.Name(
            own
        ) if (name == own and is_path(codes[1]) and ast.unparse(codes[1]) != own):
            made.value = build.method_call(codes[1], "copy")
        case _:
            emitter.emit(ast.Expr(build.method_call(codes[0], "update", codes[1])))
    return True


def _may_store(emitter: Spelling, loop: ir.For) -> bool:
    return loop not in emitter.types.steady_loops and any(
        each in emitter.types.dynamic
        or emitter.runs_code(*operands(each))
        or isinstance(each, (ir.Store, ir.StoreMany))
        and any(emitter.types[part].may_be(NIL) for part in operands(each))
        for each in statements_in(loop.body)
    )


def _iterate(emitter: Spelling, node: ir.Iterate) -> Packed:
    types, triple = emitter.types, emitter.loop_sources.get(node.triple, node.triple)
    if node not in types.dynamic and node in types.callees:
        return _steps(emitter, node, triple)
    typed = calls.library_call(emitter, triple) if type(triple) is ir.Call else None
    if node not in types.dynamic and typed and typed.name in LOOP_FORMS:
        return LOOP_FORMS[typed.name](typed)
    source = lists.as_results(emitter, emitter.packed(triple))
    return _row(loops.iterate(emitter, node, [source]), *[DYNAMIC] * node.width)


def _steps(emitter: Spelling, node: ir.Iterate, triple: ir.Expression) -> Packed:
    """A loop over one of the project's own functions or coroutines."""
    types = emitter.types
    signature, function = types.callees[node].find(), types[triple].truthy()
    wanted = [function, *(it.declared.type for it in signature.parameters)]
    nodes = lists.parts_of(triple, triple in types.lists)
    codes = lists.fitted(emitter, nodes, wanted, None, len(wanted))
    if types.control.handles_of(signature):
        return _row(codes[0], *types.lists[node].items or [DYNAMIC])
    first, *others = signature.returns.items or [DYNAMIC]
    if others or signature.parameters:
        code = emitter.support("each_row" if others else "each_key", *codes)
    else:
        code = emitter.python("iter", codes[0], ast.Constant(None))
    return _row(code, first.present(), *others)


def close_loop(emitter: Spelling, node: ir.CloseLoop) -> None:
    """A list of fewer than four values has none to close."""
    values = emitter.types.lists[node.holder]
    loop = node.body[0]
    is_typed = type(loop) is ir.For and loop.source not in emitter.types.dynamic
    if is_typed or values.rest is None and len(values.items) < 4:
        emitter.loop_sources[node.holder] = node.triple
        return emitter.emit_all(node.body)
    source = lists.as_results(emitter, emitter.packed(node.triple))
    name = build.name(emitter.name_of(node.holder))
    emitter.held_lists[node.holder] = Packed(
        name, values_of()._replace(rest=DYNAMIC), "results"
    )
    return loops.close_loop(emitter, node, [source])
