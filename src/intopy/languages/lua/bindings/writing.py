"""The statements of a face.

_face = open_runtime()
version: str
def add(name: str, count: int | None = None) -> int:
    return _face.call("add", name, count)
__getattr__ = _face.attribute
"""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator
from dataclasses import replace
from string import digits
from typing import Final

from intopy.emit import build
from intopy.emit.comments import blank_line, comment, docstring
from intopy.emit.names import Imports, legal
from intopy.emit.walking import walk
from intopy.languages.lua.analysis.facts import Facts
from intopy.languages.lua.annotations import (
    Entry,
    Signature,
    contradictions,
    describe,
    read_annotations,
    terms,
    widen,
)
from intopy.languages.lua.annotations.meaning import term_of
from intopy.languages.lua.annotations.terms import Term
from intopy.languages.lua.bindings.exports import Export
from intopy.languages.lua.bindings.instances import Instances
from intopy.languages.lua.bindings.python_types import (
    BINDINGS_RUNTIME,
    Types,
    is_general,
)
from intopy.languages.lua.emitters.plain.context import BUILTINS, Emitter
from intopy.languages.lua.scopes.variables import Scopes
from intopy.languages.lua.syntax import nodes
from intopy.languages.lua.types.lattice import NIL
from intopy.syntax.source import Source

# The module's own code, or the class of a nested table, needs these names.
_NEEDED: Final = BUILTINS | {"object", "call_method"}
_DEEPEST: Final = 3
_MOST_RESULTS: Final = 6


def attribute_names(table: Export) -> dict[str, str]:
    """The Python name of each field that gets a declaration."""
    names: dict[str, str] = {}
    for name, export in table.fields.items():
        if name.isascii() and name.isidentifier() and name[0] != "_":
            python = f"{name}_" if name in _NEEDED else legal(name)
            if python == name or (export.function and python not in table.fields):
                names[name] = python
    return names


def write_bindings(
    emitter: Emitter,
    source: Source,
    chunk: nodes.Chunk,
    scopes: Scopes,
    facts: Facts,
    exports: Export,
) -> list[ast.stmt]:
    writer = _Writer(emitter, source, chunk, scopes, facts, exports)
    members = list(writer.members(exports, ""))
    classes = writer.instance_classes()
    members[:0] = classes
    imports = writer.imports.statements({each.id for each in _names_in(members)})
    _quote_forward_references(classes)
    statements: list[ast.stmt] = [
        blank_line(),
        *comment("What Python's `import` sees. Lua's `require` stops here."),
        build.assign(writer.handle, emitter.helper("open_face")),
        *imports,
        *members,
        build.assign(
            "__getattr__", build.attribute(build.name(writer.handle), "attribute")
        ),
    ]
    return statements


def _names_in(statements: list[ast.stmt]) -> Iterator[ast.Name]:
    return (node for node in walk(statements) if type(node) is ast.Name)


def _quote_forward_references(classes: list[ast.ClassDef]) -> None:
    names = {each.name for each in classes}
    for method in (member for each in classes for member in each.body):
        if not isinstance(method, ast.FunctionDef) or method.returns is None:
            continue
        if any(each.id in names for each in _names_in([ast.Expr(method.returns)])):
            method.returns = ast.Constant(ast.unparse(method.returns))


