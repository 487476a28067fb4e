"""What a build changes in its copy of a package, before mypyc sees it.

A rewrite is a function of the whole `Package`. It changes the trees of
`package.compiled` in place, and may read the others. A new node with no position
takes its parent's line in tracebacks. Interpreted modules run as they were written.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Final

from intopy.host.building.package import Package
from intopy.host.building.rewrites.booleans import (
    box_declared_booleans,
    box_joined_booleans,
    box_tested_booleans,
)
from intopy.host.building.rewrites.certainties import spell_certainties
from intopy.host.building.rewrites.classes import keep_classes
from intopy.host.building.rewrites.closures import (
    apply_decorators,
    capture_generators,
    name_closures,
)
from intopy.host.building.rewrites.dead_lambdas import name_dead_lambdas
from intopy.host.building.rewrites.early_binding import fix_globals
from intopy.host.building.rewrites.floats import box_new_floats, keep_integers
from intopy.host.building.rewrites.formatting import keep_formatting
from intopy.host.building.rewrites.frames import add_frames
from intopy.host.building.rewrites.generators import keep_generators
from intopy.host.building.rewrites.guards import add_guards
from intopy.host.building.rewrites.import_order import keep_import_order
from intopy.host.building.rewrites.lifetimes import keep_locals_alive
from intopy.host.building.rewrites.limits import respect_limits
from intopy.host.building.rewrites.module_attributes import keep_module_attributes
from intopy.host.building.rewrites.narrowing import read_afresh
from intopy.host.building.rewrites.open_classes import open_classes
from intopy.host.building.rewrites.outlines import keep_outlines
from intopy.host.building.rewrites.recursive_aliases import cut_recursive_aliases
from intopy.host.building.rewrites.repeated_functions import make_closures
from intopy.host.building.rewrites.speed.builtin_calls import simplify_builtin_calls
from intopy.host.building.rewrites.speed.formats import split_formats
from intopy.host.building.rewrites.speed.records import compile_initialisers
from intopy.host.building.rewrites.speed.searches import look_for_marks
from intopy.host.building.rewrites.speed.shortcuts import use_shortcuts
from intopy.host.building.rewrites.speed.typing_imports import hide_typing_imports
from intopy.host.building.rewrites.speed.words import use_words

# In the order in which they run.
REWRITES: Final[tuple[Callable[[Package], None], ...]] = (
    # Before types are inferred, so that the others see what these leave.
    cut_recursive_aliases,
    compile_initialisers,
    make_closures,
    box_declared_booleans,
    box_new_floats,
    # These come next, while `package.types` knows every node.
    respect_limits,
    read_afresh,
    box_joined_booleans,
    box_tested_booleans,
    keep_generators,
    Package.infer_again,
    spell_certainties,
    name_dead_lambdas,
    keep_integers,
    keep_formatting,
    keep_locals_alive,
    simplify_builtin_calls,
    split_formats,
    look_for_marks,
    add_guards,
    keep_classes,
    fix_globals,
    # These follow any that add or change functions.
    add_frames,
    open_classes,
    keep_outlines,
    # What these add needs no outline.
    use_words,
    use_shortcuts,
    name_closures,
    apply_decorators,
    capture_generators,
    hide_typing_imports,
    keep_import_order,
    # Last, since its statement must be the first of each module.
    keep_module_attributes,
)


def rewrite(package: Package) -> None:
    for each in REWRITES:
        each(package)
