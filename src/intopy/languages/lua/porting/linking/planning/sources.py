"""Parses and folds each file, and finds the files that it loads."""

from __future__ import annotations

import posixpath
from collections.abc import Iterable, Set
from dataclasses import dataclass, field, replace
from itertools import compress
from typing import Final, NamedTuple
from weakref import WeakKeyDictionary

from intopy.languages.lua.porting.linking.planning.constants import Constants
from intopy.languages.lua.porting.linking.planning.folding import Folder
from intopy.languages.lua.porting.linking.planning.library import LibraryNames
from intopy.languages.lua.porting.linking.planning.library_values import (
    wrap_library_values,
)
from intopy.languages.lua.porting.project import Module, Project
from intopy.languages.lua.primitives import Primitives, primitives_of
from intopy.languages.lua.scopes import analyse_scopes
from intopy.languages.lua.syntax import nodes
from intopy.languages.lua.syntax.dialects import version_of
from intopy.languages.lua.syntax.walking import AnyNode, children, descendants

_TEMPLATES: Final = ("./?.lua", "./?/init.lua")
_REGISTRIES: Final = ("package.loaded", "package.preload")
# Each round sees what the one before has uncovered, such as an alias of `load`.
_FOLDING_ROUNDS: Final = 4


class Load(NamedTuple):
    """A call that loads a file of the project."""

    file: str
    # What it asks `require` for, or None if it runs the file by its path.
    name: str | None
    is_top_level: bool
    line: int


@dataclass(slots=True)
class Unit:
    """A file's folded tree."""

    module: Module
    tree: nodes.Chunk
    names: LibraryNames
    uses_own_name: bool
    # The expressions that folding has put in.
    folded: list[nodes.Expression]
    # By the offsets of the call.
    loads: dict[tuple[int, int], Load] = field(default_factory=dict)
    # How each name starts that it may give to `require`, where the rest is unknown.
    prefixes: set[str] = field(default_factory=set)
    # The same, with a line, for its uses of `package.loaded` and `package.preload`. A
    # whole name ends in "\0".
    registered: dict[str, int] = field(default_factory=dict)
    # It stores to `package.loaded` under a computed name, which a guard can watch.
    swaps_modules: bool = False
    # The globals and members of the library that it stores to, each with a line.
    changes: dict[str, int] = field(default_factory=dict)
    # It may run code from outside the project.
    loads_unknown: bool = False


_UNITS: Final[WeakKeyDictionary[Project, dict[str, Unit]]] = WeakKeyDictionary()


def read_units(project: Project) -> dict[str, Unit]:
    """Every round of a port shares them, so nothing may change their trees."""
    if project not in _UNITS:
        units = _UNITS[project] = _read_all(project)
        changed = wrap_library_values([(it.tree, it.names) for it in units.values()])
        for unit in compress(units.values(), changed):
            scopes = analyse_scopes(
                unit.tree, unit.module.source, unit.names.primitives
            )
            unit.names = replace(unit.names, scopes=scopes)
    return _UNITS[project]


def _read_all(project: Project) -> dict[str, Unit]:
    """Starts from a library that is intact, and folds again while that proves wrong."""
    changed: set[str] = set()
    changes: dict[str, dict[str, int]] = {}
    # The name by which each file is required. A script has no entry.
    required: dict[str, str | None] = {}
    units: dict[str, Unit] = {}
    stale: Iterable[str] = project.modules
    while True:
        for file in stale:
            units[file] = _read(project.modules[file], changed, required)
        templates = [*_TEMPLATES, *(it for u in units.values() for it in _templates(u))]
        found: set[str] = set()
        for unit in units.values():
            _find_loads(unit, project, templates)
            # Once a name is in doubt, a store through it no longer shows.
            unit.changes = changes.setdefault(unit.module.file, {})
            unit.changes |= unit.names.changes_in(
                unit.tree.main, project.library_stores
            )
            found.update(unit.changes)
        if "tostring" in found and primitives_of(project.version).member("print").home:
            found.add("print")  # That one calls the global `tostring`.
        names = {
            load.file: load.name
            for unit in units.values()
            for load in unit.loads.values()
            if load.file not in required
        }
        required |= names
        found = {
            path
            for path in found - changed
            if _matters(path, primitives_of(project.version))
        }
        changed = changed | found
        stale = [it for it in units if found or it in names and units[it].uses_own_name]
        if not stale:
            return units


def _matters(path: str, primitives: Primitives) -> bool:
    """Whether it is a store to more than a global of the project's own."""
    is_known = primitives.is_standard(path) or path in primitives.absent
    return is_known or not path.isidentifier()


