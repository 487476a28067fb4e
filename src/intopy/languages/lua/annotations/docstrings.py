"""A doc comment as the text of a Python docstring."""

from __future__ import annotations

from collections.abc import Iterable
from textwrap import dedent, indent
from typing import Final

from intopy.languages.lua.annotations.records import Doc, Entry
from intopy.languages.lua.annotations.tags import read_doc

_INDENT: Final = "    "


def docstring_text(comments: Iterable[str]) -> str:
    """Takes each comment's text as characters, without its first two dashes."""
    return describe(read_doc((text, 0, 0) for text in comments))


def describe(doc: Doc) -> str:
    """The summary, then sections. Only the marks of the tags are left out."""
    parts = [_aligned(doc.summary)]
    for title, entries in (
        ("Args", doc.parameters),
        ("Returns", doc.results),
        ("Attributes", doc.fields),
    ):
        text = "\n".join(map(_entry, entries))
        if text and "\n" not in text:
            parts.append(f"{title}: {text}")
        elif entries:
            parts.append(f"{title}:\n{indent(text, _INDENT)}")
    notes = (_headed(tag.capitalize(), text) for tag, text in doc.notes)
    return "\n\n".join(filter(None, [*parts, "\n".join(notes)]))


def _aligned(text: str) -> str:
    first, _, rest = text.partition("\n")
    if first[:1].isspace() and not dedent(text)[:1].isspace():
        return dedent(text)
    return f"{first.lstrip()}\n{rest}".rstrip()


def _entry(entry: Entry) -> str:
    name, written = entry.name, entry.written
    head = f"{name} ({written})" if name and written else name or written
    return _headed(head, entry.description)


def _headed(head: str, text: str) -> str:
    first, _, rest = text.partition("\n")
    line = ": ".join(filter(None, (head, first.strip())))
    return f"{line}\n{indent(dedent(rest), _INDENT)}".rstrip()
