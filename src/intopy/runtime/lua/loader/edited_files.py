"""Telling whether a generated file needs the checks of `edited_code`."""

from __future__ import annotations

from types import CodeType

from intopy.runtime.source_map import GeneratedText


def checked_if_edited(code: CodeType) -> CodeType:
    """A module's code with checks, if its file has been edited; or else as it is."""
    path = code.co_filename
    # An `-O` file is a build product, and holds other values than Lua's.
    if not path.endswith(".py") or "intopy.runtime.lua.inline" in code.co_names:
        return code
    try:
        with open(path, encoding="utf-8-sig") as file:
            text = file.read()
    except (OSError, UnicodeError):
        return code
    if not GeneratedText(text).is_edited():
        return code
    from intopy.runtime.lua.loader.edited_code import compile_with_checks

    return compile_with_checks(text, path)
