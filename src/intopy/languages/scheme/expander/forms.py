"""The built-in forms that are expressions."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Final, NoReturn

from intopy.languages.scheme.expander import bodies
from intopy.languages.scheme.expander.bodies import body, procedure
from intopy.languages.scheme.expander.core import Special, Use, call, define, let
from intopy.languages.scheme.expander.scopes import Scope, plain
from intopy.languages.scheme.nodes import (
    Assign,
    Block,
    Call,
    Constant,
    If,
    Lambda,
    Node,
    Or,
    Reference,
    Variable,
    invoke,
    is_constant,
)
from intopy.runtime.scheme.printer import describe
from intopy.runtime.scheme.values import (
    NIL,
    ErrorObject,
    Pair,
    Symbol,
    Value,
    Vector,
    chain,
    to_list,
    unchain,
)

# Longer lists of `case` data are searched, rather than compared one by one.
_MOST_COMPARISONS: Final = 6


def _quote(use: Use) -> Node:
    return Constant(plain(use.expect(1, 1, "DATUM")[0]))


def _lambda(use: Use) -> Node:
    formals, *data = use.expect(2, None, "FORMALS BODY ...")
    return procedure(use, formals, data)


def _case_lambda(use: Use) -> Node:
    clauses = [use.items(clause, 2) for clause in use.operands]
    functions = [procedure(use, formals, data, "clause") for formals, *data in clauses]
    return invoke("case-lambda", *functions)


def _if(use: Use) -> Node:
    test, consequent, *rest = use.expect(2, 3, "TEST THEN [ELSE]")
    return If(use.expand(test), use.expand(consequent), use.sequence(rest))


def _set(use: Use) -> Node:
    name, value = use.expect(2, 2, "NAME VALUE")
    meaning = use.expander.meaning(use.identifier(name), use.scope)
    if isinstance(meaning, Symbol):
        return invoke("unbound", Constant(meaning.name))
    if not isinstance(meaning, Variable) or meaning.is_class:
        raise use.error(f"'{use.identifier(name).name}' is not a variable to assign")
    meaning.is_assigned = True
    return Assign(meaning, use.expand(value))


def _splice(use: Use) -> Node:
    items = [use.expander.expand(form, use.scope) for form in bodies.spliced(use)]
    return items[0] if len(items) == 1 else Block(items or [Constant(None)])


def _bindings(use: Use, data: Value) -> list[Vector]:
    return [use.items(binding, 2, 2) for binding in use.items(data)]


def _recursion(function: Lambda, variable: Variable, initial: list[Node]) -> Node:
    start = Call(Reference(variable), initial, span=function.span)
    return Block([define(variable, function), start], is_recursive=True)


def _let(use: Use) -> Node:
    first, *data = use.expect(2, None, "((NAME VALUE) ...) BODY ...")
    pairs = _bindings(use, data.pop(0) if isinstance(first, Symbol) else first)
    names = use.distinct(name for name, _ in pairs)
    values = [use.expand(value) for _, value in pairs]
    scope = Scope(use.scope)
    if not isinstance(first, Symbol):
        variables = list(map(scope.bind, names))
        return let(zip(variables, values, strict=True), body(use, data, scope))
    variable, scope = scope.bind(first), Scope(scope)
    parameters = list(map(scope.bind, names))
    function = Lambda(parameters, body(use, data, scope), span=use.span)
    return _recursion(function, variable, values)


def _let_star(use: Use) -> Node:
    first, *data = use.expect(2, None, "((NAME VALUE) ...) BODY ...")
    scope, bound = use.scope, []
    for name, datum in _bindings(use, first):
        value, scope = use.expand(datum, scope), Scope(scope)
        bound.append((scope.bind(use.identifier(name)), value))
    return let(bound, body(use, data, scope))


def _letrec(use: Use) -> Node:
    first, *data = use.expect(2, None, "((NAME VALUE) ...) BODY ...")
    pairs, scope = _bindings(use, first), Scope(use.scope)
    variables = list(map(scope.bind, use.distinct(name for name, _ in pairs)))
    values = [use.expand(value, scope) for _, value in pairs]
    items = list(map(define, variables, values))
    return Block([*items, body(use, data, scope)], is_recursive=True)


def _let_values(use: Use) -> Node:
    first, *data = use.expect(2, None, "((FORMALS VALUE) ...) BODY ...")
    scope = use.scope
    items: list[Node] = []
    for formals, datum in _bindings(use, first):
        value = use.expand(datum, scope if use.keyword == "let*-values" else use.scope)
        names, is_variadic = bodies.parse_formals(use, formals)
        scope = Scope(scope)
        finishers: list[Callable[[Node], Node]] = [
            partial(define, scope.bind(name)) for name in names
        ]
        items += bodies.unpacking(value, finishers, is_variadic)
    return Block([*items, body(use, data, scope)])


def _let_syntax(use: Use) -> Node:
    first, *data = use.expect(2, None, "((NAME RULES) ...) BODY ...")
    scope = Scope(use.scope)
    home = scope if use.keyword == "letrec-syntax" else use.scope
    for name, rules in _bindings(use, first):
        scope.bindings[use.identifier(name)] = bodies.transformer(use, rules, home)
    return body(use, data, scope)


def _do(use: Use) -> Node:
    usage = "((NAME INIT STEP) ...) (TEST RESULT ...) COMMAND ..."
    first, ending, *commands = use.expect(2, None, usage)
    rows = [use.items(row, 2, 3) for row in use.items(first)]
    initial = [use.expand(row[1]) for row in rows]
    scope, variable = Scope(use.scope), Variable("loop")
    parameters = list(map(scope.bind, use.distinct(row[0] for row in rows)))
    test, *results = use.items(ending, 1)
    steps = [use.expand(row[2] if len(row) == 3 else row[0], scope) for row in rows]
    again = Call(Reference(variable), steps, span=use.span)
    iteration = Block([*(use.expand(each, scope) for each in commands), again])
    inside = If(use.expand(test, scope), use.sequence(results, scope), iteration)
    return _recursion(Lambda(parameters, inside, span=use.span), variable, initial)


def _and(use: Use) -> Node:
    *tests, result = [*map(use.expand, use.operands)] or [Constant(True)]
    for test in reversed(tests):
        result = If(test, result, Constant(False))
    return result


def _any_of(alternatives: list[Node]) -> Node:
    *tests, result = alternatives or [Constant(False)]
    for test in reversed(tests):
        result = Or(test, result)
    return result


def _when(use: Use) -> Node:
    first, *data = use.expect(2, None, "TEST EXPRESSION ...")
    test = use.expand(first)
    wanted = test if use.keyword == "when" else invoke("not", test)
    return If(wanted, use.sequence(data), Constant(None))


def _has_arrow(use: Use, data: Vector, scope: Scope) -> bool:
    if data and scope.means(data[0], "=>"):
        return bool(use.items(to_list(data), 2, 2))
    return False


def _clauses(
    use: Use, data: Vector, scope: Scope, result: Node, wrap: Callable[[Node], Node]
) -> Node:
    """The clauses of `cond` or `guard`. `wrap` is applied to each one's outcome."""
    for form in reversed(use.forms(data)):
        first, *rest = use.items(form.datum, 1)
        found = Variable("found")
        if scope.means(first, "else"):
            if form.datum is not data[-1] or not rest:
                raise use.error("'else' must be the last clause, and not empty")
            result = wrap(use.sequence(rest, scope))
            continue
        test = use.expand(first, scope)
        if not rest and use.keyword == "cond":
            result = Or(test, result)
        elif not rest or _has_arrow(use, rest, scope):
            outcome: Node = Reference(found)
            if rest:
                outcome = call(use.expand(rest[1], scope), [outcome])
            result = let([(found, test)], If(Reference(found), wrap(outcome), result))
        else:
            result = If(test, wrap(use.sequence(rest, scope)), result)
        result.span = form.span
    return result