class _Writer:
    def __init__(
        self,
        emitter: Emitter,
        source: Source,
        chunk: nodes.Chunk,
        scopes: Scopes,
        facts: Facts,
        exports: Export,
    ) -> None:
        self.names, self.scopes, self.facts = emitter.frame.names, scopes, facts
        self.annotations = read_annotations(chunk, source)
        widen(contradictions(self.annotations, chunk, scopes, facts, emitter.version))
        self.handle = self.names.fresh("_face")
        # The tables that have a class, and every name that an import must avoid.
        self.declared = {exports}
        own = emitter.imports
        self.taken = {
            *emitter.chunk.source_names,
            *own.origins,
            *own.generated,
            *own.public,
        }
        self.imports = Imports(self.taken, "lua")
        self.types = Types(self.annotations, self.imports.use)
        self.instances = Instances(self.annotations, exports)
        # The Lua and Python names of each class that a result has.
        self.classes: list[tuple[str, str]] = []

    def members(self, table: Export, path: str) -> Iterator[ast.stmt]:
        """Values first, so that they read as one list."""
        definitions: list[ast.stmt] = []
        for name, python in attribute_names(table).items():
            export, inner = table.fields[name], f"{path}.{name}".lstrip(".")
            if export.function is not None:
                target = f"{path}:{name}" if export.is_method else inner
                definitions.append(self.function(python, export, target, bool(path)))
            elif self.deserves_a_class(export, inner):
                definitions += self.nested(name, export, inner)
            elif not is_general(annotation := self.value_type(table, name)):
                yield ast.AnnAssign(build.target(python), annotation, None, 1)
        yield from definitions

    def value_type(self, table: Export, name: str) -> ast.expr:
        entry = self.annotations.fields.get(table.places[name])
        kinds = table.fields[name].kinds
        self.types.generics = {}
        if entry is not None and entry.term != terms.UNKNOWN:
            return self.types.received(entry.term)
        return self.types.received(terms.UNKNOWN if kinds & NIL else term_of(kinds))

    def deserves_a_class(self, table: Export, path: str) -> bool:
        names = attribute_names(table)
        return (
            table not in self.declared
            and path.count(".") < _DEEPEST
            and any(table.fields[name].function for name in names)
            and self.imports.origins.keys().isdisjoint(names)
        )

    def nested(self, name: str, table: Export, path: str) -> list[ast.stmt]:
        self.declared.add(table)
        self.taken.update(attribute_names(table))
        kind = self.names.fresh(f"_{name[0].upper()}{name[1:]}Table")
        base = self.imports.use(BINDINGS_RUNTIME, "LuaObject")
        definition = build.class_definition(kind, base, [*self.members(table, path)])
        instance = self.call("nested", build.name(kind), ast.Constant(path))
        return [definition, build.assign(name, instance)]

    def class_for(self, term: Term) -> str:
        name = self.types.class_of(term)
        if not attribute_names(Export(NIL, fields=self.instances.methods(name))):
            return ""
        if name not in dict(self.classes):
            word = re.sub(r"[^A-Za-z0-9]", "", name.rpartition(".")[2]).lstrip(digits)
            wanted = f"{word[:1].upper()}{word[1:]}Instance"
            self.classes.append((name, self.names.fresh(wanted)))
        return dict(self.classes)[name]

    def instance_classes(self) -> list[ast.ClassDef]:
        """The results of one class's methods may add others."""
        return [self.instance_class(*names) for names in self.classes]

    def instance_class(self, name: str, python: str) -> ast.ClassDef:
        methods, fields = self.instances.methods(name), self.instances.fields(name)
        members = dict.fromkeys(fields, Export(NIL)) | methods
        names = attribute_names(Export(NIL, fields=members))
        self.taken.update(names.values())
        body: list[ast.stmt] = []
        for key in sorted(names, key=methods.__contains__):
            self.types.generics = {}
            if names[key] in self.imports.origins:
                continue
            if key in methods:
                method = replace(methods[key], is_method=True)
                body.append(self.function(names[key], method, f"::{key}", True))
            else:
                annotation = self.types.received(fields[key].term)
                body.append(ast.AnnAssign(build.target(key), annotation, None, 1))
        base = self.imports.use(BINDINGS_RUNTIME, "LuaInstance")
        return build.class_definition(python, base, body or [ast.Pass()])

    def call(self, method: str, *arguments: ast.expr) -> ast.expr:
        return build.call(build.attribute(build.name(self.handle), method), *arguments)

    def function(
        self, name: str, export: Export, path: str, is_nested: bool
    ) -> ast.stmt:
        function = export.function
        assert function is not None
        stated = self.annotations.functions.get(function)
        self.types.generics = stated.doc.generics if stated else {}
        signature = self.signature(function, stated, export.is_method, is_nested)
        arguments: list[ast.expr] = [ast.Constant(path)]
        skipped = is_nested and not path.startswith("::")
        arguments += [build.name(each.arg) for each in signature.args[skipped:]]
        if signature.vararg is not None:
            arguments.append(build.starred(build.name(signature.vararg.arg)))
        results, is_adjusted = self.results(function, stated)
        classes = [self.class_for(term) for term in results or ()]
        returns: ast.expr = build.name("object")
        if results is not None:
            returns = self.types.results(results, classes)
        if type(returns) is ast.Constant:
            work = self.call("run", *arguments)
        elif results is not None and is_adjusted:
            work = self.call("take", ast.Constant(len(results)), *arguments)
        else:
            work = self.call("call", *arguments)
        if any(classes):
            kinds = [
                build.name(each) if each else ast.Constant(None) for each in classes
            ]
            work = self.call("view", work, *kinds)
        body = [ast.Expr(work) if type(returns) is ast.Constant else ast.Return(work)]
        # A file holds the whole text once, with the function that does the work.
        text = describe(stated.doc) if stated else ""
        summary = docstring(
            text.partition("\n\n")[0] if stated and stated.doc.summary else ""
        )
        return build.function(
            name, signature, [summary, *body] if summary else [*body], returns
        )

    def signature(
        self,
        function: nodes.Function,
        stated: Signature | None,
        is_method: bool,
        is_nested: bool,
    ) -> ast.arguments:
        # An overload may take anything in any place.
        entries = stated.parameters if stated and not stated.doc.overloads else {}
        taken = {self.handle, *["self"] * is_nested}
        parameters: list[ast.arg] = [ast.arg("self")] * is_nested
        optional = 0
        for binding in function.parameters[is_method:]:
            term = _term(entries.get(binding))
            parameters.append(
                ast.arg(_fresh(binding.name, taken), self.types.given(term))
            )
            optional = optional + 1 if self.types.allows_nil(term) else 0
        rest = None
        if function.is_vararg:
            term = _term(stated.vararg if stated and not stated.doc.overloads else None)
            rest = ast.arg(_fresh("args", taken), self.types.given(term))
        defaults: list[ast.expr] = [ast.Constant(None) for _ in range(optional)]
        return build.parameters(parameters, defaults, rest)

    def results(
        self, function: nodes.Function, stated: Signature | None
    ) -> tuple[list[Term] | None, bool]:
        """Their types, if their number is known, and whether it must be enforced."""
        proven = self.facts.returns_of(function)
        count = proven.exact_count
        entries = stated.results if stated and not stated.doc.overloads else []
        returns = self.scopes.functions[function].returns
        # To drop a result that the code lists would hide such things as an error.
        longest = max((len(statement.values) for statement in returns), default=0)
        if entries and longest <= len(entries) and entries[-1].name != "...":
            found = [entry.term for entry in entries]
            if found != [terms.UNKNOWN] and (returns or count is None):
                return found, count != len(found)
        if count is None and proven.most == 1:
            count = 1
        if count is None or count > _MOST_RESULTS:
            return None, False
        return [term_of(proven.at(place).kinds) for place in range(count)], False


def _term(entry: Entry | None) -> Term:
    return terms.UNKNOWN if entry is None else entry.term


def _fresh(wanted: str, taken: set[str]) -> str:
    # mypy reads two leading underscores as positional only, and a class mangles them.
    name = legal(wanted[1:].lstrip("_") + "_" if wanted.startswith("__") else wanted)
    while name in taken:
        name += "_"
    taken.add(name)
    return name
