"""Each script must print what it printed before it was ported."""

import pytest
from intopy.pytest_port import check_run


def test_main_1000(request: pytest.FixtureRequest) -> None:
    check_run(request, "main", "1000", record="golden/main_1000")
