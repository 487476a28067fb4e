"""A whole chunk, in one of two forms.

_ENV = start(...)               def chunk(_ENV):
...                                 def main(*args): ...
finish(results)                     return main
                                launch(chunk, ...)
"""

from __future__ import annotations

import ast
from pathlib import PurePath
from typing import Final

from intopy.emit import build
from intopy.emit.comments import blank_line
from intopy.emit.names import Namespace
from intopy.languages.lua.codegen import blocks, endings, functions, statements
from intopy.languages.lua.codegen.context import BUILTINS, Frame, Lowering, Storage
from intopy.languages.lua.codegen.conventions import Convention
from intopy.languages.lua.syntax import nodes
from intopy.languages.lua.types.lattice import FUNCTION, TABLE

INTERFACE: Final = 1


def lower_chunk(lowering: Lowering, chunk: nodes.Chunk, name: str) -> list[ast.stmt]:
    """The module's statements, but for its imports."""
    scope = lowering.scopes.functions[chunk.main]
    lowering.storage[lowering.scopes.environment] = Storage("_ENV", TABLE, is_view=True)
    settings = [
        ast.keyword("interface", ast.Constant(INTERFACE)),
        ast.keyword("source", ast.Constant(PurePath(name).name)),
    ]
    if lowering.facts.is_whole_program:
        settings.append(ast.keyword("program", ast.Constant(True)))
    first = next(iter(chunk.main.body.statements), None)
    lowering.docstring = lowering.remarks.opening(
        chunk.main.body.end if first is None else first.start,
        first is not None and statements.defines_a_function(first),
    )
    if lowering.is_module_form:
        return _as_module(lowering, chunk, settings)
    names = Namespace(lowering.imports, [*BUILTINS, "_ENV"], lowering.source_names)
    names.avoid_public_names()
    lowering.frame = Frame(scope, names, Convention(False, "results"))
    opener, main = names.fresh("chunk"), names.fresh("main")
    body = [
        functions.definition_of(lowering, scope, main, None),
        ast.Return(build.name(main)),
    ]
    signature = build.parameters([ast.arg("_ENV", lowering.annotation(TABLE))])
    definition = build.function(opener, signature, body, lowering.annotation(FUNCTION))
    launch = ast.Call(lowering.runtime("launch"), [build.name(opener)], settings)
    return [definition, ast.Expr(launch)]


def _as_module(
    lowering: Lowering, chunk: nodes.Chunk, settings: list[ast.keyword]
) -> list[ast.stmt]:
    scope = lowering.scopes.functions[chunk.main]
    frame = functions.enter(lowering, scope, Convention(False, "results"))
    frame.is_module = True
    frame.names.avoid_public_names()
    start = ast.Call(lowering.runtime("start"), [], settings)
    lowering.emit(build.assign("_ENV", start))
    if scope.uses_vararg:
        frame.vararg = frame.names.fresh("args")
        lowering.emit(build.assign(frame.vararg, lowering.helper("chunk_arguments")))
    lowering.out.statements.append(blank_line())
    lowering.remarks.open_block()
    blocks.lower_into_current(lowering, endings.folded(chunk.main.body))
    return lowering.out.statements
