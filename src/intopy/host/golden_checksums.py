"""Telling the `.out` and `.err` files that an update wrote from a user's own.

They hold a program's bytes and no more, so their checksums are stored in
`.intopy/NAME.sums` beside the source. A file for each case lets cases be updated in
parallel, and keeps merges simple. Each line is a kind of record and its checksum.
"""

import re
from pathlib import Path
from typing import Final

from intopy.host import outputs

_FOLDER: Final = ".intopy"
# In place of a checksum: no update has written this record.
NEVER_WRITTEN: Final = "none"


def read_checksums(source: Path) -> dict[str, str]:
    text = (outputs.existing(_checksum_file(source)) or b"").decode("latin-1")
    return dict(re.findall(r"(?m)^(out|err) (\S+)", text))


def write_checksums(source: Path, checksums: dict[str, str]) -> None:
    lines = [f"{kind} {checksum}\n" for kind, checksum in sorted(checksums.items())]
    outputs.write(_checksum_file(source), "".join(lines).encode("latin-1"))


def _checksum_file(source: Path) -> Path:
    return source.parent / _FOLDER / f"{source.stem}.sums"


def keep_copy(record: Path, data: bytes) -> Path:
    """Saves what a record held, under a name that is free."""
    copy, number = record.parent / _FOLDER / f"{record.name}.old", 1
    while outputs.existing(copy) not in (None, data):
        number += 1
        copy = copy.with_suffix(f".old{number}")
    outputs.write(copy, data)
    return copy


def is_same_output(
    recorded: bytes, actual: bytes, written: str, *, is_crlf_checkout: bool
) -> bool:
    """Line ends count where the program changed them, but not where Git did."""
    if recorded == actual:
        return True
    if outputs.with_unix_line_ends(recorded) != outputs.with_unix_line_ends(actual):
        return False
    checksum = outputs.checksum(actual)
    if outputs.is_same_text(checksum, written):
        return checksum == written
    # With no checksum to go by, allow only a CR that the checkout added.
    return is_crlf_checkout and all(
        len(theirs) >= len(ours)
        for theirs, ours in zip(recorded.split(b"\n"), actual.split(b"\n"), strict=True)
    )
