import json
import mmap
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import safetensors.numpy

import wordvane as wv
from wordvane.io import safetensors_io
from wordvane.vectors.core import data_of, with_fields

VERSION_1 = Path(__file__).with_name("version-1.safetensors")


def test_a_file_of_version_1_still_opens():
    """Never write this file again: users have ones like it."""
    vectors = wv.load(VERSION_1)
    assert vectors.words == ("otter", "new_york", "żuraw")
    assert vectors.matrix.tolist() == [[3, 4], [0, 2], [-1, 0.5]]
    assert vectors.counts.tolist() == [30, 20, 7]
    assert vectors.context.tolist() == [[1, 2], [3, 4], [5, 6]]
    assert vectors.metadata["loss"] == [0.75, 0.5]
    assert vectors.similarity("Otter", "New York") == pytest.approx(0.8)
    assert vectors["ox"].tolist() == pytest.approx([2 / 3, 1])


def test_saving_again_keeps_everything(tmp_path):
    wv.save(wv.load(VERSION_1), tmp_path / "again.safetensors")
    assert (tmp_path / "again.safetensors").read_bytes() == VERSION_1.read_bytes()


def test_the_safetensors_package_reads_it(toy, tmp_path):
    strided = with_fields(toy, matrix=toy.matrix[:, ::2])
    wv.save(strided, tmp_path / "v.safetensors")
    stored = safetensors.numpy.load_file(tmp_path / "v.safetensors")
    np.testing.assert_array_equal(stored["matrix"], toy.matrix[:, ::2])
    assert json.loads(stored["words"].tobytes()) == list(toy.words)


def test_a_mapped_file_can_be_saved_over(toy, tmp_path, monkeypatch, assert_same):
    if sys.platform == "win32":
        pytest.skip("Windows locks a mapped file")
    monkeypatch.setattr(safetensors_io, "_SMALLEST_MAPPED", 0)
    path = tmp_path / "v.safetensors"
    wv.save(toy, path)
    mapped = wv.load(path)
    owner = data_of(mapped).matrix
    while isinstance(owner, np.ndarray):
        owner = owner.base
    assert isinstance(owner.obj, mmap.mmap)
    wv.save(mapped.subset(["otter"]), path)
    assert_same(mapped, toy)
    assert wv.load(path).words == ("otter",)


def test_a_newer_version_asks_for_an_upgrade(file_of):
    with pytest.raises(wv.WordvaneError, match=r"version 2.*Upgrade"):
        wv.load(file_of(VERSION_1.read_bytes().replace(b'format\\": 1', b'format\\": 2')))


def test_cut_and_foreign_files_are_named(file_of):
    with pytest.raises(wv.WordvaneError, match="truncated"):
        wv.load(file_of(VERSION_1.read_bytes()[:-1]))
    with pytest.raises(wv.WordvaneError, match="name the folder"):
        wv.load(file_of(safetensors.numpy.save({"embeddings": np.eye(2)})))


def test_loading_and_querying_import_nothing_heavy():
    script = (
        "import sys, wordvane; wordvane.load(sys.argv[1]).neighbors('otter');"
        "print({'numba', 'pyarrow', 'scipy', 'sklearn', 'matplotlib'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script, VERSION_1]).strip() == b"set()"
