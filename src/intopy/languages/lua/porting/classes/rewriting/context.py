"""What every step of the rewriting shares."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from itertools import chain, count
from typing import Final, NamedTuple

from intopy.languages.lua.ir import building, linked
from intopy.languages.lua.ir import nodes as ir
from intopy.languages.lua.ir.building import A_TABLE
from intopy.languages.lua.porting.classes.evaluation.values import Table
from intopy.languages.lua.porting.classes.recognition.discovery import Discovery
from intopy.languages.lua.porting.classes.recognition.model import (
    Candidate,
    Constructor,
    Creation,
    Refusal,
)
from intopy.languages.lua.porting.cleanup.variables import new_local, read
from intopy.languages.lua.scopes.variables import FunctionScope
from intopy.languages.lua.types.lattice import ANY, ANY_RESULTS, Results

_AN_INSTANCE: Final = Results(1, 1, (A_TABLE,), building.nil().type)


class Receiver(NamedTuple):
    """The first parameter of a method."""

    owner: Candidate
    is_class: bool
    function: ir.Function


class BaseCall(NamedTuple):
    """An initialiser's call of a base's, where Lua called the base's constructor."""

    owner: Candidate
    base: Candidate
    method: linked.Method
    # The base was given the class to instantiate.
    passes_class: bool


@dataclass(slots=True)
class Rewriter:
    program: linked.Program
    discovery: Discovery
    classes: dict[Candidate, linked.Class] = field(default_factory=dict)
    candidates: dict[linked.Class, Candidate] = field(default_factory=dict)
    definitions: dict[Candidate, linked.DefineClass] = field(default_factory=dict)
    receivers: dict[ir.Local, Receiver] = field(default_factory=dict)
    # The functions that have become initialisers, and what is left where each stood.
    initialisers: dict[Creation, linked.Method] = field(default_factory=dict)
    stand_ins: dict[ir.Function, ir.Function] = field(default_factory=dict)
    set_aside: dict[tuple[Candidate, str], linked.Method] = field(default_factory=dict)
    # Calls by which an initialiser gets its instance from a base, with that instance.
    base_calls: dict[ir.Call, ir.Local] = field(default_factory=dict)
    chained: list[BaseCall] = field(default_factory=list)
    # The table that each `ClassValue` stands for: maybe only a part of its class.
    tables: dict[ir.Expression, Table] = field(default_factory=dict)
    # Those that stand for a constructor, and so can only be called.
    called_classes: set[ir.Expression] = field(default_factory=set)
    # The classes that an added attribute holds.
    exposed: set[Candidate] = field(default_factory=set)
    # After any of these, the program must be linked again without that family.
    refusals: list[Refusal] = field(default_factory=list)

    def refuse(self, candidate: Candidate, reason: str, mend: str = "") -> None:
        self.refusals.append(Refusal(candidate, reason, mend))

    def owner_of(self, table: object) -> Candidate | None:
        """The class that a table is a part of, unless that stays a table."""
        owner = self.discovery.owners.get(table) if isinstance(table, Table) else None
        return owner if owner in self.classes else None

    def constructor(self, candidate: Candidate, name: str | None) -> Constructor | None:
        """The one of this name, if Python's way to make an instance takes its place."""
        found = candidate.constructors.get(name or "")
        if found is None or self.owner_of(found.metatable) is None:
            return None
        is_replaced = found.creation is None or found.creation in self.initialisers
        return found if is_replaced else None

    def unused_name(self, *wanted: str) -> str:
        """The first that the program doesn't use as a key."""
        references = self.discovery.references
        numbered = (f"{wanted[0]}_{number}" for number in count(2))
        names = chain(wanted, numbered)
        return next(
            it
            for it in names
            if it not in references.read and not references.definitions[it]
        )

    def define(self, candidate: Candidate, method: linked.Method) -> None:
        """Adds a method to a class whose definition is in place."""
        cls, body = self.classes[candidate], self.definitions[candidate].body
        if method.kind == "initialiser":
            cls.initialiser = method
            at = next(
                at for at, it in enumerate(body) if type(it) is linked.DefineMethod
            )
        else:
            cls.methods[method.name], at = method, len(body)
        body.insert(at, linked.DefineMethod(cls.line, method))

    def finisher_name(self, constructor: str) -> str:
        return self.unused_name(
            "set_up" if constructor == "new" else f"finish_{constructor}"
        )

    def items_name(self) -> str:
        return self.unused_name("items", "children", "elements")

    def class_value(
        self, candidate: Candidate, part: Table | None = None
    ) -> linked.ClassValue:
        node = linked.ClassValue(A_TABLE, ir.STABLE, self.classes[candidate])
        self.tables[node] = part or candidate.table
        return node

    def receiver(self, node: ir.Expression | None) -> Receiver | None:
        return self.receivers.get(node.local) if type(node) is ir.Read else None

    def instance_in(self, node: ir.Expression | None) -> Candidate | None:
        """The class whose method has it as `self`."""
        receiver = self.receiver(node)
        return None if receiver is None or receiver.is_class else receiver.owner

    def classes_in(self, node: ir.Expression | None) -> list[Candidate]:
        """All that it may be, if it is known to be a class."""
        if type(node) is linked.ClassValue:
            return [self.candidates[node.cls]]
        if type(node) is linked.ClassOf:
            owner = self.instance_in(node.operand)
            return [it for it in owner.descendants() if it.metatables] if owner else []
        receiver = self.receiver(node)
        return receiver.owner.descendants() if receiver and receiver.is_class else []


