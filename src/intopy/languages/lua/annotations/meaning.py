"""Which kinds of value a term admits."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Final, assert_never

from intopy.languages.lua.annotations import terms
from intopy.languages.lua.annotations.records import Entry
from intopy.languages.lua.annotations.terms import PrimitiveName, Term
from intopy.languages.lua.types import lattice

_KINDS: Final[dict[PrimitiveName, int]] = {
    "any": lattice.ANY_KIND,
    "nil": lattice.NIL,
    "boolean": lattice.BOOLEAN,
    "number": lattice.NUMBER,
    "integer": lattice.INTEGER,
    "string": lattice.STRING,
    "table": lattice.TABLE,
    "function": lattice.FUNCTION,
    "thread": lattice.THREAD,
    "userdata": lattice.USERDATA,
}


def expand(term: Term, aliases: Mapping[str, Entry]) -> Term:
    """Replaces aliases at the top of a term; those inside may be recursive."""
    members: list[Term] = []
    seen: set[str] = set()
    waiting = [term]
    while waiting:
        each = waiting.pop()
        if isinstance(each, terms.Union):
            waiting += reversed(each.members)
        elif not isinstance(each, terms.Named) or each.name not in aliases:
            members.append(each)
        elif each.name not in seen:
            seen.add(each.name)
            waiting.append(aliases[each.name].term)
    return terms.union(members)


def kinds_of(term: Term, aliases: Mapping[str, Entry]) -> int:
    """A class admits anything, since LuaLS lets one stand for any kind of value."""
    term = expand(term, aliases)
    match term:
        case terms.Unknown() | terms.Generic() | terms.Named():
            return lattice.ANY_KIND
        case terms.Primitive():
            return _KINDS[term.name]
        case terms.Constant():
            return lattice.STRING if isinstance(term.value, str) else lattice.INTEGER
        case terms.Truth():
            return lattice.TRUE if term.value else lattice.FALSE
        case terms.Array() | terms.Map() | terms.Tuple() | terms.Record():
            return lattice.TABLE
        case terms.Function():
            return lattice.FUNCTION
        case terms.Union():
            kinds = 0
            for member in term.members:
                kinds |= kinds_of(member, aliases)
            return kinds
        case _:
            assert_never(term)


def term_of(kinds: int) -> Term:
    """The smallest union of primitives that admits these kinds."""
    members: list[Term] = []
    for name, admitted in _KINDS.items():
        # A float is spelt "number", and either truth value "boolean".
        needed = lattice.FLOAT if name == "number" else admitted
        if kinds == admitted if name == "any" else kinds & needed:
            members.append(terms.Primitive(name))
            kinds &= ~admitted
    return terms.union(members)
