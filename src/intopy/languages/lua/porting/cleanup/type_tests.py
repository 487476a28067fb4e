"""Asks for a value's type where that is tested, so that the test narrows the value.

local kind = type(value)
if kind == "string" then ... end          if type(value) == "string" then ... end
"""

from __future__ import annotations

from copy import copy
from typing import Final

from intopy.languages.lua.ir import linked
from intopy.languages.lua.ir import nodes as ir
from intopy.languages.lua.ir.rewriting import (
    all_nodes,
    library_call,
    locals_read_in,
    replace_operands,
    without_adjustment,
)
from intopy.languages.lua.porting.cleanup.aliases import remove_statements
from intopy.languages.lua.porting.cleanup.variables import exported, top_level

# Python has a test for each of these, even of a dynamic value.
_NAMES: Final = ("boolean", "nil", "number", "string", "table")


def inline_type_tests(program: linked.Program) -> None:
    for module in program.modules.values():
        nodes = all_nodes(top_level(module))
        asking = {it.local: it for it in nodes if type(it) is ir.Declare and _asks(it)}
        inlined: set[ir.Local] = set()
        for node in nodes if asking else ():
            match node:
                case ir.Equal(left=ir.Read(local=local), right=ir.Constant(value=name)):
                    if local in asking and name in _NAMES:
                        node.left = _copied(asking[local].value)
                        inlined.add(local)
        if inlined:
            used = {*locals_read_in(all_nodes(top_level(module))), *exported(module)}
            remove_statements(top_level(module), {asking[it] for it in inlined - used})


def _asks(node: ir.Declare) -> bool:
    """Whether it holds the type of a variable, and neither ever changes."""
    match node.value and library_call(without_adjustment(node.value), "type"):
        case [ir.Read(local=local)]:
            return not (local.variable.is_assigned or node.local.variable.is_assigned)
    return False


def _copied(node: ir.Expression | None) -> ir.Expression:
    assert node is not None
    node = copy(node)
    if type(node) is ir.Call:
        node.arguments = [*node.arguments]
    replace_operands(node, _copied)
    return node
