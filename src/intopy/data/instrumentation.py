"""Rewriting a data file so that a name with no value can be tested, but not stored.

Lua reads such a name as nil, which a table drops. So in the syntax tree, each read that
may be stored is passed through a function, which `undefined_names` supplies:

    return {Sword}        local guard = ...
                          return function(...)
                            return {guard(<an encoded NameUse>, Sword, _ENV)}
                          end
"""

from __future__ import annotations

import json
from collections import defaultdict
from collections.abc import Container, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, repeat
from typing import Final, Literal, NamedTuple, TypeAlias

from intopy.emit.translation import Options, Translation
from intopy.languages.lua.primitives import primitives_of
from intopy.languages.lua.scopes import analyse_scopes
from intopy.languages.lua.scopes.variables import Scopes, Variable
from intopy.languages.lua.syntax import nodes
from intopy.languages.lua.syntax.dialects import version_of
from intopy.languages.lua.syntax.lexer import lua_source
from intopy.languages.lua.syntax.parser import parse
from intopy.languages.lua.syntax.parser.desugaring import unused_name
from intopy.languages.lua.syntax.walking import AnyNode, children, descendants
from intopy.languages.lua.translate import translate_tree
from intopy.runtime.lua.core.versions import VERSIONS
from intopy.syntax.source import Source

# What becomes of a value. One that is "indexed" or called fails by itself if it is nil.
Use: TypeAlias = Literal["tested", "indexed", "stored"] | Variable
Action: TypeAlias = Literal["test", "carry", "store", "assign"]
_Path: TypeAlias = tuple[nodes.Name, list[str]]

# These keep nothing of their arguments.
_TESTING_FUNCTIONS: Final = ("assert", "print", "rawequal", "type")


class NameUse(NamedTuple):
    """A checked variable, and the fields that follow it, as in `math.huge`.

    It is a string constant in the compiled code, so a cached chunk needs no parsing.
    """

    action: Action
    offset: int
    names: list[str]
    is_global: bool

    def encode(self) -> str:
        return json.dumps(self)

    @staticmethod
    def decode(text: str) -> NameUse:
        return NameUse(*json.loads(text))


@dataclass(frozen=True, slots=True)
class GuardingTranslator:
    """Translates to a chunk that takes the guard and returns the source's function.

    The compiler's caches tell one from another by its value.
    """

    # The globals that have a value before the source runs.
    predefined: tuple[str, ...]

    def __call__(self, source: Source, options: Options) -> Translation:
        chunk = parse(source)
        guard = unused_name(source, "guard")
        scopes = analyse_scopes(chunk, source, primitives_of(version_of(source)))
        _add_guards(chunk.main.body, scopes, guard, frozenset(self.predefined))
        del scopes
        return translate_tree(_enclose(chunk, guard), source, options)


def _add_guards(
    body: nodes.Block, scopes: Scopes, guard: str, predefined: Container[str]
) -> None:
    def call(action: Action, path: _Path, value: nodes.Expression) -> nodes.Call:
        root, names = path
        span, is_global = (value.start, value.end, value.line), root in scopes.globals
        use = nodes.String(
            *span, NameUse(action, root.start, names, is_global).encode()
        )
        holder = nodes.Name(*span, "_ENV" if is_global else root.name)
        return nodes.Call(*span, nodes.Name(*span, guard), [use, value, holder])

    uses = list(_uses(body, scopes))
    tainted = _tainted_locals(uses, scopes)
    replacements: dict[nodes.Node, list[nodes.Node]] = {}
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
        assert isinstance(node, nodes.Name | nodes.Index)
        replacements[node] = [call(action, path, node)]
    # A name counts as defined once it has been assigned, even with nil.
    for node, _ in uses:
        if isinstance(node, nodes.Assign):
            span = node.end, node.end, node.line
            for root, names in filter(None, map(_path, node.targets)):
                is_local = len(names) == 1 and root in scopes.locals
                if not is_local and (
                    names[-1] in checked_names or names[-1] in predefined
                ):
                    record = call("assign", (root, names), nodes.Nil(*span))
                    statements = replacements.setdefault(node, [node])
                    statements.append(nodes.CallStatement(*span, record))
    if replacements:
        _replace(body, replacements)


def _replace(root: nodes.Block, new: dict[nodes.Node, list[nodes.Node]]) -> None:
    """Only a node in a list may be replaced by several."""
    for node in list(descendants(root)):
        for name in node.__match_args__:
            child = getattr(node, name)
            if isinstance(child, list):
                child[:] = [each for old in child for each in new.get(old, (old,))]
            elif child in new:
                setattr(node, name, *new[child])


def _enclose(chunk: nodes.Chunk, guard: str) -> nodes.Chunk:
    span = 0, 0, 1
    statements: list[nodes.Statement] = [
        nodes.Local(*span, [nodes.Binding(*span, guard)], [nodes.Vararg(*span)]),
        nodes.Return(*span, [replace(chunk.main, line=1)]),
    ]
    body = replace(chunk.main.body, statements=statements)
    return nodes.Chunk(replace(chunk.main, body=body), [])


def assigned_names(content: bytes, version: str) -> list[str]:
    """The names that a file's outermost statements assign."""
    return [
        target.name
        for statement in parse(
            lua_source("", content, VERSIONS[version])
        ).main.body.statements
        if isinstance(statement, nodes.Assign)
        for target in statement.targets
        if isinstance(target, nodes.Name)
    ]


def _path(node: AnyNode) -> _Path | None:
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
