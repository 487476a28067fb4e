"""`intopy transpile` for a folder."""

from argparse import Namespace
from pathlib import Path

from intopy.cli.common import complain, counted, portable, read, say
from intopy.cli.progress import progress
from intopy.host import outputs, transpiling
from intopy.host.faults import Failure, cannot
from intopy.host.parallel import in_parallel
from intopy.host.sources import files_under, generated_name, is_adopted, is_generated
from intopy.host.transpiling import Job
from intopy.languages import registry


class Mirror:
    """One faulty file doesn't stop the others; faults are told last, in order."""

    def __init__(self, options: Namespace) -> None:
        self.options = options
        self.source = Path(options.source)
        self.output = Path(options.output)
        self.faults: list[tuple[str, Exception]] = []
        self.sources_by_target: dict[Path, Path] = {}
        self.written = self.unchanged = self.adopted = 0

    def run(self) -> int:
        try:
            self._translate(self._settle_known())
            if self.options.check:
                self._find_orphans()
        finally:
            for _, fault in sorted(self.faults, key=lambda pair: pair[0]):
                complain(fault)
        counts = {
            "written": self.written,
            "up to date": self.unchanged,
            "adopted": self.adopted,
            "failed": len(self.faults),
        }
        total = sum(counts.values())
        if not total:
            raise Failure(f"found no source files in {self.source}")
        summary = ", ".join(
            f"{count} {word}" for word, count in counts.items() if count
        )
        say(f"{counted(total, 'file')}: {summary}")
        return 1 if self.faults else 0

    def _settle_known(self) -> list[Job]:
        """Delivers what the cache holds, and gives the rest."""
        jobs = []
        for path in files_under(self.source, self._note_unreadable):
            language = registry.name_for(path.name)
            if language is None or self.options.lang not in (None, language):
                continue
            try:
                target = self._target(path)
                rival = self.sources_by_target.setdefault(target, path)
                if rival != path:
                    raise Failure(f"{rival} and {path} would both become {target}")
                if is_adopted(target):
                    self.adopted += 1
                    continue
                data = read(str(path))
            except Failure as failure:
                self.faults.append((str(path), failure))
                continue
            optimise = bool(self.options.optimise)
            job = Job(str(path), data, language, "library", optimise)
            if text := transpiling.recall(job):
                self._deliver(job, text)
            else:
                jobs.append(job)
        return jobs

    def _translate(self, jobs: list[Job]) -> None:
        # A long file that started last would keep the other cores waiting.
        jobs.sort(key=lambda job: len(job.data), reverse=True)
        with (
            progress(len(jobs)) as advance,
            in_parallel(_attempt, jobs, self.options.jobs) as results,
        ):
            for job, (result, paths) in results:
                transpiling.paths_sought.update(paths)
                if isinstance(result, Exception):
                    self.faults.append((job.path, result))
                else:
                    self._deliver(job, result)
                advance(job.path)

    def _deliver(self, job: Job, text: bytes) -> None:
        source = Path(job.path)
        target = self._target(source)
        check, force = self.options.check, self.options.force
        try:
            if outputs.deliver(target, text, source, check=check, force=force):
                self.written += 1
            else:
                self.unchanged += 1
        except Failure as failure:
            self.faults.append((job.path, failure))

    def _find_orphans(self) -> None:
        for path in files_under(self.output, self._note_unreadable):
            if path not in self.sources_by_target and is_generated(path):
                advice = "delete it"
                if outputs.is_edited(outputs.existing(path) or b""):
                    advice = f"it is edited: {outputs.HOW_TO_ADOPT}"
                failure = Failure(f"{path} has no source in {self.source}; {advice}")
                self.faults.append((str(path), failure))

    def _target(self, path: Path) -> Path:
        return self.output / path.parent.relative_to(self.source) / generated_name(path)

    def _note_unreadable(self, error: OSError) -> None:
        self.faults.append((str(error.filename), cannot("read", error.filename, error)))


def _attempt(job: Job) -> tuple[bytes | Exception, set[str]]:
    """It may run in another process, so it also gives the paths that were sought."""
    try:
        return transpiling.translate(job), transpiling.paths_sought
    except Exception as error:
        return portable(error, job.path), transpiling.paths_sought
