"""Moving a statement or a function to a shallower place, with its meaning intact."""

from __future__ import annotations

import ast
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import count
from typing import Final, TypeVar

from intopy.emit import build
from intopy.emit.comments import is_comment
from intopy.emit.jumps import falls_through
from intopy.emit.outlined_types import TypeOf, declare_shared, outcome_type
from intopy.emit.positions import SiteTable, site_of
from intopy.emit.walking import CHILDREN, walk

Statement = TypeVar("Statement", bound=ast.stmt)

_ENCLOSE_MODULE: Final = "intopy.runtime.lifting"


def located(statement: Statement, anchor: ast.AST) -> Statement:
    """Gives a new statement an anchor's site, and the line that `unparse` asks for."""
    statement.lineno = getattr(anchor, "lineno", 1)
    if site_of(anchor):
        statement.col_offset = site_of(anchor)
    return statement


def assign(name: str, value: ast.expr, anchor: ast.AST) -> ast.stmt:
    return located(build.assign(name, value), anchor)


def _define(name: str, body: list[ast.stmt], anchor: ast.AST) -> ast.FunctionDef:
    return located(build.function(name, build.parameters([]), body), anchor)


def _declare_local(name: str) -> ast.stmt:
    """An annotation makes a name local, and runs no code."""
    return ast.AnnAssign(build.target(name), build.name("object"), None, 1)


def _in_same_scope(roots: Iterable[ast.AST]) -> Iterator[ast.AST]:
    pending = list(roots)
    for node in pending:
        yield node
        if isinstance(node, ast.FunctionDef | ast.Lambda):
            pending += node.args.defaults
        elif isinstance(node, ast.comprehension):
            pending += (node.iter, *node.ifs)
        elif not isinstance(node, ast.ClassDef):
            pending += CHILDREN[type(node)](node)


def _bound_names(roots: Iterable[ast.AST]) -> set[str]:
    names: set[str] = set()
    for node in _in_same_scope(roots):
        if isinstance(node, ast.Name):
            if isinstance(getattr(node, "ctx", None), ast.Store | ast.Del):
                names.add(node.id)
        elif isinstance(node, ast.alias):
            names.add(node.asname or node.name.partition(".")[0])
        elif name := getattr(node, "name", None) or getattr(node, "rest", None):
            names.add(name)
    return names


def _mentioned_names(root: ast.AST) -> set[str]:
    names: set[str] = set()
    for node in walk([root]):
        if isinstance(node, ast.Global | ast.Nonlocal):
            names.update(node.names)
        for field in ("id", "name", "asname", "arg"):
            if isinstance(name := getattr(node, field, None), str):
                names.add(name)
    return names


class Scope:
    def __init__(self, node: ast.FunctionDef | ast.Module, outer: Scope | None) -> None:
        self.node = node
        self.outer = outer
        # What goes at the start of its body, once all the moving is done.
        self.prelude: list[ast.stmt] = []
        self.shared: set[str] = set()
        self.blocks: list[ast.FunctionDef] = []

    @cached_property
    def kinds(self) -> dict[str, type[ast.Global | ast.Nonlocal] | None]:
        """How it declares each name of its own; None for a local."""
        if isinstance(self.node, ast.Module):
            return {}
        signature = ast.iter_child_nodes(self.node.args)
        parameters = {node.arg for node in signature if isinstance(node, ast.arg)}
        kinds: dict[str, type[ast.Global | ast.Nonlocal] | None]
        kinds = dict.fromkeys(parameters | _bound_names(self.node.body))
        for node in _in_same_scope(self.node.body):
            if isinstance(node, ast.Global | ast.Nonlocal):
                kinds.update(dict.fromkeys(node.names, type(node)))
        return kinds

    def is_global(self, name: str) -> bool:
        scope = self
        while name not in scope.kinds:
            if scope.outer is None:
                return True
            scope = scope.outer
        return scope.kinds[name] is ast.Global

    def declarations(self, names: Iterable[str]) -> list[ast.stmt]:
        """What lets a function inside this scope assign to these names."""
        global_names = sorted(name for name in names if self.is_global(name))
        other_names = sorted(name for name in names if not self.is_global(name))
        both = ast.Global(global_names), ast.Nonlocal(other_names)
        return [declaration for declaration in both if declaration.names]


