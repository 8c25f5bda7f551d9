import gzip
import pickle
import re
import struct

import numpy as np
import pytest

import wordvane as wv

PICKLED = [["cat", "dog"], {"cat": [0.5, 1.5]}, ("cat", "dog"), np.eye(2), (["cat"], {})]

CLEAN = "otter 0.125 -1.5 2.25\nżuraw 1.5 0.25 -0.75\n7 -0.5 3.5 0.001\n"
EXPECTED = wv.Vectors(
    ["otter", "żuraw", "7"], [[0.125, -1.5, 2.25], [1.5, 0.25, -0.75], [-0.5, 3.5, 0.001]]
)

SAME_AS_CLEAN = {
    "header": lambda text: "3 3\n" + text,
    "windows": lambda text: "\ufeff" + ("3 3\n" + text).replace("\n", "\r\n"),
    "old mac": lambda text: text.replace("\n", "\r"),
    "tabs": lambda text: text.replace(" ", "\t"),
    "padded": lambda text: text.replace(" ", "   ").replace("\n", " \n"),
    "blank lines": lambda text: "\n" + text.replace("\n", "\n \n"),
    "no last line feed": lambda text: text.rstrip(),
    "decimal commas": lambda text: text.replace(".", ","),
    "exponents": lambda text: text.replace("0.001", "1E-3").replace(" 3.5", " +.35e1"),
    "indented": lambda text: "".join(f"  {line}\n" for line in text.splitlines()),
    "named columns": lambda text: "word x y z\n" + text,
    "R": lambda text: '"V1" "V2" "V3"\n' + re.sub(r"(?m)^(\S+)", r'"\1"', text),
    "pandas": lambda text: ("\t0\t1\t2\n" + text).replace(" ", "\t"),
}


def binary(*rows, count=None, end=b""):
    body = b"".join(word + b" " + struct.pack("<2f", *values) + end for word, values in rows)
    return b"%d 2\n" % (count or len(rows)) + body


@pytest.mark.parametrize("form", SAME_AS_CLEAN)
def test_text_as_people_save_it(form, file_of, assert_same):
    assert_same(wv.load(file_of(SAME_AS_CLEAN[form](CLEAN))), EXPECTED)


@pytest.mark.parametrize("encoding", ["cp1250", "utf-16"])
def test_other_encodings_must_be_named(encoding, file_of, assert_same):
    path = file_of(CLEAN.encode(encoding))
    with pytest.raises(wv.WordvaneError, match="--encoding"):
        wv.load(path)
    assert_same(wv.load(path, encoding=encoding), EXPECTED)


def test_a_last_latin_1_letter_is_not_taken_for_a_cut_character(file_of):
    with pytest.raises(wv.WordvaneError, match="--encoding"):
        wv.load(file_of(binary((b"caf\xe9", (1, 2)))))


def test_a_word_in_another_encoding_is_named_with_its_line(file_of):
    with pytest.raises(wv.WordvaneError, match=r"line 4: b'caf\\xe9 au'"):
        wv.load(file_of(b"2 2\ntea 0.5 1.5\n\ncaf\xe9 au 2.5 3.5\n"))


def test_a_cut_character_warns(file_of):
    with pytest.warns(wv.WordvaneWarning, match="cut in two"):
        vectors = wv.load(file_of(binary(("灯台".encode()[:-1], (1, 2)))))
    assert vectors.words == ("灯\ufffd",)


def test_words_with_spaces_keep_their_numbers(file_of):
    with pytest.warns(wv.WordvaneWarning, match="pier 9"):
        vectors = wv.load(file_of("pier 9 1.5 2.5 3.5\n" + CLEAN))
    assert vectors["pier 9"].tolist() == [1.5, 2.5, 3.5]


def test_the_first_of_a_repeated_word_is_kept(file_of, assert_same):
    with pytest.warns(wv.WordvaneWarning, match="repeats 'otter'"):
        assert_same(wv.load(file_of(CLEAN.replace("\n7", "\notter 9 9 9\n7"))), EXPECTED)


def test_gloves_header_leaves_out_unk(file_of):
    assert wv.load(file_of(f"3 3\n{CLEAN}<unk> 0.1 0.2 0.3\n")).words[-1] == "<unk>"


@pytest.mark.parametrize("count", [2, 4])
def test_a_wrong_count_warns_and_every_row_is_read(count, file_of, assert_same):
    with pytest.warns(wv.WordvaneWarning, match=f"promises {count} words"):
        assert_same(wv.load(file_of(f"{count} 3\n{CLEAN}")), EXPECTED)


