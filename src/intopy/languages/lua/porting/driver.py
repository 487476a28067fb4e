"""Lua's side of `intopy port`: from a project and its runs to the text of a package."""

from __future__ import annotations

import gc
import os
from dataclasses import replace
from functools import cache, cached_property, partial
from pathlib import Path

from intopy.emit.formatting import Formatter
from intopy.emit.ports import Draft, Run
from intopy.languages.lua.porting.drafts import LuaDraft
from intopy.languages.lua.porting.exact_modules import translate_exactly
from intopy.languages.lua.porting.expansion import expand_factories
from intopy.languages.lua.porting.figures import figures_of
from intopy.languages.lua.porting.linking.planning.reflection import (
    library_used_by,
    may_see_places,
    observers,
)
from intopy.languages.lua.porting.linking.planning.sources import read_units
from intopy.languages.lua.porting.outcome import Cause, Outcome
from intopy.languages.lua.porting.project import Project
from intopy.languages.lua.porting.record.record import Record
from intopy.languages.lua.porting.record.running import record_run
from intopy.languages.lua.porting.setbacks import Setbacks
from intopy.languages.lua.porting.splicing import SplicedSource
from intopy.languages.lua.porting.translation import translate_typed
from intopy.runtime.lua.library.packages import installed_file, own_variable
from intopy.runtime.pausing import collector_paused


class LuaPorter:
    def __init__(self, project: Project) -> None:
        # Exact modules are made from the former, and typed ones from the latter.
        self._project, self._expanded = project, expand_factories(project)
        self._record = Record()
        self._exact = cache(partial(translate_exactly, project))
        self._formatter = Formatter()
        # By what each translation had demoted.
        self._setbacks: dict[frozenset[Cause], Setbacks] = {}

    def module_of(self, file: str) -> str:
        return ".".join(self._project.modules[file].python_name)

    def path_of(self, file: str) -> str:
        return self._project.modules[file].python_path

    def exact_command(self, run: Run, log: Path, is_skewed: bool) -> list[str]:
        observer = ["-m", "intopy.runtime.lua.startup.observing", str(log)]
        mode = "skewed" if is_skewed else "plain"
        return [*observer, mode, self._project.version.name, run.script, *run.arguments]

    def exact_environment(self) -> dict[str, str]:
        """Lua looks among installed modules first, and one might hide the project's."""
        names = (module.lua_name for module in self._project.modules.values())
        version = self._project.version
        if not any(installed_file(name, version) for name in names):
            return {}
        variable = own_variable("LUA_PATH", version)
        path = os.environ.get(variable, os.environ.get("LUA_PATH", ";"))
        return {variable: f"./?.lua;./?/init.lua;{path}"}

    def record(self, run: Run) -> None:
        folder = self._project.folder
        files = {file: folder / file for file in self._project.modules}
        environment = os.environ | self.exact_environment()
        spliced = {
            file: module.source
            for file, module in self._expanded.modules.items()
            if isinstance(module.source, SplicedSource)
        }
        recorded = record_run(
            files,
            folder,
            run.script,
            run.arguments,
            environment,
            spliced,
            self._may_change_any_field,
            self._project.version.name,
        )
        self._record |= recorded.record

    @cached_property
    def _may_change_any_field(self) -> bool:
        """Whether the text leaves open which parts of Lua's library it replaces."""
        units = read_units(self._project).values()
        return any(path.endswith("*") for unit in units for path in unit.changes)

    @cached_property
    def _as_recorded(self) -> Project:
        """It replaces only what its runs did, or else the port's guard raises."""
        if not (self._may_change_any_field and self._record.lines):
            return self._expanded
        return replace(self._expanded, library_stores=self._record.library_stores)

    @cached_property
    def _mapped(self) -> frozenset[str]:
        """The files that need their Lua positions if they stay exact."""
        units = read_units(self._as_recorded)
        if may_see_places(units.values()):
            return frozenset(units)
        return frozenset(file for file, _, _ in observers(units))

    @cached_property
    def _library(self) -> dict[str, set[str]]:
        """What each file uses of the library, if Lua might replace that unseen."""
        units = read_units(self._as_recorded)
        is_open = any(unit.loads_unknown for unit in units.values())
        if not is_open and self._as_recorded.library_stores is None:
            return {}
        return {file: library_used_by(unit) for file, unit in units.items()}

    def _pinned(self, outcome: Outcome) -> frozenset[str]:
        """Every name by which Lua may know a typed module, if it might swap one."""
        units = read_units(self._as_recorded).values()
        if not any(unit.swaps_modules for unit in units):
            return frozenset()
        names = {self._project.modules[file].lua_name for file in outcome.modules}
        loads = (load for unit in units for load in unit.loads.values())
        names |= {it.name for it in loads if it.name and it.file in outcome.modules}
        return frozenset(names)

    def _setbacks_with(self, demoted: frozenset[Cause]) -> Setbacks:
        """Those of the earlier translations that demoted only a part of these."""
        found = self._setbacks.setdefault(demoted, Setbacks())
        for earlier, setbacks in self._setbacks.items():
            if earlier < demoted:
                found.update(setbacks)
        return found

    def translate(self, demoted: frozenset[Cause]) -> Draft:
        project = self._project
        if self._setbacks:
            gc.collect()  # What the last translation left, if the collector is off.
        with collector_paused():
            if all(Cause(file, "module") in demoted for file in project.modules):
                outcome = Outcome()
            else:
                setbacks = self._setbacks_with(demoted)
                outcome = translate_typed(
                    self._as_recorded, self._record, demoted, setbacks
                )
            used = (self._library.get(file, ()) for file in outcome.modules)
            library = frozenset[str]().union(*used)
            pinned = self._pinned(outcome)
            outcome = replace(
                outcome, mapped=self._mapped, library=library, pinned=pinned
            )
        figures = partial(figures_of, project, outcome, self._record)
        return LuaDraft(
            project, outcome, demoted, figures, self._exact, self._formatter
        )
