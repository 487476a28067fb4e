"""The text of a rewritten tree, and the source's line for each of its lines."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator
from contextlib import ExitStack
from typing import Final, NamedTuple

from intopy.host.building.package import Module

_IGNORE: Final = re.compile(r"#\s*type:\s*ignore\b")
_BLOCKS: Final = ("body", "handlers", "orelse", "finalbody", "cases")
# Where a line of the text is to break, with the source's line for what follows.
_BREAK: Final = re.compile(r"\0(\d+)\0")
_MAY_RAISE: Final = (ast.Call, ast.Subscript, ast.Attribute, ast.BinOp)


class Spelled(NamedTuple):
    text: str
    # From a line of the text to one of the source. Index 0 is unused.
    lines: tuple[int, ...]


def spell(module: Module) -> Spelled:
    """Of all comments, it keeps only `# type: ignore`."""
    rows, breaks = _rows(ast.fix_missing_locations(module.tree))
    text = "\n".join(rows)
    ignored = [
        number
        for number, row in enumerate(module.text.split("\n"), 1)
        if _IGNORE.search(row)
    ]
    starts = dict(breaks)
    for old, new in zip(_heads(module.tree), _heads(ast.parse(text)), strict=True):
        starts[new.lineno] = old.lineno
        if any(old.lineno <= it <= _last_of_head(old) for it in ignored):
            last = _last_of_head(new)
            for number in range(new.lineno, last + 1):
                if number == last or number + 1 in breaks:
                    rows[number - 1] += "  # type: ignore"
    lines = [1]
    for number in range(1, len(rows) + 1):
        lines.append(starts.get(number, lines[-1]))
    return Spelled("\n".join(rows) + "\n", tuple(lines))


def _rows(tree: ast.Module) -> tuple[list[str], dict[int, int]]:
    """The text's lines, and the source's line for each that continues a statement."""
    with ExitStack() as restoring:
        _mark_breaks(tree, range(0), 0, restoring)
        text = ast.unparse(tree)
    rows: list[str] = []
    breaks = {}
    for row in text.split("\n"):
        first, *rest = _BREAK.split(row)
        rows.append(first)
        for line, piece in zip(rest[::2], rest[1::2], strict=True):
            rows.append(piece)
            breaks[len(rows)] = int(line)
    return rows, breaks


def _mark_breaks(node: ast.AST, span: range, line: int, restoring: ExitStack) -> None:
    """Gives its own line to each operation that had one, as `unparse` would not.

    The operation is swapped for a name that spells it. `span` has the lines of the
    statement, and `line` is that of the text around the node.
    """

    def marked(child: object) -> object:
        if not isinstance(child, ast.AST):
            return child
        own = child.lineno if isinstance(child, _MAY_RAISE) else line
        if own != line and own in span:
            _mark_breaks(child, span, own, restoring)
            return ast.Name(f"(\0{own}\0{ast.unparse(child)}\0{line}\0)", ast.Load())
        if not isinstance(child, ast.JoinedStr | ast.pattern):
            _mark_breaks(child, span, line, restoring)
        return child

    if isinstance(node, ast.stmt | ast.excepthandler):
        line = node.lineno
        span = range(line, (node.end_lineno or line) + 1)
    for field, old in ast.iter_fields(node):
        new = [*map(marked, old)] if isinstance(old, list) else marked(old)
        if new is not old and new != old:
            setattr(node, field, new)
            restoring.callback(setattr, node, field, old)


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
