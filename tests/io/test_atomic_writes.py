import errno
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from types import SimpleNamespace

import pytest

import wordvane as wv
from wordvane.io.files import atomic_path, check_writable, write_text

KILLED = """
import os, sys
from wordvane.io.files import atomic_path
with atomic_path(sys.argv[1]) as part:
    part.write_text("half")
    os._exit(1)
"""


def test_the_next_write_clears_what_a_killed_one_left(tmp_path):
    subprocess.run([sys.executable, "-c", KILLED, tmp_path / "out.txt"])
    assert len(list(tmp_path.glob(".*.part"))) == 1
    write_text(tmp_path / "out.txt", "whole")
    assert os.listdir(tmp_path) == ["out.txt"]


def test_only_old_parts_of_other_names_are_cleared(tmp_path):
    for name in (".old.0123abcd.part", ".new.0123abcd.part", ".download.part"):
        (tmp_path / name).touch()
        if "new" not in name:
            os.utime(tmp_path / name, (0, 0))
    write_text(tmp_path / "out.txt", "")
    assert sorted(os.listdir(tmp_path)) == [".download.part", ".new.0123abcd.part", "out.txt"]


def test_a_lock_that_outlived_its_part_is_cleared(tmp_path):
    for name in ("out.txt", "old", "new"):
        (tmp_path / f".{name}.0123abcd.part.lock").touch()
    os.utime(tmp_path / ".old.0123abcd.part.lock", (0, 0))
    write_text(tmp_path / "out.txt", "")
    assert sorted(os.listdir(tmp_path)) == [".new.0123abcd.part.lock", "out.txt"]


def test_writers_of_one_name_never_disturb_each_other(tmp_path):
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda _: check_writable(tmp_path / "out.txt"), range(200)))
    assert not [name for name in os.listdir(tmp_path) if name.endswith(".part")]


def test_a_write_in_progress_is_left_alone(tmp_path):
    with atomic_path(tmp_path / "out.txt") as part:
        part.write_text("slow")
        write_text(tmp_path / "out.txt", "quick")
    assert (tmp_path / "out.txt").read_text("utf-8") == "slow"


def test_a_file_that_windows_holds_open_is_named_as_the_cause(tmp_path, monkeypatch):
    def refuse(*_):
        raise PermissionError(13, "Access is denied")

    write_text(tmp_path / "out.txt", "kept")
    monkeypatch.setattr("wordvane.io.files.sys", SimpleNamespace(platform="win32"))
    monkeypatch.setattr(Path, "replace", refuse)
    with pytest.raises(wv.WordvaneError, match="it is in use"):
        write_text(tmp_path / "out.txt", "new")
    assert [path.read_text("utf-8") for path in tmp_path.iterdir()] == ["kept"]


def test_a_drive_without_locks_is_written_to(tmp_path, monkeypatch):
    def refuse(*_):
        raise OSError(errno.ENOSYS, "Function not implemented")

    monkeypatch.setattr(pytest.importorskip("fcntl"), "flock", refuse)
    write_text(tmp_path / "out.txt", "whole")
    assert os.listdir(tmp_path) == ["out.txt"]
