"""Short forms for the standard library, where other code may have replaced it.

table.insert(t, v)      for  callee(fields(_ENV.table).insert)(t, v)
type_of(x)              for  call(_ENV.type, x)
"""

from __future__ import annotations

import ast

from intopy.emit import build
from intopy.languages.lua.emitters.plain.tables import field_name
from intopy.languages.lua.emitters.readable.context import Annotating
from intopy.languages.lua.ir import nodes as ir


def source_of(emitter: Annotating) -> str:
    """The module that has the short forms."""
    is_own = emitter.has_own_environments
    return f"intopy.runtime.lua.{'own_current' if is_own else 'current'}"


def _global_name(emitter: Annotating, node: ir.Expression, line: int) -> str | None:
    """Its name, if it is on this line and a field of the Python global `_ENV`."""
    chunk = emitter.chunk
    if (
        type(node) is ir.Index
        and type(node.table) is ir.Read
        and node.table.is_view
        and node.site.line == line
        and chunk.is_module
        and not chunk.is_whole_program
        and not chunk.environment.variable.is_assigned
    ):
        return field_name(emitter, node.key)
    return None


def function(emitter: Annotating, node: ir.Expression) -> ast.expr | None:
    """For a value that will only be called."""
    if type(node) is not ir.Index:
        return None
    library = _global_name(emitter, node.table, node.site.line)
    name = field_name(emitter, node.key)
    if library not in emitter.chunk.primitives.modules or not name or name[0] == "_":
        return None
    code = build.attribute(emitter.imports.use(source_of(emitter), library), name)
    return emitter.mark(code, node.site)


def type_of(emitter: Annotating, call: ir.Call) -> ast.Call | None:
    """It looks `type` up last, so that must be unable to change the argument."""
    match call.arguments:
        case [ir.Read(is_stable=True) as argument] if (
            _global_name(emitter, call.callee, call.site.line) == "type"
        ):
            helper = emitter.imports.use(source_of(emitter), "type_of")
            return build.call(helper, emitter.value(argument))
    return None
