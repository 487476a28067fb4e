"""Calls a program's own iterator from the loop itself, with no generator between.

step, subject, control = iterator_triple(...)
while True:
    key, value = take(2, step(subject, control))
    if key is None: break
    control = key
"""

from __future__ import annotations

from intopy.languages.lua.ir import building
from intopy.languages.lua.ir import nodes as ir
from intopy.languages.lua.ir.walking import Body
from intopy.languages.lua.types.lattice import ANY, ANY_RESULTS


def call_directly(loop: ir.Statement) -> Body | None:
    if type(loop) is not ir.For or type(loop.source) is not ir.Iterate:
        return None
    if not loop.source.is_custom:
        return None
    line, source = loop.line, loop.source
    step = building.temporary("step", building.A_FUNCTION)
    subject, control = building.temporary("subject"), building.temporary("control")
    triple = ir.Intrinsic(ANY, ir.EFFECTFUL, "iterator_triple", [source.triple])
    call = ir.Call(
        ANY, ir.EFFECTFUL, step, [subject, control], source.site, ANY_RESULTS
    )
    first = loop.targets[0]
    key = ir.Read(ANY, ir.STABLE, first) if isinstance(first, ir.Local) else first
    is_over = ir.Equal(building.A_BOOLEAN, ir.PURE, key, building.nil(), False, None)
    body = [
        _take_row(loop, call),
        building.break_when(line, building.unboxed(is_over), loop.label),
        ir.Save(line, control, key),
        *loop.body,
    ]
    cleanup = [*loop.cleanup, ir.Clear(line, [step, subject, control])]
    return [
        ir.Unpack(line, [step, subject, control], triple, ANY_RESULTS, True),
        ir.While(line, loop.label, building.boolean(True), body, cleanup),
    ]


def _take_row(loop: ir.For, call: ir.Call) -> ir.Statement:
    if len(loop.targets) > 1:
        return ir.Unpack(loop.line, loop.targets, call, ANY_RESULTS, False, True)
    target, value = loop.targets[0], ir.First(ANY, ir.EFFECTFUL, call, False)
    if isinstance(target, ir.Local):
        return ir.Declare(loop.line, target, value)
    return ir.Save(loop.line, target, value)
