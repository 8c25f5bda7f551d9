import os
import shlex
import subprocess
import sys

import pytest

import wordvane as wv

has_device = os.name == "posix" and os.path.exists("/dev/full")
pytestmark = pytest.mark.skipif(not has_device, reason="needs /dev/full and a POSIX shell")


@pytest.fixture
def shell(tmp_path):
    wv.save(wv.Vectors(["a", "b"], [[1, 0], [1, 1]]), tmp_path / "v.safetensors")

    def run(line):
        line = f"{shlex.quote(sys.executable)} -m wordvane {line}"
        return subprocess.run(line, shell=True, cwd=tmp_path, capture_output=True, text=True)

    return run


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("neighbors v.safetensors a >/dev/full", "the disk is full"),
        ("neighbors v.safetensors a --json >&-", "bad file descriptor"),
        ("info --help >/dev/full", "the disk is full"),
    ],
)
def test_a_failed_standard_output_is_one_plain_error(shell, line, cause):
    ended = shell(line)
    assert ended.stderr.startswith(f"Error: Cannot write to standard output: {cause}")
    assert (ended.returncode, ended.stderr.count("\n")) == (1, 1)


def test_a_reader_that_leaves_early_is_no_news(shell):
    assert shell("neighbors v.safetensors a | true").stderr == ""


@pytest.mark.parametrize("streams", ["2>/dev/full", "<&- >&- 2>&-"])
def test_work_goes_on_without_standard_error(shell, tmp_path, streams):
    assert shell(f"convert v.safetensors out.vec {streams}").returncode == 0
    assert wv.load(tmp_path / "out.vec").words == ("a", "b")
