"""What a generated file says, apart from its layout: its syntax tree and its comments.

Black and ruff leave a fingerprint as it is, and every Python computes the same one.
Stored files hold its checksum and its numbering of nodes, so neither may change
without a new version of the trailer.
"""

from __future__ import annotations

import ast
import marshal
import re
from binascii import crc32
from bisect import bisect_right
from typing import Any, Final, NamedTuple

# The last format in which equal values always give equal bytes.
_MARSHAL_VERSION: Final = 2
# Strings are matched only so that a "#" in one is passed over.
_UP_TO_COMMENT: Final = re.compile(
    r"""(?: [^"'\#]++
          | "{3} (?: [^"\\]++ | \\. | "(?!"") )*+ "{3}
          | '{3} (?: [^'\\]++ | \\. | '(?!'') )*+ '{3}
          | " (?: [^"\\]++ | \\. )*+ "
          | ' (?: [^'\\]++ | \\. )*+ '
        )*+ (\# [^\n]*+)""",
    re.DOTALL | re.VERBOSE,
)


class Fingerprint(NamedTuple):
    checksum: int
    # In an order that no layout changes.
    nodes: list[Any]


def fingerprint(text: str, tree: ast.Module) -> Fingerprint:
    """Takes a text whose lines end in LF, and the tree that it parses to.

    The tree's docstrings lose their margins.
    """
    nodes: list[Any] = []
    facts: list[object] = []
    statement_lines: list[int] = []
    pending: list[Any] = [tree]
    while pending:
        node = pending.pop()
        kind = type(node)
        nodes.append(node)
        if kind is ast.Name:
            facts.append(node.id)
        elif kind is ast.Constant or kind is ast.MatchSingleton:
            facts.append((node.value,))
        elif not isinstance(node, ast.AST):
            facts.append([node])
        else:
            if isinstance(node, ast.stmt):
                statement_lines.append(node.lineno)
            fields = _normalised(node) if kind in _RESPELLED else node.__dict__
            facts += (None, kind.__name__)
            for name in kind._fields:
                # Later Pythons add fields, which are empty in code for earlier ones.
                if name != "ctx" and (value := fields[name]):
                    if type(value) is list:
                        facts += (name, len(value))
                        pending += value
                    else:
                        facts += (name, 0)
                        pending.append(value)
    facts.append(_comments(text, sorted(statement_lines)))
    return Fingerprint(crc32(marshal.dumps(facts, _MARSHAL_VERSION)), nodes)


_RESPELLED: Final = frozenset((ast.Expr, ast.Delete, ast.JoinedStr))


def _normalised(node: ast.AST) -> dict[str, Any]:
    """A node's fields, less what a formatter or the version of Python may change."""
    match node:
        case ast.Expr(ast.Constant(str(docstring)) as constant):
            lines = map(str.strip, docstring.strip().split("\n"))
            constant.value = "\n".join(lines)
        case ast.Delete([ast.Tuple(targets)]):
            return {"targets": targets}
        case ast.JoinedStr(parts):
            return {"values": [p for p in parts if getattr(p, "value", None) != ""]}
    return node.__dict__


def _comments(text: str, statement_lines: list[int]) -> list[tuple[int, str]]:
    """The comments from each statement's start to the next's. Formatters may move a
    comment within its statement, or join two on one line."""
    groups: dict[int, list[str]] = {}
    line, end = 1, 0
    while found := _UP_TO_COMMENT.match(text, end):
        line += text.count("\n", end, found.end())
        end = found.end()
        statement = bisect_right(statement_lines, line)
        groups.setdefault(statement, []).append(found[1].rstrip())
    return [(statement, "  ".join(group)) for statement, group in groups.items()]


def parse_and_fingerprint(text: str) -> Fingerprint | None:
    """Nothing for a text that is not Python."""
    try:
        return fingerprint(text, ast.parse(text))
    except (SyntaxError, ValueError):
        return None
