"""Reads the tags of one doc comment. Nothing here fails: the unclear is unknown."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Final

from intopy.languages.lua.annotations import terms
from intopy.languages.lua.annotations.notation import KNOWN_NAMES, read_type
from intopy.languages.lua.annotations.records import Class, Doc, Entry
from intopy.languages.lua.annotations.terms import UNKNOWN, Term
from intopy.syntax.source import LINE_BREAK

_TAG: Final = re.compile(r"(-*)(\s*)@([A-Za-z_]+)(?:\[([^\]]*)\])?(?![^\s(])\s*(.*)")
_CHOICE: Final = re.compile(r"-\s*\|[>+]?\s*(.*)")
_RULER: Final = re.compile(r"^-+(?: |$)|^-{1,2}(?=[^-])|^ ")
_NAME: Final = re.compile(r"(\.\.\.|[\w.]+)(\??)(?:\[(opt[^\]]*)\])?:?\s*")
_FIELD: Final = re.compile(
    r"(?:(?:public|private|protected|package)\s+(?=\S+\s+\S))?"
    r"(\[(?:[^\[\]]|\[\])*\]|[\w.-]+)(\??):?\s*"
)
_DECLARED: Final = re.compile(r"(?:\(([\w, ]*)\)\s*)?([\w.*-]+)(?:<([^>]*)>)?\s*")
_RESULT_NAME: Final = re.compile(r"\s*(\.\.\.|[A-Za-z_]\w*)(\??)\s*(?=$|[,#])")
_COMMA: Final = re.compile(r"\s*,\s*")
_WORD: Final = re.compile(r"\w+")
_LDOC_SHORTHANDS: Final = frozenset(
    {"string", "int", "number", "bool", "tab", "func", "array", "thread"}
)


@dataclass(slots=True)
class _Tag:
    name: str
    modifiers: str
    text: str
    # LuaLS reads only tags after three dashes. With a space between, LDoc does too.
    is_luals: bool
    may_be_prose: bool
    start: int
    end: int
    more: list[str] = field(default_factory=list)
    # The `---|` lines below it.
    choices: list[str] = field(default_factory=list)


def read_doc(comments: Iterable[tuple[str, int, int]]) -> Doc:
    """Takes each comment's text, without its first two dashes, and its span."""
    summary: list[str] = []
    tags: list[_Tag] = []
    for text, start, end in comments:
        for line in LINE_BREAK.split(text):
            if found := _TAG.match(line):
                dashes, space, name, modifiers, rest = found.groups("")
                style = dashes == "-", bool(space)
                tags.append(_Tag(name, modifiers, rest.rstrip(), *style, start, end))
                continue
            if tags and (found := _CHOICE.match(line)):
                tags[-1].choices.append(found[1])
            (tags[-1].more if tags else summary).append(_RULER.sub("", line).rstrip())
    reader = _DocReader(Doc("\n".join(summary).strip("\n")))
    for tag in tags:
        if tag.name == "generic":
            reader.generics(tag)
    for tag in tags:
        reader.read(tag)
    return reader.doc


