"""Python's functions for those that `intopy build` has compiled.

Compiled code has no frames, and its functions have no annotations or code objects. So a
built module holds an *outline* of its source, from which a function gets a *front*: a
function of that module with the same heading, which only calls the compiled one. The
runtime reads and calls fronts, and so needs no other case for compiled code.
"""

from __future__ import annotations

import operator
import sys
from collections.abc import Callable
from types import (
    BuiltinFunctionType,
    ClassMethodDescriptorType,
    FunctionType,
    GetSetDescriptorType,
    MethodDescriptorType,
    MethodType,
    ModuleType,
    WrapperDescriptorType,
)
from typing import Any, Final, Protocol, TypeVar

from intopy.runtime.lua.core.stack import OUTLINE_KEY

Compiled = TypeVar("Compiled")

# The key of each nested function, by the class that mypyc makes for it alone.
CLOSURE_KEYS: Final[dict[type, str]] = {}
# A class with `__lua_patched__` has this field, in place of a `__dict__`. Each of its
# methods looks there, and then calls its original under this other name.
REPLACED_METHODS: Final = "__lua_replaced__"
# The global of a compiled module that holds its own copy of `border.outward`.
OUTWARD_KEY: Final = "_intopy_outward"
_OWN_METHOD: Final = "__lua_own_{}__"
_METHODS: Final = (MethodDescriptorType, WrapperDescriptorType)
_UNLISTED: Final = "2", "def call(*some, **named): return compiled_(*some, **named)"


class Maker(Protocol):
    """Gives a function its front. Built code has these as decorators."""

    def __call__(self, function: Compiled, /) -> Compiled: ...


class Outline(dict[str, Maker]):
    """By a function's key: its qualified name, with `:line` if it is nested.

    Any other key gives fronts that declare nothing. The first line of an outline's text
    lists the names that may be fields of tables. Each other one has a function's key,
    its line, and the text of its front, which calls `compiled_`.

    A front has that as an attribute too, if a caller that is compiled may go straight
    there. A key that starts with "?" gives such fronts.
    """

    def __init__(self, namespace: dict[str, Any]) -> None:
        self.namespace = namespace
        fields, *lines = namespace[OUTLINE_KEY].split("\n")
        self.fields: list[str] = fields.split()
        rows = (line.split(" ", 2) for line in lines)
        self._entries = {key: (line, text) for key, line, text in rows}
        self._unseen = [key for key in self._entries if ":" not in key]
        self._entries["*"] = "2", "def call(function, some): return function(*some)"
        # Built code does these through a frame, to show that it is the port's.
        self.call: Callable[..., Any] = self[""](operator.call)
        # This one takes the arguments as a sequence, and makes the call itself.
        self.spread: Callable[..., Any] = self["*"](operator.call)
        self.getattr: Callable[[object, str], Any] = self[""](getattr)

    def __missing__(self, key: str) -> Maker:
        asked, key = key, key.removeprefix("?")
        line, text = self._entries.get(key, _UNLISTED)
        name = text.removeprefix("def ").partition("(")[0]
        if key in self._entries:
            last = f"{name}.__qualname__ = {key.partition(':')[0]!r}"
        else:
            last = f"{name}.__wrapped__ = compiled_"
        if asked != key:
            last += f"; {name}.compiled_ = compiled_"
        source = "\n" * (int(line) - 2) + f"def make(compiled_):\n {text}\n {last}"
        code = compile(f"{source}\n return {name}", self.namespace["__file__"], "exec")
        made: dict[str, Maker] = {}
        exec(code, self.namespace, made)
        return self.setdefault(asked, made["make"])

    def find_functions(self) -> None:
        """Notes those of the module and its classes that it has defined by now."""
        unseen, self._unseen = self._unseen, []
        for key in unseen:
            owner, _, name = key.rpartition(".")
            holder = self.namespace.get(owner)
            members = getattr(holder, "__dict__", {}) if owner else self.namespace
            member = members.get(name)
            if member is None:
                self._unseen.append(key)
            elif type(member) in (staticmethod, classmethod):
                member = member.__func__
            if type(member) is GetSetDescriptorType or is_compiled_function(member):
                called = members.get(_OWN_METHOD.format(name), member)
                _listed.setdefault(id(member), (member, called, self, key))


