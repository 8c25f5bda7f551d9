import functools
import gzip
import http.server
import io
import sys
import tarfile
import threading
import zipfile

import pyarrow
import pytest

import wordvane as wv
from wordvane.formats import loading

SMALL, LARGE = b"a 0.5 1.5\nb 2.5 3.5\n", b"a 0.5 1.5 2.5\nb 3.5 4.5 5.5\n"


def zipped(files):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return packed.getvalue()


def tarred(files):
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w") as archive:
        for name, content in files.items():
            info = tarfile.TarInfo(name)
            info.size = len(content)
            archive.addfile(info, io.BytesIO(content))
    return gzip.compress(packed.getvalue())


both_archives = pytest.mark.parametrize("pack", [zipped, tarred])


@both_archives
@pytest.mark.parametrize("format", ["native", "word2vec-binary", "glove", "fasttext"])
def test_the_one_vector_file_is_found(pack, format, toy, bytes_of, file_of, assert_same):
    files = {
        "README": b"Vectors, version 2\n",
        "vocab.txt": b"the 10\nof 5\n",
        "__MACOSX/._model": SMALL,
        "folder/model.gz": gzip.compress(bytes_of(toy, format)),
        "LICENSE": b"Free to use.",
    }
    assert_same(wv.load(file_of(pack(files))), toy)


@both_archives
def test_several_vector_files_need_a_member(pack, file_of):
    path = file_of(pack({"v/2d.txt": SMALL, "v/3d.txt": LARGE}))
    for limit in (None, 1):
        with pytest.raises(wv.WordvaneError, match=r"'v/2d\.txt', 'v/3d\.txt'.*--member"):
            wv.load(path, limit=limit)
    assert [wv.load(path, member=name).dim for name in ("v/2d.txt", "./v/3d.txt")] == [2, 3]
    assert wv.load(path, member="3d.txt").dim == 3
    with pytest.raises(wv.WordvaneError, match=r"no member '4d\.txt'.*v/3d\.txt"):
        wv.load(path, member="4d.txt")


def test_a_bare_name_that_a_zip_has_twice(file_of):
    with pytest.raises(wv.WordvaneError, match=r"'a/v\.txt', 'b/v\.txt'"):
        wv.load(file_of(zipped({"a/v.txt": SMALL, "b/v.txt": LARGE})), member="v.txt")
    assert wv.load(file_of(zipped({"a/v.txt": SMALL, "v.txt": LARGE})), member="v.txt").dim == 3


@both_archives
def test_a_vector_file_beside_an_inner_archive_is_noticed(pack, file_of):
    path = file_of(pack({"old.zip": zipped({"v.txt": SMALL}), "v.txt": LARGE}))
    with pytest.raises(wv.WordvaneError, match="several"):
        wv.load(path)


def test_limit_does_not_read_through_a_long_tar(file_of, monkeypatch):
    monkeypatch.setattr(loading, "_QUICKLY_SKIPPED_BYTES", 1000)
    lines = b"".join(b"w%d 0.5 1.5\n" % i for i in range(200_000))
    with pytest.warns(wv.WordvaneWarning, match="without looking for other"):
        assert len(wv.load(file_of(tarred({"v.txt": lines})[:-1000]), limit=2)) == 2


@both_archives
def test_an_archive_without_vectors_says_what_it_has(pack, file_of):
    with pytest.raises(wv.WordvaneError, match=r"no vector file.*'a\.md', 'b\.md'"):
        wv.load(file_of(pack({"a.md": b"Hello", "b.md": b"there"})))
    with pytest.raises(wv.WordvaneError, match="LFS"):
        wv.load(file_of(pack({"v.bin": b"version https://git-lfs.github.com/spec/v1\n"})))


@both_archives
def test_a_cut_archive_is_named(pack, file_of):
    with pytest.raises(wv.WordvaneError, match="truncated"):
        wv.load(file_of(pack({"v.txt": SMALL})[:-6]))


@pytest.mark.parametrize("codec", ["zstd", "lz4"])
def test_newer_compressions(codec, file_of):
    assert wv.load(file_of(pyarrow.compress(SMALL, codec, asbytes=True))).words == ("a", "b")


def test_endless_wrapping_is_refused(file_of):
    content = functools.reduce(lambda inner, _: gzip.compress(inner), range(20), SMALL)
    with pytest.raises(wv.WordvaneError, match="wrapped more than"):
        wv.load(file_of(content))


def test_standard_input(monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(gzip.compress(SMALL))))
    assert wv.load("-").words == ("a", "b")


def test_a_url(file_of, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    folder = file_of(zipped({"v.txt": SMALL}), "v.zip").parent
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=folder)
    with http.server.HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        address = f"http://127.0.0.1:{server.server_port}"
        try:
            vectors = wv.load(f"{address}/v.zip?key=private")
            with pytest.raises(wv.WordvaneError, match="not found"):
                wv.load(f"{address}/absent.zip")
        finally:
            server.shutdown()
    assert vectors.metadata == {"source": {"file": "v.txt", "format": "glove"}}
