"""Demoting what is at fault, until a port passes mypy and its runs."""

from __future__ import annotations

import re
import traceback
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence, Set
from dataclasses import dataclass, field
from pathlib import Path
from typing import Final, NamedTuple, get_args

from intopy.emit.ports import Cause, CauseKind, Draft, Porter, Unportable, describe_bug
from intopy.host.errors import Failure
from intopy.host.porting.bisecting import WHOLE, Budget, needed_causes
from intopy.host.porting.package import Sources, Stage
from intopy.host.porting.runs import (
    Baseline,
    Difference,
    Ended,
    as_characters,
    command_of,
    run_module,
)
from intopy.host.porting.type_checking import check_syntax, check_types
from intopy.syntax.diagnostics import SourceError

_FRAME: Final = re.compile(r'^  File "(.*)", line (\d+)', re.MULTILINE)
_EXCEPTION: Final = re.compile(r'^  File ".*\n(?: .*\n)*(\S.*)', re.MULTILINE)
_UNCAUGHT: Final = re.compile(r"^intopy: (.*)\nstack traceback:", re.MULTILINE)
_POSITION: Final = re.compile(r"([^\s@'\"<]+\.py)(?::(\d+))?")
_ARITHMETIC: Final = re.compile("ZeroDivisionError|OverflowError|ValueError: math ")
_SEES_POSITIONS: Final = re.compile("word this error differently|can't show the calls")
_MOST_GUESSES: Final = 2
_SHARES: Final = 4
# After so many rounds in which mypy objects to a file, it becomes exact.
_MOST_OBJECTIONS: Final = 6

_ANNOTATE: Final = "declare the types there, with ---@param, ---@return or ---@type"
_NO_POSITIONS: Final = "keep the position and wording of Lua's errors out of the output"


class Demotion(NamedTuple):
    reason: str
    mend: str = ""


_GIVEN_UP: Final = Demotion(
    "too many drafts of the project had faults", "port a part of it at a time"
)


class Unmendable(Failure):
    """A run differs even though every module is exact."""

    def __init__(self, baseline: Baseline, difference: Difference) -> None:
        command = command_of(baseline.run)
        super().__init__(
            f"{command} differs even on an exact port: {difference.summary}"
        )
        self.details = difference.details


class _Crash(Exception):
    """The typed translation has a bug, which an exact module avoids."""


def _exception_in(errors: str) -> str:
    """The first line of the last exception's text, or else the last line of all."""
    found: list[str] = _EXCEPTION.findall(errors)
    return found[-1] if found else errors.rstrip().rpartition("\n")[2]


