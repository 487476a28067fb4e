"""Blocks, with their labels and to-be-closed variables."""

from __future__ import annotations

import ast
import sys
from bisect import bisect_right
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from itertools import accumulate
from typing import TypeAlias

from intopy.emit import build
from intopy.emit.jumps import Destination, Loop, falls_through, without_loop
from intopy.languages.lua.codegen import expressions, loops, statements, variables
from intopy.languages.lua.codegen.context import Lowering
from intopy.languages.lua.syntax import nodes
from intopy.languages.lua.types.lattice import ANY


@dataclass(slots=True)
class Step:
    """Something to lower in a statement's place."""

    start: int
    lower: Callable[[], None]


Item: TypeAlias = nodes.Statement | Step


def lower(
    lowering: Lowering,
    block: nodes.Block,
    loop: Loop | None = None,
    ending: Step | None = None,
) -> list[ast.stmt]:
    """`loop` is the one whose body this is; `ending` comes last, in its scope."""
    start = variables.open_scope(lowering)
    body, _ = lowering.out.capture(
        partial(
            lowering.descent.into, lower_into_current, lowering, block, loop, ending
        )
    )
    clearings = variables.close_scope(lowering, start)
    return body + clearings if clearings and falls_through(body) else body


def lower_into_current(
    lowering: Lowering,
    block: nodes.Block,
    loop: Loop | None = None,
    ending: Step | None = None,
) -> None:
    if not (lowering.gotos or lowering.remarks.is_kept or lowering.closes or ending):
        for statement in block.statements:
            statements.lower(lowering, statement)
        return
    items: list[Item] = [*block.statements]
    if ending is not None:
        items.append(ending)
    trailing: list[nodes.Label] = []
    while items and isinstance(last := items[-1], nodes.Label):
        trailing.append(last)
        items.pop()
    if loop is not None:
        for label in trailing:
            lowering.frame.labels[label] = (
                Destination(loop, "continue", label.name),
                None,
            )
        trailing = []
    lowering.remarks.open_block()
    _sequence(lowering, items, trailing[::-1])
    lowering.out.statements += lowering.remarks.before(block.end)


def _sequence(
    lowering: Lowering, items: list[Item], trailing: list[nodes.Label]
) -> None:
    """Trailing labels lie outside the scope of the block's variables."""
    for position, item in enumerate(items):
        if type(item) is nodes.Local and any(
            b.attribute == "close" for b in item.bindings
        ):
            rest = partial(_closed_scope, lowering, item, items[position + 1 :])
            items = [*items[:position], Step(item.start, rest)]
            break
    items = [*items, *trailing]
    labels = [
        position
        for position, item in enumerate(items)
        if type(item) is nodes.Label and item in lowering.gotos
    ]
    if labels:
        _labelled(lowering, items, labels)
    else:
        _each(lowering, items)


def _each(lowering: Lowering, items: list[Item]) -> None:
    for item in items:
        if isinstance(item, Step):
            item.lower()
        else:
            statements.lower(lowering, item)


def _closed_scope(lowering: Lowering, local: nodes.Local, rest: list[Item]) -> None:
    statements.lower(lowering, local)
    binding = next(b for b in local.bindings if b.attribute == "close")
    value = variables.read(lowering, lowering.scopes.declared[binding], ANY)
    guard = lowering.helper("closing", lowering.lua(value), ast.Constant(binding.name))
    lowering.frame.closings += 1
    body, _ = lowering.out.capture(
        lambda: lowering.descent.into(_sequence, lowering, rest, [])
    )
    lowering.frame.closings -= 1
    item = ast.withitem(lowering.mark(guard, local.line), None)
    lowering.emit(ast.With([item], build.suite(body)))


def goto(lowering: Lowering, statement: nodes.Goto) -> None:
    destination, variable = lowering.frame.labels[lowering.scopes.labels[statement]]
    if variable is not None:
        lowering.emit(build.assign(variable[0], ast.Constant(variable[1])))
    statements.jump(lowering, destination)


def _labelled(lowering: Lowering, items: list[Item], positions: list[int]) -> None:
    """Each label that stands apart gets a loop of its own; the others share one."""
    starts = [item.start for item in items]
    labels = [
        item for item in map(items.__getitem__, positions) if type(item) is nodes.Label
    ]
    # For each label, where the first jump to any later one stands.
    firsts = [min(goto.start for goto in lowering.gotos[label]) for label in labels]
    first_of_later = [*accumulate(firsts[:0:-1], min, initial=sys.maxsize)][::-1]
    done = 0
    for index, (position, label) in enumerate(zip(positions, labels, strict=True)):
        sources = [bisect_right(starts, g.start) - 1 for g in lowering.gotos[label]]
        earliest = min(sources)
        if max(sources) < position and first_of_later[index] > label.start:
            _each(lowering, items[done:earliest])
            _forward(lowering, items[earliest:position], label)
            done = position
        elif earliest > position and index == len(positions) - 1:
            _each(lowering, items[done:position])
            return _backward(lowering, items[position:], label)
        else:
            return _dispatch(lowering, items, done, positions[index:])
    return _each(lowering, items[done:])


def _forward(lowering: Lowering, items: list[Item], label: nodes.Label) -> None:
    loop = Loop()
    lowering.frame.labels[label] = Destination(loop, "break", label.name), None
    only = items[0]
    if len(items) == 1 and isinstance(only, loops.LOOPS):
        lowering.frame.next_loop = loop
        statements.lower(lowering, only)
    else:
        _once(lowering, loop, lambda: _each(lowering, items))


def _backward(lowering: Lowering, items: list[Item], label: nodes.Label) -> None:
    loop = Loop()
    lowering.frame.labels[label] = Destination(loop, "continue", label.name), None
    _once(lowering, loop, lambda: _each(lowering, items))


def _dispatch(
    lowering: Lowering, items: list[Item], start: int, positions: list[int]
) -> None:
    """Any tangle of jumps.

    label = 0
    while True:
        if label <= 0: ...
        if label <= 1: ...
        break
    """
    loop = Loop()
    name = lowering.frame.names.fresh("label")
    for number, position in enumerate(positions, 1):
        label = items[position]
        assert type(label) is nodes.Label
        lowering.frame.labels[label] = Destination(loop, "continue", "jumping"), (
            name,
            number,
        )
    lowering.save_as(name, expressions.number(0))

    def segments() -> None:
        bounds = zip([start, *positions], [*positions, len(items)], strict=True)
        for number, (first, end) in enumerate(bounds):
            body, _ = lowering.out.capture(partial(_each, lowering, items[first:end]))
            if body:
                test = build.compare(build.name(name), ast.LtE(), ast.Constant(number))
                lowering.emit(ast.If(test, build.suite(body), []))

    _once(lowering, loop, segments)


def _once(lowering: Lowering, loop: Loop, lower_body: Callable[[], None]) -> None:
    """A loop that ends after one turn, unless a jump starts another."""
    line = lowering.line
    with lowering.frame.jumps.inside(loop):
        body, _ = lowering.out.capture(lower_body)
    is_alone = not loop.before and not loop.after
    if lowering.is_annotated and is_alone and (plain := without_loop(body)):
        lowering.out.statements += plain
        return
    if falls_through(body):
        body.append(ast.Break())
    loops.emit(lowering, loop, build.loop_forever(body), line)
