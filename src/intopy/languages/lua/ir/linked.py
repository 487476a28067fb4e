"""The IR's nodes for a whole project: its modules, imports and classes.

Only `intopy port` makes them. Whatever it does not recognise stays ordinary IR: a
`require` that is still a call, a global that is still a field of `_ENV`, or a class
that is still a table.
"""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Final, Literal, TypeAlias, final

from intopy.languages.lua.ir.nodes import (
    Chunk,
    Expression,
    Function,
    Local,
    Site,
    Span,
    Statement,
)
from intopy.languages.lua.primitives import Primitives, primitives_of

# What a method's first parameter is: an instance, the class that it is called on, or an
# ordinary argument. An initialiser is Python's `__init__`, whose results are dropped.
MethodKind: TypeAlias = Literal["instance", "class", "static", "initialiser"]

# The metamethods that a class may have, and Python's special methods for them. Lua also
# calls a binary one for its right operand, so its first parameter may be anything.
SPECIAL_METHODS: Final = {
    "__add": "__add__",
    "__sub": "__sub__",
    "__mul": "__mul__",
    "__div": "__truediv__",
    "__idiv": "__floordiv__",
    "__mod": "__mod__",
    "__pow": "__pow__",
    "__unm": "__neg__",
    "__band": "__and__",
    "__bor": "__or__",
    "__bxor": "__xor__",
    "__shl": "__lshift__",
    "__shr": "__rshift__",
    "__bnot": "__invert__",
    "__eq": "__eq__",
    "__lt": "__lt__",
    "__le": "__le__",
    "__len": "__len__",
    "__call": "__call__",
    "__tostring": "__str__",
    # Python has no such operator, so this one is called by name.
    "__concat": "__concat__",
}


@dataclass(slots=True, eq=False)
class Module:
    # From the project's folder, such as "a/b.lua".
    file: str
    chunk: Chunk
    # The variables of its top level that stand for the fields of its table, by key.
    fields: dict[str, Local] = field(default_factory=dict)
    # Those that stand for Lua's globals, by name.
    globals: dict[str, Local] = field(default_factory=dict)
    # What `require` gives, once the top level has run: a `ModuleValue`, a `ClassValue`
    # or a `Read`. Its `Finish` is then gone. None for a script, or for no value.
    result: Expression | None = None
    # The key among the `fields` whose function Lua runs when its table is called.
    called_field: str | None = None
    # No module imports it, and it exports nothing, so its top level may be a function.
    is_script: bool = False
    # A script's one read of all of `arg`, which a variable then holds.
    command_line: Expression | None = None
    # Lua's own `require` may be asked for it, so its result may reach unknown code.
    is_open: bool = False
    # Running it changes nothing outside it, so it may be imported early.
    is_pure: bool = False

    def place_of(self, line: int) -> str:
        """How Lua starts an error's message, when it runs in the project's folder."""
        return f"{'' if self.is_script else './'}{self.file}:{line}: "


@dataclass(slots=True, eq=False)
class Method:
    # Its key in Lua, such as "price", "init" or "__add".
    name: str
    kind: MethodKind
    # Its `Signature` is not private. Unless it is static, it has a first parameter.
    function: Function


@dataclass(slots=True, eq=False)
class Class:
    """Lua finds each member of an instance just where Python's own order does."""

    name: str
    module: Module
    # Its declaration, which is what verification demotes.
    line: int
    span: Span
    bases: list[Class] = field(default_factory=list)
    # Python's order of resolution, starting with the class itself.
    ancestry: list[Class] = field(default_factory=list)
    docstring: str | None = None
    # Its own, and not those that it inherits. The initialiser is not among the methods.
    initialiser: Method | None = None
    methods: dict[str, Method] = field(default_factory=dict)
    # The keys of its other members: each `DefineAttribute`, and any `Store` whose table
    # is its `ClassValue`. A nil in an instance's field must not hide one of them.
    attributes: list[str] = field(default_factory=list)
    # Calling the class itself makes an instance, wherever it is passed.
    is_callable: bool = False
    # How Lua code runs its initialiser on a new instance: ".new", ":new" or "()".
    constructors: list[str] = field(default_factory=list)
    # Its module's table holds it under its name, though it is not among the `fields`.
    is_exported: bool = False
    # Lua's instances are also lists, whose items are now in an attribute. So no dynamic
    # code may get an instance.
    has_items: bool = False
    # A `Clone` may copy one of its instances.
    is_cloned: bool = False
    # Lua's subclasses have copies of its members, so no later store may change them.
    is_copied: bool = False
    # Lua's instances lack the `__tostring` that Python's would inherit.
    hides_tostring: bool = False
    # The members that only Lua's class has, or "*" if its own keys differ otherwise.
    omitted: list[str] = field(default_factory=list)
    # In Lua the class itself has a `__tostring`, in its own metatable.
    has_text: bool = False
    # The class method that Lua runs when the class itself is called.
    called_method: str | None = None
    # Those of its methods that are a second name for another, with that other's name.
    aliases: dict[str, str] = field(default_factory=dict)
    # The methods of its instances that may also be called on the class.
    class_receivers: list[str] = field(default_factory=list)
    # In Lua its first base is also its metatable.
    has_base_as_metatable: bool = False
    # The constructors by which a record knows its instances, and its subclasses'.
    made_at: list[Span] = field(default_factory=list)

    def find_method(self, name: str) -> Method | None:
        """Its own or an inherited one, unless an attribute hides that."""
        for each in self.ancestry:
            if name in each.methods or name in each.attributes:
                return each.methods.get(name)
        return None

    def find_initialiser(self) -> Method | None:
        return next((it.initialiser for it in self.ancestry if it.initialiser), None)


