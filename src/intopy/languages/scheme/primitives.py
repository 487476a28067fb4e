"""The runtime's procedures as the compiler sees them, read from their signatures."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cache
from importlib import import_module
from inspect import CO_VARARGS
from types import FunctionType
from typing import Final

from intopy.languages.scheme import kinds
from intopy.languages.scheme.names import python_name, words

RUNTIME: Final = "intopy.runtime.scheme"

_MODULES: Final = words(
    "values accessors numbers equality lists calls text vectors control ports numerals"
    " transcendental system evaluation list_library hash_tables"
)
# The names for which `python_name` does not give the runtime's function.
_RUNTIME_NAMES: Final = {
    "+": "add",
    "-": "subtract",
    "*": "multiply",
    "/": "divide",
    "=": "are_equal",
    "<": "is_less",
    ">": "is_greater",
    "<=": "is_at_most",
    ">=": "is_at_least",
    "floor/": "floor_divide",
    "truncate/": "truncate_divide",
    "span": "split_while",
    "hash": "hash_",
    "any": "any_",
    "hash-table-update!/default": "hash_table_update_with_default",
}
# Names that are the same procedure as another.
_SYNONYMS: Final = {
    "call/cc": "call-with-current-continuation",
    "complex?": "number?",
    "eq?": "eqv?",
    "memq": "memv",
    "assq": "assv",
    "exact->inexact": "inexact",
    "inexact->exact": "exact",
    "floor-remainder": "modulo",
    "truncate-quotient": "quotient",
    "truncate-remainder": "remainder",
    "map-in-order": "map",
    "proper-list?": "list?",
    "drop": "list-tail",
    "first": "car",
    "second": "cadr",
    "third": "caddr",
    "fourth": "cadddr",
}
_NATURAL_RESULTS: Final = frozenset(
    words(
        "length vector-length string-length bytevector-length bytevector-u8-ref"
        " char->integer hash-table-size"
    )
)
# Procedures that call their arguments at these positions, and keep none of those.
CALLBACK_POSITIONS: Final[dict[str, tuple[int, ...]]] = {
    **dict.fromkeys(
        words(
            "apply call-with-current-continuation call-with-escape for-each map any"
            " string-for-each string-map vector-for-each vector-map parameterize every"
            " append-map count filter filter-map find find-tail fold fold-right"
            " list-index partition reduce remove take-while drop-while"
        ),
        (0,),
    ),
    **dict.fromkeys(("call-with-values", "with-exception-handler", "guard"), (0, 1)),
    **dict.fromkeys(
        words(
            "call-with-port call-with-input-file call-with-output-file list-tabulate"
            " with-input-from-file with-output-to-file hash-table-walk hash-table-fold"
        ),
        (1,),
    ),
    "dynamic-wind": (0, 1, 2),
    "hash-table-ref": (2, 3),
    "hash-table-update!": (2, 3),
    "hash-table-update!/default": (2,),
}
# These may call an argument in tail position.
TAIL_CALLERS: Final = frozenset(
    words("apply call-with-current-continuation call-with-values guard hash-table-ref")
)
_OTHER_CALLERS: Final = frozenset(
    words("raise raise-continuable error force exit eval load make-parameter")
)


@dataclass(frozen=True, slots=True, eq=False)
class Primitive:
    name: str
    module: str
    attribute: str
    counts: range
    result: kinds.Kinds

    def may_call(self, count: int) -> bool:
        """Whether a call with so many arguments may run the program's own code."""
        if self.name in ("member", "assoc"):
            return count > 2
        is_listed = self.name in CALLBACK_POSITIONS or self.name in _OTHER_CALLERS
        return is_listed or self.module.endswith("list_library")


@cache
def primitive(name: str) -> Primitive:
    if name in _SYNONYMS:
        return primitive(_SYNONYMS[name])
    runtime_name = _RUNTIME_NAMES.get(name.rstrip("!")) or python_name(name)
    # SRFI 1 lets a procedure such as `take!` be the same as `take`.
    attributes = (
        [f"{runtime_name}_in_place", runtime_name]
        if name[-1] == "!"
        else [runtime_name]
    )
    for attribute in attributes:
        for short_name in _MODULES:
            module = f"{RUNTIME}.{short_name}"
            function = vars(import_module(module)).get(attribute)
            if isinstance(function, FunctionType):
                is_closure = "<locals>" in function.__qualname__
                if is_closure or function.__module__ == module:
                    result = _result(name, function)
                    return Primitive(name, module, attribute, _counts(function), result)
    raise LookupError(name)


def _counts(function: FunctionType) -> range:
    code = function.__code__
    most = 1 << 62 if code.co_flags & CO_VARARGS else code.co_argcount
    return range(code.co_argcount - len(function.__defaults__ or ()), most + 1)


def _result(name: str, function: FunctionType) -> kinds.Kinds:
    annotation: str = function.__annotations__["return"]
    if annotation == "NoReturn":
        return kinds.NOTHING
    if name in _NATURAL_RESULTS:
        return kinds.NATURAL
    members = [kinds.NAMES.get(each, kinds.ANY) for each in annotation.split(" | ")]
    return kinds.ANY if kinds.ANY in members else sum(members)
