"""All that inference tells the typed emitter."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Literal, NamedTuple, TypeAlias

from intopy.languages.lua.inferred.control import Control
from intopy.languages.lua.inferred.journal import NotedSet
from intopy.languages.lua.inferred.layouts import Layouts
from intopy.languages.lua.inferred.structures import Shape, Signature
from intopy.languages.lua.inferred.types import AN_INTEGER, NEVER, Slot, Type, Values
from intopy.languages.lua.ir import linked
from intopy.languages.lua.ir import nodes as ir
from intopy.languages.lua.primitives.members import Member

Node: TypeAlias = ir.Expression | ir.Statement
Holder: TypeAlias = ir.Local | ir.Temporary
# How a store into a list goes: proven to fill it from either end, or as runs suggest.
ListStore: TypeAlias = Literal["fill", "backfill", "append", "overwrite", "any"]


class LibraryCall(NamedTuple):
    member: Member
    # With a method's receiver first.
    arguments: list[ir.Expression]
    is_method: bool = False


class SortKey(NamedTuple):
    """What an order function compares, in terms of its first parameter."""

    value: ir.Expression
    is_descending: bool


@dataclass(slots=True, eq=False)
class Typing:
    layouts: Layouts
    control: Control
    # What each expression may give at its place, and each list of values.
    types: dict[ir.Expression, Type] = field(default_factory=dict)
    lists: dict[ir.Expression, Values] = field(default_factory=dict)
    # All that a variable ever holds. See `slot_of` for parameters.
    variables: dict[Holder, Slot] = field(default_factory=dict)
    parameters: dict[ir.Local, tuple[Signature, int]] = field(default_factory=dict)
    shapes: dict[ir.Expression, Shape] = field(default_factory=dict)
    signatures: dict[ir.Function, Signature] = field(default_factory=dict)
    # Constants that are just another name for a member of the library.
    aliases: dict[ir.Local, Member] = field(default_factory=dict)
    # Operations that keep their exact form, on operands that have escaped.
    dynamic: set[Node] = field(default_factory=set)
    # Calls of methods that dynamic code may have replaced.
    patched: set[Node] = field(default_factory=set)
    # What each call calls, unless that is unknown. A `Signature` may have been merged.
    callees: dict[ir.Expression, Signature] = field(default_factory=dict)
    library_calls: dict[ir.Call, LibraryCall] = field(default_factory=dict)
    # Reads that must give nil for what is missing. Any other may raise.
    optional: set[ir.Expression] = field(default_factory=NotedSet)
    list_stores: dict[ir.Store, ListStore] = field(default_factory=dict)
    # Arithmetic that may overflow: it wraps, or else grows.
    wrapped: set[ir.Arithmetic] = field(default_factory=set)
    unwrapped: set[ir.Expression] = field(default_factory=set)
    # Operands that may have grown past 64 bits, at or before a bit operation.
    grown: set[ir.Expression] = field(default_factory=set)
    # Any that may have, if there is Lua from outside, which must never get one.
    oversized: set[ir.Expression] = field(default_factory=set)
    # Operations for which Python's own form raised, or would have, in a recorded run.
    irregular: set[ir.Expression] = field(default_factory=set)
    # Returns that no run reaches.
    unreachable: set[ir.Statement] = field(default_factory=set)
    # Functions that are written as an argument of a typed call, or as a result.
    passed: set[ir.Function] = field(default_factory=set)
    # Parameters that are only used as `parameter or constant`.
    defaults: dict[ir.Local, ir.Constant] = field(default_factory=dict)
    # Calls whose number of results matters, so that their padding is taken off.
    unpadded: set[ir.Expression] = field(default_factory=set)
    # Lists of values of which only the first is used.
    truncated: set[ir.Expression] = field(default_factory=set)
    # Each `t[#t + 1] = value` whose value can't change the length of `t`.
    safe_appends: set[ir.Store] = field(default_factory=set)
    # Loops over a dict or a set, whose bodies can't store in it.
    steady_loops: set[ir.For] = field(default_factory=set)
    # The names of fields that something other than an object's initialiser stores.
    changing_fields: set[str] = field(default_factory=set)
    # What each of a function's parameters may hold once it returns.
    kinds_on_return: dict[ir.Function, list[int]] = field(default_factory=dict)
    # The fewest results of each function. Its signature has the least of these.
    fewest_results: dict[ir.Function, int] = field(default_factory=dict)
    # Functions whose end a run may reach.
    falling_off: set[ir.Function] = field(default_factory=set)
    # Calls of the library that change nothing, and run none of the project's code.
    pure: set[ir.Expression] = field(default_factory=set)
    # For a list of values that is assigned to variables, how many those are.
    unpacked: dict[ir.Expression, int] = field(default_factory=dict)
    # Order functions that a sort takes as a key instead, so they need no definition.
    sort_keys: dict[ir.Function, list[SortKey]] = field(default_factory=dict)
    # The classes that stand for type variables, and the calls that bind some.
    type_variables: set[linked.Class] = field(default_factory=set)
    generic_calls: set[ir.Expression] = field(default_factory=set)
    # Those that bind a variable to more than an argument shows, so mypy needs the types
    # of their callbacks.
    widening_calls: set[ir.Expression] = field(default_factory=set)
    # The variables of each generic class and record.
    type_parameters: dict[linked.Class | Shape, list[linked.Class]] = field(
        default_factory=dict
    )
    # Reads of the command line, as `arg[1]`.
    arguments: set[ir.Index] = field(default_factory=set)
    # Modules whose table is used as a value.
    escaped_modules: set[linked.Module] = field(default_factory=set)
    # Some function may call itself, maybe through others.
    is_recursive: bool = False
    # Some pattern has a byte beyond ASCII.
    needs_bytes: bool = False
    # Strings are Python's text, rather than one code point for each byte.
    has_text: bool = True

    def __getitem__(self, node: ir.Expression) -> Type:
        return self.types.get(node, NEVER)

    def once_cut(self, operand: ir.Expression, value: Type) -> Type:
        """The type of an operand, when it has been cut to 64 bits."""
        if operand not in self.grown:
            return value
        return value._replace(low=AN_INTEGER.low, high=AN_INTEGER.high)

    def slot_of(self, holder: Holder) -> Slot:
        if isinstance(holder, ir.Local) and holder in self.parameters:
            signature, position = self.parameters[holder]
            return signature.find().parameters[position].declared
        slot = self.variables.get(holder)
        if slot is None:
            slot = self.variables[holder] = Slot()
        return slot

    def signature_of(self, function: ir.Function) -> Signature:
        return self.signatures[function].find()

    def member_of(self, node: ir.Expression) -> Member | None:
        """The member of the library that an expression names."""
        if type(node) is ir.Read or type(node) is linked.ModuleRead:
            return self.aliases.get(node.local)
        return node.member if type(node) is ir.Library else None

    def call_of(self, node: ir.Expression, name: str) -> list[ir.Expression] | None:
        """The arguments, if an expression is a call of this member of the library."""
        if type(node) is ir.First:
            node = node.source
        found = self.library_calls.get(node) if type(node) is ir.Call else None
        return found.arguments if found and found.member.name == name else None
