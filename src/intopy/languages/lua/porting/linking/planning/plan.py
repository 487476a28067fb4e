"""Decides which files become Python modules, and which only Lua can load."""

from __future__ import annotations

from collections.abc import Mapping, Set
from dataclasses import dataclass, field
from typing import Final

from intopy.emit.ports import Finding
from intopy.languages.lua.porting.linking.planning.reflection import observers
from intopy.languages.lua.porting.linking.planning.sources import Load, Unit

# Enough to come first in the report.
_LIBRARY_WEIGHT: Final = 1000


@dataclass(slots=True)
class Plan:
    units: Mapping[str, Unit]
    exact: set[str]
    findings: list[Finding] = field(default_factory=list)

    def refuse(self, file: str, line: int, reason: str, mend: str = "") -> None:
        if file not in self.exact:
            self.exact.add(file)
            size = len(self.units[file].module.source.line_starts)
            self.findings.append(Finding(file, line, reason, mend, size))

    def loads_of(self, file: str) -> list[tuple[str, Load]]:
        """Those that run a file, each with the file that it stands in."""
        return [
            (user, load)
            for user, unit in self.units.items()
            for load in unit.loads.values()
            if load.file == file
        ]

    def may_be_asked_for(self, file: str) -> bool:
        """Whether Lua's own `require` may come to it."""
        module = self.units[file].module
        if any(user in self.exact for user, _ in self.loads_of(file)):
            return True
        prefixes = {it for unit in self.units.values() for it in unit.prefixes}
        return not module.is_run and _starts_with_any(module.lua_name, prefixes)

    def in_order(self) -> list[str]:
        """Each file comes after those that its top level loads."""
        done: dict[str, None] = {}
        for root in self.units:
            path = {} if root in done else {root: iter(self.units[root].loads.values())}
            while path:
                file = next(reversed(path))
                for load in path[file]:
                    if not load.is_top_level or load.file in done:
                        continue
                    if load.file not in path:
                        path[load.file] = iter(self.units[load.file].loads.values())
                        break
                    for each in [*path][[*path].index(load.file) :]:
                        self.refuse(
                            each,
                            load.line if each == file else 1,
                            "the module is in a cycle of `require`",
                            "require one of them inside the function that needs it",
                        )
                else:
                    done[file] = None
                    del path[file]
        return [*done]


def _starts_with_any(name: str, prefixes: Set[str]) -> bool:
    return any(f"{name}\0".startswith(it.replace("/", ".")) for it in prefixes)


def plan_modules(units: Mapping[str, Unit], exact: set[str]) -> Plan:
    """Python runs a module once, so one that Lua may run twice stays exact."""
    plan = Plan(units, exact)
    for file, line, reason in observers(units):
        plan.refuse(file, line, reason)
    registered = {it for unit in units.values() for it in unit.registered}
    for file, unit in units.items():
        plan.findings += _library_findings(file, unit)
        loads = plan.loads_of(file)
        names = {load.name for _, load in loads}
        if loads and _starts_with_any(unit.module.lua_name, registered):
            plan.refuse(file, 1, "the project changes or reads its entry in `package`")
        elif len(names) > 1 and (unit.uses_own_name or not _runs_once(plan, loads)):
            plan.refuse(
                file,
                1,
                "the module is loaded under several names, and so runs more than once",
                "require it by one name",
            )
        elif names == {None} and not _runs_once(plan, loads):
            plan.refuse(file, 1, "the file may be run more than once", "use `require`")
        elif loads and unit.module.is_run and unit.uses_own_name:
            plan.refuse(
                file, 1, "the file reads `...` both as a script and as a module"
            )
    return plan


def _library_findings(file: str, unit: Unit) -> list[Finding]:
    """One such store makes calls of the library dynamic in every module."""
    return [
        Finding(
            file,
            line,
            f"any field of `{path[:-2] or '_G'}` may change here, so none has a type",
            "store under constant names, or keep this file outside the project",
            _LIBRARY_WEIGHT,
        )
        for path, line in unit.changes.items()
        if path.endswith("*")
    ]


def _runs_once(plan: Plan, loads: list[tuple[str, Load]]) -> bool:
    """Whether no process comes to more than one of these loads, or to one twice."""
    users = [user for user, _ in loads]
    if len(set(users)) < len(users) or not all(it.is_top_level for _, it in loads):
        return False
    if len(users) == 1:
        return all(load.name for _, load in plan.loads_of(users[0]))
    return not any(map(plan.loads_of, users))
