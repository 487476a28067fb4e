"""Terms: what a body shows of its values, with no regard to what callers pass.

Values that meet share a term. One that the body only passes on may be a type variable.
"""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Literal, TypeAlias

from intopy.languages.lua.inferred.structures import Group
from intopy.languages.lua.ir import linked

# The parts of a "collection" are "key" and "item", and those of an "object" are its
# fields. A "function" has its parameters by position, and "results", which is a "row":
# a list of values, by position. So is an "iterator", for one step of a loop.
Form: TypeAlias = Literal["collection", "object", "function", "row", "iterator"]
Mark: TypeAlias = Literal[
    # It has one type for all callers, and so has all that it holds.
    "fixed",
    # Python's `is not None`, `==` or `hash` must treat it as Lua does.
    "tested",
    "compared",
    "hashed",
    # A collection is used as a list, or as a map.
    "listed",
    "keyed",
    # The body defines the function.
    "defined",
]


@dataclass(slots=True, eq=False)
class Term(Group):
    marks: set[Mark] = field(default_factory=set)
    form: Form | None = None
    parts: dict[str | int, Term] = field(default_factory=dict)
    variable: linked.Class | None = None
    # It is a variable, or holds one.
    is_open: bool = False

    def mark(self, mark: Mark) -> Term:
        for each in reached_from([self]) if mark == "fixed" else [self.find()]:
            each.marks.add(mark)
        return self

    def part(self, form: Form, name: str | int) -> Term:
        root = self.find()
        root.take_form(form)
        if name not in root.parts:
            root.parts[name] = fixed() if "fixed" in root.marks else Term()
        return root.parts[name].find()

    def take_form(self, form: Form | None) -> None:
        if form and self.form and form != self.form:
            self.mark("fixed")
        self.form = self.form or form

    def at(self, *path: str | int) -> Term:
        """A part of a finished term. One that the body never uses is fixed."""
        found = self.find()
        for name in path:
            found = (found.parts.get(name) or fixed()).find()
        return found


def fixed() -> Term:
    return Term({"fixed"})


def row_of(terms: Iterable[Term]) -> Term:
    return Term(form="row", parts=dict(enumerate(terms)))


def unify(first: Term, second: Term) -> Term:
    pending = [(first, second)]
    for one, other in pending:
        one, other = one.find(), other.find()
        if one is not other:
            other.merged_into = one
            one.marks |= other.marks
            one.take_form(other.form)
            pending += (
                (one.parts.setdefault(name, part), part)
                for name, part in other.parts.items()
            )
    for one, _ in pending:
        if "fixed" in one.find().marks:
            one.mark("fixed")
    return first.find()


def reached_from(terms: Iterable[Term]) -> list[Term]:
    found = [*dict.fromkeys(each.find() for each in terms)]
    seen = set(found)
    for term in found:
        for part in map(Term.find, term.parts.values()):
            if part not in seen:
                seen.add(part)
                found.append(part)
    return found


def copy_of(term: Term, copies: dict[Term, Term]) -> Term:
    """For one call of something generic, whose variables are then free again."""
    term = term.find()
    if not term.is_open:
        return fixed()
    if term not in copies:
        made = copies[term] = Term(set(term.marks), term.form)
        made.parts = {name: copy_of(it, copies) for name, it in term.parts.items()}
    return copies[term]
