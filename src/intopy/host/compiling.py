"""From a source to a code object, through the cache. A hit loads no compiler."""

from __future__ import annotations

import marshal
from functools import lru_cache
from itertools import count
from typing import TYPE_CHECKING, Final

from intopy.host import cache
from intopy.languages import registry
from intopy.runtime.dependencies import Inputs
from intopy.runtime.limits import Limits

if TYPE_CHECKING:
    from types import CodeType

    from intopy.emit.translation import Extra, Role
    from intopy.host.bytecode import Translator
    from intopy.syntax.diagnostics import SourceError
    from intopy.syntax.source import Source

# A program that makes chunks without end must not flood the disk or the memory.
_STRINGS_ON_DISK: Final = 16
_STRINGS_IN_MEMORY: Final = 128
_LONGEST_IN_MEMORY: Final = 1 << 16

_strings_compiled: Final = count()


class Compiled:
    """A module's code, and its encoded table of sites."""

    __slots__ = ("code", "sites", "__weakref__")

    def __init__(self, code: CodeType, sites: bytes) -> None:
        self.code = code
        self.sites = sites


class CompileError(Exception):
    """A `SourceError`, in a form that can be caught without loading the compiler."""

    def __init__(self, error: SourceError) -> None:
        super().__init__(error)
        self.error = error

    def reference_message(self, chunk_name: str) -> str:
        """As the language's own implementation words it, given the name to show."""
        first = self.error.diagnostics[0]
        place = f"{chunk_name}:{first.reference_line}: " if first.reference_line else ""
        return place + first.reference_message

    def report(self) -> None:
        """Shows every diagnostic to a person, on standard error."""
        from intopy.host.terminal import report

        report(self.error)


def compile_file(
    name: str,
    data: bytes,
    language: str,
    role: Role,
    extra: Extra = None,
    translator: Translator | None = None,
) -> Compiled:
    """Compiles a file's bytes, read by the language's rules. Raises `CompileError`.

    A `translator` replaces the language's own. Its code serves only this process.
    """
    if translator is not None:
        return _once_in_process(name, data, language, role, extra, None, translator)
    return _through_disk(name, data, language, role, extra)


def compile_string(
    name: str,
    text: str,
    language: str,
    role: Role = "library",
    extra: Extra = None,
    translator: Translator | None = None,
) -> Compiled:
    """Compiles a string with a code point for each byte. Raises `CompileError`.

    A `translator` replaces the language's own. It and its `repr` are keys of caches.
    """
    if isinstance(extra, Limits) and not extra.is_cached:
        return _uncached(name, text, language, role, extra, translator=translator)
    if len(text) > _LONGEST_IN_MEMORY:
        return _compile_string(name, text, language, role, extra, translator)
    return _compile_string_cached(name, text, language, role, extra, translator)


def compile_source(
    source: Source,
    language: str,
    role: Role,
    extra: Extra = None,
    inputs: Inputs | None = None,
    translator: Translator | None = None,
) -> Compiled:
    """Compiles with no cache. Raises `SourceError`."""
    from intopy.host.bytecode import build

    return Compiled(*build(source, language, role, extra, inputs, translator))


def _compile_string(
    name: str,
    text: str,
    language: str,
    role: Role,
    extra: Extra,
    translator: Translator | None,
) -> Compiled:
    if next(_strings_compiled) < _STRINGS_ON_DISK:
        return _through_disk(name, text, language, role, extra, translator)
    return _uncached(name, text, language, role, extra, translator=translator)


_compile_string_cached: Final = lru_cache(_STRINGS_IN_MEMORY)(_compile_string)


def _through_disk(
    name: str,
    content: str | bytes,
    language: str,
    role: Role,
    extra: Extra = None,
    translator: Translator | None = None,
) -> Compiled:
    entry = registry.entry(language)
    key = (
        "code",
        language,
        cache.package_identity(entry.package, entry.version),
        role,
        str(extra or ""),
        repr(translator),
        name,
        content,
    )
    stored, inputs = cache.fetch(key), Inputs(name)
    if stored is not None:
        code, sites, snapshot = marshal.loads(stored)
        if inputs.match(snapshot):
            return Compiled(code, sites)
    compiled = _uncached(name, content, language, role, extra, inputs, translator)
    cache.store(key, marshal.dumps((compiled.code, compiled.sites, inputs.snapshot())))
    return compiled


def _uncached(
    name: str,
    content: str | bytes,
    language: str,
    role: Role,
    extra: Extra = None,
    inputs: Inputs | None = None,
    translator: Translator | None = None,
) -> Compiled:
    from intopy.syntax.diagnostics import SourceError
    from intopy.syntax.source import Source

    if isinstance(content, bytes):
        source = registry.load(language).read(name, content)
    else:
        source = Source(name, content, True, registry.dialect_of(language))
    try:
        return compile_source(source, language, role, extra, inputs, translator)
    except SourceError as error:
        raise CompileError(error) from None


_once_in_process: Final = lru_cache(None)(_uncached)
