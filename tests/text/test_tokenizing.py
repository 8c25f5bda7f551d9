import pickle
import re
import unicodedata
from itertools import chain

import pytest
from corpus.decoding import documents_of, read
from hypothesis import assume, given
from hypothesis import strategies as st

import wordvane as wv
from wordvane.corpus import splitting

TOKENIZERS = {
    "default": wv.Tokenizer(),
    "cased": wv.Tokenizer(keep_case=True),
    "pretokenized": wv.Tokenizer(pretokenized=True),
    "first rules": wv.Tokenizer(rules=1),
    "turkish": wv.Tokenizer(language="tr"),
    "french posts": wv.Tokenizer(language="fr", social=True),
}
AWKWARD = "aAIJz09 \t\n\r'’-_.=\0\x1c\xa0\xad\u0301\u0307\u030c\u0338\u200c\u2028ΣσİßéÅ\u212a中😀"
PARTS = [*AWKWARD, *"lL·ﬁＡ#@/&;❤\u2060\ufe0f\u20e3", "HTTP://", "www.", "&amp;", "\xad\r\n", "qu'"]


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
        ("İstanbul I\u0307ZMİR", "istanbul izmir"),
        ("ﬁnancial eﬀort ĳs Ｗｉｄｅ１ 𝐁𝐨𝐥𝐝", "financial effort ijs wide1 bold"),
        ("ﻛﺘﺎﺏ كتـــاب ﻻ", "كتاب كتاب لا"),
        ("ｶﾞｲﾄﾞ ⼀", "ガイド 一"),
        ("m² ทำ ㅋㅋ և", "m² ทำ ㅋㅋ և"),
        ("col·lecció COĿLEGI a · b 3·5 约翰·史密斯", "col·lecció col·legi a b 3 5 约翰 史密斯"),
        ("data\u2060base zero\ufeffwidth של\u200fום", "database zerowidth שלום"),
        ("informa\xad\ntion informa\xad \r\n  tion", "information information"),
    ],
)
def test_words_stay_whole(text, words):
    assert wv.Tokenizer()(text) == words.split()
    assert read([text]) == [words.split()]


@pytest.mark.parametrize(
    ("options", "text", "words"),
    [
        ({"language": "tr"}, "IRMAK İyi Iğdır'da", "ırmak iyi ığdır'da"),
        ({"language": "az-Latn", "keep_case": True}, "IRMAK", "IRMAK"),
        ({"language": "fr"}, "L’homme aujourd'hui", "l' homme aujourd'hui"),
        ({"language": "FR_ca"}, "Jusqu'à quelqu'un, qu'l'on", "jusqu' à quelqu'un qu' l' on"),
        ({"language": "ita"}, "Dell'arte un'ora po' O'Brien", "dell' arte un' ora po o'brien"),
        ({"language": "ca"}, "L'il·lusió d'ahir", "l' il·lusió d' ahir"),
        ({"language": "de"}, "geht's I", "geht's i"),
        ({"social": True}, "#MeToo @ana 😀 https://example.org/x", "#metoo @ana 😀"),
        ({"social": True}, "(@_Ana_'s) a@b.org #1 C# #a#b", "@_ana_ s a b org 1 c #a #b"),
        ({"social": True}, "so😀😀good t.co/x WWW.x.org a &amp; b", "so 😀 😀 good a b"),
        ({"social": True}, "👩🏽‍💻🇫🇷🇩🇪 ❤ ❤️ 1️⃣ ☝🏽", "👩🏽‍💻 🇫🇷 🇩🇪 ❤️ ❤️ 1️⃣ ☝🏽"),
        ({"social": True}, "#हिन्दी ＃東京", "#हिन्दी #東京"),
        ({"rules": 1}, "İs ﬁne col·lecció a\u2060b c\xad d", "i\u0307s ﬁne col lecció a b c d"),
    ],
)
def test_languages_posts_and_older_rules(options, text, words):
    tokenizer = wv.Tokenizer(**options)
    assert tokenizer(text) == words.split()
    assert read([text], tokenizer=tokenizer) == [words.split()]
    assert wv.Tokenizer.from_dict(tokenizer.to_dict()) == tokenizer
    assert pickle.loads(pickle.dumps(tokenizer)) == tokenizer


def test_settings_stored_without_rules_are_of_the_first_version():
    stored = {"keep_case": False, "pretokenized": False}
    assert wv.Tokenizer.from_dict(stored)("ﬁne") == ["ﬁne"]
    unpickled = wv.Tokenizer.__new__(wv.Tokenizer)
    unpickled.__setstate__(stored)
    assert unpickled == wv.Tokenizer(rules=1)


def test_a_broken_word_does_not_join_documents():
    assert read(["one\xad\n", "two"]) == [["one"], ["two"]]


def test_case_and_punctuation_can_be_kept():
    assert wv.Tokenizer(keep_case=True)("The U.S.") == ["The", "U", "S"]
    assert wv.Tokenizer(pretokenized=True)("The\tU.S. a\xa0b") == ["The", "U.S.", "a\xa0b"]


@pytest.mark.filterwarnings("ignore:The text has hardly any spaces")
@pytest.mark.parametrize("tokenizer", TOKENIZERS.values(), ids=TOKENIZERS)
@given(
    texts=st.lists(
        st.lists(st.sampled_from(PARTS), max_size=60).map("".join) | st.text(),
        min_size=1,
        max_size=5,
    )
)
def test_the_kernel_splits_as_the_tokenizer_does(tokenizer, texts):
    words = [list(filter(None, [tokenizer(text)])) for text in texts]
    assume(any(words))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(splitting, "BLOCK_BYTES", 7)
        corpus = wv.Corpus([*texts, ""], tokenizer=tokenizer, min_count=1)
    documents = documents_of(corpus)
    assert [list(chain(*lines)) for lines in documents] == list(chain(*words))
    if not any("\xad" in text for text in texts):
        lines = [tokenizer(line) for text in texts for line in re.split("[\r\n]", text)]
        assert list(chain(*documents)) == list(filter(None, lines))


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
    with pytest.raises(wv.WordvaneError, match="code such as 'fr'"):
        wv.Tokenizer(language="French")
    with pytest.raises(wv.WordvaneError, match="pretokenized"):
        wv.Tokenizer(social=True, pretokenized=True)
    with pytest.raises(wv.WordvaneError, match="upgrade"):
        wv.Tokenizer(rules=99)


@pytest.mark.parametrize("block_bytes", [3, 5, 8, 1 << 19])
def test_html_entities_are_decoded(block_bytes, monkeypatch):
    monkeypatch.setattr("wordvane.corpus.splitting.BLOCK_BYTES", block_bytes)
    text = "&gt; caf&eacute; &amp; don&#39;t&#10;&amp;#x200B; R&amp;amp;D x=1&copy=2 &notx; &#0;"
    words = ["café", "don't", "r", "d", "x", "1", "copy", "2", "notx"]
    assert wv.Tokenizer()(text) == words
    assert sorted(wv.Corpus([text], min_count=1).words) == sorted(words)
    assert "amp" in wv.Corpus([text], min_count=1, tokenizer=wv.Tokenizer(rules=2)).words
