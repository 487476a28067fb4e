"""Characters, strings and symbols."""

from __future__ import annotations

import operator
from collections.abc import Callable
from typing import Final

from intopy.runtime.scheme.traversal import Row, collect, discard
from intopy.runtime.scheme.values import (
    Nil,
    Pair,
    String,
    Symbol,
    Value,
    Vector,
    as_char,
    as_index,
    as_string,
    as_text,
    as_vector,
    characters_to_string,
    elements,
    expected,
    span,
    symbol,
    to_list,
)

# Python counts these as spaces, and Unicode doesn't.
_SEPARATORS: Final = "\x1c\x1d\x1e\x1f"


def is_symbol(value: Value) -> bool:
    return type(value) is Symbol


def _name(value: Value) -> str:
    return value.name if type(value) is Symbol else expected("a symbol", value)


def symbol_to_string(value: Value) -> String:
    return String(_name(value))


def string_to_symbol(text: Value) -> Symbol:
    return symbol(as_text(text))


def is_char(value: Value) -> bool:
    return type(value) is str


def char_to_integer(char: Value) -> int:
    return ord(as_char(char))


def integer_to_char(code: Value) -> str:
    if type(code) is int and (0 <= code < 0xD800 or 0xE000 <= code <= 0x10FFFF):
        return chr(code)
    expected("a Unicode scalar value", code)


def _converted(convert: Callable[[str], str], value: Value) -> str:
    char = as_char(value)
    result = convert(char)
    return result if len(result) == 1 else char


def char_upcase(char: Value) -> str:
    return _converted(str.upper, char)


def char_downcase(char: Value) -> str:
    return _converted(str.lower, char)


def char_foldcase(char: Value) -> str:
    return _converted(str.casefold, char_downcase(char))


def is_char_alphabetic(char: Value) -> bool:
    return as_char(char).isalpha()


def is_char_numeric(char: Value) -> bool:
    return as_char(char).isdecimal()


def is_char_whitespace(char: Value) -> bool:
    return as_char(char).isspace() and as_char(char) not in _SEPARATORS


def is_char_upper_case(char: Value) -> bool:
    return as_char(char).isupper()


def is_char_lower_case(char: Value) -> bool:
    return as_char(char).islower()


def digit_value(char: Value) -> Value:
    return is_char_numeric(char) and int(as_char(char))


def _folded(value: Value) -> str:
    return as_text(value).casefold()


def _comparison(
    order: Callable[[str, str], bool], key: Callable[[Value], str]
) -> Callable[..., bool]:
    def compare(first: Value, *more: Value) -> bool:
        if len(more) == 1:
            return order(key(first), key(more[0]))
        keys = list(map(key, (first, *more)))
        return all(map(order, keys, keys[1:]))

    return compare


is_symbol_equal: Final = _comparison(operator.eq, _name)
is_char_equal: Final = _comparison(operator.eq, as_char)
is_char_less: Final = _comparison(operator.lt, as_char)
is_char_greater: Final = _comparison(operator.gt, as_char)
is_char_at_most: Final = _comparison(operator.le, as_char)
is_char_at_least: Final = _comparison(operator.ge, as_char)
is_char_ci_equal: Final = _comparison(operator.eq, char_foldcase)
is_char_ci_less: Final = _comparison(operator.lt, char_foldcase)
is_char_ci_greater: Final = _comparison(operator.gt, char_foldcase)
is_char_ci_at_most: Final = _comparison(operator.le, char_foldcase)
is_char_ci_at_least: Final = _comparison(operator.ge, char_foldcase)
is_string_equal: Final = _comparison(operator.eq, as_text)
is_string_less: Final = _comparison(operator.lt, as_text)
is_string_greater: Final = _comparison(operator.gt, as_text)
is_string_at_most: Final = _comparison(operator.le, as_text)
is_string_at_least: Final = _comparison(operator.ge, as_text)
is_string_ci_equal: Final = _comparison(operator.eq, _folded)
is_string_ci_less: Final = _comparison(operator.lt, _folded)
is_string_ci_greater: Final = _comparison(operator.gt, _folded)
is_string_ci_at_most: Final = _comparison(operator.le, _folded)
is_string_ci_at_least: Final = _comparison(operator.ge, _folded)


def is_string(value: Value) -> bool:
    return type(value) is String


def make_string(count: Value, fill: Value = " ") -> String:
    return String(as_char(fill) * as_index(count))


def string(*characters: Value) -> String:
    return characters_to_string(characters)


def string_length(text: Value) -> int:
    return len(as_string(text).characters)


def string_ref(text: Value, index: Value) -> str:
    return as_string(text).characters[as_index(index)]


def string_set(text: Value, index: Value, char: Value) -> None:
    as_string(text).changeable()[as_index(index)] = as_char(char)


def piece(text: Value, start: Value, end: Value) -> str:
    characters = as_string(text).characters
    part = characters[span(len(characters), start, end)]
    return part if isinstance(part, str) else "".join(part)


def between(text: str, start: int, end: int) -> str:
    return (
        text[start:end]
        if start <= end <= len(text)
        else text[span(len(text), start, end)]
    )


def string_copy(text: Value, start: Value = 0, end: Value = None) -> String:
    return String(piece(text, start, end))


def substring(text: Value, start: Value, end: Value = None) -> String:
    return String(piece(text, start, end))


def string_append(*texts: Value) -> String:
    return String("".join(map(as_text, texts)))


def string_to_list(text: Value, start: Value = 0, end: Value = None) -> Pair | Nil:
    return to_list(piece(text, start, end))


def list_to_string(characters: Value) -> String:
    return characters_to_string(elements(characters))


def string_to_vector(text: Value, start: Value = 0, end: Value = None) -> Vector:
    return list(piece(text, start, end))


def vector_to_string(vector: Value, start: Value = 0, end: Value = None) -> String:
    items = as_vector(vector)
    return characters_to_string(items[span(len(items), start, end)])


def string_copy_in_place(
    target: Value, at: Value, source: Value, start: Value = 0, end: Value = None
) -> None:
    part, characters = piece(source, start, end), as_string(target).changeable()
    characters[span(len(characters), at, as_index(at) + len(part))] = part


def string_fill(text: Value, char: Value, start: Value = 0, end: Value = None) -> None:
    characters = as_string(text).changeable()
    part = span(len(characters), start, end)
    characters[part] = as_char(char) * (part.stop - part.start)


def string_upcase(text: Value) -> String:
    return String(as_text(text).upper())


def string_downcase(text: Value) -> String:
    return String(as_text(text).lower())


def string_foldcase(text: Value) -> String:
    return String(_folded(text))


def _rows(*texts: Value) -> list[Row]:
    return list(zip(*map(as_text, texts), strict=False))


def string_map(function: Value, first: Value, *more: Value) -> Value:
    return collect(function, _rows(first, *more), characters_to_string)


def string_for_each(function: Value, first: Value, *more: Value) -> None:
    collect(function, _rows(first, *more), discard)