@dataclass(eq=False)
class Verifier:
    porter: Porter
    sources: Sources
    baselines: Sequence[Baseline]
    stage: Stage
    # Shows what is under way, and what each round found.
    show: Callable[[str], None]
    explain: Callable[[str], None]
    demotions: dict[Cause, Demotion] = field(default_factory=dict)
    # What mypy says of exact modules, which can't be demoted.
    objections: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        lines = sum(data.count(b"\n") + 1 for data in self.sources.files.values())
        self._budget = Budget(lines)
        self._round = 0
        self._objected: Counter[str] = Counter()
        self._reconsidered: set[Baseline] = set()
        self._latest: tuple[frozenset[Cause], Draft, dict[Cause, Demotion]] | None = (
            None
        )

    def verify(self) -> Draft:
        """Raises `Unmendable`."""
        order = list(self.baselines)
        while True:
            self._round += 1
            draft = self._draft()
            if self._objects(draft):
                continue
            failed = next((it for it in order if not self._passes(it, draft)), None)
            if failed is None:
                return draft
            order.sort(key=lambda it: it is not failed)

    def _show(self, step: str, is_trial: bool = False) -> None:
        step = f"seeking the cause: {step}" if is_trial else step
        self.show(f"round {self._round}: {step}" if self._round > 1 else step)

    def _demote(self, causes: Iterable[Cause], demotion: Demotion) -> None:
        for cause in causes:
            if cause not in self.demotions:
                self.demotions[cause] = demotion
                place = f"{cause.file}:{cause.line}" if cause.line else cause.file
                self.explain(
                    f"{place or 'project'}: demoted {cause}: {demotion.reason}"
                )

    def _draft(self) -> Draft:
        while True:
            try:
                draft, asked = self._translate(())
            except _Crash as crash:
                self.explain("".join(traceback.format_exception(crash.__cause__)))
                known = self._latest[1].causes if self._latest else ()
                causes = self._bisect(known, self._translates)
                if causes is None:
                    raise crash.__cause__ or crash from None
                self._demote(causes, Demotion(*crash.args))
            else:
                for cause, demotion in asked.items():
                    self._demote([cause], demotion)
                return draft

    def _translate(
        self, more: Collection[Cause]
    ) -> tuple[Draft, dict[Cause, Demotion]]:
        """Stages a draft. Also gives the demotions that the translation asked for."""
        demoted = frozenset([*self.demotions, *more])
        if self._latest is not None and self._latest[0] == demoted:
            _, draft, asked = self._latest
        else:
            self._show("translating", bool(more))
            asked = {}
            while (attempt := self._attempt(demoted, asked)) is None:
                pass
            draft = attempt
            self._latest = demoted, draft, asked
        self.stage.update({path: text.encode() for path, text in draft.files.items()})
        return draft, asked

    def _attempt(
        self, demoted: frozenset[Cause], asked: dict[Cause, Demotion]
    ) -> Draft | None:
        if not self._budget.allows_typing:
            modules = {Cause(file, "module") for file in self.sources.files}
            asked |= dict.fromkeys(sorted(modules - demoted - asked.keys()), _GIVEN_UP)
        self._budget.trials += 1
        try:
            try:
                draft = self.porter.translate(demoted.union(asked))
            except Unportable as refusal:
                granted = self._granted(refusal, demoted.union(asked))
                if not granted:
                    raise
                asked.update(granted)
                return None
            _ = draft.files
        except (SourceError, Failure, MemoryError):
            raise
        except Exception as error:
            raise _Crash(*describe_bug(error)) from error
        return draft

    def _granted(self, first: Unportable, demoted: Set[Cause]) -> dict[Cause, Demotion]:
        granted = {}
        for refusal in (first, *first.others):
            cause = refusal.cause
            if refusal.__cause__ is not None:
                self.explain("".join(traceback.format_exception(refusal.__cause__)))
            if cause in demoted or not self._budget.allows_search:
                cause = Cause(cause.file, "module")
            if cause not in demoted:
                granted[cause] = Demotion(refusal.reason, refusal.mend)
        return granted

    def _translates(self, more: Collection[Cause]) -> bool:
        try:
            self._translate(more)
        except _Crash:
            return False
        return True

    def _objects(self, draft: Draft) -> bool:
        """Demotes the smallest cause of each of mypy's errors."""
        self._show("checking types")
        self.objections, blamed = [], dict[Cause, Demotion]()
        for path, line, message in [*check_syntax(draft.files)] or check_types(
            self.stage
        ):
            code = "".join(draft.files[path].split("\n")[line - 1 : line]).strip()
            self.explain(f"{path}:{line}: {message}\n    {code}")
            causes = [it for it in draft.blame(path, line) if it.kind != "positions"]
            if not causes:
                self.objections.append(f"{path}:{line}: {message}")
                continue
            rounds = self._objected[causes[-1].file]
            is_spent = rounds >= (_MOST_OBJECTIONS if self._budget.left > 0 else 1)
            blamed.setdefault(causes[-is_spent], Demotion(message, _ANNOTATE))
        self._objected.update({cause.file for cause in blamed})
        for cause, demotion in blamed.items():
            self._demote([cause], demotion)
        return bool(blamed)

    def _run(self, baseline: Baseline, is_trial: bool = False) -> Ended:
        run = baseline.run
        self._show(f"running {command_of(run)} on the port", is_trial)
        module = f"{self.stage.folder.name}.{self.porter.module_of(run.script)}"
        folder, limit = self.sources.folder, baseline.patience
        return run_module(self.stage.root, module, run.arguments, folder, limit)

    def _passes(self, baseline: Baseline, draft: Draft) -> bool:
        """If it doesn't, demotes what mends its first difference."""
        ended = self._run(baseline)
        difference = baseline.difference(ended)
        if difference is None:
            return True
        # A traceback says nothing of a difference that came before it.
        is_cut_short = difference.progress >= len(ended.output)
        suspects = self._suspects(draft, ended) if is_cut_short else []
        named = self._named_by(draft, difference.line)
        if not (suspects or named) and baseline not in self._reconsidered:
            self._reconsidered.add(baseline)
            self._show(f"running {command_of(baseline.run)} again")
            if baseline.reconsider():
                return self._passes(baseline, draft)
        command = command_of(baseline.run)
        self.explain(f"{command}: {difference.summary}\n{difference.details}")
        demotion = Demotion(f"`{command}` differed: {difference.summary}")
        fault = self._fault(ended)
        sees_positions = bool(suspects and _SEES_POSITIONS.search(fault))
        if suspects:
            mend = _NO_POSITIONS if sees_positions else _ANNOTATE
            demotion = Demotion(f"`{command}` raised {fault}", mend)
        elif named:
            demotion = Demotion(f"`{command}` prints a position in Lua", _NO_POSITIONS)

        if is_cut_short and (line := self._failed_arithmetic(draft, ended)):
            self._demote([line], Demotion(demotion.reason))
            return False

        def mends(more: Collection[Cause], may_move: bool = False) -> bool:
            if not self._translates(more):
                return False
            again = self._run(baseline, is_trial=True)
            now = baseline.difference(again)
            if now is None or now.progress > difference.progress:
                return True
            is_moved = self._fault(again) != fault
            return may_move and is_moved and now.progress == difference.progress

        # Only a whole module can have Lua's positions.
        may_be_small = self._budget.left > 0 and not sees_positions
        guesses = suspects[: _MOST_GUESSES if may_be_small else 0]
        guesses = [it for it in guesses if it.kind not in WHOLE]
        guesses += [it for it in named if it.kind == "positions"]
        causes = next(([it] for it in guesses if mends([it], may_move=True)), None)
        small = draft.causes if may_be_small else ()
        causes = causes or self._bisect(small, mends, [*suspects, *named])
        if causes is None:
            raise Unmendable(baseline, difference)
        self._demote(causes, demotion)
        return False

    def _frames(self, ended: Ended) -> Iterator[tuple[str, int]]:
        """The lines of the port in a traceback, innermost first."""
        frames = dict.fromkeys(_FRAME.findall(as_characters(ended.errors)))
        for name, line in reversed(frames):
            if Path(name).is_relative_to(self.stage.folder):
                yield Path(name).relative_to(self.stage.folder).as_posix(), int(line)

    def _failed_arithmetic(self, draft: Draft, ended: Ended) -> Cause | None:
        """A record has no bounds for floats, so only a run shows that one is amiss."""
        frame = next(self._frames(ended), None)
        is_arithmetic = _ARITHMETIC.match(self._fault(ended))
        line = draft.arithmetic_at(*frame) if frame and is_arithmetic else None
        if line is None:
            return None
        # Each line costs a round, and no one file may use up the budget.
        earlier = sum(
            (it.file, it.kind) == (line.file, "line") for it in self.demotions
        )
        cause = (
            line if _SHARES * earlier < self._budget.left else Cause(line.file, "line")
        )
        return None if cause in self.demotions else cause

    def _suspects(self, draft: Draft, ended: Ended) -> list[Cause]:
        """From a traceback: the causes at its lines in the port, innermost first."""
        errors = as_characters(ended.errors)
        found = self._named_by(draft, _exception_in(errors))
        for path, line in self._frames(ended):
            found += draft.blame(path, line)
        if not found and (uncaught := _UNCAUGHT.search(errors)):
            return self._named_by(draft, uncaught[1])
        return [*dict.fromkeys(found)]

    def _named_by(self, draft: Draft, text: str) -> list[Cause]:
        """Code with no map gives its own path and line in an error, not Lua's."""
        for name, line in _POSITION.findall(text):
            for path in draft.files:
                # Lua cuts the start off a long path.
                if str(self.stage.folder / path).endswith(name.removeprefix("...")):
                    return list(draft.blame(path, int(line or 0)))
        return []

    def _fault(self, ended: Ended) -> str:
        """The line that follows Python's traceback, or the one above Lua's."""
        errors = as_characters(ended.errors)
        uncaught = _UNCAUGHT.search(errors)
        message = uncaught[1] if uncaught else _exception_in(errors)
        return re.sub(rf"{_POSITION.pattern}: ", "", message)[:200]

    def _bisect(
        self,
        causes: Sequence[Cause],
        mends: Callable[[Collection[Cause]], bool],
        suspects: Sequence[Cause] = (),
    ) -> list[Cause] | None:
        kinds: Sequence[CauseKind] = get_args(CauseKind)
        whole = (Cause(file, kind) for file in self.sources.files for kind in WHOLE)
        fine = causes if self._budget.left > len(causes).bit_length() else ()
        ranks = {cause: rank for rank, cause in enumerate(suspects)}
        candidates = sorted(
            {*fine, *whole} - self.demotions.keys(),
            key=lambda it: (
                it.kind in WHOLE,
                ranks.get(it, len(ranks)),
                kinds.index(it.kind),
                it,
            ),
        )
        return needed_causes(candidates, mends, self._budget, ranks)
