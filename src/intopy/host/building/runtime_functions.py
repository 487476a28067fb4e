"""The functions of Lua's runtime that a build compiles in, from their one source.

Only code is copied. Whatever else such a function names is the runtime's own object, so
all builds and interpreted code share one state.
"""

from __future__ import annotations

import ast
from typing import Final

from intopy.host.building.rewrites.editing import expression, statements

# None of these may assign a global, or have a frame that the runtime looks for.
_LISTED: Final = {
    "cpython.weak_containers": "put_weakly",
    "lua.core.values": "and_then boolean or_else truthy",
    "lua.helpers.access": "fields find_method method viewed",
    "lua.helpers.support": "as_string as_table equal",
    "lua.metatables.classes": "store_weak",
    "lua.operations.calls": "callee first nth spread take",
    "lua.operations.comparisons": "at_least at_most greater less",
    "lua.operations.indexing": "inherited_from_tables set_item",
    "lua.operations.operators": "add concat divide modulo multiply negate subtract",
    "lua.ported.border": "outward",
    "lua.ported.contents.objects": "instance_contents",
    "lua.ported.views": "_view container_view instance_view",
    "lua.tables.constructors": "new_table",
    "lua.tables.raw": "own_entries raw_append",
}
FUNCTIONS: Final = {
    f"intopy.runtime.{module}": names.split() for module, names in _LISTED.items()
}
# Compiled code gives these no stand-in, so a table's parts are a real list and dict.
_ORDINARY_TABLES: Final = ("own_entries", "raw_append", "set_item")
_HEADING: Final = """
import {} as _intopy_home
from typing import Any as _intopy_Any, Final as _intopy_Final
from intopy.runtime.lua.core.values import Table as _intopy_Table
"""


def heading(module: str) -> list[ast.stmt]:
    """What the copy of a module starts with."""
    return statements(_HEADING.format(module))


def constant(name: str) -> list[ast.stmt]:
    """Compiled code looks up an imported name at each use, but not a constant."""
    return statements(f"{name}: _intopy_Final[_intopy_Any] = _intopy_home.{name}")


def loosen_types(function: ast.FunctionDef) -> None:
    """mypyc would check or convert to a type that is only true enough for mypy."""
    table = "_intopy_Table" if function.name in _ORDINARY_TABLES else "_intopy_Any"

    def loosened(annotation: ast.expr) -> ast.expr:
        match annotation:
            case ast.Name("bool" | "int" | "str"):
                return annotation
            case ast.Name("Table"):
                return expression(table)
            case ast.Subscript(ast.Name("tuple")):
                return expression("tuple[_intopy_Any, ...]")
        return expression("_intopy_Any")

    for node in ast.walk(function):
        if isinstance(node, ast.arg | ast.AnnAssign) and node.annotation:
            node.annotation = loosened(node.annotation)
    if function.returns:
        function.returns = loosened(function.returns)
