"""Passes a function no more results of a call than it can take."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

from intopy.languages.lua.ir import linked
from intopy.languages.lua.ir import nodes as ir
from intopy.languages.lua.ir.rewriting import (
    Node,
    all_nodes,
    in_place_of,
    key_of,
    table_of,
    with_stores,
)
from intopy.languages.lua.porting.cleanup.variables import local_read_by, top_level
from intopy.languages.lua.types.lattice import ANY


def drop_surplus_results(program: linked.Program, is_closed: bool) -> None:
    """In `f(g())`, a function `f` of one parameter takes only the first result.

    `is_closed` says that the project loads nothing but its own typed modules.
    """
    modules = program.modules.values()
    found = [it for module in modules for it in all_nodes(top_level(module))]
    functions: dict[object, ir.Function] = {
        it.name: it.function
        for it in found
        if type(it) is ir.Define and isinstance(it.name, ir.Local)
        if it.name.is_definition and not it.name.variable.is_assigned
    }
    if is_closed:
        functions |= _global_functions(program, found)
    for call in (it for it in found if type(it) is ir.Call and it.arguments):
        callee, last = call.callee, call.arguments[-1]
        function = functions.get(local_read_by(callee)) or functions.get(callee)
        if (
            function is not None
            and not function.scope.uses_vararg
            and len(call.arguments) >= len(function.parameters)
            and type(last) is ir.Spread
            and type(last.source) is ir.Call
        ):
            first = ir.First(ANY, last.effect, last.source, False)
            call.arguments[-1] = in_place_of(last.source, first)


def _global_functions(
    program: linked.Program, found: Sequence[Node]
) -> dict[object, ir.Function]:
    """By each read of a global that stays in `_ENV`, and is only given a function."""
    tables = {module.chunk.environment for module in program.modules.values()}
    reads = {it for it in found if local_read_by(it) in tables}
    uses = [it for it in with_stores(found) if table_of(it) in reads and key_of(it)]
    if len(reads) > len(uses) or "_G" in map(key_of, uses):
        return {}
    stores = [it for it in uses if type(it) is ir.Store]
    counts = Counter(map(key_of, stores))
    by_name = {
        key_of(it): it.value.function
        for it in stores
        if type(it.value) is ir.Closure and counts[key_of(it)] == 1
    }
    return {it: by_name[key_of(it)] for it in uses if key_of(it) in by_name}
