"""Compiling a hand-edited file again, with a check wherever a value passes to Lua.

Python code that only an edit's own variables and functions see is left as it is.
"""

from __future__ import annotations

import ast
import gc
import re
from collections.abc import Callable, Iterator
from copy import deepcopy
from types import CodeType, FunctionType
from typing import Final

from intopy.runtime.lua.core.values import MAX_INTEGER, from_text
from intopy.runtime.lua.loader import edited_values

CHECKS_NAME: Final = "_lua_checks_"
_RUNTIME: Final = "intopy.runtime.lua"
_HELPERS: Final = (_RUNTIME, f"{_RUNTIME}.records")
_CHANGED_HELPERS: Final = rf"{_RUNTIME}\.changes\.\w+\.helpers"
_LIBRARIES: Final = (
    f"{_RUNTIME}.current",
    f"{_RUNTIME}.own_current",
    f"{_RUNTIME}.stdlib",
    f"{_RUNTIME}.changes",
)
# The runtime's helpers take Lua's values, but for these.
_TAKE_PYTHON_VALUES: Final = frozenset(
    [
        "Cell",
        "LuaError",
        "boolean",
        "encoded",
        "format_number",
        "launch",
        "rounded",
        "start",
        "wrap",
    ]
)
_TAKE_TUPLES: Final = frozenset(
    [
        "closing_loop",
        "each_argument",
        "first",
        "iterate",
        "iterate_rows",
        "keyed_table",
        "nth",
        "spread",
        "take",
    ]
)
# These call their first argument, which may be a function that never becomes a value.
_TAKE_CALLEE: Final = frozenset({"call", "callee", "tail_call", "tail_function"})
_GIVE_PYTHON_VALUES: Final = frozenset(
    ["at_least", "at_most", "equal", "greater", "less", "truthy"]
)
_GIVE_CALLEE: Final = frozenset(
    ["callee", "instance", "method", "record", "tail_function", "tail_method"]
)


def compile_with_checks(text: str, path: str) -> CodeType:
    module = ast.parse(text, path)
    checker = _Checker(module, text)
    start = 0
    for place, statement in enumerate(module.body):
        if isinstance(statement, ast.ImportFrom) and statement.module == "__future__":
            start = place + 1
        # The Python bindings, which follow, work with Python's values.
        elif checker.helper(getattr(statement, "value", None)) == "open_face":
            break
        checker.visit(statement)
    start = start or int(ast.get_docstring(module) is not None)
    checks = ast.alias("edited_values", CHECKS_NAME)
    module.body.insert(start, ast.ImportFrom(__package__, [checks], 0))
    return compile(ast.fix_missing_locations(module), path, "exec", dont_inherit=True)


def replace_functions(namespace: dict[str, object], checked: CodeType) -> None:
    """Gives the functions of a module that is already running their checked code."""
    namespace[CHECKS_NAME] = edited_values
    codes: dict[object, list[CodeType]] = {}
    for code in _all_within(checked):
        codes.setdefault(_signature(code), []).append(code)
    for function in gc.get_referrers(namespace):
        if type(function) is FunctionType and function.__globals__ is namespace:
            found = codes.get(_signature(function.__code__), [])
            # Lambdas on one line can't be told apart.
            if len(found) == 1:
                function.__code__ = found[0]


def _all_within(code: CodeType) -> Iterator[CodeType]:
    for inner in code.co_consts:
        if type(inner) is CodeType:
            yield inner
            yield from _all_within(inner)


def _signature(code: CodeType) -> object:
    return code.co_qualname, code.co_firstlineno, code.co_freevars


def _called_name(node: ast.AST | None) -> str:
    if isinstance(node, ast.Call) and isinstance(node.func, ast.Name):
        return node.func.id
    return ""


def _is_named(node: ast.AST | None, *names: str) -> bool:
    return isinstance(node, ast.Name) and node.id in names


