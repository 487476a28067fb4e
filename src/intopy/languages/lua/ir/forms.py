"""The native forms of a whole program's tables.

In the types of the IR each is a kind of its own, so nothing mistakes it for a `Table`.
"""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Final, Literal, TypeAlias

from intopy.languages.lua.types.lattice import NEVER, Type

Container: TypeAlias = Literal["list", "dict", "record"]

# The kind of a chunk's first form, and those of them all.
FIRST_FORM: Final = 1 << 20
FORMS: Final = -FIRST_FORM


@dataclass(slots=True, eq=False)
class Form:
    """What all the tables of one shape have become."""

    container: Container
    kind: int
    # Each item of a list, or value of a dict. It is never nil.
    item: Type = NEVER
    # A record's class has these attributes. Some constructor omits each optional one.
    name: str = ""
    attributes: dict[str, Type] = field(default_factory=dict)
    optional: set[str] = field(default_factory=set)
    assigned: set[str] = field(default_factory=set)
