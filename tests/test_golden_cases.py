"""Each case in `golden`, as `intopy golden` checks it, and as generated Python."""

import shutil

import pytest
from command_line import ROOT, copy_folder

from intopy.host import golden, transpiling
from intopy.pytest_golden import check_case

FOLDER = ROOT / "golden"
CASES, ORPHANS = golden.collect(FOLDER)
RUNNABLE = [case for case in CASES if case.record("out").exists()]
TIME_LIMIT = 240


def name_of(case):
    return case.source.relative_to(FOLDER).as_posix()


def translation_of(case, optimise):
    job = transpiling.Job(
        str(case.source), case.source.read_bytes(), case.language, "script", optimise
    )
    return transpiling.cached(job) or transpiling.translate(job)


def test_every_record_has_a_source():
    assert CASES
    assert ORPHANS == []


@pytest.mark.parametrize("case", CASES, ids=name_of)
def test_case_matches_its_records(case):
    check_case(case, TIME_LIMIT)
    if case.record("py").exists():
        # Users' records may differ in layout. Ours are made with one release of black.
        assert case.record("py").read_bytes() == translation_of(case, False)


@pytest.mark.parametrize("optimise", [False, True], ids=["plain", "optimised"])
@pytest.mark.parametrize("case", RUNNABLE, ids=name_of)
def test_generated_file_prints_the_same(case, optimise, tmp_path):
    folder = tmp_path / "case"
    copy_folder(case.source.parent, folder, ignore=shutil.ignore_patterns("*.py"))
    program = folder / case.record("py").name
    program.write_bytes(translation_of(case, optimise))

    ended = golden.execute([program.name], folder, TIME_LIMIT)

    failure = case.record("err")
    expected = failure.read_bytes() if failure.exists() else b""
    assert golden.failure_record(ended) == expected
    assert ended.stdout == case.record("out").read_bytes()
