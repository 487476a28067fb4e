"""Scope analysis: which variable each name means, and where each `goto` lands."""

from intopy.languages.lua.primitives import Primitives, primitives_of
from intopy.languages.lua.scopes.shared_zeros import share_zeros
from intopy.languages.lua.scopes.variables import Scopes
from intopy.languages.lua.scopes.walker import Walker
from intopy.languages.lua.syntax import nodes
from intopy.languages.lua.syntax.dialects import version_of
from intopy.syntax.diagnostics import Diagnostic, SourceError
from intopy.syntax.source import Source


def analyse_scopes(
    chunk: nodes.Chunk, source: Source, primitives: Primitives
) -> Scopes:
    """Raises `SourceError`, whose first diagnostic is the one that Lua would give."""
    walker = Walker(chunk.main, source, primitives)
    if faults := walker.walk():
        raise SourceError(source, [fault for _, fault in faults])
    if primitives.version.shares_zero_constants:
        share_zeros(chunk.main, primitives)
    return walker.scopes


def scope_faults(chunk: nodes.Chunk, source: Source) -> list[tuple[int, Diagnostic]]:
    """The faults of a tree that may be incomplete, each with the index of its token."""
    return Walker(chunk.main, source, primitives_of(version_of(source))).walk()
