"""Where code certainly disagrees with an annotation, which then has to be widened."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import Final, Literal, NamedTuple

from intopy.languages.lua.analysis.facts import AnyCall, Facts
from intopy.languages.lua.annotations import terms
from intopy.languages.lua.annotations.meaning import kinds_of, term_of
from intopy.languages.lua.annotations.records import Annotations, Entry, Signature
from intopy.languages.lua.scopes.variables import Scopes
from intopy.languages.lua.syntax import nodes
from intopy.languages.lua.syntax.walking import AnyNode, descendants
from intopy.languages.lua.types import lattice
from intopy.runtime.lua.core.versions import Version

# What a term of the first kinds is also taken to allow, as when a table is callable.
_LOOKALIKES: Final = (
    (lattice.FUNCTION, lattice.TABLE | lattice.USERDATA),
    (lattice.TABLE, lattice.USERDATA),
)


class Contradiction(NamedTuple):
    role: Literal["argument", "result", "variable"]
    entry: Entry
    # The value; or the call or the `return`, if that gives none.
    place: AnyNode
    kinds: int
    is_absent: bool


def contradictions(
    annotations: Annotations,
    chunk: nodes.Chunk,
    scopes: Scopes,
    facts: Facts,
    version: Version,
    callees: Mapping[AnyCall, nodes.Function] | None = None,
) -> list[Contradiction]:
    """Values of which none fits. `callees` adds to the calls that `facts` resolves."""
    checker = _Checker(annotations, facts, version)
    for function, signature in annotations.functions.items():
        if signature.results and not signature.doc.overloads:
            for statement in scopes.functions[function].returns:
                checker.values("result", signature.results, statement.values, statement)
    for node in descendants(chunk.main):
        if isinstance(node, nodes.Call | nodes.MethodCall):
            callee = (callees or {}).get(node) or _callee(node, scopes, facts)
            if callee is not None and callee in annotations.functions:
                checker.call(node, callee, annotations.functions[callee])
        elif isinstance(node, nodes.Local):
            entries = [annotations.locals.get(binding) for binding in node.bindings]
            checker.variables(entries, node.values)
        elif isinstance(node, nodes.Field):
            checker.variables([annotations.fields.get(node)], [node.value])
        elif isinstance(node, nodes.Assign):
            entries = [_stored(annotations, scopes, each) for each in node.targets]
            checker.variables(entries, node.values)
    return checker.found


def widen(found: Sequence[Contradiction]) -> None:
    """Makes each contradicted entry admit what the code gives it."""
    for each in found:
        each.entry.term = terms.union((each.entry.term, term_of(each.kinds)))


def _callee(call: AnyCall, scopes: Scopes, facts: Facts) -> nodes.Function | None:
    if isinstance(call, nodes.Call) and isinstance(call.callee, nodes.Name):
        variable = scopes.locals.get(call.callee)
        return facts.functions.get(variable) if variable else None
    return None


def _stored(
    annotations: Annotations, scopes: Scopes, target: nodes.Name | nodes.Index
) -> Entry | None:
    if target in annotations.fields or isinstance(target, nodes.Index):
        return annotations.fields.get(target)
    variable = scopes.locals.get(target)
    return annotations.locals.get(variable.binding) if variable else None


class _Checker:
    def __init__(
        self, annotations: Annotations, facts: Facts, version: Version
    ) -> None:
        self.has_integers = version.has_integers
        self.aliases = annotations.aliases
        self.facts = facts
        self.found: list[Contradiction] = []

    def call(self, call: AnyCall, callee: nodes.Function, signature: Signature) -> None:
        if signature.doc.overloads:
            return
        arguments = call.arguments
        if isinstance(call, nodes.MethodCall):
            arguments = [call.receiver, *arguments]
        entries = [signature.parameters.get(binding) for binding in callee.parameters]
        entries += [signature.vararg] * (len(arguments) - len(entries))
        self.values("argument", entries, arguments, call)

    def variables(
        self, entries: Sequence[Entry | None], values: Sequence[nodes.Expression]
    ) -> None:
        for entry, value in zip(entries, values, strict=False):
            # Nil is how Lua leaves a variable for later, or clears it.
            if entry is not None and not isinstance(value, nodes.Nil):
                self.value("variable", entry, value, self.facts.type_of(value).kinds)

    def values(
        self,
        role: Literal["argument", "result"],
        entries: Sequence[Entry | None],
        values: Sequence[nodes.Expression],
        site: AnyNode,
    ) -> None:
        given = zip(entries, self._kinds(values, site), strict=False)
        for entry, (place, kinds) in given:
            if entry is not None and (entry.name != "..." or place is not site):
                self.value(role, entry, place, kinds, place is site)

    def _kinds(
        self, values: Sequence[nodes.Expression], site: AnyNode
    ) -> Iterator[tuple[AnyNode, int]]:
        for value in values:
            yield value, self.facts.type_of(value).kinds
        while not values or not isinstance(values[-1], nodes.MULTI_VALUED):
            yield site, lattice.NIL

    def value(
        self,
        role: Literal["argument", "result", "variable"],
        entry: Entry,
        place: AnyNode,
        kinds: int,
        is_absent: bool = False,
    ) -> None:
        allowed = stated = kinds_of(entry.term, self.aliases)
        for meant, lookalikes in _LOOKALIKES:
            if stated & meant:
                allowed |= lookalikes
        if stated & lattice.INTEGER and not self.has_integers:
            # Any double may be a whole number.
            allowed |= lattice.FLOAT
        if not kinds & allowed:
            self.found.append(Contradiction(role, entry, place, kinds, is_absent))
