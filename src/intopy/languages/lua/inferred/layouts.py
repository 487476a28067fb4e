"""The fields of each class, and the methods that a base must declare."""

from __future__ import annotations

from dataclasses import dataclass, field

from intopy.languages.lua.inferred.structures import Signature
from intopy.languages.lua.inferred.types import Slot, Type
from intopy.languages.lua.ir.linked import Class
from intopy.languages.lua.ir.nodes import Expression


@dataclass(slots=True, eq=False)
class Layout:
    # The class itself, and all that inherit from it.
    family: list[Class]
    # Those that are used through this class. Some base may have the same, and then its
    # slot is the one that counts.
    fields: dict[str, Slot] = field(default_factory=dict)
    # Those that an instance may lack while they are tested, so the class has a None.
    defaults: set[str] = field(default_factory=set)
    # Methods that are called through this class, but that only subclasses define.
    abstract: dict[str, Signature] = field(default_factory=dict)
    # The keys that each `NewObject` of the class lists.
    literals: set[tuple[str, ...]] = field(default_factory=set)
    is_instantiated: bool = False
    # Dynamic code may see the class or an instance.
    is_escaped: bool = False
    # A run gave an instance a function of its own in place of a method, as a spy does.
    is_patched: bool = False


class Layouts(dict[Class, Layout]):
    def __init__(self, layouts: dict[Class, Layout]) -> None:
        super().__init__(layouts)
        # For each read of a generic class's field, the type that it has there.
        self.bound: dict[Expression, Type] = {}

    def owner(self, cls: Class, name: str) -> Class | None:
        """The most distant ancestor that has a field."""
        for each in reversed(cls.ancestry):
            if name in self[each].fields:
                return each
        return None

    def slot(self, cls: Class, name: str) -> Slot:
        """A field that no ancestor has yet becomes this class's own."""
        return self[self.owner(cls, name) or cls].fields.setdefault(name, Slot())


def common_base(first: Class, second: Class) -> Class | None:
    return next((each for each in first.ancestry if each in second.ancestry), None)
