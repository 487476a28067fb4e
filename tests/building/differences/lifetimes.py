import os
import tempfile
import weakref
from collections.abc import Iterator


class Noisy:
    def __init__(self, log: list[str], name: str) -> None:
        self.log, self.name = log, name

    def __del__(self) -> None:
        self.log.append(self.name)


class Key:
    pass


def case_a_folder_and_a_file_outlive_their_last_use() -> object:
    folder, file = tempfile.TemporaryDirectory(), open(os.devnull)  # noqa: SIM115
    path, descriptor = folder.name, file.fileno()
    return os.path.isdir(path), os.read(descriptor, 1)


def noisily(log: list[str]) -> Iterator[int]:
    noisy: Noisy | None = Noisy(log, "first")
    yield len(log)
    for name in ("second", "third"):
        noisy = Noisy(log, name)
        if name == "third":
            break
    log.append("before del")
    del noisy
    last = Noisy(log, "last")  # noqa: F841
    log.append("before the end")


def case_when_finalizers_run() -> object:
    log: list[str] = []
    return list(noisily(log)), log


def case_a_weak_key_lives_as_long_as_its_variable() -> object:
    table: weakref.WeakKeyDictionary[Key, int] = weakref.WeakKeyDictionary()
    key = Key()
    table[key] = 1
    return len(table)