@dataclass(slots=True, eq=False)
class Program:
    # By file, each after those that its top level imports.
    modules: dict[str, Module]
    # Each after its bases.
    classes: list[Class] = field(default_factory=list)
    # Nothing replaces the standard methods of strings, though it may add others.
    has_standard_strings: bool = True
    # Nothing replaces `io.stdout` or `io.stderr`.
    has_standard_streams: bool = True
    # Nothing changes `arg`, so it stays as Python's `argv`.
    has_fixed_arguments: bool = True
    # Dynamic code may look in `_G` for the globals that have become variables.
    reserves_globals: bool = False
    # Some module that stays exact has a bit operation.
    has_exact_bit_operations: bool = False
    # It may load Lua that is no part of the project, and might do anything.
    has_outside_lua: bool = False

    @property
    def primitives(self) -> Primitives:
        """Those of its version of Lua, which only matters if it has a module."""
        found = (module.chunk.primitives for module in self.modules.values())
        return next(found, None) or primitives_of()

    def exported_classes(self, module: Module) -> list[Class]:
        return [it for it in self.classes if it.is_exported and it.module is module]


@final
@dataclass(slots=True, eq=False)
class Import(Statement):
    """Runs a module, unless it has run. It stands where Lua's `require` did."""

    module: Module


@final
@dataclass(slots=True, eq=False)
class ModuleRead(Expression):
    """A variable of another module's top level. Its own module uses a plain `Read`.

    That module has run by now, or is pure. If `local.variable.is_assigned`, the value
    may change, so it can't be imported by name.
    """

    module: Module
    local: Local


@final
@dataclass(slots=True, eq=False)
class ModuleAssign(Statement):
    """Assigns a variable of another module's top level."""

    module: Module
    local: Local
    value: Expression


@final
@dataclass(slots=True, eq=False)
class ModuleValue(Expression):
    """A module's table, which holds its `fields`. A store through it must raise."""

    module: Module


@final
@dataclass(slots=True, eq=False)
class DefineClass(Statement):
    """It is always directly in a module's top level.

    Its body has only `DefineMethod`, `DefineAttribute` and comments. A method may use
    variables and classes that the top level declares later.
    """

    cls: Class
    body: list[Statement]


@final
@dataclass(slots=True, eq=False)
class DefineMethod(Statement):
    method: Method


@final
@dataclass(slots=True, eq=False)
class DefineAttribute(Statement):
    name: str
    value: Expression


@final
@dataclass(slots=True, eq=False)
class ClassValue(Expression):
    """A class, of this module or another.

    `Index` and `Store` reach its members. Indexing gives a method as a plain function,
    and a class method takes its class as an argument unless a `Method` names it.
    """

    cls: Class


@final
@dataclass(slots=True, eq=False)
class Constructor(Expression):
    """The callee of a `Call` that makes an instance, and runs any initialiser on it.

    The operand is usually a `ClassValue`. If it is no class, the call must raise.
    """

    operand: Expression


@final
@dataclass(slots=True, eq=False)
class NewObject(Expression):
    """An instance with these fields, made without any initialiser.

    It lists fields only if no class that the operand may be has an initialiser. The
    operand is evaluated first. If it is no class, this must raise.
    """

    operand: Expression
    names: list[str]
    values: list[Expression]
    site: Site


@final
@dataclass(slots=True, eq=False)
class BaseMethod(Expression):
    """The callee of a `Call` of `cls`'s own or inherited method, on an instance.

    The receiver is the first parameter of the method that holds the call, and is not
    among the call's arguments.
    """

    cls: Class
    method: Method
    receiver: Expression
    # Python's `super()` finds the same method, for every subclass too.
    is_super: bool


@final
@dataclass(slots=True, eq=False)
class IsInstance(Expression):
    """Whether any value is an instance of a class. It is unboxed."""

    operand: Expression
    cls: Expression
    # A subclass's instances don't count.
    is_exact: bool


@final
@dataclass(slots=True, eq=False)
class Clone(Expression):
    """A new instance with the class and the fields of another."""

    operand: Expression


@final
@dataclass(slots=True, eq=False)
class ClassOf(Expression):
    """The class of an instance."""

    operand: Expression
