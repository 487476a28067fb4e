"""Removes from a syntax tree what only serves other versions of Lua.

It comes before the lowering, which must know the library's functions by any name.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import fields, replace

from intopy.languages.lua.porting.linking.planning.constants import (
    Constants,
    Known,
    Present,
)
from intopy.languages.lua.porting.linking.planning.library import GLOBALS
from intopy.languages.lua.scopes import analyse_scopes
from intopy.languages.lua.syntax import nodes
from intopy.languages.lua.syntax.parser import parse
from intopy.languages.lua.syntax.walking import AnyNode, children, descendants
from intopy.syntax.diagnostics import SourceError
from intopy.syntax.source import Source


class Folder:
    def __init__(self, tree: nodes.Chunk, source: Source, constants: Constants) -> None:
        self._tree, self._source, self._constants = tree, source, constants
        self._names = constants.names
        self._bound = {binding.name for binding in self._names.scopes.declared}
        # The scopes are out of date once it has.
        self.has_changed = False
        self.made: list[nodes.Expression] = []

    def fold(self) -> None:
        pending: list[AnyNode] = [self._tree.main]
        for node in pending:
            if type(node) is nodes.Block:
                self._block(node)
            else:
                for child in children(node):
                    if isinstance(child, nodes.Expression):
                        self._replace(node, child)
            pending += children(node)

    def _replace(self, parent: AnyNode, old: nodes.Expression) -> None:
        is_target = (type(parent) is nodes.Assign and old in parent.targets) or (
            type(parent) is nodes.FunctionStatement and old is parent.target
        )
        new = self._global(old) if is_target else self._expression(old, parent)
        if new is old:
            return
        self.has_changed = True
        self.made.append(new)
        replace_child(parent, old, new)

    def _global(self, node: nodes.Expression) -> nodes.Expression:
        """`_G.name` as `name`."""
        match node:
            case nodes.Index(key=nodes.String(value=name)) if (
                self._names.path_of(node.table) == GLOBALS
                and name.isidentifier()
                and self._bound.isdisjoint((name, "_ENV"))
            ):
                return nodes.Name(node.start, node.end, node.line, name)
        return node

    def _expression(self, node: nodes.Expression, parent: AnyNode) -> nodes.Expression:
        constants = self._constants
        if type(node) is nodes.Binary and node.operator in ("and", "or"):
            left = constants.value_of(node.left)
            if left is not None and left.is_given:
                is_settled = left.is_true == (node.operator == "or")
                return _single(node.left if is_settled else node.right)
        if type(node) is nodes.Call and (loaded := self._loaded(node)):
            return loaded
        known = constants.value_of(node)
        if known is None or not known.is_given or isinstance(known.value, Present):
            return self._global(node)
        if isinstance(node, nodes.MULTI_VALUED) and _takes_several(parent, node):
            results = None if type(node) is nodes.Vararg else constants.results_of(node)
            if results is None or len(results) != 1:
                return node
        # Using an absent function stays the error that it is.
        is_used = isinstance(parent, (nodes.Call, nodes.Index, nodes.MethodCall))
        if known.value is None and is_used and children(parent)[0] is node:
            return node
        return _literal(node, known)

    def _loaded(self, call: nodes.Call) -> nodes.Expression | None:
        """`load` of a literal as a function, or as what that function returns."""
        if type(call.callee) is nodes.Call and not call.arguments:
            match self._loaded(call.callee):
                case nodes.Function(
                    body=nodes.Block(statements=[nodes.Return(values=[value])])
                ) if not any(type(it) is nodes.Vararg for it in descendants(value)):
                    return value
        match self._names.path_of(call.callee), call.arguments:
            case "assert", [nodes.Call() as inner]:
                return self._loaded(inner)
            case "load", [nodes.String() as text]:
                return self._chunk(text)
        return None

    def _chunk(self, text: nodes.String) -> nodes.Function | None:
        # With this in front, its offsets and lines fall within the literal's.
        breaks = "\n" * (self._source.line_of(text.start) - 1)
        padded = breaks + " " * (text.start + 1 - len(breaks)) + text.value
        source = replace(self._source, text=padded)
        try:
            tree = parse(source, False)
            scopes = analyse_scopes(tree, source, self._names.primitives)
        except SourceError:
            return None
        used = {name.name for name in scopes.globals}
        # Its messages would name another chunk, or a local here would capture a name.
        if used & {"error", "assert", "debug"} or (used | {"_ENV"}) & self._bound:
            return None
        if scopes.environment in scopes.locals.values():
            return None
        body = nodes.Block(text.start, text.end, text.line, tree.main.body.statements)
        is_vararg = scopes.functions[tree.main].uses_vararg
        return nodes.Function(text.start, text.end, text.line, [], is_vararg, body)

    def _block(self, block: nodes.Block) -> None:
        has_labels = any(type(each) is nodes.Label for each in block.statements)
        folded: list[nodes.Statement] = []
        pending = block.statements[::-1]
        while pending:
            statement = pending.pop()
            if self._changes_nothing(statement):
                self.has_changed = True
            elif type(statement) is not nodes.If or not self._prune(statement):
                folded.append(statement)
            elif (taken := statement.otherwise) is not None:
                kinds = {type(each) for each in taken.statements}
                if has_labels or nodes.Label in kinds or (pending and _declares(taken)):
                    folded.append(nodes.Do(taken.start, taken.end, taken.line, taken))
                else:
                    if nodes.Return in kinds:
                        pending.clear()
                    pending += taken.statements[::-1]
        block.statements = folded

    def _changes_nothing(self, statement: nodes.Statement) -> bool:
        """As `table.unpack = table.unpack or unpack` does."""
        match statement:
            case nodes.Assign(targets=[target], values=[value]):
                known, place = self._constants.value_of(value), self._names.place_of(
                    target
                )
                return bool(known and place and known.value == Present(place))
        return False

    def _prune(self, statement: nodes.If) -> bool:
        """Drops branches that are never taken. Whether no test is left."""
        kept: list[nodes.Branch] = []
        for position, branch in enumerate(statement.branches):
            known = self._constants.value_of(branch.condition)
            if known is None or not known.is_given:
                kept.append(branch)
                continue
            self.has_changed = True
            if not known.is_true:
                self._forget(branch.body)
                continue
            for block in _blocks_after(statement, position):
                self._forget(block)
            statement.otherwise = branch.body
            break
        statement.branches = kept
        return not kept

    def _forget(self, block: nodes.Block) -> None:
        comments = self._tree.comments
        comments[:] = [it for it in comments if not block.start <= it.start < block.end]


def replace_child(
    parent: AnyNode, old: nodes.Expression, new: nodes.Expression
) -> None:
    for each in fields(parent):
        held = getattr(parent, each.name)
        if held is old:
            setattr(parent, each.name, new)
        elif type(held) is list:
            held[:] = [new if item is old else item for item in held]


def _blocks_after(statement: nodes.If, position: int) -> Iterator[nodes.Block]:
    yield from (branch.body for branch in statement.branches[position + 1 :])
    if statement.otherwise is not None:
        yield statement.otherwise


def _declares(block: nodes.Block) -> bool:
    """Whether it has variables that later statements must not see."""
    kinds = {type(each) for each in block.statements}
    return nodes.Return not in kinds and bool(
        kinds & {nodes.Local, nodes.LocalFunction}
    )


def _takes_several(parent: AnyNode, node: nodes.Expression) -> bool:
    match parent:
        case nodes.Local():
            return (
                len(parent.bindings) > len(parent.values) and node is parent.values[-1]
            )
        case nodes.Assign():
            return (
                len(parent.targets) > len(parent.values) and node is parent.values[-1]
            )
        case nodes.Call() | nodes.MethodCall():
            return node in parent.arguments[-1:]
        case nodes.Field():
            return parent.key is None
    return isinstance(parent, (nodes.Return, nodes.GenericFor, nodes.CallStatement))


def _single(node: nodes.Expression) -> nodes.Expression:
    if isinstance(node, nodes.MULTI_VALUED):
        return nodes.Parenthesized(node.start, node.end, node.line, node)
    return node


def _literal(node: nodes.Expression, known: Known) -> nodes.Expression:
    place, value = (node.start, node.end, node.line), known.value
    if isinstance(value, bool):
        return nodes.Boolean(*place, value)
    if isinstance(value, str):
        return nodes.String(*place, value)
    if isinstance(value, (int, float)):
        return nodes.Number(*place, value)
    return nodes.Nil(*place)
