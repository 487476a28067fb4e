"""Finds what each doc comment documents."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Final

from intopy.languages.lua.annotations import terms
from intopy.languages.lua.annotations.records import Annotations, Doc, Entry, Signature
from intopy.languages.lua.annotations.tags import read_doc
from intopy.languages.lua.syntax import nodes
from intopy.languages.lua.syntax.walking import AnyNode, descendants
from intopy.syntax.source import Source

_GAP: Final = re.compile(r"[ \t]*(?:\n\r?|\r\n?)?[ \t]*")
_TRAILING_GAP: Final = re.compile(r"[ \t,;]*")
_INDENTATION: Final = re.compile(r"[ \t]*")


def read_annotations(chunk: nodes.Chunk, source: Source) -> Annotations:
    found = Annotations()
    above: dict[int, Doc] = {}
    beside: dict[int, Doc] = {}
    for run, is_trailing in _runs(chunk.comments, source):
        doc = read_doc((source.decode(c.text), c.start, c.end) for c in run)
        _declare(found, doc)
        if is_trailing:
            beside[run[0].start] = doc
        else:
            above[_skip(_GAP, source, run[-1].end)] = doc
    for node in descendants(chunk.main.body) if chunk.comments else ():
        if (subject := _subject(node)) is not None:
            if (leading := above.pop(node.start, None)) is not None:
                _attach(found, leading, *subject, source)
            trailing = beside.get(_skip(_TRAILING_GAP, source, node.end))
            if trailing is not None and trailing.types:
                _attach(found, trailing, *subject, source)
    return found


def _skip(pattern: re.Pattern[str], source: Source, offset: int) -> int:
    found = pattern.match(source.text, offset)
    return found.end() if found else offset


def _runs(
    comments: list[nodes.Comment], source: Source
) -> Iterator[tuple[list[nodes.Comment], bool]]:
    """Comments on consecutive lines. One that follows code on its line stands alone."""
    run: list[nodes.Comment] = []
    for comment in comments:
        if run and _skip(_GAP, source, run[-1].end) != comment.start:
            yield run, False
            run = []
        line_start = source.line_starts[comment.line - 1]
        if run or _skip(_INDENTATION, source, line_start) == comment.start:
            run.append(comment)
        else:
            yield [comment], True
    if run:
        yield run, False


def _declare(found: Annotations, doc: Doc) -> None:
    found.aliases.update((alias.name, alias) for alias in doc.aliases)
    for declared in doc.classes:
        known = found.classes.setdefault(declared.name, declared)
        if known is not declared:
            known.parents += declared.parents
            known.fields.update(declared.fields)
            known.indexers += declared.indexers


_Target = nodes.Binding | nodes.Field | nodes.Index | nodes.Name


def _subject(
    node: AnyNode,
) -> tuple[Sequence[_Target], Sequence[nodes.Expression]] | None:
    if isinstance(node, nodes.Local):
        return node.bindings, node.values
    if isinstance(node, nodes.Assign):
        return node.targets, node.values
    if isinstance(node, nodes.Field):
        return [node], [node.value]
    if isinstance(node, nodes.LocalFunction | nodes.FunctionStatement):
        return [], [node.function]
    if isinstance(node, nodes.Return):
        return [], node.values
    return ([], [node]) if isinstance(node, nodes.Function) else None


def _attach(
    found: Annotations,
    doc: Doc,
    targets: Sequence[_Target],
    values: Sequence[nodes.Expression],
    source: Source,
) -> None:
    value = values[0] if values else None
    if isinstance(value, nodes.Function):
        found.functions[value] = _signature(doc, value)
    elif isinstance(value, nodes.Table) and doc.enumeration is not None:
        name, by_key = doc.enumeration
        items = (field.key if by_key else field.value for field in value.fields)
        term = terms.union(_literal(item, source) for item in items)
        found.aliases[name] = Entry(name, term, name, doc.summary)
    entries = doc.types
    if doc.classes and not entries:
        name = doc.classes[-1].name
        entries = [Entry(term=terms.Named(name), written=name)]
    for target, entry in zip(targets, entries or [Entry()], strict=False):
        entry.description = entry.description or doc.summary
        if isinstance(target, nodes.Binding):
            found.locals[target] = entry
        else:
            found.fields[target] = entry


def _literal(value: nodes.Expression | None, source: Source) -> terms.Term:
    if isinstance(value, nodes.String):
        return terms.Constant(source.decode(value.value))
    if isinstance(value, nodes.Number) and isinstance(value.value, int):
        return terms.Constant(value.value)
    return terms.UNKNOWN


def _signature(doc: Doc, function: nodes.Function) -> Signature:
    named = {entry.name: entry for entry in doc.parameters}
    results = _merged(doc.results)
    if (
        not named
        and doc.types
        and isinstance(declared := doc.types[0].term, terms.Function)
    ):

        def entry(name: str, term: terms.Term) -> Entry:
            return replace(
                doc.types[0], name=name, term=term, written=terms.spell(term)
            )

        names = [binding.name for binding in function.parameters]
        for position, (name, term) in enumerate(declared.parameters):
            if name != "..." and position < len(names):
                name = names[position]
            named[name] = entry(name, term)
        results = results or [entry("", term) for term in declared.results or ()]
    parameters = {b: named[b.name] for b in function.parameters if b.name in named}
    vararg = named.get("...") if function.is_vararg else None
    return Signature(doc, parameters, vararg, results)


def _merged(results: list[Entry]) -> list[Entry]:
    groups: dict[int, list[Entry]] = {}
    for entry in results:
        groups.setdefault(entry.group, []).append(entry)
    if len(groups) < 2:
        return list(results)
    merged = []
    for position in range(max(map(len, groups.values()))):
        present = [each[position] for each in groups.values() if position < len(each)]
        term = terms.union(entry.term for entry in present)
        if len(present) < len(groups):
            term = terms.optional(term)
        merged.append(replace(present[0], term=term, written=terms.spell(term)))
    return merged
