"""Recording where in the source each piece of Python came from, and what it promises.

A site is a place in the source, with what an error there needs to say. A marked node
holds its site's line as `lineno`, and its site's number as `col_offset`. An unmarked
node has the site of its parent.

A site also carries declarations: what the runtime must know about the code that calls
it. An emitter makes them with `declare_speculation` and `declare_store`. A call whose
result is returned at once, and which a tail call may therefore unwind, is declared here
for every language. Only the finished tree shows which those are, since outlining may
put a call in a block or wrap its result.
"""

from __future__ import annotations

import ast
import marshal
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, partial
from itertools import count
from typing import Any, Final, TypeAlias, TypeVar

from intopy.emit.comments import is_comment
from intopy.emit.walking import CHILD_FIELDS, CHILDREN, LEAVES, Reader, walk
from intopy.runtime.positions import (
    EMPTY_SCOPE,
    NO_FUNCTION,
    NOWHERE,
    RETURNED,
    SPECULATIVE,
    TAIL,
    UNKNOWN_SCOPE,
    FunctionInfo,
    Rows,
    SiteRow,
    Span,
)

__all__ = [
    "EMPTY_SCOPE",
    "NO_FUNCTION",
    "FunctionInfo",
    "SiteTable",
    "declare_speculation",
    "declare_store",
    "end_speculation_before",
    "prepare_for_compile",
    "site_of",
    "source_lines",
    "source_map_comment",
]

Node = TypeVar("Node", bound=ast.AST)

# The attributes under which nodes hold their declarations, until they get their sites.
_SPECULATES: Final = "speculates"
_ENDS_SPECULATION: Final = "ends_speculation"
_RECEIVER: Final = "receiver"
_IS_RETURNED: Final = "is_returned"
_FUNCTIONS: Final = (ast.FunctionDef, ast.Lambda)


def site_of(node: ast.AST) -> int:
    """The number of a node's own site, or 0."""
    site: int = getattr(node, "col_offset", 0)
    return site


def declare_speculation(statement: ast.Try) -> ast.Try:
    """Says that the handler does the body's work again, if the body fails part way.

    An attribute read or a comparison in the body then raises `Deoptimise` rather than
    run the program's own code. A node that may run such code must not also stand
    outside the body, since a node has only one site.
    """
    statement.__dict__[_SPECULATES] = True
    return statement


def end_speculation_before(comparison: Node) -> Node:
    """Lets a comparison run a metamethod, as nothing after it in its body can fail.

    This only saves time. The comparison's operands stay speculative.
    """
    comparison.__dict__[_ENDS_SPECULATION] = True
    return comparison


def declare_store(call: ast.Call, receiver: str) -> None:
    """Says that the call is the value in `receiver.field = call`."""
    call.__dict__[_RECEIVER] = receiver


class SiteTable:
    def __init__(self) -> None:
        # The source function being lowered. Frames of `NO_FUNCTION` are never shown.
        self.function = NO_FUNCTION
        # Its variables in scope, for a language whose collector must know them.
        self.scope = UNKNOWN_SCOPE
        self.functions: list[FunctionInfo] = []
        self.rows: list[SiteRow] = [NOWHERE]
        self.blocks: list[str] = []
        self._numbers: dict[SiteRow, int] = {NOWHERE: 0}

    def add_function(self, info: FunctionInfo) -> int:
        self.functions.append(info)
        return len(self.functions) - 1

    def declare(self, python_name: str) -> None:
        variables = self.functions[self.function].variables
        variables.append((python_name, self.scope))
        self.scope = len(variables) + 1

    def add_block(self, name: str) -> None:
        """Says that a `def` of this name is a piece of the function that calls it."""
        self.blocks.append(name)

    def mark(
        self, node: Node, line: int, names: tuple[str, ...] = (), is_tail: bool = False
    ) -> Node:
        number = self._number(
            (self.function, line, names, is_tail * TAIL, self.scope, "")
        )
        attributes = node.__dict__
        attributes["lineno"] = line
        attributes["col_offset"] = number
        return node

    site_of = staticmethod(site_of)

    def with_declarations(self, node: ast.AST, is_speculative: bool, site: int) -> int:
        """The site that is like the given one, but has what is declared of the node."""
        own = node.__dict__
        function, line, names, flags, scope, _ = self.rows[site]
        flags &= TAIL
        if is_speculative and _ENDS_SPECULATION not in own:
            flags |= SPECULATIVE
        # Code with no site is no part of the program, so no tail call crosses it.
        if _IS_RETURNED in own and line:
            flags |= RETURNED
        receiver = own.get(_RECEIVER, "")
        return self._number((function, line, names, flags, scope, receiver))

    def _number(self, row: SiteRow) -> int:
        number = self._numbers.get(row)
        if number is None:
            number = self._numbers[row] = len(self.rows)
            self.rows.append(row)
        return number

    def encode(self) -> bytes:
        """What `SiteMap.decode` needs, for a module that went straight to `compile`."""
        functions = [info.row() for info in self.functions]
        rows: Rows = functions, self.rows, self.blocks, None, True
        return marshal.dumps(rows)


