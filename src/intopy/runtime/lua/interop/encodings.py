"""Which encodings the text in Lua's strings may have."""

from codecs import lookup
from typing import Final

_ASCII: Final = bytes(range(128))


def check_encoding(encoding: str) -> None:
    """Raises unless it extends ASCII, since ASCII strings are never converted."""
    text = _ASCII.decode()
    try:
        is_extension = (
            text.encode(encoding) == _ASCII and _ASCII.decode(encoding) == text
        )
    except UnicodeError:
        is_extension = False
    if not is_extension:
        is_marked = lookup(encoding).name == "utf-8-sig"
        advice = "; use utf-8, as a file's byte order mark is skipped" * is_marked
        raise ValueError(
            f"Lua's strings need an extension of ASCII, not {encoding}{advice}"
        )
