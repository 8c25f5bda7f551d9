import ctypes
import gc
import json
import os
import pickle
import subprocess
import sys
import zlib
from pathlib import Path

import numpy as np
import pytest
import safetensors.numpy

import wordvane as wv
from wordvane.formats.description import describe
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
    wv.save(wv.load(VERSION_1), path := tmp_path / "again.safetensors")
    old, new = map(safetensors.numpy.load_file, (VERSION_1, path))
    assert new.pop("crc32").tobytes() == zlib.crc32(path.read_bytes()[:-4]).to_bytes(4, "little")
    np.testing.assert_equal(new, old)
    assert wv.load(path).metadata == wv.load(VERSION_1).metadata


@pytest.fixture
def always_mapped(monkeypatch):
    monkeypatch.setattr(safetensors_io, "_SMALLEST_MAPPED", 0)


def test_every_changed_byte_is_refused(toy, bytes_of, file_of):
    whole = bytes_of(toy, "native")
    for at in range(len(whole)):
        with pytest.raises(wv.WordvaneError):
            wv.load(file_of(whole[:at] + bytes([whole[at] ^ 1]) + whole[at + 1 :]))


@pytest.mark.usefixtures("always_mapped")
@pytest.mark.parametrize("version", [1, 2])
def test_a_mapped_file_is_checked_by_all_but_a_lookup(version, bytes_of, file_of, tmp_path):
    whole = VERSION_1.read_bytes() if version == 1 else bytes_of(wv.load(VERSION_1), "native")
    row, other = (np.float32([-1, value]).tobytes() for value in (0.5, 0.75))
    vectors = wv.load(file_of(whole.replace(row, other)))
    assert np.array_equal(vectors["otter"], wv.load(VERSION_1)["otter"])
    for read in (
        lambda: vectors[list(vectors.words)],
        lambda: vectors.matrix,
        lambda: vectors.neighbors("otter"),
        lambda: vectors.similarity("otter", "new_york"),
        lambda: vectors.recommend("otter"),
        lambda: vectors.embed("otter"),
        lambda: vectors.subset(["otter"]),
        lambda: wv.Axis(vectors, "otter", "new_york"),
        lambda: wv.score_documents(vectors, ["otter"], {"a": ["otter"]}),
        lambda: wv.save(vectors, tmp_path / "v.vec"),
        lambda: describe(vectors, "native"),
        lambda: wv.bias.debias(vectors, wv.bias.Concept(defining=[("otter", "new_york")])),
        lambda: wv.shrink(vectors, dtype="int8"),
        lambda: pickle.dumps(vectors),
        vectors.neighbors_batch,
    ):
        with pytest.raises(wv.WordvaneError, match="damaged"):
            read()


@pytest.mark.usefixtures("always_mapped")
@pytest.mark.parametrize(
    "command",
    [
        "neighbors {} w0",
        "similarity {} w0 w1",
        "analogy {} w0 w1 w2",
        "recommend {} w0",
        "axis {} w2 --poles w0 w1",
        "expand {} w0",
        "score {} texts.txt --axis w0:w1",
        "info {}",
    ],
)
def test_every_command_notices_a_zeroed_page(command, cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("texts.txt").write_text("w0 w1 w2\n")
    matrix = np.random.default_rng(0).normal(size=(300, 16))
    wv.save(wv.Vectors([f"w{n}" for n in range(300)], matrix), "v.safetensors")
    with open("v.safetensors", "rb+") as file:
        file.seek(8192)
        file.write(bytes(4096))
    outcome = cli(*command.format("v.safetensors").split())
    assert (outcome.code, outcome.out, "is damaged" in outcome.err) == (1, "", True)


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
@pytest.mark.usefixtures("always_mapped")
def test_a_map_holds_no_descriptor_and_ends_with_its_vectors():
    def maps():
        return Path("/proc/self/maps").read_text("utf-8").count(VERSION_1.name)

    gc.collect()
    descriptors, before = len(os.listdir("/proc/self/fd")), maps()
    many = [wv.load(VERSION_1) for _ in range(20)]
    assert (len(os.listdir("/proc/self/fd")), maps()) == (descriptors, before + 20)
    matrix = many[0].matrix
    del many
    gc.collect()
    assert (matrix[0].tolist(), maps()) == ([3, 4], before + 1)


@pytest.mark.usefixtures("always_mapped")
def test_a_library_that_writes_through_the_matrix_is_noticed(toy, tmp_path):
    """Faiss writes through a pointer, whatever the array's flags say."""
    wv.save(toy, path := tmp_path / "v.safetensors")
    stored = path.read_bytes()
    for vectors in (wv.Vectors(toy.words, toy.matrix), wv.load(path)):
        ctypes.memset(vectors.matrix.ctypes.data, 0, vectors.matrix.nbytes)
        for query in vectors.neighbors, vectors.__getitem__:
            with pytest.raises(wv.WordvaneError, match="overwrote these vectors"):
                query("otter")
    assert path.read_bytes() == stored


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
    assert data_of(mapped).check_file  # which only a mapped file has
    wv.save(mapped.subset(["otter"]), path)
    assert_same(mapped, toy)
    assert wv.load(path).words == ("otter",)


def test_a_newer_version_asks_for_an_upgrade(file_of):
    with pytest.raises(wv.WordvaneError, match=r"version 3.*Upgrade"):
        wv.load(file_of(VERSION_1.read_bytes().replace(b'format\\": 1', b'format\\": 3')))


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