def prepare_for_compile(module: ast.Module, sites: SiteTable) -> None:
    """Gives every node a position, and removes the comments."""
    module.__dict__.update(lineno=1, col_offset=0)
    comments: list[ast.Expr] = []
    speculative: list[ast.stmt] = []
    exits: list[ast.AST] = []
    # Nodes with a declaration that their children don't inherit.
    declared: list[ast.AST] = []
    readers: dict[type[ast.AST], Reader] = {
        **_READERS,
        **{kind: partial(_enter_noting, exits, _READERS[kind]) for kind in _EXITS},
        ast.Expr: partial(_enter_expression, comments),
        ast.Try: partial(_enter_try, speculative, exits),
        ast.Call: partial(_enter_call, declared),
        ast.Compare: partial(_enter_comparison, declared),
    }
    _inherit_positions([module], readers, None)
    # A function that is defined in a speculation runs outside it.
    functions: list[ast.AST] = []
    inside = readers | dict.fromkeys(_FUNCTIONS, partial(_skip_noting, functions))
    as_speculative = cache(partial(sites.with_declarations, module, True))
    while speculative:
        _inherit_positions(_taken(speculative), inside, as_speculative)
        as_plain = partial(sites.with_declarations, module, False)
        _inherit_positions(_taken(functions), readers, as_plain)
    for node in (*declared, *_declare_returned_calls(exits)):
        node.__dict__["col_offset"] = sites.with_declarations(
            node, False, site_of(node)
        )
    if comments:
        for node in walk([module]):
            if "body" in node.__dict__:
                _remove_comments(node)


def _inherit_positions(
    marked: list[Any],
    readers: dict[type[ast.AST], Reader],
    convert: Callable[[int], int] | None,
) -> None:
    """Gives each unmarked node below the marked ones the position of its parent."""
    for root in marked:
        if convert is not None:
            step = convert(root.col_offset) - root.col_offset
            root.col_offset += step
            if root.__dict__.get("end_col_offset"):
                root.end_col_offset += step
        line, site = root.lineno, root.col_offset
        below = [*readers[type(root)](root)]
        for node in below:
            own, kind = node.__dict__, type(node)
            if "col_offset" not in own:
                own["lineno"] = line
                own["col_offset"] = site
                if kind is not ast.Name and kind is not ast.Constant:
                    below += readers[kind](node)
            elif kind is not ast.Name and kind is not ast.Constant:
                marked.append(node)


def _taken(nodes: list[Node]) -> list[Node]:
    taken, nodes[:] = [*nodes], ()
    return taken


def _skip_noting(noted: list[ast.AST], node: ast.AST) -> Sequence[ast.AST]:
    noted.append(node)
    return ()


def _enter_noting(
    noted: list[ast.AST], read: Reader, node: ast.AST
) -> Sequence[ast.AST]:
    noted.append(node)
    return read(node)


def _enter_try(
    speculative: list[ast.stmt], exits: list[ast.AST], node: ast.Try
) -> Sequence[ast.AST]:
    if node.finalbody:
        exits.append(node)
    if _SPECULATES not in node.__dict__:
        return CHILDREN[ast.Try](node)
    for statement in node.body:
        if "col_offset" not in statement.__dict__:
            statement.lineno, statement.col_offset = node.lineno, node.col_offset
    speculative += node.body
    return [*node.handlers, *node.orelse, *node.finalbody]


def _enter_comparison(declared: list[ast.AST], node: ast.Compare) -> Sequence[ast.AST]:
    if _ENDS_SPECULATION in node.__dict__:
        declared.append(node)
    return [node.left, *node.comparators]


def _enter_expression(comments: list[ast.Expr], node: ast.Expr) -> Sequence[ast.AST]:
    if is_comment(node):
        comments.append(node)
    return (node.value,)


