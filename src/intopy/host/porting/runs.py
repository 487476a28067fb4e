"""Running a script, exactly or on a port, and comparing the two."""

from __future__ import annotations

import json
import os
import re
import shlex
import subprocess
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Final, NamedTuple

from intopy.host import golden
from intopy.host.errors import Failure
from intopy.host.porting import patterns

if TYPE_CHECKING:
    from intopy.emit.ports import Porter, Run

# One side reports an uncaught error in Lua's words, and the other in Python's.
_UNCAUGHT: Final = re.compile(r"^intopy: ", re.MULTILINE)
_MOST_QUOTED: Final = 60
_MOST_SAMPLES: Final = 8
# In seconds: a run that costs little to repeat.
_BRIEF: Final = 2.0


class Ended(NamedTuple):
    """The streams have one code point for each byte. A stopped run has no status."""

    output: str
    errors: str
    status: int | None


class Difference(NamedTuple):
    # One line.
    summary: str
    details: str
    # How far the run got before it differed.
    progress: int
    # The line of its output where it did, if any.
    line: str = ""


@dataclass(frozen=True)
class Expectation:
    """The streams are patterns."""

    output: str
    errors: str
    statuses: frozenset[int]

    def difference(self, ended: Ended) -> Difference | None:
        at = patterns.first_difference(self.output, ended.output)
        progress = len(self.output) + len(ended.output) if at is None else at
        line = ""
        if at is not None:
            number = ended.output.count("\n", 0, at)
            line = as_characters(ended.output.split("\n", number + 1)[number])
            summary = f"line {number + 1} of its output is {line[:_MOST_QUOTED]!r}"
        elif ended.status not in self.statuses:
            summary = f"its exit status is {ended.status}, not {min(self.statuses)}"
        elif not patterns.matches(self.errors, ended.errors):
            summary, progress = "its standard error differs", progress + 1
        else:
            return None
        details = [
            _diff("standard output", self.output, ended.output),
            _diff("standard error", self.errors, ended.errors),
        ]
        if ended.status is None:
            summary = "it did not end in time"
        return Difference(summary, "\n".join(filter(None, details)), progress, line)


def _diff(title: str, pattern: str, text: str) -> str:
    if patterns.matches(pattern, text):
        return ""
    actual = patterns.with_matches_kept(pattern, text).encode("latin-1")
    mismatch = golden.Mismatch(Path(title), pattern.encode("latin-1"), actual)
    return mismatch.describe().partition("\n")[2]


def execute(
    arguments: list[str], folder: Path, time_limit: float, variables: Mapping[str, str]
) -> Ended:
    try:
        ended = golden.execute(arguments, folder, time_limit, variables=variables)
    except subprocess.TimeoutExpired as stopped:
        return Ended((stopped.stdout or b"").decode("latin-1"), "", None)
    streams = ended.stdout.decode("latin-1"), ended.stderr.decode("latin-1")
    return Ended(*streams, ended.returncode)


def run_module(
    root: Path, module: str, arguments: Sequence[str], folder: Path, time_limit: float
) -> Ended:
    """Runs a module of a package that lies in `root`."""
    path = filter(None, [str(root), os.environ.get("PYTHONPATH")])
    variables = {"PYTHONPATH": os.pathsep.join(path), "PYTHON_COLORS": "0"}
    return execute(["-m", module, *arguments], folder, time_limit, variables)


def as_characters(stream: str) -> str:
    return stream.encode("latin-1").decode(errors="replace")


def command_of(run: Run) -> str:
    return shlex.join([run.script, *run.arguments])


@dataclass(eq=False)
class Baseline:
    """What a script does when it runs exactly."""

    run: Run
    porter: Porter
    folder: Path
    log: Path
    time_limit: float
    samples: list[Ended] = field(default_factory=list)
    seconds: float = 0.0
    # Each path that it opened, with what it first did: "read", "write" or "load". A
    # shell command is "command", with no path.
    uses: dict[str, str] = field(default_factory=dict)
    # The files that it leaves behind, but for those that differ between runs.
    written: dict[str, bytes] = field(default_factory=dict)

    def __post_init__(self) -> None:
        first = self._sample(is_skewed=False)
        if first.status is None:
            raise Failure(
                f"{command_of(self.run)} still ran after {self.time_limit:g} s;"
                " give it a smaller input, or raise --timeout"
            )
        second = self._sample(is_skewed=True)
        if second.status != first.status:
            # The script checks its own speed.
            second = self._sample(is_skewed=False)
        self.samples += [first, second]
        self._learn()
        # Random numbers may agree by chance in some places, if not in all.
        if self.seconds < _BRIEF and patterns.has_varying_values(
            self.expectation.output
        ):
            self.reconsider()

    def reconsider(self) -> bool:
        """Runs it again until that shows nothing new. True if anything did."""
        before = self.expectation
        while len(self.samples) < _MOST_SAMPLES:
            latest = self.expectation
            self.samples.append(self._sample(is_skewed=False))
            self._learn()
            if self.expectation == latest:
                break
        return self.expectation != before

    def difference(self, ended: Ended) -> Difference | None:
        if difference := self.expectation.difference(ended):
            return difference
        for path, expected in self.written.items():
            if (actual := self._content(path)) != expected:
                details = golden.Mismatch(
                    Path(path), expected, actual or b""
                ).describe()
                progress = len(self.expectation.output) + len(ended.output) + 2
                return Difference(f"it writes another {path}", details, progress)
        return None

    def _sample(self, is_skewed: bool) -> Ended:
        command = self.porter.exact_command(self.run, self.log, is_skewed)
        variables, started = self.porter.exact_environment(), time.monotonic()
        limit = min(self.time_limit, self.patience) if self.seconds else self.time_limit
        ended = execute(command, self.folder, limit, variables)
        is_first = not self.seconds
        self.seconds = self.seconds or time.monotonic() - started
        with suppress(OSError):
            for action, path in map(json.loads, self.log.read_bytes().splitlines()):
                self.uses.setdefault(path, action)
                if is_first and action == "write" and (data := self._content(path)):
                    self.written[path] = data
        for path in [
            it for it, data in self.written.items() if self._content(it) != data
        ]:
            del self.written[path]
        return ended

    @property
    def patience(self) -> float:
        """The seconds after which another run counts as an endless loop."""
        return 15 + 8 * self.seconds

    def _content(self, path: str) -> bytes | None:
        with suppress(OSError):
            if (self.folder / path).is_file():
                return (self.folder / path).read_bytes()
        return None

    def _learn(self) -> None:
        ended = [it for it in self.samples if it.status is not None]
        failures = [it.status and _UNCAUGHT.search(it.errors) for it in ended]
        errors = patterns.pattern_of(
            [
                it.errors[: found.start()] if found else it.errors
                for it, found in zip(ended, failures, strict=True)
            ]
        )
        self.expectation = Expectation(
            patterns.pattern_of([it.output for it in ended]),
            errors + patterns.LINES * (any(failures) and errors != patterns.LINES),
            frozenset(it.status for it in ended if it.status is not None),
        )
