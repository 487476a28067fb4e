"""Turns calls of `pcall`, `xpcall`, `assert` and `resume` into statements.

It also names the values of some `...`. Inference may refuse any of these changes.
"""

from __future__ import annotations

from collections.abc import Set
from typing import Final

from intopy.languages.lua.inferred.control import Control
from intopy.languages.lua.ir import building, linked
from intopy.languages.lua.ir import control as nodes
from intopy.languages.lua.ir import nodes as ir
from intopy.languages.lua.ir.rewriting import all_nodes, library_call
from intopy.languages.lua.ir.walking import Body, rewrite
from intopy.languages.lua.porting.cleanup.variables import refresh_scopes
from intopy.languages.lua.porting.control.checked_keys import split_saved_fields
from intopy.languages.lua.porting.control.forwarding import name_varargs
from intopy.languages.lua.porting.control.protected_calls import Protector
from intopy.languages.lua.porting.control.rethrowing import find_rethrowing

_BODY_NAMES: Final = {"create_callback": "steps", "wrap_callback": "generate"}


def prepare_control(program: linked.Program, refused: Set[ir.Span | None]) -> Control:
    """Changes the program, but for the calls that are refused."""
    control = Control({*refused, None})
    bodies = (each.chunk.main.body for each in program.modules.values())
    found = [node for body in bodies for node in all_nodes(body)]
    name_varargs(found, control)
    control.may_catch = any(
        type(it) is ir.Library and it.member.name in nodes.PROTECTING for it in found
    )
    for module in program.modules.values():
        body = module.chunk.main.body
        split_saved_fields(body)
        rewrite(body, [_assertion])
        Protector(module, control).run(module.chunk.main)
        find_rethrowing(own := all_nodes(body), control)
        for node in own:
            if type(node) is ir.First:
                control.truncated.add(node.source)
            elif type(node) is ir.Spread:
                control.counted.add(node.source)
            elif type(node) is ir.Return and node.value is not None:
                control.counted.add(node.value)
            elif type(node) is ir.Evaluate:
                control.unread.add(node.value)
            elif type(node) is ir.Unpack and not any(map(_is_read, node.targets[1:])):
                control.unread.add(node.source)
            elif type(node) is ir.Define and isinstance(node.name, ir.Temporary):
                node.name.hint = _BODY_NAMES.get(node.name.hint, node.name.hint)
    control.unread |= control.truncated
    if control.tries:
        refresh_scopes(program)
    return control


def _is_read(target: ir.Local | ir.Temporary) -> bool:
    return isinstance(target, ir.Temporary) or bool(target.variable.reads)


def _assertion(statement: ir.Statement) -> Body | None:
    if type(statement) is not ir.Evaluate or type(statement.value) is not ir.Call:
        return None
    arguments = library_call(statement.value, "assert") or []
    if not 1 <= len(arguments) <= 2 or type(arguments[0]) is ir.Spread:
        return None
    test, message, *_ = *arguments, building.string("assertion failed!")
    if type(message) is ir.Spread:
        if type(message.source) is not ir.Call or not _gives_text(message.source):
            return None
        message = ir.First(message.type, message.effect, message.source, False)
    return [nodes.Assert(statement.value.site.line, building.truth(test), message)]


def _gives_text(call: ir.Call) -> bool:
    """With no result at all, `assert` would have its own message."""
    if type(call.callee) is ir.Method:
        receiver = call.callee.receiver
        return call.callee.name.value == "format" and type(receiver) is ir.Constant
    names = ("string.format", "table.concat", "tostring")
    return any(library_call(call, name) is not None for name in names)
