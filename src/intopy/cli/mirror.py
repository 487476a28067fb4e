"""`intopy transpile` for a folder."""

from argparse import Namespace
from pathlib import Path

from intopy.cli.common import counted, read, report_error, say, with_traceback_note
from intopy.cli.progress import progress
from intopy.host import outputs, transpiling
from intopy.host.errors import Failure, cannot
from intopy.host.parallel import in_parallel
from intopy.host.sources import files_under, generated_name, is_adopted, is_generated
from intopy.host.transpiling import Job
from intopy.languages import registry


class Mirror:
    """One bad file doesn't stop the others. Errors are reported last, by path."""

    def __init__(self, options: Namespace) -> None:
        self.options = options
        self.source = Path(options.source)
        self.output = Path(options.output)
        self.failures: list[tuple[str, Exception]] = []
        self.sources_by_target: dict[Path, Path] = {}
        self.written = self.unchanged = self.adopted = 0

    def run(self) -> int:
        try:
            self._translate(self._write_cached())
            if self.options.check:
                self._find_orphans()
        finally:
            for _, failure in sorted(self.failures, key=lambda pair: pair[0]):
                report_error(failure)
        counts = {
            "written": self.written,
            "up to date": self.unchanged,
            "adopted": self.adopted,
            "failed": len(self.failures),
        }
        total = sum(counts.values())
        if not total:
            raise Failure(f"found no source files in {self.source}")
        summary = ", ".join(
            f"{count} {word}" for word, count in counts.items() if count
        )
        say(f"{counted(total, 'file')}: {summary}")
        return 1 if self.failures else 0

    def _write_cached(self) -> list[Job]:
        """Writes the translations that the cache holds, and returns the other jobs."""
        jobs = []
        for path in files_under(self.source, self._note_unreadable):
            language = registry.name_for(path.name)
            if language is None or self.options.lang not in (None, language):
                continue
            try:
                target = self._target(path)
                other = self.sources_by_target.setdefault(target, path)
                if other != path:
                    raise Failure(f"{other} and {path} would both become {target}")
                if is_adopted(target):
                    self.adopted += 1
                    continue
                data = read(str(path))
            except Failure as failure:
                self.failures.append((str(path), failure))
                continue
            optimise = bool(self.options.optimise)
            language = registry.with_lua(language, self.options.lua)
            job = Job(str(path), data, language, "library", optimise)
            if text := transpiling.cached(job):
                self._write(job, text)
            else:
                jobs.append(job)
        return jobs

    def _translate(self, jobs: list[Job]) -> None:
        # A long file that started last would keep the other cores waiting.
        jobs.sort(key=lambda job: len(job.data), reverse=True)
        with (
            progress(len(jobs)) as advance,
            in_parallel(_translate_job, jobs, self.options.jobs) as results,
        ):
            for job, (result, paths) in results:
                transpiling.searched_paths.update(paths)
                if isinstance(result, Exception):
                    self.failures.append((job.path, result))
                else:
                    self._write(job, result)
                advance(job.path)

    def _write(self, job: Job, text: bytes) -> None:
        source = Path(job.path)
        target = self._target(source)
        check, force = self.options.check, self.options.force
        try:
            if outputs.write_translation(
                target, text, source, check=check, force=force
            ):
                self.written += 1
            else:
                self.unchanged += 1
        except Failure as failure:
            self.failures.append((job.path, failure))

    def _find_orphans(self) -> None:
        for path in files_under(self.output, self._note_unreadable):
            if path not in self.sources_by_target and is_generated(path):
                advice = "delete it"
                if outputs.is_edited(outputs.existing(path) or b""):
                    advice = f"it is edited: {outputs.HOW_TO_ADOPT}"
                failure = Failure(f"{path} has no source in {self.source}; {advice}")
                self.failures.append((str(path), failure))

    def _target(self, path: Path) -> Path:
        return self.output / path.parent.relative_to(self.source) / generated_name(path)

    def _note_unreadable(self, error: OSError) -> None:
        self.failures.append(
            (str(error.filename), cannot("read", error.filename, error))
        )


def _translate_job(job: Job) -> tuple[bytes | Exception, set[str]]:
    """May run in another process, so it also returns the paths that it searched."""
    try:
        return transpiling.translate(job), transpiling.searched_paths
    except Exception as error:
        return with_traceback_note(error, job.path), transpiling.searched_paths
