"""`intopy transpile --watch`."""

import os
from collections.abc import Callable
from typing import Final, NoReturn

from watchfiles import Change, watch

from intopy.cli.common import UsageError, complain, say
from intopy.host.faults import Failure
from intopy.languages import registry

_TICK_MILLISECONDS: Final = 200


def keep_up(source: str, transpile: Callable[[], object]) -> NoReturn:
    """Transpiles now and after each change, whatever fails, until Ctrl-C."""
    target = os.path.realpath(source)
    is_folder = os.path.isdir(target)

    def matters(change: Change, path: str) -> bool:
        if not is_folder:
            return path == target
        parts = os.path.relpath(path, target).split(os.sep)
        # A folder that is moved in comes as one change.
        return not any(part.startswith(".") for part in parts) and bool(
            registry.name_for(path) or (change == Change.added and os.path.isdir(path))
        )

    # Editors replace a file rather than write to it, so its folder is what to watch.
    folder = target if is_folder else os.path.dirname(target)
    batches = watch(
        folder,
        watch_filter=matters,
        recursive=is_folder,
        ignore_permission_denied=True,
        yield_on_timeout=True,
        rust_timeout=_TICK_MILLISECONDS,
    )
    # The first run waits for the first tick, so that no change can slip past.
    for number, changes in enumerate(batches):
        if changes or not number:
            try:
                transpile()
            except UsageError:
                raise
            except Exception as error:
                complain(error)
            say(f"watching {source}; Ctrl-C stops")
        if not os.path.isdir(folder):
            break
    raise Failure(f"{folder} is gone")
