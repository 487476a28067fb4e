"""Modules import each other in a cycle only where this file says why they may.

Imports inside functions and under `TYPE_CHECKING` count too.
"""

from os.path import commonprefix

import grimp

# For each package, the most modules that one cycle within it may hold.
ALLOWED = {
    # A type names its shape, whose fields have types.
    "languages.lua.inferred": 2,
    # Expressions and statements hold each other.
    "languages.monkey.codegen": 2,
    "languages.scheme.codegen": 2,
    "languages.lua.analysis": 2,
    # A choice holds repetitions, and a repetition holds a choice.
    "languages.grammar": 2,
}


def cycles(graph):
    """The strongly connected components that have more than one module."""
    imports = {
        name: graph.find_modules_directly_imported_by(name) for name in graph.modules
    }
    reached = {}
    for name in imports:
        pending, found = [name], set()
        for module in pending:
            pending += imports[module] - found
            found |= imports[module]
        reached[name] = found
    components = {
        frozenset(other for other in reached[name] if name in reached[other])
        for name in imports
    }
    return [sorted(each) for each in components if len(each) > 1]


def package_of(modules):
    return ".".join(commonprefix([name.split(".") for name in modules])[1:])


def test_every_import_cycle_is_listed_and_no_larger_than_listed():
    found = cycles(grimp.build_graph("intopy", cache_dir=None))
    assert [it for it in found if len(it) > ALLOWED.get(package_of(it), 0)] == []


def test_a_cycle_is_told_from_what_leads_into_it():
    graph = grimp.ImportGraph()
    for importer, imported in ["ab", "bc", "cd", "db", "de"]:
        graph.add_import(importer=importer, imported=imported)
    assert cycles(graph) == [["b", "c", "d"]]
