"""Writes out, in Lua, the classes that a factory puts together from closures.

    local Dog = class(function(self) ... end)       local Dog = {}
                                                    function Dog.new(name) ... end

A Python class can't be made from such closures, so each gets a copy of its own, with
the values that it captured filled in. So do the methods that a loop defines. The runs
are recorded on the same text.
"""

from __future__ import annotations

import re
from dataclasses import replace

from intopy.languages.lua.porting.classes.evaluation.values import Undecided
from intopy.languages.lua.porting.expansion.factories import expand_file, factories_in
from intopy.languages.lua.porting.expansion.loops import loops_in
from intopy.languages.lua.porting.linking.planning.sources import read_units
from intopy.languages.lua.porting.project import Project
from intopy.languages.lua.syntax import nodes
from intopy.languages.lua.syntax.walking import descendants
from intopy.syntax.diagnostics import SourceError


def expand_factories(project: Project) -> Project:
    """The project itself, if it has none that can be expanded."""
    modules = dict(project.modules)
    for file, unit in read_units(project).items():
        if not (factories_in(unit.tree, unit.names) or loops_in(unit.tree, unit.names)):
            continue
        # Text is copied by its nodes' spans, which desugared ones don't have.
        if any(
            type(it) in (nodes.Global, nodes.Intrinsic)
            for it in descendants(unit.tree.main)
        ):
            continue
        others = (it.source.text for name, it in modules.items() if name != file)
        words = {word for text in others for word in re.findall(r"\w+", text)}
        try:
            source = expand_file(unit.module, unit.names, words)
        except (Undecided, SourceError):
            continue
        modules[file] = replace(unit.module, source=source)
    return project if modules == project.modules else replace(project, modules=modules)