def _is_lua_constant(node: ast.expr) -> bool:
    match node:
        case ast.Constant(bool()):
            return False
        case ast.Constant(int(number)):
            return number <= MAX_INTEGER
        case ast.Constant(str(text)):
            return text.isascii()
    return isinstance(node, ast.Constant) and node.value is None


def _returns_to_lua(function: ast.FunctionDef | ast.Lambda) -> bool:
    rest = function.args.vararg
    if rest is not None and (rest.arg == "_" or _is_named(rest.annotation, "Value")):
        return True
    return isinstance(function, ast.FunctionDef) and (
        _is_named(function.returns, "Value", "Results")
        or "stored_in" in map(_called_name, function.decorator_list)
    )


def _takes_values(function: ast.FunctionDef) -> bool:
    parameters = (it for it in ast.walk(function.args) if isinstance(it, ast.arg))
    return all(_is_named(parameter.annotation, "Value") for parameter in parameters)


def _names_of_all(
    functions: list[ast.FunctionDef], test: Callable[[ast.FunctionDef], bool]
) -> set[str]:
    """Those under which every function passes the test."""
    failing = {function.name for function in functions if not test(function)}
    return {function.name for function in functions} - failing


class _Checker(ast.NodeVisitor):
    def __init__(self, module: ast.Module, text: str) -> None:
        self._lines = text.split("\n")
        # By the name that the file gives each.
        self._helpers: dict[str, str] = {}
        self._library = {"_ENV"}
        self._checks_returns = False
        for statement in module.body:
            if isinstance(statement, ast.ImportFrom):
                names = {it.asname or it.name: it.name for it in statement.names}
                module_name = statement.module or ""
                if module_name in _HELPERS or re.fullmatch(
                    _CHANGED_HELPERS, module_name
                ):
                    self._helpers |= names
                elif module_name.startswith(_LIBRARIES):
                    self._library |= names.keys()
        nodes = list(ast.walk(module))
        functions = [it for it in nodes if isinstance(it, ast.FunctionDef)]
        self._give_values = _names_of_all(functions, _returns_to_lua)
        self._take_values = _names_of_all(functions, _takes_values)
        self._records: set[str] = set()
        for node in nodes:
            match node:
                case ast.ClassDef(name, [ast.Name("Record" | "LuaRecord")]):
                    self._records.add(name)
                case ast.Assign([ast.Name(name)], value) if self._is_lua(value):
                    self._take_values.add(name)

    def helper(self, call: ast.AST | None) -> str:
        """The runtime's name for what is called, if that is one of its helpers."""
        return self._helpers.get(_called_name(call), "")

    def visit_FunctionDef(self, node: ast.FunctionDef) -> None:
        outer, self._checks_returns = self._checks_returns, _returns_to_lua(node)
        self.generic_visit(node)
        self._checks_returns = outer

    def visit_Lambda(self, node: ast.Lambda) -> None:
        self.generic_visit(node)
        if _returns_to_lua(node):
            node.body = self._checked("lua_results", node.body)

    def visit_Return(self, node: ast.Return) -> None:
        self.generic_visit(node)
        if self._checks_returns and node.value is not None:
            node.value = self._checked("lua_results", node.value)

    def visit_Call(self, node: ast.Call) -> None:
        self.generic_visit(node)
        helper = self.helper(node)
        if _called_name(node) in self._records:
            for value in (*node.args, *(each.value for each in node.keywords)):
                self._encode_text(value)
            node.func = _check("lua_constructor", node.func)
            return
        if helper.startswith("as_"):
            node.func = _check_function("as_proven", node.func)
            node.args.append(ast.copy_location(ast.Constant(helper[3:]), node))
            return
        if helper in _TAKE_PYTHON_VALUES or not (helper or self._is_lua(node.func)):
            return
        takes_tuples = helper in _TAKE_TUPLES
        for place, argument in enumerate(node.args):
            if isinstance(argument, ast.Starred):
                check = "lua_rows" if takes_tuples else "lua_values"
                argument.value = _check(check, argument.value)
            elif place or helper not in _TAKE_CALLEE:
                check = "lua_results" if takes_tuples else "lua_value"
                node.args[place] = self._checked(check, argument)
        for keyword in node.keywords:
            check = "lua_values" if takes_tuples else "lua_value"
            check = "lua_fields" if keyword.arg is None else check
            keyword.value = self._checked(check, keyword.value)

    def visit_Assign(self, node: ast.Assign) -> None:
        match node.targets:
            case [
                ast.Attribute(ast.Name() as owner) | ast.Subscript(ast.Name() as owner)
            ]:
                encoded = deepcopy(node.value)
                if self._encode_text(encoded):
                    # Only a table gets bytes, and only running tells what the owner is.
                    choice = ast.IfExp(_check("is_table", owner), encoded, node.value)
                    node.value = ast.copy_location(choice, node.value)
        self.generic_visit(node)

    def visit_Attribute(self, node: ast.Attribute) -> None:
        self.generic_visit(node)
        if isinstance(node.ctx, ast.Store):
            node.value = _check("lua_target", node.value)

    def visit_Subscript(self, node: ast.Subscript) -> None:
        self.generic_visit(node)
        if isinstance(node.slice, (ast.Slice, ast.Tuple)):
            return
        if isinstance(node.ctx, ast.Load) and isinstance(node.value, ast.Name):
            node.slice = _check("lua_key", node.value, node.slice)
        elif not isinstance(node.ctx, ast.Del):
            node.value = _check("lua_target", node.value)

    def visit_Compare(self, node: ast.Compare) -> None:
        self.generic_visit(node)
        if _is_named(node.comparators[0], "true", "false"):
            node.left = _check("lua_truth", node.left)

    def visit_arg(self, node: ast.arg) -> None:
        """An annotation holds no value."""

    def _is_lua(self, callee: ast.expr) -> bool:
        match callee:
            case ast.Attribute(ast.Name(name)):
                return name in self._library
            case ast.Name(name):
                return name in self._library or name in self._take_values
        return self.helper(callee) in _GIVE_CALLEE

    def _checked(self, check: str, node: ast.expr) -> ast.expr:
        self._encode_text(node)
        if _is_lua_constant(node):
            return node
        # A tail call must stay one, so results that are Lua's already are left alone.
        if isinstance(node, ast.Call):
            helper = self.helper(node)
            if helper and helper not in _GIVE_PYTHON_VALUES:
                return node
            is_own = _called_name(node) in self._give_values
            is_lua = is_own or self.helper(node.func) in _GIVE_CALLEE
            if is_lua and check == "lua_results":
                return node
        return _check(check, node)

    def _encode_text(self, node: ast.expr) -> bool:
        """Generated code escapes bytes, so a literal that shows an accent is text."""
        match node:
            case ast.Constant(str() as text):
                written = "".join(self._lines[node.lineno - 1 : node.end_lineno])
                is_text = any(not each.isascii() and each in written for each in text)
                node.value = from_text(text) if is_text else text
                return is_text
            case ast.JoinedStr(parts) | ast.Tuple(parts):
                return sum(map(self._encode_text, parts)) > 0
            case ast.IfExp(_, left, right) | ast.BinOp(left, ast.Add(), right):
                return self._encode_text(left) | self._encode_text(right)
        return False


def _check(name: str, *arguments: ast.expr) -> ast.expr:
    place = arguments[-1]
    call = ast.Call(_check_function(name, place), list(arguments), [])
    return ast.copy_location(call, place)


def _check_function(name: str, place: ast.expr) -> ast.expr:
    module = ast.copy_location(ast.Name(CHECKS_NAME, ast.Load()), place)
    return ast.copy_location(ast.Attribute(module, name, ast.Load()), place)
