"""`__file__`, `__spec__` and `__doc__` are those of a compiled module's source."""

import ast

from intopy.host.building.package import Package, header_length


def keep_module_attributes(package: Package) -> None:
    """One compiled module imports another with no loader, so each calls ours."""
    for module in package.compiled:
        docstring = ast.get_docstring(module.tree, clean=False)
        call = ast.parse(f"{package.loader}.describe(globals(), {docstring!r})").body[0]
        module.tree.body.insert(header_length(module.tree), call)
