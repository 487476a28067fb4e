"""Protected calls whose messages may name Python's lines, since no code looks at them.

local ok, result = xpcall(parse, function(e) return e .. debug.traceback() end)
if ok then return result else error(result, 0) end

Whatever catches such a message again checks it.
"""

from __future__ import annotations

from collections.abc import Iterator

from intopy.languages.lua.inferred.control import Control
from intopy.languages.lua.ir import nodes as ir
from intopy.languages.lua.ir.rewriting import (
    Node,
    all_nodes,
    key_of,
    library_call,
    library_name,
    locals_read_in,
)
from intopy.languages.lua.ir.walking import Body, without_comments
from intopy.languages.lua.porting.cleanup.variables import local_read_by


def find_rethrowing(nodes: list[Node], control: Control) -> None:
    """It takes all the nodes of a module."""
    defined: dict[object, ir.Function] = {
        it.name: it.function for it in nodes if type(it) is ir.Define
    }
    for node in nodes:
        match node:
            case ir.Unpack(targets=[ir.Local() as ok, ir.Local() as result]):
                is_protected = library_name(node.source) == "xpcall"
                if is_protected and _is_only_rethrown(ok, result, nodes):
                    control.unread.add(node.source)
            case ir.Call(arguments=[_, handler, *_]) if library_name(node) == "xpcall":
                local = local_read_by(handler)
                if type(handler) is ir.Closure:
                    function: ir.Function | None = handler.function
                else:
                    function = (
                        defined.get(local) if local and local.is_definition else None
                    )
                if key_of(handler) == "traceback" or _returns_traceback(function):
                    control.tracing.add(node)


def _is_only_rethrown(ok: ir.Local, result: ir.Local, nodes: list[Node]) -> bool:
    if ok.variable.is_assigned or result.variable.is_assigned:
        return False
    harmless = {it for body in _after_success(ok, nodes) for it in all_nodes(body)}
    harmless.update(
        it for node in nodes for it in (library_call(node, "error") or ())[:1]
    )
    return result not in locals_read_in(it for it in nodes if it not in harmless)


def _after_success(ok: ir.Local, nodes: list[Node]) -> Iterator[Body]:
    for node in nodes:
        match node:
            case ir.If(
                branches=[ir.Branch(test=ir.Truth(operand=tested)) as first, *_]
            ):
                yield first.body if local_read_by(tested) is ok else []
            case ir.If(branches=[ir.Branch(test=ir.Not(test=ir.Truth() as test)), *_]):
                yield node.otherwise if local_read_by(test.operand) is ok else []


def _returns_traceback(function: ir.Function | None) -> bool:
    """Whether it does no more than put one in its result."""
    match without_comments(function.body) if function else []:
        case [ir.Return()] as body:
            calls = [it for it in all_nodes([*body]) if type(it) is ir.Call]
            others = [it for it in calls if key_of(it.callee) != "traceback"]
            return len(others) < len(calls) and all(map(_makes_text, others))
    return False


def _makes_text(call: ir.Call) -> bool:
    name = library_name(call)
    is_method = type(call.callee) is ir.Method and key_of(call.callee) in (
        "format",
        "sub",
    )
    return is_method or name in ("string.format", "string.sub", "tostring")
