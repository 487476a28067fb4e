"""The regular-expression scanner behind every lexer, including generated parsers'."""

import re
from collections.abc import Callable
from itertools import accumulate
from operator import add
from typing import Generic, TypeVar

Kind = TypeVar("Kind", bound=str)


class Scanner(Generic[Kind]):
    """Cuts a text into tokens, with no Python code run for a token seen before.

    `space` matches what lies between tokens, perhaps nothing. `token` is a verbose
    pattern that never matches nothing, and both refer to their groups only by name. A
    character that `token` doesn't match is a token by itself. `classify` gives the kind
    of a token's text; the empty text is the end of the file.
    """

    def __init__(self, space: str, token: str, classify: Callable[[str], Kind]) -> None:
        self._pattern = re.compile(
            f"((?-x:{space}))(?P<_token>{token}\n|.|\\Z)", re.VERBOSE | re.DOTALL
        )
        self._classify = classify

    def cut(self, text: str) -> tuple[list[Kind], list[str], list[int]]:
        """Each token's kind and text, and the length of the space before it."""
        pieces = self._pattern.split(text)
        stride = self._pattern.groups + 1
        texts: list[str] = pieces[self._pattern.groupindex["_token"] :: stride]
        del texts[texts.index("") + 1 :]
        gaps = list(map(len, pieces[1::stride]))
        del pieces
        kind_of = {each: self._classify(each) for each in set(texts)}
        return list(map(kind_of.__getitem__, texts)), texts, gaps


def end_offsets(texts: list[str], gaps: list[int]) -> list[int]:
    return list(accumulate(map(add, gaps, map(len, texts))))