class _DocReader:
    def __init__(self, doc: Doc) -> None:
        self.doc = doc
        self.generic_names: set[str] = set()

    def read(self, tag: _Tag) -> None:
        doc = self.doc
        if tag.name in ("param", "tparam", "vararg") or tag.name in _LDOC_SHORTHANDS:
            doc.parameters.append(self.parameter(tag))
        elif tag.name in ("return", "treturn"):
            doc.results += self.results(tag)
        elif tag.name in ("field", "tfield"):
            doc.fields.append(self.member(tag))
        else:
            doc.notes.append((tag.name, "\n".join([tag.text, *tag.more]).strip("\n")))
            if tag.is_luals:
                self.declaration(tag)

    def typed(self, tag: _Tag, text: str, name: str = "") -> tuple[Entry, str]:
        """An entry for the type that starts the text, and the rest of the text."""
        is_ldoc = tag.name in ("tparam", "treturn", "tfield")
        term: Term = UNKNOWN
        end = 0
        if is_ldoc or tag.is_luals:
            term, end = read_type(text, self.generic_names, is_ldoc=is_ldoc)
        if is_ldoc and not end:
            end = len(text.split(" ", 1)[0])
        elif not is_ldoc and tag.may_be_prose and _is_prose(text[:end], text[end:]):
            term, end = UNKNOWN, 0
        if tag.choices:
            choices = [read_type(each, self.generic_names)[0] for each in tag.choices]
            term = terms.union([term, *choices] if end else choices)
        entry = Entry(name, term, text[:end].strip(), "", tag.start, tag.end)
        entry.is_luals = not is_ldoc
        return entry, text[end:]

    def parameter(self, tag: _Tag) -> Entry:
        if tag.name == "vararg":
            return _finish(tag, *self.typed(tag, tag.text, "..."))
        entry, rest = Entry(start=tag.start, end=tag.end), tag.text
        if tag.name in _LDOC_SHORTHANDS:
            entry.term, entry.written = KNOWN_NAMES[tag.name], tag.name
        elif tag.name in ("tparam", "tfield"):
            entry, rest = self.typed(tag, rest)
        found = _NAME.match(rest := rest.lstrip())
        if found is None:
            return _finish(tag, entry, rest)
        rest = rest[found.end() :]
        if tag.name == "param":
            entry, rest = self.typed(tag, rest)
        entry.name = found[1]
        return _finish(tag, entry, rest, found[3] or found[2] and "optional")

    def results(self, tag: _Tag) -> Iterator[Entry]:
        rest = tag.text
        while True:
            entry, rest = self.typed(tag, rest)
            modifier = ""
            if entry.written and tag.name == "return":
                if found := _RESULT_NAME.match(rest):
                    entry.name, rest = found[1], rest[found.end() :]
                    modifier = found[2] and "optional"
                elif rest.lstrip().startswith("..."):
                    entry.name, rest = "...", rest.lstrip()[3:]
                if comma := _COMMA.match(rest):
                    yield _modify(entry, modifier)
                    rest = rest[comma.end() :]
                    continue
            yield _finish(tag, entry, rest, modifier)
            return

    def member(self, tag: _Tag) -> Entry:
        if tag.name == "tfield":
            return self.parameter(tag)
        found = _FIELD.match(tag.text)
        if found is None:
            return _finish(tag, Entry(start=tag.start, end=tag.end), tag.text)
        entry, rest = self.typed(tag, tag.text[found.end() :], found[1])
        entry.written = f"{tag.text[: found.start(1)]}{entry.written}".strip()
        _finish(tag, entry, rest, found[2] and "optional")
        if self.doc.classes:
            owner = self.doc.classes[-1]
            key: Term = terms.Constant(entry.name)
            if entry.name.startswith("["):
                key = read_type(entry.name[1:-1], self.generic_names)[0]
            if isinstance(key, terms.Constant) and isinstance(key.value, str):
                owner.fields[key.value] = entry
            else:
                owner.indexers.append((key, entry.term))
        return entry

    def generics(self, tag: _Tag) -> None:
        rest = tag.text
        while found := _WORD.match(rest):
            self.generic_names.add(found[0])
            bound: Term = UNKNOWN
            rest = rest[found.end() :].lstrip()
            if rest.startswith(":"):
                bound, end = read_type(rest[1:], self.generic_names)
                rest = rest[1 + end :]
            self.doc.generics[found[0]] = bound
            comma = _COMMA.match(rest)
            rest = rest[comma.end() :] if comma else ""

    def declaration(self, tag: _Tag) -> None:
        doc = self.doc
        if tag.name == "type":
            doc.types = list(self.listed(tag, tag.text))
        elif tag.name == "overload":
            doc.overloads.append(read_type(tag.text, self.generic_names)[0])
        elif tag.name in ("class", "alias", "enum") and (
            found := _DECLARED.match(tag.text)
        ):
            name, rest = found[2], tag.text[found.end() :]
            self.generic_names.update(_WORD.findall(found[3] or ""))
            if tag.name == "enum":
                doc.enumeration = name, found[1] == "key"
            elif tag.name == "alias":
                doc.aliases.append(_finish(tag, *self.typed(tag, rest, name)))
            else:
                parents = self.listed(tag, rest[1:]) if rest.startswith(":") else ()
                declared = Class(name, tuple(parent.term for parent in parents))
                declared.description = doc.summary
                doc.classes.append(declared)

    def listed(self, tag: _Tag, text: str) -> Iterator[Entry]:
        entry, text = self.typed(tag, text)
        while entry.written and (comma := _COMMA.match(text)):
            yield entry
            entry, text = self.typed(tag, text[comma.end() :])
        yield _finish(tag, entry, text)


def _is_prose(written: str, rest: str) -> bool:
    """Whether a would-be type only starts a sentence, as in "the name" or "nil if"."""
    if not written.isalpha() or not rest.strip() or rest.lstrip()[0] in "#@-":
        return False
    if written in ("true", "false", "nil", "any", "array"):
        return True
    is_word = written.islower() or written in ("A", "An", "The", "If", "True")
    return is_word and written not in KNOWN_NAMES


def _modify(entry: Entry, modifiers: str) -> Entry:
    if "opt" in modifiers:
        entry.term = terms.optional(entry.term)
    elif modifiers.isascii() and modifiers.isdigit() and len(modifiers) < 4:
        entry.group = int(modifiers)
    entry.written = ", ".join(filter(None, (entry.written, modifiers)))
    return entry


def _finish(tag: _Tag, entry: Entry, rest: str, modifiers: str = "") -> Entry:
    first = rest.strip().removeprefix("#").removeprefix("--").lstrip()
    entry.description = "\n".join([first, *tag.more]).strip("\n")
    return _modify(_modify(entry, modifiers), tag.modifiers)