def _enter_call(declared: list[ast.AST], node: ast.Call) -> Sequence[ast.AST]:
    if _RECEIVER in node.__dict__:
        declared.append(node)
    function = node.func
    # Python would move the call's column, were its method on another line.
    if type(function) is ast.Attribute:
        function.lineno = node.lineno
    return [function, *node.args, *node.keywords]


def _enter_headed(node: ast.For | ast.With) -> Sequence[ast.AST]:
    for head in filter(site_of, _heads(node)):
        head.end_col_offset = site_of(head) + node.col_offset
    return CHILDREN[type(node)](node)


# Each gives the children of a node that has its position, and sees to any special need.
_READERS: Final[dict[type[ast.AST], Reader]] = {
    **CHILDREN,
    ast.For: _enter_headed,
    ast.With: _enter_headed,
}


# What `_declare_returned_calls` looks at, with any `try` that has a `finally`.
_EXITS: Final = (ast.Return, ast.Lambda, ast.With)


def _declare_returned_calls(nodes: list[ast.AST]) -> list[ast.Call]:
    """Finds the calls after which their function does nothing but return the result."""
    followed_by_cleanup = {
        statement
        for node in nodes
        if type(node) is ast.With or type(node) is ast.Try and node.finalbody
        for statement in _own_statements(node)
    }
    calls: list[ast.Call] = []
    for node in dict.fromkeys(nodes):
        if type(node) is ast.Lambda:
            node.body = _as_returned(node.body, calls)
        elif (
            type(node) is ast.Return and node not in followed_by_cleanup and node.value
        ):
            node.value = _as_returned(node.value, calls)
    return calls


def _own_statements(statement: ast.AST) -> list[ast.AST]:
    """Those at any depth within it, but not in the functions that it defines."""
    found = [statement]
    for node in found:
        if not isinstance(node, (ast.FunctionDef, ast.expr)):
            found += CHILDREN[type(node)](node)
    return found


def _as_returned(value: ast.expr, calls: list[ast.Call]) -> ast.expr:
    """Marks copies of the calls, since an emitter may use one node in two places."""
    if type(value) is ast.Call:
        value = _copy(value)
        value.__dict__[_IS_RETURNED] = True
        calls.append(value)
    elif type(value) is ast.IfExp:
        value = _copy(value)
        value.body = _as_returned(value.body, calls)
        value.orelse = _as_returned(value.orelse, calls)
    elif type(value) is ast.BoolOp:
        value = _copy(value)
        value.values = [*value.values[:-1], _as_returned(value.values[-1], calls)]
    return value


def _copy(node: Node) -> Node:
    """Several times quicker than `copy.copy`."""
    copy = ast.AST.__new__(type(node))
    copy.__dict__.update(node.__dict__)
    return copy


def _remove_comments(node: Any) -> None:
    for name in _BLOCK_FIELDS:
        block = getattr(node, name, None)
        if type(block) is list and any(map(is_comment, block)):
            code = [statement for statement in block if not is_comment(statement)]
            filler = ast.Pass(lineno=node.lineno, col_offset=node.col_offset)
            setattr(node, name, code or [filler])


def _heads(node: ast.For | ast.With) -> list[ast.expr]:
    """The expressions whose position Python may give to their statement's steps."""
    if isinstance(node, ast.For):
        return [node.iter]
    return [item.context_expr for item in node.items]


def source_lines(formatted_text: str, module: ast.Module) -> dict[int, int]:
    """For each line of a module's final text, its line in the source."""
    lines: dict[int, int] = {}
    pending: list[tuple[ast.AST, ast.AST]] = [(module, ast.parse(formatted_text))]
    for node, reparsed in pending:
        if site_of(node) and isinstance(reparsed, (ast.stmt, ast.expr)):
            span = range(reparsed.lineno, (reparsed.end_lineno or 0) + 1)
            lines.update(dict.fromkeys(span, vars(node)["lineno"]))
        if type(node) is type(reparsed) and type(node) is not ast.JoinedStr:
            own = (it for it in ast.iter_child_nodes(node) if not is_comment(it))
            pending += zip(
                _positioned(own),
                _positioned(ast.iter_child_nodes(reparsed)),
                strict=False,
            )
    return lines


def _positioned(nodes: Iterable[ast.AST]) -> Iterator[ast.AST]:
    return (node for node in nodes if not isinstance(node, ast.expr_context))


