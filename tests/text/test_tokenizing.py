import re
import unicodedata

import pytest
from corpus.decoding import read
from hypothesis import assume, given
from hypothesis import strategies as st

import wordvane as wv
from wordvane.corpus import splitting

TOKENIZERS = [wv.Tokenizer(), wv.Tokenizer(keep_case=True), wv.Tokenizer(pretokenized=True)]
AWKWARD = "aAIJz09 \t\n\r'’-_.=\0\x1c\xa0\xad\u0301\u0307\u030c\u0338\u200c\u2028ΣσİßéÅ\u212a中😀"


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("Don’t say 'rock-'n'-roll' -- e-mail_me!", "don't say rock n roll e-mail_me"),
        ("In 1984, 3.5% rose", "in 1984 3 5 rose"),
        ("co\xadoperate\xa0now\u200bplease", "cooperate now please"),
        ("मैं हिन्दी बोलता हूँ।", "मैं हिन्दी बोलता हूँ"),
        ("ශ්\u200dරී ලංකාව.", "ශ්\u200dරී ලංකාව"),
        ("من می\u200cخواهم، کتاب\u200cها؟", "من می\u200cخواهم کتاب\u200cها"),
        ("Ο ΔΡΌΜΟΣ.ΣΟΦΊΑΣ", "ο δρόμος σοφίας"),
        (unicodedata.normalize("NFD", "Tiếng Việt ĐẸP"), "tiếng việt đẹp"),
        ("צה״ל, שָׁלוֹם", unicodedata.normalize("NFC", "צה״ל שָׁלוֹם")),
        ("안녕하세요, 세계!", "안녕하세요 세계"),
        ("love ❤️ it", "love it"),
    ],
)
def test_words_stay_whole(text, words):
    assert wv.Tokenizer()(text) == words.split()
    assert read([text]) == [words.split()]


def test_case_and_punctuation_can_be_kept():
    assert wv.Tokenizer(keep_case=True)("The U.S.") == ["The", "U", "S"]
    assert wv.Tokenizer(pretokenized=True)("The\tU.S. a\xa0b") == ["The", "U.S.", "a\xa0b"]


@pytest.mark.filterwarnings("ignore:The text has hardly any spaces")
@pytest.mark.parametrize("tokenizer", TOKENIZERS, ids=["default", "cased", "pretokenized"])
@given(texts=st.lists(st.text(AWKWARD, max_size=60) | st.text(), min_size=1, max_size=5))
def test_the_kernel_splits_as_the_tokenizer_does(tokenizer, texts):
    lines = [tokenizer(line) for text in texts for line in re.split("[\r\n]", text)]
    assume(any(lines))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(splitting, "BLOCK_BYTES", 7)
        assert read([*texts, ""], tokenizer=tokenizer) == list(filter(None, lines))


def test_long_words_that_begin_alike_stay_apart():
    words = [f"{'x' * length}{end}" for length in range(30) for end in ("a", "b", "\0", "é")]
    assert read([words, words[::-1]]) == [words, words[::-1]]


@pytest.mark.parametrize(
    "text", ["今天天气很好，我们一起去公园散步吧。", "วันนี้อากาศดีมากเราไปเดินเล่นกันเถอะ"]
)
def test_unspaced_text_warns(text):
    with pytest.warns(wv.WordvaneWarning, match="Segment it first"):
        wv.Corpus([text] * 5)


def test_segmented_text_does_not_warn():
    assert read(["今天 天气 很 好"]) == [["今天", "天气", "很", "好"]]


def test_bad_uses_are_named():
    with pytest.raises(wv.WordvaneError, match="True or False"):
        wv.Tokenizer(keep_case="yes")
    with pytest.raises(wv.WordvaneError, match="takes a string"):
        wv.Tokenizer()(b"bytes")
