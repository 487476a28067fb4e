"""A project's defaults, from `[tool.intopy]` in the nearest pyproject.toml."""

from __future__ import annotations

import os
from collections.abc import Callable
from typing import Final, TypedDict, cast

from intopy.host.errors import Failure, cannot
from intopy.host.files import short_path
from intopy.host.project_file import find_project_file, may_set
from intopy.languages.registry import LUA_VERSIONS


class Settings(TypedDict, total=False):
    source: str
    output: str
    golden: str
    optimise: bool
    library: bool
    jobs: int
    timeout: int
    globals: list[str]
    lua: str


_Rule = tuple[str, Callable[[object], bool]]
_PATH: Final[_Rule] = (
    "a path",
    lambda it: type(it) is str and it != "" and "\0" not in it,
)
_FLAG: Final[_Rule] = "true or false", lambda it: type(it) is bool
_COUNT: Final[_Rule] = (
    "a whole number from 1",
    lambda it: type(it) is int and 0 < it < 1_000_000,
)
_NAMES: Final[_Rule] = (
    "a list of names",
    lambda it: type(it) is list and all(type(name) is str for name in it),
)
_VERSION: Final[_Rule] = (
    "one of " + ", ".join(f'"{name}"' for name in LUA_VERSIONS),
    lambda it: it in LUA_VERSIONS,
)
_RULES: Final = {
    "source": _PATH,
    "output": _PATH,
    "golden": _PATH,
    "optimise": _FLAG,
    "library": _FLAG,
    "jobs": _COUNT,
    "timeout": _COUNT,
    "globals": _NAMES,
    "lua": _VERSION,
}


def configured_lua(folder: str = os.curdir) -> str | None:
    """The project's version of Lua, if it names one. Raises `Failure`."""
    return find_settings(folder).get("lua") if may_set("lua", folder) else None


def find_settings(folder: str = os.curdir) -> Settings:
    """Its paths come relative to the current folder. Raises `Failure`."""
    path = find_project_file(folder)
    if path is None:
        return {}
    folder = os.path.dirname(path)
    table = _read(path)
    for key, value in table.items():
        if key not in _RULES:
            known = ", ".join(_RULES)
            raise Failure(f"{path}: [tool.intopy] has no key {key!r}; it has {known}")
        wanted, is_valid = _RULES[key]
        if not is_valid(value):
            raise Failure(f"{path}: [tool.intopy] {key} must be {wanted}")
        if _RULES[key] is _PATH:
            table[key] = short_path(os.path.join(folder, str(value)))
    return cast(Settings, table)


def _read(path: str) -> dict[str, object]:
    try:
        with open(path, "rb") as file:
            data = file.read()
    except OSError as error:
        raise cannot("read", path, error) from None
    # Another project's file is none of our business, even if it is broken.
    if b"intopy" not in data:
        for encoding in ("UTF-16", "UTF-32"):
            # Without its trailing zeros, this matches either byte order.
            if "intopy".encode(f"{encoding}-LE").rstrip(b"\0") in data:
                raise Failure(f"{path} is in {encoding}, but TOML must be in UTF-8")
        return {}
    import tomllib

    try:
        table = tomllib.loads(data.decode("utf-8-sig"))
    except ValueError as error:
        raise Failure(f"{path}: {error}") from None
    for name in ("tool", "intopy"):
        table = table.get(name, {})
        if not isinstance(table, dict):
            raise Failure(f"{path}: [tool.intopy] must be a table")
    return table
