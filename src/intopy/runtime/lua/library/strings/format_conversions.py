"""One conversion of `string.format`, such as `%5.2f`, as C's `printf` does it."""

from __future__ import annotations

import math
import re
from collections.abc import Callable
from typing import Final

from intopy.runtime.lua.core.bounded_cache import recall
from intopy.runtime.lua.core.errors import library_error, said
from intopy.runtime.lua.core.state import charge, current_state
from intopy.runtime.lua.core.values import MIN_INTEGER, Boolean, Value
from intopy.runtime.lua.operations.arguments import (
    address_of,
    argument_error,
    check_integer,
    check_number,
    check_string,
    to_string,
)
from intopy.runtime.typed_lua.doubles import truncated

_EXTENT: Final = re.compile(r"%[-+#0-9 .]*.?", re.DOTALL)
_MODIFIERS: Final = re.compile(r"([-+#0 ]*)([0-9]{0,2})(?:\.([0-9]{0,2}))?")
_BLOCK_SIZE: Final = 1024
_NEEDS_ESCAPE: Final = re.compile(r'["\\\n]|[\0-\x1f\x7f](?=([0-9])?)')
_MAX_LENGTH: Final = 22
_MAX_FLAGS: Final = 5
# A string this long is copied whole, and never given to C.
_LONG_TEXT: Final = 100
_RAW_ESCAPES: Final = str.maketrans(
    {"\\": "\\\\", '"': '\\"', "\n": "\\\n", "\r": "\\r", "\0": "\\000"}
)
_MAX_SHARED_STRING: Final = 40
_MANTISSA_DIGITS: Final = 13
_UNSIGNED: Final = 2**64 - 1

_ALLOWED_FLAGS: Final = {
    **dict.fromkeys("aAeEfgG", "-+#0 "),
    **dict.fromkeys("oxX", "-#0"),
    **dict.fromkeys("di", "-+0 "),
    "u": "-0",
    **dict.fromkeys("cps", "-"),
}


# Formats that a program builds are many, but their conversions are few.
_conversions: Final[dict[str, Conversion]] = {}


def read_conversion(format_text: str, offset: int) -> Conversion:
    extent = _EXTENT.match(format_text, offset)
    assert extent is not None
    text = extent[0]
    return _conversions.get(text) or recall(_conversions, text, Conversion)


