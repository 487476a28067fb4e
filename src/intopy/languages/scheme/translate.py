"""Scheme's pipeline, from source to Python's tree."""

from __future__ import annotations

from intopy.emit.translation import Options, Translation
from intopy.languages.scheme import nodes
from intopy.languages.scheme.analysis.bouncing import mark_bounces
from intopy.languages.scheme.analysis.capturing import analyse_captures
from intopy.languages.scheme.analysis.continuations import choose_escapes
from intopy.languages.scheme.analysis.inference import infer
from intopy.languages.scheme.analysis.looping import localise_loops, make_loops
from intopy.languages.scheme.analysis.reentry import make_reentrant
from intopy.languages.scheme.analysis.simplifying import simplify
from intopy.languages.scheme.codegen.context import Lowering, ModuleNames
from intopy.languages.scheme.codegen.module import lower_module
from intopy.languages.scheme.codegen.remarks import Remarks
from intopy.languages.scheme.expander.libraries import Libraries, is_library_file
from intopy.languages.scheme.reading import read_document
from intopy.languages.scheme.sharing import share_definitions
from intopy.runtime.dependencies import Inputs
from intopy.syntax.source import Source


def translate(source: Source, options: Options) -> Translation:
    """Raises `SourceError`."""
    document = read_document(source)
    libraries = Libraries(options.inputs or Inputs(source.name))
    libraries.expander.places |= document.places
    items, offered, redefined = libraries.expand_program(document.forms)
    exports = {}
    if options.role == "library" or is_library_file(document.forms):
        for name, meaning in offered.items():
            if isinstance(meaning, nodes.Variable) and not meaning.is_class:
                meaning.is_exported, exports[name] = True, meaning
    changing = {name for name, variable in exports.items() if variable.is_assigned}
    root = nodes.Block(items, is_recursive=True)
    # Modules would take each other's names in the process's one such environment.
    share_definitions(root, {} if exports else offered, redefined)
    analyse(root, source, options, is_open=False)
    remarks = Remarks([] if options.is_direct else document.comments)
    return lower_module(
        Lowering(source, options, ModuleNames(), remarks), root, exports, changing
    )


def analyse(root: nodes.Block, source: Source, options: Options, is_open: bool) -> None:
    """Open code may call procedures that are yet to be written, and may do anything."""
    simplify(root, source)
    if choose_escapes(root) or is_open:
        make_reentrant(root)
    make_loops(root)
    if options.optimise:
        localise_loops(root)
    analyse_captures(root)
    mark_bounces(root)
    infer(root, options.is_direct)
