"""How a chunk uses its variables, where that chooses among readable forms."""

from __future__ import annotations

from collections import Counter
from math import inf
from typing import Final

from intopy.languages.lua.scopes.variables import Scopes, Variable
from intopy.languages.lua.syntax import nodes
from intopy.languages.lua.syntax.walking import AnyNode, children

# Copying a string on each of this many iterations costs next to nothing.
_FEW_ITERATIONS: Final = 256
_SHALLOW: Final = 7
# One indexing in a loop counts as this many outside it.
_IN_A_LOOP: Final = 3


class Usage:
    """It knows nothing until `learn` is called, and only readable code needs it."""

    def __init__(self) -> None:
        # How often each variable is called.
        self.calls: Counter[Variable] = Counter()
        # Each `s = s .. x` of a long loop, with its variable.
        self.extensions: dict[nodes.Expression, Variable] = {}
        # Functions that nest so deeply that parts of them may be moved out.
        self.deep: set[nodes.Function] = set()
        # Constructors whose tables will probably get a metatable.
        self.objects: set[nodes.Expression] = set()
        self._indexings: dict[Variable, list[int]] = {}
        self._last_assigned: dict[Variable, int] = {}
        # The values that a function's outermost statements assign, with their targets.
        self._outermost: dict[nodes.Expression, int] = {}

    def indexings_once_settled(
        self, variable: Variable, source: nodes.Expression | None
    ) -> int:
        """How many follow its declaration or this assignment, if it is the last."""
        uses = self._indexings.get(variable, ())
        if source is None:
            return 0 if variable.is_assigned else len(uses)
        if variable.is_assigned_by_closure or self._outermost.get(
            source, -1
        ) != self._last_assigned.get(variable):
            return 0
        return sum(start >= source.end for start in uses)

    def _note_assignment(
        self, targets: list[nodes.Name | nodes.Index], scopes: Scopes
    ) -> None:
        for target in targets:
            if type(target) is nodes.Name and (variable := scopes.locals.get(target)):
                last = self._last_assigned.get(variable, 0)
                self._last_assigned[variable] = max(last, target.start)

    def _note_object(self, call: nodes.Call | nodes.MethodCall, scopes: Scopes) -> None:
        match call:
            case nodes.Call(
                callee=nodes.Name(name="setmetatable"), arguments=[table, _]
            ) | nodes.MethodCall(method=nodes.String(value="new"), arguments=[table]):
                variable = (
                    scopes.locals.get(table) if type(table) is nodes.Name else None
                )
                self.objects.add(variable and variable.initializer or table)

    def learn(self, chunk: nodes.Chunk, scopes: Scopes) -> None:
        pending: list[tuple[AnyNode, float, int, nodes.Function, int]]
        pending = [(chunk.main, 1, 0, chunk.main, 0)]
        for node, iterations, loop, function, depth in pending:
            if type(node) is nodes.Assign:
                self._note_assignment(node.targets, scopes)
                if depth == 1:
                    self._outermost[node.values[0]] = node.targets[0].start
            elif isinstance(node, (nodes.Call, nodes.MethodCall)):
                self._note_object(node, scopes)
            match node:
                case nodes.FunctionStatement():
                    self._note_assignment([node.target], scopes)
                case nodes.Index(
                    table=nodes.Name() as name
                ) if name in scopes.locals and (
                    function is not chunk.main or iterations > 1
                ):
                    # What runs once gains nothing from a view.
                    indexed = scopes.locals[name]
                    weight = _IN_A_LOOP if indexed.binding.start < loop else 1
                    uses = self._indexings.setdefault(indexed, [])
                    uses += [node.start] * weight
                case nodes.Function():
                    iterations, loop, function, depth = 1, 0, node, 0
                case nodes.Block():
                    depth += 1
                    if depth > _SHALLOW:
                        self.deep.add(function)
                case nodes.Call(callee=nodes.Name() as name) if name in scopes.locals:
                    self.calls[scopes.locals[name]] += 1
                case nodes.Assign(
                    targets=[nodes.Name() as target],
                    values=[
                        nodes.Binary(operator="..", left=nodes.Name() as left) as value
                    ],
                ) if (
                    iterations > _FEW_ITERATIONS and target.name == left.name
                ):
                    variable = scopes.locals.get(target)
                    if (
                        variable
                        and not variable.captured_by
                        and variable.binding.start < loop
                    ):
                        self.extensions[value] = variable
                case nodes.NumericFor(
                    first=nodes.Number(value=first),
                    limit=nodes.Number(value=limit),
                    step=None,
                ):
                    iterations, loop = (
                        iterations * max(limit - first + 1, 1),
                        node.start,
                    )
                case (
                    nodes.NumericFor()
                    | nodes.GenericFor()
                    | nodes.While()
                    | nodes.Repeat()
                ):
                    iterations, loop = inf, node.start
            pending += (
                (child, iterations, loop, function, depth) for child in children(node)
            )
