"""What the rules may ask about the code around them."""

from __future__ import annotations

import ast
from collections import Counter
from collections.abc import Callable, Container, Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import count
from typing import Final, Literal, NamedTuple, TypeAlias

from intopy.emit import build
from intopy.emit.idioms.trees import NEED_A_FRAME, names_in, stored_in
from intopy.emit.literals import LINE_LENGTH
from intopy.emit.unparsing import unparse
from intopy.emit.walking import CHILDREN, is_same_code, walk

# On the values of typed code, these change nothing.
_PURE_FUNCTIONS: Final = frozenset(
    {"abs", "chr", "enumerate", "float", "int", "isinstance", "len", "max", "min"}
    | {"ord", "range"}
)
_OPERATIONS: Final = (ast.BinOp, ast.UnaryOp, ast.Compare, ast.Call, ast.FormattedValue)
_SCOPES: Final = (ast.FunctionDef, ast.Lambda, ast.ClassDef)


# What some code gives. An operator on an "object" may run a special method, and so may
# indexing something "dynamic". Iterating over a "function" runs it.
Kind: TypeAlias = Literal[
    "integer", "number", "text", "list", "dict", "object", "function", "dynamic"
]


class Facts(NamedTuple):
    """What the tree can't show."""

    # Names one of Python's own, such as "max" or "math.isnan".
    builtin: Callable[[str], ast.expr]
    kind_of: Callable[[ast.AST], Kind | None]
    # Imported functions that only check or convert their arguments.
    pure: Container[str]
    # Names that may hide one of Python's, unless `builtin` has reserved it.
    taken: Container[str]
    # Names that the source does not have.
    temporaries: Container[str]
    # The names of classes' own attributes, which an instance's would hide.
    class_attributes: Container[str]
    # The module's names that other modules may read.
    exported: Iterable[str]


class Usage:
    """How a function or a module uses its names, before any rule has changed it."""

    def __init__(
        self, scope: ast.FunctionDef | ast.Module, exported: Iterable[str] = ()
    ) -> None:
        self.scope, self._exported = scope, exported

    @cached_property
    def _nodes(self) -> list[ast.AST]:
        return walk(self.scope.body)

    @cached_property
    def reads(self) -> Counter[str]:
        found = Counter(it.id for it in self._names if type(it.ctx) is not ast.Store)
        updates = (it.target for it in self._nodes if type(it) is ast.AugAssign)
        return found + Counter(it.id for it in updates if type(it) is ast.Name)

    @cached_property
    def stores(self) -> Counter[str]:
        return Counter(it.id for it in self._names if type(it.ctx) is ast.Store)

    @cached_property
    def loop_stores(self) -> Counter[str]:
        loops = walk(it.target for it in self._nodes if type(it) is ast.For)
        return Counter(it.id for it in loops if type(it) is ast.Name)

    @cached_property
    def _names(self) -> list[ast.Name]:
        return [it for it in self._nodes if type(it) is ast.Name]

    @cached_property
    def _shared(self) -> set[str]:
        return self._exposed | _captured_in(self._nodes)

    @cached_property
    def _exposed(self) -> set[str]:
        found = set(self._exported)
        for node in self._nodes:
            if isinstance(node, (ast.Global, ast.Nonlocal)):
                found.update(node.names)
            elif type(node) is ast.Try:
                found |= stored_in(*node.body)
        return found

    @cached_property
    def _own(self) -> set[str]:
        signature = [self.scope.args] if type(self.scope) is ast.FunctionDef else []
        return {
            *self.stores,
            *(it.arg for it in walk(signature) if type(it) is ast.arg),
        }

    def is_private(self, name: str) -> bool:
        """Whether no call can read or assign it, and no handler see it half done."""
        return name in self._own and name not in self._shared

    def is_private_until(self, name: str, block: list[ast.stmt], at: int) -> bool:
        """The same up to a statement, when only later functions may use the name."""
        return self.is_private(name) or (
            block is self.scope.body
            and name in self._own
            and name not in self._exposed
            and name not in _captured_in(walk(block[: at + 1]))
        )

    @property
    def vararg(self) -> str | None:
        rest = self.scope.args.vararg if type(self.scope) is ast.FunctionDef else None
        return None if rest is None else rest.arg

    def has(self, name: str) -> bool:
        return name in self._own or name in self.reads or name in self.stores

    def is_expendable(self, target: ast.expr) -> bool:
        """Whether no assignment relies on the types that mypy takes from a target."""
        return all(
            self._first_stores.get(it.id) is not it
            or self.stores[it.id] == self.loop_stores[it.id]
            for it in walk([target])
            if type(it) is ast.Name
        )

    @cached_property
    def _first_stores(self) -> dict[str, ast.Name]:
        found: dict[str, ast.Name] = {}
        pending: list[ast.AST] = [*reversed(self.scope.body)]
        while pending:
            node = pending.pop()
            if type(node) is ast.Name and type(node.ctx) is ast.Store:
                found.setdefault(node.id, node)
            elif not isinstance(node, _SCOPES):
                pending += reversed(CHILDREN[type(node)](node))
        return found

    @cached_property
    def may_discard(self) -> bool:
        """Only in a function may `_` take values of any type."""
        scope = self.scope
        return type(scope) is ast.FunctionDef and "_" not in (
            it.arg for it in walk([scope.args]) if type(it) is ast.arg
        )


