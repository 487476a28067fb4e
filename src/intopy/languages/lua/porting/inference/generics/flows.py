"""Gives a term to each expression of a function, or of a class's methods.

Any operation with no rule here fixes its operands, and gives a fixed result.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence

from intopy.languages.lua.inferred.structures import Signature
from intopy.languages.lua.inferred.types import CLASS, INSTANCE
from intopy.languages.lua.inferred.typing import Holder, LibraryCall
from intopy.languages.lua.ir import linked
from intopy.languages.lua.ir import nodes as ir
from intopy.languages.lua.ir.rewriting import stores_in
from intopy.languages.lua.ir.walking import Body, bodies, operands
from intopy.languages.lua.porting.inference.generics.terms import (
    Term,
    copy_of,
    fixed,
    row_of,
    unify,
)
from intopy.languages.lua.porting.inference.generics.units import (
    Unit,
    is_named,
    may_be_generic,
)
from intopy.languages.lua.porting.inference.rules import functions
from intopy.languages.lua.porting.inference.walker import Walker
from intopy.languages.lua.types.lattice import NIL, NUMBER, STRING


class Flows:
    """It takes callees and tables' forms from the result of plain inference."""

    def __init__(
        self, walker: Walker, unit: Unit, unit_of: Callable[[ir.Function], Unit | None]
    ) -> None:
        self.walker, self.typing, self.unit = walker, walker.typing, unit
        self.unit_of = unit_of
        self.holders: dict[Holder, Term] = {}
        self.closures: dict[ir.Function, Term] = {}

    def add(self, function: ir.Function) -> Term:
        if function not in self.unit.functions:
            term = self.unit.functions[function] = Term()
            if not may_be_generic(self.walker, function):
                term.mark("fixed")
            self._function(function, term)
        return self.unit.functions[function]

    def _function(self, function: ir.Function, term: Term) -> None:
        receiver = functions.receiver_of(self.walker, function)
        for position, local in enumerate(function.parameters):
            if position or receiver is None:
                self.holders[local] = term.part("function", position)
            elif receiver.kinds == INSTANCE:
                self.holders[local] = self.unit.instance
        self._walk(function.body, term.part("function", "results"))

    def _holder(self, holder: Holder, declares: bool = False) -> Term:
        """A variable from outside the unit is fixed."""
        if declares or isinstance(holder, ir.Temporary):
            return self.holders.setdefault(holder, Term())
        return self.holders.get(holder) or fixed()

    def _walk(self, body: Body, results: Term) -> None:
        for node in body:
            if type(node) is ir.Define:
                term = self.closures[node.function] = self._holder(node.name, True)
                self._function(node.function, term.mark("defined"))
                continue
            self._statement(node, results)
            for inner in bodies(node):
                self._walk(inner, results)

    def _statement(self, node: ir.Statement, results: Term) -> None:
        match node:
            case ir.Declare(local=local, value=value):
                unify(self._holder(local, True), self.of(value) if value else Term())
            case ir.Assign(local=local, value=value):
                unify(self._holder(local), self.of(value))
            case ir.AssignMany(locals=locals_, values=values):
                for local, value in zip(locals_, values, strict=True):
                    unify(self._holder(local), self.of(value))
            case ir.Save(temporary=held, value=value):
                is_row = held in self.typing.lists
                unify(self._holder(held), self.row(value) if is_row else self.of(value))
            case ir.Unpack(targets=targets, source=source, is_declaration=declares):
                self._unpack(targets, source, declares)
            case ir.For(targets=targets, source=source):
                self._unpack(targets, source, True)
            case ir.Store() | ir.StoreMany():
                for each in stores_in(node):
                    place = self._entry(self.of(each.table), each.table, each.key)
                    unify(place, self.of(each.value))
            case ir.Append(table=table, value=value):
                unify(self._item(self.of(table)), self.of(value))
            case ir.Return(value=ir.Expression() as value):
                unify(results, self.row(value))
            case ir.Evaluate(value=value):
                self.row(value)
            case _:
                self._fix(operands(node))

    def _unpack(
        self, targets: Sequence[Holder], source: ir.Expression, declares: bool
    ) -> None:
        held = [self._holder(each, declares) for each in targets]
        unify(row_of(held), self.row(source))

    def _fix(self, nodes: Sequence[ir.Expression]) -> Term:
        for each in nodes:
            self.row(each).mark("fixed")
        return fixed()

    def _item(self, table: Term) -> Term:
        table.mark("listed").part("collection", "key").mark("fixed")
        return table.part("collection", "item")

    def _entry(self, table: Term, node: ir.Expression, key: ir.Expression) -> Term:
        shape, name = self.typing[node].shape, key.constant
        if shape and shape.form == "tuple":
            table.mark("fixed")
        if isinstance(name, str) and not (shape and shape.form in ("dict", "set")):
            return table.part("object", name)
        # What plain inference mixed may have made a position dynamic.
        kinds = self.walker.record.value(key).kinds or self.typing[key].kinds
        is_keyed = kinds & ~(NUMBER | NIL) or (shape and shape.form in ("dict", "set"))
        if is_keyed:
            table.mark("keyed")
        keys = unify(table.part("collection", "key"), self.of(key))
        keys.mark("hashed" if is_keyed else "fixed")
        return table.part("collection", "item")

    def _is_own(self, node: ir.Expression) -> bool:
        value = self.typing[node].present()
        return value.kinds == INSTANCE and value.instances == {self.unit.cls}

    def _note(self, node: ir.Expression, term: Term) -> Term:
        if self._is_own(node):
            unify(self.unit.instance, term)
        return unify(self.unit.terms.setdefault(node, term), term)

    def of(self, node: ir.Expression) -> Term:
        if node in self.typing.lists:
            return self.row(node).part("row", 0)
        return self._note(node, self._value(node))

    def row(self, node: ir.Expression) -> Term:
        if node not in self.typing.lists:
            return row_of([self.of(node)])
        found = self._values(node)
        self._note(node, found.part("row", 0))
        return found

    def _value(self, node: ir.Expression) -> Term:
        match node:
            case ir.Constant(value=None):
                return Term()
            case ir.Read(local=local):
                return self._holder(local)
            case ir.Temporary():
                return self._holder(node)
            case ir.Closure(function=function) if function in self.closures:
                return self.closures[function]
            case ir.First(source=source):
                return self.row(source).part("row", 0)
            case ir.Index(table=table, key=key):
                return self._entry(self.of(table), table, key)
            case ir.NewTable():
                return self._table(node)
            case linked.NewObject(names=names, values=values) if self._is_own(node):
                for name, value in zip(names, values, strict=True):
                    unify(self.unit.instance.part("object", name), self.of(value))
                return self.unit.instance
            case ir.Length(operand=operand) if self.typing[operand].kinds != STRING:
                term = self.of(operand)
                if not self.typing[operand].present().is_only(INSTANCE):
                    self._item(term)
            case ir.Truth(operand=operand):
                self.of(operand).mark("tested")
            case ir.Equal(left=left, right=right):
                term = unify(self.of(left), self.of(right))
                if not any(type(each) is ir.Constant for each in (left, right)):
                    term.mark("compared")
            case ir.Choice(left=left, right=right, is_and=is_and):
                term = self.of(left).mark("tested")
                return self.of(right) if is_and else unify(term, self.of(right))
            case ir.Conditional(test=test, when_true=first, when_false=second):
                self._fix([test])
                return unify(self.of(first), self.of(second))
            case _:
                self._fix(operands(node))
        return fixed()

    def _table(self, node: ir.NewTable) -> Term:
        made, shape = Term(), self.typing[node].shape
        for each in node.fields:
            if each.key is not None:
                unify(self._entry(made, node, each.key), self.of(each.value))
            elif type(each.value) is ir.CheckedField:
                place = self._entry(made, node, each.value.key)
                unify(place, self.of(each.value.value))
            else:
                for item in self._listed([each.value]):
                    unify(self._item(made), item)
        return made.mark("fixed") if shape and shape.form == "tuple" else made

    def _listed(self, nodes: Sequence[ir.Expression]) -> list[Term]:
        if not nodes or type(nodes[-1]) is not ir.Spread:
            return [*map(self.of, nodes)]
        source = nodes[-1].source
        last, values = self.row(source), self.typing.lists.get(source)
        self._note(nodes[-1], last.part("row", 0))
        count = len(values.items) if values else 1
        spread = (last.part("row", at) for at in range(max(count, 1)))
        return [*map(self.of, nodes[:-1]), *spread]

    def _values(self, node: ir.Expression) -> Term:
        match node:
            case ir.Temporary():
                return self._holder(node)
            case ir.Spread(source=source):
                return self.row(source)
            case ir.Pack(items=items):
                return row_of(self._listed(items))
            case ir.Entries(argument=argument, walks=walks):
                return self._step(self.of(argument), argument, walks == "items")
            case ir.Call() if node in self.typing.library_calls:
                return self._library(self.typing.library_calls[node])
            case ir.Call():
                return self._call(node)
        return self._fix(operands(node))

    def _step(self, table: Term, node: ir.Expression, is_counted: bool) -> Term:
        shape = self.typing[node].shape
        if is_counted or (shape and shape.form == "list"):
            return row_of([fixed(), self._item(table)])
        return self._pair(table.mark("keyed"))

    def _pair(self, table: Term) -> Term:
        key = table.part("collection", "key").mark("hashed")
        return row_of([key, table.part("collection", "item")])

    def _library(self, call: LibraryCall) -> Term:
        results, others = fixed(), self._listed(call.arguments)
        match call.member.name, others:
            case "table.insert", [table, *others, value]:
                unify(self._item(table), value)
            case "table.remove", [table, *others]:
                results = row_of([self._item(table)])
            case "table.unpack", [table, *others]:
                results = row_of([self._item(table)])
            case "error", _:
                results = Term()
            case "assert", [value, *others]:
                results = row_of([value.mark("tested"), fixed()])
            case "table.move", [source, first, last, start, *targets]:
                self._item(source)
                others = [first, last, start]
                results = row_of([unify(source, targets[0] if targets else source)])
            case "table.sort", [table, order, *others]:
                for position in range(2):
                    unify(order.part("function", position), self._item(table))
                order.part("function", "results").mark("fixed")
            case "ipairs" | "pairs" as name, [table]:
                step = self._step(table, call.arguments[0], name == "ipairs")
                results, others = row_of([Term(form="iterator", parts=step.parts)]), []
            case "next", [table]:
                results, others = self._pair(table), []
        for each in others:
            each.mark("fixed")
        return results

    def _call(self, node: ir.Call) -> Term:
        callee, typing = node.callee, self.typing
        signature = typing.callees[node].find() if node in typing.callees else None
        listed = self._listed(node.arguments)
        arguments, made = [*listed], None
        if type(callee) is linked.Constructor or typing[callee].is_only(CLASS):
            made = self._note(node, Term())
            arguments.insert(0, made)
        elif type(callee) is ir.Method or type(callee) is linked.BaseMethod:
            arguments.insert(0, self.of(callee.receiver))
        elif typing[callee].present().is_only(INSTANCE):
            arguments.insert(0, self.of(callee))
        instance, function = self._callee(signature, arguments)
        if function is None:
            function = fixed() if arguments != listed else self.of(callee)
        for position, argument in enumerate(arguments):
            if position or signature is None or not signature.is_method:
                unify(function.part("function", position), argument)
            elif argument.find() is not self.unit.instance.find():
                unify(instance, argument)
        return row_of([made]) if made else function.part("function", "results")

    def _callee(
        self, signature: Signature | None, arguments: list[Term]
    ) -> tuple[Term, Term | None]:
        """The terms of its receiver, and of itself if that may be generic."""
        if signature is None or not is_named(signature):
            return fixed(), None
        unit, function = self.unit, signature.functions[0]
        if function in self.closures:
            return fixed(), None
        cls, _ = self.walker.methods.get(function, (None, None))
        is_helper = cls is None and unit.instance.find() in map(Term.find, arguments)
        if function in unit.functions or unit.cls and (cls is unit.cls or is_helper):
            return unit.instance, self.add(function)
        if (other := self.unit_of(function)) is None:
            return fixed(), None
        copies: dict[Term, Term] = {}
        return copy_of(other.instance, copies), copy_of(
            other.functions[function], copies
        )
