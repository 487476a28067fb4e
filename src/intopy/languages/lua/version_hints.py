"""Telling a person which other version of Lua would accept a source."""

from __future__ import annotations

from dataclasses import replace

from intopy.languages.lua.primitives import primitives_of
from intopy.languages.lua.scopes import analyse_scopes
from intopy.languages.lua.syntax.dialects import version_of
from intopy.languages.lua.syntax.parser import parse
from intopy.runtime.lua.core.versions import VERSIONS, Version
from intopy.runtime.lua.startup.version_hints import choices
from intopy.syntax.diagnostics import SourceError
from intopy.syntax.source import Source


def syntax_hint(source: Source, option: str = "--lua {}") -> str:
    """It parses the source once for each version, so it is only for a report."""
    versions = [version for version in VERSIONS.values() if _accepts(version, source)]
    if not versions or version_of(source) in versions:
        return ""
    return f"try {choices(versions, option)}, where this source is valid"


def with_version_hint(error: SourceError) -> SourceError:
    first, *others = error.diagnostics
    hint = "; or ".join(filter(None, [first.hint, syntax_hint(error.source)]))
    return SourceError(error.source, [replace(first, hint=hint), *others])


def _accepts(version: Version, source: Source) -> bool:
    source = replace(source, dialect=version.dialect)
    try:
        analyse_scopes(parse(source, False), source, primitives_of(version))
    except SourceError:
        return False
    return True
