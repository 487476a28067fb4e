"""Gives a script a variable for `arg`, where it takes that as a whole.

Inference makes the variable a list, unless code could miss the keys below 1.
"""

from __future__ import annotations

from intopy.languages.lua.ir import linked
from intopy.languages.lua.ir import nodes as ir
from intopy.languages.lua.ir.rewriting import (
    all_nodes,
    in_place_of,
    key_of,
    stores_in,
    transform,
)
from intopy.languages.lua.porting.cleanup.variables import new_local, read, top_level
from intopy.languages.lua.porting.linking.plan import Plan


def link_command_line(program: linked.Program, plan: Plan) -> None:
    scripts = {file: it for file, it in program.modules.items() if it.is_script}
    for file, unit in plan.units.items():
        is_mentioned = any(it.name == "arg" for it in unit.names.scopes.globals)
        if "arg" in unit.changes or is_mentioned and file not in scripts:
            return
    for module in scripts.values():
        _link(module, program.has_fixed_arguments)


def _is_below_one(key: ir.Expression) -> bool:
    return isinstance(key.constant, int) and key.constant < 1


def _link(module: linked.Module, are_fixed: bool) -> None:
    found, environment = all_nodes(top_level(module)), module.chunk.environment
    reads = {
        node: None
        for node in found
        if type(node) is ir.Index
        and key_of(node) == "arg"
        and type(node.table) is ir.Read
        and node.table.local is environment
    }
    indexed = {it.table: it.key for it in found if type(it) is ir.Index}
    keys = {node: indexed[node] for node in reads if node in indexed}
    positions = [key for key in keys.values() if isinstance(key.constant, int)]
    if not reads or are_fixed and len(positions) == len(reads):
        return
    # The script's own name stays where it is, unless code stores such a key.
    if not any(_is_below_one(it.key) for node in found for it in stores_in(node)):
        reads = {
            it: None for it in reads if not (it in keys and _is_below_one(keys[it]))
        }
    if not reads:
        return
    local = new_local(module.chunk.main.scope, "arg", 1)
    transform(
        top_level(module),
        lambda it: in_place_of(it, read(local)) if it in reads else it,
    )
    module.command_line = next(iter(reads))
    top_level(module).insert(0, ir.Declare(1, local, module.command_line))
