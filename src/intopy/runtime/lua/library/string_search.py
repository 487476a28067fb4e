"""`string.find`, `string.match` and `string.gmatch`."""

from __future__ import annotations

from intopy.runtime.lua.arguments import MISSING, check_string
from intopy.runtime.lua.library.patterns import (
    SPECIAL_CHARACTERS,
    Capture,
    compile_pattern,
)
from intopy.runtime.lua.library.string_basics import start_offset
from intopy.runtime.lua.loops import offer_turns
from intopy.runtime.lua.stack import builtin
from intopy.runtime.lua.values import Function, Results, Value, false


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
        offset = 0
    elif type(start) is int and 0 < start <= len(subject):
        offset = start - 1
    elif (offset := start_offset(start, 3, len(subject))) > len(subject):
        return None
    is_plain = plain is not None and plain is not false
    if is_plain or SPECIAL_CHARACTERS.isdisjoint(pattern):
        offset = subject.find(pattern, offset)
        return None if offset < 0 else (offset + 1, offset + len(pattern))
    compiled = compile_pattern(pattern)
    found = compiled.search(subject, offset)
    if found is None:
        return None
    offset, end = found.span()
    if not compiled.capture_count:
        return offset + 1, end
    captures = compiled.captures(found)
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
        return None
    compiled = compile_pattern(pattern)
    found = compiled.search(subject, offset)
    return None if found is None else compiled.captures(found)


@builtin
def gmatch(
    subject: Value = MISSING, pattern: Value = MISSING, start: Value = None, *_: Value
) -> Function:
    if type(subject) is not str:
        subject = check_string(subject, 1)
    if type(pattern) is not str:
        pattern = check_string(pattern, 2)
    offset = 0 if start is None else start_offset(start, 3, len(subject))
    # Here a caret is no anchor, but stands for itself.
    compiled = compile_pattern("%" + pattern if pattern[:1] == "^" else pattern)
    turns = map(compiled.captures, compiled.scan(subject, offset))

    @builtin
    def next_match(*_: Value) -> Results:
        return next(turns, ())

    if compiled.never_fails:
        offer_turns(next_match, compiled.capture_count or 1, turns)
    return next_match
