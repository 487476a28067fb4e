"""Which annotated classes have methods that the bindings can declare."""

from __future__ import annotations

from collections.abc import Iterator

from intopy.languages.lua.annotations import Annotations, Entry, terms
from intopy.languages.lua.bindings.exports import Export


class Instances:
    def __init__(self, annotations: Annotations, exports: Export) -> None:
        self._classes = annotations.classes
        described = [
            (annotations.locals.get(binding), table)
            for binding, table in exports.locals.items()
        ]
        for owner in (exports, *exports.locals.values()):
            described += [
                (annotations.fields.get(place), owner.fields[name])
                for name, place in owner.places.items()
            ]
        self._tables: dict[str, list[Export]] = {}
        for entry, table in described:
            if entry is not None and isinstance(entry.term, terms.Named):
                self._tables.setdefault(entry.term.name, []).append(table)

    def methods(self, name: str) -> dict[str, Export]:
        found: dict[str, Export] = {}
        for ancestor in self._lineage(name):
            for table in self._tables.get(ancestor, ()):
                found = table.fields | found
        return {key: each for key, each in found.items() if _takes_self(each)}

    def fields(self, name: str) -> dict[str, Entry]:
        found: dict[str, Entry] = {}
        for ancestor in self._lineage(name):
            found = self._classes[ancestor].fields | found
        return found

    def _lineage(self, name: str) -> Iterator[str]:
        """The class and the ancestors that this file declares, nearest first."""
        names = [name]
        for each in names:
            if each in self._classes:
                yield each
                for parent in self._classes[each].parents:
                    if isinstance(parent, terms.Named) and parent.name not in names:
                        names.append(parent.name)


def _takes_self(export: Export) -> bool:
    parameters = export.function.parameters if export.function else ()
    return any(first.name == "self" for first in parameters[:1])
