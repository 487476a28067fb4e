"""Makes a chunk pay, under limits, for what it runs and for what it allocates.

A call or an iteration of a loop takes a step, which covers a short run of statements.
Longer runs take more. `lowering.charges` sees to costs that depend on a value's size.
"""

from __future__ import annotations

from typing import Final

from intopy.languages.lua.ir import nodes as ir
from intopy.languages.lua.ir.walking import Body, bodies, operands, subexpressions
from intopy.languages.lua.passes import allocations
from intopy.runtime.limits import Limits
from intopy.runtime.lua.sandbox.metering import OBJECT_BYTES_PER_STEP
from intopy.syntax.depth import Descent

# Running a node of the IR is weighed as if it allocated this much.
_BYTES_PER_NODE: Final = 4
# These only load a value.
_LEAVES: Final = (ir.Constant, ir.Read, ir.Temporary)
_BYTES_PER_LEAF: Final = 1
_LONG_RUN: Final = 200
# A frame lasts only as long as its call, so only a very large one takes steps.
_FRAME_BYTES_PER_STEP: Final = 4 * OBJECT_BYTES_PER_STEP


def add_metering(chunk: ir.Chunk, limits: Limits) -> None:
    _Meterer(limits).function(chunk.main)


def _weight_of(nodes: list[ir.Expression]) -> int:
    return sum(
        _BYTES_PER_LEAF if isinstance(node, _LEAVES) else _BYTES_PER_NODE
        for node in nodes
    )


class _Meterer:
    def __init__(self, limits: Limits) -> None:
        self._limits = limits
        self._descent = Descent()
        self._frame = allocations.FrameSize()

    def function(self, function: ir.Function) -> None:
        outer, self._frame = self._frame, allocations.FrameSize()
        self._body(function.body)
        size, self._frame = self._frame.size(), outer
        if self._limits.counts_memory:
            # Measuring a frame makes an object for it, which is as large again.
            function.frame_size = 2 * size
        line = max(function.scope.function.line, 1)
        steps = 1 + size // _FRAME_BYTES_PER_STEP
        function.body.insert(0, ir.Charge(line, "steps", steps))

    def _body(self, body: Body) -> int:
        """Gives the weight that is left for the code around it to pay."""
        paying: Body = []
        weight = prepaid = 0
        is_long = len(body) > _LONG_RUN
        for statement in body:
            nodes = subexpressions(operands(statement))
            self._frame.note(statement, nodes)
            if (
                type(statement) is ir.Store
                and self._limits.is_optimised
                and not is_long
            ):
                statement.hash_surcharge = allocations.saved_by_the_array(statement)
            size = allocations.size_of(statement, nodes)
            if type(statement) is ir.While:
                # Its test is evaluated again in each iteration.
                self._loop(statement, size + _weight_of(nodes), size)
            else:
                weight += self._descent.visit(_Meterer._inner_weight, self, statement)
            weight += size + _BYTES_PER_NODE + _weight_of(nodes)
            steps, weight = divmod(weight, OBJECT_BYTES_PER_STEP)
            if steps:
                paying.append(ir.Charge(statement.line, "steps", steps))
            if size > prepaid:
                # In a long run, one check serves several statements.
                prepaid = max(size, OBJECT_BYTES_PER_STEP) if is_long else size
                paying += self._reserve(statement.line, prepaid)
            prepaid -= size
            paying.append(statement)
        body[:] = paying
        return weight

    def _inner_weight(self, statement: ir.Statement) -> int:
        if type(statement) is ir.Define:
            self.function(statement.function)
        elif type(statement) is ir.For or (
            type(statement) is ir.Block and statement.label.is_continued
        ):
            self._loop(statement, 0, 0)
        else:
            return max(map(self._body, bodies(statement)), default=0)
        return 0

    def _loop(self, loop: ir.While | ir.For | ir.Block, weight: int, size: int) -> None:
        self._descent.visit(_Meterer._body, self, loop.body)
        steps = ir.Charge(loop.line, "steps", 1 + weight // OBJECT_BYTES_PER_STEP)
        loop.body[:0] = (steps, *self._reserve(loop.line, size))

    def _reserve(self, line: int, size: int) -> Body:
        is_due = size and self._limits.counts_memory
        return [ir.Charge(line, "bytes", size)] if is_due else []
