"""Grouping and sorting a module's imports, as isort and ruff expect."""

from __future__ import annotations

import ast
import re
import sys
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import TypeAlias

from intopy.emit.comments import blank_line, directive, is_blank_line

_Import: TypeAlias = ast.Import | ast.ImportFrom
_Key: TypeAlias = tuple[object, ...]


def with_sorted_imports(module: ast.Module) -> ast.Module:
    """Relative imports keep their order, since the modules may have effects."""
    pending = [*module.body]
    for statement in pending:
        pending += getattr(statement, "handlers", ())
        for block in (getattr(statement, name, []) for name in ("body", "orelse")):
            pending += block
            if any(type(each) is ast.ImportFrom for each in block):
                block[:] = _sorted_block(block)
    return ast.Module(_sorted_block(module.body), [])


def _sorted_block(whole: list[ast.stmt]) -> list[ast.stmt]:
    body: list[ast.stmt] = []
    for is_block, statements in groupby(whole, _may_be_in_block):
        block = list(statements)
        imports = [it for it in block if isinstance(it, (ast.Import, ast.ImportFrom))]
        if is_block and imports:
            block = [*block[: block.index(imports[0])], *_arranged(imports)]
        body += block
    return body


def _may_be_in_block(statement: ast.stmt) -> bool:
    return isinstance(statement, (ast.Import, ast.ImportFrom)) or is_blank_line(
        statement
    )


def _arranged(imports: list[_Import]) -> Iterator[ast.stmt]:
    for section, found in groupby(sorted(imports, key=_section), _section):
        runs: list[list[_Import]] = [[]]
        for each in found:
            is_late = runs[-1] and _origin_key(each) < _origin_key(runs[-1][-1])
            is_new = all(_origin(each) != _origin(it) for it in runs[-1])
            if section == 3 and is_late and is_new:
                runs.append([])
            runs[-1].append(each)
        for run in runs:
            if run is not runs[0]:
                yield directive("isort: split")
            yield from sorted(_merged(run), key=_statement_key)
            yield blank_line()


def _section(statement: _Import) -> int:
    level, name = _origin(statement)
    if level:
        return 3
    if name == "__future__":
        return 0
    return 1 if name.partition(".")[0] in sys.stdlib_module_names else 2


def _origin(statement: _Import) -> tuple[int, str]:
    if isinstance(statement, ast.Import):
        return 0, statement.names[0].name
    return statement.level or 0, statement.module or ""


def _merged(imports: Iterable[_Import]) -> Iterator[_Import]:
    """One statement for each module, and one more for each alias."""
    names: dict[_Key, dict[str, ast.alias]] = {}
    firsts: dict[_Key, _Import] = {}
    for statement in imports:
        for alias in statement.names:
            is_alone = isinstance(statement, ast.Import) or alias.asname
            own = (alias.name, alias.asname) if is_alone else ()
            key = (type(statement), *_origin(statement), *own)
            names.setdefault(key, {})[alias.name] = alias
            firsts.setdefault(key, statement)
    for key, first in firsts.items():
        aliases = sorted(names[key].values(), key=_name_key)
        if isinstance(first, ast.Import):
            yield ast.Import(aliases)
        else:
            merged = ast.ImportFrom(first.module, aliases, first.level)
            vars(merged).update(vars(first) | vars(merged))  # It may have a site.
            yield merged


def _origin_key(statement: _Import) -> _Key:
    level, name = _origin(statement)
    return isinstance(statement, ast.ImportFrom), -level, _natural(name.lower()), name


def _statement_key(statement: _Import) -> _Key:
    return *_origin_key(statement), _name_key(statement.names[0])


def _name_key(alias: ast.alias) -> _Key:
    """Constants, then classes, then the rest."""
    name = alias.name
    kind = 0 if len(name) > 1 and name.isupper() else 1 if name[0].isupper() else 2
    return kind, _natural(name.lower()), name, alias.asname or ""


def _natural(name: str) -> str:
    """Puts `a2` before `a10`."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), name)
