"""Trying this package on small functions that have the shapes of generated code.

Each check imports what it tries, since that too may fail on an unknown Python.
"""

from __future__ import annotations

import sys
from collections.abc import Callable
from types import CodeType, SimpleNamespace
from typing import Any, Final
from weakref import ReferenceType, ref

# CPython rewrites the instructions of code that has run often.
_RUNS: Final = 100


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
    """Notes the instruction that makes each use of it."""

    def __init__(self) -> None:
        self.uses: list[tuple[CodeType, int]] = []

    def _note(self, *_: object) -> Any:
        frame = sys._getframe(1)
        self.uses.append((frame.f_code, frame.f_lasti))
        return self

    __call__ = __lt__ = __enter__ = __exit__ = __next__ = _note
    field = property(_note)

    def __iter__(self) -> _Spy:
        return self


def _define(body: str, **names: object) -> Callable[..., object]:
    """The function `run(spy, call)`, where `call` is a plain function."""
    lines = "".join(f"\n {line}" for line in body.splitlines())
    namespace: dict[str, Any] = names
    exec(f"def run(spy=None, call=None, *_):{lines}", namespace)
    function: Callable[..., object] = namespace["run"]
    return function


def _answers(
    question: Callable[[CodeType, int], object],
    cases: dict[str, list[object]],
    **names: object,
) -> bool:
    """Whether each use of the spy in each body gets its answer, on every run."""
    for body, expected in cases.items():
        spy, run = _Spy(), _define(body, **names)
        for _ in range(_RUNS):
            run(spy, spy._note)
        found = {use: question(*use) for use in set(spy.uses)}
        if [found[use] for use in spy.uses] != expected * _RUNS:
            return False
    return True


def _finds_tail_calls() -> bool:
    from intopy.runtime.cpython.undeclared import returns_next

    return _answers(
        returns_next,
        {
            "return call(1)": [True],
            "return call(*_)": [True],
            "return spy()()": [False, True],
            "for a in [1]:\n for b in range(1):\n  return call(a, b)": [True],
            "return (call(),)": [False],
            "call()\nreturn": [False],
            "a = call()\nreturn spy": [False],
            "return call() is None": [False],
        },
    )


def _finds_positions() -> bool:
    from intopy.runtime.cpython.bytecode import position_at
    from intopy.runtime.cpython.columns import are_kept

    return not are_kept() or _answers(
        position_at,
        {
            "call(spy.field)": [(2, 2, 6, 15), (2, 2, 1, 16)],
            "a = 1\nreturn spy < call()": [(3, 3, 14, 20), (3, 3, 8, 20)],
        },
    )


def _finds_steps_of_statements() -> bool:
    from intopy.runtime.cpython.bytecode import belongs_to_statement

    return _answers(
        belongs_to_statement,
        {
            "for a in call():\n break": [False, True],
            "with call():\n pass": [False, True, True],
            "with spy:\n raise LookupError": [True, True],
        },
    )


def _finds_stores() -> bool:
    from intopy.runtime.cpython.undeclared import receiver

    return _answers(
        receiver,
        {
            "spy.x = call(1)": ["spy"],
            "table.x = call(call())": ["", "table"],
            "a = table\nlambda: a\na.x = call()": ["a"],
            "a = call()\nspy.x = a": [""],
        },
        table=SimpleNamespace(),
    )


def _finds_inner_code() -> bool:
    from intopy.runtime.cpython.code_objects import code_within, takes_any_count

    module = compile("def inner(a: int, *b): pass", "", "exec", dont_inherit=True)
    inner = code_within(module)
    return inner.co_name == "inner" and takes_any_count(inner)


def _limits_recursion() -> bool:
    from intopy.runtime.cpython.star_calls import limit_star_calls

    def meets_limit(call: str) -> bool:
        # It ends by itself, so that a failure can't take all memory.
        run = _define(f"return spy and 1 + run({call})")
        limit_star_calls(run.__code__)
        for _ in range(_RUNS):
            run(3)
        try:
            run(sys.getrecursionlimit())
        except RecursionError:
            return True
        return False

    return meets_limit("spy - 1") and meets_limit("spy - 1, *_")


def _shows_waits_for_imports() -> bool:
    machinery = sys.modules["_frozen_importlib"]
    return hasattr(machinery._blocking_on, "get") and hasattr(
        machinery._ModuleLock(""), "owner"
    )


def _counts_references_of_frames() -> bool:
    from intopy.runtime.cpython.frame_references import references_of
    from intopy.runtime.cpython.frame_variables import frames_from

    def unseen(value: ReferenceType[object]) -> int:
        stack = references_of(frames_from(sys._getframe(1))[:2])
        seen = sum(it is value() for _, held in stack for _, it in held.direct)
        return sys.getrefcount(value()) - seen

    inner = _define("b = spy\nreturn unseen(ref(b))", unseen=unseen, ref=ref)
    calls = ("inner(a)", "inner(*[a])", "inner([a][0])", "inner(*t)")
    for call in calls:
        run = _define(f"a = Spy()\nt = (a,)\nreturn {call}", inner=inner, Spy=_Spy)
        # The tuple has one that is not a frame's, and `getrefcount` has its own.
        if any(run() < 2 for _ in range(_RUNS)):  # type: ignore[operator]
            return False
    return True


def _finds_live_variables() -> bool:
    from intopy.runtime.cpython.liveness import flow_of

    # An operand that waits has a count of its own, or else keeps its variable live.
    def is_kept() -> bool:
        frame = sys._getframe(1)
        is_live = flow_of(frame.f_code).is_live("a", frame.f_lasti)
        return is_live or sys.getrefcount(watched()) > 2

    held = [_Spy()]
    watched = ref(held[0])
    waits = _define("a = spy.pop()\nreturn [a, call()][1]")
    return bool(waits(held, is_kept)) and _answers(
        lambda code, offset: flow_of(code).is_live("a", offset),
        {
            "a = 1\ncall()\nb = a\ncall()": [True, False],
            "a = 1\nfor b in (1, 2):\n c = a\n call()": [True, True],
            "a = 1\ncall()\na = 2\nreturn a": [False],
            "a = 1\ntry:\n call()\nexcept KeyError:\n return a": [True],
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
    "its recursion limit": _limits_recursion,
    "its locks for imports": _shows_waits_for_imports,
}
