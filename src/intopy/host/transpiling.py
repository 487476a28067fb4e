"""Translating files to generated text, skipping those that were translated before."""

from __future__ import annotations

import marshal
import os
from functools import cache as once
from importlib.util import find_spec
from typing import TYPE_CHECKING, Final, NamedTuple

from intopy.host import cache
from intopy.languages import registry
from intopy.runtime.dependencies import Inputs, Snapshot

if TYPE_CHECKING:
    from collections.abc import Sequence

    from intopy.emit.translation import Role

# Where this process's translations have looked for libraries and included files.
searched_paths: Final[set[str]] = set()


class Job(NamedTuple):
    path: str
    data: bytes
    language: str
    role: Role
    optimise: bool


def cached(job: Job, folders: Sequence[str] = ()) -> bytes | None:
    stored = cache.fetch(_key(job))
    if stored is None:
        return None
    text, snapshot = marshal.loads(stored)
    _note_paths(snapshot)
    return text if Inputs(job.path, folders).match(snapshot) else None


def translate(job: Job, folders: Sequence[str] = ()) -> bytes:
    """Looks for libraries in `folders` too. Raises `SourceError`."""
    from intopy.host.generating import generate

    inputs = Inputs(job.path, folders)
    try:
        text = generate(*job, inputs).encode()
    finally:
        _note_paths(inputs.snapshot())
    cache.store(_key(job), marshal.dumps((text, inputs.snapshot())))
    return text


def _note_paths(snapshot: Snapshot) -> None:
    searched_paths.update(snapshot[1] if snapshot else ())


def _key(job: Job) -> cache.Key:
    entry = registry.entry(job.language)
    return (
        "text",
        _formatter_identity(),
        cache.package_identity(entry.package, entry.version),
        os.path.basename(job.path),
        *job[1:],
    )


@once
def _formatter_identity() -> str:
    """When black was installed, which is far quicker to learn than its version."""
    found = find_spec("black")
    return str(os.stat(found.origin).st_mtime_ns) if found and found.origin else ""
