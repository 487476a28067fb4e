"""Puts a named format or pattern where it is used, since plain forms need a literal."""

from __future__ import annotations

from copy import copy
from functools import partial
from typing import Final

from intopy.languages.lua.ir import linked
from intopy.languages.lua.ir import nodes as ir
from intopy.languages.lua.ir.rewriting import (
    all_nodes,
    in_place_of,
    library_name,
    transform_operands,
)
from intopy.languages.lua.porting.cleanup.aliases import remove_statements
from intopy.languages.lua.porting.cleanup.variables import exported, top_level

# Where each function takes one.
_POSITIONS: Final = {
    **dict.fromkeys(("string.format", "string.pack", "string.unpack"), 0),
    **dict.fromkeys(("string.find", "string.gmatch", "string.gsub", "string.match"), 1),
}


def inline_literals(program: linked.Program) -> None:
    for module in program.modules.values():
        nodes = all_nodes(top_level(module))
        declarations = {
            each.local: each
            for each in nodes
            if type(each) is ir.Declare and not each.local.variable.is_assigned
            if each.value is not None and isinstance(each.value.constant, str)
        }
        inlined: set[ir.Local] = set()
        for call in nodes if declarations else ():
            read = _template(call) if type(call) is ir.Call else None
            if type(read) is ir.Read and read.local in declarations:
                literal = declarations[read.local].value
                assert literal is not None
                made = in_place_of(read, copy(literal))
                transform_operands(call, partial(_swap, read, made))
                inlined.add(read.local)
        if inlined:
            reads = (it for it in all_nodes(top_level(module)) if type(it) is ir.Read)
            unused = inlined - {it.local for it in reads} - exported(module)
            remove_statements(top_level(module), {declarations[it] for it in unused})


def _swap(old: ir.Expression, new: ir.Expression, node: ir.Expression) -> ir.Expression:
    return new if node is old else node


def _template(call: ir.Call) -> ir.Expression | None:
    name, listed = library_name(call), call.arguments
    if type(call.callee) is ir.Method:
        name = f"string.{call.callee.name.value}"
        listed = [call.callee.receiver, *listed]
    position = _POSITIONS.get(name, len(listed))
    return listed[position] if position < len(listed) else None