def _cond(use: Use) -> Node:
    clauses = use.expect(1, None, "CLAUSE ...")
    return _clauses(use, clauses, use.scope, Constant(None), lambda outcome: outcome)


def _case(use: Use) -> Node:
    first, *data = use.expect(2, None, "KEY CLAUSE ...")
    value = use.expand(first)
    key = Variable("key")
    result: Node = Constant(None)
    for form in reversed(use.forms(data)):
        choices, *rest = use.items(form.datum, 2)
        if _has_arrow(use, rest, use.scope):
            outcome = call(use.expand(rest[1]), [Reference(key)])
        else:
            outcome = use.sequence(rest)
        if use.scope.means(choices, "else") and form.datum is data[-1]:
            result = outcome
            continue
        constants = use.items(plain(choices))
        tests: list[Node] = [
            invoke("eqv?", Reference(key), Constant(each)) for each in constants
        ]
        if len(tests) > _MOST_COMPARISONS:
            tests = [invoke("memv", Reference(key), Constant(to_list(constants)))]
        result = If(_any_of(tests), outcome, result, span=form.span)
    return let([(key, value)], result)


def _guard(use: Use) -> Node:
    first, *data = use.expect(2, None, "(NAME CLAUSE ...) BODY ...")
    name, *clauses = use.items(first, 1)
    scope = Scope(use.scope)
    raised = scope.bind(use.identifier(name))
    choice = _clauses(
        use,
        clauses,
        scope,
        Constant(False),
        lambda node: Lambda([], node, name="handle"),
    )
    protected = Lambda([], body(use, data, use.scope), name="attempt")
    return invoke("guard", protected, Lambda([raised], choice, name="choose_handler"))


