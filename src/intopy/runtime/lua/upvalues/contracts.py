"""What compiled code assumes of the upvalues and functions that `debug` can reach.

The compiler writes each contract into a chunk's map, as text:

    type        a letter for each kind, then any range of its integers: `ni0..255`
                A final `?` says that Python holds it as a `bool`.
    function    SHAPE/FEWEST/MOST/RESULT,...,REST, and /PARAMETER,... if it is private
    upvalue     [TYPE! or FUNCTION!] FLAGS NAME [SECOND_NAME]
"""

from __future__ import annotations

from functools import lru_cache
from typing import Final, NamedTuple

from intopy.runtime.lua.core.state import current_state
from intopy.runtime.lua.core.values import Value, false, true, type_name
from intopy.runtime.typed_lua.doubles import simplest

# Nil, false, true, integer, float, string, table, function, coroutine, userdata.
KINDS: Final = "nxyirstfcu"
_MIN_INTEGER: Final = -(2**63)
_MAX_INTEGER: Final = 2**63 - 1

# The flags of an upvalue. It holds what `fields`, or `callee`, makes of the value.
VIEW: Final = "*"
CALLEE: Final = "&"
# Code may assign it once a closure has it.
ASSIGNED: Final = "~"
# Some code that uses it would not see a change.
CONSTANT: Final = "^"
_FLAGS: Final = VIEW + CALLEE + ASSIGNED + CONSTANT


def _letter(value: Value) -> str:
    if isinstance(value, (int, float)):
        return "i" if type(value) is int else "r"
    if value is true or value is false:
        return "y" if value is true else "x"
    return "c" if type_name(value) == "thread" else type_name(value)[0]


class TypeContract(NamedTuple):
    kinds: str = KINDS
    low: int = _MIN_INTEGER
    high: int = _MAX_INTEGER
    is_native_bool: bool = False

    def admits(self, value: Value) -> bool:
        is_in_range = type(value) is not int or self.low <= value <= self.high
        return is_in_range and _letter(value) in self.kinds

    def fitted(self, value: Value) -> Value:
        """The form of a double that it admits, if there is one; or else the value."""
        if self.admits(value) or current_state().version.has_integers:
            return value
        if isinstance(value, (int, float)):
            return simplest(value) if type(value) is float else float(value)
        return value

    def covers(self, other: TypeContract) -> bool:
        is_wider = self.low <= other.low and other.high <= self.high
        return {*other.kinds} <= {*self.kinds} and (is_wider or "i" not in other.kinds)

    def __str__(self) -> str:
        is_bounded = self[1:3] != (_MIN_INTEGER, _MAX_INTEGER) and "i" in self.kinds
        bounds = f"{self.low}..{self.high}" if is_bounded else ""
        text = self.kinds + bounds + "?" * self.is_native_bool
        return "" if text == KINDS else text


class FunctionContract(NamedTuple):
    """What direct calls of a known function assume about it."""

    # How it returns: "nothing", a "single" value, a "tuple", or any "results".
    shape: str
    fewest: int
    most: int | None
    # The last stands for all the rest.
    results: tuple[TypeContract, ...]
    # Only a private function has these: it takes just what its known calls pass.
    parameters: tuple[TypeContract, ...] | None

    def __str__(self) -> str:
        parts = [self.shape, self.fewest, "" if self.most is None else self.most]
        for types in (self.results, self.parameters):
            if types is not None:
                parts.append("".join(f"{each}," for each in types))
        return "/".join(map(str, parts))


class UpvalueContract(NamedTuple):
    name: str
    flags: str = ""
    type: TypeContract = TypeContract()
    function: FunctionContract | None = None
    # Another Python variable, which holds what `fields` makes of the value.
    second_name: str = ""

    def __str__(self) -> str:
        held = str(self.function or self.type)
        names = f"{self.name} {self.second_name}".rstrip()
        return f"{held}!{self.flags}{names}".removeprefix("!")


def _read_type(text: str) -> TypeContract:
    # Version 1 of the map has one letter for both booleans.
    plain = text.removesuffix("?").replace("b", "xy")
    bounds = plain.lstrip(KINDS)
    limits = map(int, bounds.split("..")) if bounds else (_MIN_INTEGER, _MAX_INTEGER)
    low, high = limits
    return TypeContract(plain.removesuffix(bounds) or KINDS, low, high, "?" in text)


def read_function(text: str) -> FunctionContract:
    shape, fewest, most, *lists = text.split("/")
    results, *parameters = (
        tuple(map(_read_type, each.split(",")[:-1])) for each in lists
    )
    limit = int(most) if most else None
    taken = parameters[0] if parameters else None
    return FunctionContract(shape, int(fewest), limit, results, taken)


@lru_cache(maxsize=256)
def read_upvalue(text: str) -> UpvalueContract:
    held, _, rest = text.rpartition("!")
    names = rest.lstrip(_FLAGS)
    name, _, second = names.partition(" ")
    flags = rest.removesuffix(names)
    if "/" in held:
        function = read_function(held)
        return UpvalueContract(name, flags, TypeContract("f"), function, second)
    return UpvalueContract(name, flags, _read_type(held), None, second)
