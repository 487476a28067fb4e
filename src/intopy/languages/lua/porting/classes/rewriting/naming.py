"""Names a class after its variable, or else after what the program calls it."""

from __future__ import annotations

from pathlib import PurePosixPath
from typing import Final

from intopy.languages.lua.ir import nodes as ir
from intopy.languages.lua.lowering.naming import identifier_or
from intopy.languages.lua.porting.classes.evaluation.top_levels import TopLevels
from intopy.languages.lua.porting.classes.recognition.model import Candidate
from intopy.languages.lua.porting.cleanup.variables import top_level

# What modules call their own table.
_PLACEHOLDERS: Final = ("M", "_M", "m", "self")


def name_class(world: TopLevels, candidate: Candidate) -> str:
    module = candidate.place.module

    def holds_class(local: ir.Local) -> bool:
        cell = world.top.cells.get(local)
        return cell is not None and cell.value is candidate.table

    for statement in top_level(module):
        if type(statement) is ir.Declare and holds_class(statement.local):
            name = statement.local.variable.name
            other = module.fields.get(name) or module.globals.get(name)
            if name not in _PLACEHOLDERS:
                return _capitalised(name) if other and not holds_class(other) else name
    given = [
        it
        for event in candidate.events
        for it in event.arguments
        if isinstance(it, str)
    ]
    given += [
        each.name
        for declarations in world.declarations.values()
        for each in declarations
        if each.value is candidate.table and each.name[:2] != "__"
    ]
    path = PurePosixPath(module.file)
    given.append(path.parent.name if path.stem == "init" else path.stem)
    name = _capitalised(given[0])
    # A key such as "n" says little by itself.
    return candidate.bases[0].name + name if len(name) < 3 and candidate.bases else name


def _capitalised(name: str) -> str:
    words = identifier_or(name, "Class").split("_")
    return "".join(word[:1].upper() + word[1:] for word in words)
