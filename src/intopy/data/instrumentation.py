"""Rewriting a data file so that a name with no value can be tested, but not stored.

Lua reads such a name as nil, which a table drops. So each read that may be stored is
passed through a function: `{Sword}` becomes `{guard(7, Sword, _ENV)}`, where 7 numbers
the `NameUse`. Lines stay where they were, and `undefined_names` supplies the function.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Container, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, repeat
from operator import itemgetter
from typing import Final, Literal, TypeAlias

from intopy.languages.lua.scopes.variables import Scopes, Variable
from intopy.languages.lua.syntax import nodes
from intopy.languages.lua.syntax.lexer import lua_source
from intopy.languages.lua.syntax.parser import parse
from intopy.languages.lua.syntax.walking import AnyNode, children
from intopy.syntax.source import Source

# What becomes of a value. One that is "indexed" or called fails by itself if it is nil.
Use: TypeAlias = Literal["tested", "indexed", "stored"] | Variable
Action: TypeAlias = Literal["test", "carry", "store", "assign"]

# These keep nothing of their arguments.
_TESTING_FUNCTIONS: Final = ("assert", "print", "rawequal", "type")


@dataclass(slots=True)
class NameUse:
    """A checked variable, and the fields that follow it, as in `math.huge`."""

    action: Action
    source: Source
    offset: int
    names: list[str]
    is_global: bool


def instrument(
    source: Source,
    chunk: nodes.Chunk,
    scopes: Scopes,
    predefined: Container[object],
    name_uses: list[NameUse],
) -> str | None:
    """A chunk that takes the checking function and returns the source's function.

    None if the source needs no checks. Adds to `name_uses`.
    """
    check = "guard"
    while check in source.text:
        check += str(len(check))
    uses = list(_uses(chunk.main.body, scopes))
    tainted = _tainted_locals(uses, scopes)
    insertions: list[tuple[int, str]] = []

    def call(action: Action, root: nodes.Name, names: list[str]) -> tuple[str, str]:
        is_global = root in scopes.globals
        name_uses.append(NameUse(action, source, root.start, names, is_global))
        holder = "_ENV" if is_global else root.name
        return f" {check}({len(name_uses) - 1},", f",{holder})"

    checked_names = set()
    for node, use in uses:
        if use == "indexed" or (path := _path(node)) is None:
            continue
        root, names = path
        if node is root and root in scopes.locals:
            if scopes.locals[root] not in tainted or isinstance(use, Variable):
                continue
        elif use == "tested":
            continue
        checked_names.add(names[-1])
        action: Action = (
            "test" if use == "tested" else "store" if use == "stored" else "carry"
        )
        opening, closing = call(action, root, names)
        insertions += (node.start, opening), (node.end, closing)
    for node, _ in uses:
        if isinstance(node, nodes.Assign):
            for root, names in filter(None, map(_path, node.targets)):
                is_local = len(names) == 1 and root in scopes.locals
                if not is_local and (
                    names[-1] in checked_names or names[-1] in predefined
                ):
                    opening, closing = call("assign", root, names)
                    insertions.append((node.end, f"{opening}nil{closing};"))
    if not insertions:
        return None
    pieces, done = [f"local {check} = ... return function(...) "], 0
    for offset, text in sorted(insertions, key=itemgetter(0)):
        pieces += source.text[done:offset], text
        done = offset
    return "".join((*pieces, source.text[done:], "\nend"))


def assigned_names(content: bytes) -> list[str]:
    """The names that a file's outermost statements assign."""
    return [
        target.name
        for statement in parse(lua_source("", content)).main.body.statements
        if isinstance(statement, nodes.Assign)
        for target in statement.targets
        if isinstance(target, nodes.Name)
    ]


def _path(node: AnyNode) -> tuple[nodes.Name, list[str]] | None:
    """The variable of `a.b.c`, and all three names."""
    names = []
    while isinstance(node, nodes.Index) and isinstance(node.key, nodes.String):
        names.append(node.key.value)
        node = node.table
    return (node, [node.name, *names[::-1]]) if isinstance(node, nodes.Name) else None


def _tainted_locals(uses: list[tuple[AnyNode, Use]], scopes: Scopes) -> set[Variable]:
    """The locals that an undefined name may reach."""
    receivers: dict[Variable | None, list[Variable]] = defaultdict(list)
    for node, use in uses:
        if isinstance(use, Variable) and _path(node) is not None:
            local = scopes.locals.get(node) if isinstance(node, nodes.Name) else None
            receivers[local].append(use)
    reached: set[Variable] = set()
    pending = receivers.pop(None, [])
    while pending:
        reached.add(variable := pending.pop())
        pending += receivers.pop(variable, ())
    return reached


def _uses(body: nodes.Block, scopes: Scopes) -> Iterator[tuple[AnyNode, Use]]:
    pending: list[tuple[AnyNode, Use]] = [(body, "stored")]
    while pending:
        node, use = pending.pop()
        if isinstance(node, nodes.Name | nodes.Index | nodes.Assign):
            yield node, use
        pending += zip(children(node), _inner_uses(node, use, scopes), strict=False)


def _inner_uses(node: AnyNode, use: Use, scopes: Scopes) -> Iterable[Use]:
    """For each of a node's children, in order."""
    leading: Sequence[Use] = ()
    match node:
        case nodes.Parenthesized():
            leading = [use]
        case nodes.Binary(operator="and" | "or"):
            leading = ["tested", use]
        case nodes.Binary(operator="==" | "~=") | nodes.Unary(operator="not"):
            return repeat("tested")
        case nodes.Branch() | nodes.While() | nodes.Repeat():
            return repeat("tested")
        case nodes.Index():
            leading = ["indexed", "tested" if use == "tested" else "stored"]
        case nodes.MethodCall() | nodes.FunctionStatement():
            leading = ["indexed"]
        case nodes.Call(callee=nodes.Name(name=name)) if name in _TESTING_FUNCTIONS:
            leading = ["indexed"]
            return chain(leading, repeat("tested"))
        case nodes.Call():
            leading = ["indexed", *_declared(_parameters(node.callee, scopes), scopes)]
        case nodes.Local():
            leading = _declared(node.bindings, scopes)
        case nodes.Assign():
            targets: list[Use] = ["indexed"] * len(node.targets)
            leading = targets + [_assigned(each, scopes) for each in node.targets]
    return chain(leading, repeat("stored"))


def _parameters(callee: nodes.Expression, scopes: Scopes) -> list[nodes.Binding]:
    """Those of a local function, if it is certain which one is called."""
    variable = scopes.locals.get(callee) if isinstance(callee, nodes.Name) else None
    if variable is None or variable.is_assigned:
        return []
    function = variable.initializer
    return function.parameters if isinstance(function, nodes.Function) else []


def _declared(bindings: list[nodes.Binding], scopes: Scopes) -> list[Use]:
    return [
        "stored" if binding.attribute == "close" else scopes.declared[binding]
        for binding in bindings
    ]


def _assigned(target: nodes.Name | nodes.Index, scopes: Scopes) -> Use:
    local = scopes.locals.get(target) if isinstance(target, nodes.Name) else None
    return local or "stored"
