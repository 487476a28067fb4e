"""The dates and times of the `os` library."""

from __future__ import annotations

import sys
import time
from typing import Final, cast

from intopy.runtime.lua.core.errors import LuaError, library_error
from intopy.runtime.lua.core.stack import builtin
from intopy.runtime.lua.core.state import current_state
from intopy.runtime.lua.core.values import Table, Value, boolean, truthy
from intopy.runtime.lua.core.wording import worded
from intopy.runtime.lua.operations.arguments import (
    MISSING,
    argument_error,
    as_result,
    check_integer,
    check_string,
    check_table,
    to_integer,
    to_number,
)
from intopy.runtime.lua.streams.system import from_path
from intopy.runtime.lua.tables.constructors import new_table

__all__ = ["clock", "date", "difftime"]

_CONVERSIONS: Final = frozenset(
    [
        *"aAbBcCdDeFgGhHIjmMnprRStTuUVwWxXyYzZ%",
        *("E" + letter for letter in "cCxXyY"),
        *("O" + letter for letter in "deHImMSuUVwWy"),
        *("#" + letter for letter in "cxdHIjmMSUwWyY" if sys.platform == "win32"),
    ]
)
# What C's `struct tm` can hold, and what it subtracts from a field first.
_C_INT: Final = range(-(2**31), 2**31)
_DEFAULTS: Final = (
    ("year", None),
    ("month", None),
    ("day", None),
    ("hour", 12),
    ("min", 0),
    ("sec", 0),
)
_OFFSETS: Final = {"year": 1900, "month": 1}
# The years that Python passes on to C. Those of `struct tm` go 1900 further.
_YEARS: Final = range(_C_INT[0] + 1900, _C_INT[-1] + 1)
_EXACT_FLOATS: Final = range(-(2**53), 2**53)
_STARTED: Final = time.perf_counter() - time.process_time()


@builtin
def clock(*_: Value) -> float:
    if sys.platform == "win32":  # C's `clock` goes on while a program waits there.
        return time.perf_counter() - _STARTED
    return time.process_time()


@builtin
def difftime(later: Value = MISSING, earlier: Value = MISSING, *_: Value) -> float:
    return float(check_integer(later, 1) - check_integer(earlier, 2))


@builtin
def loose_difftime(later: Value = MISSING, earlier: Value = None, *_: Value) -> float:
    return float(
        check_integer(later, 1) - (0 if earlier is None else check_integer(earlier, 2))
    )


@builtin
def date(template: Value = None, when: Value = None, *_: Value) -> str | Table:
    template = "%c" if template is None else check_string(template, 1)
    seconds = int(time.time()) if when is None else check_integer(when, 2)
    try:
        moment = (time.gmtime if template[:1] == "!" else time.localtime)(seconds)
    except (OverflowError, OSError):
        return cast("str", _nil_or_raise("date"))
    template = template.removeprefix("!")
    if template.partition("\0")[0] != "*t":
        return _format_date(template, moment)
    fields = new_table()
    _store_fields(fields, moment)
    return fields


def _format_date(template: str, moment: time.struct_time) -> str:
    pieces: list[str] = []
    start = 0
    while (percent := template.find("%", start)) >= 0:
        end = percent + (3 if template.startswith(("E", "O", "#"), percent + 1) else 2)
        if template[percent + 1 : end] not in _CONVERSIONS:
            if current_state().version.has_bare_system_calls:
                pieces.append(template[start : (start := percent + 2)])
                continue
            rest = template[percent:].partition("\0")[0]
            raise argument_error(1, f"invalid conversion specifier '{rest}'")
        try:
            converted = time.strftime(template[percent:end], moment)
        except (OverflowError, ValueError):  # Python doesn't format this year.
            raise _unrepresentable("date") from None
        pieces += template[start:percent], from_path(converted)
        start = end
    return "".join(pieces) + template[start:]


@builtin
def os_time(fields: Value = None, *_: Value) -> int | float:
    if fields is None:
        return int(time.time())
    fields = check_table(fields, 1)
    step = -1 if current_state().version.reads_dates_backwards else 1
    read = [_field(fields, name, default) for name, default in _DEFAULTS[::step]]
    year, month, day, hour, minute, second = read[::step]
    is_summer = fields["isdst"]
    summer = -1 if is_summer is None else int(truthy(is_summer))
    try:
        seconds = _mktime(year, month, day, hour, minute, second, summer)
        moment = time.localtime(seconds)
    except (OverflowError, OSError):
        return cast("int", _nil_or_raise("time"))
    if current_state().version.checks_dates:
        _store_fields(fields, moment)
    return cast("int", _nil_or_raise("time")) if seconds == -1 else as_result(seconds)


def _mktime(
    year: int, month: int, day: int, hour: int, minute: int, second: int, summer: int
) -> int:
    """C's `mktime`. Python's takes fewer years, and rounds its result to a float."""
    months = year * 12 + month - 1
    year = min(max(months // 12, _YEARS[0]), _YEARS[-1])
    month = months - year * 12 + 1
    seconds = int(time.mktime((year, month, day, hour, minute, second, 0, 1, summer)))
    if seconds in _EXACT_FLOATS:
        return seconds
    # Rounding moves it by at most 4 seconds, perhaps out of C's range. So take a time
    # just inside, and go to the nearest one that has the right second of its minute.
    seconds -= 8 if seconds > 0 else -8
    return seconds + (second - time.localtime(seconds).tm_sec + 30) % 60 - 30


def _field(fields: Table, name: str, default: int | None) -> int:
    value = fields[name]
    if not current_state().version.checks_dates:
        if to_number(value) is not None:
            return (check_integer(value, 1) - _C_INT[0]) % len(_C_INT) + _C_INT[0]
        value = None
    if value is None:
        if default is None:
            raise library_error(f"field '{name}' missing in date table")
        return default
    integer = to_integer(value)
    if integer is None:
        raise library_error(f"field '{name}' is not an integer")
    is_halved = current_state().version.reads_dates_backwards
    if (
        integer - _OFFSETS.get(name, 0) not in _C_INT
        or is_halved
        and abs(integer) > _C_INT[-1] // 2
    ):
        raise library_error(f"field '{name}' is out-of-bound")
    return integer


def _store_fields(fields: Table, moment: time.struct_time) -> None:
    # Some builds of Python add 1900 in 32 bits, which wraps C's last years around.
    fields["year"] = (moment.tm_year - _YEARS[0]) % 2**32 + _YEARS[0]
    fields["month"] = moment.tm_mon
    fields["day"] = moment.tm_mday
    fields["hour"] = moment.tm_hour
    fields["min"] = moment.tm_min
    fields["sec"] = moment.tm_sec
    fields["yday"] = moment.tm_yday
    fields["wday"] = (moment.tm_wday + 1) % 7 + 1
    fields["isdst"] = boolean(moment.tm_isdst > 0)


def _nil_or_raise(what: str) -> Value:
    """Only the stubs of a version that gives nil here allow for it."""
    if current_state().version.checks_dates:
        raise _unrepresentable(what) from None
    return None


def _unrepresentable(what: str) -> LuaError:
    template = "{} result cannot be represented in this installation"
    return library_error(worded(current_state().version, template, what))