def source_map_comment(
    formatted_text: str, module: ast.Module, sites: SiteTable
) -> str:
    """What to append to a module's final text: black's blank lines, and the map."""
    from intopy.runtime.fingerprints import fingerprint
    from intopy.runtime.source_map import write_source_map

    parsed = ast.parse(formatted_text)
    checksum, nodes = fingerprint(formatted_text, parsed)
    indexes = dict(zip(nodes, count()))
    numbers = {0: 0}
    spans: list[Span] = []
    _declare_returned_calls(walk([module]))
    found = sorted(_locate_sites(module, parsed, sites), key=_outer_first)
    for reparsed, site, statement in found:
        number = numbers.setdefault(site, len(numbers))
        start, end = (reparsed.lineno, reparsed.col_offset), reparsed.end_lineno
        spans.append((*start, end, reparsed.end_col_offset, number, numbers[statement]))
    functions = [info.row() for info in sites.functions]
    rows = functions, [sites.rows[site] for site in numbers], sites.blocks, spans, True
    gap = "\n\n" if _ends_in_definition(parsed) else "\n" if formatted_text else ""
    covered = [indexes[reparsed] for reparsed, _, _ in found]
    return gap + write_source_map(formatted_text, rows, checksum, covered)


# A node of the parsed text, its site, and the site of the statement that it heads.
_Located: TypeAlias = tuple[Any, int, int]


def _outer_first(marked: _Located) -> tuple[int, int, int, int]:
    node = marked[0]
    return node.lineno, node.col_offset, -node.end_lineno, -node.end_col_offset


def _locate_sites(
    module: ast.Module, parsed: ast.Module, sites: SiteTable
) -> Iterator[_Located]:
    """Finds where each site begins, by walking a tree beside the parse of its text."""
    # After the two nodes: the site that the parent inherits or is marked with, that of
    # the enclosing span, whether in a speculation, and whether it heads a statement.
    pending: list[tuple[Any, Any, int, int, bool, bool]]
    pending = [(module, parsed, 0, 0, False, False)]
    for node, reparsed, inherited, outer, is_speculative, is_head in pending:
        attributes, kind = node.__dict__, type(node)
        marked = attributes.get("col_offset") or inherited
        site = outer
        if hasattr(reparsed, "end_col_offset") and (
            marked != inherited or kind not in _RUN_NO_CODE
        ):
            site = sites.with_declarations(node, is_speculative, marked)
            if site != outer:
                yield reparsed, site, outer if is_head else 0
        # A constant may come back as an operation, and an f-string in other pieces.
        if kind is not type(reparsed):
            continue
        is_speculative = is_speculative and kind not in _FUNCTIONS
        if kind is ast.JoinedStr:
            for pair in zip(_fields_of(node), _fields_of(reparsed), strict=True):
                pending.append((*pair, marked, site, is_speculative, False))
            continue
        for name in CHILD_FIELDS[kind]:
            children = attributes.get(name)
            if not children:
                continue
            reparsed_children = getattr(reparsed, name)
            is_inside = is_speculative or name == "body" and _SPECULATES in attributes
            if type(children) is list:
                if name in _BLOCK_FIELDS:
                    children = [child for child in children if not is_comment(child)]
                for child, other in zip(children, reparsed_children, strict=False):
                    if child is not None:
                        pending.append((child, other, marked, site, is_inside, False))
            elif type(children) is not ast.Name or "col_offset" in children.__dict__:
                is_head = name in _HEAD_FIELDS and kind in (ast.For, ast.withitem)
                pending.append(
                    (children, reparsed_children, marked, site, is_inside, is_head)
                )


# No declaration concerns these, so they need no span just to shed their parent's.
_RUN_NO_CODE: Final = LEAVES | {ast.Starred, ast.Tuple, ast.keyword}
_HEAD_FIELDS: Final = ("iter", "context_expr")
_BLOCK_FIELDS: Final = ("body", "orelse", "finalbody")


def _fields_of(string: ast.JoinedStr) -> list[ast.expr]:
    return [part.value for part in string.values if type(part) is ast.FormattedValue]


def _ends_in_definition(node: ast.AST) -> bool:
    while not isinstance(node, ast.FunctionDef | ast.ClassDef):
        names = ("finalbody", "orelse", "handlers", "body")
        block = next(filter(None, (getattr(node, name, None) for name in names)), None)
        if block is None:
            return False
        node = block[-1]
    return True
