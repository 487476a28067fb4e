"""Decides whether a chunk is a whole program, in which the library stays as it is.

Code can reach a library table, or the metatable of strings or files, only by naming it,
through `getmetatable`, `_G`, `debug` or `package`, or by loading other code.
"""

from __future__ import annotations

from typing import Literal, TypeAlias

from intopy.languages.lua.analysis.state import Analysis
from intopy.languages.lua.primitives import Primitives
from intopy.languages.lua.scopes.variables import Scopes
from intopy.languages.lua.syntax import nodes
from intopy.languages.lua.types.lattice import STRING, TABLE, USERDATA

Role: TypeAlias = Literal["main", "script", "library"]


def _reaches_library(name: str, primitives: Primitives) -> bool:
    member = primitives.members_of("").get(name)
    if member is not None:
        return member.loads is not None
    return name == "_G" or name in primitives.reflective_modules


def _is_standard(name: str, primitives: Primitives) -> bool:
    return name in primitives.modules or name in primitives.members_of("")


def may_be_whole(
    chunk: nodes.Chunk, scopes: Scopes, role: Role, primitives: Primitives
) -> bool:
    """What can be told from names alone."""
    if role == "library":
        return False
    names = {name.name for name in scopes.globals}
    if any(_reaches_library(name, primitives) for name in names):
        return False
    if any(binding.name == "_ENV" for binding in scopes.declared):
        return False
    if scopes.environment in scopes.locals.values():
        return False
    return role == "main" or (
        all(_is_standard(name, primitives) for name in names - {"arg"})
        and not any(node.values for node in scopes.functions[chunk.main].returns)
    )


def keeps_library(analysis: Analysis, role: Role) -> bool:
    """Whether the walk saw the library only read, and one member at a time."""
    primitives = analysis.primitives
    if any(
        role != "main" or _is_standard(name, primitives)
        for name in analysis.assigned_globals
    ):
        return False
    return all(
        name in analysis.module_reads
        for name in analysis.scopes.globals
        if name.name in primitives.modules
    )


def keeps_metatables(analysis: Analysis) -> bool:
    """Whether, by the solved types, no shared metatable is more than compared."""
    uses = {
        node
        for node, member in analysis.library.items()
        if member.name == "getmetatable"
    }
    if not uses:
        return True
    compared: set[nodes.Expression] = set()
    for node in analysis.compounds:
        if type(node) is nodes.Binary and node.operator in ("==", "~="):
            # If the other side has an `__eq`, that receives the metatable.
            compared.update(
                side
                for side, other in ((node.left, node.right), (node.right, node.left))
                if not analysis.cell_of(other).type.kinds & TABLE
            )
    for node in analysis.compounds:
        if type(node) is nodes.Call and node.callee in uses:
            kinds = (
                analysis.cell_of(node.arguments[0]).type.kinds if node.arguments else 0
            )
            if node in compared or not kinds & (STRING | USERDATA):
                uses.remove(node.callee)
    uses.difference_update(variable.initializer for variable in analysis.aliases)
    return not uses
