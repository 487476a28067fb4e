"""The kinds of Lua's tokens."""

from typing import Final, Literal, TypeAlias, get_args

# fmt: off
Keyword: TypeAlias = Literal[
    "and", "break", "do", "else", "elseif", "end", "false", "for", "function", "goto",
    "if", "in", "local", "nil", "not", "or", "repeat", "return", "then", "true",
    "until", "while",
]
Symbol: TypeAlias = Literal[
    "+", "-", "*", "/", "//", "%", "^", "#", "&", "~", "|", "<<", ">>",
    "==", "~=", "<=", ">=", "<", ">", "=",
    "(", ")", "{", "}", "[", "]", "::", ";", ":", ",", ".", "..", "...",
]
# fmt: on

# A "malformed" token is a faulty numeral, string or comment, and a "stray" one is a
# character that Lua has no use for. Only the parser sees either.
TokenKind: TypeAlias = Literal[
    Keyword, Symbol, "name", "number", "string", "comment", "malformed", "stray", "eof"
]

KEYWORDS: Final[tuple[Keyword, ...]] = get_args(Keyword)
SYMBOLS: Final[tuple[Symbol, ...]] = get_args(Symbol)
BLOCK_ENDS: Final[frozenset[TokenKind]] = frozenset(
    ("end", "else", "elseif", "until", "eof")
)
