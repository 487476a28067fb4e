"""Type inference: abstract interpretation of the whole program, to a fixed point."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Final, Literal, TypeAlias, assert_never

from intopy.analysis import ranges
from intopy.languages.monkey import lattice, nodes
from intopy.languages.monkey.flow import Flow, literal_key
from intopy.languages.monkey.idioms import division_of_remainder
from intopy.languages.monkey.lattice import (
    ANY,
    ARRAY,
    BOOLEAN,
    EMPTY_ARRAY,
    FALSE,
    FUNCTION,
    HASH,
    INTEGER,
    NEVER,
    NONEMPTY_ARRAY,
    NULL,
    QUOTE,
    STRING,
    TRUE,
    UNKNOWN,
    Origin,
    Type,
    join,
)
from intopy.languages.monkey.locals import Locals
from intopy.languages.monkey.scopes import Scopes
from intopy.runtime.monkey.values import BUILTINS
from intopy.syntax.depth import Descent

# Who else may use the top-level names: nobody, any importer, or later inputs of a REPL,
# which may also bind them again.
Visibility: TypeAlias = Literal["private", "public", "session"]

# Past this much work, every variable and parameter is taken to hold anything.
_STEPS_FOR_ANY_PROGRAM: Final = 50_000
_STEPS_FOR_EACH_EXPRESSION: Final = 25
_DEEPEST_CALL_FOLLOWED: Final = 10_000


@dataclass(slots=True)
class Facts:
    flow: Flow
    types: dict[nodes.Expression, Type] = field(default_factory=dict)
    # Each `+`, `-`, `*` and negation whose result may need wrapping to 64 bits.
    overflows: set[nodes.Expression] = field(default_factory=set)
    # Calls that may meet something other than a function with enough arguments.
    checked_calls: set[nodes.Call] = field(default_factory=set)
    # Functions that may be given too many arguments, and those that may be printed.
    given_extra_arguments: set[Origin] = field(default_factory=set)
    printed: set[Origin] = field(default_factory=set)


class _BudgetExceeded(Exception):
    pass


def infer(body: list[nodes.Statement], scopes: Scopes, visibility: Visibility) -> Facts:
    try:
        return _Inference(scopes, visibility, Flow(is_conservative=False)).run(body)
    except _BudgetExceeded:
        return _Inference(scopes, visibility, Flow(is_conservative=True)).run(body)


class _Inference:
    def __init__(self, scopes: Scopes, visibility: Visibility, flow: Flow) -> None:
        self._scopes = scopes
        self._visibility = visibility
        self._flow = flow
        self._facts = Facts(flow)
        self._descent = Descent()
        self._steps = 0
        self._locals = Locals(scopes, scopes.main, flow, self._facts.types)
        self._function: nodes.Function | None = None
        # The functions that may be called, and those walked in this round or right now.
        self._called: dict[nodes.Function, None] = {}
        self._walked: set[nodes.Function] = set()
        self._active: set[nodes.Function] = set()

    def run(self, body: list[nodes.Statement]) -> Facts:
        flow, facts = self._flow, self._facts
        self._iterate(body)
        # A function that the program never calls must be meant for outside callers.
        for function in self._scopes.functions:
            if function not in self._called or flow.is_conservative:
                flow.escape(flow.made_by(FUNCTION, function))
        self._iterate(body)
        facts.given_extra_arguments.update(flow.escaped)
        facts.printed = flow.within(facts.printed)
        is_open = self._visibility == "session" or "puts" in flow.escaped
        if is_open or UNKNOWN in facts.printed:
            facts.printed.update(flow.escaped)
        return facts

    def _iterate(self, body: list[nodes.Statement]) -> None:
        flow, main = self._flow, self._scopes.main
        changes = -1
        while changes != flow.changes:
            changes = flow.changes
            self._walked.clear()
            self._locals = Locals(self._scopes, main, flow, self._facts.types)
            self._leave(self._block(body))
            if self._visibility == "public":
                for variable in main.variables.values():
                    flow.escape(flow.at(("variable", variable)))
            for origin in list(flow.escaped):
                if isinstance(origin, nodes.Function):
                    flow.escape(self._enter(origin, [ANY] * len(origin.parameters)))
                else:
                    flow.escape(flow.at(("all", origin)))
                    if self._is_changeable(origin):
                        flow.store(origin, None, ANY)
            for function in list(self._called):
                if function not in self._walked:
                    self._walk(function)

    def _is_changeable(self, origin: Origin) -> bool:
        """Whether Python may get hold of an array or a hash, and so change it."""
        is_shared = self._visibility == "public" and origin in self._flow.escaped
        return is_shared and not isinstance(origin, str)

    def _array(self, kinds: int, origin: Origin) -> Type:
        return self._flow.made_by(
            ARRAY if self._is_changeable(origin) else kinds, origin
        )

    def _enter(self, function: nodes.Function, arguments: list[Type]) -> Type:
        self._called[function] = None
        parameters = self._scopes.functions[function].parameters
        for parameter, argument in zip(parameters, arguments, strict=False):
            if self._flow.put(("argument", parameter), argument):
                self._walked.discard(function)
        is_due = function not in self._walked and function not in self._active
        if is_due and self._descent.depth < _DEEPEST_CALL_FOLLOWED:
            self._walk(function)
        return self._flow.at(("result", function))

    def _walk(self, function: nodes.Function) -> None:
        outer = self._locals, self._function
        scope = self._scopes.functions[function]
        self._locals = Locals(self._scopes, scope, self._flow, self._facts.types)
        self._function = function
        self._walked.add(function)
        self._active.add(function)
        self._leave(self._block(function.body))
        self._active.remove(function)
        self._locals, self._function = outer

    def _leave(self, value: Type) -> None:
        if self._function is not None:
            self._flow.put(("result", self._function), value)
        elif self._visibility == "session":
            self._flow.escape(value)

    def _block(self, statements: list[nodes.Statement]) -> Type:
        value = Type(NULL)
        for statement in nodes.reachable(statements):
            if isinstance(statement, nodes.Let):
                value, bound = Type(NULL), self._type(statement.value)
                if statement in self._scopes.targets:
                    self._locals.bind(self._scopes.targets[statement], bound)
                else:
                    self._flow.escape(bound)
            elif isinstance(statement, nodes.Return):
                self._leave(self._type(statement.value))
                self._locals.has_returned, value = True, NEVER
            else:
                value = self._type(statement)
        return value

    def _type(self, node: nodes.Expression) -> Type:
        types = self._facts.types
        self._steps += 1
        budget = _STEPS_FOR_ANY_PROGRAM + _STEPS_FOR_EACH_EXPRESSION * len(types)
        if self._steps > budget and not self._flow.is_conservative:
            raise _BudgetExceeded
        found = types[node] = self._descent.into(self._find, node)
        return found

    def _find(self, node: nodes.Expression) -> Type:
        match node:
            case nodes.Integer():
                return lattice.exactly(node.value)
            case nodes.Boolean():
                return Type(TRUE if node.value else FALSE)
            case nodes.String():
                return Type(STRING)
            case nodes.Name():
                return self._name(node)
            case nodes.Prefix():
                operand = self._type(node.operand)
                if node.operator == "!":
                    return Type(BOOLEAN)
                return self._arithmetic(node, "-", lattice.exactly(0), operand)
            case nodes.Infix():
                return self._infix(node)
            case nodes.If():
                return self._if(node)
            case nodes.Function():
                return self._flow.made_by(FUNCTION, node)
            case nodes.Call():
                return self._call(node)
            case nodes.Array():
                for position, element in enumerate(node.elements):
                    self._flow.store(node, position, self._type(element))
                return self._array(
                    NONEMPTY_ARRAY if node.elements else EMPTY_ARRAY, node
                )
            case nodes.Hash():
                for pair in node.pairs:
                    self._type(pair.key)
                    self._flow.store(
                        node, literal_key(pair.key), self._type(pair.value)
                    )
                return self._flow.made_by(HASH, node)
            case nodes.Index():
                container = self._type(node.container)
                self._type(node.key)
                return self._flow.fetch(container, literal_key(node.key))
            case nodes.Quote():
                for hole in nodes.unquotes(node):
                    self._type(hole)
                return Type(QUOTE)
            case nodes.Unquote():
                self._type(node.value)
                return Type(STRING)
            case _:
                assert_never(node)

    def _name(self, node: nodes.Name) -> Type:
        lookup = self._scopes.lookups[node]
        found = NEVER
        for variable in lookup.variables:
            found = join(found, self._locals.type_of(variable))
        if lookup.is_certain:
            return found
        if self._visibility == "session":
            return join(found, ANY)
        if node.name in BUILTINS:
            return join(found, self._flow.made_by(FUNCTION, node.name))
        return found

    def _infix(self, node: nodes.Infix) -> Type:
        bindings = self._locals.bindings
        left, right = self._type(node.left), self._type(node.right)
        if node.operator in ("==", "!="):
            return Type(BOOLEAN)
        may_concatenate = node.operator == "+" and left.kinds & right.kinds & STRING
        if not may_concatenate and bindings == self._locals.bindings:
            self._locals.limit(node.left, INTEGER)
            self._locals.limit(node.right, INTEGER)
        if node.operator in ("<", ">"):
            return Type(BOOLEAN)
        number = self._arithmetic(node, node.operator, left, right)
        if number.kinds and (division := division_of_remainder(node, self._scopes)):
            types = self._facts.types
            sides = types[division.left], types[division.right]
            return Type(INTEGER, *ranges.remainder(*sides))
        return join(number, Type(STRING)) if may_concatenate else number

    def _arithmetic(
        self, node: nodes.Expression, operator: str, left: Type, right: Type
    ) -> Type:
        self._facts.overflows.discard(node)
        if not left.kinds & right.kinds & INTEGER:
            return NEVER
        if operator != "/" and ranges.may_overflow(operator, left, right):
            self._facts.overflows.add(node)
        return lattice.arithmetic(operator, left, right)

    def _if(self, node: nodes.If) -> Type:
        known = self._locals
        bindings = known.bindings
        self._type(node.condition)
        can_narrow = bindings == known.bindings
        value, outcomes = NEVER, []
        for truth, block in ((True, node.consequence), (False, node.alternative)):
            with known.branch() as outcome:
                if can_narrow:
                    known.assume(node.condition, truth)
                value = join(value, self._block(block or []))
            outcomes.append(outcome)
        known.merge(outcomes)
        return value

    def _call(self, node: nodes.Call) -> Type:
        callee = self._type(node.callee)
        arguments = [self._type(argument) for argument in node.arguments]
        result = NEVER
        if callee.kinds & ~FUNCTION:
            self._facts.checked_calls.add(node)
        for origin in self._flow.in_order(callee.origins):
            if isinstance(origin, nodes.Function):
                if len(arguments) < len(origin.parameters):
                    self._facts.checked_calls.add(node)
                    continue
                if len(arguments) > len(origin.parameters):
                    self._facts.given_extra_arguments.add(origin)
                result = join(result, self._enter(origin, arguments))
            elif origin == UNKNOWN:
                self._facts.checked_calls.add(node)
                for argument in arguments:
                    self._flow.escape(argument)
                result = join(result, ANY)
            elif isinstance(origin, str):
                result = join(result, self._builtin(origin, node, arguments))
        return result

    def _builtin(self, name: str, node: nodes.Call, arguments: list[Type]) -> Type:
        if name == "puts":
            self._facts.printed.update(*(each.origins for each in arguments))
            return Type(NULL)
        if len(arguments) != (2 if name == "push" else 1):
            return NEVER
        if name == "len":
            return lattice.LENGTH
        array = arguments[0]
        found = self._flow.contents(array)
        if name == "push":
            self._flow.store(node, None, join(found, arguments[1]))
            return self._array(NONEMPTY_ARRAY, node)
        if name == "rest":
            self._flow.store(node, None, found)
            found = self._flow.made_by(ARRAY, node)
        return join(found, Type(NULL)) if array.kinds & EMPTY_ARRAY else found
