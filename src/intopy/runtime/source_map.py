"""The last line of a generated file, which maps its text back to the source.

    # intopy-map 3 TEXT_CHECKSUM CODE_CHECKSUM NODES STRING|STRING|...|NUMBERS

The strings are sorted, and each omits the start that it shares with the one before.
The numbers end with spans of the text as it was generated, which hold while the first
checksum does. After a formatter, only the second holds, which is of the text's
fingerprint. The file is then parsed, and NODES says which node each span covers.
Each checksum also covers the rest of the line.

Version 2 lacks the declarations of sites and functions. Version 1 also lacks
CODE_CHECKSUM and NODES, and the numbers for contracts, variables and scopes.
"""

from __future__ import annotations

from binascii import crc32
from collections.abc import Iterable, Iterator
from itertools import accumulate, pairwise
from typing import TYPE_CHECKING, Final

from intopy.runtime.positions import (
    NOWHERE,
    TAIL,
    FunctionRow,
    Rows,
    SiteMap,
    SiteRow,
    Span,
)

if TYPE_CHECKING:
    from intopy.runtime.fingerprints import Fingerprint

_MARK: Final = "# intopy-map"
_VERSION: Final = "3"
_FINGERPRINTED_VERSIONS: Final = ("2", _VERSION)
# A number is written in base 32, and its last digit comes from the second set.
_LEADING_DIGITS: Final = "0123456789+-*/<>()[]{}!?$%&@^~_."
_LAST_DIGITS: Final = "abcdefghijklmnopqrstuvwxyzABCDEF"
# The separator, and what could make a comment read as a directive.
_ESCAPES: Final = {ord(character): f"\\x{ord(character):x}" for character in "|:=#"}