@pytest.mark.parametrize("end", [b"", b"\n"])
def test_binary_floats_may_hold_spaces_and_line_feeds(end, file_of):
    values = struct.unpack("<2f", b"\n \n\xbf \n \n")
    vectors = wv.load(file_of(binary((b"a", values), (b"b", values), end=end)))
    assert (vectors.words, vectors.matrix.tolist()) == (("a", "b"), [list(values)] * 2)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (CLEAN + "eel 1.5 2.5\n", "line 4, has 2 values where 3"),
        (CLEAN + "eel 1.125 2.125 3.125 4.125\n", "line 4, has 4 values where 3"),
        (CLEAN + "eel 1.5 x 2.5\n", "line 4: 'x' is not a number"),
        ("eel 1.5 2.5 x\n" + CLEAN, "line 1: 'x' is not a number"),
        (CLEAN + "eel 1.5 2.", "truncated.*line 4"),
        ("otter 1 2 3\neel 1", "truncated.*line 2"),
        (CLEAN + "eel 1.5 inf 2.5\n", "'eel' hold NaN or infinity"),
        (CLEAN + "eel 1.5 1e99 2.5\n", "'eel' hold NaN or infinity"),
        ("2 2\na 0.1 0.2 0.3 0.4\nb 0.1 0.2 0.3 0.4\n", "line 2, has 4 values where 2"),
        (binary((b"a", (1, 2)), (b"bbbbbbbb", (3, 4)))[:-1], "truncated"),
        (b"2 2\na " + np.ones(2).tobytes() + b"b " + np.ones(2).tobytes(), "not 2 float32"),
        ("3 2\na\nb 0.1 0.2 0.3 0.4\nc 0.1 0.2 0.3 0.4\n", "line 2, has 0 values where 2"),
        ("1 99999999\na 1.5 2.5\n", "99,999,999 dimensions"),
        ("", "empty"),
        ("0 300\n", "no vectors"),
        ("the 1061396\nof 593677\n", "counts or classes"),
        ("The year was 1790\nand all was well.\n", "wordvane train"),
        ("2 2 3 4 2 2166136261 < >\n0 0.5 1.5\n1 0.5 1.5\n", "floret"),
        *((pickle.dumps(value, protocol), "pickle") for value in PICKLED for protocol in range(6)),
        (b"\x80\x04\x95\x10\x00\x8c\x1agensim.models.keyedvectors", "save_word2vec_format"),
        ("version https://git-lfs.github.com/spec/v1\noid sha256:ab\nsize 12\n", "git lfs pull"),
        ("<!DOCTYPE html>\n<title>Sign in</title>", "HTML"),
        ("404: Not Found", "server's error"),
        (b"\x93NUMPY\x01\x00v\x00", "NumPy array"),
        (np.linspace(0, 1, 30).tobytes(), "GloVe's text output"),
    ],
    ids=lambda value: value[:30] if isinstance(value, str) and "\n" not in value else "",
)
def test_a_fault_is_named(content, cause, file_of):
    with pytest.raises(wv.WordvaneError, match=cause):
        wv.load(file_of(content))


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
@pytest.mark.parametrize("body", [b"a 0.5 1.5\n", b"a " + struct.pack("<2f", 1, 2)])
def test_a_billion_promised_rows_are_refused(pack, body, file_of):
    with pytest.raises(wv.WordvaneError, match=r"1,000,000,000"):
        wv.load(file_of(pack(b"1000000000 2\n" + body)))


@pytest.mark.parametrize("format", ["word2vec-binary", "word2vec-text", "glove"])
def test_limit_reads_the_start_of_a_broken_download(format, bytes_of, file_of, assert_same):
    words = [f"w{i * 7919 % 20011}" for i in range(20_000)]
    vectors = wv.Vectors(words, np.random.default_rng(0).normal(size=(len(words), 24)))
    packed = gzip.compress(bytes_of(vectors, format), 1)
    path = file_of(packed[:-1000])
    assert_same(wv.load(path, limit=10), vectors.subset(words[:10]))
    with pytest.raises(wv.WordvaneError, match="truncated"):
        wv.load(path)


def test_cutting_an_alphabetical_file_warns(file_of):
    path = file_of("".join(f"w{i:03} 0.5 1.5\n" for i in range(100)))
    with pytest.warns(wv.WordvaneWarning, match="alphabetical"):
        assert len(wv.load(path, limit=50)) == 50


@pytest.mark.parametrize(
    ("options", "cause"),
    [({"limit": 0}, "limit"), ({"encoding": "utf-9"}, "no encoding"), ({"member": "a"}, "archive")],
)
def test_bad_options_are_named(options, cause, file_of):
    with pytest.raises(wv.WordvaneError, match=cause):
        wv.load(file_of(CLEAN), **options)


@pytest.mark.parametrize(("form", "whole"), [("▁{}", "▁cat"), ("Ġ{}", "Ġcat"), ("##{}", "cat")])
def test_rows_that_are_pieces_of_words_get_a_warning(form, whole, file_of):
    words = ["cat", "s", *map(form.format, ["cat", "dog", "tea"])]
    with pytest.warns(wv.WordvaneWarning, match=f"pieces of words, so 'cat' is not.*is '{whole}'"):
        wv.load(file_of("".join(f"{word} 0.5 1.5\n" for word in words)))
