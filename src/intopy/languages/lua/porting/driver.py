"""Lua's side of `intopy port`: from a project and its runs to the text of a package."""

from __future__ import annotations

from intopy.languages.lua.porting.outcome import Cause, Outcome
from intopy.languages.lua.porting.project import Project


def translate_typed(project: Project, demoted: frozenset[Cause]) -> Outcome:
    """The modules that have a typed form. Raises `Unportable`."""
    return Outcome()
