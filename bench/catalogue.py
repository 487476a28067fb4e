"""The benchmark's programs, in groups that each get a table."""

from dataclasses import dataclass, field, replace
from pathlib import Path

ROOT = Path(__file__).parent
DEBIAN = Path("/usr/share/lua")
PENLIGHT_FOLDER = DEBIAN / "5.4" / "pl"
PENLIGHT = "List Map Set class compat lexer operator pretty stringx tablex types utils"
PLC = "base64 bin blake2b chacha20 md5 sha2"


@dataclass(frozen=True)
class Program:
    folder: Path
    # Library files to copy beside main.lua: where each goes, and its source.
    library: dict[str, Path] = field(default_factory=dict)
    skipped: str | None = None
    main: str = "main.lua"

    @property
    def name(self) -> str:
        return self.folder.name

    @property
    def selectors(self) -> set[str]:
        """The words that choose it on the command line."""
        return {self.name, self.folder.parent.name}


@dataclass(frozen=True)
class Group:
    title: str
    baseline: str
    programs: list[Program]
    is_about_memory: bool = False


def with_twins(title: str, folder: str, main: str = "main.lua") -> Group:
    mains = sorted((ROOT / folder).glob(f"*/{main}"))
    return Group(title, "twin", [Program(each.parent, main=main) for each in mains])


def portable() -> list[Group]:
    """The Lua programs that are timed against twins, and that are ported."""
    return [
        with_twins("Programs", "programs"),
        with_twins("Programs written after tuning", "after_tuning"),
    ]


def workload(name: str, source: Path | None, files: list[str], advice: str) -> Program:
    folder = ROOT / "libraries" / name
    if source is None or not all((source / file).is_file() for file in files):
        return Program(folder, skipped=advice)
    return Program(folder, {file: source / file for file in files})


def groups(plc: Path | None) -> list[Group]:
    debian = [
        ("dkjson", "5.4", ["dkjson.lua"]),
        ("markdown", "5.1", ["markdown.lua"]),
        ("messagepack", "5.3", ["MessagePack.lua"]),
        ("penlight", "5.4", [f"pl/{module}.lua" for module in PENLIGHT.split()]),
    ]
    workloads = [
        workload(name, DEBIAN / version, files, f"install Debian's lua-{name}")
        for name, version, files in debian
    ]
    plc_files = [f"plc/{module}.lua" for module in PLC.split()]
    workloads.append(workload("plc", plc, plc_files, "give --plc a checkout of plc"))
    return [
        *portable(),
        replace(with_twins("Large tables", "memory"), is_about_memory=True),
        with_twins("Monkey", "monkey", "main.monkey"),
        Group("Real libraries", "lua", workloads),
    ]