class Conversion:
    """A parsed conversion. If it is invalid, the error is raised when it is used."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.letter = letter = self.text[-1]
        modifiers = _MODIFIERS.fullmatch(self.text[1:-1])
        flags, width, precision = modifiers.groups() if modifiers else ("", "", None)
        self.flags: str = flags
        self.width = int(width or 0)
        self.precision = None if precision is None else int(precision or 0)
        self.is_valid = (
            modifiers is not None
            and not flags.strip(_ALLOWED_FLAGS.get(letter, ""))
            and (precision is None or letter not in "cp")
        )
        # Older versions stop at the first character that is no modifier.
        leading = _MODIFIERS.match(text, 1)
        assert leading is not None
        self._modifiers = leading
        self._first_letter = text[leading.end() : leading.end() + 1]
        self.convert: Callable[[Value, int], str] = self._choose_converter()
        # Python's `%` gives C's text for these types, unless its result contains one of
        # the marks, such as "nan".
        self.native_types: tuple[type, ...] = ()
        self.inexact_marks: tuple[str, ...] = ()
        if self.is_valid and len(self.text) <= _MAX_LENGTH and len(flags) <= _MAX_FLAGS:
            self._find_native_cases()

    def check_letter(self, letters: str) -> None:
        """LuaJIT's only check, whose error shows all that it has read."""
        letter = self._first_letter
        if not letter or letter not in letters:
            shown = self.text[: self._modifiers.end() + (letter >= " ")]
            raise library_error(f"invalid option '{shown}' to 'format'")

    def convert_leniently(self, value: Value, position: int) -> str:
        """For the versions that check only its form, and leave its flags to C."""
        letter, version = self._first_letter, current_state().version
        if len(self._modifiers[1]) > _MAX_FLAGS and not version.has_own_printf:
            raise library_error("invalid format (repeated flags)")
        if "0" <= letter <= "9":
            raise library_error("invalid format (width or precision too long)")
        if letter == "q" and version.quoting != "constants":
            return _quoted(value, position)
        if letter == "q":
            if type(value) is float and not math.isfinite(value):
                return to_string(value)
            return _literal(value, position)
        if not " " <= letter <= "~":
            template = "invalid option '%<\\{0}>' to 'format'"
            raise library_error(said(template, ord(letter or "\0"), letter))
        if letter not in version.conversions:
            raise library_error(f"invalid option '%{letter}' to 'format'")
        if letter == "s" and version.formats_zeros != "alone":
            return self._older_string(value, position)
        text = (self._float if letter == "F" else self.convert)(value, position)
        return text.partition("\0")[0] if version.formats_only_text else text

    def _older_string(self, value: Value, position: int) -> str:
        version = current_state().version
        is_strict = version.formats_only_text
        text = check_string(value, position) if is_strict else to_string(value)
        is_copied = self.precision is None and len(text) >= _LONG_TEXT
        if version.formats_zeros == "as the end" and not is_copied:
            text = text.partition("\0")[0]
        return self._pad(text[: self.precision])

    def _choose_converter(self) -> Callable[[Value, int], str]:
        if len(self.text) > _MAX_LENGTH:
            return self._raise_invalid
        if self.letter in "diuoxX":
            return self._integer
        if self.letter in "aAeEfgG":
            return self._float
        return {
            "s": self._string,
            "c": self._character,
            "p": self._pointer,
            "q": self._literal,
        }.get(self.letter, self._raise_invalid)

    def _find_native_cases(self) -> None:
        if self.letter in "efg":
            self.native_types = (float, int)
            self.inexact_marks = ("nan", "inf") if "0" in self.flags else ("nan",)
        elif self.precision is not None or "#" in self.flags:
            return
        elif self.letter in "diuoxX":
            self.native_types = (int,)
            self.inexact_marks = () if self.letter in "di" else ("-",)
        elif self.letter == "s":
            self.native_types = (str, int)
            self.inexact_marks = ("\0",)

    def _raise_invalid(self, value: Value, position: int) -> str:
        if len(self.text) > _MAX_LENGTH:
            raise library_error("invalid format (too long)")
        shown = self.text.removesuffix("\0")
        raise library_error(f"invalid conversion '{shown}' to 'format'")

    def _check_modifiers(self) -> None:
        if not self.is_valid and current_state().version.checks_format_flags:
            raise library_error(f"invalid conversion specification: '{self.text}'")

    def _pad(self, body: str, prefix: str = "", may_use_zeros: bool = False) -> str:
        if "-" in self.flags:
            return (prefix + body).ljust(self.width)
        if may_use_zeros and "0" in self.flags:
            return prefix + body.rjust(self.width - len(prefix), "0")
        return (prefix + body).rjust(self.width)

    def _sign(self, is_negative: bool) -> str:
        if is_negative:
            return "-"
        return "+" if "+" in self.flags else " " if " " in self.flags else ""

    def _integer(self, value: Value, position: int) -> str:
        integer = _formatted_integer(value, position, self.letter in "di")
        self._check_modifiers()
        if self.letter in "di":
            prefix, digits = self._sign(integer < 0), str(abs(integer))
        else:
            base = "d" if self.letter == "u" else self.letter
            prefix, digits = "", format(integer & _UNSIGNED, base)
        if self.precision is not None:
            digits = digits.lstrip("0").zfill(self.precision)
        if "#" in self.flags:
            if self.letter == "o":
                digits = digits if digits.startswith("0") else "0" + digits
            elif integer and self.letter in "xX":
                prefix = "0" + self.letter
        return self._pad(digits, prefix, self.precision is None)

    def _float(self, value: Value, position: int) -> str:
        is_hexadecimal = self.letter in "aA"
        if is_hexadecimal:
            self._check_modifiers()
        number = float(check_number(value, position))
        self._check_modifiers()
        if math.isfinite(number) and not is_hexadecimal:
            return self.text % number
        sign = self._sign(math.copysign(1.0, number) < 0)
        if math.isfinite(number):
            digits = _hexadecimal(abs(number), self.precision, "#" in self.flags)
            text = self._pad(digits, sign + "0x", may_use_zeros=True)
        else:
            text = self._pad(str(abs(number)), sign)
        return text.upper() if self.letter.isupper() else text

    def _string(self, value: Value, position: int) -> str:
        text = to_string(value)
        if self.text == "%s":
            return text
        if "\0" in text:
            raise argument_error(position, "string contains zeros")
        self._check_modifiers()
        return self._pad(text[: self.precision])

    def _character(self, value: Value, position: int) -> str:
        self._check_modifiers()
        code = check_integer(value, position)
        if abs(code) >> 31 and not current_state().version.checks_formatted_integers:
            code = 0  # The low byte of what C's cast gives on x86-64.
        return self._pad(chr(code & 255))

    def _pointer(self, value: Value, position: int) -> str:
        self._check_modifiers()
        if value is None or isinstance(value, (Boolean, int, float)):
            is_own = current_state().version.has_own_printf
            return "NULL" if is_own else self._pad("(null)")
        if type(value) is str and len(value) <= _MAX_SHARED_STRING:
            # Equal short strings are one object in Lua, but need not be in Python.
            return self._pad(f"0x{hash(value) % 16**14:014x}")
        return self._pad(address_of(value))

    def _literal(self, value: Value, position: int) -> str:
        if self.text != "%q":
            raise library_error("specifier '%q' cannot have modifiers")
        return _literal(value, position)


