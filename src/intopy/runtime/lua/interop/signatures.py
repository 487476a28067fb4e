"""The kinds of value that a wrapper or callback has seen, and the code for them."""

from __future__ import annotations

from typing import Final, TypeAlias

from intopy.runtime.lua.interop.kinds import ANY, ANY_IN, QUICKER_ALONE, Kind

# For each place in a list of values, the kinds met there.
Signature: TypeAlias = tuple[tuple[Kind, ...], ...]

MOST_VALUES: Final = 8
# The default of each parameter, where the callee can tell nil from no value.
ABSENT: Final = object()

# How many conversions are left to the bridge before code is first rewritten. The number
# then doubles, so that compiling stays a small part of the time.
_FIRST_REWRITE: Final = 16
# The first of those are not profiled, since many functions are called only once.
UNPROFILED: Final = 12

# Python falls through to what follows an `else`, with no jump.
_CALL: Final = """
        if not ({test}):{otherwise}
        else:{start}
            results = function({values})"""
_BARE_RESULT: Final = """
        if {test}:{start}
            return {value}"""


class Profile:
    """Counts the values that the present code has had no fast path for."""

    __slots__ = ("misses", "_next_rewrite")

    def __init__(self) -> None:
        self.misses = 0
        self._next_rewrite = _FIRST_REWRITE

    def widen(self, signatures: dict[int, Signature], kinds: list[Kind]) -> bool:
        """Adds to the signature of that length, and tells whether a rewrite is due."""
        known = signatures.get(len(kinds), ((),) * len(kinds))
        signatures[len(kinds)] = tuple(map(_widened, known, kinds))
        if self.misses < self._next_rewrite:
            return False
        self._next_rewrite = 2 * self.misses
        return True


def _widened(known: tuple[Kind, ...], kind: Kind) -> tuple[Kind, ...]:
    """The newest kind is tested first, unless it takes any value."""
    if kind in known:
        return known
    return (*known, kind) if kind[0] == ANY else (kind, *known)


def present(values: tuple[object, ...]) -> tuple[object, ...]:
    while values and values[-1] is ABSENT:
        values = values[:-1]
    return values


def calling(
    count: int | None, signatures: tuple[Signature, ...], miss: str
) -> dict[str, str]:
    """The parameters, a tuple of the arguments, and the calls of `function`.

    `count` is of its parameters, or None if it takes any number.
    """
    names = numbered("argument", max(map(len, signatures), default=count or 0))
    if count is not None:
        rest, given = "_", as_tuple(names)
    else:
        rest, given = "rest", f"present({as_tuple(names)}) + rest" if names else "rest"
    calls = miss.format(arguments=given)
    for signature in reversed([part for each in signatures for part in _apart(each)]):
        calls = _call(names, signature, count is None, otherwise=calls)
    parameters = f"{listed(names)}/, *{rest}" if names else f"*{rest}"
    return {"parameters": parameters, "arguments": given, "calls": calls}


def _apart(signature: Signature) -> list[Signature]:
    """A lone value gets a branch for each kind, so that no test is made twice."""
    return [((kind,),) for kind in signature[0]] if len(signature) == 1 else [signature]


def _call(
    parameters: list[str], signature: Signature, is_counted: bool, otherwise: str
) -> str:
    names, others = parameters[: len(signature)], parameters[len(signature) :]
    checks = tests(names, signature)
    if is_counted:
        checks.append(f"{others[0]} is ABSENT" if others else "not rest")
        if names and signature[-1][-1][0] == ANY:
            checks.append(f"{names[-1]} is not ABSENT")
    start, values = converted(names, signature)
    return _CALL.format(
        test=" and ".join(checks) or "True",
        otherwise=indented(otherwise, 1),
        start=indented(start, 3),
        values=listed(values),
    )


def return_bare(signature: Signature) -> str:
    return "".join(map(_return_one, _apart(signature)))


def _return_one(signature: Signature) -> str:
    (test,) = tests(["results"], signature) or ["type(results) is not tuple"]
    start, (value,) = converted(["results"], signature)
    return _BARE_RESULT.format(test=test, start=indented(start, 3), value=value)


def tests(names: list[str], signature: Signature) -> list[str]:
    return [
        f"({' or '.join(test for test, _ in kinds)})".replace("X", name)
        for name, kinds in zip(names, signature, strict=True)
        if kinds[-1][0] != ANY
    ]


def converted(names: list[str], signature: Signature) -> tuple[str, list[str]]:
    """Statements to run first, and expressions for values that have passed `tests`."""
    start = "\nmade = {}" if any(ANY_IN in kinds for kinds in signature) else ""
    values = []
    for name, kinds in zip(names, signature, strict=True):
        value = kinds[-1][1]
        if len(kinds) == 1 and kinds[0] in QUICKER_ALONE:
            start, value = start + QUICKER_ALONE[kinds[0]].replace("X", name), "X_new"
        for test, conversion in reversed(kinds[:-1]):
            if conversion != value:
                value = f"{conversion} if {test} else {value}"
        values.append(value.replace("X", name))
    return start, values


def indented(lines: str, depth: int) -> str:
    return lines.replace("\n", "\n" + "    " * depth)


def numbered(stem: str, count: int) -> list[str]:
    return [f"{stem}_{place + 1}" for place in range(count)]


def listed(values: list[str]) -> str:
    return "".join(f"{value}, " for value in values)


def as_tuple(values: list[str]) -> str:
    return f"({listed(values)})"
