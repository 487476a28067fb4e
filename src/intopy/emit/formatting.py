"""From a module's tree to its final text. Only this module calls black."""

import ast
import re
from dataclasses import replace
from textwrap import dedent
from typing import Final

from black import _format_str_once
from black.mode import Mode, TargetVersion
from black.parsing import InvalidInput

from intopy.emit.abridging import abridge, restore
from intopy.emit.comments import BLANK_MARK, TRAILING_MARK
from intopy.emit.spelling import LINE_LENGTH
from intopy.emit.unparsing import unparse
from intopy.syntax.depth import on_fresh_stack

_MODE: Final = Mode({TargetVersion.PY311}, LINE_LENGTH)
# A statement that black has spread over several lines, and its margin.
_FOLDED: Final = re.compile(
    r"^( *+)[^#\n].*[(\[{]\n(?:\1 .*\n|\1[)\]}].*[(\[{]\n)*+\1[)\]}].*\n", re.MULTILINE
)
# `unparse` would part a `def` from such a line above it.
_OPENING: Final = re.compile(r" *(#.*|def .*:)")


def format_module(module: ast.Module) -> str:
    """The same text on every Python, however deep the caller's stack is."""
    return on_fresh_stack(_format, module)


def _format(module: ast.Module) -> str:
    """`format_str` always makes a second pass, in case the trailing commas from its
    first change their statements. Trying those alone halves the time."""
    text, originals = abridge(_place_comments(unparse(module)))
    text = _format_str_once(text, mode=_MODE)
    if not all(map(_is_settled, _FOLDED.finditer(text))):
        text = _format_str_once(text, mode=_MODE)
    return restore(text, originals)


def _is_settled(folded: re.Match[str]) -> bool:
    if ",\n" not in folded[0]:
        return True
    text = dedent(folded[0])
    if text.endswith(":\n"):
        text += "    pass\n"
    if text.startswith("elif "):
        text = "if x:\n    pass\n" + text
    mode = replace(_MODE, line_length=_MODE.line_length - len(folded[1]))
    try:
        return _format_str_once(text, mode=mode) == text
    except InvalidInput:
        # Such as a piece of a docstring.
        return False


def _place_comments(text: str) -> str:
    lines: list[str] = []
    for line in text.split("\n"):
        content = line.lstrip(" ")
        if content == BLANK_MARK:
            lines.append("")
        elif content.startswith(TRAILING_MARK):
            remark = "#" + content.removeprefix(TRAILING_MARK)
            _place_trailing(lines, _margin(line), remark)
        elif line or not lines or not _OPENING.fullmatch(lines[-1]):
            lines.append(line)
    return "\n".join(lines) + "\n"


def _place_trailing(lines: list[str], margin: str, remark: str) -> None:
    """A comment that doesn't fit gets a line of its own, or black would fold code."""
    last = lines[-1] if lines else ""
    code = last.lstrip(" ")
    if not code or code.startswith("#") or code.endswith('"""'):
        lines.append(margin + remark)
    elif len(f"{last}  {remark}") <= _MODE.line_length:
        lines[-1] = f"{last}  {remark}"
    elif _margin(last) == margin:
        lines.insert(len(lines) - 1, margin + remark)
    else:
        lines.append(margin + remark)


def _margin(line: str) -> str:
    return line[: len(line) - len(line.lstrip(" "))]
