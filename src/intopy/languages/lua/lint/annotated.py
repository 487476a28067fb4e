"""Code that contradicts an annotation. Either may be wrong, so these are warnings."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from intopy.languages.lua.analysis.facts import AnyCall
from intopy.languages.lua.annotations import contradictions, terms
from intopy.languages.lua.annotations.contradictions import Contradiction
from intopy.languages.lua.lint.context import (
    Context,
    Finding,
    closest,
    describe_kinds,
    suggestion,
)
from intopy.languages.lua.lint.project import Path
from intopy.languages.lua.syntax import nodes
from intopy.languages.lua.types.lattice import FLOAT
from intopy.syntax.diagnostics import Diagnostic, Label


def check_annotations(context: Context) -> Iterator[Finding]:
    unit = context.unit
    aliases = {**context.project.aliases, **unit.annotations.aliases}
    annotations = replace(unit.annotations, aliases=aliases)
    callees = _callees(context)
    for each in contradictions(
        annotations,
        unit.chunk,
        unit.scopes,
        context.facts,
        context.primitives.version,
        callees,
    ):
        entry, place = each.entry, each.place
        # LDoc's authors seldom mark what is optional.
        if each.is_absent and not entry.is_luals:
            continue
        labels = Label(place.start, place.end), Label(entry.start, entry.end)
        code, title = f"annotated-{each.role}", _title(context, each)
        yield Finding(place, Diagnostic(code, title, labels, "", "warning"))
    for function in annotations.functions:
        yield from _misspelt_parameters(context, function)


def _title(context: Context, found: Contradiction) -> str:
    entry = found.entry
    subject = f"'{entry.name}'" if found.role == "argument" else f"this {found.role}"
    given = "a float" if found.kinds == FLOAT else describe_kinds(found.kinds)
    given = "none is given" if found.is_absent else f"it gets {given}"
    return f"{subject} is annotated as {terms.spell(entry.term)}, but {given}"


def _misspelt_parameters(
    context: Context, function: nodes.Function
) -> Iterator[Finding]:
    """Typed parameters that look like misspellings of the function's own."""
    signature = context.unit.annotations.functions[function]
    names = {binding.name for binding in function.parameters}
    unused = names - {binding.name for binding in signature.parameters}
    for entry in signature.doc.parameters:
        if entry.term == terms.UNKNOWN or entry.name in names or "." in entry.name:
            continue
        if similar := closest(entry.name, unused):
            title = f"the function has no parameter '{entry.name}'"
            labels, hint = (Label(entry.start, entry.end),), suggestion(similar)
            diagnostic = Diagnostic("unknown-parameter", title, labels, hint, "warning")
            yield Finding(function, diagnostic)


def _callees(context: Context) -> dict[AnyCall, nodes.Function]:
    """Calls by a name, such as `M.parse`, that the source gives to one function."""
    unit = context.unit
    functions: dict[Path | None, nodes.Function | None] = {}
    owners: dict[object, Path] = {}
    for node in unit.nodes:
        if isinstance(node, nodes.FunctionStatement | nodes.Assign):
            for path, value in unit.definitions(node):
                function = value if isinstance(value, nodes.Function) else None
                functions[path] = None if path in functions else function
        if isinstance(node, nodes.FunctionStatement) and node.is_method:
            receiver = unit.scopes.declared[node.function.parameters[0]]
            owners[receiver] = (unit.path(node.target) or ())[:-1]
    callees: dict[AnyCall, nodes.Function] = {}
    for node in unit.nodes:
        if isinstance(node, nodes.Call):
            path = unit.path(node.callee)
        elif isinstance(node, nodes.MethodCall):
            path = unit.path(node.receiver)
            path = path and (*path, node.method.value)
        else:
            continue
        if path and "" not in path:
            path = (*owners.get(path[0], path[:1]), *path[1:])
            if function := functions.get(path):
                callees[node] = function
    return callees
