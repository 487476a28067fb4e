"""Which functions are generators, and what flows through their coroutines."""

from __future__ import annotations

from collections.abc import Sequence

from intopy.languages.lua.inferred.control import Channel, Handle
from intopy.languages.lua.inferred.structures import Signature
from intopy.languages.lua.inferred.types import A_NIL, Slot, Type, Values, values_of
from intopy.languages.lua.ir import nodes as ir
from intopy.languages.lua.porting.inference.control.effects import CallGraph
from intopy.languages.lua.porting.inference.rules import functions
from intopy.languages.lua.porting.inference.walker import Walker
from intopy.languages.lua.types.lattice import FUNCTION


def families(walker: Walker, graph: CallGraph) -> list[list[Signature]]:
    """The generators, grouped with those that they delegate to or stand in for."""
    control = walker.typing.control
    handles = {each.signature.find() for each in control.handles.values()}
    links: dict[Signature, list[Signature]] = {}
    for caller, effects in graph.direct.items():
        for callee in effects.callees:
            if caller in handles:
                links.setdefault(callee, []).extend(effects.callees)
            else:
                links.setdefault(callee, []).append(caller)
    pending = [each for each in control.channels if each.merged_into is None]
    pending += [each.body.find() for each in control.handles.values() if each.body]
    groups = {each: [each] for each in pending}
    for signature in pending:
        for other in links.get(signature, ()):
            if other not in groups:
                groups[other] = [other]
                pending.append(other)
            if (joined := groups[signature]) is not groups[other]:
                joined += groups[other]
                groups.update(dict.fromkeys(groups[other], joined))
    return [*{id(each): each for each in groups.values()}.values()]


def propagate(walker: Walker, graph: CallGraph) -> None:
    control = walker.typing.control
    for family in families(walker, graph):
        # The next walk yields again whatever the other channels held.
        known = (control.channels[it] for it in family if it in control.channels)
        shared = next(known, None) or Channel()
        for each in family:
            walker.has_changed |= control.channels.get(each) is not shared
            control.channels[each] = shared
    for handle in control.handles.values():
        if handle.body is not None:
            _connect(walker, handle, handle.body.find())


def _connect(walker: Walker, handle: Handle, body: Signature) -> None:
    control, signature = walker.typing.control, handle.signature.find()
    channel = control.channels[body]
    if body.fewest_arguments is None:
        body.fewest_arguments, walker.has_changed = len(body.parameters), True
    is_stepped = bool(
        handle.is_thread
        or signature.parameters
        or body.parameters
        or body.results
        or channel.is_received
        or any(each.is_stepped for each in control.handles_of(signature))
    )
    walker.has_changed |= is_stepped > (handle.is_stepped and channel.is_stepped)
    handle.is_stepped |= is_stepped
    channel.is_stepped |= is_stepped
    given = [channel.yielded, body.results]
    width = max(1, len(signature.results), *map(len, given))
    # Python has one type for what a coroutine yields and for what it returns.
    for slots in (signature.results, *(given if is_stepped and width > 1 else ())):
        while len(slots) < width:
            slots.append(Slot())
            walker.has_changed = True
    if body.results and body.fewest_results is None and width > 1:
        body.fewest_results, walker.has_changed = 0, True
    for position, result in enumerate(signature.results):
        walker.flow(A_NIL, result)
        for slot in (each[position] for each in given if position < len(each)):
            walker.keep(slot.type, result)
            if result.type.is_dynamic:
                walker.flow(result.type, slot)
    if body.parameters or channel.is_received:
        # Python has one type for what starts a coroutine and for what it is sent.
        walker.widen_parameters(signature, max(1, len(body.parameters)))
        walker.widen_parameters(body, len(signature.parameters) * bool(body.parameters))
        for ours, theirs in zip(body.parameters, signature.parameters, strict=False):
            functions.pass_to(walker, ours, theirs.declared.type)
            walker.flow(ours.declared.type, theirs.declared)
        if channel.is_received:
            sent = signature.parameters[0].declared
            walker.keep(sent.type, channel.sent)
            walker.flow(channel.sent.type, sent)


def iterator(
    walker: Walker, node: ir.Expression, source: ir.Span, row: Sequence[Type]
) -> Type:
    """One that is typed as a wrapped coroutine, whose body has no functions."""
    control = walker.typing.control
    if node not in control.handles:
        body, signature = Signature([], []), Signature([], [], fewest_results=0)
        control.handles[node] = Handle(signature, False, body, source=source)
        control.channels[body] = Channel([Slot() for _ in row])
        walker.has_changed = True
    handle = control.handles[node]
    for value, slot in zip(row, control.channel_behind(handle).yielded, strict=False):
        walker.keep(value, slot)
    return Type(FUNCTION, function=handle.signature)


def row_of(walker: Walker, handle: Handle) -> Values:
    """What a loop over a wrapped coroutine gives its variables."""
    yielded = walker.typing.control.channel_behind(handle).yielded
    return values_of(*(slot.type for slot in yielded))
