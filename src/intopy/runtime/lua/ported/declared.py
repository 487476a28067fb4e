"""A port's annotations, in the form that conversions read."""

from __future__ import annotations

import sys
from collections import abc
from functools import lru_cache
from types import ModuleType, NoneType, UnionType
from typing import (
    Annotated,
    Any,
    ClassVar,
    Final,
    ForwardRef,
    Literal,
    NoReturn,
    Protocol,
    TypeVar,
    Union,
    get_args,
    get_origin,
)

from intopy.runtime.lua.core.values import Results, Value


class Declared:
    """A type. `origin` is a class, `UnionType`, or one of the markers below.

    Equal types are one object, which works out once what each conversion asks.
    """

    __slots__ = ("origin", "arguments", "members", "origins", "unchanged", "is_loose")

    origin: Any
    # A callable's result comes last, after its parameters.
    arguments: tuple[Declared, ...]
    # Those of a union, or else itself; and the first of them with each origin.
    members: tuple[Declared, ...]
    origins: dict[object, Declared]
    # The classes of the scalars that have this type just as Lua holds them.
    unchanged: frozenset[type]
    # Whether it leaves the type of some part open.
    is_loose: bool

    def __new__(cls, origin: object, arguments: tuple[Declared, ...] = ()) -> Declared:
        if (known := _interned.get((origin, arguments))) is not None:
            return known
        self = super().__new__(cls)
        self.origin, self.arguments = origin, arguments
        self.members = arguments if origin is UnionType else (self,)
        self.origins = {it.origin: it for it in reversed(self.members)}
        scalars = (_UNCHANGED.get(it, ()) for it in self.origins)
        self.unchanged = frozenset[type]().union(*scalars)
        self.is_loose = (
            origin in ("object", "?")
            or (origin in (list, tuple, dict, set) and not arguments)
            or any(it.is_loose for it in arguments)
        )
        return _interned.setdefault((origin, arguments), self)

    def __str__(self) -> str:
        if self.origin is UnionType:
            return " | ".join(map(str, self.arguments))
        name = "None" if self == NIL else getattr(self.origin, "__name__", self.origin)
        inside = ", ".join(map(str, self.arguments))
        return f"{name}[{inside}]" if inside else str(name)

    def member(self, origin: object) -> Declared | None:
        return self.origins.get(origin)

    def argument(self, position: int) -> Declared:
        """A type that says nothing of its parts leaves them as loose as itself."""
        if position < len(self.arguments):
            return self.arguments[position]
        return OBJECT if self is OBJECT else UNDECLARED

    def item(self, index: int) -> Declared:
        """The type of a tuple's item."""
        return self.argument(0 if ANY_NUMBER in self.arguments else index)

    def admits_nil(self) -> bool:
        return self in (VALUE, OBJECT) or self.member(NoneType) is not None


_interned: Final[dict[tuple[object, tuple[Declared, ...]], Declared]] = {}
# To mypy, `float` admits an integer.
_UNCHANGED: Final[dict[object, tuple[type, ...]]] = {
    NoneType: (NoneType,),
    int: (int,),
    float: (int, float),
    "only float": (float,),
    **dict.fromkeys(("object", "?"), (NoneType, int, float)),
}
# Lua's own values and results, which need no conversion.
VALUE: Final = Declared("Value")
RESULTS: Final = Declared("Results")
# Anything, in Python's form.
OBJECT: Final = Declared("object")
# Some type that the port relies on, but doesn't name.
UNDECLARED: Final = Declared("?")
ONLY_FLOAT: Final = Declared("only float")
# The `...` of `tuple[int, ...]` and `Callable[..., int]`.
ANY_NUMBER: Final = Declared("...")
NIL: Final = Declared(NoneType)

_MARKERS: Final[dict[object, Declared]] = {
    Value: VALUE,
    Results: RESULTS,
    object: OBJECT,
    Any: OBJECT,
    ...: ANY_NUMBER,
    None: NIL,
    NoneType: NIL,
    NoReturn: NIL,
}
_CONCRETE: Final[dict[object, type]] = {
    abc.Sequence: list,
    abc.MutableSequence: list,
    abc.Mapping: dict,
    abc.MutableMapping: dict,
    abc.Set: set,
    abc.MutableSet: set,
    abc.Generator: abc.Iterator,
    abc.Iterable: abc.Iterator,
}


