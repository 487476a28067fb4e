"""Translating files to generated text, skipping those that were translated before."""

from __future__ import annotations

import os
from functools import cache as once
from importlib.util import find_spec
from typing import TYPE_CHECKING, NamedTuple

from intopy.host import cache
from intopy.languages import registry

if TYPE_CHECKING:
    from intopy.emit.translation import Role


class Job(NamedTuple):
    path: str
    data: bytes
    language: str
    role: Role
    optimise: bool


def recall(job: Job) -> bytes | None:
    return cache.fetch(_key(job))


def translate(job: Job) -> bytes:
    """Raises `SourceError`."""
    from intopy.host.generating import generate

    text = generate(*job).encode()
    cache.keep(_key(job), text)
    return text


def _key(job: Job) -> cache.Key:
    version = registry.entry(job.language).version
    return (
        "text",
        _formatter_identity(),
        version,
        os.path.basename(job.path),
        *job[1:],
    )


@once
def _formatter_identity() -> str:
    """When black was installed, which is far quicker to learn than its version."""
    found = find_spec("black")
    return str(os.stat(found.origin).st_mtime_ns) if found and found.origin else ""
