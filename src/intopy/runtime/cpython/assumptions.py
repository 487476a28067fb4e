"""On an unknown release of Python, tests this package on small sample functions.

The samples have the forms of generated code. Each check imports what it tests, since
the import too may fail.
"""

from __future__ import annotations

import sys
from collections.abc import Callable
from types import CodeType, SimpleNamespace
from typing import Any, Final, TypeAlias
from weakref import ReferenceType, ref

# CPython rewrites the instructions of code that has run often.
_RUNS: Final = 100
# Receives the store to a global's attribute.
_table: Final = SimpleNamespace()


def check_assumptions() -> None:
    if sys.implementation.name != "cpython":
        raise _unsupported("it is not CPython")
    for subject, holds in _CHECKS.items():
        try:
            is_met = holds()
        except Exception as error:
            raise _unsupported(f"it differs in {subject}") from error
        if not is_met:
            raise _unsupported(f"it differs in {subject}")


def _unsupported(reason: str) -> ImportError:
    return ImportError(
        f"this intopy can't run exactly on Python {sys.version.split()[0]}, since"
        f" {reason}; upgrade intopy, or use CPython 3.11 to 3.15",
        name=__package__,
    )


class _Spy:
    """Records the instruction that makes each use of it."""

    x: object

    def __init__(self) -> None:
        self.uses: list[tuple[CodeType, int]] = []

    def record(self, *_: object) -> Any:
        frame = sys._getframe(1)
        self.uses.append((frame.f_code, frame.f_lasti))
        return self

    __call__ = __lt__ = __enter__ = __exit__ = __next__ = record
    field = property(record)

    def __iter__(self) -> _Spy:
        return self


# A sample takes a spy, and a plain function that the spy also records.
_Call: TypeAlias = Callable[..., Any]
_Sample: TypeAlias = Callable[[_Spy, _Call], object]


def _answers(
    question: Callable[[CodeType, int], object], samples: dict[_Sample, list[object]]
) -> bool:
    """Whether each use of the spy in each sample gets its answer, on every run."""
    for sample, expected in samples.items():
        spy = _Spy()
        for _ in range(_RUNS):
            sample(spy, spy.record)
        found = {use: question(*use) for use in set(spy.uses)}
        if [found[use] for use in spy.uses] != expected * _RUNS:
            return False
    return True


def _finds_tail_calls() -> bool:
    from intopy.runtime.cpython.undeclared import returns_next

    def from_loops(spy: _Spy, call: _Call) -> object:
        for a in [1]:
            for b in range(1):
                return call(a, b)
        return None

    def discarded(spy: _Spy, call: _Call) -> None:
        call()

    def stored(spy: _Spy, call: _Call) -> object:
        _ = call()
        return spy

    return _answers(
        returns_next,
        {
            lambda spy, call: call(1): [True],
            lambda spy, call, *rest: call(*rest): [True],
            lambda spy, call: spy()(): [False, True],
            lambda spy, call: (call(),): [False],
            lambda spy, call: call() is None: [False],
            from_loops: [True],
            discarded: [False],
            stored: [False],
        },
    )


def _finds_positions() -> bool:
    from intopy.runtime.cpython.bytecode import position_at
    from intopy.runtime.cpython.columns import are_kept

    # The expected answers below depend on the layout of this function.
    def sample(spy: _Spy, call: _Call) -> object:
        call(spy.field)
        return spy < call()

    def relative_position(code: CodeType, offset: int) -> object:
        line, end_line, *columns = position_at(code, offset)
        return (line or 0) - code.co_firstlineno, end_line == line, *columns

    expected: list[object] = [
        (1, True, 13, 22),
        (1, True, 8, 23),
        (2, True, 21, 27),
        (2, True, 15, 27),
    ]
    return not are_kept() or _answers(relative_position, {sample: expected})


def _finds_steps_of_statements() -> bool:
    from intopy.runtime.cpython.bytecode import belongs_to_statement

    def loop(spy: _Spy, call: _Call) -> None:
        for _ in call():
            break

    def block(spy: _Spy, call: _Call) -> None:
        with call():
            pass

    def failing_block(spy: _Spy, call: _Call) -> None:
        with spy:
            raise LookupError

    return _answers(
        belongs_to_statement,
        {loop: [False, True], block: [False, True, True], failing_block: [True, True]},
    )


def _finds_stores() -> bool:
    from intopy.runtime.cpython.undeclared import receiver

    def sample(spy: _Spy, call: _Call) -> object:
        spy.x = call(1)
        _table.x = call(call())
        captured = _table
        captured.x = call()
        result = call()
        spy.x = result
        return lambda: captured

    return _answers(receiver, {sample: ["spy", "", "_table", "captured", ""]})


