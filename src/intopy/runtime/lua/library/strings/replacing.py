"""`string.gsub`."""

from __future__ import annotations

from collections.abc import Callable
from itertools import islice
from operator import itemgetter
from typing import Any

from intopy.runtime.lua.core.bounded_cache import Fact, cache_for, remember
from intopy.runtime.lua.core.errors import library_error, said
from intopy.runtime.lua.core.stack import builtin
from intopy.runtime.lua.core.state import current_state
from intopy.runtime.lua.core.values import (
    Function,
    Results,
    Table,
    Value,
    false,
    type_name,
)
from intopy.runtime.lua.operations.arguments import (
    MISSING,
    check_integer,
    check_string,
    number_text,
    type_error,
)
from intopy.runtime.lua.operations.calls import first
from intopy.runtime.lua.operations.protection import raise_barrier
from intopy.runtime.lua.patterns.cache import (
    compile_pattern,
    in_latest_terms,
    recall_pattern,
)
from intopy.runtime.lua.patterns.matches import Found
from intopy.runtime.lua.patterns.pattern import NOT_LITERAL, Pattern

__all__ = ["gsub"]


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
    if (cached := recall_pattern(pattern)) is None:
        pattern = in_latest_terms(pattern)
    is_usual = type(replacement) is str and limit is None
    if is_usual and cached is not None and cached.required not in subject:
        return subject, 0
    most = len(subject) + 1 if limit is None else check_integer(limit, 4)
    if type(replacement) is not str and not callable(replacement):
        if not isinstance(replacement, (int, float)):
            raise type_error(3, "string/function/table", replacement)
        replacement = number_text(replacement)
    if most <= 0:
        if not most or current_state().version.checks_counts:
            return subject, 0
        most = len(subject) + 1
    if callable(replacement):
        compiled = cached or compile_pattern(pattern)
        if compiled.required not in subject:
            return subject, 0
        if compiled.splitter is None:
            return _substitute_matches(subject, compiled, replacement, most)
        pieces = compiled.splitter.split(subject, most)
        if len(pieces) == 1:
            return subject, 0
        return _substitute_pieces(subject, compiled, replacement, pieces)

    is_text = "%" not in replacement
    if cached is None and is_text and NOT_LITERAL.isdisjoint(pattern):
        count = subject.count(pattern)
        if count > most:
            count = most
        return subject.replace(pattern, replacement, count), count
    compiled = cached or compile_pattern(pattern)
    if compiled.splitter is not None:
        if is_text and "\\" not in replacement:
            return compiled.splitter.subn(replacement, subject, most)
        pieces = compiled.splitter.split(subject, most)
        if len(pieces) == 1:
            return subject, 0
        if (template := _piece_template(pattern, replacement)) is not None:
            return _fill_pieces(pieces, compiled.stride, *template)

    search = compiled.search
    found = search(subject, 0)
    if found is None:
        return subject, 0
    if is_text and compiled.matches_once:
        start, end = found.span()
        return subject[:start] + replacement + subject[end:], 1
    expand = _expander(pattern, replacement)
    return _replace_matches(subject, compiled, found, expand, most)


def _substitute_matches(
    subject: str, compiled: Pattern, replacement: Table | Function, most: int
) -> tuple[str, int]:
    """`gsub` with a function or a table, for any pattern."""
    found = compiled.search(subject, 0)
    if found is None:
        return subject, 0
    replace = _replacer(compiled, replacement)
    thread_state = raise_barrier()
    try:
        return _replace_matches(subject, compiled, found, replace, most)
    finally:
        thread_state.barriers -= 1


def _replace_matches(
    subject: str,
    compiled: Pattern,
    found: Found,
    replace: Callable[[Found], Results],
    most: int,
) -> tuple[str, int]:
    """Replaces a first match, and those that follow."""
    start, end = found.span()
    if compiled.matches_once or (
        end == len(subject) and not current_state().version.repeats_matches
    ):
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