class _Exits:
    """Makes a statement fit to be the body of a function, which returns how it left.

    A `break`, `continue` or `return` becomes `return NUMBER`, and the caller runs the
    original, so a tail call stays in tail position. Inside `with` or `try`, a `return`
    must compute its value in place, and passes it back in a tuple.
    """

    def __init__(self, body: list[ast.stmt], keeps_types: bool) -> None:
        self._keeps_types = keeps_types
        self.repeated: list[ast.stmt] = []
        self.returns_values = False
        self.declarations: list[ast.stmt] = []
        self._numbers: dict[object, int] = {}
        pending = [(body, False, False)]
        for suite, is_in_loop, is_guarded in pending:
            suite[:] = [self._adapt(each, is_in_loop, is_guarded) for each in suite]
            for statement in suite:
                if isinstance(statement, ast.FunctionDef | ast.ClassDef):
                    continue
                loops = isinstance(statement, ast.For | ast.While)
                guards = is_guarded or isinstance(statement, ast.With | ast.Try)
                clauses = getattr(
                    statement, "handlers", getattr(statement, "cases", [])
                )
                for owner in (statement, *clauses):
                    pending.append(
                        (getattr(owner, "body", []), is_in_loop or loops, guards)
                    )
                for name in ("orelse", "finalbody"):
                    pending.append((getattr(statement, name, []), is_in_loop, guards))

    def _adapt(
        self, statement: ast.stmt, is_in_loop: bool, is_guarded: bool
    ) -> ast.stmt:
        if isinstance(statement, ast.Break | ast.Continue) and not is_in_loop:
            return self._repeat(statement, type(statement))
        if isinstance(statement, ast.Return):
            if not is_guarded:
                return self._repeat(statement, statement)
            self.returns_values = True
            value = statement.value or ast.Constant(None)
            return located(ast.Return(ast.Tuple([value], ast.Load())), statement)
        if isinstance(statement, ast.Global | ast.Nonlocal):
            self.declarations.append(statement)
            return ast.Pass()
        # An annotation is not allowed on a nonlocal.
        if isinstance(statement, ast.AnnAssign) and not self._keeps_types:
            if statement.value is None:
                return ast.Pass()
            return located(ast.Assign([statement.target], statement.value), statement)
        return statement

    def _repeat(self, statement: ast.stmt, key: object) -> ast.stmt:
        if key not in self._numbers:
            self._numbers[key] = len(self.repeated)
            self.repeated.append(statement)
        return located(ast.Return(ast.Constant(self._numbers[key])), statement)

    def dispatch(self, outcome: str, anchor: ast.AST) -> Iterator[ast.stmt]:
        for number, statement in enumerate(self.repeated):
            test = ast.Compare(build.name(outcome), [ast.Eq()], [ast.Constant(number)])
            yield located(ast.If(test, [statement], []), anchor)
        if self.returns_values:
            holds_value: ast.expr = build.name(outcome)
            if self._keeps_types:
                holds_value = build.call(
                    build.name("isinstance"), holds_value, build.name("tuple")
                )
            value = ast.Subscript(build.name(outcome), ast.Constant(0), ast.Load())
            yield located(ast.If(holds_value, [ast.Return(value)], []), anchor)


