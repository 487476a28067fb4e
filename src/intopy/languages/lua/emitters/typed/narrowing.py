"""Drops the checks that mypy makes needless, and turns others into assertions.

if node is not None:                        if node is not None:
    return present(node).value                  return node.value
total += present(tree.left).value           assert tree.left is not None
                                            total += tree.left.value
"""

from __future__ import annotations

import ast
from collections.abc import Callable
from typing import Final, NamedTuple, TypeAlias

from intopy.emit import conditions
from intopy.emit.jumps import falls_through
from intopy.languages.lua.types.lattice import BOOLEAN, FALSE, NIL, TRUE

# A variable's name, and then those of any fields.
Path: TypeAlias = tuple[str, ...]
# The kinds that mypy has ruled out for each path.
Known: TypeAlias = dict[Path, int]

_SINGLETONS: Final = {None: NIL, False: FALSE, True: TRUE}


class Check(NamedTuple):
    """A call that gives back its first argument, unless that has one of some kinds."""

    excluded: int
    # An assertion can take its place: of this test of the argument.
    is_assertable: bool = True
    test: Callable[[ast.expr], ast.expr] = conditions.is_not_none
    # A None that got past it would not make the operation raise.
    is_essential: bool = False


class Checks:
    def __init__(self) -> None:
        self.calls: dict[ast.expr, Check] = {}
        # What a call checks, if that is not its first argument.
        self.operands: dict[ast.expr, ast.expr] = {}
        # For a call of `isinstance`, the kinds that it accepts.
        self.tests: dict[ast.expr, int] = {}
        # For an assignment's target, the kinds that its value can't have.
        self.assignments: dict[ast.expr, int] = {}
        # For a read of what other code may change, the kinds that it may give.
        self.changeable: dict[ast.expr, int] = {}
        # mypy keeps what it knows across calls. This is what was learnt since the last.
        self._recent: Known = {}
        # Assertions for the present statement, while nothing in it has had an effect.
        self._assertions: list[ast.stmt] | None = None

    def apply(self, module: ast.Module, exits: set[ast.stmt]) -> None:
        self._exits = exits
        if self.calls:
            self._block(module.body, {})

    def _block(self, statements: list[ast.stmt], known: Known) -> Known | None:
        """Gives what is known at its end, or None if that is not reached."""
        known = dict(known)
        result: list[ast.stmt] = []
        for statement in statements:
            assertions: list[ast.stmt] = []
            self._assertions = assertions
            known = self._statement(statement, known)
            result += (
                *(ast.copy_location(it, statement) for it in assertions),
                statement,
            )
        statements[:] = result
        is_left = not falls_through(result) or not self._exits.isdisjoint(result)
        return None if is_left else known

    def _statement(self, statement: ast.stmt, known: Known) -> Known:
        match statement:
            case ast.FunctionDef() | ast.ClassDef():
                self._block(statement.body, {})
                return known
            case ast.If():
                test = statement.test = self._expression(statement.test, known)
                recent = dict(self._recent)
                first = self._block(statement.body, self._after(known, test, True))
                self._recent = recent
                second = self._block(statement.orelse, self._after(known, test, False))
                if first is not None:
                    self._recent = {}
                if first is None or second is None:
                    return first or second or {}
                return {it: first[it] & second[it] for it in first if it in second}
            case ast.While():
                self._has_effect()
                known = _without(known, statement)
                test = statement.test = self._expression(statement.test, known)
                self._block(statement.body, self._after(known, test, True))
                return known
            case ast.For():
                statement.iter = self._expression(statement.iter, known)
                known, self._recent = _without(known, statement), {}
                self._block(statement.body, known)
                return known
            case ast.With() | ast.Try():
                known = _without(known, statement)
                for item in getattr(statement, "items", ()):
                    self._parts(item, known)
                for part in (statement, *getattr(statement, "handlers", ())):
                    self._block(part.body, known)
                self._block(getattr(statement, "orelse", []), known)
                return known
            case ast.Assign():
                statement.value = self._expression(statement.value, known)
                statement.targets = [
                    self._expression(t, known) for t in statement.targets
                ]
            case _:
                self._parts(statement, known)
        if type(statement) is ast.Assert:
            return self._after(known, statement.test, True)
        if type(statement) is not ast.AugAssign:
            known, self._recent = _without(known, statement), {}
        match statement:
            case ast.Assign([ast.Tuple(targets)] | targets):
                for target in targets:
                    if path := _path(target):
                        known[path] = self.assignments.get(target, 0)
        return known

    def _expression(self, node: ast.expr, known: Known) -> ast.expr:
        match node:
            case ast.Call(args=[operand, *_]) if node in self.calls:
                node.args[0] = self._expression(operand, known)
                return self._check(node, self.calls[node], known)
            case ast.BoolOp():
                node.values[0] = self._expression(node.values[0], known)
                self._assertions = None
                for at in range(1, len(node.values)):
                    is_and = type(node.op) is ast.And
                    known = self._after(known, node.values[at - 1], is_and)
                    node.values[at] = self._expression(node.values[at], known)
            case ast.IfExp():
                test = node.test = self._expression(node.test, known)
                self._assertions = None
                node.body = self._expression(node.body, self._after(known, test, True))
                otherwise = self._after(known, test, False)
                node.orelse = self._expression(node.orelse, otherwise)
            case ast.Lambda() | ast.GeneratorExp() | ast.ListComp():
                self._assertions = None
                self._parts(node, {})
            case _:
                self._parts(node, known)
                if isinstance(
                    node, (ast.Call, ast.NamedExpr, ast.Yield, ast.YieldFrom)
                ):
                    self._has_effect()
        return node

    def _has_effect(self) -> None:
        self._assertions, self._recent = None, {}

    def _check(self, call: ast.Call, check: Check, known: Known) -> ast.expr:
        operand = self.operands.get(call, call.args[0])
        path = _path(operand)
        if path is None or check.is_essential and len(path) > 1:
            return call
        if not check.excluded & ~known.get(path, 0):
            doubted = self.changeable.get(operand, 0) & ~self._recent.get(path, 0)
            # Unless the check is essential, the operation itself raises for a None.
            doubted &= check.excluded & ~(0 if check.is_essential else NIL)
            return call if doubted else operand
        if self._assertions is None or not check.is_assertable:
            return call
        self._assertions.append(ast.Assert(check.test(operand), None))
        for facts in (known, self._recent):
            facts[path] = facts.get(path, 0) | check.excluded
        return operand

    def _parts(self, node: ast.AST, known: Known) -> None:
        for name, part in ast.iter_fields(node):
            if isinstance(part, ast.expr) and name != "annotation":
                setattr(node, name, self._expression(part, known))
            elif isinstance(part, list):
                for position, item in enumerate(part):
                    if isinstance(item, ast.expr):
                        part[position] = self._expression(item, known)
                    elif isinstance(item, (ast.keyword, ast.comprehension)):
                        self._parts(item, known)

    def _after(self, known: Known, test: ast.expr, outcome: bool) -> Known:
        """What is known once a test has had this outcome."""
        subject, excluded = test, NIL | FALSE if outcome else 0
        match test:
            case ast.UnaryOp(ast.Not(), operand):
                return self._after(known, operand, not outcome)
            case ast.BoolOp(operator, operands):
                for each in operands if outcome == (type(operator) is ast.And) else ():
                    known = self._after(known, each, outcome)
                return dict(known)
            case ast.Compare(
                subject, [ast.Is() | ast.IsNot() as op], [ast.Constant(it)]
            ):
                assert it is None or isinstance(it, bool)
                kinds = _SINGLETONS[it]
                excluded = ~kinds if outcome == (type(op) is ast.Is) else kinds
                if kinds & BOOLEAN and excluded < 0:
                    excluded = 0
            case ast.Call(args=[subject, _]) if test in self.tests:
                excluded = ~self.tests[test] if outcome else self.tests[test]
        path = _path(subject.target if type(subject) is ast.NamedExpr else subject)
        if path is None:
            return dict(known)
        self._recent[path] = self._recent.get(path, 0) | excluded
        return known | {path: known.get(path, 0) | excluded}


def _path(code: ast.expr) -> Path | None:
    if type(code) is ast.Attribute:
        owner = _path(code.value)
        return owner and (*owner, code.attr)
    return (code.id,) if type(code) is ast.Name else None


def _without(known: Known, statement: ast.stmt) -> Known:
    """Less what a statement assigns."""
    stored = [
        path
        for node in (ast.walk(statement) if known else ())
        if isinstance(node, (ast.Name, ast.Attribute)) and type(node.ctx) is ast.Store
        if (path := _path(node))
    ]
    return {
        path: kinds
        for path, kinds in known.items()
        if not any(path[: len(each)] == each for each in stored)
    }
