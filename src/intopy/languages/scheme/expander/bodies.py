"""Bodies and definitions. A first pass finds the names, and a second expands."""

from __future__ import annotations

from collections.abc import Callable
from typing import Final, TypeAlias

from intopy.languages.scheme import nodes
from intopy.languages.scheme.expander.core import Expander, Use, define
from intopy.languages.scheme.expander.macros import MacroError, SyntaxRules
from intopy.languages.scheme.expander.scopes import Binding, Macro, Scope
from intopy.languages.scheme.nodes import Node, Variable
from intopy.languages.scheme.reading import Form
from intopy.runtime.scheme.values import NIL, Pair, Symbol, Value, Vector, cons, unchain

Step: TypeAlias = Callable[[], list[Node]]

DEFINITIONS: Final = (
    "define",
    "define-values",
    "define-syntax",
    "define-record-type",
    "define-library",
    "import",
)
SPLICES: Final = ("begin", "cond-expand", "include", "include-ci")


class Body:
    def __init__(self, expander: Expander, scope: Scope, is_top: bool = False) -> None:
        self._expander = expander
        self._scope = scope
        self._is_top = is_top
        self._steps: list[Step] = []
        # The first meaning of each name that is later given another.
        self._first: dict[Symbol, Binding] = {}

    def expand(self, forms: list[Form]) -> list[Node]:
        for form in forms:
            self._refuel()
            pending = [form]
            while pending:
                pending += reversed(self._scan(pending.pop()))
        self._scope.bindings.update(self._first)
        items: list[Node] = []
        for step in self._steps:
            self._refuel()
            items += step()
        return items

    def _refuel(self) -> None:
        if self._is_top:
            self._expander.refuel()

    def _scan(self, form: Form) -> list[Form]:
        """Gives the forms to scan in its place."""
        use = self._expander.reduce(form, self._scope)
        match use:
            case Use(keyword=keyword) if keyword in SPLICES:
                return spliced(use)
            case Use(keyword="define"):
                self._define(use)
            case Use(keyword="define-values"):
                self._define_values(use)
            case Use(keyword="define-syntax"):
                name, specification = use.expect(2, 2, "NAME (syntax-rules ...)")
                meaning = transformer(use, specification, self._scope)
                self._bind(use.identifier(name), meaning)
            case Use(keyword="define-record-type"):
                self._define_record(use)
            case Use(keyword="import") if self._is_top and self._scope.parent:
                self._expander.libraries.import_into(self._scope.parent, use)
            case Use(keyword="define-library") if self._is_top:
                self._expander.libraries.define(use)
            case _:
                self._steps.append(lambda: [self._expander.expand(use, self._scope)])
        return []

    def _bind(self, identifier: Symbol, meaning: Binding) -> None:
        bindings = self._scope.bindings

        def rebind() -> list[Node]:
            bindings[identifier] = meaning
            return []

        if identifier in bindings:
            self._first.setdefault(identifier, bindings[identifier])
            self._steps.append(rebind)
        rebind()

    def _declare(self, identifier: Symbol) -> Callable[[Node], Node]:
        """Gives a function from the value to its `Define`, or `Assign` if redefined."""
        earlier = self._scope.bindings.get(identifier)
        if isinstance(earlier, Variable) and not earlier.is_class:
            earlier.is_assigned = True
            return lambda value: nodes.Assign(
                earlier, define(earlier, value).value or value, span=value.span
            )
        variable, superseded = Variable(identifier.name), self._expander.superseded
        imported = self._scope.resolve(identifier)
        if self._is_top and isinstance(imported, str | Variable):
            superseded[variable] = imported
        self._bind(identifier, variable)

        def finish(value: Node) -> Node:
            superseded.pop(variable, None)
            return define(variable, value)

        return finish

    def _define(self, use: Use) -> None:
        target, *rest = use.expect(1, None, "NAME VALUE")
        if type(target) is Pair:
            formals = target.cdr
            finish = self._declare(use.identifier(target.car))
            self._steps.append(lambda: [finish(procedure(use, formals, rest))])
        else:
            use.expect(1, 2, "NAME VALUE")
            finish = self._declare(use.identifier(target))
            self._steps.append(lambda: [_at(use, finish(use.sequence(rest)))])

    def _define_values(self, use: Use) -> None:
        formals, value = use.expect(2, 2, "FORMALS VALUE")
        names, is_variadic = parse_formals(use, formals)
        finishers = list(map(self._declare, names))
        self._steps.append(lambda: unpacking(use.expand(value), finishers, is_variadic))

    def _define_record(self, use: Use) -> None:
        usage = "NAME (CONSTRUCTOR FIELD ...) PREDICATE (FIELD ACCESSOR MODIFIER) ..."
        name, constructor, predicate, *data = use.expect(3, None, usage)
        rows = [
            use.items(cons(row, NIL) if isinstance(row, Symbol) else row, 1, 3)
            for row in data
        ]
        labels = use.distinct(row[0] for row in rows)
        fields = {label: Variable(label.name) for label in labels}
        if type(constructor) is Pair:
            constructor, *listed = use.items(constructor)
            labels = use.distinct(listed)
        for label in labels:
            if label not in fields:
                raise use.error(f"there is no field '{label.name}'")
        identifier = use.identifier(name)
        variable = Variable(identifier.name, is_class=True)
        given = [fields[label] for label in labels]
        record = nodes.Record(variable, [*fields.values()], given)
        self._bind(identifier, variable)
        self._steps.append(lambda: [nodes.DefineRecord(record, span=use.span)])

        def define_procedure(
            name: Value, operation: nodes.Operation, *words: str
        ) -> None:
            parameters = list(map(Variable, words))
            operation.arguments = list(map(nodes.Reference, (variable, *parameters)))
            finish = self._declare(use.identifier(name))
            function = nodes.Lambda(parameters, operation, span=use.span)
            self._steps.append(lambda: [finish(function)])

        if constructor is not False:
            words = [label.name for label in labels]
            define_procedure(
                constructor, nodes.Operation("make", record, None, []), *words
            )
        if predicate is not False:
            define_procedure(
                predicate, nodes.Operation("test", record, None, []), "value"
            )
        for (_, *names), slot in zip(rows, fields.values(), strict=True):
            for name in names[:1]:
                define_procedure(
                    name, nodes.Operation("get", record, slot, []), "record"
                )
            for name in names[1:]:
                define_procedure(
                    name, nodes.Operation("set", record, slot, []), "record", "value"
                )


