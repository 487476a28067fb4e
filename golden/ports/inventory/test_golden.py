"""Each script must print what it printed before it was ported."""

import pytest
from intopy.pytest_port import check_run


def test_inventory(request: pytest.FixtureRequest) -> None:
    check_run(request, "inventory", record="golden/inventory")
