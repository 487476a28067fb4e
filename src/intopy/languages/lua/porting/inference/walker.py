"""What every part of inference shares, as it walks one function after another."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar, NamedTuple, Protocol, TypeAlias

from intopy.languages.lua.annotations import Annotations
from intopy.languages.lua.inferred.journal import CHANGED, READ
from intopy.languages.lua.inferred.origins import dynamic_from, origin_of, traced_to
from intopy.languages.lua.inferred.structures import Parameter, Shape, Signature
from intopy.languages.lua.inferred.types import (
    DYNAMIC,
    SCALAR,
    Slot,
    Type,
    Values,
    instance_of,
    values_of,
)
from intopy.languages.lua.inferred.typing import Holder, ListStore, Node, Typing
from intopy.languages.lua.ir import linked
from intopy.languages.lua.ir import nodes as ir
from intopy.languages.lua.ir.walking import Body
from intopy.languages.lua.porting.inference.analyses.argument_checks import (
    ArgumentChecks,
)
from intopy.languages.lua.porting.inference.solver import Solver
from intopy.languages.lua.porting.inference.worklist import Worklist
from intopy.languages.lua.porting.outcome import Cause
from intopy.languages.lua.porting.record.record import Record
from intopy.languages.lua.types.lattice import FALSY, MIN_INTEGER, NUMBER, STRING

# A variable, or a field of one.
Place: TypeAlias = Holder | tuple[ir.Local, str]


@dataclass(slots=True)
class State:
    """What is known at one point. Any other variable may hold all that it ever does."""

    known: dict[Place, Type] = field(default_factory=dict)
    is_reachable: bool = True

    def copy(self) -> State:
        return State(dict(self.known), self.is_reachable)


class Outcomes(NamedTuple):
    """An expression's value, and what is known if that is true, and if it is false."""

    type: Type
    when_true: State
    when_false: State


@dataclass(slots=True)
class Frame:
    function: ir.Function
    signature: Signature
    # For each enclosing label, the states at the jumps that leave it or repeat it.
    breaks: dict[ir.Label, list[State]] = field(default_factory=dict)
    continues: dict[ir.Label, list[State]] = field(default_factory=dict)


class Generic(Protocol):
    """A generic function or class."""

    def call(
        self, node: ir.Expression, own: Signature, arguments: Values
    ) -> Values | None: ...

    def instance(self, node: ir.Expression | None) -> Type: ...

    def read(self, node: ir.Index, owner: Type, name: str, own: Type) -> Type: ...


