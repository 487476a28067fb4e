"""Environments that grow as code is evaluated in them: for `eval`, and the REPL."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from copy import deepcopy
from importlib import import_module
from types import CodeType

from intopy.emit.translation import Options, Translation
from intopy.languages.scheme import nodes
from intopy.languages.scheme.codegen.comments import CommentQueue
from intopy.languages.scheme.codegen.context import Lowering, ModuleNames
from intopy.languages.scheme.codegen.module import lower_module
from intopy.languages.scheme.expander.core import Use
from intopy.languages.scheme.expander.libraries import Libraries
from intopy.languages.scheme.reading import Form, Span, read_document, scheme_source
from intopy.languages.scheme.translate import analyse
from intopy.runtime.dependencies import Inputs
from intopy.runtime.generated import ORIGIN_KEY, Origin
from intopy.runtime.positions import Site, SiteMap
from intopy.runtime.scheme.calls import tail_call
from intopy.runtime.scheme.evaluation import Environment
from intopy.runtime.scheme.values import Procedure, Value, fail, symbol
from intopy.runtime.tail_calls import forwards_tail_calls
from intopy.syntax.diagnostics import SourceError
from intopy.syntax.source import Source

_DIRECT = Options("library", optimise=True, is_direct=True)
_NO_SPAN = Span(Source("eval", ""), 0, 0)


class _Origins(Origin):
    """One set of globals serves many pieces of code, each with its own sites."""

    def __init__(self) -> None:
        self.by_file: dict[str, Origin] = {}

    def sites_of(self, code: CodeType) -> SiteMap:
        return self.by_file[code.co_filename].sites_of(code)

    def locate(self, code: CodeType, offset: int) -> tuple[str, Site]:
        return self.by_file[code.co_filename].locate(code, offset)


class OpenEnvironment(Environment):
    def __init__(self, imports: tuple[Value, ...] | None = None) -> None:
        """With no imports, it sees every standard library."""
        self._libraries = Libraries(Inputs(""))
        self._scope = self._libraries.top_scope(sees_all=imports is None)
        self._libraries.expander.open_scope = self._scope
        self._names = ModuleNames()
        self._origins = _Origins()
        self._globals: dict[str, object] = {ORIGIN_KEY: self._origins}
        self._entry = self._names.names.fresh("evaluate")
        # The getter and setter of each variable that the main program shares.
        self._shared: dict[nodes.Variable, list[nodes.Variable]] = {}
        if imports and self._scope.parent:
            use = Use(
                self._libraries.expander, "import", [*imports], self._scope, _NO_SPAN
            )
            try:
                self._libraries.import_into(self._scope.parent, use)
            except SourceError as error:
                fail(error.diagnostics[0].title)
            self.evaluate(None)

    def share(self, name: str, read: Procedure, write: Procedure) -> None:
        accessors = self._shared[self._scope.bind(symbol(name))] = []
        for procedure in (read, write):
            held = self._names.names.fresh(f"shared_{len(self._globals)}")
            self._globals[held] = procedure
            accessors.append(nodes.Variable(name, True, is_open=True, python_name=held))

    def _through_accessors(self, node: nodes.Node) -> nodes.Node:
        if (
            type(node) is nodes.Reference or type(node) is nodes.Assign
        ) and node.variable in self._shared:
            accessor = self._shared[node.variable][type(node) is nodes.Assign]
            arguments = list(nodes.children(node))
            return nodes.Call(nodes.Reference(accessor), arguments, span=node.span)
        return node

    def translate_source(self, source: Source, options: Options) -> Translation:
        document = read_document(source)
        self._libraries.expander.spans |= document.spans
        return self._translate(document.forms, source, options)

    def _checkpoint(self) -> Callable[[], None]:
        scopes = [self._scope, self._scope.parent or self._scope]
        saved = [dict(scope.bindings) for scope in scopes]
        forget_libraries = self._libraries.checkpoint()

        def forget() -> None:
            forget_libraries()
            for scope, bindings in zip(scopes, saved, strict=True):
                scope.bindings = bindings

        return forget

    @contextmanager
    def dry_run(self) -> Iterator[None]:
        """What is translated in the block defines nothing, and uses up no names."""
        forget, names = self._checkpoint(), self._names
        self._names = deepcopy(names)
        try:
            yield
        finally:
            forget()
            self._names = names

    def _translate(
        self, forms: list[Form], source: Source, options: Options
    ) -> Translation:
        """Leading definitions go at the top level, and the rest in one function."""
        forget = self._checkpoint()
        try:
            top = nodes.Block(self._libraries.expand_top(forms, self._scope))
        except SourceError:
            forget()
            raise
        if self._shared:
            nodes.rewrite(top, self._through_accessors)
        definitions: list[nodes.Node] = []
        steps: list[nodes.Node] = []
        for item in top.items:
            if type(item) is nodes.DefineRecord:
                item.record.variable.is_open = True
                definitions.append(item)
            elif type(item) is nodes.Define and item.value is not None:
                item.variable.is_open = item.variable.is_assigned = True
                if type(item.value) is nodes.Lambda and not steps:
                    definitions.append(item)
                else:
                    steps.append(
                        nodes.Assign(item.variable, item.value, span=item.span)
                    )
            else:
                steps.append(item)
        if steps:
            entry = nodes.Variable(
                "evaluate", True, is_open=True, python_name=self._entry
            )
            definitions.append(
                nodes.Define(entry, nodes.Lambda([], nodes.Block(steps)))
            )
        root = nodes.Block(definitions, is_recursive=True)
        analyse(root, source, options, is_open=True)
        lowering = Lowering(source, options, self._names, CommentQueue([]))
        lowering.injected = {}
        translation = lower_module(lowering, root, {})
        self._globals |= lowering.injected
        return translation

    @forwards_tail_calls
    def run(self, code: CodeType, sites: bytes) -> Value:
        label = f"{code.co_filename} {len(self._origins.by_file)}"
        if code.co_filename == _NO_SPAN.source.name:
            label = code.co_filename
        self._origins.by_file[label] = Origin(code.co_filename, sites)
        exec(_relabelled(code, label), self._globals)
        entry = self._globals.pop(self._entry, None)
        return tail_call(entry) if callable(entry) else None

    @forwards_tail_calls
    def evaluate(self, expression: Value) -> Value:
        try:
            forms = [Form(expression, _NO_SPAN)]
            translation = self._translate(forms, _NO_SPAN.source, _DIRECT)
        except SourceError as error:
            fail(error.diagnostics[0].title)
        return self.run(*_compiled(translation, _NO_SPAN.source.name))

    def load(self, name: str, data: bytes) -> Value:
        try:
            translation = self.translate_source(scheme_source(name, data), _DIRECT)
        except SourceError as error:
            first = error.diagnostics[0]
            line = error.source.line_of(first.labels[0].start) if first.labels else 1
            fail(f"{error.source.name}:{line}: {first.title}")
        return self.run(*_compiled(translation, name))


def _compiled(translation: Translation, name: str) -> tuple[CodeType, bytes]:
    compiled: tuple[CodeType, bytes] = import_module(
        "intopy.host.bytecode"
    ).compile_translation(translation, name)
    return compiled


def _relabelled(code: CodeType, label: str) -> CodeType:
    inner = [
        _relabelled(c, label) if type(c) is CodeType else c for c in code.co_consts
    ]
    return code.replace(co_filename=label, co_consts=tuple(inner))
