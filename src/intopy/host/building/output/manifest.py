"""The record that marks a build as ours, and tells whether it is up to date."""

from __future__ import annotations

import json
from collections.abc import Mapping
from hashlib import sha256
from typing import Final, NamedTuple

from intopy.host.building.files import File
from intopy.host.building.native.requirements import toolchain
from intopy.host.building.package import SUPPORT
from intopy.host.cache import compiler_identity

PATH: Final = f"{SUPPORT}/build.json"


class Manifest(NamedTuple):
    # A digest of all that the build was made from.
    inputs: str
    # A digest of each of its other files.
    files: dict[str, str]
    # The modules' paths, from the folder that holds the package.
    compiled: list[str]
    # With the reason for each.
    interpreted: dict[str, str]
    # How many golden checks it passed.
    checks: int

    def as_file(self) -> File:
        return File(json.dumps(self._asdict(), indent=1).encode())

    def is_current(self, inputs: str, files: Mapping[str, File]) -> bool:
        return self.inputs == inputs and self.files.items() <= digests(files).items()


def manifest_in(files: Mapping[str, File]) -> Manifest | None:
    try:
        return Manifest(**json.loads(files[PATH].data))
    except (KeyError, TypeError, ValueError):
        return None


def digests(files: Mapping[str, File]) -> dict[str, str]:
    return {path: sha256(file.data).hexdigest() for path, file in files.items()}


def digest_of_inputs(name: str, sources: Mapping[str, File]) -> str:
    modes = [file.mode for file in sources.values()]
    inputs = name, digests(sources), modes, toolchain(), compiler_identity()
    return sha256(ascii(inputs).encode()).hexdigest()
