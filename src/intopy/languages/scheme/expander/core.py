"""The expander's state, and expressions."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Final, Protocol, TypeAlias

from intopy.languages.scheme import nodes
from intopy.languages.scheme.expander.macros import MacroError
from intopy.languages.scheme.expander.scopes import Alias, Binding, Macro, Scope, plain
from intopy.languages.scheme.nodes import Node, Variable
from intopy.languages.scheme.primitives import primitive
from intopy.languages.scheme.reading import Form, Span
from intopy.runtime.scheme.values import NIL, Pair, Symbol, Value, Vector, unchain
from intopy.syntax.depth import Descent
from intopy.syntax.diagnostics import SourceError

_DEEPEST: Final = 4_000
# How many nodes macros may match and build for one top-level form.
_FUEL: Final = 1_000_000


@dataclass(frozen=True, slots=True)
class Use:
    """A list that begins with a built-in keyword."""

    expander: Expander
    keyword: str
    operands: Vector
    scope: Scope
    span: Span

    def error(self, title: str) -> SourceError:
        return self.span.error("bad-syntax", f"{self.keyword}: {title}")

    def expect(self, least: int, most: int | None, usage: str) -> Vector:
        count = len(self.operands)
        if count < least or (most is not None and count > most):
            raise self.error(f"expected ({self.keyword} {usage})")
        return self.operands

    def items(self, datum: Value, least: int = 0, most: int | None = None) -> Vector:
        items, end = unchain(datum)
        if end is not NIL or len(items) < least or len(items) > (most or len(items)):
            span = self.expander.form(datum, self.span).span
            raise span.error("bad-syntax", f"{self.keyword}: malformed part")
        return items

    def identifier(self, datum: Value) -> Symbol:
        if not isinstance(datum, Symbol):
            raise self.error("expected an identifier")
        return datum

    def distinct(self, data: Iterable[Value]) -> list[Symbol]:
        seen: dict[Symbol, None] = {}
        for identifier in map(self.identifier, data):
            if identifier in seen:
                raise self.error(f"'{identifier.name}' is bound twice")
            seen[identifier] = None
        return list(seen)

    def forms(self, data: Iterable[Value]) -> list[Form]:
        return [self.expander.form(datum, self.span) for datum in data]

    def expand(self, datum: Value, scope: Scope | None = None) -> Node:
        form = self.expander.form(datum, self.span)
        return self.expander.expand(form, scope or self.scope)

    def sequence(self, data: Vector, scope: Scope | None = None) -> Node:
        items = [self.expand(datum, scope) for datum in data] or [nodes.Constant(None)]
        return items[0] if len(items) == 1 else nodes.Block(items)


Special: TypeAlias = Callable[[Use], Node]


class LibraryForms(Protocol):
    """Handles the forms that involve libraries and other files."""

    def define(self, use: Use) -> None: ...
    def import_into(self, scope: Scope, use: Use) -> None: ...
    def included(self, use: Use) -> list[Form]: ...
    def chosen_clause(self, use: Use) -> list[Form]: ...


class Expander:
    def __init__(
        self, specials: Mapping[str, Special], libraries: LibraryForms
    ) -> None:
        self.specials = specials
        self.libraries = libraries
        self.spans: dict[Pair, Span] = {}
        self.descent = Descent()
        # Where an unbound name becomes a variable, since a later input may define it.
        self.open_scope: Scope | None = None
        # What a name means at the top level, until its own definition has run.
        self.superseded: dict[Variable, Binding] = {}
        self.function_depth = 0
        self._fuel = _FUEL

    def refuel(self) -> None:
        self._fuel = _FUEL

    def form(self, datum: Value, outer: Span) -> Form:
        return Form(
            datum, self.spans.get(datum, outer) if type(datum) is Pair else outer
        )

    def reduce(self, form: Form, scope: Scope) -> Form | Use:
        """Expands macros until a form's head is something else."""
        while type(form.datum) is Pair and isinstance(form.datum.car, Symbol):
            meaning = scope.resolve(form.datum.car)
            if isinstance(meaning, str) and meaning in self.specials:
                return Use(self, meaning, self._items(form)[1:], scope, form.span)
            if not isinstance(meaning, Macro):
                break
            name = form.datum.car.name
            try:
                form = self.form(meaning.expand(form.datum, scope), form.span)
            except (MacroError, RecursionError) as error:
                reason = error if type(error) is MacroError else "nested too deeply"
                raise form.span.error("bad-macro-use", f"{name}: {reason}") from None
            self._fuel -= meaning.cost
            if self._fuel < 0:
                title = f"the expansion of '{name}' does not end"
                raise form.span.error("endless-expansion", title)
        return form

    def _items(self, form: Form) -> Vector:
        items, end = unchain(form.datum)
        if end is not NIL:
            raise form.span.error("bad-syntax", "a form must be a proper list")
        return items

    def check_depth(self, span: Span) -> None:
        if self.descent.depth > _DEEPEST:
            title = "nested too deeply, or a macro's expansion does not end"
            raise span.error("endless-expansion", title)

    def expand(self, form: Form | Use, scope: Scope) -> Node:
        self.check_depth(form.span)
        node = self.descent.into(self._expand, form, scope)
        node.span = node.span or form.span
        return node

    def _expand(self, form: Form | Use, scope: Scope) -> Node:
        if isinstance(form, Form):
            form = self.reduce(form, scope)
        if isinstance(form, Use):
            return self.specials[form.keyword](form)
        datum, span = form.datum, form.span
        if isinstance(datum, Symbol):
            return self._reference(datum, scope, span)
        if datum is NIL:
            raise span.error("bad-syntax", "() is not an expression", "write '()")
        if type(datum) is not Pair:
            return nodes.Constant(plain(datum))
        callee, *arguments = [
            self.expand(self.form(item, span), scope) for item in self._items(form)
        ]
        return call(callee, arguments)

    def meaning(self, identifier: Symbol, scope: Scope) -> Binding | Symbol:
        meaning = scope.resolve(identifier)
        if isinstance(meaning, Symbol) and self.open_scope is not None:
            meaning = self.open_scope.bind(meaning)
            meaning.is_open = meaning.is_assigned = True
        if isinstance(meaning, Variable) and not self.function_depth:
            return self.superseded.get(meaning, meaning)
        return meaning

    def _reference(self, identifier: Symbol, scope: Scope, span: Span) -> Node:
        meaning = self.meaning(identifier, scope)
        if isinstance(meaning, Variable):
            return nodes.Reference(meaning)
        if isinstance(meaning, Alias | Symbol):
            return nodes.invoke("unbound", nodes.Constant(meaning.name))
        if isinstance(meaning, Macro) or meaning in self.specials:
            raise span.error(
                "bad-syntax", f"'{identifier.name}' is syntax, not a value"
            )
        return nodes.Builtin(primitive(meaning))


def call(callee: Node, arguments: list[Node]) -> Node:
    """A lambda that is called where it stands is only a `let`."""
    if (
        type(callee) is nodes.Lambda
        and not callee.is_variadic
        and callee.accepts(len(arguments))
    ):
        return let(zip(callee.parameters, arguments, strict=True), callee.body)
    return nodes.Call(callee, arguments)


def define(variable: Variable, value: Node) -> nodes.Define:
    if type(value) is nodes.Lambda:
        value.name = variable.name
    return nodes.Define(variable, value, span=value.span)


def let(bindings: Iterable[tuple[Variable, Node]], body: Node) -> Node:
    items: list[Node] = [define(*binding) for binding in bindings]
    return nodes.Block([*items, body]) if items else body
