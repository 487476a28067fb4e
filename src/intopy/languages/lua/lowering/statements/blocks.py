"""Blocks, with their labels and to-be-closed variables."""

from __future__ import annotations

import sys
from bisect import bisect_right
from collections.abc import Callable
from functools import partial
from itertools import accumulate
from typing import Final, TypeAlias

from intopy.languages.lua.ir import building
from intopy.languages.lua.ir import nodes as ir
from intopy.languages.lua.ir.walking import Body
from intopy.languages.lua.lowering.context import JumpTarget, Lowering, Step
from intopy.languages.lua.syntax import nodes
from intopy.languages.lua.types.lattice import ANY, ANY_INTEGER, NUMBER

Item: TypeAlias = nodes.Statement | Step

_LOOPS: Final = (nodes.While, nodes.Repeat, nodes.NumericFor, nodes.GenericFor)


def lower(
    lowering: Lowering,
    block: nodes.Block,
    loop: ir.Label | None = None,
    last: Step | None = None,
) -> Body:
    count = len(lowering.frame.declared)
    body, _ = lowering.out.capture(
        partial(lowering.descent.into, lower_into_current, lowering, block, loop, last)
    )
    body += lowering.release(count)
    return body


def lower_into_current(
    lowering: Lowering,
    block: nodes.Block,
    loop: ir.Label | None = None,
    last: Step | None = None,
) -> None:
    if not (lowering.gotos or lowering.comments.is_kept or lowering.closes or last):
        for statement in block.statements:
            lowering.statement(statement)
        return
    items: list[Item] = [*block.statements]
    if last is not None:
        items.append(last)
    trailing: list[nodes.Label] = []
    while items and isinstance(final := items[-1], nodes.Label):
        trailing.append(final)
        items.pop()
    if loop is not None:
        for label in trailing:
            destination = JumpTarget(loop, "continue", label.name)
            lowering.frame.destinations[label] = destination
        trailing = []
    lowering.comments.open_block()
    _sequence(lowering, items, trailing[::-1])
    lowering.out.statements += lowering.comments.before(block.end)


def _sequence(
    lowering: Lowering, items: list[Item], trailing: list[nodes.Label]
) -> None:
    """Trailing labels lie outside the scope of the block's variables."""
    for position, item in enumerate(items):
        if type(item) is nodes.Local and any(
            binding.attribute == "close" for binding in item.bindings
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
            lowering.statement(item)


def _closed_scope(lowering: Lowering, local: nodes.Local, rest: list[Item]) -> None:
    lowering.statement(local)
    binding = next(each for each in local.bindings if each.attribute == "close")
    value = building.boxed(lowering.read(lowering.scopes.declared[binding], ANY))
    lowering.frame.closings += 1
    body, _ = lowering.out.capture(
        lambda: lowering.descent.into(_sequence, lowering, rest, [])
    )
    lowering.frame.closings -= 1
    site = ir.Site(local.line)
    lowering.emit(ir.Close(lowering.line, value, binding.name, site, body))


def goto(lowering: Lowering, statement: nodes.Goto) -> None:
    destination = lowering.frame.destinations[lowering.scopes.labels[statement]]
    if destination.selector is not None:
        selector, number = destination.selector
        lowering.emit(ir.Save(lowering.line, selector, building.number(number)))
    lowering.emit(lowering.jump(destination))


def _labelled(lowering: Lowering, items: list[Item], positions: list[int]) -> None:
    """Each label that stands apart gets a `Block` of its own; the others share one."""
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


def _forward(lowering: Lowering, items: list[Item], target: nodes.Label) -> None:
    label = ir.Label()
    lowering.frame.destinations[target] = JumpTarget(label, "break", target.name)
    only = items[0]
    if len(items) == 1 and isinstance(only, _LOOPS):
        lowering.frame.next_loop = label
        lowering.statement(only)
    else:
        _block(lowering, label, lambda: _each(lowering, items))


def _backward(lowering: Lowering, items: list[Item], target: nodes.Label) -> None:
    label = ir.Label()
    lowering.frame.destinations[target] = JumpTarget(label, "continue", target.name)
    _block(lowering, label, lambda: _each(lowering, items))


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
    label, selector = ir.Label(), building.temporary("label", ANY_INTEGER)
    for number, position in enumerate(positions, 1):
        target = items[position]
        assert type(target) is nodes.Label
        destination = JumpTarget(label, "continue", "jumping", (selector, number))
        lowering.frame.destinations[target] = destination
    lowering.emit(ir.Save(lowering.line, selector, building.number(0)))

    def is_reached(number: int) -> ir.Expression:
        at_most, site = lowering.primitives.binary["<="], ir.Site(lowering.line)
        operands = selector, building.number(number)
        test = ir.Order(building.A_BOOLEAN, ir.PURE, at_most, *operands, NUMBER, site)
        return building.unboxed(test)

    def segments() -> None:
        bounds = zip([start, *positions], [*positions, len(items)], strict=True)
        for number, (first, end) in enumerate(bounds):
            body, _ = lowering.out.capture(partial(_each, lowering, items[first:end]))
            if body:
                lowering.emit(building.when(lowering.line, is_reached(number), body))

    _block(lowering, label, segments)


def _block(lowering: Lowering, label: ir.Label, lower_body: Callable[[], None]) -> None:
    line = lowering.line
    lowering.frame.labels.append(label)
    body, _ = lowering.out.capture(lower_body)
    lowering.frame.labels.pop()
    lowering.emit(ir.Block(line, label, body))
