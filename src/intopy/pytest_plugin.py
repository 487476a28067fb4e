"""Turns golden tests on for the runs of pytest that want them.

Every run imports this, so it uses only what all releases of pytest have, and takes no
name that a project may have a use for.
"""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import suppress
from glob import glob
from itertools import pairwise
from pathlib import Path
from typing import Final

import pytest

from intopy.host.errors import Failure
from intopy.host.project_file import may_set
from intopy.host.settings import find_settings

# These are ours only if neither the project nor another plugin defines them.
_ALIASES: Final = {
    "--golden-folder": "--intopy-folder",
    "--update-golden": "--intopy-update",
}
_OLDEST_PYTEST: Final = 7


def pytest_addoption(parser: pytest.Parser) -> None:
    add = parser.getgroup("intopy").addoption
    add(
        "--intopy-folder",
        metavar="DIR",
        help="or --golden-folder: test the sources here against their records"
        " (default: golden, in [tool.intopy])",
    )
    add(
        "--intopy-update",
        action="store_true",
        help="or --update-golden: rewrite the records that differ",
    )
    add(
        "--intopy-force",
        action="store_true",
        help="let the update overwrite edited and foreign files",
    )


@pytest.hookimpl(hookwrapper=True)
def pytest_load_initial_conftests(
    early_config: pytest.Config, parser: pytest.Parser, args: list[str]
) -> Iterator[None]:
    """Translates each alias that the project's own conftests have not defined."""
    paths = early_config.known_args_namespace.file_or_dir
    if len(paths) == 1 and ("--golden-folder", paths[0]) in pairwise(args):
        # pytest has taken the option's value for the only path to load conftests from.
        paths += _test_paths(early_config) or [os.curdir]
    yield
    if any(word.partition("=")[0] in _ALIASES for word in args):
        # pytest finds and reports the same error next.
        with suppress(pytest.UsageError):
            unknown = parser.parse_known_and_unknown_args(args)[1]
            for index, word in enumerate(args):
                name, equals, value = word.partition("=")
                if name in _ALIASES and word in unknown:
                    args[index] = _ALIASES[name] + equals + value


def pytest_sessionstart(session: pytest.Session) -> None:
    try:
        _start(session.config)
    except Failure as failure:
        raise pytest.UsageError(f"intopy: {failure}") from None


def _start(config: pytest.Config) -> None:
    option = config.option
    is_asked = option.intopy_folder or option.intopy_update
    if not is_asked and not may_set("golden", _root(config)):
        return
    settings = find_settings(_root(config))
    chosen = option.intopy_folder or settings.get("golden")
    if chosen is None:
        if is_asked and not any(map(_holds_a_port, config.args)):
            raise Failure(
                "--update-golden needs --golden-folder, or golden in [tool.intopy]"
            )
        return
    folder = Path(os.path.abspath(chosen))
    paths = [Path(os.path.abspath(it.partition("::")[0])) for it in config.args]
    is_inside = any(map(folder.is_relative_to, paths))
    if not option.file_or_dir and _test_paths(config):
        if not is_inside:
            config.args.append(str(folder))
    elif not (is_asked or is_inside or any(it.is_relative_to(folder) for it in paths)):
        return
    if int(pytest.__version__.partition(".")[0]) < _OLDEST_PYTEST:
        raise Failure(
            f"golden cases need pytest {_OLDEST_PYTEST} or later;"
            " -p no:intopy leaves them out"
        )
    from intopy import pytest_golden

    pytest_golden.find_cases(config, chosen, settings)
    config.pluginmanager.register(pytest_golden)


def _holds_a_port(argument: str) -> bool:
    """A port's checks are ordinary tests, which read the option themselves."""
    from intopy.host.sources import PORT_CHECKS, is_port_checks

    path = Path(argument.partition("::")[0])
    return any(map(is_port_checks, [path, *path.rglob(PORT_CHECKS)]))


def _root(config: pytest.Config) -> str:
    # `rootpath` came with pytest 6.1.
    return str(getattr(config, "rootpath", None) or getattr(config, "rootdir", ""))


def _test_paths(config: pytest.Config) -> list[str]:
    """What `testpaths` names. It counts only in the root folder."""
    patterns = config.getini("testpaths") if os.getcwd() == _root(config) else []
    return [path for pattern in patterns for path in glob(pattern, recursive=True)]
