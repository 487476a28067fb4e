"""The direct route from a source to a code object, with no Python text between."""

import ast
import warnings
from collections.abc import Callable
from threading import RLock
from types import CodeType
from typing import Final, TypeAlias

from intopy.emit.literals import visible
from intopy.emit.positions import prepare_for_compile
from intopy.emit.translation import Extra, Options, Role, Translation
from intopy.languages import registry
from intopy.runtime.cpython.wasm_stack import with_hosts_depth
from intopy.runtime.dependencies import Inputs
from intopy.runtime.pausing import collector_paused
from intopy.syntax.source import Source

Translator: TypeAlias = Callable[[Source, Options], Translation]

# The filters belong to the whole interpreter.
_WARNING_FILTERS: Final = RLock()


@collector_paused()
def build(
    source: Source,
    language: str,
    role: Role,
    extra: Extra = None,
    inputs: Inputs | None = None,
    translator: Translator | None = None,
) -> tuple[CodeType, bytes]:
    """The code and its encoded sites."""
    options = Options(role, optimise=True, is_direct=True, extra=extra, inputs=inputs)
    translate = translator or registry.load(language).translate
    return with_hosts_depth(
        lambda: compile_translation(translate(source, options), source.name)
    )


def compile_translation(translation: Translation, name: str) -> tuple[CodeType, bytes]:
    prepare_for_compile(translation.module, translation.sites)
    return _compile(translation.module, name), translation.sites.encode()


def _compile(module: ast.Module, name: str) -> CodeType:
    # Python warns of such things as `(1)()`, which a source may validly contain.
    with _WARNING_FILTERS, warnings.catch_warnings():
        warnings.simplefilter("ignore", SyntaxWarning)
        return compile(module, visible(name), "exec", dont_inherit=True, optimize=0)
