"""The formats of `read` and `lines`."""

from __future__ import annotations

from typing import Final, TypeAlias

from intopy.runtime.lua.core.errors import LuaError
from intopy.runtime.lua.core.state import current_state
from intopy.runtime.lua.core.values import MAX_INTEGER, Value
from intopy.runtime.lua.operations.arguments import (
    argument_error,
    check_integer,
    check_string,
)
from intopy.runtime.lua.streams.handles import File
from intopy.runtime.lua.streams.system import failure
from intopy.runtime.typed_lua.doubles import parse_c_double

Item: TypeAlias = str | int | float | None
Items: TypeAlias = Item | tuple[Item, ...]

# The formats that every version has.
_LETTERS: Final[dict[Value, str]] = {"*l": "l", "*n": "n", "*a": "a"}
_LONGEST_NUMERAL: Final = 200
_SPACES: Final = frozenset(" \t\n\v\f\r")
_DIGITS: Final = frozenset("0123456789")
_HEXADECIMAL_DIGITS: Final = frozenset("0123456789abcdefABCDEF")


def read_formats(file: File, formats: tuple[Value, ...], position: int) -> Items:
    """One result for each format, up to the first that fails."""
    try:
        if not formats:
            return file.read_line()
        if len(formats) == 1:
            return _read_format(file, formats[0], position)
        items: list[Item] = []
        for offset, wanted in enumerate(formats):
            items.append(_read_format(file, wanted, position + offset))
            if items[-1] is None:
                break
        return tuple(items) if len(items) > 1 else None
    except OSError as error:
        return failure(error)


def _read_format(file: File, wanted: Value, position: int) -> Item:
    if isinstance(wanted, (int, float)):
        count = check_integer(wanted, position)
        if count < 0:
            raise LuaError("not enough memory")
        if count:
            return file.read(count) or None
        return "" if file.peek() else None
    match _LETTERS.get(wanted) or _letter_of(wanted, position):
        case "l":
            return file.read_line()
        case "n":
            return _read_number(file)
        case "L":
            return file.read_line("\n")
    return file.read(MAX_INTEGER)


def _letter_of(wanted: Value, position: int) -> str:
    version = current_state().version
    if not version.reads_without_star and not str(wanted).startswith("*"):
        raise argument_error(position, "invalid option")
    letter = check_string(wanted, position).removeprefix("*")[:1]
    if not letter or letter not in version.read_formats:
        raise argument_error(position, "invalid format")
    return letter


def _read_number(file: File) -> int | float | None:
    """Consumes the longest text that could begin a numeral, valid or not.

    The versions whose numbers are doubles leave this to C's `fscanf`, which takes more.
    """
    is_scanned = not current_state().version.has_integers
    following = file.peek()
    while following in _SPACES:
        following = file.advance()
    numeral = ""
    is_too_long = False

    def accept(characters: frozenset[str] | str, most: int = 1) -> int:
        nonlocal following, numeral, is_too_long
        count = 0
        while count < most and following and following in characters:
            if len(numeral) == _LONGEST_NUMERAL and not is_scanned:
                is_too_long = True
                break
            numeral += following
            following = file.advance()
            count += 1
        return count

    def accept_word(word: str) -> bool:
        return all(accept(letter + letter.upper()) for letter in word)

    accept("+-")
    if is_scanned and following and following in "iInN":
        if accept_word("inf" if following in "iI" else "nan") and numeral[-1] in "fF":
            accept_word("inity")
        return parse_c_double(numeral)
    digits, exponent = _DIGITS, "eE"
    count = accept("0")
    if count and accept("xX"):
        digits, exponent, count = _HEXADECIMAL_DIGITS, "pP", 0
    count += accept(digits, MAX_INTEGER)
    if accept("."):
        count += accept(digits, MAX_INTEGER)
    mantissa = numeral
    if count and accept(exponent):
        accept("+-")
        if not accept(_DIGITS, MAX_INTEGER) and is_scanned:
            numeral = mantissa
    return None if is_too_long else current_state().version.parse_number(numeral)