class Outliner:
    def __init__(
        self, module: ast.Module, sites: SiteTable, type_of: TypeOf | None
    ) -> None:
        self._type_of = type_of
        # What a `return` gives, for the statements inside each block.
        self._returned: dict[ast.AST, ast.expr | None] = {}
        self.top = Scope(module, None)
        self._sites = sites
        self._numbers = count(1)
        self._changed = {self.top: None}

    @cached_property
    def _taken(self) -> set[str]:
        return _mentioned_names(self.top.node)

    def fresh_name(self, stem: str) -> str:
        names = (f"_{stem}_{number}" for number in self._numbers)
        return next(name for name in names if name not in self._taken)

    def outline(
        self, statement: ast.stmt, scope: Scope, anchor: ast.AST
    ) -> tuple[list[ast.stmt], list[ast.stmt]]:
        """The body of a statement's new function, and what takes the statement's place.

        def _block_1():
            nonlocal x
            STATEMENT
        ...
        _outcome_2 = _block_1()
        if _outcome_2 == 0: break
        """
        name = self.fresh_name("block")
        bound = _bound_names([statement])
        declarations = scope.declarations(bound)
        if scope is not self.top or self._type_of is not None:
            scope.shared.update(each for each in bound if scope.kinds.get(each) is None)
        body = [statement]
        is_endless = self._type_of is not None and not falls_through(body)
        exits = _Exits(body, self._type_of is not None)
        body[:0] = declarations
        scope.prelude[:0] = exits.declarations
        scope.blocks.append(block := _define(name, body, anchor))
        scope.prelude.append(block)
        if self._type_of is not None:
            self._annotate(block, statement, scope, exits)
        self._changed[scope] = None
        self._sites.add_block(name)
        call = ast.Call(build.name(name), [], [])
        ending = [located(build.unreachable(), anchor)] * is_endless
        if not exits.repeated and not exits.returns_values:
            return body, [located(ast.Expr(call), anchor), *ending]
        outcome = self.fresh_name("outcome")
        dispatch = exits.dispatch(outcome, anchor)
        return body, [assign(outcome, call, anchor), *dispatch, *ending]

    def _annotate(
        self, block: ast.FunctionDef, statement: ast.stmt, scope: Scope, exits: _Exits
    ) -> None:
        outer = self._returned.get(statement, getattr(scope.node, "returns", None))
        returned = outer if exits.returns_values else None
        block.returns = outcome_type(bool(exits.repeated), returned)
        self._returned.update(dict.fromkeys(_in_same_scope([statement]), block.returns))
        if exits.repeated or exits.returns_values:
            block.body.append(ast.Return(ast.Constant(None)))

    def lift(
        self, function: ast.FunctionDef, scope: Scope, anchor: ast.AST
    ) -> ast.stmt:
        """Moves a `def` to the top level, and gives what takes its place.

        def _nested_1():
            x: object
            def _define_2():
                def f(): ...
                return f
            return _define_2
        ...
        f = enclose(_nested_1, lambda: (x, f))
        """
        name, inner = self.fresh_name("nested"), self.fresh_name("define")
        mentioned = _mentioned_names(function)
        captured = sorted(each for each in mentioned if not scope.is_global(each))
        own = scope.declarations([function.name])
        definer = _define(
            inner, [*own, function, ast.Return(build.name(function.name))], anchor
        )
        body = [*map(_declare_local, captured), definer, ast.Return(build.name(inner))]
        self.top.prelude.append(_define(name, body, anchor))
        variables = ast.Tuple([build.name(each) for each in captured], ast.Load())
        arguments = [build.name(name), ast.Lambda(build.parameters([]), variables)]
        return assign(
            function.name, ast.Call(build.name(self._enclose), arguments, []), anchor
        )

    @cached_property
    def _enclose(self) -> str:
        name = self.fresh_name("enclose")
        names = [ast.alias("enclose", name)]
        self.top.prelude.insert(0, ast.ImportFrom(_ENCLOSE_MODULE, names, 0))
        return name

    def finish(self) -> None:
        for scope in self._changed:
            body = scope.node.body
            start = 0
            while start < len(body) and _is_preamble(body[start]):
                start += 1
            if self._type_of is None:
                declarations = [*map(_declare_local, sorted(scope.shared))]
            else:
                declarations = declare_shared(
                    scope.node, scope.blocks, scope.shared, self._type_of
                )
            body[start:start] = (*declarations, *scope.prelude)


def _is_preamble(statement: ast.stmt) -> bool:
    if isinstance(statement, ast.Expr):
        return isinstance(statement.value, ast.Constant) or is_comment(statement)
    return isinstance(statement, ast.ImportFrom | ast.Global | ast.Nonlocal)
