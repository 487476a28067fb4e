"""Groups of tables and of functions that meet, and so share one Python type."""

from __future__ import annotations

from dataclasses import dataclass, field
from enum import Flag, auto
from typing import Literal, NamedTuple, Self, TypeAlias

from intopy.languages.lua.inferred.journal import CHANGED, READ
from intopy.languages.lua.inferred.types import (
    DYNAMIC_VALUES,
    NO_RETURN,
    Slot,
    Type,
    Values,
)
from intopy.languages.lua.ir import linked
from intopy.languages.lua.ir import nodes as ir
from intopy.languages.lua.types.lattice import INTEGER, TRUE

# A "record" is a dataclass, and a "table" is the exact runtime's.
Form: TypeAlias = Literal["record", "tuple", "list", "set", "dict", "table"]


class Reason(NamedTuple):
    """Why something is dynamic, and what would mend that."""

    text: str
    mend: str = ""


class Use(Flag):
    """What the project does with the tables of a shape."""

    # Some key is not a constant, or it is walked.
    COLLECTION = auto()
    # A name may be computed or walked over, so names are keys like any other.
    NAMED_KEYS = auto()
    # Its length matters, as it does to `#`, `ipairs` and `table.insert`.
    SEQUENCE = auto()
    # A loop goes up to its length, which a dict can afford to work out too.
    MEASURED = auto()
    # A store may leave a gap, or runs showed that one does.
    MAYBE_SPARSE = auto()
    SPARSE = auto()
    READ = auto()
    # A store may be of nil.
    REMOVAL = auto()
    # It is compared, or is a key of another table.
    COMPARED = auto()
    KEY = auto()
    # `table.pack` made it, so it has a field `n`; and code takes that for its length.
    COUNTED = auto()
    COUNT_READ = auto()
    # Dynamic code sees it, through a view.
    ESCAPED = auto()
    # Runs put items in it.
    FILLED = auto()
    # A generic function takes it or makes it.
    GENERIC = auto()
    # Such a function takes it for a dict, whatever its values are.
    VALUED = auto()
    # A function gives the value for a key that it lacks.
    DEFAULTED = auto()
    # It is `arg`, whose keys below 1 a list leaves out.
    COMMAND_LINE = auto()


@dataclass(slots=True, eq=False)
class Group:
    """A node of a union-find forest, whose root stands for all that have met."""

    merged_into: Self | None = field(default=None, init=False)

    def find(self) -> Self:
        root = self
        while root.merged_into is not None:
            root = root.merged_into
        if root is not self:
            self.merged_into = root
        READ.add(root)
        return root

    def __setattr__(self, name: str, value: object) -> None:
        if getattr(self, name, value) != value:
            CHANGED.add(self)
        object.__setattr__(self, name, value)


@dataclass(slots=True, eq=False)
class Shape(Group):
    # Each with the module that holds it.
    constructors: dict[ir.NewTable, linked.Module]
    uses: Use = Use(0)
    # By constant name while it `keeps_fields`, and by position while it is a tuple.
    fields: dict[str | int, Slot] = field(default_factory=dict)
    key: Slot = field(default_factory=Slot)
    item: Slot = field(default_factory=Slot)
    # It is dynamic if it has one.
    reason: Reason | None = None
    # What the source calls its tables, to name a dataclass by.
    name: str = ""
    # A parameter's name says more of a table than a variable's or a list's does.
    name_rank: int = 0
    # The `__index` function of its own constructor's tables. Merging leaves it here.
    fallback: Signature | None = None

    def suggest_name(self, name: str, rank: int) -> None:
        rank = rank if len(name.strip("_")) > 2 and name != "self" else 0
        if rank > self.name_rank or not self.name:
            self.name, self.name_rank = name, rank

    @property
    def form(self) -> Form:
        uses = self.uses
        if self.reason is not None:
            return "table"
        if Use.COLLECTION not in uses:
            return "tuple" if 1 in self.fields else "record"
        is_dense = not uses & (Use.MAYBE_SPARSE | Use.SPARSE)
        is_measured = Use.MEASURED in uses and Use.SPARSE not in uses
        has_positions = is_dense and self.key.type.kinds == INTEGER
        if Use.SEQUENCE in uses or is_measured or has_positions:
            return "list"
        needs_values = uses & (Use.ESCAPED | Use.DEFAULTED | Use.MEASURED | Use.VALUED)
        return "set" if self.item.type.kinds == TRUE and not needs_values else "dict"

    def contents(self) -> list[Slot]:
        """The slots whose types Python's code spells."""
        if self.reason is not None:
            return []
        if Use.COLLECTION not in self.uses:
            return [*self.fields.values()]
        return [self.key, self.item, *(self.fields[name] for name in self.names)]

    @property
    def keeps_fields(self) -> bool:
        """Whether its names are attributes: a record's, or those beside its items."""
        is_keyed = (Use.COLLECTION | Use.NAMED_KEYS) in self.uses
        return self.reason is None and not is_keyed

    @property
    def names(self) -> list[str]:
        names = self.fields if self.keeps_fields else ()
        return [each for each in names if isinstance(each, str)]

    @property
    def is_class(self) -> bool:
        """Whether it is a dataclass, which may extend a list, set or dict."""
        return self.form == "record" or bool(self.names) or self.is_unique_list

    @property
    def is_unique_list(self) -> bool:
        """Whether it is a list that serves as a key, and so goes by its identity."""
        return Use.KEY in self.uses and self.form == "list"