def _read(module: Module, changed: Set[str], required: dict[str, str | None]) -> Unit:
    tree, primitives = module.parse(), primitives_of(version_of(module.source))
    own = [it for it in _own_nodes(tree.main.body) if type(it) is nodes.Vararg]
    varargs: dict[nodes.Vararg, str | None] = {}
    is_library = any(
        type(node) is nodes.Return and node.values
        for node in _own_nodes(tree.main.body)
    )
    if not module.is_run and (module.file in required or is_library):
        varargs = dict.fromkeys(own, required.get(module.file, module.lua_name))
    folded: list[nodes.Expression] = []
    for remaining in reversed(range(_FOLDING_ROUNDS + 1)):
        scopes = analyse_scopes(tree, module.source, primitives)
        names = LibraryNames(scopes, primitives, changed)
        folder = Folder(tree, module.source, Constants(names, varargs))
        if remaining:
            folder.fold()
            folded += folder.made
        if not folder.has_changed:
            break
    return Unit(module, tree, names, bool(own), folded)


def _own_nodes(block: nodes.Block, *skipped: type) -> list[AnyNode]:
    """Those outside its functions."""
    found: list[AnyNode] = [block]
    for node in found:
        if not isinstance(node, (nodes.Function, *skipped)):
            found += children(node)
    return found


def _templates(unit: Unit) -> list[str]:
    """What the file adds to `package.path`."""
    return [
        template
        for node in descendants(unit.tree.main)
        if type(node) is nodes.Assign
        and unit.names.place_of(node.targets[0]) == "package.path"
        for part in descendants(node.values[0])
        if type(part) is nodes.String
        for template in part.value.split(";")
        if "?" in template
    ]


def _find_loads(unit: Unit, project: Project, templates: list[str]) -> None:
    names, constants = unit.names, Constants(unit.names, {})
    loops = nodes.While, nodes.Repeat, nodes.NumericFor, nodes.GenericFor
    runs_once = set(_own_nodes(unit.tree.main.body, *loops))
    explained: set[AnyNode] = set()
    unit.loads, unit.prefixes, unit.loads_unknown = {}, set(), False
    # Only a run can show that a store by a computed name leaves the project alone.
    has_runs = any(module.is_run for module in project.modules.values())
    targets: set[nodes.Expression] = set()

    def prefix_of(node: nodes.Expression) -> str:
        while constants.text_of(node) is None and type(node) is nodes.Binary:
            if node.operator != "..":
                break
            node = node.left
        return constants.text_of(node) or ""

    def search(name: str) -> str | None:
        paths = (it.replace("?", name.replace(".", "/")) for it in templates)
        files = {*map(posixpath.normpath, paths)} & project.modules.keys()
        default = project.required(name) if len(templates) == len(_TEMPLATES) else None
        return files.pop() if len(files) == 1 else default.file if default else None

    for node in descendants(unit.tree.main):
        if type(node) is nodes.Local:
            explained.update(_aliased(node, names))
        elif type(node) is nodes.Assign and has_runs:
            targets.update(node.targets)
        elif type(node) is nodes.Index and names.path_of(node.table) in _REGISTRIES:
            explained.add(node.table)
            if (name := constants.text_of(node.key)) is not None:
                unit.registered[f"{name}\0"] = node.line
            elif node in targets and names.path_of(node.table) == "package.loaded":
                unit.swaps_modules = True
            else:
                unit.registered[prefix_of(node.key)] = node.line
        elif type(node) is nodes.Call and (load := _load_in(node, names)):
            function, callees, argument = load
            explained.update(callees)
            text = constants.text_of(argument)
            if function == "require" and text in names.primitives.all_modules:
                continue
            if text is None:
                unit.prefixes.add(prefix_of(argument) if function == "require" else "")
                unit.loads_unknown = True
                continue
            file = search(text) if function == "require" else posixpath.normpath(text)
            if file is None or file not in project.modules:
                unit.loads_unknown = True
            else:
                name = text if function == "require" else None
                place = node.start, node.end
                unit.loads[place] = Load(file, name, node in runs_once, node.line)
        elif isinstance(node, (nodes.Name, nodes.Index)) and node not in explained:
            path = names.path_of(node) or names.place_of(node)
            if path in ("require", "dofile", "loadfile"):
                unit.prefixes.add("")
            if path in (*_REGISTRIES, "package.searchers"):
                unit.registered[""] = node.line
            unit.loads_unknown |= path in ("require", "dofile", "loadfile", "load")


def _aliased(local: nodes.Local, names: LibraryNames) -> list[nodes.Expression]:
    """The values that are only given another name, which is followed in its turn."""
    variables = (names.scopes.declared[binding] for binding in local.bindings)
    return [it.initializer for it in variables if it.initializer and not it.is_assigned]


def _load_in(
    call: nodes.Call, names: LibraryNames
) -> tuple[str, list[nodes.Expression], nodes.Expression] | None:
    """What loads, the nodes that say so, and the name or path."""
    match names.path_of(call.callee), call.arguments:
        case ("require" | "dofile") as function, [argument]:
            return function, [call.callee], argument
        case "pcall", [loader, argument] if names.path_of(loader) == "require":
            return "require", [loader], argument
        case None, [] if type(inner := call.callee) is nodes.Call:
            match names.path_of(inner.callee), inner.arguments:
                case "assert", [nodes.Call() as checked]:
                    inner = checked
            if names.path_of(inner.callee) == "loadfile" and len(inner.arguments) == 1:
                return "dofile", [inner.callee], inner.arguments[0]
    return None