def write_source_map(
    text: str, rows: Rows, code_checksum: int, nodes: list[int]
) -> str:
    """The line to put after a text. Sites must be numbered in order of first use.

    The last two arguments are of the text's fingerprint: `nodes` has each span's node.
    """
    functions, sites, blocks, spans, _ = rows
    strings = sorted(
        {
            *(name for row in functions for pair in row[4] for name in pair),
            *(row[5] for row in functions),
            *(name for row in functions for name, _ in row[6]),
            *(name for row in sites for name in row[2]),
            *(row[5] for row in sites),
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
    steps = (_zigzag(later - earlier) for earlier, later in pairwise([0, *nodes]))
    payload = "".join(map(_write_number, steps)) + " "
    payload += "|".join([*endings, "".join(map(_write_number, numbers))])
    payload = f"{_checksum(payload, code_checksum)} {payload}"
    return f"{_MARK} {_VERSION} {_text_checksum(text, payload)} {payload}\n"


def _shared_length(earlier: str, later: str) -> int:
    """Of the start that they have in common. The two are in order."""
    differences = (at for at, each in enumerate(earlier) if each != later[at])
    return next(differences, len(earlier))


class GeneratedText:
    """A file's code, and the parts of its source map, if it has one."""

    def __init__(self, text: str) -> None:
        self._code = text.removeprefix("\ufeff").replace("\r\n", "\n")
        self._version = self._checksum = self._payload = ""
        self._fingerprints: list[Fingerprint | None] = []
        above, _, line = self._code.rstrip("\n").rpartition("\n")
        parts = line.removeprefix(f"{_MARK} ").split(" ", 2)
        # Any other "#" starts a comment that somebody added.
        if line.startswith(_MARK) and len(parts) == 3 and line.count("#") == 1:
            self._code = above
            self._version, self._checksum, self._payload = parts

    def is_equivalent_to(self, new: GeneratedText) -> bool:
        """Whether it has the code, comments and positions of a new translation."""
        rows, own = self._rows_from(new), self.rows()
        if rows is None or own is None:
            return False
        if self._version == _VERSION:
            return rows == own
        return _as_in_version(rows, self._version) == _as_in_version(own, self._version)

    def is_safe_to_replace_with(self, new: GeneratedText) -> bool:
        """Whether a new translation can overwrite it without losing an edit."""
        # Version 1 can't tell reformatting from editing, but the new text's map may.
        reference = new if self._version == "1" else self
        return self._is_verbatim() or self._has_code_of(reference)

    def is_edited(self) -> bool:
        return not (self._is_verbatim() or self._has_code_of(self))

    def has_declarations(self) -> bool:
        return self._version == _VERSION and not self.is_edited()

    def rows(self) -> Rows | None:
        """Nothing for a file that is edited, or in a later version's format."""
        if not self._is_verbatim():
            return self._rows_from(self)
        if self._version in _FINGERPRINTED_VERSIONS:
            return _read_rows(self._payload.split(" ", 2)[2], int(self._version))
        return _read_rows(self._payload, 1) if self._version == "1" else None

    def _rows_from(self, other: GeneratedText) -> Rows | None:
        """The other's map, moved onto this text, if the two have the same code."""
        if not self._has_code_of(other) or (fingerprint := self._fingerprint()) is None:
            return None
        _, steps, encoded = other._payload.split(" ", 2)
        functions, sites, blocks, spans, has_declarations = _read_rows(
            encoded, int(other._version)
        )
        indexes = accumulate(map(_unzigzag, _read_numbers(steps)))
        nodes = (fingerprint.nodes[index] for index in indexes)
        moved = [
            (at.lineno, at.col_offset, at.end_lineno, at.end_col_offset, *span[4:])
            for at, span in zip(nodes, spans or [], strict=True)
        ]
        return functions, sites, blocks, moved, has_declarations

    def _has_code_of(self, other: GeneratedText) -> bool:
        """Whether its code and comments are those that the other was generated with."""
        if other._version not in _FINGERPRINTED_VERSIONS:
            return False
        if (fingerprint := self._fingerprint()) is None:
            return False
        checksum, _, rest = other._payload.partition(" ")
        return checksum == _checksum(rest, fingerprint.checksum)

    def _is_verbatim(self) -> bool:
        return self._checksum == _text_checksum(self._code, self._payload)

    def _fingerprint(self) -> Fingerprint | None:
        from intopy.runtime.fingerprints import parse_and_fingerprint

        if not self._fingerprints:
            self._fingerprints.append(parse_and_fingerprint(self._code))
        return self._fingerprints[0]


def sites_of_file(text: str) -> SiteMap:
    return SiteMap(GeneratedText(text).rows())


def _as_in_version(rows: Rows, version: str) -> tuple[object, object]:
    """What an earlier version also records of the functions and the sites."""
    functions = [row[: 4 if version == "1" else 7] for row in rows[0]]
    return functions, {(*row[:3], row[3] & TAIL) for row in rows[1]}


def _read_rows(encoded: str, version: int) -> Rows:
    *endings, digits = encoded.split("|")
    numbers = _read_numbers(digits)
    strings: list[str] = []
    string = ""
    for ending in endings:
        string = string[: next(numbers)] + ending.encode().decode("unicode_escape")
        strings.append(string)
    blocks = list(_take_strings(next(numbers), numbers, strings))
    functions = list(_read_functions(numbers, strings, version))
    sites = list(_read_sites(numbers, strings, version))
    return functions, sites, blocks, list(_read_spans(numbers)), version >= 3


def _text_checksum(text: str, payload: str) -> str:
    return _checksum(text.rstrip("\n") + payload)


def _checksum(text: str, start: int = 0) -> str:
    return f"{crc32(text.encode('utf-8', 'surrogatepass'), start):08x}"


def _flatten_functions(
    functions: list[FunctionRow], indexes: dict[str, int]
) -> Iterator[int]:
    yield len(functions)
    for row in functions:
        first, last, count, is_vararg, upvalues, contract, variables, assigns = row
        yield from (first, _zigzag(last - first), count * 2 + is_vararg)
        yield len(upvalues) * 2 + assigns
        yield from (indexes[name] for pair in upvalues for name in pair)
        yield from (indexes[contract], len(variables))
        for previous, (name, outer) in enumerate(variables, 1):
            yield from (indexes[name], previous - outer)


def _read_functions(
    numbers: Iterator[int], strings: list[str], version: int
) -> Iterator[FunctionRow]:
    has_scopes = version >= 2
    for _ in range(next(numbers)):
        first = next(numbers)
        last = first + _unzigzag(next(numbers))
        count, is_vararg = divmod(next(numbers), 2)
        pairs, assigns = divmod(next(numbers), 2 if version >= 3 else 1)
        names = _take_strings(pairs * 2, numbers, strings)
        upvalues = tuple(zip(names[::2], names[1::2], strict=True))
        contract = strings[next(numbers)] if has_scopes else ""
        variables = tuple(
            (strings[next(numbers)], previous - next(numbers))
            for previous in range(1, next(numbers) + 1 if has_scopes else 0)
        )
        signature = first, last, count, bool(is_vararg)
        yield *signature, upvalues, contract, variables, bool(assigns)


def _flatten_sites(sites: list[SiteRow], indexes: dict[str, int]) -> Iterator[int]:
    yield len(sites) - 1
    for before, (function, line, names, flags, scope, receiver) in pairwise(sites):
        extras = flags * 2 + bool(receiver)
        # The low bits say which of the optional numbers follow.
        present = (scope != before[4]) * 4 + bool(extras) * 2 + (function != before[0])
        yield len(names) * 8 + present
        if function != before[0]:
            yield _zigzag(function - before[0])
        if scope != before[4]:
            yield _zigzag(scope - before[4])
        if extras:
            yield extras
        if receiver:
            yield indexes[receiver]
        yield _zigzag(line - before[1])
        yield from (indexes[name] for name in names)


def _read_sites(
    numbers: Iterator[int], strings: list[str], version: int
) -> Iterator[SiteRow]:
    yield NOWHERE
    function, line, scope = NOWHERE[0], NOWHERE[1], NOWHERE[4]
    for _ in range(next(numbers)):
        count, present = divmod(next(numbers), 8 if version >= 2 else 4)
        if present & 1:
            function += _unzigzag(next(numbers))
        if present & 4:
            scope += _unzigzag(next(numbers))
        flags = has_receiver = 0
        if present & 2:
            # Before version 3, the bit itself was the only flag.
            flags, has_receiver = (
                divmod(next(numbers), 2) if version >= 3 else (TAIL, 0)
            )
        receiver = strings[next(numbers)] if has_receiver else ""
        line += _unzigzag(next(numbers))
        names = _take_strings(count, numbers, strings)
        yield function, line, names, flags, scope, receiver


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


def _zigzag(signed: int) -> int:
    """Maps 0, -1, 1, -2 to 0, 1, 2, 3, so that a small difference stays short."""
    return signed * 2 if signed >= 0 else ~signed * 2 + 1


def _unzigzag(number: int) -> int:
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
