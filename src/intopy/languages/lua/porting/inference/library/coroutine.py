"""Typing rules for coroutines, on the hope that each can be a generator.

`control.refusals` then finds those that can't, and inference starts again without them.
"""

from __future__ import annotations

from typing import Final

from intopy.languages.lua.inferred.control import Channel, Handle
from intopy.languages.lua.inferred.structures import Signature
from intopy.languages.lua.inferred.types import (
    A_BOOLEAN,
    A_NIL,
    A_STRING,
    NEVER,
    NO_RETURN,
    Slot,
    Type,
    Values,
    values_of,
)
from intopy.languages.lua.porting.inference.library.calls import Call, Rule
from intopy.languages.lua.porting.inference.rules import functions
from intopy.languages.lua.porting.inference.walker import Walker
from intopy.languages.lua.types.lattice import FUNCTION


def _make(call: Call, is_thread: bool) -> Values | None:
    control = call.walker.typing.control
    if call.node.span in control.refused or not call.takes(FUNCTION):
        return None
    if call.node not in control.handles:
        signature = Signature([], [], fewest_results=0)
        control.handles[call.node] = Handle(signature, is_thread)
        call.walker.has_changed = True
    handle = control.handles[call.node]
    handle.body = call.arguments.at(0).signature
    return values_of(Type(FUNCTION, function=handle.signature))


def _yield(call: Call) -> Values | None:
    walker, values = call.walker, call.arguments
    control = walker.typing.control
    if call.node.span in control.refused or values.rest is not None:
        return None
    channel = _own_channel(walker)
    while len(channel.yielded) < len(values.items):
        channel.yielded.append(Slot())
        walker.has_changed = True
    for position, slot in enumerate(channel.yielded):
        walker.keep(values.at(position), slot)
    walker.forget_fields()
    if call.node in walker.statement_calls:
        return values_of()
    walker.has_changed |= not channel.is_received
    channel.is_received = True
    # A `resume` may pass nothing.
    return Values((channel.sent.type,), int(call.node not in control.counted))


def _own_channel(walker: Walker) -> Channel:
    """The present function is a generator, so it only ever runs in a coroutine."""
    channels, signature = walker.typing.control.channels, walker.frame.signature.find()
    walker.has_changed |= signature not in channels
    return channels.setdefault(signature, Channel())


def _running(call: Call) -> Values | None:
    walker, control = call.walker, call.walker.typing.control
    if call.node.span in control.refused or call.node not in control.truncated:
        return None
    channel, thread = _own_channel(walker), NEVER
    for handle in control.handles.values():
        if control.channel_behind(handle) is channel:
            thread = walker.join(thread, Type(FUNCTION, function=handle.signature))
    return values_of(thread)


def _is_yieldable(call: Call) -> Values | None:
    if call.node.span in call.walker.typing.control.refused or call.nodes:
        return None
    _own_channel(call.walker)
    return values_of(A_BOOLEAN)


def _thread_of(call: Call) -> Signature | None:
    thread = call.arguments.at(0).truthy()
    handles = call.walker.typing.control.handles_of(thread.signature)
    is_known = thread.kinds == FUNCTION and handles and handles[0].is_thread
    return thread.signature if is_known else None


def _resume(call: Call) -> Values | None:
    walker, thread = call.walker, _thread_of(call)
    if call.node not in walker.typing.control.resumes or call.types is None:
        return None
    if thread is None:
        return NO_RETURN if call.types[0].truthy().is_never else None
    # It may be dead.
    walker.typing.control.raised[call.node] = A_STRING
    results = functions.invoke(walker, call.node, thread, values_of(*call.types[1:]))
    return results if results.items else Values((A_NIL,), 0)


def _status(call: Call) -> Values | None:
    if not call.takes(FUNCTION):
        return None
    is_unreached = call.arguments.at(0).truthy().is_never
    return values_of(A_STRING) if is_unreached or _thread_of(call) else None


RULES: Final[dict[str, Rule]] = {
    "coroutine.create": lambda call: _make(call, True),
    "coroutine.isyieldable": _is_yieldable,
    "coroutine.resume": _resume,
    "coroutine.running": _running,
    "coroutine.status": _status,
    "coroutine.wrap": lambda call: _make(call, False),
    "coroutine.yield": _yield,
}
