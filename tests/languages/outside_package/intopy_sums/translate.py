import ast

from intopy.emit import build
from intopy.emit.positions import SiteTable
from intopy.emit.translation import Translation
from intopy_sums.parser import parse


def translate(source, options):
    terms = build.tuple_of(map(build.constant, parse(source)))
    total = build.assign("total", build.call(build.name("sum"), terms))
    show = ast.Expr(build.call(build.name("print"), build.name("total")))
    return Translation(ast.Module([total, show], []), SiteTable())
