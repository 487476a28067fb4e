"""Lua's pipeline, from source to Python's tree."""

from __future__ import annotations

from collections.abc import Callable

from intopy.emit.translation import Options, Translation
from intopy.languages.lua.analysis.facts import Facts
from intopy.languages.lua.analysis.inference import infer
from intopy.languages.lua.bindings.exports import find_exports
from intopy.languages.lua.bindings.writing import attribute_names, write_bindings
from intopy.languages.lua.emitters.fast import FastEmitter
from intopy.languages.lua.emitters.plain import PlainEmitter
from intopy.languages.lua.emitters.readable import ReadableEmitter
from intopy.languages.lua.ir import nodes as ir
from intopy.languages.lua.ir.printing import print_chunk
from intopy.languages.lua.lowering import lower
from intopy.languages.lua.passes import run_passes
from intopy.languages.lua.primitives import primitives_of
from intopy.languages.lua.scopes import analyse_scopes
from intopy.languages.lua.scopes.variables import Scopes
from intopy.languages.lua.syntax.dialects import version_of
from intopy.languages.lua.syntax.nodes import Chunk
from intopy.languages.lua.syntax.parser import parse
from intopy.runtime.limits import Limits
from intopy.runtime.lua.core.state import current_state
from intopy.syntax.source import Source


def translate(source: Source, options: Options) -> Translation:
    """Raises `SourceError` for a program that Lua would refuse."""
    return translate_tree(parse(source, _has_bindings(options)), source, options)


def _has_bindings(options: Options) -> bool:
    """Without them, nothing reads the comments either."""
    return options.extra == "bindings" or not options.is_direct


def lower_tree(
    tree: Chunk, source: Source, options: Options
) -> tuple[ir.Chunk, Scopes, Facts]:
    """A chunk's IR before any pass, and what it was made from."""
    primitives = primitives_of(version_of(source))
    scopes = analyse_scopes(tree, source, primitives)
    facts = infer(tree, scopes, options.role, primitives)
    _check_clock(options.limits)
    return lower(tree, source, scopes, facts, primitives, options), scopes, facts


def dump_ir(tree: Chunk, source: Source) -> str:
    """The IR from which optimised code is made, as text."""
    chunk, _, facts = lower_tree(tree, source, Options(optimise=True, is_direct=True))
    run_passes(chunk, True, None)
    _use_native_tables(chunk, facts, True)
    return print_chunk(chunk)


def translate_tree(
    tree: Chunk,
    source: Source,
    options: Options,
    is_fragment: bool = False,
    instrument: Callable[[ir.Chunk], None] | None = None,
) -> Translation:
    """A fragment is only for reading: it neither starts a chunk nor has bindings."""
    chunk, scopes, facts = lower_tree(tree, source, options)
    if instrument is not None:
        instrument(chunk)
    limits = options.limits
    is_optimised = options.optimise and (limits is None or limits.is_optimised)
    run_passes(chunk, is_optimised, limits)
    # Limits and probes measure tables, and a fragment has no heading for classes.
    if limits is None and instrument is None and not is_fragment:
        _use_native_tables(chunk, facts, is_optimised)
    _check_clock(limits)
    emitter: PlainEmitter
    if options.is_readable:
        emitter = ReadableEmitter(chunk, is_fragment)
    else:
        emitter = (FastEmitter if is_optimised else PlainEmitter)(chunk, limits)
    has_bindings = _has_bindings(options) and not is_fragment
    exports = (
        find_exports(tree, scopes, facts, emitter.version) if has_bindings else None
    )
    if exports is not None:
        emitter.imports.public.update(attribute_names(exports).values())
    body = emitter.top_level()
    _check_clock(limits)
    if exports is not None:
        body += write_bindings(emitter, source, tree, scopes, facts, exports)
    module = emitter.assemble(body, not options.is_direct)
    # These point back at their owners, whose trees would then wait for the collector.
    for scope in scopes.functions.values():
        del scope.variables, scope.upvalues, scope.assigned_upvalues
    return Translation(module, emitter.sites)


def _use_native_tables(chunk: ir.Chunk, facts: Facts, is_optimised: bool) -> None:
    if facts.has_private_tables:
        # Most chunks have none, and needn't wait for this import.
        from intopy.languages.lua.passes.native_tables import make_tables_native

        make_tables_native(chunk, is_optimised)


def _check_clock(limits: Limits | None) -> None:
    """Between two stages, stops a script whose `load` has used up its time."""
    meter = None if limits is None else current_state().meter
    if meter is not None and meter.is_loading:
        meter.check_clock()
