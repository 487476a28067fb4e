"""The shares that a port's report gives."""

from __future__ import annotations

from intopy.emit.ports import Figures, Share
from intopy.languages.lua.porting.outcome import Outcome
from intopy.languages.lua.porting.project import Project
from intopy.languages.lua.porting.record.record import Record
from intopy.languages.lua.syntax import nodes
from intopy.languages.lua.syntax.walking import descendants


class Census:
    """Counts a project's parameters and statements once, for every round."""

    def __init__(self, project: Project) -> None:
        self._has_runs = bool(project.runs)
        self._parameters: dict[str, int] = {}
        self._lines: set[tuple[str, int]] = set()
        for file, module in project.modules.items():
            self._parameters[file] = 0
            for node in descendants(module.parse().main):
                if type(node) is nodes.Function:
                    named = (it for it in node.parameters if it.name != "self")
                    self._parameters[file] += sum(1 for _ in named)
                elif type(node) is nodes.Block:
                    self._lines.update(
                        (file, module.source.line_of(each.start))
                        for each in node.statements
                        if not isinstance(each, (nodes.Label, nodes.Do))
                    )

    def figures(self, outcome: Outcome, record: Record) -> Figures:
        shares = [
            (file in outcome.modules and outcome.modules[file].parameters)
            or Share(0, count)
            for file, count in self._parameters.items()
        ]
        covered = sum(record.has_run(file, line) for file, line in self._lines)
        return Figures(
            Share(sum(it.part for it in shares), sum(it.whole for it in shares)),
            Share(covered, len(self._lines)) if self._has_runs else None,
            outcome.unwrapped_integers,
            outcome.character_counts,
        )
