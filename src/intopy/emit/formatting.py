"""From a module's tree to its final text. Only this module calls black."""

import ast
import re
from collections.abc import Iterable
from typing import Final

from black import format_str
from black.mode import Mode, TargetVersion

from intopy.emit.comments import BLANK_MARK, TRAILING_MARK
from intopy.emit.literals import LINE_LENGTH
from intopy.emit.preformatted import hide_preformatted, restore
from intopy.emit.unparsing import unparse
from intopy.syntax.depth import on_fresh_stack

_MODE: Final = Mode({TargetVersion.PY311}, LINE_LENGTH)
# `unparse` puts a blank line before every `def`, which is unwanted after these.
_OPENING: Final = re.compile(r" *(#.*|(def|class) .*:)")
_CLASS: Final = re.compile(r" *class .*:")


def format_module(module: ast.Module) -> str:
    """The same text on every Python, however deep the caller's stack is."""
    return on_fresh_stack(_format, module)


class Formatter:
    """For modules that are translated again and again, and seldom change."""

    def __init__(self) -> None:
        self._known: dict[str, str] = {}

    def format_all(self, modules: Iterable[ast.Module]) -> list[str]:
        texts = [on_fresh_stack(_unformatted, module) for module in modules]
        for text in texts:
            if text not in self._known:
                self._known[text] = on_fresh_stack(_blacken, text)
        return [self._known[text] for text in texts]


def _format(module: ast.Module) -> str:
    return _blacken(_unformatted(module))


def _unformatted(module: ast.Module) -> str:
    return _place_comments(unparse(module))


def _blacken(unformatted: str) -> str:
    text, originals = hide_preformatted(unformatted)
    return restore(format_str(text, mode=_MODE), originals)


def _place_comments(text: str) -> str:
    lines: list[str] = []
    for line in text.split("\n"):
        content = line.lstrip(" ")
        if content == BLANK_MARK:
            if not (lines and _CLASS.fullmatch(lines[-1])):
                lines.append("")
        elif content.startswith(TRAILING_MARK):
            comment_text = "#" + content.removeprefix(TRAILING_MARK)
            _place_trailing(lines, _margin(line), comment_text)
        elif line or not lines or not _OPENING.fullmatch(lines[-1]):
            lines.append(line)
    return "\n".join(lines) + "\n"


def _place_trailing(lines: list[str], margin: str, comment_text: str) -> None:
    """A comment that doesn't fit gets its own line, or black would split the code."""
    last = lines[-1] if lines else ""
    code = last.lstrip(" ")
    if not code or code.startswith("#") or code.endswith('"""'):
        lines.append(margin + comment_text)
    elif len(f"{last}  {comment_text}") <= _MODE.line_length:
        lines[-1] = f"{last}  {comment_text}"
    elif _margin(last) == margin:
        lines.insert(len(lines) - 1, margin + comment_text)
    else:
        lines.append(margin + comment_text)


def _margin(line: str) -> str:
    return line[: len(line) - len(line.lstrip(" "))]
