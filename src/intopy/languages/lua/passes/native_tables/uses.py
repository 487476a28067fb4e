"""What a chunk does with the tables of one shape."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, field

from intopy.languages.lua.ir import nodes as ir
from intopy.languages.lua.ir.forms import Container
from intopy.languages.lua.types.lattice import INTEGER, STRING, TableType, Type


@dataclass(slots=True, eq=False)
class Place:
    """Where a table holds values: under one name, or under any computed key."""

    stored: list[ir.Expression] = field(default_factory=list)
    # The types that reads give.
    taken: list[Type] = field(default_factory=list)


@dataclass(slots=True, eq=False)
class Uses:
    # What they could still be. It is empty if they must stay tables.
    containers: set[Container] = field(
        default_factory=lambda: {"list", "dict", "record"}
    )
    constructors: list[ir.NewTable] = field(default_factory=list)
    # By name, and under None for all other keys.
    places: dict[str | None, Place] = field(default_factory=dict)
    frequent_reads: list[ir.Index] = field(default_factory=list)
    stores: set[ir.Store] = field(default_factory=set)
    calls: set[ir.Call] = field(default_factory=set)
    # How often the variables that hold them are read, by name.
    names: Counter[str] = field(default_factory=Counter)
    # The names of the functions that return them.
    givers: list[str] = field(default_factory=list)
    # Whether all that stores in them, or changes their length, is in the main function,
    # and whether it all goes through the variable that its own function made them in.
    changes_in_main: bool = True
    changes_in_maker: bool = True
    shrinks: bool = False

    def limit_to(self, *containers: Container) -> None:
        self.containers.intersection_update(containers)

    def require(self, condition: bool) -> None:
        if not condition:
            self.containers.clear()

    def note_key(self, key: ir.Expression) -> Place:
        name = key.constant
        if type(name) is str:
            self.containers.discard("list")
            return self.place(name)
        if key.type.kinds == INTEGER:
            self.limit_to("list")
        elif key.type.kinds == STRING:
            self.limit_to("dict")
        else:
            self.containers.clear()
        return self.place(None)

    def place(self, name: str | None) -> Place:
        return self.places.get(name) or self.places.setdefault(name, Place())


def shape_of(proven: Type) -> object:
    return proven.shape if type(proven) is TableType else None


def is_nil(value: ir.Expression) -> bool:
    return type(value) is ir.Constant and value.value is None
