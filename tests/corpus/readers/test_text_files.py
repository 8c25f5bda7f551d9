import bz2
import codecs
import gzip
import io
import lzma
import shutil
import sys
from itertools import count

import pytest
from corpus.decoding import documents_of, read

import wordvane as wv
from wordvane.corpus import corpus_data
from wordvane.io import decoding

TEXT = "Café au lait\nis hot\n"
LINES = [["Café", "au", "lait"], ["is", "hot"]]
AS_IT_IS = wv.Tokenizer(pretokenized=True)


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "texts/more").mkdir(parents=True)
    (tmp_path / "texts/b.txt").write_text("b one\nb two")
    (tmp_path / "texts/a").write_text("a one")
    (tmp_path / "texts/empty.txt").touch()
    (tmp_path / "texts/more/c.txt.gz").write_bytes(gzip.compress(b"c one\n"))
    return tmp_path / "texts"


DOCUMENTS = [[["a", "one"]], [["b", "one"], ["b", "two"]], [["c", "one"]]]


@pytest.mark.parametrize(
    "content",
    [
        TEXT.encode(),
        TEXT.encode("utf-8-sig"),
        TEXT.replace("\n", "\r\n").encode(),
        TEXT.replace("\n", "\r").encode(),
        TEXT.replace("\n", " \t\n\n").encode(),
        TEXT.rstrip().encode(),
        *(codec.compress(TEXT.encode()) for codec in (gzip, bz2, lzma)),
    ],
    ids=count(),
)
def test_a_file_reads_the_same_however_it_was_saved(tmp_path, content):
    (tmp_path / "text").write_bytes(content)
    assert read(tmp_path / "text", tokenizer=AS_IT_IS) == LINES


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-16-le", "utf-8"])
def test_a_named_encoding_is_read_across_pieces(tmp_path, monkeypatch, encoding):
    monkeypatch.setattr(decoding, "_PIECE_BYTES", 1)
    (tmp_path / "text").write_text(TEXT, encoding=encoding)
    assert read(tmp_path / "text", tokenizer=AS_IT_IS, encoding=encoding) == LINES


@pytest.mark.parametrize("line_end", [b"\n", b"\r\n", b"\r"])
def test_bad_bytes_name_the_file_the_line_and_the_option(tmp_path, line_end):
    (tmp_path / "old.txt").write_bytes((b"fine words" + line_end) * 70_000 + b"caf\xe9 x")
    with pytest.raises(wv.WordvaneError, match=r"old\.txt, line 70001,.*--encoding"):
        wv.Corpus(tmp_path / "old.txt")


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.txt", bytes(range(256)), "binary file"),
        ("a.txt", b"%PDF-1.7 text", "binary file"),
        ("a.docx", b"PK", "Save it as plain text"),
        ("a.txt", codecs.BOM_UTF16_LE + TEXT.encode("utf-16-le"), "utf-16"),
        ("a.txt", TEXT.encode("utf-16-le"), "utf-16-le"),
        ("a.txt", "café".encode()[:-1], "line 1"),
        ("a.txt", b" \n", "corpus is empty"),
        ("a.gz", gzip.compress(TEXT.encode())[:-9], "truncated"),
    ],
    ids=count(),
)
def test_bad_files_are_named(tmp_path, name, content, message):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(wv.WordvaneError, match=message):
        wv.Corpus(tmp_path / name)


def test_a_stray_control_character_is_not_a_binary_file(tmp_path):
    (tmp_path / "a.txt").write_bytes(b"a b\0\n")
    assert read(tmp_path / "a.txt") == [["a", "b"]]


def test_a_missing_file_is_refused_before_any_is_read(tmp_path):
    (tmp_path / "bad.txt").write_bytes(b"\xe9 ")
    with pytest.raises(wv.WordvaneError, match=r"gone\.txt: there is no such file"):
        wv.Corpus([tmp_path / "bad.txt", tmp_path / "gone.txt"])


def test_a_folders_files_are_documents_in_order_of_name(folder):
    assert documents_of(wv.Corpus(str(folder), min_count=1)) == DOCUMENTS
    assert documents_of(wv.Corpus(iter(sorted(folder.iterdir())), min_count=1)) == DOCUMENTS
    assert corpus_data(wv.Corpus(folder, min_count=1, documents="lines")).document_count == 4


def test_a_lone_files_lines_are_documents(folder):
    assert corpus_data(wv.Corpus(folder / "b.txt", min_count=1)).document_count == 2
    assert (
        corpus_data(wv.Corpus(folder / "b.txt", min_count=1, documents="files")).document_count == 1
    )


@pytest.mark.parametrize("kind", ["zip", "gztar", None])
def test_hidden_and_binary_files_are_skipped_with_a_note(folder, kind):
    (folder / ".notes").write_text("secret words")
    (folder / "photo.png").write_bytes(b"\x89PNG\r\n\x1a\n\0\0\0\r")
    source = shutil.make_archive(folder.parent / "all", kind, folder) if kind else folder
    with pytest.warns(wv.WordvaneWarning, match=r"(?=.*\.notes)(?=.*photo\.png)"):
        assert sorted(documents_of(wv.Corpus(source, min_count=1))) == DOCUMENTS


def test_a_link_to_a_parent_folder_is_not_followed(folder):
    try:
        (folder / "more/up").symlink_to(folder)
        (folder / "more/up").readlink()  # Wine reports success, and makes no link.
    except OSError:
        pytest.skip("this user may not make symbolic links")
    with pytest.warns(wv.WordvaneWarning, match="up"):
        assert documents_of(wv.Corpus(folder, min_count=1)) == DOCUMENTS


def test_standard_input(monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(gzip.compress(TEXT.encode()))))
    assert read("-", tokenizer=AS_IT_IS) == LINES


def test_provenance_holds_no_folders(folder):
    assert corpus_data(wv.Corpus(folder / "b.txt", min_count=1)).describe()["sources"] == ["b.txt"]


@pytest.mark.parametrize(
    ("progress", "watched", "shown"),
    [(None, True, True), (None, False, False), (True, False, True), (False, True, False)],
)
def test_a_long_reading_shows_progress(folder, monkeypatch, capsys, progress, watched, shown):
    monkeypatch.setattr("wordvane.util.progress.monotonic", count(step=10).__next__)
    monkeypatch.setattr(sys.stderr, "isatty", lambda: watched)
    wv.Corpus(folder, min_count=1, progress=progress)
    assert ("Reading" in capsys.readouterr().err) == shown


def test_the_real_corpus_has_its_known_size(shared):
    corpus = wv.Corpus(shared / "data/mix.txt.xz")
    assert (len(corpus.words), corpus_data(corpus).document_count) == (88_371, 332_644)


@pytest.mark.parametrize("end", ["\n", "\r\n"])
def test_lines_keep_their_numbers_after_a_broken_word(tmp_path, end):
    lines = ["an in\xad", "for\xad", "mation", "second", "", "th\xad", "ird", "last"]
    (tmp_path / "a.txt").write_bytes(end.join(lines).encode())
    corpus = wv.Corpus(tmp_path / "a.txt", min_count=1)
    assert documents_of(corpus) == [[["an", "information"]], [["second"]], [["third"]], [["last"]]]
    assert corpus_data(corpus).row_numbers[:4].tolist() == [0, 3, 5, 7]