@dataclass(frozen=True, slots=True)
class Place:
    """Where a block is."""

    facts: Facts
    usage: Usage
    depth: int
    parent: ast.stmt | None = None
    is_elif: bool = False

    def fits(self, statement: ast.stmt) -> bool:
        """Whether it takes one line."""
        text = unparse(ast.Module([statement], []))
        return "\n" not in text and 4 * self.depth + len(text) <= LINE_LENGTH

    def fresh_name(self, hint: str) -> str:
        names = (f"{hint}_{it}" if it > 1 else hint for it in count(1))
        name = next(
            it for it in names if not (self.usage.has(it) or it in self.facts.taken)
        )
        self.usage.stores[name] = self.usage.loop_stores[name] = 1
        return name

    def call(self, builtin: str, *arguments: ast.expr) -> ast.Call:
        return build.call(self.facts.builtin(builtin), *arguments)

    def has_effects(self, *roots: ast.AST) -> bool:
        return has_effects(self.facts, *roots)


# It is given a block and a statement's position. If it changes the block, it gives the
# position from which the rules are to be tried again.
Rule: TypeAlias = Callable[[list[ast.stmt], int, Place], int | None]


def has_effects(facts: Facts, *roots: ast.AST) -> bool:
    """Whether evaluating these expressions may do more than read, or raise."""
    for node in walk(roots):
        if _is_lookup(facts, node):
            continue
        if isinstance(node, NEED_A_FRAME) or is_overloaded(facts, node):
            return True
        if type(node) is ast.Call and not _is_pure_call(facts, node):
            return True
    return False


def _is_lookup(facts: Facts, node: ast.AST) -> bool:
    match node:
        case ast.Call(ast.Attribute(table, "get")):
            return facts.kind_of(table) == "dict"
    return False


def _is_pure_call(facts: Facts, call: ast.Call) -> bool:
    if type(call.func) is ast.Attribute:
        return facts.kind_of(call.func.value) == "text" and call.func.attr != "join"
    return type(call.func) is ast.Name and (
        call.func.id in facts.pure or is_builtin(facts, call, *_PURE_FUNCTIONS)
    )


def is_overloaded(facts: Facts, node: ast.AST) -> bool:
    """Whether it may run the program's code, with no call to show for it."""
    match node:
        case ast.Compare(ops=[ast.Is() | ast.IsNot()]):
            return False
        case ast.Attribute() | ast.Subscript():
            return facts.kind_of(node.value) == "dynamic"
        case ast.Call(ast.Attribute(attr="get")) if _is_pure_call(facts, node):
            return False
        case ast.comprehension():
            return facts.kind_of(node.iter) == "function"
    return isinstance(node, _OPERATIONS) and any(
        facts.kind_of(each) in ("object", "dynamic")
        for each in CHILDREN[type(node)](node)
    )


def is_builtin(facts: Facts, node: ast.AST, *names: str) -> bool:
    """Whether it calls one of these functions of Python's."""
    return (
        type(node) is ast.Call
        and type(node.func) is ast.Name
        and node.func.id in names
        and is_same_code(node.func, facts.builtin(node.func.id))
    )


def _captured_in(nodes: list[ast.AST]) -> set[str]:
    return names_in(*(it for it in nodes if isinstance(it, _SCOPES)))
