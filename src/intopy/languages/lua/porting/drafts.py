"""The text of a whole package, and the way back from its lines to Lua's."""

from __future__ import annotations

import ast
from collections.abc import Callable, Iterator, Mapping, Sequence, Set
from dataclasses import dataclass
from functools import cached_property
from pathlib import PurePosixPath

from intopy.emit.formatting import Formatter
from intopy.emit.import_order import with_sorted_imports
from intopy.emit.lint_fixes import fix_lints
from intopy.emit.ports import Cause, Figures, Finding
from intopy.emit.positions import source_lines, source_map_comment
from intopy.emit.translation import Translation
from intopy.languages.lua.porting.outcome import Outcome
from intopy.languages.lua.porting.package_root import (
    loads_runtime,
    with_assertions_required,
    with_module_list,
)
from intopy.languages.lua.porting.project import Module, Project


@dataclass(eq=False)
class LuaDraft:
    project: Project
    outcome: Outcome
    demoted: Set[Cause]
    count: Callable[[], Figures]
    translate_exactly: Callable[[Module, bool], Translation]
    formatter: Formatter

    def __post_init__(self) -> None:
        self._lua_lines: dict[str, dict[int, int]] = {}

    @property
    def exact(self) -> Set[str]:
        return self.project.modules.keys() - self.outcome.modules.keys()

    @property
    def findings(self) -> Sequence[Finding]:
        return self.outcome.findings

    @property
    def figures(self) -> Figures:
        return self.count()

    @cached_property
    def causes(self) -> Sequence[Cause]:
        modules = map(self._whole, self.project.modules)
        causes = dict.fromkeys([*self.outcome.causes, *modules])
        return [cause for cause in causes if cause not in self.demoted]

    @cached_property
    def files(self) -> Mapping[str, str]:
        texts = self.formatter.format_all(self._trees.values())
        files = dict(zip(self._trees, texts, strict=True))
        for file in self.exact:
            if self._has_map(file):
                module = self.project.modules[file]
                path, sites = (
                    module.python_path,
                    self.translate_exactly(module, True).sites,
                )
                files[path] += source_map_comment(files[path], self._trees[path], sites)
        return {**dict.fromkeys(self._package_files(), ""), **files}

    def blame(self, path: str, line: int) -> Sequence[Cause]:
        module = self.project.by_python_path.get(path)
        if module is None:
            return []
        file, typed = module.file, self.outcome.modules.get(module.file)
        if typed is None:
            return [it for it in [self._whole(file)] if it not in self.demoted]
        at = self._lua_line(path, line)
        own = (it for it in self.causes if it.file == file and it.line)
        around = sorted(
            (it for it in own if it.line <= at <= max(it.line, it.last_line)),
            key=lambda it: max(it.line, it.last_line) - it.line,
        )
        causes = dict.fromkeys([*around[:1], *typed.related.get(at, ()), *around])
        return [it for it in (*causes, self._whole(file)) if it not in self.demoted]

    def arithmetic_at(self, path: str, line: int) -> Cause | None:
        module = self.project.by_python_path.get(path)
        if module is None or module.file not in self.outcome.modules:
            return None
        at = self._lua_line(path, line)
        cause = Cause(module.file, "line", at, at, at)
        return None if cause in self.demoted else cause

    def _lua_line(self, path: str, line: int) -> int:
        if path not in self._lua_lines:
            try:
                lines = source_lines(self.files[path], self._trees[path])
            except (SyntaxError, RecursionError, MemoryError):
                lines = {}  # It nests too deeply for Python.
            self._lua_lines[path] = lines
        return self._lua_lines[path].get(line, 0)

    def _has_map(self, file: str) -> bool:
        return file in self.outcome.mapped or Cause(file, "positions") in self.demoted

    def _whole(self, file: str) -> Cause:
        """The next step down for a whole file."""
        return Cause(file, "module" if file in self.outcome.modules else "positions")

    @cached_property
    def _trees(self) -> dict[str, ast.Module]:
        typed = self.outcome.modules
        for each in typed.values():
            fix_lints(each.tree)
        trees = {
            module.python_path: (
                typed[file].tree
                if file in typed
                else self.translate_exactly(module, self._has_map(file)).module
            )
            for file, module in self.project.modules.items()
        }
        nodes = (node for each in typed.values() for node in ast.walk(each.tree))
        if ast.Assert in map(type, nodes):
            root = trees.get("__init__.py", ast.Module([], []))
            trees["__init__.py"] = with_assertions_required(root)
        loads_lua = any(module.loads_lua for module in typed.values())
        if self.project.version.dialect:
            loads_lua |= any(loads_runtime(each.tree) for each in typed.values())
        if self.exact or loads_lua or self.outcome.library or self.outcome.pinned:
            root = trees.get("__init__.py", ast.Module([], []))
            trees["__init__.py"] = with_module_list(root, self.project, self.outcome)
        return {path: with_sorted_imports(tree) for path, tree in trees.items()}

    def _package_files(self) -> Iterator[str]:
        for path in self._trees:
            for folder in PurePosixPath(path).parents:
                yield (folder / "__init__.py").as_posix()