def _finds_inner_code() -> bool:
    from intopy.runtime.cpython.code_objects import code_within, takes_any_count

    def outer() -> object:
        def inner(a: int, *b: int) -> None:
            pass

        return inner

    code = code_within(outer.__code__)
    return code.co_name == "inner" and takes_any_count(code)


def _limits_recursion() -> bool:
    from intopy.runtime.cpython.star_calls import limit_star_calls

    # These end by themselves, so that a failure can't take all memory.
    def plain(depth: int) -> int:
        return depth and 1 + plain(depth - 1)

    def starred(depth: int, *rest: int) -> int:
        return depth and 1 + starred(depth - 1, *rest)

    def meets_limit(recurse: Callable[[int], int]) -> bool:
        limit_star_calls(recurse.__code__)
        for _ in range(_RUNS):
            recurse(3)
        try:
            recurse(sys.getrecursionlimit())
        except RecursionError:
            return True
        return False

    return meets_limit(plain) and meets_limit(starred)


def _shows_waits_for_imports() -> bool:
    machinery = sys.modules["_frozen_importlib"]
    return hasattr(machinery._blocking_on, "get") and hasattr(
        machinery._ModuleLock(""), "owner"
    )


def _sets_variables() -> bool:
    from intopy.runtime.cpython.frame_variables import set_variable

    def own(value: int = 0) -> int:
        set_variable(sys._getframe(), "value", 1)
        return value

    def shared(value: int = 0) -> Callable[[], int]:
        set_variable(sys._getframe(), "value", 2)
        return lambda: value

    return (own(), shared()()) == (1, 2)


def _tells_closures_apart() -> bool:
    from intopy.runtime.cpython.frame_functions import runs

    closures: list[Any] = [
        lambda: [*map(runs, [sys._getframe()] * 2, closures)] for _ in range(2)
    ]
    return [each() for each in closures] == [[True, False], [False, True]]


def _counts_references_of_frames() -> bool:
    from intopy.runtime.cpython.frame_references import references_of
    from intopy.runtime.cpython.frame_variables import frames_from

    def unseen(value: ReferenceType[object]) -> int:
        stack = references_of(frames_from(sys._getframe(1))[:2])
        seen = sum(it is value() for _, held in stack for _, it in held.direct)
        return sys.getrefcount(value()) - seen

    def inner(argument: object = None, *_: object) -> int:
        alias = argument
        return unseen(ref(alias))

    def outer() -> list[int]:
        a = _Spy()
        t = (a,)
        return [inner(a), inner(*[a]), inner([a][0]), inner(*t)]

    # The tuple has a reference that is not a frame's, and `getrefcount` has its own.
    return all(min(outer()) >= 2 for _ in range(_RUNS))


def _finds_live_variables() -> bool:
    from intopy.runtime.cpython.liveness import flow_of

    # An operand on the stack has a reference of its own, or keeps its variable live.
    def is_kept() -> bool:
        frame = sys._getframe(1)
        is_live = flow_of(frame.f_code).is_live("a", frame.f_lasti)
        return is_live or sys.getrefcount(watched()) > 2

    def with_pending_operand() -> object:
        a = held.pop()
        return [a, is_kept()][1]

    def read_once(spy: _Spy, call: _Call) -> None:
        a = 1
        call()
        _ = a
        call()

    def read_in_loop(spy: _Spy, call: _Call) -> None:
        a = 1
        for _ in (1, 2):
            spy.x = a
            call()

    def replaced(spy: _Spy, call: _Call) -> object:
        a = 1
        call()
        a = 2
        return a

    def read_in_handler(spy: _Spy, call: _Call) -> object:
        a = 1
        try:
            call()
        except KeyError:
            return a
        return None

    held = [_Spy()]
    watched = ref(held[0])
    return bool(with_pending_operand()) and _answers(
        lambda code, offset: flow_of(code).is_live("a", offset),
        {
            read_once: [True, False],
            read_in_loop: [True, True],
            replaced: [False],
            read_in_handler: [True],
        },
    )


_CHECKS: Final[dict[str, Callable[[], bool]]] = {
    "the bytecode of tail calls": _finds_tail_calls,
    "the positions of instructions": _finds_positions,
    "the bytecode of loops and `with`": _finds_steps_of_statements,
    "the bytecode of stores": _finds_stores,
    "its code objects": _finds_inner_code,
    "the references of frames": _counts_references_of_frames,
    "the bytecode of variables": _finds_live_variables,
    "the variables of frames": _sets_variables,
    "the functions of frames": _tells_closures_apart,
    "its recursion limit": _limits_recursion,
    "its locks for imports": _shows_waits_for_imports,
}
