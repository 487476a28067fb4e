"""What doc comments say, and of what."""

from __future__ import annotations

from dataclasses import dataclass, field

from intopy.languages.lua.annotations.terms import UNKNOWN, Term
from intopy.languages.lua.syntax import nodes


@dataclass(slots=True, eq=False)
class Entry:
    """A parameter, result, field or variable. An optional one's term includes nil."""

    name: str = ""
    term: Term = UNKNOWN
    # The type as the author wrote it, with any modifiers; empty if there is none.
    written: str = ""
    description: str = ""
    # The span of the comment that has the tag.
    start: int = 0
    end: int = 0
    # LDoc numbers the alternative lists that a function may return.
    group: int = 1
    is_luals: bool = False


@dataclass(slots=True, eq=False)
class Class:
    name: str
    parents: tuple[Term, ...] = ()
    fields: dict[str, Entry] = field(default_factory=dict)
    # The keys and values of fields such as `[string]`.
    indexers: list[tuple[Term, Term]] = field(default_factory=list)
    description: str = ""


@dataclass(slots=True, eq=False)
class Doc:
    """One run of comments. Its text is in characters, not bytes."""

    summary: str = ""
    # In the comment's order. The vararg is named "...".
    parameters: list[Entry] = field(default_factory=list)
    # A last result named "..." may repeat.
    results: list[Entry] = field(default_factory=list)
    fields: list[Entry] = field(default_factory=list)
    # What `@type` says of each variable of a statement.
    types: list[Entry] = field(default_factory=list)
    # Each with its bound.
    generics: dict[str, Term] = field(default_factory=dict)
    overloads: list[Term] = field(default_factory=list)
    classes: list[Class] = field(default_factory=list)
    aliases: list[Entry] = field(default_factory=list)
    # The name that `@enum` gives, and whether the table's keys are meant.
    enumeration: tuple[str, bool] | None = None
    # The tag and text of all that isn't in `parameters`, `results` or `fields`.
    notes: list[tuple[str, str]] = field(default_factory=list)


@dataclass(slots=True, eq=False)
class Signature:
    """A doc comment, matched with the function that it stands above."""

    doc: Doc
    # Only those that the comment mentions.
    parameters: dict[nodes.Binding, Entry]
    vararg: Entry | None
    # By position, with LDoc's alternative lists merged; empty if none is stated.
    results: list[Entry]


@dataclass(slots=True, eq=False)
class Annotations:
    # Every function with a comment above it, typed or not.
    functions: dict[nodes.Function, Signature] = field(default_factory=dict)
    locals: dict[nodes.Binding, Entry] = field(default_factory=dict)
    # Items of table constructors, and the targets of assignments.
    fields: dict[nodes.Field | nodes.Index | nodes.Name, Entry] = field(
        default_factory=dict
    )
    classes: dict[str, Class] = field(default_factory=dict)
    # An enumeration is an alias for its values.
    aliases: dict[str, Entry] = field(default_factory=dict)