def names_in(constructor: ir.NewTable) -> tuple[str, ...] | None:
    """Its distinct constant names, if it has only those and then items."""
    if constructor.shape is not None:
        return constructor.shape
    keys = [it.key and it.key.constant for it in constructor.fields if not it.is_item]
    names = tuple(dict.fromkeys(key for key in keys if isinstance(key, str)))
    come_first = not any(each.is_item for each in constructor.fields[: len(keys)])
    return names if come_first and len(names) == len(keys) else None


@dataclass(slots=True, eq=False)
class Parameter:
    # What calls pass, and that together with what the functions assign to it.
    passed: Slot = field(default_factory=Slot)
    declared: Slot = field(default_factory=Slot)


@dataclass(slots=True, eq=False)
class Signature(Group):
    """A method's first parameter is its receiver."""

    functions: list[ir.Function]
    parameters: list[Parameter]
    # The type of `...`, if some function uses that.
    rest: Slot | None = None
    # The fewest arguments that a call lists, or None while there is no call.
    fewest_arguments: int | None = None
    # Nothing returns while `fewest_results` is None. Python pads shorter lists.
    results: list[Slot] = field(default_factory=list)
    fewest_results: int | None = None
    # What its own function returns, as scalars or else dynamic. Merging leaves it here.
    own_results: list[Slot] = field(default_factory=lambda: [Slot()])
    own_lengths: set[int | None] = field(default_factory=set)
    # If it returns lists of any length, the type of all their values.
    variadic: Slot | None = None
    # Its results are packed as in exact code, since their number varies and matters.
    has_dynamic_results: bool = False
    # Some list of its results may end in a nil that looks like Python's padding.
    is_ragged: bool = False
    # Some call passes it `...`, of which it takes only as many as it has parameters.
    cuts_varargs: bool = False
    is_method: bool = False
    # What Python requires of a special method's result, which is then checked.
    required_result: Type | None = None
    # Some call's results are used, which mypy allows only if they are not just None.
    is_used: bool = False
    # Some variable or field holds it, so its type must be spelled as a `Callable`.
    is_value: bool = False
    # Dynamic code may call it.
    is_escaped: bool = False
    # Python's own code may call it.
    is_public: bool = False
    # That of its first function, which defines any protocol for it.
    module: linked.Module | None = None
    # With one, it takes and gives values just as an exact function does.
    reason: Reason | None = None

    @property
    def is_dynamic(self) -> bool:
        return self.reason is not None

    @property
    def is_padded(self) -> bool:
        """Whether Python gives None for results that Lua may leave out."""
        results = self.returns
        return results.rest is None and results.length is None

    @property
    def returns(self) -> Values:
        if self.required_result is not None:
            return Values((self.required_result,), 1)
        if self.has_dynamic_results:
            return DYNAMIC_VALUES
        if self.fewest_results is None:
            return NO_RETURN
        if self.variadic is not None:
            each = self.variadic.type
            return Values((each,) * self.fewest_results, self.fewest_results, each)
        return Values(tuple(slot.type for slot in self.results), self.fewest_results)

    def contents(self) -> list[Slot]:
        """The slots whose types Python's code spells."""
        slots = [*(each.declared for each in self.parameters), *self.results]
        return [] if self.reason else [*slots, *filter(None, [self.variadic])]


@dataclass(slots=True, eq=False)
class Arguments(Group):
    """What instances of a generic class that meet have for its type variables."""

    slots: dict[linked.Class, Slot] = field(default_factory=dict)

    def contents(self) -> list[Slot]:
        return [*self.slots.values()]


Structure: TypeAlias = Shape | Signature | Arguments


def structures_in(value: Type) -> list[Structure]:
    return [it.find() for it in (value.table, value.function, value.arguments) if it]


def is_recursive(group: Structure) -> bool:
    """Whether spelling its type would never end."""
    pending, seen = [group], set()
    for each in pending:
        if isinstance(each, Shape) and each.is_class:
            continue
        for inner in (it for s in each.contents() for it in structures_in(s.type)):
            if inner is group:
                return True
            if inner not in seen:
                seen.add(inner)
                pending.append(inner)
    return False
