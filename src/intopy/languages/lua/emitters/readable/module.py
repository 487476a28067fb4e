"""A chunk as the top level of a Python module, and the last touches to either form.

_ENV = start(...)
...
finish(results)
"""

from __future__ import annotations

import ast
from functools import partial

from intopy.emit import build
from intopy.emit.comments import blank_line
from intopy.emit.limits import fit_limits
from intopy.emit.outlined_types import ScopeNode
from intopy.emit.unused_names import clean_up_unused
from intopy.languages.lua.emitters.plain import functions, module
from intopy.languages.lua.emitters.plain.context import BUILTINS
from intopy.languages.lua.emitters.readable import native
from intopy.languages.lua.emitters.readable.context import Annotating
from intopy.languages.lua.emitters.readable.standard import source_of
from intopy.languages.lua.types.lattice import ANY_KIND


def top_level(emitter: Annotating, is_fragment: bool) -> list[ast.stmt]:
    """A fragment is only for reading, and leaves out what starts it."""
    main = emitter.chunk.main
    module.store_environment(emitter)
    frame = functions.enter(emitter, main)
    frame.names.avoid_public_names()
    emitter.line = 1
    if not is_fragment:
        start = ast.Call(emitter.runtime("start"), [], module.settings(emitter))
        emitter.emit(build.assign("_ENV", start))
    if main.scope.uses_vararg:
        frame.vararg = frame.names.fresh("args")
        emitter.emit(build.assign(frame.vararg, emitter.helper("chunk_arguments")))
    emitter.out.statements.append(blank_line())
    emitter.emit_all(main.body)
    return emitter.out.statements


def assemble(emitter: Annotating, body: list[ast.stmt]) -> ast.Module:
    whole = ast.Module(body, [])
    fit_limits(whole, emitter.sites, True, partial(_type_of, emitter))
    whole.body[:0] = native.define_classes(emitter)
    module.add_heading(emitter, whole)
    if emitter.chunk.forms:
        _postpone_annotations(whole)
    emitter.narrowing.apply(whole)
    used = clean_up_unused(whole, emitter.imports.public | BUILTINS)
    origins = emitter.imports.origins.values()
    is_needed = "_ENV" in used or emitter.has_own_environments
    if not is_needed and all(source != source_of(emitter) for source, _ in origins):
        _drop_environment(whole)
    return whole


def _postpone_annotations(whole: ast.Module) -> None:
    # Optimised code needs none of that package, and would wait for its import.
    from intopy.emit.idioms.annotations import must_postpone

    if must_postpone(whole, set()):
        future = ast.ImportFrom("__future__", [ast.alias("annotations")], 0)
        start = int(ast.get_docstring(whole, False) is not None)
        whole.body[start:start] = future, blank_line()


def _type_of(emitter: Annotating, scope: ScopeNode, name: str) -> ast.expr:
    storage = emitter.storages_of.get(scope, emitter.frame.storages).get(name)
    return emitter.annotation_of(storage) if storage else emitter.annotation(ANY_KIND)


def _drop_environment(whole: ast.Module) -> None:
    for position, statement in enumerate(whole.body):
        match statement:
            case ast.Assign([ast.Name("_ENV")], start):
                whole.body[position] = ast.copy_location(ast.Expr(start), statement)
                return
