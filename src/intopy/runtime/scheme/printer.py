"""From data to text. There is no recursion, so any depth works."""

from __future__ import annotations

from typing import Final, Literal, TypeAlias

from intopy.runtime.scheme.characters import CHARACTER_NAMES, ESCAPES
from intopy.runtime.scheme.datatypes import (
    EOF,
    NIL,
    ErrorObject,
    Pair,
    String,
    Symbol,
    Value,
    Values,
    type_name,
    unchain,
)
from intopy.runtime.scheme.number_text import format_number, parse_number
from intopy.runtime.scheme.tower import ExactComplex, Ratio

# Which pairs and vectors get a datum label.
Labelling: TypeAlias = Literal["none", "cycles", "shared"]

_LONGEST_IRRITANT: Final = 400
_SPECIAL: Final = frozenset("()[]\";'`,|\\ ")


class _Text:
    """Punctuation, on the same stack as the values to be written."""

    def __init__(self, text: str) -> None:
        self.text = text


_CLOSE, _SPACE, _DOT = _Text(")"), _Text(" "), _Text(" . ")


def to_text(value: Value, quoting: bool = True, labelling: Labelling = "cycles") -> str:
    if type(value) is not Pair and type(value) is not list:
        return _atom(value, quoting)
    repeated = set() if labelling == "none" else _repeated(value, labelling)
    labels: dict[int, int] = {}
    pieces: list[str] = []
    pending: list[Value | _Text] = [value]
    while pending:
        item = pending.pop()
        if isinstance(item, _Text):
            pieces.append(item.text)
        elif type(item) is not Pair and type(item) is not list:
            pieces.append(_atom(item, quoting))
        elif id(item) in labels:
            pieces.append(f"#{labels[id(item)]}#")
        else:
            if id(item) in repeated:
                pieces.append(f"#{labels.setdefault(id(item), len(labels))}=")
            pieces.append("(" if type(item) is Pair else "#(")
            pending.append(_CLOSE)
            pending += reversed(_contents(item, repeated))
    return "".join(pieces)


def _contents(item: Value, repeated: set[int]) -> list[Value | _Text]:
    contents: list[Value | _Text] = []
    if type(item) is list:
        return [part for each in item for part in (_SPACE, each)][1:]
    while type(item) is Pair and not (contents and id(item) in repeated):
        contents += (_SPACE, item.car)
        item = item.cdr
    if item is not NIL:
        contents += (_DOT, item)
    return contents[1:]


def _repeated(root: Value, labelling: Labelling) -> set[int]:
    repeated: set[int] = set()
    # Whether each is still being visited.
    is_open: dict[int, bool] = {}
    pending: list[tuple[Value, bool]] = [(root, True)]
    while pending:
        value, is_entering = pending.pop()
        if not is_entering:
            is_open[id(value)] = False
        elif id(value) in is_open:
            if is_open[id(value)] or labelling == "shared":
                repeated.add(id(value))
        elif type(value) is Pair or (type(value) is list and value):
            is_open[id(value)] = True
            pending.append((value, False))
            children = (value.cdr, value.car) if type(value) is Pair else value[::-1]
            pending += [(each, True) for each in children if type(each) in (Pair, list)]
    return repeated


def _atom(value: Value, quoting: bool) -> str:
    if type(value) is String:
        return _quoted(value.text, '"') if quoting else value.text
    if isinstance(value, bool):
        return "#t" if value else "#f"
    if isinstance(value, int | float | Ratio | complex | ExactComplex):
        return format_number(value)
    if isinstance(value, Symbol):
        is_plain = not quoting or _reads_as_symbol(value.name)
        return value.name if is_plain else _quoted(value.name, "|")
    if isinstance(value, str):
        return _character(value) if quoting else value
    if isinstance(value, bytearray):
        return f"#u8({' '.join(map(str, value))})"
    if isinstance(value, Values):
        return " ".join(to_text(item, quoting) for item in value.items)
    if value is NIL or value is None or value is EOF:
        return "()" if value is NIL else "#<eof>" if value else "#<unspecified>"
    if isinstance(value, type):
        return f"#<record-type {type_name(value)}>"
    if callable(value):
        return "#<procedure>"
    return f"#<{type_name(type(value))}>"


def _reads_as_symbol(name: str) -> bool:
    if not name.isprintable() or not _SPECIAL.isdisjoint(name) or name in ("", "."):
        return False
    if name[0] in "+-.":
        looks_special = name[1:6].lower() in ("nan.0", "inf.0")
        return not looks_special and parse_number(name) is None
    return name[0] not in "#0123456789"


def _character(char: str) -> str:
    for name, named in CHARACTER_NAMES.items():
        if named == char:
            return f"#\\{name}"
    return f"#\\{char}" if char.isprintable() else f"#\\x{ord(char):x}"


def _quoted(text: str, quote: str) -> str:
    text = text.replace("\\", "\\\\").replace(quote, "\\" + quote)
    if not text.isprintable():
        letters = {char: letter for letter, char in ESCAPES.items()}
        text = "".join(
            char if char.isprintable() else "\\" + letters.get(char, f"x{ord(char):x};")
            for char in text
        )
    return quote + text + quote


def describe(payload: Value) -> str:
    """The message for a raised object that nothing handled."""
    if type(payload) is not ErrorObject:
        return f"uncaught exception: {_abbreviated(payload)}"
    irritants = map(_abbreviated, unchain(payload.irritants)[0])
    return " ".join([to_text(payload.message, quoting=False), *irritants])


def _abbreviated(value: Value) -> str:
    text = f"[{describe(value)}]" if type(value) is ErrorObject else to_text(value)
    return text if len(text) <= _LONGEST_IRRITANT else text[:_LONGEST_IRRITANT] + "..."