class Walker(Solver):
    """The parts call each other through its handlers, so none imports in a circle."""

    # Each takes a walker, and a node of the class that it is listed under.
    expressions: ClassVar[Mapping[type, Callable[[Any, Any], Type]]]
    value_lists: ClassVar[Mapping[type, Callable[[Any, Any], Values]]]
    conditions: ClassVar[Mapping[type, Callable[[Any, Any], Outcomes]]]
    statements: ClassVar[Mapping[type, Callable[[Any, Any], None]]]
    frame: Frame

    def __init__(
        self,
        program: linked.Program,
        typing: Typing,
        record: Record,
        demoted: frozenset[Cause],
    ) -> None:
        super().__init__(typing)
        self.program, self.record, self.demoted = program, record, demoted
        self.version = program.primitives.version
        self.state, self.worklist = State(), Worklist()
        # What each variable may hold when a loop starts again.
        self.carried: dict[ir.Label, dict[Holder, Slot]] = {}
        # The shape of each constructor, by the span that a record knows it by.
        self.constructed: dict[ir.Span | None, Shape] = {}
        # Stores that are proven to fill a new list.
        self.fills: dict[ir.Store, ListStore] = {}
        # For a variable, those that are nil just when it is.
        self.companions: dict[ir.Local, list[ir.Local]] = {}
        self.appends: set[ir.Append] = set()
        # Products that meet a bit operation.
        self.hashes: set[ir.Expression] = set()
        # Sums and products whose value goes only to the left of a `%`.
        self.dividends: set[ir.Arithmetic] = set()
        self.methods: dict[ir.Function, tuple[linked.Class, linked.Method]] = {}
        self.modules_of: dict[ir.Function, linked.Module] = {}
        # The file and line of each dynamic operation.
        self.dynamic_lines: dict[Node, tuple[str, int]] = {}
        # Those of each expression that may be a table or a function.
        self.places: dict[ir.Expression, tuple[str, int]] = {}
        # For each signature that only stands in for others, those that a call runs.
        self.stand_ins: dict[Signature, dict[Signature, None]] = {}
        self.generics: dict[ir.Function | linked.Class, Generic] = {}
        # Those whose types hold type variables.
        self.generic_parameters: set[Parameter] = set()
        self.call_graph: dict[Signature, set[Signature]] = {}
        # Variables that are given to `type`.
        self.inspected: set[ir.Local] = set()
        # Variables that some operation takes, rather than only passes on.
        self.operands: set[ir.Local] = set()
        # The constant names that are looked up or stored in each variable.
        self.members: dict[ir.Local, set[str]] = {}
        # Variables whose class is tested.
        self.class_tested: set[ir.Local] = set()
        # What each dynamic parameter was before it became so.
        self.last_typed: dict[Parameter, Type] = {}
        # For each place with a hint, what stands for it in `Type.misses`.
        self.markers: dict[object, ir.Expression] = {}
        # By file, and what they say of each parameter and named type.
        self.annotations: Mapping[str, Annotations] = {}
        self.annotated: dict[ir.Local | str, Type] = {}
        self.owners: dict[ir.Statement, ir.Function] = {}
        self._is_patient = True
        # Calls that are whole statements, or all that a `return` gives.
        self.dropped_calls: set[ir.Expression | None] = set()
        # Those of the first kind.
        self.statement_calls: set[ir.Expression] = set()
        # What follows the `in` of each `for`, and which of those a temporary holds.
        self.iterated: set[ir.Expression] = set()
        self.loop_sources: dict[ir.Expression, ir.Expression] = {}
        # The nodes of each function, less those of its inner functions.
        self.own_nodes: dict[ir.Function, list[Node]] = {}
        # Calls whose number of results matters, and whether each is dynamic for that.
        self.counted: dict[ir.Call, bool] = {}
        # Results that a test and a store have just made sure of.
        self.filled: set[ir.Expression] = set()
        self.argument_checks = ArgumentChecks(program)
        self.line = 0

    @property
    def is_patient(self) -> bool:
        """Until types first stop growing, a member that is missing may yet turn up."""
        READ.add(self)
        return self._is_patient

    def end_patience(self) -> None:
        CHANGED.add(self)
        self._is_patient, self.has_changed = False, True

    def type_of(self, node: ir.Expression) -> Type:
        """Walks an expression, and gives the type of its first value."""
        handler = self.expressions.get(type(node))
        if handler is not None:
            found = handler(self, node)
            if found.kinds > SCALAR:
                found = traced_to(node, found)
                self.places[node] = self.module.file, self.line
            self.typing.types[node] = found
            return found
        if type(node) in self.value_lists:
            return self.values(node).at(0)
        found, when_true, when_false = self.test(node)
        self.state = self.merged([when_true, when_false])
        return found

    def values(self, node: ir.Expression) -> Values:
        """Walks an expression that may be a list of values."""
        handler = self.value_lists.get(type(node))
        if handler is None:
            return self.typing.lists.get(node) or values_of(self.type_of(node))
        found = handler(self, node)
        if found.rest == DYNAMIC or DYNAMIC in found.items:
            items = tuple(traced_to(node, each) for each in found.items)
            found = Values(
                items, found.fewest, found.rest and traced_to(node, found.rest)
            )
            self.places[node] = self.module.file, self.line
        self.typing.lists[node], self.typing.types[node] = found, found.at(0)
        return found

    def test(self, node: ir.Expression) -> Outcomes:
        """Walks an expression whose truth matters. The caller sets the state after."""
        found = self.conditions.get(type(node), self.conditions[object])(self, node)
        self.typing.types[node] = found.type
        return found

    def walk(self, body: Body) -> None:
        for statement in body:
            self.line, self.culprit = statement.line or self.line, None
            self.owners[statement] = self.frame.function
            self.statements[type(statement)](self, statement)

    def merged(self, states: Sequence[State]) -> State:
        reached = [each for each in states if each.is_reachable] or states[:1]
        known = reached[0].known
        for other in reached[1:]:
            theirs = other.known
            known = {
                place: self.join(value, theirs[place])
                for place, value in known.items()
                if place in theirs
            }
        return State(dict(known), reached[0].is_reachable)

    def read(self, holder: Holder) -> Type:
        return self.state.known.get(holder) or self.typing.slot_of(holder).type

    def assign(self, holder: Holder, value: Type) -> None:
        slot = self.typing.slot_of(holder)
        self.keep(value, slot)
        self.forget_fields(holder)
        if isinstance(holder, ir.Temporary) or self.is_tracked(holder):
            self.state.known[holder] = held_in(slot.type, value)

    def is_tracked(self, local: ir.Local) -> bool:
        """Whether only the statements of the present function can change it."""
        variable = local.variable
        return not variable.is_assigned or (
            variable.owner is self.frame.function.scope
            and not variable.is_assigned_by_closure
        )

    def was_used(self, node: ir.Expression, low: int = MIN_INTEGER) -> None:
        """An operation that fails for nil has taken a variable, so it holds none."""
        if type(node) is ir.Read and self.is_tracked(node.local):
            value = self.read(node.local)
            if value.may_be(FALSY) or low > value.low:
                self.state.known[node.local] = value.truthy().between(low, value.high)

    def forget_fields(self, of: Holder | str | None = None) -> None:
        """Those of one variable, those of one name, or all."""
        known = self.state.known
        for place in [each for each in known if type(each) is tuple]:
            if of is None or of in place:
                del known[place]

    def instance_of(self, cls: linked.Class, node: ir.Expression | None = None) -> Type:
        """One that an expression makes, or else the receiver of the class's methods."""
        generic = self.generics.get(cls)
        return generic.instance(node) if generic else instance_of(cls)

    def dynamic(self, node: Node, *operands: Type) -> Type:
        """Leaves an operation in its exact form, which may run any code."""
        self.typing.dynamic.add(node)
        self.dynamic_lines[node], self.culprit = (self.module.file, self.line), node
        for operand in operands:
            self.escape(operand)
        self.forget_fields()
        return DYNAMIC


def held_in(declared: Type, value: Type) -> Type:
    """A value's type, once a variable holds it: mypy narrows only by kinds."""
    if declared.is_dynamic:
        if value.is_only(NUMBER | STRING) or value.is_never:
            return value
        return dynamic_from(origin_of(value) or origin_of(declared))
    if value.kinds & ~SCALAR:
        kept = declared.only(value.kinds)
        instances = frozenset(
            base
            for base in kept.instances
            if any(base in each.ancestry for each in value.instances)
        )
        return value._replace(instances=instances, classes=kept.classes)
    return value
