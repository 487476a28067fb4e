"""Translate programs into exact, readable and fast Python.

PYTEST_DONT_REWRITE keeps pytest from warning if this was imported before it started.
"""

# Every generated module imports this one, so it imports nothing itself.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from intopy.emit.translation import Role
    from intopy.syntax.diagnostics import SourceError

    __version__: str
else:

    def __getattr__(name):
        if name == "SourceError":
            from intopy.syntax.diagnostics import SourceError

            return SourceError
        if name == "__version__":
            from intopy.version import VERSION

            return VERSION
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


__all__ = ["SourceError", "install", "transpile", "uninstall"]


def install(*, full_depth: bool = False, version: str = "5.4") -> None:
    """Lets `import` load a source of any language, where Python finds no module.

    With `full_depth`, Lua modules run on a thread with room for Lua's depth of calls.
    `version` is that of the Lua files that are imported from now on.
    """
    from intopy.host import importing

    importing.install(full_depth, version)


def uninstall() -> None:
    """Undoes `install`. Modules that are already imported stay."""
    from intopy.host import importing

    importing.uninstall()


def transpile(
    source: str | bytes,
    language: str = "lua",
    *,
    name: str | None = None,
    optimise: bool = False,
    library: bool = False,
    version: str = "5.4",
) -> str:
    """The text of the Python module that `intopy transpile` writes for a source.

    `source` is a file's bytes, or text, which stands for its UTF-8 encoding. `name` is
    the file's name in the header and in error messages. `optimise`, `library` and
    `version` are the command's `-O`, `--library` and `--lua`.

    Raises `SourceError`, whose `diagnostics` say what is wrong with the source, or
    `ValueError` for an unknown language or version.
    """
    from intopy.host.generating import generate
    from intopy.languages import registry

    if isinstance(source, str):
        source = source.encode("utf-8", "surrogateescape")
    if name is None:
        name = "source" + registry.entry(language).endings[0]
    role: Role = "library" if library else "script"
    return generate(name, source, registry.with_lua(language, version), role, optimise)
