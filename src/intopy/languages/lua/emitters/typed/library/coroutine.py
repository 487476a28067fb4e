"""Coroutines as generators."""

from __future__ import annotations

import ast
from typing import Final

from intopy.emit import build
from intopy.languages.lua.emitters.typed.context import Packed, Spelling, Typed
from intopy.languages.lua.emitters.typed.conversions import as_seen
from intopy.languages.lua.emitters.typed.library.calls import Call, Form
from intopy.languages.lua.emitters.typed.values import lists
from intopy.languages.lua.inferred.structures import Signature
from intopy.languages.lua.inferred.types import A_BOOLEAN, A_STRING, values_of
from intopy.languages.lua.ir import nodes as ir
from intopy.languages.lua.types.lattice import FUNCTION


def _make(call: Call) -> Typed:
    emitter = call.emitter
    handle, code = emitter.types.control.handles[call.node], call.used(0, FUNCTION)
    assert handle.body is not None
    count = len(handle.body.find().parameters)
    if count > 1:
        code = emitter.support("unpacking", code)
    elif not count:
        code = build.call(code)
    if handle.is_stepped:
        code = emitter.support("Coroutine", code)
    elif not handle.is_used_once:
        code = emitter.support("Resumable", code)
    is_evident = handle.is_used_once and not handle.is_stepped
    return Typed(code, emitter.types[call.node], is_evident)


def _yield(call: Call) -> Packed:
    emitter, types = call.emitter, call.emitter.types
    channel = types.control.channels[types.signature_of(emitter.frame.function)]
    wanted = [slot.type for slot in channel.yielded]
    codes = lists.fitted(emitter, call.nodes, wanted, None, len(wanted))
    is_bare = len(codes) == 1 and type(codes[0]) is not ast.Starred
    code = ast.Yield(codes[0] if is_bare else build.tuple_of(codes) if codes else None)
    if channel.is_received:
        return lists.one(as_seen(code, channel.sent.type))
    return Packed(code, values_of(), "none")


def resumed(
    emitter: Spelling, handle: ir.Expression, arguments: list[ir.Expression]
) -> Packed:
    signature = emitter.types[handle].signature
    assert signature is not None
    code = emitter.used(handle, FUNCTION)
    if emitter.types.control.handles_of(signature)[0].is_stepped:
        wanted = [each.declared.type for each in signature.parameters]
        sent = lists.fitted(emitter, arguments, wanted, None, max(1, len(wanted)))
        sent = [build.tuple_of(sent)] if len(wanted) > 1 else sent
        code = build.call(build.attribute(code, "resume"), *sent)
    else:
        nils: list[ast.expr] = [ast.Constant(None) for _ in signature.results]
        ending = nils[0] if len(nils) == 1 else build.tuple_of(nils)
        code = emitter.python("next", code, ending)
    return lists.results(code, signature.returns)


def _status(call: Call) -> Typed:
    return Typed(build.attribute(call.used(0, FUNCTION), "status"), A_STRING)


def _running(call: Call) -> Typed:
    code = build.call(build.attribute(call.emitter.ported("Coroutine"), "running"))
    return Typed(code, call.emitter.types[call.node], False)


def delegated(emitter: Spelling, signature: Signature, code: ast.expr) -> ast.expr:
    """A call of a function that may yield."""
    is_generator = emitter.types.control.channel_of(signature) is not None
    return ast.YieldFrom(code) if is_generator else code


FORMS: Final[dict[str, Form]] = {
    "coroutine.create": _make,
    "coroutine.isyieldable": lambda _: Typed(ast.Constant(True), A_BOOLEAN),
    "coroutine.running": _running,
    "coroutine.resume": lambda it: resumed(it.emitter, it.nodes[0], it.nodes[1:]),
    "coroutine.status": _status,
    "coroutine.wrap": _make,
    "coroutine.yield": _yield,
}
