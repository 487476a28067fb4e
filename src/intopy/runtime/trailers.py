"""The last line of a generated file, which maps its text back to the source.

    # intopy-map VERSION CHECKSUM STRING|STRING|...|NUMBERS

The strings are sorted, and each omits the start that it shares with the one before.
"""

from __future__ import annotations

from binascii import crc32
from collections.abc import Iterable, Iterator
from typing import Final

from intopy.runtime.positions import NOWHERE, FunctionRow, Rows, SiteRow, Span

_MARK: Final = "# intopy-map"
_VERSION: Final = "1"
# A number is written in base 32, and its last digit comes from the second set.
_LEADING_DIGITS: Final = "0123456789+-*/<>()[]{}!?$%&@^~_."
_LAST_DIGITS: Final = "abcdefghijklmnopqrstuvwxyzABCDEF"
# The separator, and what could make a comment read as a directive.
_ESCAPES: Final = {ord(character): f"\\x{ord(character):x}" for character in "|:=#"}


def write_trailer(text: str, rows: Rows) -> str:
    """The line to put after a text. Sites must be numbered in order of first use."""
    functions, sites, blocks, spans = rows
    strings = sorted(
        {
            *(name for row in functions for pair in row[4] for name in pair),
            *(name for row in sites for name in row[2]),
            *blocks,
        }
    )
    neighbours = zip(["", *strings], strings, strict=False)
    shared = [_shared_length(*pair) for pair in neighbours]
    endings = [
        string[count:].encode("unicode_escape").decode().translate(_ESCAPES)
        for string, count in zip(strings, shared, strict=True)
    ]
    indexes = {string: index for index, string in enumerate(strings)}
    numbers = [*shared, len(blocks), *(indexes[name] for name in blocks)]
    numbers += _flatten_functions(functions, indexes)
    numbers += _flatten_sites(sites, indexes)
    numbers += _flatten_spans(spans or [])
    payload = "|".join([*endings, "".join(map(_write_number, numbers))])
    return f"{_MARK} {_VERSION} {_checksum(text, payload)} {payload}\n"


def _shared_length(earlier: str, later: str) -> int:
    """Of the start that they have in common. The two are in order."""
    differences = (at for at, each in enumerate(earlier) if each != later[at])
    return next(differences, len(earlier))


def intact_trailer(text: str) -> tuple[str, str] | None:
    """The version and payload of a text's trailer, unless either has been changed."""
    above, _, line = text.rstrip("\r\n").rpartition("\n")
    parts = line.removeprefix(f"{_MARK} ").split(" ", 2)
    if not line.startswith(_MARK) or len(parts) != 3:
        return None
    version, checksum, payload = parts
    return (version, payload) if checksum == _checksum(above, payload) else None


def read_trailer(path: str) -> Rows | None:
    """Nothing for a file that is edited, gone, or in another version's format."""
    try:
        with open(path, encoding="utf-8", errors="replace") as file:
            trailer = intact_trailer(file.read())
    except OSError:
        return None
    if trailer is None or trailer[0] != _VERSION:
        return None
    *endings, digits = trailer[1].split("|")
    numbers = _read_numbers(digits)
    strings: list[str] = []
    string = ""
    for ending in endings:
        string = string[: next(numbers)] + ending.encode().decode("unicode_escape")
        strings.append(string)
    blocks = list(_take_strings(next(numbers), numbers, strings))
    functions = list(_read_functions(numbers, strings))
    sites = list(_read_sites(numbers, strings))
    return functions, sites, blocks, list(_read_spans(numbers))


def _checksum(text: str, payload: str) -> str:
    content = text.replace("\r\n", "\n").rstrip("\r\n") + payload
    return f"{crc32(content.encode('utf-8', 'surrogatepass')):08x}"


def _flatten_functions(
    functions: list[FunctionRow], indexes: dict[str, int]
) -> Iterator[int]:
    yield len(functions)
    for first_line, last_line, parameter_count, is_vararg, upvalues in functions:
        yield from (first_line, _fold(last_line - first_line))
        yield from (parameter_count * 2 + is_vararg, len(upvalues))
        yield from (indexes[name] for pair in upvalues for name in pair)


def _read_functions(
    numbers: Iterator[int], strings: list[str]
) -> Iterator[FunctionRow]:
    for _ in range(next(numbers)):
        first_line = next(numbers)
        last_line = first_line + _unfold(next(numbers))
        parameter_count, is_vararg = divmod(next(numbers), 2)
        names = _take_strings(next(numbers) * 2, numbers, strings)
        upvalues = tuple(zip(names[::2], names[1::2], strict=True))
        yield first_line, last_line, parameter_count, bool(is_vararg), upvalues


def _flatten_sites(sites: list[SiteRow], indexes: dict[str, int]) -> Iterator[int]:
    yield len(sites) - 1
    for before, (function, line, names, is_tail) in zip(sites, sites[1:], strict=False):
        yield len(names) * 4 + is_tail * 2 + (function != before[0])
        if function != before[0]:
            yield _fold(function - before[0])
        yield _fold(line - before[1])
        yield from (indexes[name] for name in names)


def _read_sites(numbers: Iterator[int], strings: list[str]) -> Iterator[SiteRow]:
    yield NOWHERE
    function, line, _, _ = NOWHERE
    for _ in range(next(numbers)):
        count, flags = divmod(next(numbers), 4)
        if flags & 1:
            function += _unfold(next(numbers))
        line += _unfold(next(numbers))
        yield function, line, _take_strings(count, numbers, strings), flags > 1


def _flatten_spans(spans: Iterable[Span]) -> Iterator[int]:
    last_line = last_column = newest = 0
    for line, column, end_line, end_column, site, statement in spans:
        yield line - last_line
        yield column - last_column if line == last_line else column
        # The low bits say which of the optional numbers follow.
        yield (newest + 1 - site) * 4 + bool(statement) * 2 + (end_line > line)
        if end_line > line:
            yield end_line - line
        yield end_column if end_line > line else end_column - column
        newest = max(newest, site)
        if statement:
            yield newest - statement
        last_line, last_column = line, column


def _read_spans(numbers: Iterator[int]) -> Iterator[Span]:
    line = column = newest = 0
    for step in numbers:
        line += step
        column = next(numbers) + (0 if step else column)
        age, flags = divmod(next(numbers), 4)
        end_line = line + (next(numbers) if flags & 1 else 0)
        end_column = next(numbers) + (0 if flags & 1 else column)
        site = newest + 1 - age
        newest = max(newest, site)
        statement = newest - next(numbers) if flags & 2 else 0
        yield line, column, end_line, end_column, site, statement


def _take_strings(
    count: int, numbers: Iterator[int], strings: list[str]
) -> tuple[str, ...]:
    return tuple([strings[next(numbers)] for _ in range(count)])


def _fold(signed: int) -> int:
    return signed * 2 if signed >= 0 else ~signed * 2 + 1


def _unfold(number: int) -> int:
    return ~(number // 2) if number & 1 else number // 2


def _write_number(number: int) -> str:
    digits = _LAST_DIGITS[number % 32]
    while number := number // 32:
        digits = _LEADING_DIGITS[number % 32] + digits
    return digits


def _read_numbers(digits: str) -> Iterator[int]:
    values = {digit: at for at, digit in enumerate(_LAST_DIGITS + _LEADING_DIGITS)}
    number = 0
    for digit in digits:
        value = values[digit]
        number = number * 32 + value % 32
        if value < 32:
            yield number
            number = 0
