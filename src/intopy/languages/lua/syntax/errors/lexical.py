"""Faults within one token, and files that aren't Lua text at all."""

import re
from dataclasses import replace
from typing import Final

from intopy.languages.lua.syntax.dialects import version_of
from intopy.languages.lua.syntax.errors.reference import near, near_end, near_text
from intopy.languages.lua.syntax.strings import (
    BadEscape,
    long_opening,
    nested_opening,
    unescape,
)
from intopy.languages.lua.syntax.tokens import TokenKind
from intopy.runtime.lua.core.wording import worded
from intopy.syntax.diagnostics import Diagnostic, Label, quote
from intopy.syntax.source import Source
from intopy.syntax.tokens import Token, TokenTable

_ESCAPE_HINTS: Final = {
    "x": "'\\x' takes exactly two hexadecimal digits, as in '\\x0A'",
    "u": "write a code point as '\\u{20AC}', up to 7FFFFFFF",
    **dict.fromkeys("0123456789", "a decimal escape is one byte, from 0 to 255"),
}
_BACKSLASH_HINT: Final = "write '\\\\' for a backslash; patterns escape with '%'"
_STRAY_HINTS: Final = {
    "!": "use 'not' to negate a condition",
    "?": "for a choice of values, write 'condition and first or second'",
    "\\": "a statement continues on the next line without a backslash",
    "\xa0": "this is a no-break space; replace it with a plain one",
    "\ufeff": "a byte order mark is skipped only at the start of a file",
    **dict.fromkeys("`‘’“”", "put a string between plain quotes: \" or '"),
}


def explain_token(source: Source, token: Token[TokenKind]) -> Diagnostic:
    """The fault in a "malformed" or "stray" token."""
    if token.kind == "stray":
        return _stray(source, token)
    text, version = token.text, version_of(source)
    if version.refuses_nested_brackets and (inner := nested_opening(text)) >= 0:
        return Diagnostic(
            "nested-long-bracket",
            f"{version.title} allows no '[[' inside '[[ ]]'",
            (Label(token.start + inner, token.start + inner + 2),),
            "use '[=[' and ']=]' for the outer pair",
            reference_message="nesting of [[...]] is deprecated near '['",
            reference_line=source.line_of(token.start + inner),
        )
    if text[0] in "\"'":
        return _short_string(source, token)
    if opening := long_opening(text.removeprefix("--")):
        what = "comment" if text[0] == "-" else "string"
        return Diagnostic(
            f"unfinished-{what}",
            f"unfinished long {what}",
            (Label(token.start, token.start + text.index("[") + len(opening)),),
            f"close it with {quote(source, opening.replace('[', ']'))}",
            reference_message=worded(
                version, "unfinished long {} (starting at line {})", what, token.line
            )
            + near_end(version),
            reference_line=source.line_of(token.end),
        )
    if text[0] == "[":
        code, title = "invalid-long-bracket", "invalid long string delimiter"
        hint = "a long string opens with '[[', '[=[', '[==[' and so on"
    else:
        code, title = "malformed-number", "malformed number"
        hint = "put a space between a number and '..'" if ".." in text else ""
        if re.search("(?i)[0-9a-f](u?ll|i)$", text):
            hint = (
                "LuaJIT's 64-bit and complex numbers need its ffi, which intopy lacks"
            )
    return Diagnostic(
        code,
        f"{title} {quote(source, text)}",
        (Label(token.start, token.end),),
        hint,
        reference_message=title + near_text(text),
        reference_line=token.line,
    )


def _short_string(source: Source, token: Token[TokenKind]) -> Diagnostic:
    version = version_of(source)
    try:
        value = unescape(token.text, version)
    except BadEscape as fault:
        start, end = token.start + fault.start, token.start + fault.end
        escape = source.text[start:end]
        read = unescape(token.text[: fault.start], version)
        # Some versions quote only what was read, or only the escape.
        template = re.sub("[{}]", r"\g<0>\g<0>", fault.message) + " near '{0}{1}'"
        message = worded(version, template, read, escape, escape[:4])
        return Diagnostic(
            "invalid-escape",
            f"{fault.message} in a string",
            (Label(start, min(end, token.end)),),
            _ESCAPE_HINTS.get(escape[1], _BACKSLASH_HINT),
            reference_message=re.sub("(?s)\0.*", "'", message),
            reference_line=source.line_of(start),
        )
    is_last = token.end == len(source.text)
    return Diagnostic(
        "unfinished-string",
        "unfinished string",
        (Label(token.start, token.end),),
        f"close it with {token.text[0]} on this line, or use [[ ]] for several lines",
        reference_message="unfinished string"
        + (near_end(version) if is_last else near_text(value)),
        reference_line=source.line_of(token.end),
    )


def _stray(source: Source, token: Token[TokenKind]) -> Diagnostic:
    character = source.decode(source.text[token.start : token.start + 4])[0]
    is_sequence = source.is_bytes and character != "\ufffd"
    length = len(character.encode()) if is_sequence else 1
    hint = "" if character.isascii() else "only strings and comments may hold non-ASCII"
    return Diagnostic(
        "unexpected-character",
        f"unexpected character '{character}'",
        (Label(token.start, token.start + length),),
        _STRAY_HINTS.get(character, hint),
        reference_message="unexpected symbol" + near(token, version_of(source)),
        reference_line=token.line,
    )


def not_text(table: TokenTable[TokenKind], first: Diagnostic) -> Diagnostic | None:
    """One diagnostic to stand for all, if a refused source isn't text to begin with."""
    head = table.source.text[:8]
    has_mark = head.startswith(("\xff\xfe", "\xfe\xff"))
    if has_mark or {head[::2].count("\0"), head[1::2].count("\0")} == {0, 4}:
        code, title = "utf-16", "this file is encoded as UTF-16"
        hint = "save it as UTF-8"
    elif head.startswith("\x1bLua"):
        code, title = "precompiled", "this file is precompiled Lua bytecode"
        hint = "use the source that it was compiled from"
    elif "\0" in table.texts:
        code, title = "binary-file", "this is a binary file, not Lua source"
        line = table.source.line_of(table.starts[table.texts.index("\0")])
        hint = f"line {line} holds a zero byte outside any string or comment"
    else:
        return None
    return replace(first, code=code, title=title, labels=(), hint=hint)
