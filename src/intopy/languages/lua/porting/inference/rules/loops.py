"""Loops and jumps. One walk covers a loop once, and the next walk takes it further."""

from __future__ import annotations

from collections.abc import Callable, Iterator

from intopy.languages.lua.inferred.types import Slot
from intopy.languages.lua.inferred.typing import Holder
from intopy.languages.lua.ir import nodes as ir
from intopy.languages.lua.ir.walking import Body, assigned_by, statements_in
from intopy.languages.lua.porting.inference.walker import State, Walker, held_in


def assigned_in(body: Body) -> Iterator[Holder]:
    for statement in statements_in(body):
        yield from assigned_by(statement)
        if type(statement) is ir.Save:
            yield statement.temporary


def run(
    walker: Walker,
    label: ir.Label,
    body: Body,
    enter: Callable[[], State] | None = None,
    repeats: bool = True,
) -> None:
    """`enter` starts each iteration, and gives the state in which the loop ends."""
    frame = walker.frame
    if label not in walker.carried:
        walker.carried[label] = {holder: Slot() for holder in assigned_in(body)}
    known, carried = walker.state.known, walker.carried[label]
    walker.forget_fields()
    for holder, slot in carried.items():
        if holder in known:
            joined = walker.join(known[holder], slot.type)
            known[holder] = held_in(walker.typing.slot_of(holder).type, joined)
    live = [holder for holder in carried if holder in known]
    ends = frame.breaks[label] = [] if enter is None else [enter()]
    again = frame.continues[label] = []
    walker.walk(body)
    (again if repeats else ends).append(walker.state)
    for state in again:
        for holder in live if state.is_reachable else ():
            value = state.known.get(holder) or walker.typing.slot_of(holder).type
            walker.flow(value, carried[holder])
    walker.state = walker.merged(ends) if ends else State({}, False)


def jump(walker: Walker, node: ir.Jump) -> None:
    frame = walker.frame
    states = frame.breaks if node.action == "break" else frame.continues
    states[node.label].append(walker.state.copy())
    walker.state.is_reachable = False


def while_loop(walker: Walker, node: ir.While) -> None:
    def enter() -> State:
        _, walker.state, when_false = walker.test(node.test)
        return when_false

    run(walker, node.label, node.body, enter)


def block(walker: Walker, node: ir.Block) -> None:
    run(walker, node.label, node.body, repeats=False)
