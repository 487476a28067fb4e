"""The shares that a port's report gives."""

from __future__ import annotations

from collections.abc import Iterable

from intopy.emit.ports import Figures, Share
from intopy.emit.translation import Options
from intopy.languages.lua.passes.recording import lines_of_code
from intopy.languages.lua.porting.outcome import Outcome
from intopy.languages.lua.porting.project import Module, Project
from intopy.languages.lua.porting.record.record import Record
from intopy.languages.lua.syntax import nodes
from intopy.languages.lua.syntax.walking import descendants
from intopy.languages.lua.translate import lower_tree


def figures_of(project: Project, outcome: Outcome, record: Record) -> Figures:
    modules = project.modules.values()
    coverage = (_coverage(module, record) for module in modules)
    return Figures(
        _total(_parameters(module, outcome) for module in modules),
        _total(coverage) if project.runs else None,
        outcome.unwrapped_integers,
        outcome.character_counts,
    )


def _parameters(module: Module, outcome: Outcome) -> Share:
    typed = outcome.modules.get(module.file)
    if typed is not None and typed.parameters is not None:
        return typed.parameters
    functions = (
        it for it in descendants(module.parse().main) if type(it) is nodes.Function
    )
    names = [each.name for function in functions for each in function.parameters]
    return Share(0, len(names) - names.count("self"))


def _coverage(module: Module, record: Record) -> Share:
    if (lines := record.code_lines.get(module.file)) is not None:
        return Share(len(record.lines.get(module.file, ())), len(lines))
    chunk, _, _ = lower_tree(module.parse(), module.source, Options("library"))
    return Share(0, len(lines_of_code(chunk.main.body)))


def _total(shares: Iterable[Share]) -> Share:
    return Share(*map(sum, zip(*shares, strict=True)))