class Converter(Protocol):
    """What the parts of a `Border` need of it."""

    def __hash__(self) -> int: ...
    def outward(self, value: object, declared: Declared) -> Value: ...
    def inward(self, value: Value, declared: Declared, adopts: bool = True) -> Any: ...


@lru_cache(maxsize=4096)
def declared_by(annotation: Any, module: str = "") -> Declared:
    """`module` is where to look up the names in an annotation that is a string."""
    if isinstance(annotation, ForwardRef):
        annotation = annotation.__forward_arg__
    if isinstance(annotation, str):
        return _evaluated(annotation, module)
    if (marker := _MARKERS.get(annotation)) is not None:
        return marker
    if isinstance(annotation, TypeVar):
        bound = annotation.__bound__
        return (
            UNDECLARED if bound is None else declared_by(bound, annotation.__module__)
        )
    origin, given = get_origin(annotation) or annotation, get_args(annotation)
    if origin in (Annotated, ClassVar, Final):
        return declared_by(given[0], module) if given else UNDECLARED
    if origin is Literal:
        origin, given = UnionType, tuple(map(type, given))
    if origin is abc.Callable:
        parameters, result = given or (..., object)
        given = (*parameters, result) if type(parameters) is list else (..., result)
    if origin in (Union, UnionType):
        return _union([declared_by(it, module) for it in given], given)
    if not isinstance(origin, type):
        return UNDECLARED
    arguments = tuple(declared_by(it, module) for it in given)
    return Declared(_CONCRETE.get(origin, origin), arguments)


def _union(members: list[Declared], given: tuple[object, ...]) -> Declared:
    if {*get_args(Value)} <= {*given}:
        return VALUE if len(given) == len(get_args(Value)) else RESULTS
    for loosest in (OBJECT, UNDECLARED):
        if loosest in members:
            return loosest
    flat = {it: None for member in members for it in member.members}
    return Declared(UnionType, tuple(flat)) if len(flat) > 1 else members[0]


# The aliases that are being read, since one may mention itself.
_unfinished: Final[set[tuple[str, str]]] = set()


def _evaluated(text: str, module: str) -> Declared:
    if (text, module) in _unfinished:
        return UNDECLARED
    _unfinished.add((text, module))
    try:
        return declared_by(eval(text, {}, _Names(module)), module)
    except (NameError, AttributeError, TypeError):
        return UNDECLARED
    finally:
        _unfinished.discard((text, module))


class _Names(dict[str, object]):
    """A module's globals, and the classes that it imports only for type checkers."""

    def __init__(self, module: str) -> None:
        self._globals: dict[str, Any] = getattr(sys.modules.get(module), "__dict__", {})

    def __missing__(self, name: str) -> object:
        if name in self._globals:
            return self._globals[name]
        package = (self._globals.get("__package__") or "").partition(".")[0]
        found = {
            candidate
            for title, module in sys.modules.copy().items()
            if title.partition(".")[0] == package
            and isinstance(candidate := vars(module).get(name), type)
        }
        if len(found) != 1:
            raise KeyError(name)
        return found.pop()


def annotations_of(owner: object) -> dict[str, Any]:
    """Those of a class itself, a module or a function, without their evaluation."""
    if sys.version_info >= (3, 14):
        from annotationlib import Format, get_annotations

        return get_annotations(owner, format=Format.FORWARDREF)
    if isinstance(owner, type):
        return vars(owner).get("__annotations__") or {}
    return getattr(owner, "__annotations__", None) or {}


def declared_global(module: ModuleType, name: str) -> Declared:
    annotation = annotations_of(module).get(name)
    return (
        UNDECLARED if annotation is None else declared_by(annotation, module.__name__)
    )


def declared_like(example: object) -> Declared | None:
    """The type that a variable surely admits if it holds this, where that is known."""
    if type(example) is float:
        return ONLY_FLOAT
    is_generic = isinstance(example, (abc.Collection, abc.Iterator)) or callable(
        example
    )
    if example is None or (is_generic and type(example) is not str):
        return None
    return Declared(type(example))
