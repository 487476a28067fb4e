"""What becomes of a generated file that no longer matches its source map."""

from __future__ import annotations

from types import CodeType

from intopy.runtime.lua.core.stack import INLINE_MODULE
from intopy.runtime.source_map import GeneratedText


def why_stale(code: CodeType, text: str, source: str) -> str:
    """Why a module can't run, if it is an `-O` file with no usable declarations.

    Without them a metamethod could run twice.
    """
    if INLINE_MODULE not in code.co_names or GeneratedText(text).has_declarations():
        return ""
    if not text:
        return f"an optimised module needs its .py file; transpile {source} again"
    return f"edited, or optimised for another intopy; transpile {source} again"


def checked_if_edited(code: CodeType, text: str) -> CodeType:
    """A module's code, with checks on its values if it is readable and was edited."""
    path = code.co_filename
    if not (text and path.endswith(".py")) or INLINE_MODULE in code.co_names:
        return code
    if not GeneratedText(text).is_edited():
        return code
    from intopy.runtime.lua.loader.edited_code import compile_with_checks

    return compile_with_checks(text.removeprefix("\ufeff").replace("\r\n", "\n"), path)