def _literal(value: Value, position: int) -> str:
    if type(value) is str:
        return f'"{_escaped(value)}"'
    if type(value) is int:
        return hex(-value) if value == MIN_INTEGER else str(value)
    if type(value) is float:
        if value != value:
            return "(0/0)"
        sign = "-" if math.copysign(1.0, value) < 0 else ""
        if math.isinf(value):
            return sign + "1e9999"
        return f"{sign}0x{_hexadecimal(abs(value), None, False)}"
    if value is None or type(value) is Boolean:
        return to_string(value)
    raise argument_error(position, "value has no literal form")


def _quoted(value: Value, position: int) -> str:
    """`%q`, where it makes a string of everything."""
    quoting = current_state().version.quoting
    text = (
        to_string(value) if quoting == "any as text" else check_string(value, position)
    )
    if quoting != "raw text":
        return f'"{_escaped(text)}"'
    charge(0, 4 * len(text))
    return f'"{text.translate(_RAW_ESCAPES)}"'


def _formatted_integer(value: Value, position: int, is_signed: bool) -> int:
    version = current_state().version
    if version.has_integers:
        return check_integer(value, position)
    number = check_number(value, position)
    if -(2**63) <= number < 2**63 if is_signed else -1 < number < 2**64:
        return int(number)
    if version.checks_formatted_integers:
        wanted = "number" if is_signed else "non-negative number"
        raise argument_error(position, f"not a {wanted} in proper range")
    # What C's cast gives on x86-64.
    if number > 0 and not is_signed:
        return truncated(number - 2.0**64) if version.has_own_printf else 0
    return truncated(number)


def _escaped(text: str) -> str:
    """A long text goes a block at a time, which limits can interrupt."""
    if len(text) <= _BLOCK_SIZE:
        return _NEEDS_ESCAPE.sub(_escape, text)
    pieces: list[str] = []
    # An escape depends on whether a digit follows it.
    for block in re.finditer(f"(?s).{{1,{_BLOCK_SIZE}}}[0-9]?", text):
        pieces.append(_NEEDS_ESCAPE.sub(_escape, block[0]))
        charge(1 + len(pieces[-1]) - len(block[0]), len(pieces[-1]))
    charge(0, 2 * sum(map(len, pieces)))
    return "".join(pieces)


def _escape(found: re.Match[str]) -> str:
    if found[0] in '"\\\n':
        return "\\" + found[0]
    return f"\\{ord(found[0]):03}" if found[1] else f"\\{ord(found[0])}"


def _hexadecimal(magnitude: float, precision: int | None, keeps_point: bool) -> str:
    """What `%a` writes after `0x`."""
    mantissa, _, exponent = magnitude.hex()[2:].partition("p")
    whole, _, fraction = mantissa.partition(".")
    if precision is None:
        fraction = fraction.rstrip("0")
    elif precision >= _MANTISSA_DIGITS or not magnitude:
        fraction = fraction.rstrip("0").ljust(precision, "0")
    else:
        unit = 1 << 4 * (_MANTISSA_DIGITS - precision)
        kept, dropped = divmod(int(whole + fraction, 16), unit)
        kept += 2 * dropped + kept % 2 > unit  # a tie goes to the even digit
        digits = f"{kept:0{precision + 1}x}"
        whole, fraction = digits[0], digits[1:]
    point = "." if fraction or keeps_point else ""
    return f"{whole}{point}{fraction}p{exponent}"