def _at(use: Use, node: Node) -> Node:
    node.span = use.span
    return node


def spliced(use: Use) -> list[Form]:
    if use.keyword == "begin":
        return use.forms(use.operands)
    if use.keyword == "cond-expand":
        return use.expander.libraries.chosen_clause(use)
    return use.expander.libraries.included(use)


def transformer(use: Use, specification: Value, scope: Scope) -> Binding:
    rules = use.expander.reduce(use.forms([specification])[0], scope)
    if isinstance(rules, Form) and isinstance(rules.datum, Symbol):
        meaning = scope.resolve(rules.datum)
        if isinstance(meaning, Macro | str):
            return meaning
    if not isinstance(rules, Use) or rules.keyword != "syntax-rules":
        raise use.error("expected (syntax-rules ...)")
    try:
        return SyntaxRules(rules.operands, scope)
    except MacroError as error:
        raise rules.error(str(error)) from None
    except RecursionError:
        raise rules.error("nested too deeply") from None


def body(use: Use, data: Vector, scope: Scope) -> Node:
    items = Body(use.expander, Scope(scope)).expand(use.forms(data))
    if not data:
        raise use.error("the body is empty")
    if not items or isinstance(items[-1], nodes.Define | nodes.DefineRecord):
        items.append(nodes.Constant(None))
    return items[0] if len(items) == 1 else nodes.Block(items, is_recursive=True)


def parse_formals(use: Use, formals: Value) -> tuple[list[Symbol], bool]:
    names, rest = unchain(formals)
    return use.distinct(names if rest is NIL else [*names, rest]), rest is not NIL


def procedure(
    use: Use, formals: Value, data: Vector, name: str = "procedure"
) -> nodes.Lambda:
    names, is_variadic = parse_formals(use, formals)
    scope = Scope(use.scope)
    parameters = list(map(scope.bind, names))
    use.expander.function_depth += 1
    try:
        inside = body(use, data, scope)
    finally:
        use.expander.function_depth -= 1
    return nodes.Lambda(parameters, inside, is_variadic, name, span=use.span)


def unpacking(
    value: Node, finishers: list[Callable[[Node], Node]], is_variadic: bool
) -> list[Node]:
    """Definitions of the several values of one expression."""
    results = Variable("results")
    shape = [nodes.Constant(len(finishers) - is_variadic), nodes.Constant(True)]
    unpacked = nodes.invoke("unpack", value, *shape[: 1 + is_variadic], span=value.span)
    return [
        define(results, unpacked),
        *(
            finish(
                nodes.invoke("vector-ref", nodes.Reference(results), nodes.Constant(at))
            )
            for at, finish in enumerate(finishers)
        ),
    ]
