"""`string.gsub`."""

from __future__ import annotations

from collections.abc import Callable
from functools import lru_cache
from itertools import islice
from operator import itemgetter
from typing import Any, Final

from intopy.runtime.lua.arguments import (
    MISSING,
    check_integer,
    check_string,
    type_error,
)
from intopy.runtime.lua.calls import first
from intopy.runtime.lua.errors import library_error
from intopy.runtime.lua.library.patterns import (
    SPECIAL_CHARACTERS,
    Found,
    Pattern,
    compile_pattern,
    known_patterns,
)
from intopy.runtime.lua.numerals import format_number
from intopy.runtime.lua.protection import raise_barrier
from intopy.runtime.lua.stack import builtin
from intopy.runtime.lua.values import Function, Results, Table, Value, false, type_name

_NOT_LITERAL: Final = SPECIAL_CHARACTERS | {")"}


@builtin
def gsub(
    subject: Value = MISSING,
    pattern: Value = MISSING,
    replacement: Value = MISSING,
    limit: Value = None,
    *_: Value,
) -> tuple[str, int]:
    if type(subject) is not str:
        subject = check_string(subject, 1)
    if type(pattern) is not str:
        pattern = check_string(pattern, 2)
    most = len(subject) + 1 if limit is None else check_integer(limit, 4)
    if type(replacement) is not str and not callable(replacement):
        if not isinstance(replacement, (int, float)):
            raise type_error(3, "string/function/table", replacement)
        replacement = format_number(replacement)
    if most <= 0:
        return subject, 0

    is_text = type(replacement) is str and "%" not in replacement
    compiled = known_patterns.get(pattern)
    if compiled is None:
        if is_text and _NOT_LITERAL.isdisjoint(pattern):
            count = subject.count(pattern)
            if count > most:
                count = most
            return subject.replace(pattern, str(replacement), count), count
        compiled = compile_pattern(pattern)

    # Many calls find nothing, and so need no more preparation.
    search = compiled.search
    found = search(subject, 0)
    if found is None:
        return subject, 0
    if isinstance(replacement, str):
        if is_text and compiled.matches_once:
            start, end = found.span()
            return subject[:start] + replacement + subject[end:], 1
        if is_text and compiled.scanner is not None:
            literal = replacement.replace("\\", "\\\\")
            return compiled.scanner.subn(literal, subject, most)
        expand = _expander(pattern, replacement)
        return _replace_matches(subject, compiled, found, expand, most)
    strand = raise_barrier()
    try:
        if compiled.splitter is not None:
            pieces = compiled.splitter.split(subject, most)
            return _replace_pieces(subject, pieces, replacement)
        replace = _consulter(compiled, replacement)
        return _replace_matches(subject, compiled, found, replace, most)
    finally:
        strand.barriers -= 1


def _replace_matches(
    subject: str,
    compiled: Pattern,
    found: Found,
    replace: Callable[[Found], Results],
    most: int,
) -> tuple[str, int]:
    """Replaces a first match, and those that follow."""
    start, end = found.span()
    if compiled.matches_once or end == len(subject):
        value = replace(found)
        text = value if type(value) is str else _as_text(value)
        return subject if text is None else subject[:start] + text + subject[end:], 1

    pieces: list[str] = []
    count = copied = 0
    for found in islice(compiled.scan(subject, start), most):
        count += 1
        value = replace(found)
        text = value if type(value) is str else _as_text(value)
        if text is not None:
            start, end = found.span()
            pieces += subject[copied:start], text
            copied = end
    if not pieces:
        return subject, count
    pieces.append(subject[copied:])
    return "".join(pieces), count


def _replace_pieces(
    subject: str, pieces: list[str], replacement: Table | Function
) -> tuple[str, int]:
    """Replaces every second piece, as those are the matches."""
    table = replacement if isinstance(replacement, Table) else None
    is_changed = False
    for index in range(1, len(pieces), 2):
        value = replacement(pieces[index]) if table is None else table[pieces[index]]
        text = value if type(value) is str else _as_text(value)
        if text is not None:
            pieces[index] = text
            is_changed = True
    return "".join(pieces) if is_changed else subject, len(pieces) // 2


def _as_text(results: Results) -> str | None:
    """What a function or table gave for a match, or None to keep the match."""
    value = first(results)
    if type(value) is str or value is None:
        return value
    if value is false:
        return None
    if isinstance(value, (int, float)):
        return format_number(value)
    raise library_error(f"invalid replacement value (a {type_name(value)})")


def _consulter(
    compiled: Pattern, replacement: Table | Function
) -> Callable[[Found], Results]:
    if isinstance(replacement, Table):
        return lambda found: replacement[compiled.capture(found, 1)]
    read: Callable[[Found], Any] = compiled.captures
    if compiled.capture_count > 1:
        return lambda found: replacement(*read(found))
    return lambda found: replacement(read(found))


@lru_cache(maxsize=256)
def _expander(pattern: str, template: str) -> Callable[[Found], Results]:
    """Fills in a replacement string. A mistake in it waits for the first match."""
    compiled = compile_pattern(pattern)
    layout, groups, mistake = _parse_template(template, compiled.capture_count or 1)
    if groups and not mistake and not compiled.positions:
        read = itemgetter(*groups)
        return lambda found: layout % read(found)

    def expand(found: Found) -> str:
        captures = tuple([compiled.capture(found, group) for group in groups])
        if mistake:
            raise library_error(mistake)
        return layout % captures

    return expand


def _parse_template(template: str, group_count: int) -> tuple[str, list[int], str]:
    """A layout for Python's `%`, the groups that fill it, and any mistake after."""
    pieces: list[str] = []
    groups: list[int] = []
    offset = 0
    while (escape := template.find("%", offset)) >= 0:
        code = template[escape + 1 : escape + 2]
        pieces += template[offset:escape], "%%" if code == "%" else "%s"
        offset = escape + 2
        if code == "%":
            continue
        if not "0" <= code <= "9":
            return "", groups, "invalid use of '%' in replacement string"
        if int(code) > group_count:
            return "", groups, f"invalid capture index %{code}"
        groups.append(int(code))
    return "".join(pieces) + template[offset:], groups, ""
