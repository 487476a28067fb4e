"""Starting a generated module of any language, and finding its frames' sources."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from importlib.machinery import SourceFileLoader
from types import CodeType, FrameType, TracebackType
from typing import TYPE_CHECKING, Final, TypeAlias

from intopy.runtime.cpython import columns
from intopy.runtime.main_program import PROGRAM_NAME, run_main

if TYPE_CHECKING:
    from intopy.runtime.positions import Site, SiteMap

ORIGIN_KEY: Final = "__intopy_origin__"

# Runs a main program, reports its failures as its language does, and gives a status.
Supervisor: TypeAlias = Callable[[Callable[[], object]], int]


class Origin:
    """A module's source, and its sites: encoded, or the text of its generated file."""

    def __init__(self, name: str, sites: bytes | str) -> None:
        self.name = name
        self._sites = sites
        self._map: SiteMap | None = None

    def encoded_sites(self) -> bytes:
        """Only a module that was compiled straight from its source has these."""
        assert isinstance(self._sites, bytes)
        return self._sites

    def sites_of(self, code: CodeType) -> SiteMap:
        if self._map is None:
            from intopy.runtime.positions import SiteMap
            from intopy.runtime.source_map import sites_of_file

            if isinstance(self._sites, bytes):
                self._map = SiteMap.decode(self._sites)
            else:
                self._map = sites_of_file(self._sites)
        return self._map

    def locate(self, code: CodeType, offset: int) -> tuple[str, Site]:
        """An edited file has no sites left, and so gives its own name and lines."""
        sites = self.sites_of(code)
        name = code.co_filename if sites.rows is None else self.name
        return name, sites.site(code, offset)


def text_of(path: str, loader: object = None) -> str:
    """A generated file's text, or nothing if only its bytecode is at hand.

    It is read as the module starts, since the file may be replaced while that runs.
    The module's `__loader__` reads it from wherever it came, such as a zip file.
    """
    read = getattr(loader, "get_data", SourceFileLoader("", path).get_data)
    try:
        data: bytes = read(path)
    except OSError:
        return ""
    return data.decode("utf-8", "replace")


def startup_error(frame: FrameType, reason: str) -> BaseException:
    """What a generated module raises if it can't run. A program shows one line."""
    if frame.f_globals.get("__name__") == "__main__":
        return SystemExit(f"{PROGRAM_NAME}: {frame.f_code.co_filename}: {reason}")
    return ImportError(f"{frame.f_code.co_filename}: {reason}")


def missing_export(frame: FrameType, name: str, reason: str) -> BaseException:
    """What the `__getattr__` of a module that generated code imports from raises."""
    # Only a generated module's own import, not a probe for a submodule or `__path__`.
    if frame.f_code.co_name != "<module>" or name.startswith("__"):
        return AttributeError(name)
    return startup_error(frame, reason)


def check_interface(frame: FrameType, wanted: int, present: int, source: str) -> None:
    if not columns.has_columns(frame.f_code):
        columns.discard_bytecode_of(frame.f_code.co_filename)
        raise startup_error(frame, columns.MISSING)
    if wanted != present:
        raise startup_error(
            frame,
            f"generated for interface {wanted} of the runtime, but this intopy has"
            f" interface {present}; transpile {source} again",
        )


def begin(frame: FrameType, source: str, supervise: Supervisor) -> None:
    """Notes a module's origin. A main program reruns on a deep stack, and exits."""
    namespace, code = frame.f_globals, frame.f_code
    if ORIGIN_KEY in namespace:
        return
    namespace[ORIGIN_KEY] = Origin(
        source, text_of(code.co_filename, namespace.get("__loader__"))
    )
    if namespace.get("__name__") == "__main__":
        raise SystemExit(run_main(lambda: supervise(lambda: exec(code, namespace))))


def main_namespace(name: str, sites: bytes) -> dict[str, object]:
    """The globals for a main program that was compiled straight from its source."""
    return {"__name__": "__main__", ORIGIN_KEY: Origin(name, sites)}


def places(traceback: TracebackType | None) -> Iterator[tuple[str, Site]]:
    """The source's name and the site of each generated frame, innermost first."""
    entries = []
    while traceback is not None:
        entries.append(traceback)
        traceback = traceback.tb_next
    for entry in reversed(entries):
        origin = entry.tb_frame.f_globals.get(ORIGIN_KEY)
        if isinstance(origin, Origin):
            name, site = origin.locate(entry.tb_frame.f_code, entry.tb_lasti)
            if site.line:
                yield name, site
