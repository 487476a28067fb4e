"""Outside code can't replace what compiled code has bound early: trying to raises.

Where the package itself does so, the module stays interpreted or the class plain.
"""

from __future__ import annotations

import ast
import builtins
from collections.abc import Collection
from typing import Final

from mypy import nodes

from intopy.emit.idioms.trees import names_in
from intopy.emit.walking import walk
from intopy.host.building.package import Module, Package, main_block
from intopy.host.building.rewrites.constants import find_integers, find_patterns
from intopy.host.building.rewrites.editing import Function, statements

# mypyc has its own code for their functions.
_INLINED: Final = ("builtins", "math")
# Compiled code also relies on a class's lacking these.
_ASSUMED: Final = {"__init__", "__eq__", "__ne__", "__bool__", "__len__"}


def fix_globals(package: Package) -> None:
    found = {module: walk([module.tree]) for module in package.compiled}
    attributes = {getattr(it, "attr", "") for each in found.values() for it in each}
    constants = find_integers(package) | find_patterns(package)
    for module in (it for it in package.compiled if not it.is_helper):
        symbols = package.types.modules[module.name].names
        late = [it for it in found[module] if isinstance(it, Function | ast.Lambda)]
        read = names_in(*late)
        fixed = (read - symbols.keys()) & vars(builtins).keys()
        fixed |= {
            name
            for name, symbol in symbols.items()
            if name in read | attributes and not name.startswith("_intopy_")
            if _is_bound(package, symbol.node) or f"{module.name}.{name}" in constants
        }
        _add_at_end(
            module, f"{package.loader}.fix_globals(globals(), {_listed(fixed)})"
        )


def _is_bound(package: Package, node: nodes.SymbolNode | None) -> bool:
    if isinstance(node, nodes.Var):
        return node.is_final
    if isinstance(node, nodes.MypyFile | nodes.TypeAlias):
        return True
    if node is None or isinstance(node, nodes.Decorator):
        return False
    source = node.fullname.rpartition(".")[0]
    home = package.modules.get(source)
    return not home.reason if home else source in _INLINED


def fix_members(
    package: Package, module: Module, info: nodes.TypeInfo, shared: Collection[str]
) -> None:
    """For a native class. `shared` has the attributes that live in the class."""
    fixed = {
        name
        for base in info.mro
        if base.module_name in package.modules
        for name, symbol in base.names.items()
        if name not in shared and _is_bound_member(symbol.node)
    }
    given = f"{info.name}, {_listed(fixed | _ASSUMED)}"
    _add_at_end(module, f"{package.loader}.fix_members({given})")


def _is_bound_member(node: nodes.SymbolNode | None) -> bool:
    if isinstance(node, nodes.Var):
        return not node.is_classvar and not node.name.startswith("__")
    # Any other decorator makes a value, which is looked up.
    return not (isinstance(node, nodes.Decorator) and node.decorators)


def _listed(names: set[str]) -> str:
    return repr(" ".join(sorted(names)))


def _add_at_end(module: Module, text: str) -> None:
    body = module.tree.body
    raises = any(isinstance(it, ast.Raise) for it in body[-1:])
    at = len(body) - bool(raises or main_block(module.tree))
    body[at:at] = statements(text)