def has_attribute(cls: linked.Class, name: str) -> bool:
    return any(name in each.attributes for each in cls.ancestry)


def constant(value: str | float) -> ir.Expression:
    if isinstance(value, bool):
        return building.boxed(building.boolean(value))
    return building.string(value) if isinstance(value, str) else building.number(value)


def call_of(
    callee: ir.Expression, arguments: list[ir.Expression], line: int
) -> ir.Call:
    site = ir.Site(line, ("",))
    return ir.Call(ANY, ir.EFFECTFUL, callee, arguments, site, ANY_RESULTS)


def method_of(receiver: ir.Expression, name: str, line: int) -> ir.Method:
    site, key = ir.Site(line, (f"method '{name}'", "")), building.string(name)
    return ir.Method(building.A_FUNCTION, ir.EFFECTFUL, receiver, key, site)


def instantiation(cls: ir.Expression, call: ir.Call) -> ir.Call:
    """Makes a call one of a class."""
    call.callee = linked.Constructor(ANY, cls.effect, cls)
    call.packing, call.results, call.type = "single", _AN_INSTANCE, A_TABLE
    call.signature, call.is_tail, call.is_unbounded = None, False, False
    return call


def new_object(cls: ir.Expression, table: ir.NewTable) -> linked.NewObject:
    names, values = [*(table.shape or ())], [each.value for each in table.fields]
    made = linked.NewObject(A_TABLE, ir.EFFECTFUL, cls, names, values, table.site)
    made.span = table.span
    return made


def class_of(instance: ir.Expression) -> linked.ClassOf:
    return linked.ClassOf(A_TABLE, instance.effect, instance)


def forwarder(
    module: linked.Module,
    like: ir.Function,
    names: list[str],
    result: Callable[[list[ir.Expression]], ir.Expression],
) -> ir.Function:
    """A function of these parameters, and any `...` of another, with one `return`."""
    source = replace(like.scope.function, parameters=[])
    scope = FunctionScope(source, module.chunk.main.scope, uses_vararg=source.is_vararg)
    parameters = [new_local(scope, name, source.line) for name in names]
    source.parameters += [each.variable.binding for each in parameters]
    arguments: list[ir.Expression] = [*map(read, parameters)]
    if source.is_vararg:
        arguments.append(ir.Spread(ANY, ir.STABLE, ir.Varargs(ANY, ir.STABLE), True))
    signature = ir.Signature(False, "results", ANY_RESULTS, [ANY] * len(names))
    body: list[ir.Statement] = [ir.Return(source.line, result(arguments))]
    return ir.Function(scope, signature, parameters, body, [])


def names_of(function: ir.Function) -> list[str]:
    return [each.variable.name for each in function.parameters]


def set_parameters(function: ir.Function, parameters: list[ir.Local]) -> None:
    function.parameters = parameters
    function.signature.parameters = [ANY] * len(parameters)
    bindings = [each.variable.binding for each in parameters]
    function.scope.function = replace(function.scope.function, parameters=bindings)
