"""Programs, libraries and included files. A library is compiled into its importer."""

from __future__ import annotations

import os
from collections.abc import Callable
from dataclasses import replace
from typing import TypeAlias

from intopy.languages.scheme.expander.bodies import Body, spliced
from intopy.languages.scheme.expander.core import Expander, Use
from intopy.languages.scheme.expander.forms import SPECIALS
from intopy.languages.scheme.expander.scopes import Binding, Scope
from intopy.languages.scheme.nodes import Node
from intopy.languages.scheme.reading import Form, read_document, scheme_source
from intopy.languages.scheme.standard_libraries import LIBRARIES
from intopy.runtime.dependencies import Inputs
from intopy.runtime.scheme.system import FEATURES
from intopy.runtime.scheme.values import Pair, String, Symbol, Value, symbol
from intopy.syntax.source import Source

Exports: TypeAlias = dict[str, Binding]


def _head(datum: Value) -> str:
    return (
        datum.car.name if type(datum) is Pair and isinstance(datum.car, Symbol) else ""
    )


def is_library_file(forms: list[Form]) -> bool:
    return {_head(form.datum) for form in forms} == {"define-library"}


def _built_in(name: str) -> Exports:
    return {word: word for word in LIBRARIES[name].split()}


class Libraries:
    def __init__(self, inputs: Inputs) -> None:
        self.inputs = inputs
        self.expander = Expander(SPECIALS, self)
        # The code of imported libraries, until `expand_top` returns it.
        self._code: list[Node] = []
        self._defined: dict[str, Use] = {}
        # None stands for a library that is being expanded.
        self._exports: dict[str, Exports | None] = {}
        # The path of each file but the main one, and the file that included it.
        self._origins: dict[int, tuple[str, Source]] = {}

    def top_scope(self, sees_all: bool) -> Scope:
        """Its parent holds what it imports."""
        words = ["import", "define-library", "cond-expand"]
        for name, exported in LIBRARIES.items():
            if sees_all and name.startswith("scheme "):
                words += exported.split()
        return Scope(Scope(None, {symbol(word): word for word in words}))

    def expand_top(self, forms: list[Form], scope: Scope) -> list[Node]:
        items = Body(self.expander, scope, is_top=True).expand(forms)
        code, self._code = self._code, []
        return code + items

    def expand_program(self, forms: list[Form]) -> tuple[list[Node], Exports, Exports]:
        """Gives the code, the definitions, and the standard names that have another
        meaning. A file of nothing but libraries defines what its last one exports."""
        heads = [_head(form.datum) for form in forms]
        scope = self.top_scope(sees_all="import" not in heads)
        items = self.expand_top(forms, scope)
        if not is_library_file(forms):
            standard = self.top_scope(sees_all=True).parent
            assert standard is not None
            redefined = {
                name.name: meaning
                for name in standard.bindings
                if (meaning := scope.resolve(name)) != name.name
                and not isinstance(meaning, Symbol)
            }
            defined = {
                name.name: meaning
                for name, meaning in scope.bindings.items()
                if type(name) is Symbol
            }
            return items, defined, redefined
        name, use = list(self._defined.items())[-1]
        exports = self._library(name, use)
        return items + self._code, exports, {}

    def checkpoint(self) -> Callable[[], None]:
        """Gives a function that forgets any library defined or expanded from now on."""
        defined, exports, code = dict(self._defined), dict(self._exports), self._code[:]

        def forget() -> None:
            self._defined, self._exports, self._code = defined, exports, code

        return forget

    def define(self, use: Use) -> None:
        name = self._name(use, use.expect(1, None, "NAME DECLARATION ...")[0])
        self._defined[name] = use
        self._exports.pop(name, None)

    def _name(self, use: Use, datum: Value) -> str:
        return " ".join(
            str(part) if type(part) is int else use.identifier(part).name
            for part in use.items(datum, 1)
        )

    def import_into(self, scope: Scope, use: Use) -> None:
        for form in use.forms(use.operands):
            exports = self._import_set(replace(use, span=form.span), form.datum)
            scope.bindings.update({symbol(name): exports[name] for name in exports})

    def _import_set(self, use: Use, datum: Value) -> Exports:
        parts, action = use.items(datum, 1), _head(datum)
        is_nested = len(parts) > 1 and type(parts[1]) is Pair
        if not is_nested or action not in ("only", "except", "prefix", "rename"):
            return self._library(self._name(use, datum), use)
        self.expander.check_depth(use.span)
        inner = self.expander.descent.into(self._import_set, use, parts[1])
        if action == "prefix":
            prefix = use.identifier(use.items(datum, 3, 3)[2]).name
            return {prefix + name: inner[name] for name in inner}
        rows = [use.items(p, 2, 2) if action == "rename" else [p, p] for p in parts[2:]]
        named = {
            use.identifier(old).name: use.identifier(new).name for old, new in rows
        }
        for name in named.keys() - inner.keys():
            raise use.error(f"the library does not export '{name}'")
        kept = {name: inner[name] for name in inner if name not in named}
        chosen = {new: inner[old] for old, new in named.items()}
        return {"only": chosen, "except": kept, "rename": kept | chosen}[action]

    def _is_available(self, name: str, use: Use) -> bool:
        if name in self._defined or name in LIBRARIES:
            return True
        for ending in (".sld", ".scm", ".ss"):
            relative = os.path.join(*name.split(" ")) + ending
            found = self.inputs.find(relative, self.inputs.folders)
            if found is not None:
                for form in self._forms_of(*found, use, False):
                    if _head(form.datum) == "define-library":
                        self.define(self._declaration(use, form))
                if name in self._defined:
                    return True
        return False

    def _library(self, name: str, use: Use) -> Exports:
        if not self._is_available(name, use):
            path = os.path.join(*name.split(" "))
            hint = f"put {path}.sld beside the program, or name its folder with -I"
            raise use.span.error("unknown-library", f"no library ({name})", hint)
        if name not in self._defined:
            return _built_in(name)
        if name not in self._exports:
            self._exports[name] = None
            try:
                expanded = self.expander.descent.into(self._expand, self._defined[name])
            finally:
                del self._exports[name]
            self._exports[name] = expanded
        exports = self._exports[name]
        if exports is None:
            raise use.span.error("circular-import", f"({name}) imports itself")
        return exports

    def _declaration(self, outer: Use, form: Form) -> Use:
        operands = replace(outer, span=form.span).items(form.datum, 1)[1:]
        return Use(self.expander, _head(form.datum), operands, outer.scope, form.span)

    def _expand(self, library: Use) -> Exports:
        imports = Scope()
        scope = Scope(imports)
        pending = library.forms(library.operands[:0:-1])
        forms: list[Form] = []
        exported: list[Use] = []
        while pending:
            use = self._declaration(library, pending.pop())
            if use.keyword == "export":
                exported.append(use)
            elif use.keyword == "import":
                self.import_into(imports, use)
            elif use.keyword in ("begin", "include", "include-ci"):
                forms += spliced(use)
            elif use.keyword in ("cond-expand", "include-library-declarations"):
                pending += reversed(spliced(use))
            else:
                raise use.span.error("bad-syntax", "unknown library declaration")
        items = Body(self.expander, scope, is_top=True).expand(forms)
        self._code += items
        exports: Exports = {}
        for use in exported:
            for part in use.operands:
                is_renamed = _head(part) == "rename"
                inner, outer = use.items(part, 3, 3)[1:] if is_renamed else (part, part)
                meaning = scope.resolve(use.identifier(inner))
                if isinstance(meaning, Symbol):
                    raise use.error(f"'{meaning.name}' is not defined")
                exports[use.identifier(outer).name] = meaning
        return exports

    def included(self, use: Use) -> list[Form]:
        forms = []
        for name in use.expect(1, None, "FILE ..."):
            if type(name) is not String:
                raise use.error("expected a file's name")
            origin = self._origins.get(id(use.span.source))
            beside = [os.path.dirname(origin[0])] if origin else []
            found = self.inputs.find(name.text, [*beside, *self.inputs.folders])
            if found is None:
                raise use.span.error("unknown-file", f"cannot read {name.text}")
            while origin is not None:
                if os.path.realpath(origin[0]) == os.path.realpath(found[0]):
                    raise use.error(f"{name.text} includes itself")
                origin = self._origins.get(id(origin[1]))
            forms += self._forms_of(*found, use, use.keyword == "include-ci")
        return forms

    def _forms_of(self, path: str, data: bytes, use: Use, fold: bool) -> list[Form]:
        source = scheme_source(self.inputs.short_name(path), data)
        self._origins[id(source)] = path, use.span.source
        document = read_document(source, fold)
        self.expander.spans |= document.spans
        return document.forms

    def chosen_clause(self, use: Use) -> list[Form]:
        for clause in use.operands:
            requirement, *data = use.items(clause, 1)
            if self._holds(use, requirement):
                return use.forms(data)
        return []

    def _holds(self, use: Use, requirement: Value) -> bool:
        if isinstance(requirement, Symbol):
            return requirement.name in (*FEATURES, "else")
        action, parts = _head(requirement), use.items(requirement, 1)[1:]
        self.expander.check_depth(use.span)
        results = (self.expander.descent.into(self._holds, use, p) for p in parts)
        if action == "library" and len(parts) == 1:
            return self._is_available(self._name(use, parts[0]), use)
        if action == "not" and len(parts) == 1:
            return not next(results)
        if action not in ("and", "or"):
            raise use.error("malformed requirement")
        return all(results) if action == "and" else any(results)
