"""Keeps nil out of the types of variables that are declared ahead of their use."""

from __future__ import annotations

from collections import defaultdict

from intopy.languages.lua.ir import linked
from intopy.languages.lua.ir import nodes as ir
from intopy.languages.lua.ir.rewriting import function_of, library_call
from intopy.languages.lua.ir.walking import (
    Body,
    assigned_by,
    bodies,
    falls_through,
    is_always_true,
    operands,
    subexpressions,
)
from intopy.languages.lua.porting.cleanup.variables import exported, top_level


def drop_unread_nils(program: linked.Program) -> None:
    """`local x` gives no value if each read of `x` comes after an assignment."""
    for module in program.modules.values():
        search = _NilSearch()
        search.walk(top_level(module), set())
        for local in search.declarations.keys() - search.read - exported(module):
            search.declarations[local].value = None


class _NilSearch:
    def __init__(self) -> None:
        self.declarations: dict[ir.Local, ir.Declare] = {}
        # Those that may be read while they still hold their first nil.
        self.read: set[ir.Local] = set()
        # Those that may be unassigned at a jump out of each loop or block.
        self._exits: dict[ir.Label, set[ir.Local]] = defaultdict(set)

    def walk(self, body: Body, unset: set[ir.Local]) -> set[ir.Local]:
        """Gives the variables that may still be unassigned at the end."""
        unset = set(unset)
        for statement in body:
            for node in subexpressions(operands(statement)) if unset else ():
                if type(node) is ir.Read and node.local in unset:
                    self.read.add(node.local)
            if type(statement) is ir.If:
                ends = [(it, self.walk(it, unset)) for it in bodies(statement)]
                unset &= {it for each, end in ends if _goes_on(each) for it in end}
            elif type(statement) is ir.Jump:
                self._exits[statement.label] |= unset
            elif type(statement) is ir.Block:
                unset = self.walk(statement.body, unset) | self._exits[statement.label]
            else:
                for inner in bodies(statement):
                    self.walk(inner, set() if function_of(statement) else unset)
                if type(statement) is ir.While and is_always_true(statement.test):
                    unset &= self._exits[statement.label]
            unset.difference_update(assigned_by(statement))
            match statement:
                case ir.Declare(local=local, value=ir.Constant(value=None)) if not (
                    local.variable.captured_by or local.is_cell
                ):
                    self.declarations[local] = statement
                    unset.add(local)
        return unset


def _goes_on(body: Body) -> bool:
    calls = (each.value for each in body if type(each) is ir.Evaluate)
    return falls_through(body) and all(
        library_call(it, "error") is None for it in calls
    )
