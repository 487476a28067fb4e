"""Building a package in a test, and running it both built and interpreted."""

import json
import os
from pathlib import Path
from typing import NamedTuple

from command_line import ROOT, intopy, output_of, python

# Every test's build would otherwise compile mypyc's runtime again.
CACHE = ROOT / "build" / "cache"


class Built(NamedTuple):
    source: Path
    # The folder that holds the built package.
    folder: Path
    report: dict

    def run(self, *arguments, **options):
        """Python's exit status, output and errors, where it imports the build."""
        return python_with(self.folder, *arguments, **options)

    def run_source(self, *arguments, **options):
        return python_with(self.source.parent, *arguments, **options)


def python_with(folder, *arguments, **options):
    environment = os.environ | {"PYTHONPATH": str(folder)}
    return python("-P", "-B", *arguments, env=environment, **options)


def run_build(*arguments, flags="-O0", variables=None, **options):
    variables = {"CFLAGS": flags, "INTOPY_CACHE": str(CACHE)} | (variables or {})
    return intopy("build", *map(str, arguments), env=os.environ | variables, **options)


def build(source, folder, *, flags="-O0", interpreted=()):
    """Fails unless just the modules named stay interpreted, or that is `None`."""
    ended = run_build(source, "-o", folder, "--format=json", flags=flags)
    report = json.loads(output_of(ended))
    if interpreted is not None:
        names = {path.partition("/")[2] for path in report["interpreted"]}
        assert names == set(interpreted), report["interpreted"]
    return Built(Path(source), Path(folder), report)


def build_files(root, files, name="sample", **options):
    """Writes a package under `root`, from texts by their paths in it, and builds it."""
    source = Path(root, "source", name)
    for path, text in ({"__init__.py": ""} | files).items():
        (source / path).parent.mkdir(parents=True, exist_ok=True)
        (source / path).write_bytes(text.encode() if isinstance(text, str) else text)
    return build(source, Path(root, "built"), **options)
