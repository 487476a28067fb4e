"""Copies a Scheme module's arithmetic into a module that can be compiled.

Scheme's runtime reads frames, to place errors and to make tail calls, so the module
itself stays interpreted. `runtime/scheme/compiled.py` has it call the copies.
"""

from __future__ import annotations

import ast
from collections import Counter
from typing import Final

from intopy.emit.idioms.trees import names_in, stored_in
from intopy.emit.walking import walk
from intopy.host.building.dynamic_parts import from_intopy
from intopy.host.building.package import (
    Module,
    Package,
    Procedures,
    bound_names,
    parse_module,
)
from intopy.runtime.scheme.compiled import ENTRY_PREFIX

_RUNTIME: Final = "intopy.runtime.scheme"
_NUMBERS: Final = frozenset({"int", "float", "bool"})
# None of these has an effect, or calls anything that it is given.
_PURE_BUILTINS: Final = _NUMBERS | {"abs", "max", "min", "range"}
_PURE_MODULES: Final = (f"{_RUNTIME}.numbers", f"{_RUNTIME}.transcendental")
_PURE_FUNCTIONS: Final = ((f"{_RUNTIME}.values", "steps_until"),)
_ARITHMETIC: Final = (
    *(ast.Assign, ast.AnnAssign, ast.AugAssign, ast.Expr, ast.Return, ast.Pass),
    *(ast.If, ast.While, ast.For, ast.Break, ast.Continue),
    *(ast.Name, ast.Constant, ast.Tuple, ast.Call, ast.IfExp, ast.NamedExpr),
    *(ast.BinOp, ast.UnaryOp, ast.BoolOp, ast.Compare),
    *(ast.operator, ast.unaryop, ast.boolop, ast.cmpop, ast.expr_context),
)


def copy_procedures(package: Package) -> None:
    for module in [*package.modules.values()]:
        imports = from_intopy(module)
        sources = {source for source, _ in imports.values()}
        # Evaluated code may replace any procedure.
        may_change = f"{_RUNTIME}.evaluation" in sources
        if f"{_RUNTIME}.program" in sources and not (may_change or module.is_package):
            _copy(package, module, imports)


def _copy(
    package: Package, module: Module, imports: dict[str, tuple[str, str]]
) -> None:
    body = module.tree.body
    pure = {
        name: meaning
        for name, meaning in imports.items()
        if meaning[0] in _PURE_MODULES or meaning in _PURE_FUNCTIONS
    }
    functions = _closed_functions(module.tree, set(pure))
    reached = {name: _reached(name, functions) for name in functions}
    # Going through a front costs more than a procedure with no loop could gain.
    entries = [name for name in functions if _loops(name, functions, reached)]
    if not entries:
        return
    kept = [it for it in functions if any(it in {at, *reached[at]} for at in entries)]
    used = names_in(*(functions[it] for it in kept))
    texts = [
        f"from {pure[it][0]} import {pure[it][1]} as {it}" for it in used & {*pure}
    ]
    texts.sort()
    texts += (ast.unparse(functions[it]) for it in kept)
    texts += (_entry(functions[it]) for it in entries)
    name = f"{package.support}.procedures_{len(package.procedures)}"
    copy = parse_module(name, name.replace(".", "/") + ".py", "\n".join(texts).encode())
    package.modules[name] = copy
    # Until all that it calls is defined, a procedure must still fail.
    ready = {
        name: max(body.index(functions[it]) for it in {name, *reached[name]})
        for name in entries
    }
    package.procedures[module] = Procedures(copy, ready)


def _closed_functions(tree: ast.Module, pure: set[str]) -> dict[str, ast.FunctionDef]:
    """Those of numbers that use nothing but their own variables and one another."""
    nodes = walk([tree])
    bindings = Counter(name for it in tree.body for name in bound_names(it))
    bindings.update(name for it in nodes if type(it) is ast.Global for name in it.names)
    callees = {it.func for it in nodes if isinstance(it, ast.Call)}
    values = {it.id for it in nodes if isinstance(it, ast.Name) and it not in callees}
    known = {it for it in pure if bindings[it] == 1} | _PURE_BUILTINS - bindings.keys()
    found = {
        it.name: it
        for it in tree.body
        if isinstance(it, ast.FunctionDef) and _is_arithmetic(it)
        if bindings[it.name] == 1 and it.name not in values
    }
    while open_ := [it for it in found if _free_names(found[it]) - known - {*found}]:
        found = {name: it for name, it in found.items() if name not in open_}
    return found


def _is_arithmetic(function: ast.FunctionDef) -> bool:
    given = function.args
    kinds = [function.returns, *(it.annotation for it in given.args)]
    extras = given.posonlyargs, given.vararg, given.kwonlyargs, given.kwarg
    return (
        not any((*extras, given.defaults, function.decorator_list))
        and all(getattr(it, "id", "") in _NUMBERS for it in kinds)
        and all(isinstance(it, _ARITHMETIC) for it in walk(function.body))
    )


def _free_names(function: ast.FunctionDef) -> set[str]:
    own = stored_in(function) | {it.arg for it in function.args.args}
    return names_in(function) - own


def _reached(name: str, functions: dict[str, ast.FunctionDef]) -> set[str]:
    """All that it calls, itself or through others."""
    found: set[str] = set()
    pending = [name]
    while pending:
        more = _free_names(functions[pending.pop()]) & functions.keys() - found
        found |= more
        pending += more
    return found


def _loops(
    name: str, functions: dict[str, ast.FunctionDef], reached: dict[str, set[str]]
) -> bool:
    return any(
        each in reached[each]
        or any(isinstance(it, ast.While | ast.For) for it in walk([functions[each]]))
        for each in {name, *reached[name]}
    )


def _entry(function: ast.FunctionDef) -> str:
    """Python may call a procedure too, with values of any type."""
    kinds = {it.arg: getattr(it.annotation, "id", "") for it in function.args.args}
    tests = " and ".join(f"type({name}) is {kind}" for name, kind in kinds.items())
    parameters = ", ".join(f"{name}: object" for name in kinds)
    return (
        f"def {ENTRY_PREFIX}{function.name}({parameters}) -> object:\n"
        f" if {tests or True}: return {function.name}({', '.join(kinds)})\n"
        f" raise TypeError"
    )
