import gc
import signal

import pytest

from intopy.runtime.lua.core.state import DEFAULT_STATE
from intopy.runtime.lua.core.switching import enter_state

# A shell's background job ignores Ctrl-C, and so would each program that a test starts.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="session", autouse=True)
def clean_environment(tmp_path_factory):
    """No test reads the user's settings, or writes to the user's cache."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("INTOPY_CACHE", str(tmp_path_factory.mktemp("cache")))
        for name in ("LUA_PATH", "LUA_PATH_5_4", "LUA_INIT", "LUA_INIT_5_4"):
            patch.delenv(name, raising=False)
        # The first would have each subprocess compile all of intopy again.
        for name in ("PYTHONDONTWRITEBYTECODE", "PYTHONUNBUFFERED", "NO_COLOR"):
            patch.delenv(name, raising=False)
        yield


@pytest.fixture(scope="module")
def small_heap():
    """A search of Python's objects need not look at what the other tests have left."""
    gc.collect()
    gc.freeze()
    yield
    gc.unfreeze()


@pytest.fixture
def workspace(tmp_path, monkeypatch):
    """An empty current folder."""
    folder = tmp_path / "workspace"
    folder.mkdir()
    monkeypatch.chdir(folder)
    return folder


@pytest.fixture
def cache_folder(tmp_path, monkeypatch):
    """A cache of the test's own, which doesn't exist yet."""
    folder = tmp_path / "cache"
    monkeypatch.setenv("INTOPY_CACHE", str(folder))
    return folder


@pytest.fixture(autouse=True)
def default_lua_state():
    """A runtime in steady use stays current, and would own a later test's tables."""
    yield
    enter_state(DEFAULT_STATE)
