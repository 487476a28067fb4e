"""The values that a chunk can work out from its own name and from Lua's version."""

from __future__ import annotations

import operator
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Final, NamedTuple

from intopy.languages.lua.lowering.naming import bare
from intopy.languages.lua.porting.linking.planning.library import LibraryNames
from intopy.languages.lua.porting.string_calls import Plain, call_string_function
from intopy.languages.lua.syntax import nodes
from intopy.languages.lua.types.lattice import FUNCTION, NUMBER

_ORDERS: Final[dict[str, Callable[..., bool]]] = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
# How deep an expression is followed, through variables too.
_DEEPEST: Final = 40


class Present(NamedTuple):
    """Something that the library has."""

    path: str


class Known(NamedTuple):
    value: Plain | Present
    # It depends on the version or on the module's name. The author's own constants,
    # such as a flag for debugging, stay as they are written.
    is_given: bool = False

    @property
    def is_true(self) -> bool:
        return self.value is not None and self.value is not False


@dataclass(slots=True)
class Constants:
    names: LibraryNames
    # The chunk's own `...`, with the name that it is required by. None stands for none.
    varargs: dict[nodes.Vararg, str | None]
    _known: dict[nodes.Expression, Known | None] = field(default_factory=dict)
    _depth: int = 0

    def value_of(self, node: nodes.Expression) -> Known | None:
        """Its first value. Evaluating what has one can't have any effect."""
        if node not in self._known:
            self._depth += 1
            is_deep = self._depth > _DEEPEST
            self._known[node] = None if is_deep else self._evaluate(bare(node))
            self._depth -= 1
        return self._known[node]

    def text_of(self, node: nodes.Expression) -> str | None:
        known = self.value_of(node)
        return known.value if known and isinstance(known.value, str) else None

    def _evaluate(self, node: nodes.Expression) -> Known | None:
        if (path := self.names.path_of(node)) and (known := self._standard(path)):
            return known
        match node:
            case nodes.Nil():
                return Known(None)
            case nodes.Boolean() | nodes.Number() | nodes.String():
                return Known(node.value)
            case nodes.Vararg() if node in self.varargs:
                return Known(self.varargs[node], True)
            case nodes.Name():
                variable = self.names.scopes.locals.get(node)
                if variable and variable.initializer and not variable.is_assigned:
                    return self.value_of(variable.initializer)
            case nodes.Unary():
                return self._unary(node)
            case nodes.Binary():
                return self._binary(node)
            case nodes.Call() | nodes.MethodCall():
                results = self.results_of(node)
                return results[0] if results else None
        return None

    def _standard(self, path: str) -> Known | None:
        primitives = self.names.primitives
        if path == "_VERSION":
            return Known(f"Lua {primitives.version.release}", True)
        if path in primitives.absent:
            is_watched = "global metatable" in self.names.changed
            return None if is_watched else Known(None, True)
        is_present = path != "arg" and primitives.is_standard(path)
        return Known(Present(path), True) if is_present else None

    def _unary(self, node: nodes.Unary) -> Known | None:
        known = self.value_of(node.operand)
        if known is None:
            return None
        if node.operator == "not":
            return Known(not known.is_true, known.is_given)
        if node.operator == "#" and isinstance(known.value, str):
            return Known(len(known.value), known.is_given)
        if node.operator == "-" and type(known.value) is int and known.value >= 0:
            is_exact = known.value or self.names.primitives.version.has_integers
            return Known(-known.value, known.is_given) if is_exact else None
        return None

    def _binary(self, node: nodes.Binary) -> Known | None:
        left = self.value_of(node.left)
        if left is None:
            return None
        if node.operator in ("and", "or") and left.is_true == (node.operator == "or"):
            return left
        right = self.value_of(node.right)
        if right is None:
            return None
        is_given, first, second = (
            left.is_given or right.is_given,
            left.value,
            right.value,
        )
        if node.operator in ("and", "or"):
            return Known(second, is_given)
        if node.operator in ("==", "~="):
            # A member such as `math.maxinteger` may equal anything but nil.
            if Present in (type(first), type(second)) and None not in (first, second):
                return None
            is_equal = first == second and (type(first) is bool) == (
                type(second) is bool
            )
            return Known(is_equal == (node.operator == "=="), is_given)
        are_strings = isinstance(first, str) and isinstance(second, str)
        if node.operator == ".." and are_strings:
            return Known(f"{first}{second}", is_given)
        are_numbers = {type(first), type(second)} <= {int, float}
        if node.operator in _ORDERS and (are_strings or are_numbers):
            return Known(_ORDERS[node.operator](first, second), is_given)
        return None

    def results_of(self, call: nodes.Call | nodes.MethodCall) -> list[Known] | None:
        written: Sequence[nodes.Expression] = call.arguments
        if type(call) is nodes.MethodCall:
            path: str | None = f"string.{call.method.value}"
            if self.text_of(call.receiver) is None or not self.names.keeps_strings():
                return None
            written = [call.receiver, *written]
        else:
            path = self.names.path_of(call.callee)
        if path == "rawget" and len(written) == 2:
            field = nodes.Index(call.start, call.end, call.line, *written)
            known = self.value_of(field)
            return None if known is None else [known]
        arguments = self._arguments(written) if path else None
        if not path or not arguments:
            return None
        results = self._call(path, [each.value for each in arguments])
        is_given = any(each.is_given for each in arguments)
        return None if results is None else [Known(each, is_given) for each in results]

    def _arguments(self, written: Sequence[nodes.Expression]) -> list[Known] | None:
        listed = [known for each in written if (known := self.value_of(each))]
        if (
            not written
            or len(listed) < len(written)
            or type(written[-1]) is nodes.Vararg
        ):
            return None
        if isinstance(last := written[-1], (nodes.Call, nodes.MethodCall)):
            listed += (self.results_of(last) or [])[1:]
        return listed

    def _call(self, path: str, values: list[Plain | Present]) -> list[Plain] | None:
        match path, values:
            case "type", [None]:
                return ["nil"]
            case "type", [str()]:
                return ["string"]
            case "type", [Present(path=name)]:
                member = self.names.primitives.find(name)
                kinds = 0 if member is None else member.type.kinds
                if self.names.is_table(name) or kinds == FUNCTION:
                    return ["function" if kinds else "table"]
                return ["number"] if kinds and not kinds & ~NUMBER else None
            case "tonumber", [str(text)]:
                return [self.names.primitives.version.parse_number(text)]
        table, _, name = path.partition(".")
        plain = [each for each in values if not isinstance(each, Present)]
        is_plain = table == "string" and len(plain) == len(values)
        version = self.names.primitives.version
        return call_string_function(version, name, plain) if is_plain else None
