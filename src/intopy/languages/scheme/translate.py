"""Scheme's pipeline, from source to Python's tree."""

from __future__ import annotations

from intopy.emit.translation import Options, Translation
from intopy.languages.scheme import nodes
from intopy.languages.scheme.analysis.closures import analyse_captures
from intopy.languages.scheme.analysis.continuations import choose_escapes
from intopy.languages.scheme.analysis.cps import convert_to_cps
from intopy.languages.scheme.analysis.inference import infer
from intopy.languages.scheme.analysis.loops import localise_loops, make_loops
from intopy.languages.scheme.analysis.simplification import simplify
from intopy.languages.scheme.analysis.tail_calls import mark_trampolined_calls
from intopy.languages.scheme.codegen.comments import CommentQueue
from intopy.languages.scheme.codegen.context import Lowering, ModuleNames
from intopy.languages.scheme.codegen.module import lower_module
from intopy.languages.scheme.expander.libraries import Libraries, is_library_file
from intopy.languages.scheme.interaction import share_definitions
from intopy.languages.scheme.reading import read_document
from intopy.runtime.dependencies import Inputs
from intopy.syntax.source import Source


def translate(source: Source, options: Options) -> Translation:
    """Raises `SourceError`."""
    document = read_document(source)
    libraries = Libraries(options.inputs or Inputs(source.name))
    libraries.expander.spans |= document.spans
    items, defined, redefined = libraries.expand_program(document.forms)
    exports = {}
    if options.role == "library" or is_library_file(document.forms):
        for name, meaning in defined.items():
            if isinstance(meaning, nodes.Variable) and not meaning.is_class:
                meaning.is_exported, exports[name] = True, meaning
    reassigned = {name for name, variable in exports.items() if variable.is_assigned}
    root = nodes.Block(items, is_recursive=True)
    # A process has one interaction environment, in which modules' names would clash.
    share_definitions(root, {} if exports else defined, redefined)
    analyse(root, source, options, is_open=False)
    comments = CommentQueue([] if options.is_direct else document.comments)
    return lower_module(
        Lowering(source, options, ModuleNames(), comments), root, exports, reassigned
    )


def analyse(root: nodes.Block, source: Source, options: Options, is_open: bool) -> None:
    """With `is_open`, as for `eval`, any unknown call may capture a continuation."""
    simplify(root, source)
    if choose_escapes(root) or is_open:
        convert_to_cps(root)
    make_loops(root)
    if options.optimise:
        localise_loops(root)
    analyse_captures(root)
    mark_trampolined_calls(root)
    infer(root, options.is_direct)
