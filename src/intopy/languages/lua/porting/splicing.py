"""Lua text that is put together from pieces, and whose lines keep their old numbers."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

from intopy.languages.lua.syntax import nodes
from intopy.languages.lua.syntax.parser import parse
from intopy.languages.lua.syntax.walking import AnyNode, descendants
from intopy.syntax.source import LINE_BREAK, Source


class Slice(NamedTuple):
    start: int
    end: int


# New text, and slices of the old.
Code: TypeAlias = list[str | Slice]


@dataclass(frozen=True)
class SplicedSource(Source):
    # The line of the old text that each line stands for.
    origins: tuple[int, ...] = ()


def splice(source: Source, code: Iterable[str | Slice]) -> SplicedSource:
    """Breaks a line wherever it would hold parts of two old ones."""
    texts: list[str] = []
    origins, is_blank = [1], True
    for piece in code:
        text = piece if isinstance(piece, str) else source.text[piece.start : piece.end]
        breaks = len(LINE_BREAK.findall(text))
        if isinstance(piece, str):
            origins += origins[-1:] * breaks
        else:
            line = source.line_of(piece.start)
            if LINE_BREAK.split(text, 1)[0].strip():
                if not is_blank and origins[-1] != line:
                    texts.append(" \n")
                    origins.append(line)
                origins[-1] = line
            origins += range(line + 1, line + 1 + breaks)
        # The space keeps the ends of two lines from pairing up as one.
        texts.append(f" {text}" if text[:1] in ("\r", "\n") else text)
        is_blank = not LINE_BREAK.split(text)[-1].strip() and (is_blank or breaks > 0)
    return SplicedSource(
        source.name, "".join(texts), source.is_bytes, source.dialect, tuple(origins)
    )


def parse_spliced(source: Source, keeps_comments: bool = True) -> nodes.Chunk:
    """Any source's tree. Its nodes have the lines that Lua's errors would name."""
    tree = parse(source, keeps_comments)
    if isinstance(source, SplicedSource):
        lines = 0, *source.origins
        for node in descendants(tree.main):
            for each in (node, *bindings_of(node)):
                each.line = lines[each.line]
    return tree


def bindings_of(node: AnyNode) -> list[nodes.Binding]:
    match node:
        case nodes.Function():
            return node.parameters
        case nodes.Local() | nodes.GenericFor():
            return node.bindings
        case nodes.LocalFunction() | nodes.NumericFor():
            return [node.binding]
    return []
