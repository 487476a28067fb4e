"""`intopy transpile --watch`."""

import os
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Final, NoReturn

from watchfiles import Change, watch

from intopy.cli.common import UsageError, complain, say
from intopy.host.faults import Failure
from intopy.host.sources import files_under
from intopy.languages import registry

_TICK_MILLISECONDS: Final = 200


def keep_up(source: str, transpile: Callable[[], object]) -> NoReturn:
    """Transpiles now and after each change, whatever fails, until Ctrl-C."""
    while True:
        for _ in _changes(source):
            try:
                transpile()
            except UsageError:
                raise
            except Exception as error:
                complain(error)
            say(f"watching {source}; Ctrl-C stops")


def _changes(source: str) -> Iterator[None]:
    """Yields at once and after each change, until other folders need watching."""
    target = os.path.realpath(source)
    is_folder = os.path.isdir(target)
    linked = _linked(target) if is_folder else {target}
    # Editors replace a file rather than write to it, so its folder is what to watch.
    folders = {os.path.dirname(path) for path in linked}
    folders |= {target} if is_folder else set()
    identities = list(map(_identity, folders))

    def matters(change: Change, path: str) -> bool:
        if path in linked or (change == Change.deleted and path in folders):
            return True
        parts = os.path.relpath(path, target).split(os.sep)
        if not is_folder or any(part.startswith(".") for part in parts):
            return False
        # A folder that is moved in comes as one change.
        is_new_folder = change == Change.added and os.path.isdir(path)
        return is_new_folder or registry.name_for(path) is not None

    batches = watch(
        *folders,
        watch_filter=matters,
        recursive=is_folder,
        ignore_permission_denied=True,
        yield_on_timeout=True,
        rust_timeout=_TICK_MILLISECONDS,
    )
    # The first run waits for the first tick, so that no change can slip past.
    for number, changes in enumerate(batches):
        if not os.path.isdir(main := target if is_folder else os.path.dirname(target)):
            raise Failure(f"{main} is gone")
        # A watch stays with the folder that it began on, wherever that goes.
        if identities != list(map(_identity, folders)) or any(
            path in folders for change, path in changes if change == Change.deleted
        ):
            return
        if changes and is_folder and linked != _linked(target):
            return
        if changes or not number:
            yield


def _linked(folder: str) -> set[str]:
    """The sources outside a folder that links in it lead to."""
    paths = map(str, files_under(Path(folder), lambda error: None))
    reals = (os.path.realpath(path) for path in paths if registry.name_for(path))
    outside = (real for real in reals if not Path(real).is_relative_to(folder))
    return set(filter(os.path.isfile, outside))


def _identity(folder: str) -> int | None:
    try:
        return os.stat(folder).st_ino
    except OSError:
        return None
