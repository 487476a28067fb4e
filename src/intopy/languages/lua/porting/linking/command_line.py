"""Gives a script its name for `arg[0]`, and a variable for all of `arg`.

Inference makes the variable a list, unless code could miss the keys below 1.
"""

from __future__ import annotations

from intopy.languages.lua.ir import building, linked
from intopy.languages.lua.ir import nodes as ir
from intopy.languages.lua.ir.rewriting import (
    Node,
    all_nodes,
    in_place_of,
    stores_in,
    transform,
)
from intopy.languages.lua.porting.cleanup.variables import new_local, read, top_level
from intopy.languages.lua.porting.linking.planning.library import GLOBALS
from intopy.languages.lua.porting.linking.planning.plan import Plan
from intopy.languages.lua.porting.linking.planning.sources import Unit
from intopy.languages.lua.syntax import nodes
from intopy.languages.lua.syntax.walking import descendants
from intopy.runtime.lua.core.values import from_text


def link_command_line(program: linked.Program, plan: Plan) -> None:
    scripts = {file: it for file, it in program.modules.items() if it.is_script}
    for file, unit in plan.units.items():
        is_mentioned = any(it.name == "arg" for it in unit.names.scopes.globals)
        if "arg" in unit.changes or is_mentioned and file not in scripts:
            return
        # Such code would miss the changes to a list.
        if not program.has_fixed_arguments and _may_reach_globals(unit):
            return
    for module in scripts.values():
        _link(module, program.has_fixed_arguments)


def _may_reach_globals(unit: Unit) -> bool:
    names = (it for it in descendants(unit.tree.main) if type(it) is nodes.Name)
    return unit.loads_unknown or any(unit.names.path_of(it) == GLOBALS for it in names)


def _link(module: linked.Module, are_fixed: bool) -> None:
    body = top_level(module)

    def is_whole(node: Node) -> bool:
        match node:
            case ir.Index(table=ir.Read(local=local), key=ir.Constant(value="arg")):
                return local is module.chunk.environment
        return False

    def name_script(node: ir.Expression) -> ir.Expression:
        if type(node) is ir.Index and is_whole(node.table) and _position(node) == 0:
            return building.string(from_text(module.file))
        return node

    found = all_nodes(body)
    if not any(map(is_whole, found)):
        return
    if not any(_position(it) == 0 for node in found for it in stores_in(node)):
        transform(body, name_script)
        found = all_nodes(body)
    reads = [it for it in found if type(it) is ir.Index and is_whole(it)]
    indexed = [it for it in found if type(it) is ir.Index and is_whole(it.table)]
    if (
        not reads
        or are_fixed
        and sum(_position(it) is not None for it in indexed) == len(reads)
    ):
        return
    local = new_local(module.chunk.main.scope, "arg", 1)
    transform(body, lambda it: in_place_of(it, read(local)) if is_whole(it) else it)
    module.command_line = reads[0]
    body.insert(0, ir.Declare(1, local, module.command_line))


def _position(node: ir.Index | ir.Store) -> int | None:
    key = node.key.constant
    return key if type(key) is int else None
