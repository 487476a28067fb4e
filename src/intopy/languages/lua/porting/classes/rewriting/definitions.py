"""Gathers a class's statements, with their comments, into one definition."""

from __future__ import annotations

from collections.abc import Set

from intopy.languages.lua.annotations.docstrings import docstring_text
from intopy.languages.lua.ir import linked
from intopy.languages.lua.ir import nodes as ir
from intopy.languages.lua.ir.rewriting import (
    Node,
    transform_operands,
    with_field_comments,
    with_operands,
)
from intopy.languages.lua.ir.walking import Body, operands
from intopy.languages.lua.porting.classes.evaluation.top_levels import Declaration
from intopy.languages.lua.porting.classes.recognition.model import Candidate
from intopy.languages.lua.porting.classes.rewriting.context import Rewriter
from intopy.languages.lua.porting.cleanup.aliases import remove_statements
from intopy.languages.lua.porting.cleanup.effects import is_inert, is_inert_itself
from intopy.languages.lua.porting.cleanup.variables import top_level


class Definer:
    """Defines the classes of one module."""

    def __init__(self, rewriter: Rewriter, module: linked.Module) -> None:
        self._rewriter, self._module = rewriter, module
        self._world = rewriter.discovery.world
        self._body = body = top_level(module)
        self._positions = {statement: at for at, statement in enumerate(body)}
        self._defines = {it.function: it for it in body if type(it) is ir.Define}
        self._declared = {
            it.local: at for at, it in enumerate(body) if type(it) is ir.Declare
        }
        self._removed: set[ir.Statement] = set()
        self._replaced: dict[ir.Expression, ir.Expression] = {}
        # The position of the statement that each class's definition comes before.
        self._starts: dict[Candidate, int] = {}

    def run(self) -> None:
        rewriter = self._rewriter
        for candidate in rewriter.classes:
            if candidate.place.module is self._module:
                self._define(candidate)
        for candidate, start in sorted(self._starts.items(), key=lambda it: it[1])[
            ::-1
        ]:
            self._body.insert(start, rewriter.definitions[candidate])
        for statement in self._body:
            if type(statement) is ir.Define:
                function = statement.function
                statement.function = rewriter.stand_ins.get(function, function)
            for each in (
                statement.body if type(statement) is linked.DefineClass else [statement]
            ):
                transform_operands(each, self._change)
            if (
                type(statement) is ir.Evaluate
                and type(statement.value) is linked.ClassValue
            ):
                self._removed.add(statement)
        remove_statements(self._body, self._removed)

    def _change(self, node: ir.Expression) -> ir.Expression:
        if type(node) is ir.Closure:
            node.function = self._rewriter.stand_ins.get(node.function, node.function)
        if type(node) is ir.First and type(node.source) is linked.ClassValue:
            return node.source
        return self._replaced.get(node, node)

    def _define(self, candidate: Candidate) -> None:
        rewriter = self._rewriter
        cls, body = rewriter.classes[candidate], list[ir.Statement]()
        start = self._starts[candidate] = self._start(candidate)
        rewriter.definitions[candidate] = linked.DefineClass(cls.line, cls, body)
        if type(candidate.place.statement) is ir.Declare:
            position = self._positions[candidate.place.statement]
            comments = self._comments_above(position) + self._comments_beside(position)
            self._removed.update(comments)
            cls.docstring = docstring_text(it.text or "" for it in comments) or None
        kept: set[ir.Expression] = set()
        # Python's classes list their attributes first.
        functions: Body = []
        unplaced = cls.initialiser
        for name, member in candidate.members.items():
            line = member.place.statement.line
            if name in cls.aliases:
                functions += self._take(member, [], False)
                continue
            methods = [cls.methods[name]] if name in cls.methods else []
            if unplaced is not None and unplaced.name == name:
                methods, unplaced = [unplaced, *methods], None
            parts: Body = [linked.DefineMethod(line, method) for method in methods]
            if not parts and self._can_move(member, start):
                parts = [linked.DefineAttribute(line, name, member.expression)]
            if parts:
                kept.add(member.expression)
                (functions if methods else body).extend(
                    self._take(member, parts, bool(methods))
                )
            elif type(member.node) is ir.NewTable:
                rewriter.refuse(
                    candidate, f"its '{name}' is set before its base exists"
                )
        if unplaced is not None:
            # It was a function outside the class.
            body.append(linked.DefineMethod(cls.line, unplaced))
        body += functions
        for member in candidate.plumbing:
            self._take(member, [], True)
            if type(member.node) is ir.Store:
                self._check_dropped(candidate, member.node, kept)
        self._replace_makers(candidate, kept)

    def _start(self, candidate: Candidate) -> int:
        """Where the class is declared, or later if a base does not exist by then."""
        start = self._positions[candidate.place.statement]
        last = max(
            [start, *(self._positions[it.place.statement] for it in candidate.events)]
        )
        imports = {
            it.module: at
            for at, it in reversed([*enumerate(self._body[:last])])
            if type(it) is linked.Import
        }
        for base in candidate.bases:
            if base in self._starts:
                start = max(start, self._starts[base])
            elif imports:
                start = max(
                    start, imports.get(base.place.module, max(imports.values())) + 1
                )
        return start

    def _can_move(self, member: Declaration, start: int) -> bool:
        """Whether an attribute's value can be worked out in the class's body."""
        if (
            type(member.node) is ir.NewTable
            and self._positions[member.place.statement] == start
        ):
            return True
        for node in with_operands([member.expression]):
            if type(node) is ir.Read:
                is_early = self._declared.get(node.local, start) < start
                if node.local.variable.is_assigned or not is_early:
                    return False
            elif not is_inert_itself(node) or isinstance(
                node, (ir.Closure, ir.Temporary, linked.ModuleRead)
            ):
                return False
        return True

    def _comments_above(
        self, position: int, crosses_gaps: bool = False
    ) -> list[ir.Comment]:
        comments: list[ir.Comment] = []
        while position and type(above := self._body[position - 1]) is ir.Comment:
            is_gap = above.text is None and not crosses_gaps
            if is_gap or above.is_trailing or above in self._removed:
                break
            comments.insert(0, above)
            position -= 1
        return comments

    def _comments_beside(self, position: int) -> list[ir.Comment]:
        following = self._body[position + 1 : position + 2]
        return [it for it in following if type(it) is ir.Comment and it.is_trailing]

    def _take(self, member: Declaration, parts: Body, drops_function: bool) -> Body:
        """Removes a member's statements. Gives its new ones, amid its comments."""
        statement, expression = member.place.statement, member.expression
        first = last = self._positions[statement]
        if type(expression) is ir.Closure and drops_function:
            self._removed.add(self._defines[expression.function])
            first = self._positions[self._defines[expression.function]]
        if type(member.node) is ir.Call:
            return parts
        if type(member.node) is ir.NewTable:
            values = [each.value for each in member.node.fields]
            return with_field_comments(member.node, values.index(expression), parts)
        if type(statement) is ir.StoreMany:
            statement.stores = [it for it in statement.stores if it is not member.node]
            self._removed.update([] if statement.stores else [statement])
            return parts
        # Headings and other remarks since the statement before go with a member.
        above = self._comments_above(first, bool(parts))
        beside = self._comments_beside(last)
        self._removed.update(above, beside, [statement])
        return [
            *(ir.Comment(0, it.text) for it in above),
            *parts,
            *(ir.Comment(0, it.text, True) for it in beside),
        ]

    def _replace_makers(self, candidate: Candidate, kept: Set[ir.Expression]) -> None:
        rewriter, world = self._rewriter, self._world
        for part in candidate.parts & world.literals.keys():
            self._replaced[world.literals[part]] = rewriter.class_value(candidate, part)
            self._check_dropped(candidate, world.literals[part], kept)
        for event in candidate.events:
            statement = event.place.statement
            self._check_dropped(candidate, event.node, kept)
            if event.results == (candidate.table,):
                self._replaced[event.node] = rewriter.class_value(candidate)
            elif type(statement) is ir.Evaluate and statement.value is event.node:
                self._removed.add(statement)
            else:
                rewriter.refuse(candidate, "a call that makes it gives another value")

    def _check_dropped(
        self, candidate: Candidate, node: Node, kept: Set[ir.Expression]
    ) -> None:
        """What goes must have been evaluated, or have no effect."""
        for operand in operands(node):
            if operand in kept or is_inert(operand):
                continue
            if type(operand) is ir.Call and operand not in self._world.known:
                reason = "it is made from a value that only a run gives"
                self._rewriter.refuse(candidate, reason)
            self._check_dropped(candidate, operand, kept)
