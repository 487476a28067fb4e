"""A replaced file keeps all but its contents, and is whole after a failure."""

import errno
import os
from pathlib import Path

import pytest
from command_line import listing, not_on_windows

from intopy import lua
from intopy.host import files

NEW = b"return 2\n"


@pytest.fixture
def save(workspace):
    Path("save.lua").write_bytes(b"return 'the old value'")
    umask = os.umask(0o077)
    yield Path("save.lua")
    os.umask(umask)


def refuse(*_):
    raise PermissionError(errno.EPERM, "Operation not permitted")


@pytest.mark.parametrize("mode", [0o664, 0o777, 0o444, 0o2775], ids=oct)
@not_on_windows("has no modes or owners of this kind")
def test_the_mode_stays_whatever_the_umask(save, mode):
    save.chmod(mode)
    with save.open("rb") as reader:
        lua.dump(2, save)
        assert reader.read() == b"return 'the old value'"
    assert (save.read_bytes(), save.stat().st_mode & 0o7777) == (NEW, mode)


@not_on_windows("has no modes or owners of this kind")
def test_a_new_file_obeys_the_umask(save):
    lua.dump(2, "new.lua")
    assert os.stat("new.lua").st_mode & 0o777 == 0o600


@pytest.mark.parametrize("may_give_away", [True, False])
@not_on_windows("has no modes or owners of this kind")
def test_the_owner_and_group_stay(save, may_give_away, monkeypatch):
    is_root = os.geteuid() == 0
    owner = (12, 34) if is_root else (os.geteuid(), max(os.getgroups()))
    os.chown(save, *owner)
    if not may_give_away:
        monkeypatch.setattr(os, "fchown", refuse)
    lua.dump(2, save)
    assert (save.stat().st_uid, save.stat().st_gid) == owner
    assert save.read_bytes() == NEW
    assert listing(".") == ["save.lua"]


@not_on_windows("needs a privilege for symbolic links")
def test_both_kinds_of_link_stay(save):
    os.link(save, "hard.lua")
    os.symlink(save, "soft.lua")
    lua.dump(2, "soft.lua")
    assert Path("soft.lua").is_symlink()
    assert {name: Path(name).read_bytes() for name in listing(".")} == dict.fromkeys(
        ["hard.lua", "save.lua", "soft.lua"], NEW
    )


@pytest.mark.parametrize("failure", [OSError(errno.EIO, "failed"), KeyboardInterrupt()])
@pytest.mark.parametrize("failing_call", [0, 1], ids=["temporary file", "in place"])
def test_a_failure_leaves_a_linked_file_whole(save, failure, failing_call, monkeypatch):
    calls = iter(range(3))

    def fsync(_):
        if next(calls) == failing_call:
            raise failure

    os.link(save, "hard.lua")
    monkeypatch.setattr(os, "fsync", fsync)
    with pytest.raises(type(failure)):
        files.replace_file("save.lua", NEW)
    assert save.read_bytes() == b"return 'the old value'"
    assert listing(".") == ["hard.lua", "save.lua"]


def test_a_file_that_is_open_elsewhere_is_replaced(save):
    with save.open("rb"):
        lua.dump(2, save)
    assert (save.read_bytes(), listing(".")) == (NEW, ["save.lua"])
