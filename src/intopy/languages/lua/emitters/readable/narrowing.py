"""Drops the helpers that only rule out None, where mypy has done so by itself.

if count is not None:               if count is not None:
    total += as_integer(count)          total += count
"""

from __future__ import annotations

import ast
from typing import TypeAlias

from intopy.emit.jumps import falls_through

# The variables that mypy knows not to be None.
Known: TypeAlias = frozenset[str]


class Narrowing:
    def __init__(self) -> None:
        # Calls on one variable, which say only that it is not None.
        self.checks: set[ast.expr] = set()
        # Values that are assigned to such variables, and whose type has no None.
        self.definite: set[ast.expr] = set()

    def apply(self, module: ast.Module) -> None:
        if self.checks:
            self._block(module.body, frozenset())

    def _block(self, statements: list[ast.stmt], known: Known) -> Known:
        for statement in statements:
            known = self._statement(statement, known)
        return known

    def _statement(self, statement: ast.stmt, known: Known) -> Known:
        match statement:
            case ast.FunctionDef():
                self._block(statement.body, frozenset())
                return known
            case ast.If():
                return self._branches(statement, known)
            case ast.While():
                known -= _stored(statement)
                statement.test = self._expression(statement.test, known)
                self._block(statement.body, known | _shown(statement.test, True))
                return known
            case ast.For():
                statement.iter = self._expression(statement.iter, known)
                known -= _stored(statement)
                self._block(statement.body, known)
                return known
            case ast.With():
                self._block(statement.body, known)
                return known - _stored(statement)
            case ast.Assign([ast.Tuple(targets)], ast.Tuple(values)):
                # mypy takes the pairs one at a time.
                self._parts(statement.targets[0], known - _stored(statement))
                for position, target in enumerate(targets[: len(values)]):
                    values[position] = self._expression(values[position], known)
                    known -= _stored(target)
                return known - _stored(statement)
            case ast.AugAssign():
                self._parts(statement, known)
                return known
            case ast.Assign(targets=[ast.Name(name)], value=value) | ast.AnnAssign(
                target=ast.Name(name), value=value
            ) if (value in self.definite):
                self._parts(statement, known)
                return known | {name}
        self._parts(statement, known)
        return known - _stored(statement) if known else known

    def _branches(self, link: ast.If, known: Known) -> Known:
        ends: list[tuple[list[ast.stmt], Known]] = []
        while True:
            link.test = self._expression(link.test, known)
            end = self._block(link.body, known | _shown(link.test, True))
            ends.append((link.body, end))
            known |= _shown(link.test, False)
            if len(link.orelse) != 1 or type(link.orelse[0]) is not ast.If:
                break
            link = link.orelse[0]
        ends.append((link.orelse, self._block(link.orelse, known)))
        reached = [end for body, end in ends if falls_through(body)]
        return frozenset.intersection(*reached) if reached else frozenset()

    def _expression(self, node: ast.expr, known: Known) -> ast.expr:
        match node:
            case ast.Call(args=[ast.Name(name) as variable, *_]) if node in self.checks:
                return variable if name in known else node
            case ast.BoolOp():
                for position, operand in enumerate(node.values):
                    node.values[position] = self._expression(operand, known)
                    known |= _shown(operand, type(node.op) is ast.And)
            case ast.IfExp():
                test = node.test = self._expression(node.test, known)
                node.body = self._expression(node.body, known | _shown(test, True))
                node.orelse = self._expression(node.orelse, known | _shown(test, False))
            case _:
                self._parts(node, known)
        return node

    def _parts(self, node: ast.AST, known: Known) -> None:
        for name, part in ast.iter_fields(node):
            if isinstance(part, ast.expr):
                setattr(node, name, self._expression(part, known))
            elif isinstance(part, list):
                for position, item in enumerate(part):
                    if isinstance(item, ast.expr):
                        part[position] = self._expression(item, known)
                    elif isinstance(item, ast.keyword):
                        self._parts(item, known)


def _shown(test: ast.expr, outcome: bool) -> Known:
    match test:
        case ast.Compare(ast.Name(name), [operator], [ast.Constant(None)]):
            if type(operator) is (ast.IsNot if outcome else ast.Is):
                return frozenset({name})
        case ast.UnaryOp(ast.Not(), operand):
            return _shown(operand, not outcome)
        case ast.BoolOp(operator, operands) if outcome == (type(operator) is ast.And):
            return frozenset().union(*(_shown(each, outcome) for each in operands))
    return frozenset()


def _stored(statement: ast.AST) -> set[str]:
    return {
        node.id
        for node in ast.walk(statement)
        if type(node) is ast.Name and type(node.ctx) is ast.Store
    }
