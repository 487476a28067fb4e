"""Keeping operands in order when some of them need statements."""

from __future__ import annotations

import ast
from collections.abc import Callable, Iterable
from typing import Generic, Protocol, TypeVar

from intopy.emit.comments import is_comment


class Ordered(Protocol):
    @property
    def is_stable(self) -> bool:
        """Evaluating it later gives the same value, and has no effect."""


Operand = TypeVar("Operand", bound=Ordered)
Statement = TypeVar("Statement")
Item = TypeVar("Item")
Result = TypeVar("Result")


class Collector(Generic[Statement]):
    """Collects the statements of the block being built."""

    def __init__(self) -> None:
        self.statements: list[Statement] = []

    def capture(self, lower: Callable[[], Result]) -> tuple[list[Statement], Result]:
        """Lowers something, and returns its statements instead of emitting them."""
        outer, self.statements = self.statements, []
        result = lower()
        statements, self.statements = self.statements, outer
        return statements, result


class Sequencer(Collector[Statement], Generic[Statement, Operand]):
    """Collects the statements that must run before the expression being built."""

    def __init__(
        self,
        save: Callable[[Operand], Operand],
        has_effects: Callable[[list[Statement]], bool],
    ) -> None:
        """`save` emits an operand's assignment to a temporary, and gives that."""
        super().__init__()
        self._has_effects = has_effects
        self._save = save

    def capture_conditional(
        self, lower: Callable[[], Result]
    ) -> tuple[list[Statement], Result]:
        """`capture`, for code that may not run. Mere `def`s are safe to emit anyway."""
        statements, result = self.capture(lower)
        if statements and not self._has_effects(statements):
            self.statements += statements
            return [], result
        return statements, result

    def after(self, earlier: list[Operand], lower: Callable[[], Result]) -> Result:
        """Lowers what follows some operands, first saving them if it has statements."""
        statements = self.statements
        start = len(statements)
        result = lower()
        if len(statements) > start:
            self._save_before(start, earlier, 0)
        return result

    def extend(
        self,
        operands: list[Operand],
        items: Iterable[Item],
        lower: Callable[[Item], Operand],
    ) -> list[Operand]:
        """Adds the operand of each item in turn."""
        statements = self.statements
        saved = 0
        for item in items:
            start = len(statements)
            operand = lower(item)
            if len(statements) > start and self._save_before(start, operands, saved):
                saved = len(operands)
            operands.append(operand)
        return operands

    def _save_before(self, start: int, operands: list[Operand], skipped: int) -> bool:
        later = self.statements[start:]
        if not self._has_effects(later):
            return False
        del self.statements[start:]
        for position in range(skipped, len(operands)):
            if not operands[position].is_stable:
                operands[position] = self._save(operands[position])
        self.statements += later
        return True


def has_effects(statements: list[ast.stmt]) -> bool:
    for statement in statements:
        if type(statement) is not ast.FunctionDef and not is_comment(statement):
            return True
    return False
