"""Choosing Python names, and importing the runtime's."""

from __future__ import annotations

import ast
import keyword
import re
from collections.abc import Container, Iterable, Sequence
from typing import Final
from unicodedata import is_normalized

from intopy.emit import build

_MAKING: Final = re.compile("^(new|make|create|build)|(^|_)init$|_new$")


def legal(name: str) -> str:
    """The nearest identifier that means nothing special to Python."""
    if not name.isascii() and not (name.isidentifier() and is_normalized("NFKC", name)):
        name = "".join(it if it.isascii() else f"x{ord(it):02x}" for it in name)
    if name.startswith("__") and name.endswith("__"):
        return f"{name.strip('_') or 'underscores'}_"
    return f"{name}_" if keyword.iskeyword(name) else name


def record_name(
    holder: str, functions: Iterable[str], fields: Sequence[str], taken: Container[str]
) -> str:
    """A class name, from a variable that holds a record or functions that give one."""
    own = _class_name(holder) if len(holder) > 2 else ""
    name = "" if own in taken else own
    if not name:
        maker = next(filter(_MAKING.search, functions), "")
        name = _class_name(_MAKING.sub("", maker))
    if not name or name in taken:
        keys = "_".join(fields[:2])
        stem = _class_name(keys)
        name = stem if len(keys) > 5 and stem else f"{own or stem}Record"
    return f"{name}Record" if name in taken else name


def _class_name(name: str) -> str:
    return "".join(it.capitalize() for it in re.findall("[A-Z]?[a-z]+|[A-Z]+", name))


class Imports:
    """The runtime names that a module uses. One that the source uses gets an alias."""

    def __init__(self, source_names: Container[str], prefix: str) -> None:
        self._source_names = source_names
        self._prefix = prefix
        self._aliases: dict[tuple[str, str], str] = {}
        self.origins: dict[str, tuple[str, str]] = {}
        # Every name that `Namespace.fresh` has returned, in any scope of the module.
        self.generated: set[str] = set()
        # Names that are reserved for the module's exports.
        self.public: set[str] = set()

    def use(self, module: str, name: str) -> ast.Name:
        alias = self._aliases.get((module, name))
        if alias is None:
            alias = name
            while (
                alias in self._source_names
                or alias in self.origins
                or alias in self.generated
                or alias in self.public
            ):
                word = self._prefix_for(module, name)
                prefix = word.title() if name[0].isupper() else f"{word}_"
                alias = f"{prefix}{name}" if alias == name else f"{alias}_"
            self._aliases[module, name] = alias
            self.origins[alias] = module, name
        return ast.Name(alias, build.LOAD)

    def _prefix_for(self, module: str, name: str) -> str:
        """A name of the same package is told by its module."""
        if not module.startswith("."):
            return self._prefix
        own = module.rpartition(".")[2].strip("_")
        return own if own and own.lower() != name.lower() else "imported"

    def statements(self, used: Container[str] | None = None) -> list[ast.stmt]:
        by_module: dict[str, list[ast.alias]] = {}
        for (module, name), alias in sorted(self._aliases.items()):
            if used is None or alias in used:
                imported = ast.alias(name, None if alias == name else alias)
                by_module.setdefault(module, []).append(imported)
        return [ast.ImportFrom(module, names, 0) for module, names in by_module.items()]


class Namespace:
    """The names of one Python function, or of the module."""

    def __init__(
        self, imports: Imports, taken: Iterable[str], source_names: Container[str]
    ) -> None:
        self._imports = imports
        self._source_names = source_names
        self._taken = set(taken)
        # Names whose variable is out of scope, each with its declared type.
        self._released: dict[str, object] = {}
        self._discarded: str | None = None
        self._public: Container[str] = ()
        self._last_number: dict[str, int] = {}

    def claim(self, wanted: str, declared_as: object = None) -> tuple[str, bool]:
        """A name for a variable of the source, and whether it is new to this scope."""
        name = legal(wanted)
        if name == wanted and name not in self._taken:
            self._taken.add(name)
            return name, True
        for candidate in (name, f"{name}_2", f"{name}_3", f"{name}2", f"{name}3"):
            if declared_as is not None and self._released.get(candidate) == declared_as:
                del self._released[candidate]
                return candidate, False
        return self.fresh(name), True

    def discard(self) -> str:
        """A name for values that nothing reads."""
        if self._discarded is None:
            is_free = "_" not in self._taken and "_" not in self._source_names
            self._discarded = self.fresh("_" if is_free else "_unused")
        return self._discarded

    def is_free(self, name: str) -> bool:
        return not (
            name in self._taken
            or name in self._source_names
            or name in self._imports.origins
        )

    def reserve(self, names: Iterable[str]) -> None:
        self._taken.update(names)

    def avoid_public_names(self) -> None:
        """From now on, a name that an export needs gets a leading underscore."""
        self._public = self._imports.public
        self.reserve(self._imports.public)

    def release(self, name: str, declared_as: object) -> None:
        """Lets `claim` reuse a name, for a variable of the same declared type."""
        self._released[name] = declared_as

    def fresh(self, hint: str) -> str:
        """A name like `hint` that no source name, import or variable here has."""
        name = stem = f"_{hint}" if legal(hint) in self._public else legal(hint)
        while not self.is_free(name):
            number = self._last_number[stem] = self._last_number.get(stem, 1) + 1
            name = f"{stem}{number}" if stem.endswith("_") else f"{stem}_{number}"
        self._taken.add(name)
        self._imports.generated.add(name)
        return name
