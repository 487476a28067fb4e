"""What `intopy check` finds in Monkey: errors of syntax and macros, unbound names."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from difflib import get_close_matches

from intopy.languages.monkey.macros import expand
from intopy.languages.monkey.parser import parse
from intopy.languages.monkey.scopes import analyse_scopes
from intopy.runtime.monkey.values import BUILTINS
from intopy.syntax.diagnostics import MAXIMUM_ERRORS, Diagnostic, Label, SourceError
from intopy.syntax.source import Source


def check(source: Source, provided: Collection[str]) -> Sequence[Diagnostic]:
    try:
        scopes = analyse_scopes(expand(parse(source), source, {}), is_session=False)
    except SourceError as error:
        return error.diagnostics
    unbound = {
        (name.start, name.end): name.name
        for name, lookup in scopes.lookups.items()
        if not (lookup.variables or name.name in BUILTINS or name.name in provided)
    }
    known = {name.name for name, lookup in scopes.lookups.items() if lookup.variables}
    known |= {*BUILTINS, *scopes.main.variables}
    findings: list[Diagnostic] = []
    for place, name in sorted(unbound.items()):
        # Each suggestion costs a search of all the names.
        candidates = known - {name} if len(findings) < MAXIMUM_ERRORS else ()
        close = get_close_matches(name, candidates, 1, 0.7)
        hint = f"did you mean '{close[0]}'?" if close else ""
        title = f"nothing has bound '{name}' here"
        findings.append(
            Diagnostic("unbound-name", title, (Label(*place),), hint, "warning")
        )
    return findings
