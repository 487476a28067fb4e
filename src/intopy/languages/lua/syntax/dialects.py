"""Which version of Lua a source is in."""

from intopy.runtime.lua.core.versions import DEFAULT_VERSION, VERSIONS, Version
from intopy.syntax.source import Source


def version_of(source: Source) -> Version:
    return VERSIONS[source.dialect] if source.dialect else DEFAULT_VERSION
