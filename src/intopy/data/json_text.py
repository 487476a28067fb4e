"""Python's values as JSON, and back, with no silent change."""

from __future__ import annotations

import json
from math import isfinite

from intopy.data.faults import Unrepresentable, spelled
from intopy.runtime.lua.public_errors import LuaDataError


def to_json(value: object, name: str) -> str:
    """Of a value that `loads` gave, with an encoding."""
    try:
        _check(value)
    except Unrepresentable as fault:
        raise fault.public(name) from None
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
                f"[{spelled(key)}] and [{spelled(text)}] would be one key in JSON;"
                " change one, or read the file with intopy.lua.load"
            )
        try:
            _check(item)
        except Unrepresentable as fault:
            raise fault.under(key) from None


def from_json(content: bytes, name: str) -> object:
    try:
        return json.loads(content, object_pairs_hook=_object)
    except json.JSONDecodeError as error:
        message = f"{name}:{error.lineno}:{error.colno}: not JSON: {error.msg}"
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        message = f"{name}:{line}: JSON must be UTF-8, which this is not; convert it"
    except RecursionError:
        message = f"{name}: the values are nested too deeply for Lua; flatten them"
    except ValueError:
        message = f"{name}: an integer needs more than Lua's 64 bits; make it a string"
    except Unrepresentable as fault:
        message = f"{name}: {fault.problem}"
    raise LuaDataError(message)


def _object(pairs: list[tuple[str, object]]) -> dict[str, object]:
    made: dict[str, object] = {}
    for key, value in pairs:
        if key in made:
            raise Unrepresentable(f"an object has {spelled(key)} twice; remove one")
        made[key] = value
    return made
