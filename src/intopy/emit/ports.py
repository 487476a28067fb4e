"""What `intopy port` asks a language for, and what it gives back."""

from __future__ import annotations

from collections.abc import Mapping, Sequence, Set
from dataclasses import dataclass, field
from pathlib import Path
from traceback import format_exception_only
from typing import Literal, NamedTuple, Protocol, TypeAlias

# "line" is for the arithmetic there, where Python raises and Lua gives NaN or infinity.
# With no offset, it is for all of a file's.
# "text" and "integers" are the two silent departures. "positions" gives an exact module
# its position map. Only the driver deals with that one.
CauseKind: TypeAlias = Literal[
    "line",
    "table",
    "function",
    "class",
    "files",
    "globals",
    "text",
    "integers",
    "module",
    "positions",
]


@dataclass(frozen=True, slots=True, order=True)
class Cause:
    """Something that has a plain Python form, and can be demoted to its exact one.

    Its identity is its file, kind and offset, which hold from one round to the next. A
    cause that concerns the whole project has no file.
    """

    file: str
    kind: CauseKind
    offset: int = 0
    # The lines that it spans. A cause with none concerns its whole file.
    line: int = field(default=0, compare=False)
    last_line: int = field(default=0, compare=False)
    name: str = field(default="", compare=False)

    def __str__(self) -> str:
        return f"{self.kind} {self.name}".rstrip()


class Unportable(Exception):
    """Asks for a cause to be demoted, and for the translation to start again."""

    def __init__(self, cause: Cause, reason: str, mend: str = "") -> None:
        super().__init__(cause, reason, mend)
        self.cause, self.reason, self.mend = cause, reason, mend
        # More from the same translation, which would otherwise each cost a round.
        self.others: list[Unportable] = []


def describe_bug(error: Exception) -> tuple[str, str]:
    """The reason and the mend, for what is demoted because the translation failed."""
    title = format_exception_only(error)[0].splitlines()[0][:200]
    return f"intopy failed to translate it ({title})", "report it as a bug"


@dataclass(frozen=True, slots=True)
class Finding:
    """Something that stayed dynamic."""

    file: str
    line: int
    # Such as "table 'queue' is used both as a list and as a map".
    reason: str
    # Such as "annotate it with ---@type", or nothing if nothing would help.
    mend: str = ""
    # How many expressions stay dynamic because of it.
    weight: int = 1


class Share(NamedTuple):
    part: int = 0
    whole: int = 0


@dataclass(frozen=True, slots=True)
class Figures:
    # Those with a real type.
    parameters: Share
    # Lines of code that a run reached, if there were runs.
    coverage: Share | None
    # Places where an integer grows instead of wrapping.
    unwrapped_integers: int
    # Places where a length or a position counts characters instead of bytes.
    character_counts: int


class Run(NamedTuple):
    """A script, by its path from the project's folder, and its arguments."""

    script: str
    arguments: tuple[str, ...] = ()


class Draft(Protocol):
    """One translation of the whole project."""

    @property
    def files(self) -> Mapping[str, str]:
        """The text of each Python file, by its path in the package."""

    @property
    def exact(self) -> Set[str]:
        """The sources that were translated exactly."""

    @property
    def causes(self) -> Sequence[Cause]:
        """All that could still be demoted."""

    @property
    def findings(self) -> Sequence[Finding]: ...

    @property
    def figures(self) -> Figures: ...

    def blame(self, path: str, line: int) -> Sequence[Cause]:
        """What may be at fault for a line of Python, smallest first."""

    def arithmetic_at(self, path: str, line: int) -> Cause | None:
        """That of a line of Python, unless it is already exact."""


class Porter(Protocol):
    """One project on its way to Python. Paths are relative, with `/` between parts."""

    def module_of(self, file: str) -> str:
        """The dotted name of a source's module within the package."""

    def path_of(self, file: str) -> str:
        """The path of a source's module within the package."""

    def exact_command(self, run: Run, log: Path, is_skewed: bool) -> list[str]:
        """Python's arguments for an exact run, from the project's folder.

        It lists in `log` the files that the script opens. A skewed run gets other
        readings from clocks and the like, to show which output depends on them.
        """

    def exact_environment(self) -> Mapping[str, str]:
        """The environment variables that such a run needs."""

    def record(self, run: Run) -> None:
        """Runs a script exactly, and learns from it for later translations."""

    def translate(self, demoted: frozenset[Cause]) -> Draft:
        """Raises `Unportable`."""
