"""Loops, labelled blocks and jumps."""

from __future__ import annotations

import ast

from intopy.emit import build
from intopy.emit.build import offset
from intopy.emit.jumps import Destination, Loop, falls_through
from intopy.languages.lua.emitters.plain import variables
from intopy.languages.lua.emitters.plain.context import Emitter
from intopy.languages.lua.ir import nodes as ir
from intopy.languages.lua.ir.walking import Body
from intopy.languages.lua.types.lattice import INTEGER


def jump(emitter: Emitter, statement: ir.Jump) -> None:
    frame = emitter.frame
    loop = frame.loops[statement.label]
    for part in frame.jumps.to(Destination(loop, statement.action, statement.hint)):
        emitter.emit(part)


def body_of(
    emitter: Emitter, label: ir.Label, body: Body, repeats: bool = True
) -> tuple[Loop, list[ast.stmt]]:
    frame = emitter.frame
    with frame.jumps.inside(Loop()) as loop:
        frame.loops[label] = loop
        inner = emitter.loop_body(body) if repeats else emitter.block(body)
    del frame.loops[label]
    return loop, inner


def emit_loop(emitter: Emitter, loop: Loop, code: ast.stmt, cleanup: Body) -> None:
    cleaning = emitter.block(cleanup)
    for part in (*loop.before, code, *cleaning, *loop.after):
        emitter.out.statements.append(
            emitter.sites.mark(part, emitter.line, ir.ITERATOR_NAMES)
        )


def while_loop(emitter: Emitter, statement: ir.While) -> None:
    test = emitter.value(statement.test)
    loop, body = body_of(emitter, statement.label, statement.body)
    emit_loop(emitter, loop, ast.While(test, build.suite(body), []), statement.cleanup)


def block(emitter: Emitter, statement: ir.Block) -> None:
    label = statement.label
    run_once(emitter, *body_of(emitter, label, statement.body, label.is_continued))


def run_once(emitter: Emitter, loop: Loop, body: list[ast.stmt]) -> None:
    if falls_through(body):
        body.append(ast.Break())
    emit_loop(emitter, loop, build.loop_forever(body), [])


def for_loop(emitter: Emitter, statement: ir.For) -> None:
    iterate_over(emitter, statement, emitter.value(statement.source))


def iterate_over(emitter: Emitter, statement: ir.For, source: ast.expr) -> None:
    targets = [variables.target_of(emitter, each, True) for each in statement.targets]
    finish_for(emitter, statement, padded(emitter, statement, targets), source, [])


def padded(
    emitter: Emitter, statement: ir.For, targets: list[ast.expr]
) -> list[ast.expr]:
    """Each entry is a key and a value, whether or not the loop takes both."""
    source, names = statement.source, emitter.frame.names
    if type(source) is ir.Entries and len(statement.targets) == 1:
        return [*targets, build.target(names.discard())]
    if type(source) is ir.Walk and source.gives == "both" and len(targets) == 1:
        # mypy gives it the type of the items.
        return [*targets, build.target(names.fresh("_item"))]
    return targets


def finish_for(
    emitter: Emitter,
    statement: ir.For,
    targets: list[ast.expr],
    source: ast.expr,
    prologue: list[ast.stmt],
) -> None:
    cleanup = statement.cleanup
    if emitter.counts_memory and type(statement.source) is not ir.Range:
        # A measure of memory sees only what is in a variable.
        holder = ir.Temporary(statement.source.type, ir.STABLE, "iterator")
        source = ast.NamedExpr(build.target(emitter.name_of(holder)), source)
        cleanup = [ir.Clear(statement.line, [holder]), *cleanup]
    loop, body = body_of(emitter, statement.label, statement.body)
    code = ast.For(build.targets(targets), source, build.suite(prologue + body), [])
    emit_loop(emitter, loop, code, cleanup)


def numbers(emitter: Emitter, node: ir.Range, codes: list[ast.expr]) -> ast.expr:
    if node.type.kinds == INTEGER:
        codes = [
            (
                emitter.coerce(bound, code, INTEGER)
                if node.is_native or place != 1
                else code
            )
            for place, (bound, code) in enumerate(zip(node.bounds, codes, strict=True))
        ]
    if not node.is_native:
        return emitter.mark(emitter.helper("numeric_range", *codes), node.site)
    return native_range(codes, len(codes) == 2 or node.bounds[2].type.low > 0)


def native_range(codes: list[ast.expr], is_rising: bool) -> ast.expr:
    """Python's `range`, from a first value, a last one and maybe a step."""
    start, last, *step = codes
    bounds = [start, offset(last, 1 if is_rising else -1), *step]
    is_from_zero = type(start) is ast.Constant and start.value == 0 and not step
    return build.call(build.name("range"), *bounds[is_from_zero:])


def entry_operands(node: ir.Entries) -> list[ir.Expression]:
    return [node.argument] if node.is_proven else [node.function, node.argument]


def entries(emitter: Emitter, node: ir.Entries) -> ast.expr:
    return entries_from(emitter, node, emitter.values(entry_operands(node)))


def entries_from(emitter: Emitter, node: ir.Entries, codes: list[ast.expr]) -> ast.expr:
    proven = "each_item" if node.walks == "items" else "each_pair"
    call = emitter.helper(proven if node.is_proven else "entries", *codes)
    return emitter.mark(call, node.site)


def iterate(emitter: Emitter, node: ir.Iterate, codes: list[ast.expr]) -> ast.expr:
    if node.width == 1:
        return emitter.mark(emitter.helper("iterate", *codes), node.site)
    rows = emitter.helper("iterate_rows", ast.Constant(node.width), *codes)
    return emitter.mark(rows, node.site)


def close_loop(
    emitter: Emitter, statement: ir.CloseLoop, codes: list[ast.expr]
) -> None:
    guard = emitter.sites.mark(emitter.helper("closing_loop", *codes), statement.line)
    item = ast.withitem(guard, build.target(emitter.name_of(statement.holder)))
    emit_loop(emitter, Loop(), ast.With([item], emitter.block(statement.body)), [])
