"""What the emitters of a project's modules share: the names that cross between them."""

from __future__ import annotations

import keyword
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Final, TypeAlias

from intopy.emit.names import legal, record_name
from intopy.languages.lua.inferred.structures import Shape, Signature, is_recursive
from intopy.languages.lua.inferred.typing import Typing
from intopy.languages.lua.ir import linked
from intopy.languages.lua.ir import nodes as ir
from intopy.languages.lua.ir.rewriting import all_statements

# Something that a module defines at its top level.
Definition: TypeAlias = ir.Local | linked.Class | Shape | Signature

# Python's own names that typed code uses. A function's variables give way to these.
BUILTINS: Final = frozenset(
    {"bool", "dict", "float", "int", "list", "object", "set", "str", "tuple", "type"}
    | {
        "abs",
        "all",
        "any",
        "bytes",
        "chr",
        "enumerate",
        "format",
        "isinstance",
        "iter",
        "len",
        "map",
    }
    | {"max", "min", "next", "ord", "print", "range", "reversed", "sorted", "super"}
    | {"AssertionError", "NotImplementedError", "classmethod", "staticmethod"}
)

_TYPE_NAMES: Final = ("Callable", "Cell", "Function", "Results", "Table", "Value")


@dataclass(slots=True, eq=False)
class Package:
    program: linked.Program
    typing: Typing
    # By file: the module's name within the package, and whether it is an `__init__`.
    paths: Mapping[str, tuple[tuple[str, ...], bool]]
    has_dynamic_code: bool
    # Lua from outside the project may run, and `require` any of its modules.
    names: dict[Definition, str] = field(default_factory=dict)
    homes: dict[Definition, linked.Module] = field(default_factory=dict)
    # The names above, by module.
    taken: dict[linked.Module, set[str]] = field(default_factory=dict)
    # Each module comes after those that its top level imports.
    ranks: dict[linked.Module, int] = field(default_factory=dict)
    # Those whose definitions some other module may import at run time.
    imported: set[linked.Module] = field(default_factory=set)
    # The modules whose fields and parameters hold each shape.
    _users: dict[Shape | None, set[linked.Module]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        for rank, module in enumerate(self.program.modules.values()):
            self.ranks[module], self.taken[module] = rank, set()
        for cls in self.program.classes:
            # In a class's body, a field would hide a class of its name.
            is_hidden = any(
                cls.name in it.fields for it in self.typing.layouts.values()
            )
            self._add(cls, cls.module, cls.name.title() if is_hidden else cls.name)
        for module in self.program.modules.values():
            for key, local in (*module.fields.items(), *module.globals.items()):
                self._add(local, module, key)
            if type(module.result) is ir.Read:
                self._add(
                    module.result.local, module, module.result.local.variable.name
                )
        self._find_users()
        for shape in self.typing.shapes.values():
            if not shape.merged_into and (shape.is_class or is_recursive(shape)):
                self._add_shape(shape)

        for each in self.typing.signatures.values():
            # `Callable` can't say what `*args` takes.
            is_variadic = each.rest is not None and not (
                each.merged_into or each.reason
            )
            if is_variadic and each.is_value and each.module is not None:
                self._add(each, each.module, "VariadicFunction")

    def _find_users(self) -> None:
        typing = self.typing
        declared = [
            (cls.module, slot.type)
            for cls in self.program.classes
            for slot in typing.layouts[cls].fields.values()
        ]
        declared += (
            (each.module, parameter.declared.type)
            for each in typing.signatures.values()
            if each.module is not None and not each.merged_into
            for parameter in each.parameters
        )
        for module, value in declared:
            for shape in (value.shape, value.shape and value.shape.item.type.shape):
                self._users.setdefault(shape, set()).add(module)

    def _add_shape(self, shape: Shape) -> None:
        # A library must not import a type of its own from its callers.
        users = (it for it in self._users.get(shape, ()) if it.is_pure)
        home = min((*shape.constructors.values(), *users), key=self.ranks.__getitem__)
        taken = {*_TYPE_NAMES, *(cls.name for cls in self.program.classes)}
        taken |= home.chunk.source_names
        keys = [key for key in shape.fields if isinstance(key, str)]
        name = record_name(shape.name, self._givers_of(shape, home), keys, taken)
        self._add(shape, home, name)

    def _givers_of(self, shape: Shape, home: linked.Module) -> Iterator[str]:
        """The names of the functions that give such tables."""
        for node in all_statements(home.chunk.main.body):
            if type(node) is ir.Define and node.function in self.typing.signatures:
                results = self.typing.signature_of(node.function).returns
                if type(node.name) is ir.Local and results.at(0).shape is shape:
                    yield node.name.variable.name

    def _add(self, definition: Definition, module: linked.Module, wanted: str) -> None:
        if definition in self.names:
            return
        name = stem = legal(wanted)
        number = 1
        while name in self.taken[module]:
            number += 1
            name = f"{stem}{number}"
        self.taken[module].add(name)
        self.names[definition], self.homes[definition] = name, module

    def relative(self, source: linked.Module, parts: tuple[str, ...]) -> str:
        """How one module names another, or a folder, in an import."""
        own, is_package = self.paths[source.file]
        folder = own if is_package else own[:-1]
        shared = 0
        while shared < min(len(folder), len(parts)) and folder[shared] == parts[shared]:
            shared += 1
        return "." * (len(folder) - shared + 1) + ".".join(parts[shared:])


def attribute_name(key: str) -> str:
    """That of a field or method, as the border reads it back."""
    return f"{key}_" if keyword.iskeyword(key.rstrip("_")) else key
