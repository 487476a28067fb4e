"""The last resort: a whole file in its readable, exact form, inside the package."""

from __future__ import annotations

from intopy.emit.lint_fixes import fix_lints
from intopy.emit.translation import Options, Translation
from intopy.languages.lua.porting.project import Module, Project
from intopy.languages.lua.translate import translate


def translate_exactly(project: Project, module: Module, has_map: bool) -> Translation:
    """A file may assume an unchanged library only if it is all of the project."""
    is_alone = len(project.modules) == 1
    translation = translate(module.source, Options("script" if is_alone else "library"))
    if not has_map:
        fix_lints(translation.module)
    return translation
