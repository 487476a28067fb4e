"""Has mypy read a module before those whose top levels import it.

mypyc makes all compiled modules one cycle of imports. Within that, only `from module
import name` decides the order, and mypy can't infer a variable that it has not reached.
"""

from __future__ import annotations

import ast

from mypy.graph_utils import strongly_connected_components

from intopy.host.building.package import Module, Package, bound_names
from intopy.host.building.rewrites.editing import statements


def keep_import_order(package: Package) -> None:
    compiled = {module.name for module in package.compiled}
    edges = {
        name: [
            it for node in module.tree.body for it in _imported(package, module, node)
        ]
        for name, module in package.modules.items()
    }
    # In a cycle of its own, the source's kinds of import must still decide.
    cycles = [*strongly_connected_components(edges.keys(), edges)]
    for module in package.compiled:
        others = compiled - next(it for it in cycles if module.name in it)
        body = module.tree.body
        for at, node in reversed([*enumerate(body, 1)]):
            source = module.source_of(node) if isinstance(node, ast.ImportFrom) else ""
            for name in _imported(package, module, node):
                if name in others and name != source:
                    [new] = statements(f"from {name} import __name__ as _intopy_read")
                    body.insert(at, ast.copy_location(new, node))


def _imported(package: Package, module: Module, node: ast.stmt) -> list[str]:
    """The package's modules that a statement names."""
    names = [it.name for it in node.names] if isinstance(node, ast.Import) else []
    if isinstance(node, ast.ImportFrom):
        names = [source := module.source_of(node)]
        holder = package.modules.get(source)
        # A package's own variable may hide its module of that name.
        body = holder.tree.body if holder and holder.is_package else []
        own = {name for statement in body for name in bound_names(statement)}
        names += [f"{source}.{it.name}" for it in node.names if it.name not in own]
    return [name for name in names if name in package.modules]
