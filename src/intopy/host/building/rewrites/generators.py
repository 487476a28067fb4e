"""A generator expression is lazy, and `StopIteration` can't end a generator unseen."""

from __future__ import annotations

import ast
from typing import Final

from intopy.emit.idioms.trees import replace_below
from intopy.emit.walking import walk
from intopy.host.building.inference import Types
from intopy.host.building.package import Module, Package, header_length
from intopy.host.building.rewrites.editing import (
    ANY,
    Function,
    any_type,
    builtin,
    call,
    own_expressions,
    own_nodes,
    replace_statements,
    statements,
)

# To these, the list or loop that mypyc puts in the expression's place is the same.
_CONSUMERS: Final = {
    *("all", "any", "dict", "frozenset", "list", "max", "min", "next", "set"),
    *("sorted", "sum", "tuple"),
}
_NO_STOP: Final = """
try: pass
except StopIteration as _intopy_stop:
    raise RuntimeError("generator raised StopIteration") from _intopy_stop
"""


def keep_generators(package: Package) -> None:
    own = [it.tree for it in package.modules.values() if not it.is_helper]
    may_stop = any(map(_may_stop, walk(own)))
    for module in package.compiled:
        package.types.are_stale |= _make_lazy(module, package.types)
        for node in walk([module.tree]) if may_stop else ():
            if isinstance(node, ast.FunctionDef):
                _catch_stops(node)


def _may_stop(node: ast.AST) -> bool:
    match node:
        case ast.Call(ast.Name("next"), [_]) | ast.Name("StopIteration"):
            return True
    return getattr(node, "attr", "") in ("send", "__next__")


def _catch_stops(function: ast.FunctionDef) -> None:
    kinds = set(map(type, own_nodes(function)))
    if ast.Call in kinds and kinds & {ast.Yield, ast.YieldFrom}:
        [attempt] = statements(_NO_STOP)
        assert isinstance(attempt, ast.Try)
        at = header_length(function)
        attempt.body, function.body[at:] = function.body[at:], [attempt]


def _make_lazy(module: Module, types: Types) -> bool:
    """Each that is kept for later becomes a function. Gives whether there were any."""
    found = walk([module.tree])
    lazy = {it for it in found if isinstance(it, ast.GeneratorExp)}
    for node in found:
        match node:
            case ast.Call(function, [ast.GeneratorExp(item, loops) as items, *rest]):
                name = types.full_name(function).removeprefix("builtins.")
                if _takes_all_at_once(node, name, types):
                    lazy.remove(items)
                # From Python 3.12, `sum` rounds less often than a loop would.
                if name == "sum" and not types.has_class(item, "builtins.int"):
                    node.args = [ast.ListComp(item, loops), *rest]
    changes: dict[ast.AST, ast.expr] = {}

    def with_functions(statement: ast.stmt) -> list[ast.stmt]:
        made = []
        for each in (it for it in own_expressions(statement) if it in lazy):
            assert isinstance(each, ast.GeneratorExp)
            name, first = f"_intopy_generator_{len(changes)}", each.generators[0]
            changes[each] = call(name, call(builtin(module, "iter"), first.iter))
            made.append(_generator(module, name, each))
        return [*made, statement]

    if lazy:
        replace_statements(module.tree, with_functions)
        replace_below([module.tree], changes)
    for each in lazy:
        if each not in changes:
            module.reason = f"line {each.lineno} has a nested generator expression"
        elif ast.NamedExpr in map(type, walk([each])):
            module.reason = f"line {each.lineno} assigns in a generator expression"
    return bool(lazy)


def _takes_all_at_once(consumer: ast.Call, name: str, types: Types) -> bool:
    match consumer:
        case ast.Call(ast.Attribute(separator, "join")):
            kinds = "builtins.str", "builtins.bytes"
            return any(types.has_class(separator, it) for it in kinds)
        case ast.Call(keywords=keywords) if name in ("max", "min"):
            # A key is called between one item and the next.
            return all(it.arg != "key" for it in keywords)
    return name in _CONSUMERS


def _generator(module: Module, name: str, source: ast.GeneratorExp) -> ast.stmt:
    any_type(module)
    [function] = statements(f"def {name}(_intopy_items: {ANY}) -> {ANY}: pass")
    assert isinstance(function, Function)
    body: ast.stmt = ast.Expr(ast.Yield(source.elt))
    for loop in reversed(source.generators):
        for test in reversed(loop.ifs):
            body = ast.If(test, [body], [])
        is_first = loop is source.generators[0]
        items = ast.Name("_intopy_items", ast.Load()) if is_first else loop.iter
        body = ast.For(loop.target, items, [body], [])
    function.body = [body]
    return function
