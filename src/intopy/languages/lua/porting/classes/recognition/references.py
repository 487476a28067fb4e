"""What an expression anywhere in the program always refers to."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from itertools import islice

from intopy.languages.lua.ir import linked
from intopy.languages.lua.ir import nodes as ir
from intopy.languages.lua.ir.rewriting import (
    Node,
    all_nodes,
    key_of,
    library_call,
    stores_in,
    table_of,
    with_stores,
)
from intopy.languages.lua.porting.classes.evaluation.top_levels import TopLevels
from intopy.languages.lua.porting.classes.evaluation.values import Table, Unknown, Value
from intopy.languages.lua.porting.cleanup.variables import (
    functions_in,
    local_read_by,
    top_level,
)


def nodes_of(module: linked.Module) -> list[Node]:
    """All of them, each store of a `StoreMany` included."""
    return with_stores(all_nodes(top_level(module)))


def names_defined_by(node: Node) -> list[str | None]:
    """Those under which it puts something in a table or a class."""
    if type(node) is ir.NewTable:
        keys = (each.key.constant for each in node.fields if each.key)
        return [key for key in keys if isinstance(key, str)]
    if type(node) is linked.NewObject:
        return [*node.names]
    if type(node) is linked.DefineMethod:
        return [node.method.name]
    return [key_of(node)] if type(node) is ir.Store else []


def _fresh_stores(module: linked.Module) -> Iterator[ir.Store]:
    """Those by which a function fills a table that it has just made."""
    for _, found in islice(functions_in(module), 1, None):
        made: set[ir.Local | None] = set()
        for node in found:
            if (
                type(node) is ir.Declare
                and node.value
                and not node.local.variable.is_assigned
            ):
                table = (library_call(node.value, "setmetatable") or [node.value])[0]
                made.update([node.local] * (type(table) is ir.NewTable))
            yield from (it for it in stores_in(node) if local_read_by(it.table) in made)


class References:
    def __init__(self, program: linked.Program, world: TopLevels) -> None:
        self.world = world
        self.nodes = [node for it in program.modules.values() for node in nodes_of(it)]
        self.declared = {it.node for each in world.declarations.values() for it in each}
        fresh = {
            it for module in program.modules.values() for it in _fresh_stores(module)
        }
        # The names that code may store under, in a table that exists already.
        self.stored = {
            key_of(node)
            for node in self.nodes
            if type(node) is ir.Store
            and node not in self.declared
            and node not in fresh
        }
        self.definitions = Counter(
            it for node in self.nodes for it in names_defined_by(node)
        )
        # The names that code reads from any table.
        self.read = {
            name
            for node in self.nodes
            if isinstance(node, ir.Expression) and (name := key_of(node))
        }
        # By name, the nodes that index a table that is known, or store in it.
        self.uses: dict[tuple[Table, str], list[Node]] = {}
        for node in self.nodes:
            name, indexed = key_of(node), table_of(node)
            if name and indexed and isinstance(table := self.value_of(indexed), Table):
                self.uses.setdefault((table, name), []).append(node)
        # Those among them that are called with a colon.
        self.method_calls = {
            it for it, uses in self.uses.items() if ir.Method in map(type, uses)
        }

    def value_of(self, node: ir.Expression) -> Value:
        """None if that is not known."""
        value: Value = None
        if (
            variable := node if type(node) is ir.Temporary else local_read_by(node)
        ) is not None:
            cell = self.world.top.cells.get(variable)
            value = (
                None if cell is None or isinstance(cell.value, tuple) else cell.value
            )
        elif type(node) is ir.Closure:
            value = self.world.top.closures.get(node.function)
        elif (table := table_of(node)) is not None and (name := key_of(node)):
            holder = self.value_of(table)
            if isinstance(holder, Table) and self.is_settled(holder, name):
                value = self.world.look_up(holder, name)
        return None if isinstance(value, Unknown) else value

    def is_settled(self, table: Table, name: str) -> bool:
        """Whether a field keeps its first value, going by the stores that name it."""
        declarations = self.world.declarations.get(table, ())
        count = sum(each.name == name for each in declarations)
        return count <= 1 and name not in self.stored
