"""Lua's pipeline, from source to Python's tree."""

from __future__ import annotations

from intopy.emit.translation import Options, Translation
from intopy.languages.lua.analysis.inference import infer
from intopy.languages.lua.bindings.exports import find_exports
from intopy.languages.lua.bindings.writing import attribute_names, write_bindings
from intopy.languages.lua.codegen.chunk import lower_chunk
from intopy.languages.lua.codegen.context import Lowering
from intopy.languages.lua.codegen.finishing import assemble
from intopy.languages.lua.limiting import add_limits, check_clock
from intopy.languages.lua.optimiser.statements import optimise
from intopy.languages.lua.primitives import primitives_of
from intopy.languages.lua.scopes import analyse_scopes
from intopy.languages.lua.syntax.nodes import Chunk
from intopy.languages.lua.syntax.parser import parse
from intopy.syntax.source import Source


def translate(source: Source, options: Options) -> Translation:
    """Raises `SourceError` for a program that Lua would refuse."""
    return translate_tree(parse(source, _has_face(options)), source, options)


def _has_face(options: Options) -> bool:
    """Without one, nothing reads the comments either."""
    return options.extra == "bindings" or not options.is_direct


def translate_tree(chunk: Chunk, source: Source, options: Options) -> Translation:
    scopes = analyse_scopes(chunk, source, primitives_of())
    facts = infer(chunk, scopes, options.role, primitives_of())
    lowering = Lowering(source, chunk, scopes, facts, options)
    check_clock(lowering.limits)
    exports = find_exports(chunk, scopes, facts) if _has_face(options) else None
    if exports is not None:
        lowering.imports.public.update(attribute_names(exports).values())
    body = lower_chunk(lowering, chunk, source.name)
    if lowering.hints is not None:
        body = optimise(body, lowering.imports, lowering.frame.names, lowering.hints)
    if lowering.limits is not None:
        check_clock(lowering.limits)
        free = () if lowering.hints is None else lowering.hints.single_turns
        add_limits(body, lowering.imports, free, lowering.limits)
        check_clock(lowering.limits)
    if exports is not None:
        body += write_bindings(lowering, source, chunk, exports)
    module = assemble(lowering, body)
    # These point back at their owners, whose trees would then wait for the collector.
    del lowering.out
    for scope in scopes.functions.values():
        del scope.variables, scope.upvalues, scope.assigned_upvalues
    return Translation(module, lowering.sites)
