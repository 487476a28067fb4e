"""The kinds of value that a function's own checks let through for a parameter.

    assert(type(name) == "string")          check("size", {"number"}, size)

It runs the function once for each kind, on a value of which nothing else is known.
"""

from __future__ import annotations

from functools import partial
from typing import Final

from intopy.languages.lua.ir import linked
from intopy.languages.lua.ir import nodes as ir
from intopy.languages.lua.ir.control import Assert
from intopy.languages.lua.ir.rewriting import all_nodes, library_name, own_nodes
from intopy.languages.lua.porting.classes.evaluation.interpreter import (
    Exit,
    Frame,
    Interpreter,
)
from intopy.languages.lua.porting.classes.evaluation.values import (
    Cell,
    Closure,
    Undecided,
    Unknown,
    Value,
    Values,
    is_true,
)
from intopy.languages.lua.porting.cleanup.variables import locals_assigned_by, top_level
from intopy.languages.lua.types import lattice

_STEPS: Final = 500


class _Sample(Unknown):
    def __init__(self, type_name: str) -> None:
        self.type_name = type_name


_SAMPLES: Final[dict[int, Value]] = {
    lattice.NIL: None,
    lattice.TRUE: True,
    lattice.FALSE: False,
    lattice.NUMBER: _Sample("number"),
    lattice.STRING: _Sample("string"),
    lattice.TABLE: _Sample("table"),
    lattice.FUNCTION: _Sample("function"),
    lattice.THREAD: _Sample("thread"),
    lattice.USERDATA: _Sample("userdata"),
}


class _Refused(Exception):
    """The code raises an error."""


class ArgumentChecks(Interpreter):
    def __init__(self, program: linked.Program) -> None:
        super().__init__(program)
        self._kinds: dict[ir.Local, int] = {}
        self._listed: dict[ir.Local, int] = {}
        for module in program.modules.values():
            for node in top_level(module):
                if type(node) is ir.Define and isinstance(node.name, ir.Local):
                    self.top.cells[node.name] = Cell(Closure(node.function, {}), 0)

    def allowed(self, function: ir.Function, parameter: ir.Local) -> int:
        """For any other kind, it raises whatever its other arguments are."""
        if parameter not in self._kinds:
            allows = partial(self._allows, function, parameter)
            # Most functions check nothing, and one that takes a table gains no type.
            self._kinds[parameter] = (
                lattice.ANY_KIND
                if allows(_SAMPLES[lattice.TABLE])
                else sum(kind for kind, sample in _SAMPLES.items() if allows(sample))
            )
        return self._kinds[parameter]

    def listed(self, function: ir.Function, parameter: ir.Local) -> int:
        """The kinds that its checks name, or none if they let any other through."""
        if parameter not in self._listed:
            allows = partial(self._allows, function, parameter)
            is_open = allows(_SAMPLES[lattice.USERDATA])
            samples = () if is_open else _SAMPLES.items()
            self._listed[parameter] = sum(kind for kind, it in samples if allows(it))
        return self._listed[parameter]

    def _allows(self, function: ir.Function, parameter: ir.Local, value: Value) -> bool:
        self.start(_STEPS)
        frame = Frame({it: Cell(Unknown(), self.epoch) for it in function.parameters})
        frame.cells[parameter].value = value
        for statement in function.body:
            try:
                if self.execute(frame, statement) is not None:
                    return True
            except _Refused:
                return False
            except Undecided:
                if not _pass_over(frame, statement) or parameter not in frame.cells:
                    return True
        return True

    def execute(self, frame: Frame, node: ir.Statement) -> Exit:
        if type(node) is not Assert:
            return super().execute(frame, node)
        if not self._holds(frame, node.test):
            raise _Refused
        return None

    def evaluate(self, frame: Frame, node: ir.Expression) -> Value | Values:
        match node:
            case ir.Call() if library_name(node) == "error":
                raise _Refused
            case ir.Call(arguments=[argument]) if library_name(node) == "type":
                value = self.value(frame, argument)
                if isinstance(value, _Sample):
                    return value.type_name
            case ir.Truth():
                return self._holds(frame, node.operand)
            case ir.Equal(right=ir.Constant(value=None | True | False)):
                if isinstance(self.value(frame, node.left), _Sample):
                    return node.is_negated
        return super().evaluate(frame, node)

    def _holds(self, frame: Frame, test: ir.Expression) -> bool:
        value = self.value(frame, test)
        return isinstance(value, _Sample) or is_true(value)


def _pass_over(frame: Frame, statement: ir.Statement) -> bool:
    """Forgets all that it may change. False if it may leave the function."""
    assigned = {
        it for node in all_nodes([statement]) for it in locals_assigned_by(node)
    }
    for holder, cell in [*frame.cells.items()]:
        is_shared = (
            isinstance(holder, ir.Local) and holder.variable.is_assigned_by_closure
        )
        is_fixed = isinstance(cell.value, (Unknown, str, int, float, type(None)))
        if holder in assigned or is_shared or not is_fixed:
            del frame.cells[holder]
    return not any(
        isinstance(it, (ir.Return, ir.Jump)) for it in own_nodes([statement])
    )
