"""Scheme's names in Python's style."""

import re
import unicodedata
from typing import Final

from intopy.emit.names import legal


def words(text: str) -> list[str]:
    return text.split()


# Python's own, which generated code or the runtime relies on.
RESERVED: Final = frozenset(
    words(
        "abs annotations bool bytearray callable chr complex eval exit filter float int"
        " isinstance len list map max min next ord range round str type zip"
    )
)
_WORDS: Final = {
    "->": "to",
    "<=": "at_most",
    ">=": "at_least",
    "<": "less",
    ">": "greater",
    "=": "equal",
    "+": "plus",
    "*": "star",
    "/": "with",
    "&": "and",
}
_SIGN: Final = re.compile("|".join(map(re.escape, _WORDS)))


def python_name(name: str) -> str:
    """`list->tree` gives `list_to_tree`, and `empty?` gives `is_empty`."""
    if len(name) > 2 and name[0] + name[-1] in ("**", "<>", "++"):
        name = name[1:-1]
    if name.endswith("?") and not name.startswith(("is-", "has-")):
        name = f"is-{name}"
    name = _SIGN.sub(lambda sign: f"-{_WORDS[sign[0]]}-", name)
    # Python would fold such letters itself, and so merge two names.
    letters = unicodedata.normalize("NFKC", name)
    kept = "".join(each if f"a{each}".isidentifier() else "_" for each in letters)
    name = re.sub("_+", "_", kept).strip("_") or ("_" if name == "_" else "unnamed")
    if not name.isidentifier():
        name = f"_{name}"
    return f"{name}_" if name in RESERVED else legal(name)


def class_name(name: str) -> str:
    pieces = python_name(name).split("_")
    joined = "".join(word[:1].upper() + word[1:] for word in pieces)
    return legal(joined if joined.isidentifier() else f"Record{joined}")