_outlines: Final[dict[str, Outline]] = {}
# These go by `id`. A function is listed with what its front calls, and its key.
_listed: Final[dict[int, tuple[object, object, Outline, str]]] = {}
_fronts: Final[dict[int, object]] = {}


def outline_of(module: str | None) -> Outline | None:
    """None unless the module is compiled."""
    if module in _outlines:
        return _outlines[module]
    namespace = getattr(sys.modules.get(module or ""), "__dict__", {})
    if module is None or OUTLINE_KEY not in namespace:
        return None
    return _outlines.setdefault(module, Outline(namespace))


def fronts_of(module: str) -> Outline:
    outline = outline_of(module)
    assert outline is not None
    return outline


def is_compiled_function(value: object) -> bool:
    """Whether it is like one. A closure is an object that binds as a function does."""
    kind = type(value)
    return kind is BuiltinFunctionType or (
        kind is not FunctionType and callable(value) and "__get__" in vars(kind)
    )


def front_of(function: Any) -> Any:
    """That of a compiled function, method or property. Anything else is its own."""
    if function is None or type(function) is FunctionType:
        return function
    if (known := _fronts.get(id(function))) is not None:
        return known
    if type(function) is MethodType:
        front = front_of(inner := function.__func__)
        return function if front is inner else MethodType(front, function.__self__)
    is_property = type(function) is GetSetDescriptorType
    if not (is_property or is_compiled_function(function)):
        return function
    receiver = getattr(function, "__self__", None)
    if receiver is not None and not isinstance(receiver, ModuleType):
        return _bound_front(function, receiver)
    if (key := CLOSURE_KEYS.get(type(function))) is not None:
        return _made(function, function, fronts_of(function.__module__)[f"?{key}"])
    if id(function) not in _listed:
        _find_functions(getattr(function, "__objclass__", function).__module__)
    if id(function) not in _listed:
        return function
    _, called, outline, key = _listed[id(function)]
    if is_property:
        return _fronts.setdefault(id(function), property(function.__get__))
    return _fronts.setdefault(id(function), _made(function, called, outline[f"?{key}"]))


def member_of(cls: type, name: str) -> Any:
    """The attribute of a class, or None, as its source would give it."""
    return front_of(getattr(cls, name, None))


def _made(function: object, called: Any, make: Maker) -> Any:
    front = make(called)
    front.for_the_port_ = function
    return front


def _find_functions(module: str | None) -> None:
    # A static method doesn't say where it is from.
    for outline in map(outline_of, [module] if module else [*sys.modules]):
        if outline is not None:
            outline.find_functions()


def _bound_front(method: BuiltinFunctionType, receiver: object) -> object:
    cls = receiver if isinstance(receiver, type) else type(receiver)
    members = (vars(each).get(method.__name__) for each in cls.__mro__)
    member = next(filter(None, members), None)
    if member is method:  # As `__new__` is.
        return method
    front = front_of(getattr(member, "for_the_port_", member))
    return MethodType(front, receiver) if type(front) is FunctionType else method


def with_frame(function: Any, owner: object) -> Any:
    """For what no outline lists, such as a lambda. `owner` tells its module."""
    outline = outline_of(getattr(owner, "__module__", None))
    is_python = type(getattr(function, "__func__", function)) is FunctionType
    return function if outline is None or is_python else outline[""](function)


def as_written(members: dict[str, Any]) -> dict[str, Any]:
    """A compiled class's members with fronts, less the methods that its build added."""
    written = {}
    for name, member in members.items():
        if type(member) in (staticmethod, classmethod):
            written[name] = type(member)(front_of(member.__func__))
        elif type(member) is ClassMethodDescriptorType:
            written[name] = classmethod(front_of(member))
        elif type(front := front_of(member)) not in _METHODS:
            is_lambda = is_compiled_function(front)
            written[name] = with_frame(front, front) if is_lambda else front
    return written
