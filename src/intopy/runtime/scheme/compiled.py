"""Calls the procedures that `intopy build` has compiled, in place of a module's own.

They have no effects. So where one fails, the module's own runs the whole call again,
and fails with the frames and the words that Scheme's errors are made from.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import wraps
from importlib import import_module
from typing import Any, Final

from intopy.runtime.scheme.values import SchemeError

ENTRY_PREFIX: Final = "_enter_"
# In a module's namespace, each such procedure's original and its front, by name.
_PAIRS_KEY: Final = "__intopy_compiled__"
# What arithmetic can raise. Any other is a signal handler's, and must get out.
_FAILURES: Final = (
    *(SchemeError, ArithmeticError, ValueError, TypeError),
    *(NameError, RecursionError, MemoryError),
)


def use_compiled(namespace: dict[str, Any], home: str, name: str) -> None:
    """`home` is the module that has the compiled procedure."""
    compiled: Callable[..., object] = getattr(import_module(home), ENTRY_PREFIX + name)
    original = namespace[name]
    pairs = namespace.setdefault(_PAIRS_KEY, {})

    @wraps(original)
    def front(*arguments: object, **named: object) -> object:
        try:
            return compiled(*arguments, **named)
        except _FAILURES:
            pass
        # Or each call within it would be tried compiled again.
        namespace.update({key: own for key, (own, _) in pairs.items()})
        try:
            return original(*arguments, **named)
        finally:
            namespace.update({key: fast for key, (_, fast) in pairs.items()})

    pairs[name] = original, front
    namespace[name] = front
