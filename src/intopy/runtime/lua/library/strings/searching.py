"""`string.find`, `string.match` and `string.gmatch`."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Final

from intopy.runtime.lua.core.stack import builtin, makes_builtin
from intopy.runtime.lua.core.state import current_state
from intopy.runtime.lua.core.values import Function, Results, Value, false
from intopy.runtime.lua.library.strings.basics import start_offset
from intopy.runtime.lua.operations.arguments import MISSING, check_string
from intopy.runtime.lua.operations.loops import NativeIterator
from intopy.runtime.lua.patterns.cache import (
    compile_pattern,
    in_latest_terms,
    recall_pattern,
)
from intopy.runtime.lua.patterns.pattern import SPECIAL_CHARACTERS, Capture

__all__ = ["find", "gmatch", "match"]

# In a subject this short, finding all matches at once is quicker than one at a time.
_SHORT_SUBJECT: Final = 128


@builtin
def find(
    subject: Value = MISSING,
    pattern: Value = MISSING,
    start: Value = None,
    plain: Value = None,
    *_: Value,
) -> tuple[Capture, ...] | None:
    if type(subject) is not str:
        subject = check_string(subject, 1)
    if type(pattern) is not str:
        pattern = check_string(pattern, 2)
    if start is None:
        start = 1
    elif type(start) is not int or start < 1:
        start = start_offset(start, 3, len(subject)) + 1
    if plain is not None and plain is not false:
        compiled = None
    elif (compiled := recall_pattern(pattern)) is None:
        if not SPECIAL_CHARACTERS.isdisjoint(pattern):
            pattern = in_latest_terms(pattern)
            compiled = compile_pattern(pattern)
    elif (
        first_byte_results := compiled.first_byte_results
    ) is not None and start <= len(subject):
        is_match = first_byte_results.get(subject[start - 1])
        if is_match is not None:
            return (start, start) if is_match else None
    if compiled is None or compiled.is_text:
        offset = subject.find(pattern, start - 1)
        if offset >= 0:
            return offset + 1, offset + len(pattern)
        # Only a start past the end misses the empty string.
        if pattern or not current_state().version.has_loose_patterns:
            return None
        return len(subject) + 1, len(subject)
    if start - 1 > len(subject):
        if not current_state().version.has_loose_patterns:
            return None
        start = len(subject) + 1
    search = compiled.search
    found = search(subject, start - 1)
    if found is None:
        return None
    offset, end = found.span()
    if not compiled.capture_count:
        return offset + 1, end
    read = compiled.captures
    captures = read(found)
    if isinstance(captures, tuple):
        return (offset + 1, end) + captures
    return offset + 1, end, captures


@builtin
def match(
    subject: Value = MISSING, pattern: Value = MISSING, start: Value = None, *_: Value
) -> Capture | tuple[Capture, ...] | None:
    if type(subject) is not str:
        subject = check_string(subject, 1)
    if type(pattern) is not str:
        pattern = check_string(pattern, 2)
    if start is None:
        offset = 0
    elif type(start) is int and 0 < start <= len(subject):
        offset = start - 1
    elif (offset := start_offset(start, 3, len(subject))) > len(subject):
        if not current_state().version.has_loose_patterns:
            return None
        offset = len(subject)
    compiled = recall_pattern(pattern) or compile_pattern(in_latest_terms(pattern))
    first_byte_results = compiled.first_byte_results
    if first_byte_results is not None and offset < len(subject):
        byte = subject[offset]
        if byte in first_byte_results:
            return byte if first_byte_results[byte] else None
    search = compiled.search
    found = search(subject, offset)
    if found is None:
        return None
    read = compiled.captures
    return read(found)


@builtin
@makes_builtin
def gmatch(
    subject: Value = MISSING, pattern: Value = MISSING, start: Value = None, *_: Value
) -> Function:
    if type(subject) is not str:
        subject = check_string(subject, 1)
    if type(pattern) is not str:
        pattern = check_string(pattern, 2)
    offset = 0
    if start is not None and current_state().version.has_gmatch_start:
        offset = start_offset(start, 3, len(subject))
    compiled = recall_pattern(pattern) or compile_pattern(in_latest_terms(pattern))
    if compiled.is_anchored:
        # Here a caret is no anchor, but stands for itself.
        compiled = compile_pattern("%" + in_latest_terms(pattern))
    splitter = compiled.splitter
    matches: Iterator[Results]
    if splitter is not None and len(subject) - offset < _SHORT_SUBJECT:
        matches = iter(splitter.findall(subject, offset))
    else:
        matches = map(compiled.captures, compiled.scan(subject, offset))

    def next_match(*_: Value) -> Results:
        return next(matches, ())

    if compiled.never_fails:
        native: NativeIterator = compiled.stride - 1, matches
        next_match.native_ = native  # type: ignore[attr-defined]
    return next_match
