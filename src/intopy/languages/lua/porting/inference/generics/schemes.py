"""A generic function's or class's own types, and what each call binds them to."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field

from intopy.languages.lua.inferred.layouts import Layout
from intopy.languages.lua.inferred.structures import Arguments, Shape, Signature, Use
from intopy.languages.lua.inferred.types import (
    A_POSITION,
    INSTANCE,
    NEVER,
    Slot,
    Type,
    Values,
    instance_of,
    values_of,
)
from intopy.languages.lua.ir import linked
from intopy.languages.lua.ir import nodes as ir
from intopy.languages.lua.ir.building import temporary
from intopy.languages.lua.porting.inference.control import generators
from intopy.languages.lua.porting.inference.generics.plans import Plan
from intopy.languages.lua.porting.inference.generics.terms import Term, reached_from
from intopy.languages.lua.porting.inference.rules import functions, tables
from intopy.languages.lua.porting.inference.walker import Walker
from intopy.languages.lua.types.lattice import FUNCTION, NIL, TABLE


@dataclass(slots=True, eq=False)
class Binding:
    """What one call makes of a scheme."""

    node: ir.Expression
    # The emitter takes it for the callee's.
    signature: Signature
    # Those of the call itself, and those of the instance that it takes or makes.
    variables: dict[linked.Class, Slot] = field(default_factory=dict)
    arguments: Arguments = field(default_factory=Arguments)
    # Each table and function that it passes or gets: the scheme's, and the caller's.
    tables: dict[Term, tuple[Shape, Shape]] = field(default_factory=dict)
    functions: dict[Term, tuple[Signature, Signature]] = field(default_factory=dict)
    # Some argument is not what its parameter must be.
    is_unsuited: bool = False


class Scheme:
    def __init__(self, walker: Walker, plan: Plan) -> None:
        self.walker, self.plan, self.unit = walker, plan, plan.unit
        self.bindings: dict[ir.Expression, Binding] = {}
        self.seeds: dict[Term, Type] = {}
        self.arguments = Arguments(
            {it: Slot(instance_of(it)) for it in plan.parameters}
        )
        # Those of each place outside the class that makes an instance.
        self.made: dict[ir.Expression, Arguments] = {}
        typing = walker.typing
        for cls in (each.variable for each in plan.variables.values() if each.variable):
            typing.layouts[cls] = Layout([cls])
            typing.type_variables.add(cls)
        if self.unit.cls is not None:
            walker.generics[self.unit.cls] = self
            typing.type_parameters[self.unit.cls] = plan.parameters
        for function, term in self.unit.functions.items():
            signature = functions.signature_of(walker, function)
            if term.find().is_open:
                walker.generics[function] = self
            for position, parameter in enumerate(signature.parameters):
                if term.at(position).is_open:
                    walker.generic_parameters.add(parameter)
                    if function in plan.entries:
                        functions.pass_to(
                            walker, parameter, self.seed(term.at(position))
                        )

    def instance(self, node: ir.Expression | None) -> Type:
        """What an expression makes. With none, a method's own receiver."""
        assert self.unit.cls is not None
        arguments = self.arguments
        if node is not None and node not in self.unit.terms:
            arguments = self.made.setdefault(node, Arguments())
        return instance_of(self.unit.cls)._replace(arguments=arguments)

    def seed(self, term: Term) -> Type:
        """What the body sees of an input. Callers' values fill its fixed parts."""
        if not term.is_open:
            return NEVER
        if term not in self.seeds:
            self.seeds[term] = self._new_seed(term)
        return self.seeds[term]

    def _new_seed(self, term: Term) -> Type:
        if term.variable:
            return instance_of(term.variable)
        if term.form == "object":
            return self.instance(None)
        if term.form == "function":
            results = [Slot(self.seed(term.at("results", 0)))]
            callback = Signature([], [], results=results, fewest_results=1)
            return Type(FUNCTION, function=callback)
        shape = self._new_shape(Shape({}, tables.SEQUENCE))
        shape.key.type, shape.item.type = A_POSITION, self.seed(term.at("item"))
        if "listed" not in term.marks and "keyed" in term.marks:
            shape.uses = Use.COLLECTION | Use.SPARSE
            shape.key.type = self.seed(term.at("key"))
        return Type(TABLE, table=shape)

    def _new_shape(self, shape: Shape) -> Shape:
        self.walker.typing.shapes[temporary("generic")] = shape
        return shape

    def call(
        self, node: ir.Expression, own: Signature, arguments: Values
    ) -> Values | None:
        """None for a call within the unit, which binds nothing."""
        walker, function = self.walker, own.functions[0]
        if node in self.unit.terms or own.is_value:
            return None
        if node not in self.bindings:
            seen = Signature([function], [], is_method=own.is_method)
            self.bindings[node] = Binding(node, seen)
        binding, term = self.bindings[node], self.unit.functions[function]
        binding.is_unsuited = (
            arguments.length is None or function not in self.plan.entries
        )
        if own.is_method and arguments.at(0).may_be(INSTANCE):
            self._receive(binding, self.unit.instance.find(), NEVER, arguments.at(0))
        passed = [
            self._pass(binding, term.at(position), value)
            for position, value in enumerate(arguments.items)
        ]
        results = functions.pass_arguments(walker, node, own, values_of(*passed))
        seen = binding.signature
        self._stand_in(seen, own)
        walker.widen_parameters(seen, len(own.parameters))
        for position, ours in enumerate(own.parameters):
            part, declared = term.at(position), arguments.at(position)
            if not (part.is_open and part.form):
                declared = self.bound(binding, part, ours.declared.type)
            walker.flow(declared, seen.parameters[position].declared)
            given = arguments.at(position)
            if part.variable and _is_narrower(given, declared):
                walker.typing.widening_calls.add(node)
            if part.variable and declared.is_dynamic and binding.functions:
                # mypy can't solve a callback's `T | None` for a `Value`.
                binding.is_unsuited |= ours.declared.type.may_be(NIL)
        if self._has_unshown_input(term):
            walker.typing.widening_calls.add(node)
        self._give(binding, term, results.items, seen)
        seen.fewest_results = own.fewest_results
        own.is_used |= seen.is_used
        walker.typing.callees[node] = seen
        walker.typing.generic_calls.add(node)
        return seen.returns

    def _has_unshown_input(self, function: Term) -> bool:
        """Whether a callback takes a variable that only other callbacks bind."""
        parameters = [
            it.find() for at, it in function.find().parts.items() if at != "results"
        ]
        callbacks = [each for each in parameters if each.form == "function"]
        others = [each for each in parameters if each not in callbacks]
        shown = reached_from([self.unit.instance, *others])
        taken = (
            it for each in callbacks for at, it in each.parts.items() if at != "results"
        )
        return any(it.variable and it not in shown for it in reached_from(taken))

    def read(self, node: ir.Index, owner: Type, name: str, own: Type) -> Type:
        """A field of an instance, as code outside the unit sees it."""
        instance = self.unit.instance.find()
        if node in self.unit.terms or not instance.at(name).is_open:
            return own
        if node not in self.bindings:
            self.bindings[node] = Binding(node, Signature([], []))
        self._receive(self.bindings[node], instance, NEVER, owner)
        seen = self.bound(self.bindings[node], instance.at(name), own)
        self.walker.typing.layouts.bound[node] = seen
        return seen

    def _stand_in(self, signature: Signature, callee: Signature) -> None:
        self.walker.stand_ins.setdefault(signature, {})[callee] = None
        self.walker.call_graph.setdefault(signature, set()).add(callee)

    def _give(
        self, binding: Binding, term: Term, results: Sequence[Type], seen: Signature
    ) -> None:
        seen.results = seen.results + [Slot() for _ in results[len(seen.results) :]]
        for position, each in enumerate(results):
            result = self.bound(binding, term.at("results", position), each)
            self.walker.flow(result, seen.results[position])

    def _pass(self, binding: Binding, term: Term, value: Type) -> Type:
        """Binds the variables of an input, and gives what the body sees there."""
        if not term.is_open or value.present().is_never:
            return value
        own = self.seed(term)
        self._receive(binding, term, own, value)
        return own._replace(kinds=own.kinds | value.kinds & NIL, misses=value.misses)

    def _receive(self, binding: Binding, term: Term, own: Type, value: Type) -> None:
        given = value.present()._replace(misses=frozenset())
        if given.is_never or not term.is_open:
            return
        if term.variable:
            # Python's own code may put any integer in an instance.
            is_kept = term.variable in self.plan.parameters
            slot = self.slot_of(binding, term.variable)
            self.walker.keep(given.unbounded() if is_kept else given, slot)
        elif term.form == "collection" and given.kinds == TABLE and given.shape:
            if own.shape:
                self._match(binding, term, own.shape, given.shape)
        elif own.signature and given.kinds == FUNCTION and given.signature:
            self._call_back(binding, term, own.signature, given.signature)
        elif term.form == "object" and given.kinds == INSTANCE and given.arguments:
            binding.is_unsuited |= given.instances != {self.unit.cls}
            self.walker.merge_arguments(given.arguments, binding.arguments)
        else:
            binding.is_unsuited = True

    def slot_of(self, binding: Binding, variable: linked.Class) -> Slot:
        is_kept = variable in self.plan.parameters
        slots = binding.arguments.find().slots if is_kept else binding.variables
        return slots.setdefault(variable, Slot())

    def _match(self, binding: Binding, term: Term, own: Shape, given: Shape) -> None:
        """Python's containers are invariant, so their contents flow both ways."""
        walker = self.walker
        _, earlier = binding.tables.setdefault(term, (own, given))
        walker.join(Type(TABLE, table=earlier), Type(TABLE, table=given))
        uses = own.uses | Use.GENERIC
        uses |= Use.SPARSE if term.at("key").is_open else Use(0)
        uses |= Use.VALUED if term.at("item").is_open else Use(0)
        both = uses | given.find().uses
        if Use.SPARSE in both and both & (Use.SEQUENCE | Use.MEASURED):
            # It would make the caller's table dynamic, and so spoil other calls.
            binding.is_unsuited = True
            return
        walker.use(given.find(), uses)
        walker.use(own, given.find().uses & (Use.REMOVAL | Use.VALUED) | Use.GENERIC)
        for part, ours, theirs in (
            (term.at("key"), own.key, given.find().key),
            (term.at("item"), own.item, given.find().item),
        ):
            if part.is_open:
                self._receive(binding, part, ours.type, theirs.type)
            else:
                walker.keep(theirs.type, ours)
            walker.keep(self.bound(binding, part, ours.type), theirs)

    def _call_back(
        self, binding: Binding, term: Term, own: Signature, given: Signature
    ) -> None:
        walker = self.walker
        _, earlier = binding.functions.setdefault(term, (own, given))
        given = walker.merge_signatures(earlier, given)
        self._stand_in(own, given)
        if own.fewest_arguments is None:
            # The body has yet to call it, so its parameters are unknown.
            return
        # Python must pass all that a callback takes.
        walker.widen_parameters(own, len(given.parameters))
        passed = [
            self.bound(binding, term.at(position), each.passed.type)
            for position, each in enumerate(own.parameters)
        ]
        is_reachable, was_used = walker.state.is_reachable, given.is_used
        results = functions.invoke(walker, binding.node, given, values_of(*passed))
        walker.state.is_reachable, given.is_used = is_reachable, was_used or own.is_used
        if own.results and not results.is_never:
            result = self._pass(binding, term.at("results", 0), results.at(0))
            walker.keep(result, own.results[0])

    def bound(self, binding: Binding, term: Term, own: Type) -> Type:
        """A type of the scheme, as a caller sees it."""
        if not term.is_open or own.is_dynamic or own.present().is_never:
            return own
        if term.variable:
            value = self.slot_of(binding, term.variable).type
            kinds = value.kinds | own.kinds & NIL
            return value._replace(kinds=kinds, misses=own.misses)
        for handle in self.walker.typing.control.handles_of(own.signature)[:1]:
            if term.form == "iterator" and handle.source:
                given = generators.row_of(self.walker, handle).items
                row = [
                    self.bound(binding, term.at(at), it) for at, it in enumerate(given)
                ]
                return generators.iterator(
                    self.walker, binding.node, handle.source, row
                )
        if own.signature and "defined" in term.marks:
            return own._replace(function=self._returned(binding, term, own.signature))
        if shape := own.shape:
            if term not in binding.tables:
                made = self._new_shape(Shape(dict(shape.constructors)))
                binding.tables[term] = shape, made
            theirs = binding.tables[term][1]
            self._match(binding, term, shape, theirs)
            return own._replace(table=theirs)
        return own._replace(arguments=binding.arguments) if own.arguments else own

    def _returned(self, binding: Binding, term: Term, own: Signature) -> Signature:
        """For a closure, as `memoize` gives. Calls of that bind variables too."""
        walker = self.walker
        _, seen = binding.functions.setdefault(term, (own, Signature([], [])))
        seen = seen.find()
        self._stand_in(seen, own)
        walker.widen_parameters(seen, len(own.parameters))
        for position, ours in enumerate([*own.parameters]):
            theirs, part = seen.parameters[position], term.at(position)
            given = self._pass(binding, part, theirs.passed.type)
            functions.pass_to(walker, ours, given)
            walker.flow(self.bound(binding, part, ours.declared.type), theirs.declared)
        own.fewest_arguments = len(own.parameters)
        own.is_used |= seen.is_used
        # Functions that have since joined it may return fewer.
        counts = (seen.fewest_results, own.fewest_results)
        seen.fewest_results = min((it for it in counts if it is not None), default=None)
        self._give(binding, term, [each.type for each in own.results], seen)
        return seen


def _is_narrower(given: Type, declared: Type) -> bool:
    return (given.kinds, given.instances) != (declared.kinds, declared.instances)
