"""`intopy transpile --watch`.

It polls, which works alike on every system, through links, and on shared folders that
send no events.
"""

import os
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Final, NoReturn, TypeAlias

from intopy.cli.common import UsageError, report_error, say
from intopy.host.errors import Failure
from intopy.host.sources import files_under
from intopy.host.transpiling import searched_paths
from intopy.languages import registry

_PAUSE_SECONDS: Final = 0.1
# A large folder is looked at less often, so as to take little of a core.
_PAUSE_PER_SECOND_OF_WORK: Final = 20

_Snapshot: TypeAlias = dict[Path, tuple[int, ...]]


def watch(source: str, transpile: Callable[[], object]) -> NoReturn:
    """Transpiles now and after each change, whatever fails, until Ctrl-C."""
    folder = source if os.path.isdir(source) else os.path.dirname(source) or os.curdir
    previous = handled = None
    for snapshot in _snapshots(Path(source)):
        # Waiting for two equal snapshots lets a save, or a folder's move, finish.
        if snapshot == previous != handled:
            if not os.path.isdir(folder):
                break
            handled = snapshot
            try:
                transpile()
            except UsageError:
                raise
            except Exception as error:
                report_error(error)
            say(f"watching {source}; Ctrl-C stops")
        previous = snapshot
    raise Failure(f"{folder} is gone")


def _snapshots(source: Path) -> Iterator[_Snapshot]:
    while True:
        start = time.process_time()
        snapshot = dict(_stamps(source))
        work = time.process_time() - start
        yield snapshot
        time.sleep(max(_PAUSE_SECONDS, work * _PAUSE_PER_SECOND_OF_WORK))


def _stamps(source: Path) -> Iterator[tuple[Path, tuple[int, ...]]]:
    files = files_under(source, lambda error: None)
    sources = [path for path in files if path == source or registry.name_for(path.name)]
    for path in *sources, *map(Path, searched_paths):
        stamp: tuple[int, ...] = ()
        with suppress(OSError):
            it = path.stat()
            stamp = it.st_ino, it.st_size, it.st_mtime_ns, it.st_ctime_ns
        yield path, stamp
