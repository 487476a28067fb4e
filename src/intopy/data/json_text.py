"""Python's values as JSON, and back, with no silent change."""

from __future__ import annotations

import json
import re
from math import isfinite
from typing import Final

from intopy.data.errors import Unrepresentable, format_key, reject_if_empty
from intopy.runtime.integers import MAX_INTEGER, MIN_INTEGER
from intopy.runtime.lua.core.values import exact_integer
from intopy.runtime.typed_lua.public_errors import LuaDataError

_NOT_ZERO: Final = re.compile(r"[-0.]*[1-9]")
_SURROGATE: Final = re.compile("[\ud800-\udfff]")
_SCALAR_KEY: Final = re.compile(
    r"true|false|-?(0|[1-9][0-9]{0,18})(\.[0-9]+)?(e[-+][0-9]+)?"
)


def to_json(value: object, name: str) -> str:
    """The value must come from `loads`, with strings decoded."""
    try:
        _check(value)
    except Unrepresentable as error:
        raise error.public(name) from None
    return json.dumps(value, ensure_ascii=False, indent=2) + "\n"


def _check(value: object) -> None:
    if isinstance(value, float) and not isfinite(value):
        raise Unrepresentable(
            f"JSON has no {value}; change it, or read the file with intopy.lua.load"
        )
    if not isinstance(value, dict | list):
        return
    is_dict = isinstance(value, dict)
    for key, item in value.items() if isinstance(value, dict) else enumerate(value, 1):
        if is_dict and not isinstance(key, str) and (text := json.dumps(key)) in value:
            raise Unrepresentable(
                f"[{format_key(key)}] and [{format_key(text)}] would be one key in"
                " JSON; change one, or read the file with intopy.lua.load"
            )
        try:
            _check(key)
            _check(item)
        except Unrepresentable as error:
            raise error.under(key) from None


def from_json(content: bytes, name: str, keys: str | None) -> object:
    """`keys` says whether one such as "5" is among Lua's "numbers" or "strings"."""
    reject_if_empty(content, name)
    try:
        value = json.loads(
            content,
            object_pairs_hook=tuple,
            parse_float=_float,
            parse_constant=_constant,
        )
        return _converted(value, keys)
    except json.JSONDecodeError as error:
        message = f"{name}:{error.lineno}:{error.colno}: not JSON: {error.msg}"
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        message = f"{name}:{line}: JSON must be UTF-8, which this is not; convert it"
    except RecursionError:
        message = f"{name}: the values are nested too deeply for Lua; flatten them"
    except ValueError:
        message = f"{name}: an integer needs more than Lua's 64 bits; make it a string"
    except Unrepresentable as error:
        raise error.public(name) from None
    raise LuaDataError(message)


def _float(text: str) -> float | Unrepresentable:
    """Returns an error rather than raise it, so that `_converted` can add the keys."""
    number = float(text)
    if isfinite(number) and (number or not _NOT_ZERO.match(text)):
        return number
    return Unrepresentable(
        f"{text:.40} is beyond Lua's floats, and would become {number}; make it"
        " a string"
    )


def _constant(text: str) -> Unrepresentable:
    return Unrepresentable(f"JSON has no {text}; make it a string or a number")


def _converted(value: object, keys: str | None) -> object:
    """An object comes as a tuple of pairs."""
    if isinstance(value, Unrepresentable):
        raise value
    if isinstance(value, str) and (half := _SURROGATE.search(value)):
        raise Unrepresentable(
            f"{half[0]!a} is half of a surrogate pair, and no character; remove it"
        )
    if not isinstance(value, list | tuple):
        return value
    made: dict[object, object] = {}
    for label, item in value if isinstance(value, tuple) else enumerate(value, 1):
        try:
            key = _key(label, keys) if isinstance(label, str) else label
            converted = _converted(item, keys)
        except Unrepresentable as error:
            raise error.under(label) from None
        if key in made:
            raise Unrepresentable(f"an object has {format_key(key)} twice; remove one")
        made[key] = converted
    return made if isinstance(value, tuple) else list(made.values())


def _key(text: str, keys: str | None) -> object:
    """JSON's keys are all strings, so one that `to_json` wrote may have been either."""
    if keys == "strings" or not _SCALAR_KEY.fullmatch(text):
        return _converted(text, keys)
    key = json.loads(text)
    is_whole_float = isinstance(key, float) and exact_integer(key) is not None
    is_too_large = isinstance(key, int) and not MIN_INTEGER <= key <= MAX_INTEGER
    if json.dumps(key) != text or is_whole_float or is_too_large:
        return text
    if keys is None:
        raise Unrepresentable(
            f"in Lua this key may be [{text}] or [{format_key(text)}]; choose with"
            " --keys numbers or --keys strings"
        )
    return key
