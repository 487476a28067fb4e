"""Which function a frame is running. CPython has no attribute for that.

So the functions that have the frame's code are found among the collector's objects, and
the one with the frame's cells is picked out. A search takes as long as a collection, so
its result is kept for as long as the code's reference count shows it to be complete.
"""

from __future__ import annotations

import gc
from collections import Counter
from collections.abc import Callable, Iterable
from itertools import chain
from sys import getrefcount
from types import CellType, CodeType, FrameType, FunctionType
from typing import Final, NamedTuple, TypeAlias
from weakref import ReferenceType, ref

from intopy.runtime.cpython.frame_variables import frames_from, variables_of
from intopy.runtime.cpython.weak_containers import ByIdentity

Objects: TypeAlias = Callable[[], Iterable[object]]


class _Search(NamedTuple):
    functions: list[ReferenceType[FunctionType]]
    # The references to the code from anything but those and the stack's frames.
    other_references: int


_searches: Final[ByIdentity[CodeType, _Search]] = ByIdentity()
UNBOUND: Final = object()
_WORDS_TO_FUNCTION: Final = 3
# From 3.14, a reference in a frame says in these whether it is borrowed.
_TAG_BITS: Final = 3


def contents(cell: CellType) -> object:
    """What a cell holds, or else a value that no variable has."""
    try:
        return cell.cell_contents
    except ValueError:
        return UNBOUND


def function_of(frame: FrameType, known: Objects = tuple) -> FunctionType | None:
    """`known` gives more objects to look among, if the collector's are not enough."""
    stack = frames_from(frame)
    if (function := _found_in_caller(stack)) is not None:
        return function
    depth = sum(each.f_code is frame.f_code for each in stack)
    for is_afresh, elsewhere in ((False, frame.f_globals.values), (True, known)):
        functions = _functions_with(frame.f_code, depth, is_afresh, elsewhere)
        if matches := [*_matching(functions, frame)]:
            del functions
            return matches[0] if len(matches) == 1 else _running(matches, stack)
    return None


def runs(frame: FrameType, function: FunctionType) -> bool:
    """Whether a live frame is a call of just this closure, however alike others are.

    A frame object points to the interpreter's record of the call, which starts with the
    function among its first words. They are only read, and compared as numbers.
    """
    from ctypes import c_size_t, sizeof

    record = c_size_t.from_address(id(frame) + object.__basicsize__ + sizeof(c_size_t))
    words = (c_size_t * _WORDS_TO_FUNCTION).from_address(record.value)
    return any(word & ~_TAG_BITS == id(function) for word in words)


def exact_function_of(frame: FrameType, known: Objects = tuple) -> FunctionType | None:
    """`function_of` may mistake one closure for another that is running too."""
    depth = sum(each.f_code is frame.f_code for each in frames_from(frame))
    for is_afresh, elsewhere in ((False, frame.f_globals.values), (True, known)):
        for function in _functions_with(frame.f_code, depth, is_afresh, elsewhere):
            if runs(frame, function):
                return function
    return None


def _found_in_caller(stack: list[FrameType]) -> FunctionType | None:
    """A function in a caller's variable that alone shares a cell with the frame."""
    frame = stack[0]
    nearby = (value for each in stack[1:3] for value in variables_of(each).values())
    for function in _having(frame.f_code, nearby):
        lone = [CellType()]
        (unshared,) = map(getrefcount, lone)
        counts = [*map(getrefcount, cells := function.__closure__ or ())]
        for name, cell, count in zip(
            frame.f_code.co_freevars, cells, counts, strict=True
        ):
            is_bound = contents(cell) is not UNBOUND and name in variables_of(frame)
            if count == unshared + 1 and is_bound and _seen_by(frame, name, [cell]):
                return function
    return None


def _functions_with(
    code: CodeType, depth: int, is_afresh: bool, elsewhere: Objects
) -> list[FunctionType]:
    references = getrefcount(code) - depth
    earlier = None if is_afresh else _searches.get(code)
    found: list[FunctionType] = []
    if earlier is not None:
        found = [each for weak in earlier.functions if (each := weak()) is not None]
        if references - len(found) == earlier.other_references:
            return found
        found = [*{*found, *_having(code, gc.get_objects(generation=0))}]
    if earlier is None or references - len(found) != earlier.other_references:
        # The collector hides frozen objects, as a module's functions often are.
        found = [*{*_having(code, chain(gc.get_referrers(code), elsewhere()))}]
    _searches[code] = _Search([*map(ref, found)], references - len(found))
    return found


def _having(code: CodeType, objects: Iterable[object]) -> list[FunctionType]:
    return [it for it in objects if type(it) is FunctionType and it.__code__ is code]


def _matching(functions: list[FunctionType], frame: FrameType) -> list[FunctionType]:
    variables = variables_of(frame)
    functions = [each for each in functions if each.__globals__ is frame.f_globals]
    for position, name in enumerate(frame.f_code.co_freevars):
        cells = {
            id(c): c for f in functions for c in (f.__closure__ or ())[position:][:1]
        }
        value = variables.get(name, UNBOUND)
        alike = [cell for cell in cells.values() if contents(cell) is value]
        if len(alike) > 1 and value is not UNBOUND:
            alike = _seen_by(frame, name, alike)
        kept = {*map(id, alike)}
        functions = [
            f for f in functions if id((f.__closure__ or ())[position]) in kept
        ]
    return functions


def _seen_by(frame: FrameType, name: str, cells: list[CellType]) -> list[CellType]:
    """Of cells that hold the same value, finds the frame's by changing them briefly."""
    value = cells[0].cell_contents
    try:
        for cell in cells:
            cell.cell_contents = cell
        seen = variables_of(frame)[name]
    finally:
        for cell in cells:
            cell.cell_contents = value
    return [cell for cell in cells if cell is seen]


def _running(closures: list[FunctionType], stack: list[FrameType]) -> FunctionType:
    """Of closures that differ only in identity, the one that is being called.

    The frame has a reference to it, unless it has borrowed its caller's variable.
    """
    from intopy.runtime.cpython.liveness import flow_of

    for caller in stack[1:2]:
        operands = flow_of(caller.f_code).operands(caller.f_lasti) or ()
        name = next((each.name for each in operands if each.is_callee), "")
        named = id(variables_of(caller).get(name))
        if named in map(id, closures):
            return next(closure for closure in closures if id(closure) == named)
    held = Counter(map(id, gc.get_referents(*gc.get_referrers(*closures))))
    for frame in stack:
        variables = variables_of(frame)
        held.update(id(variables.get(name)) for name in frame.f_code.co_varnames)
        del variables
    return max(closures, key=lambda closure: getrefcount(closure) - held[id(closure)])
