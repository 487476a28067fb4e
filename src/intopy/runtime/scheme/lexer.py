"""Scheme's tokens, one at a time, since `read` must stop where its datum does."""

from __future__ import annotations

import re
from typing import Final, Literal, TypeAlias, get_args

TokenKind: TypeAlias = Literal[
    "comment",
    "block_comment",
    "datum_comment",
    "directive",
    "open",
    "open_vector",
    "open_bytevector",
    "close",
    "abbreviation",
    "dot",
    "label",
    "reference",
    "string",
    "character",
    "quoted_symbol",
    "atom",
    "unclosed",
    "end",
]

_KINDS: Final[dict[str | None, TokenKind]] = {k: k for k in get_args(TokenKind)}
_WORD: Final = r"""[^\s()\[\]";'`,|]"""
_TOKEN: Final = re.compile(
    rf"""\s*+(?:
      (?P<open>[(\[]) | (?P<close>[)\]])
    | (?P<comment>;[^\r\n]*+|\A\#![/ ][^\r\n]*+)
    | (?P<block_comment>\#\|) | (?P<datum_comment>\#;) | (?P<directive>\#!{_WORD}*+)
    | (?P<open_vector>\#\() | (?P<open_bytevector>\#[uU]8\()
    | (?P<abbreviation>,@|['`,]) | (?P<dot>\.(?!{_WORD}))
    | (?P<label>\#[0-9]++=) | (?P<reference>\#[0-9]++\#)
    | (?P<string>"(?:[^"\\]++|\\.)*+")
    | (?P<character>\#\\(?:{_WORD}++|.))
    | (?P<quoted_symbol>\|(?:[^|\\]++|\\.)*+\|)
    | (?P<atom>{_WORD}(?:{_WORD}|')*+)
    | (?P<unclosed>["|].*+) | (?P<end>\Z)
    )""",
    re.VERBOSE | re.DOTALL,
)
_COMMENT_MARK: Final = re.compile(r"\#\||\|\#")


def scan(text: str, position: int) -> tuple[TokenKind, int, int]:
    """The kind, start and end of the first token from a position."""
    found = _TOKEN.match(text, position)
    assert found is not None
    kind = _KINDS[found.lastgroup]
    start = found.start(kind)
    if kind != "block_comment":
        return kind, start, found.end()
    depth = 0
    for mark in _COMMENT_MARK.finditer(text, start):
        depth += 1 if mark[0] == "#|" else -1
        if not depth:
            return kind, start, mark.end()
    return "unclosed", start, len(text)