def _parameterize(use: Use) -> Node:
    first, *data = use.expect(2, None, "((PARAMETER VALUE) ...) BODY ...")
    bindings = [use.expand(each) for pair in _bindings(use, first) for each in pair]
    inside = Lambda([], body(use, data, use.scope), name="body")
    return invoke("parameterize", inside, *bindings)


def _delay(use: Use) -> Node:
    return invoke(
        use.keyword, procedure(use, NIL, use.expect(1, 1, "VALUE"), "delayed")
    )


def _marked(datum: Value, scope: Scope) -> tuple[str, Value]:
    """The keyword and operand of an unquote or the like."""
    if type(datum) is Pair and type(datum.cdr) is Pair and datum.cdr.cdr is NIL:
        for keyword in ("unquote", "unquote-splicing", "quasiquote"):
            if scope.means(datum.car, keyword):
                return keyword, datum.cdr.car
    return "", None


def _template(use: Use, datum: Value, level: int) -> Node:
    use.expander.check_depth(use.span)

    def inner(datum: Value, level: int) -> Node:
        return use.expander.descent.into(_template, use, datum, level)

    if type(datum) is list:
        listed = inner(to_list(datum), level)
        if type(listed) is Constant:
            return Constant(unchain(listed.value)[0])
        return invoke("list->vector", listed)
    if type(datum) is not Pair:
        return Constant(plain(datum))
    keyword, operand = _marked(datum, use.scope)
    if keyword == "unquote" and level == 1:
        return use.expand(operand)
    if keyword:
        level += 1 if keyword == "quasiquote" else -1
        if level == 0:
            raise use.error("unquote-splicing must be inside a list")
        return _prepend([Constant(plain(datum.car))], inner(datum.cdr, level))
    if type(unchain(datum)[1]) is Pair:
        raise use.error("the template is circular")
    # Runs of elements, with a spliced list after each but the last.
    runs: list[list[Node]] = [[]]
    splices = []
    while type(datum) is Pair and not _marked(datum, use.scope)[0]:
        keyword, operand = _marked(datum.car, use.scope)
        if keyword == "unquote-splicing" and level == 1:
            splices.append(use.expand(operand))
            runs.append([])
        else:
            runs[-1].append(inner(datum.car, level))
        datum = datum.cdr
    result = _prepend(runs.pop(), inner(datum, level))
    for run, splice in zip(reversed(runs), reversed(splices), strict=True):
        joined = (
            splice if is_constant(result, NIL) else invoke("append", splice, result)
        )
        result = _prepend(run, joined)
    return result


def _prepend(items: list[Node], tail: Node) -> Node:
    known = [item.value for item in items if type(item) is Constant]
    if type(tail) is Constant and len(known) == len(items):
        return Constant(chain(known, tail.value))
    if is_constant(tail, NIL):
        return invoke("list", *items)
    if len(items) > 1:
        return invoke("append", invoke("list", *items), tail)
    return invoke("cons", items[0], tail) if items else tail


def _syntax_error(use: Use) -> NoReturn:
    message, *irritants = use.expect(1, None, "MESSAGE IRRITANT ...")
    title = describe(ErrorObject(message, to_list(irritants)))
    raise use.span.error("syntax-error", title)


def _misplaced(use: Use) -> NoReturn:
    raise use.error("not allowed here")


_AUXILIARY: Final = "_ ... => else unquote unquote-splicing syntax-rules"

SPECIALS: Final[dict[str, Special]] = {
    **dict.fromkeys((*_AUXILIARY.split(), *bodies.DEFINITIONS), _misplaced),
    **dict.fromkeys(bodies.SPLICES, _splice),
    "and": _and,
    "case": _case,
    "case-lambda": _case_lambda,
    "cond": _cond,
    "delay": _delay,
    "delay-force": _delay,
    "do": _do,
    "guard": _guard,
    "if": _if,
    "lambda": _lambda,
    "let": _let,
    "let*": _let_star,
    "let*-values": _let_values,
    "let-syntax": _let_syntax,
    "let-values": _let_values,
    "letrec": _letrec,
    "letrec*": _letrec,
    "letrec-syntax": _let_syntax,
    "or": lambda use: _any_of([*map(use.expand, use.operands)]),
    "parameterize": _parameterize,
    "quasiquote": lambda use: _template(use, use.expect(1, 1, "TEMPLATE")[0], 1),
    "quote": _quote,
    "set!": _set,
    "syntax-error": _syntax_error,
    "unless": _when,
    "when": _when,
}
