"""From a file's bytes to the text of a generated module."""

import ast
from dataclasses import replace
from os.path import basename

from intopy.emit.comments import blank_line, comment
from intopy.emit.formatting import format_module
from intopy.emit.literals import visible
from intopy.emit.positions import source_map_comment
from intopy.emit.translation import Options, Role
from intopy.languages import registry
from intopy.runtime.dependencies import Inputs
from intopy.runtime.naming import HEADER_START
from intopy.runtime.pausing import collector_paused
from intopy.syntax.diagnostics import SourceError


@collector_paused()
def generate(
    path: str,
    data: bytes,
    language: str,
    role: Role,
    optimise: bool,
    inputs: Inputs | None = None,
) -> str:
    """The text holds only the base name, but a `SourceError` shows all of `path`."""
    front_end = registry.load(language)
    source = front_end.read(basename(path), data)
    try:
        options = Options(role, optimise, inputs=inputs or Inputs(path))
        translation = front_end.translate(source, options)
    except SourceError as error:
        if error.source != source:
            raise
        raise SourceError(replace(source, name=path), error.diagnostics) from None
    header = comment(f"{HEADER_START.removeprefix('#')}{visible(source.name)}.")
    body = [*header, blank_line(), *translation.module.body]
    text = format_module(ast.Module(body, []))
    return text + source_map_comment(text, translation.module, translation.sites)
