"""The text of a rewritten tree, and the source's line for each of its lines."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator
from typing import Final, NamedTuple

from intopy.host.building.package import Module

_IGNORE: Final = re.compile(r"#\s*type:\s*ignore\b")
_BLOCKS: Final = ("body", "handlers", "orelse", "finalbody", "cases")


class Spelled(NamedTuple):
    text: str
    # From a line of the text to one of the source. Index 0 is unused.
    lines: tuple[int, ...]


def spell(module: Module) -> Spelled:
    """Of all comments, it keeps only `# type: ignore`."""
    text = ast.unparse(ast.fix_missing_locations(module.tree))
    rows = text.split("\n")
    ignored = [
        number
        for number, row in enumerate(module.text.split("\n"), 1)
        if _IGNORE.search(row)
    ]
    starts: dict[int, int] = {}
    for old, new in zip(_heads(module.tree), _heads(ast.parse(text)), strict=True):
        starts[new.lineno] = old.lineno
        if any(old.lineno <= it <= _last_of_head(old) for it in ignored):
            rows[_last_of_head(new) - 1] += "  # type: ignore"
    lines = [1]
    for number in range(1, len(rows) + 1):
        lines.append(starts.get(number, lines[-1]))
    return Spelled("\n".join(rows) + "\n", tuple(lines))


def _heads(node: ast.AST) -> Iterator[ast.stmt | ast.excepthandler]:
    for field in _BLOCKS:
        for child in getattr(node, field, ()):
            if isinstance(child, ast.stmt | ast.excepthandler):
                yield child
            yield from _heads(child)


def _last_of_head(node: ast.stmt | ast.excepthandler) -> int:
    """The last line of a statement that is in none of its blocks."""
    if inner := next(_heads(node), None):
        first = min(it.lineno for it in (inner, *getattr(inner, "decorator_list", ())))
        return max(node.lineno, first - 1)
    return node.end_lineno or node.lineno
