"""Puts a named format or pattern where it is used, since plain forms need a literal."""

from __future__ import annotations

from copy import copy
from typing import Final

from intopy.languages.lua.ir import linked
from intopy.languages.lua.ir import nodes as ir
from intopy.languages.lua.ir.rewriting import all_nodes, in_place_of, library_name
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
            if type(call) is not ir.Call or (at := _position(call)) is None:
                continue
            read = call.arguments[at]
            if type(read) is ir.Read and read.local in declarations:
                literal = declarations[read.local].value
                assert literal is not None
                call.arguments[at] = in_place_of(read, copy(literal))
                inlined.add(read.local)
        if inlined:
            reads = (it for it in all_nodes(top_level(module)) if type(it) is ir.Read)
            unused = inlined - {it.local for it in reads} - exported(module)
            remove_statements(top_level(module), {declarations[it] for it in unused})


def _position(call: ir.Call) -> int | None:
    """Among the arguments, which lack a method's receiver."""
    callee = call.callee
    is_method = type(callee) is ir.Method
    name = (
        f"string.{callee.name.value}"
        if type(callee) is ir.Method
        else library_name(call)
    )
    position = _POSITIONS.get(name, -1) - is_method
    return position if 0 <= position < len(call.arguments) else None
