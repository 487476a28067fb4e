"""What `intopy check` finds in Lua. A false error is worse than a missed one."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import replace

from intopy.languages.lua.lint.annotated import check_annotations
from intopy.languages.lua.lint.arguments import check_arguments
from intopy.languages.lua.lint.context import Context
from intopy.languages.lua.lint.names import check_names
from intopy.languages.lua.lint.operations import check_operations
from intopy.languages.lua.lint.project import Project, Unit
from intopy.languages.lua.lint.suppression import Certainty, Suppression
from intopy.languages.lua.primitives import Primitives, primitives_of
from intopy.languages.lua.syntax import parser
from intopy.languages.lua.syntax.nodes import Chunk
from intopy.languages.lua.version_hints import with_version_hint
from intopy.syntax.diagnostics import Diagnostic, SourceError
from intopy.syntax.source import Source


def check(
    sources: Sequence[Source],
    provided: Collection[str],
    parse: Callable[[Source], Chunk] = parser.parse,
    dialect_rule: Callable[[Chunk, Source], Iterable[Diagnostic]] = lambda *_: (),
    primitives: Primitives | None = None,
) -> Iterator[Sequence[Diagnostic]]:
    """The findings for each source, given the globals that a host provides."""
    project = Project(provided, primitives or primitives_of())
    units: list[Unit | SourceError] = []
    for source in sources:
        try:
            unit = Unit(source, parse(source), project.primitives)
        except SourceError as error:
            units.append(error)
        else:
            project.add(unit)
            units.append(unit)
    for each in units:
        if isinstance(each, SourceError):
            yield with_version_hint(each).diagnostics
        else:
            found = [*_find(each, project), *dialect_rule(each.chunk, each.source)]
            yield sorted(found, key=lambda diagnostic: diagnostic.labels[0].start)


def _find(unit: Unit, project: Project) -> list[Diagnostic]:
    context = Context(unit, project)
    suppression = Suppression(context)
    found: list[Diagnostic] = []
    reported: set[str] = set()
    for rule in (check_names, check_operations, check_arguments, check_annotations):
        for node, diagnostic, subject in rule(context):
            certainty = suppression.certainty(node)
            if certainty is Certainty.SUPPRESSED or subject in reported:
                continue
            if certainty is Certainty.DOUBTFUL:
                diagnostic = replace(diagnostic, severity="warning")
            if subject and diagnostic.severity == "warning":
                reported.add(subject)
            found.append(diagnostic)
    return found
