"""Carrying top-level locals from one input of a session to the next.

Each declaration gets a slot of its own in one table, so that the inputs see their
locals as the statements of one long chunk would:

    local n = n + 1        local _LOCALS = ...
                           return function(...)
                             local n = _LOCALS["n#1"] + 1
                             _LOCALS["n#2"] = n
                             _LOCALS.declared = 1
                           end
"""

from __future__ import annotations

from dataclasses import dataclass, fields, replace
from typing import Final

from intopy.emit.translation import Options, Translation
from intopy.languages.lua.primitives import primitives_of
from intopy.languages.lua.scopes import analyse_scopes
from intopy.languages.lua.syntax import nodes
from intopy.languages.lua.syntax.dialects import version_of
from intopy.languages.lua.syntax.parser.desugaring import unused_name
from intopy.languages.lua.syntax.walking import descendants
from intopy.languages.lua.translate import translate_tree
from intopy.syntax.diagnostics import Diagnostic, SourceError
from intopy.syntax.source import Source

# The key that tells how many of an input's declarations have run.
DECLARED: Final = "declared"
_NOWHERE: Final = 0, 0, 1


@dataclass(frozen=True, slots=True)
class Slot:
    name: str
    key: str
    is_constant: bool


class CarriedLocals:
    def __init__(self) -> None:
        self._visible: dict[str, Slot] = {}
        self._pending: list[Slot] = []
        self._count = 0

    def commit(self, declared: int) -> None:
        """Of the latest input's locals, keeps those whose declarations were reached."""
        self._visible.update((slot.name, slot) for slot in self._pending[:declared])

    def show(self, chunk: nodes.Chunk, source: Source, options: Options) -> Translation:
        """For reading: the earlier locals that the input names are its arguments."""
        self._declare_earlier(chunk, source)
        return translate_tree(chunk, source, options, is_fragment=True)

    def translate(
        self, chunk: nodes.Chunk, source: Source, options: Options
    ) -> Translation:
        """A chunk that takes the table of slots, and gives the input as a function."""
        body = chunk.main.body
        own = list(body.statements)
        slots = self._declare_earlier(chunk, source)
        scopes = analyse_scopes(chunk, source, primitives_of(version_of(source)))
        holder = unused_name(source, "_LOCALS")

        def place(at: nodes.Node, key: str) -> nodes.Index:
            span = at.start, at.end, at.line
            return nodes.Index(
                *span, nodes.Name(*span, holder), nodes.String(*span, key)
            )

        self._pending, body.statements = [], []
        for statement in own:
            body.statements.append(statement)
            for binding in _bindings(statement):
                slot = slots[binding] = self._new_slot(binding)
                span = statement.end, statement.end, statement.line
                targets = [place(binding, slot.key), place(binding, DECLARED)]
                count = nodes.Number(*span, len(self._pending))
                own_value = nodes.Name(*span, binding.name)
                body.statements.append(
                    nodes.Assign(*span, [*targets], [own_value, count])
                )
        _substitute(
            body,
            {
                name: place(name, slots[variable.binding].key)
                for name, variable in scopes.locals.items()
                if variable.binding in slots
            },
        )
        translation = translate_tree(_enclose(chunk, holder), source, options)
        names = {f"field '{s.key}'": f"local '{s.name}'" for s in slots.values()}
        translation.sites.rows[:] = [
            (*row[:2], tuple(names.get(each, each) for each in row[2]), *row[3:])
            for row in translation.sites.rows
        ]
        return translation

    def _new_slot(self, binding: nodes.Binding) -> Slot:
        self._count += 1
        key = f"{binding.name}#{self._count}"
        self._pending.append(Slot(binding.name, key, binding.attribute is not None))
        return self._pending[-1]

    def _declare_earlier(
        self, chunk: nodes.Chunk, source: Source
    ) -> dict[nodes.Binding, Slot]:
        """Opens the chunk with `local a, b = ...`, for the earlier locals it uses."""
        used = {it.name for it in descendants(chunk.main) if type(it) is nodes.Name}
        slots = {
            nodes.Binding(*_NOWHERE, name, "const" if slot.is_constant else None): slot
            for name, slot in self._visible.items()
            if name in used
        }
        if slots:
            chunk.main.body.statements.insert(0, _from_arguments(list(slots)))
            try:
                analyse_scopes(chunk, source, primitives_of(version_of(source)))
            except SourceError as error:
                faults = list(map(_within_input, error.diagnostics))
                raise SourceError(source, faults) from None
        return slots


def _within_input(fault: Diagnostic) -> Diagnostic:
    """A second label may show a declaration that is in another input."""
    others = (label for label in fault.labels[1:] if label.end)
    return replace(fault, labels=(*fault.labels[:1], *others))


def _bindings(statement: nodes.Statement) -> list[nodes.Binding]:
    if isinstance(statement, nodes.LocalFunction):
        declared = [statement.binding]
    else:
        declared = statement.bindings if isinstance(statement, nodes.Local) else []
    # No name mentions `_ENV` where a global uses it, so it lasts for one input.
    return [binding for binding in declared if binding.name != "_ENV"]


def _from_arguments(bindings: list[nodes.Binding]) -> nodes.Local:
    return nodes.Local(*_NOWHERE, bindings, [nodes.Vararg(*_NOWHERE)])


def _substitute(root: nodes.Block, places: dict[nodes.Name, nodes.Index]) -> None:
    def substitute(child: object) -> object:
        if isinstance(child, list):
            return list(map(substitute, child))
        return places.get(child, child) if isinstance(child, nodes.Name) else child

    for node in descendants(root):
        for field in fields(node):
            setattr(node, field.name, substitute(getattr(node, field.name)))


def _enclose(chunk: nodes.Chunk, holder: str) -> nodes.Chunk:
    statements: list[nodes.Statement] = [
        _from_arguments([nodes.Binding(*_NOWHERE, holder)]),
        nodes.Return(*_NOWHERE, [chunk.main]),
    ]
    body = replace(chunk.main.body, statements=statements)
    return nodes.Chunk(replace(chunk.main, body=body), [])
