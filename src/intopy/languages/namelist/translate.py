"""From a name list to a module that binds `value`, and prints it when run."""

import ast
from typing import Final, assert_never

from intopy.emit import build
from intopy.emit.names import Imports
from intopy.emit.positions import SiteTable
from intopy.emit.translation import Options, Translation
from intopy.languages.namelist import nodes
from intopy.languages.namelist.parser import parse
from intopy.syntax.depth import Descent
from intopy.syntax.source import Source

_RUNTIME: Final = "intopy.runtime.namelist"
# CPython and black recurse over brackets, so a deeper list gets a name of its own.
_MAXIMUM_BRACKETS: Final = 16


def translate(source: Source, options: Options) -> Translation:
    lowering = _Lowering()
    lowering.bind("value", parse(source))
    show = build.call(lowering.imports.use(_RUNTIME, "show"), build.name("value"))
    body = [*lowering.statements, build.if_main(ast.Expr(show))]
    module = ast.Module([*lowering.imports.statements(), *body], [])
    return Translation(module, SiteTable())


class _Lowering:
    def __init__(self) -> None:
        self.imports = Imports((), "namelist")
        self.statements: list[ast.stmt] = []
        self._descent = Descent()
        self._parts = 0

    def bind(self, name: str, tree: nodes.List) -> ast.expr:
        annotation = self.imports.use(_RUNTIME, "NameList")
        self.statements.append(build.assign(name, self._lower(tree, 0), annotation))
        return build.name(name)

    def _lower(self, element: nodes.Element, brackets: int) -> ast.expr:
        match element:
            case nodes.Name(text):
                return ast.Constant(text)
            case nodes.List() if brackets == _MAXIMUM_BRACKETS:
                self._parts += 1
                return self.bind(f"_part_{self._parts}", element)
            case nodes.List(elements):
                descend = self._descent.into
                items = [descend(self._lower, each, brackets + 1) for each in elements]
                return ast.List(items, build.LOAD)
            case _:
                assert_never(element)
