"""Optimised code reads most field names unguarded, so only tables may have them."""

import ast
import importlib
import inspect
import pkgutil
import types

import pytest

import intopy
from intopy.languages.lua.emitters.fast.attributes import only_tables_have
from intopy.lua import LuaError, LuaRuntime
from intopy.runtime.lua.core.values import Boolean, Coroutine, Userdata, is_attribute

PYTHON_KINDS = [str, int, float, type(None), Boolean]
FUNCTION_KINDS = [types.FunctionType, types.MethodType, types.BuiltinFunctionType]


def exposed(names):
    return sorted(
        name for name in names if is_attribute(name) and only_tables_have(name)
    )


def descendants(kind):
    yield kind
    for child in kind.__subclasses__():
        yield from descendants(child)


def assigned_names(kind):
    """Those of an instance with a `__dict__`, which its class does not list."""
    for node in ast.walk(ast.parse(inspect.getsource(kind))):
        if isinstance(node, ast.Attribute) and ast.unparse(node.value) == "self":
            yield node.attr


@pytest.mark.parametrize("kind", PYTHON_KINDS + FUNCTION_KINDS)
def test_no_attribute_of_a_python_type_is_exposed(kind):
    assert exposed(dir(kind)) == []


def test_no_attribute_of_a_userdata_or_coroutine_is_exposed():
    for module in pkgutil.walk_packages(intopy.__path__, "intopy."):
        if not module.name.endswith(".__main__"):
            importlib.import_module(module.name)
    kinds = [*descendants(Userdata), *descendants(Coroutine)]

    found = {kind: exposed({*dir(kind), *assigned_names(kind)}) for kind in kinds}

    assert {"File", "PythonObject", "GreenletThread"} <= {k.__name__ for k in kinds}
    assert {kind: names for kind, names in found.items() if names} == {}
    assert [kind for kind in kinds if hasattr(kind, "__getattr__")] == []


@pytest.mark.parametrize(
    "source",
    [
        "host_function",
        "host_object",
        "crossed",
        "print",
        "('a b'):gmatch('%a')",
        "('a b'):gmatch('(%a) (%a)')",
        "utf8.codes('a')",
        "coroutine.wrap(print)",
        "coroutine.create(print)",
        "coroutine.running()",
    ],
)
def test_a_script_can_read_no_attribute_that_a_value_has_gained(source):
    lua = LuaRuntime()
    lua.globals().host_function = lambda: None
    lua.globals().host_object = object()
    lua.execute("function crossed() end")
    assert callable(lua.globals().crossed)
    lua.execute(f"value = {source}")
    value = lua.globals().__value__["value"]
    names = [name for name in dir(value) if is_attribute(name)]

    assert exposed(names) == []
    for name in names:
        with pytest.raises(LuaError, match="attempt to index"):
            lua.eval(f"function(v) local found = v['{name}'] return found end")(
                lua.globals().value
            )