def _substitute_pieces(
    subject: str, compiled: Pattern, replacement: Table | Function, pieces: list[str]
) -> tuple[str, int]:
    """`gsub` with a function or a table, on the list that `re.split` gave.

    Each match's new text takes the place of its first capture.
    """
    stride = compiled.stride
    count = len(pieces) // stride
    table = replacement if isinstance(replacement, Table) else None
    matches: list[str] = []
    kept = 0
    thread_state = raise_barrier()
    try:
        for index in range(1, len(pieces), stride):
            value: Results
            if table is not None:
                value = table.hash_.get(pieces[index])
                if value is None and (table.meta_ is not None or not table.hash_):
                    value = table[pieces[index]]
            elif stride == 2:
                value = replacement(pieces[index])
            elif stride == 3:
                value = replacement(pieces[index], pieces[index + 1])
            else:
                value = replacement(*pieces[index : index + stride - 1])
            if type(value) is str or (
                value is not None and (value := _as_text(value)) is not None
            ):
                pieces[index] = value
            else:
                kept += 1
                if not compiled.captures_all:
                    matches = matches or _whole_matches(subject, compiled, count)
                    pieces[index] = matches[index // stride]
    finally:
        thread_state.barriers -= 1
    if kept == count:
        return subject, count
    while stride > 2:
        del pieces[2::stride]
        stride -= 1
    return "".join(pieces), count


def _whole_matches(subject: str, compiled: Pattern, count: int) -> list[str]:
    return [found[0] for found in islice(compiled.scan(subject, 0), count)]


def _fill_pieces(
    pieces: list[str], stride: int, parts: list[str], slots: dict[int, int]
) -> tuple[str, int]:
    """Repeats a template's parts for every match, and fills one slot at a time."""
    ending = pieces.pop()
    count = len(pieces) // stride
    filled = parts * count
    for slot, group in slots.items():
        filled[slot :: len(parts)] = pieces[group::stride]
    filled.append(ending)
    return "".join(filled), count


def _as_text(results: Results) -> str | None:
    """What a function or table gave for a match, or None to keep the match."""
    value = first(results)
    if type(value) is str or value is None:
        return value
    if value is false:
        return None
    if isinstance(value, (int, float)):
        return number_text(value)
    raise library_error(f"invalid replacement value (a {type_name(value)})")


def _replacer(
    compiled: Pattern, replacement: Table | Function
) -> Callable[[Found], Results]:
    if isinstance(replacement, Table):
        return lambda found: replacement[compiled.capture(found, 1)]
    read: Callable[[Found], Any] = compiled.captures
    if compiled.capture_count > 1:
        return lambda found: replacement(*read(found))
    return lambda found: replacement(read(found))


def _cached(prepare: Callable[[str, str], Fact]) -> Callable[[str, str], Fact]:
    shared: dict[tuple[str, str], tuple[Fact]] = {}

    def recall(pattern: str, template: str) -> Fact:
        key = pattern, template
        if (found := shared.get(key)) is None:
            known = cache_for(shared, len(pattern) + len(template))
            found = known.get(key) or remember(known, key, (prepare(*key),))
        return found[0]

    return recall


@_cached
def _piece_template(
    pattern: str, template: str
) -> tuple[list[str], dict[int, int]] | None:
    """The parts that replace a match's pieces, and which piece fills each empty one."""
    compiled = compile_pattern(pattern)
    literals, groups, error = _parse_template(template, compiled.stride - 1)
    if error or (0 in groups and not compiled.captures_all):
        return None
    parts = [part for literal in literals for part in ("", literal)]
    sources = [0, *(group or 1 for group in groups)]
    return parts, {2 * index: source for index, source in enumerate(sources)}


@_cached
def _expander(pattern: str, template: str) -> Callable[[Found], Results]:
    return expander_for(compile_pattern(pattern), template)


def expander_for(compiled: Pattern, template: str) -> Callable[[Found], Results]:
    """Fills in a replacement string. An error in it is raised at the first match."""
    literals, groups, error = _parse_template(template, compiled.stride - 1)
    layout = "%s".join([literal.replace("%", "%%") for literal in literals])
    if groups and not error and not compiled.positions:
        read = itemgetter(*groups)
        return lambda found: layout % read(found)

    # States of every version share the result, so only a call can choose.
    loosely = None
    is_bad_capture = "%0" <= error <= "%9"
    if error and not is_bad_capture:
        loosely = expander_for(compiled, _with_strict_escapes(template))

    def expand(found: Found) -> Results:
        if loosely is not None and current_state().version.has_loose_patterns:
            return loosely(found)
        captures = tuple([compiled.capture(found, group) for group in groups])
        if is_bad_capture:
            raise library_error(said("invalid capture index {}", error))
        if error:
            raise library_error("invalid use of '%' in replacement string")
        return layout % captures

    return expand


def _with_strict_escapes(template: str) -> str:
    """For a version in which `%` escapes anything, even the zero that ends a string."""
    import re

    def strict(found: re.Match[str]) -> str:
        return found[0] if found[1] is None else found[1] or "\0"

    return re.sub("(?s)%(?:[%0-9]|(.?))", strict, template)


def _parse_template(
    template: str, group_count: int
) -> tuple[list[str], list[int], str]:
    """The literal texts, the groups that come between them, and any bad escape."""
    literals: list[str] = []
    groups: list[int] = []
    start = offset = 0
    while (escape := template.find("%", offset)) >= 0:
        code = template[escape + 1 : escape + 2]
        offset = escape + 2
        if code == "%":
            continue
        if not "0" <= code <= "9" or int(code) > group_count:
            return [], groups, f"%{code}"
        literals.append(template[start:escape].replace("%%", "%"))
        groups.append(int(code))
        start = offset
    return [*literals, template[start:].replace("%%", "%")], groups, ""
