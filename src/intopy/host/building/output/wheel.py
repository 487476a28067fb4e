"""A build as a wheel, for this Python and this kind of machine."""

from __future__ import annotations

import ast
import csv
import os
import re
import stat
import sysconfig
import zlib
from base64 import urlsafe_b64encode
from collections.abc import Mapping
from hashlib import sha256
from io import BytesIO, StringIO
from pathlib import Path
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile, ZipInfo

from packaging.tags import sys_tags
from packaging.version import InvalidVersion, Version

from intopy.host import outputs
from intopy.host.building.files import File
from intopy.host.building.output import manifest
from intopy.host.errors import Failure
from intopy.version import VERSION


class Wheel:
    def __init__(self, folder: Path, package: str, sources: Mapping[str, File]) -> None:
        self._package = package
        self._name = re.sub("_+", "_", package).strip("_").lower()
        if not (self._name and self._name.isascii()):
            raise Failure(f"a wheel's name must be ASCII, so it cannot be {package}")
        self._version = _version_in(sources["__init__.py"].data)
        best = next(iter(sys_tags()))
        # Not `manylinux`, which promises to run on systems older than this one.
        platform = re.sub("[-.]", "_", sysconfig.get_platform())
        self._tag = f"{best.interpreter}-{best.abi}-{platform}"
        self.path = folder / f"{self._name}-{self._version}-{self._tag}.whl"

    def read(self) -> dict[str, File]:
        """The files of an earlier build. Raises `Failure` if anything else is there."""
        if not os.path.lexists(self.path):
            return {}
        try:
            with ZipFile(self.path) as archive:
                files = {
                    name.partition("/")[2]: File(archive.read(name))
                    for name in archive.namelist()
                    if name.startswith(f"{self._package}/")
                }
        except (BadZipFile, OSError, zlib.error):
            files = {}
        if manifest.PATH not in files:
            raise Failure(f"{self.path} exists, and is not a build; choose another -o")
        return files

    def write(self, files: Mapping[str, File]) -> None:
        information = f"{self._name}-{self._version}.dist-info"
        entries = {f"{self._package}/{path}": files[path] for path in sorted(files)}
        entries[f"{information}/METADATA"] = _lines(
            "Metadata-Version: 2.1",
            f"Name: {self._name}",
            f"Version: {self._version}",
            f"Requires-Dist: intopy=={VERSION}",
        )
        entries[f"{information}/WHEEL"] = _lines(
            "Wheel-Version: 1.0",
            f"Generator: intopy {VERSION}",
            "Root-Is-Purelib: false",
            f"Tag: {self._tag}",
        )
        entries[f"{information}/RECORD"] = _record(entries, f"{information}/RECORD")
        with ZipFile(data := BytesIO(), "w") as archive:
            for path, file in entries.items():
                entry = ZipInfo(path)
                entry.external_attr = (stat.S_IFREG | file.mode & 0o755) << 16
                archive.writestr(entry, file.data, ZIP_DEFLATED)
        outputs.write(self.path, data.getvalue())


def _version_in(source: bytes) -> str:
    """The package's `__version__`, if that is a literal."""
    for statement in ast.parse(source).body:
        match statement:
            case ast.Assign(
                [ast.Name("__version__")], ast.Constant(str(text))
            ) | ast.AnnAssign(ast.Name("__version__"), _, ast.Constant(str(text))):
                try:
                    return str(Version(text))
                except InvalidVersion:
                    raise Failure(f"a wheel cannot have the version {text!r}") from None
    return "0"


def _lines(*lines: str) -> File:
    return File("".join(f"{line}\n" for line in lines).encode())


def _record(entries: Mapping[str, File], own_path: str) -> File:
    writer = csv.writer(text := StringIO(), lineterminator="\n")
    for path, file in entries.items():
        digest = urlsafe_b64encode(sha256(file.data).digest()).rstrip(b"=").decode()
        try:
            path.encode()
        except UnicodeError:
            raise Failure(
                f"a wheel cannot hold {path}: its name is not UTF-8"
            ) from None
        writer.writerow([path, f"sha256={digest}", len(file.data)])
    writer.writerow([own_path, "", ""])
    return File(text.getvalue().encode())
