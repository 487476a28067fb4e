"""Telling a person which other version of Lua has a name that a program missed.

Lua code never sees a hint: it follows the report of an error that nothing caught.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from linecache import getline
from typing import Final

from intopy.runtime.lua.core.state import current_state
from intopy.runtime.lua.core.versions import VERSIONS, Version
from intopy.runtime.lua.startup.opening import library_of
from intopy.runtime.lua.streams.system import to_path

_NAMED: Final = r"(global|field|method|local|upvalue) '(\w+)'"
_MISSING: Final = re.compile(
    rf"a nil value \({_NAMED}\)|{_NAMED} \(a nil value\)|(module) '([\w.]+)' not found"
)
# Programs' own tables often have these fields.
_COMMON: Final = ("clear", "close", "create", "move", "new", "type")
_PLACE: Final = re.compile(r"(.+?):(\d+): ")


def versions_with(path: str) -> list[Version]:
    """Those whose library has a name such as "unpack", "bit" or "table.getn"."""
    table, _, key = path.rpartition(".")
    return [
        version
        for version in VERSIONS.values()
        if key in library_of(version).get(table or "_G", ())
        or path in library_of(version)
    ]


def choices(versions: Sequence[Version], option: str = "--lua {}") -> str:
    """Such as "--lua 5.1, 5.2 or jit"."""
    *others, last = (version.name for version in versions)
    if '"' in option:
        return " or ".join(option.format(name) for name in (*others, last))
    return option.format(f"{', '.join(others)} or {last}" if others else last)


def hint_for(message: str, version: Version, option: str = "--lua {}") -> str:
    """Empty unless the message's first line is about another version's name."""
    line = message[:500].partition("\n")[0]
    found = _MISSING.search(line)
    if found is None:
        return ""
    kind, name = filter(None, found.groups())
    for path in _paths(kind, name, line, version):
        versions = versions_with(path)
        if versions and version not in versions:
            return f"{version.title} has no '{path}'; try {choices(versions, option)}"
    return ""


def _paths(kind: str, name: str, message: str, version: Version) -> Iterable[str]:
    """A local or an upvalue is often a copy of the global that has its name."""
    if kind == "method":
        return [f"string.{name}"]
    if kind != "field":
        return [name]
    paths = [f"{table}.{name}" for table in library_of(version) if table != "_G"]
    # A message doesn't name a field's table, but the line of source may.
    place = _PLACE.match(message)
    may_read = place is not None and current_state().is_main_program
    text = getline(to_path(place[1]), int(place[2])) if place and may_read else ""
    return [path for path in paths if path in text or not (text or name in _COMMON)]
