"""The files of a build: the package's own, the extension modules, and their loader."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path

from intopy.host.building.files import File
from intopy.host.building.native.requirements import SUFFIX
from intopy.host.building.native.starter import final_path
from intopy.host.building.package import (
    SUPPORT,
    Module,
    Package,
    main_block,
    parse_quietly,
)
from intopy.version import VERSION


def assemble(
    package: Package, sources: Mapping[str, File], extensions: Mapping[str, bytes]
) -> dict[str, File]:
    """By their paths within the package. The sources stay, for tools to read."""
    texts = {it.path: it.text for it in package.modules.values() if it.is_helper}
    texts[f"{package.name}/{SUPPORT}/__init__.py"] = _loader(package)
    built = {"py.typed": File(b""), **sources}
    built |= {_within(path): File(text.encode()) for path, text in texts.items()}
    for path, data in extensions.items():
        built[final_path(_within(path))] = File(data, 0o777)
    return built


def _within(path: str) -> str:
    return path.partition("/")[2]


def _loader(package: Package) -> str:
    modules = {
        module.name: (_within(module.path), _main_text(module))
        for module in package.compiled
    }
    text = (Path(__file__).parents[1] / "loader.py").read_text("utf-8")
    made_for = SUFFIX, VERSION
    text = text.replace('= "", ""', f"= {made_for!r}", 1)
    procedures = {
        module.name: (_within(module.path), home.name, ready)
        for module, (home, ready) in package.compiled_procedures.items()
    }
    text = text.replace("int]]] = {}", f"int]]] = {procedures!r}", 1)
    # Last, since the program's own text is in it.
    return text.replace("]] = {}", f"]] = {modules!r}", 1)


def _main_text(module: Module) -> str:
    """The block as it was written, since it is interpreted, and on the same lines."""
    tree = parse_quietly(module.text, module.path)
    if (block := main_block(tree)) is None:
        return ""
    *above, text = module.text.split("\n", block.lineno - 1)
    return "\n" * len(above) + text.replace("__name__", "'__main__'", 1)
