"""Warnings about text that was probably not meant to be read as it was."""

import re
from collections.abc import Iterable, Iterator

import numpy as np

from wordvane.corpus.tokens import Tokens
from wordvane.errors import warn

# A script, and a number of characters that its words seldom exceed.
_LONG_RUNS = re.compile(
    "[\u3005\u3041-\u30ff\u3400-\u9fff\U00020000-\U000323af]{5,}"  # Chinese and Japanese
    "|[\u0e00-\u0fff\u1000-\u109f\u1780-\u17ff]{16,}"  # Thai, Lao, Tibetan, Burmese and Khmer
    r"|\S{60,}"
)
_SAMPLES, _SAMPLE_TOKENS = 32, 128

# Each kind of markup, and its cure. word2vec's own </s> is none.
_MARKUP = {
    rb"(?<![^\s\xff])__label__[^\s\xfd-\xff]{1,20}": "Remove fastText's labels from the text.",
    rb"<doc(?= \w+=)": "Remove the tags, or run WikiExtractor with --json and read column 'text'.",
    rb"</(?!s>)\w{1,20}>|<[bB][rR] ?/?>": "Take the text out of the HTML or XML first.",
    rb"\[\[[\w ]{1,40}(?:\|[\w ]{1,40})?\]\]": "Remove the wiki markup, as WikiExtractor does.",
}
_MARKUP_BYTES = 1 << 16


def warning_of_markup(pieces: Iterable[bytes]) -> Iterator[bytes]:
    """Pass text through, and warn if it opens with markup that would become words."""
    pieces, opening = iter(pieces), bytearray()
    for piece in pieces:
        opening += piece[:_MARKUP_BYTES]
        yield piece
        if len(opening) >= _MARKUP_BYTES:
            break
    for pattern, cure in _MARKUP.items():
        found = re.findall(pattern, opening)
        # A text may mention a tag. But one <doc> opens a whole article.
        if found and (len(found) > 2 + len(opening) // 4000 or re.match(pattern, opening)):
            example = found[0].decode(errors="replace")
            warn(f"The text holds markup such as {example!r}, which becomes words. {cure}")
            break
    yield from pieces


def warn_if_sentences(tokens: Tokens) -> None:
    """Warn if the items of token lists are sentences or paragraphs. Titles are shorter."""
    words = _sample(tokens)
    lengths = np.array([len(word.split()) for word in words])
    has_stop = np.array([bool(re.search(r"[.!?][\"'”]?\s*$", word)) for word in words])
    is_sentence = (lengths >= 10) | ((lengths >= 3) & has_stop)
    if is_sentence.mean() > 0.5 or (lengths >= 4).mean() > 0.9:
        warn(
            f"The tokens look like whole sentences, such as {max(words, key=len)[:40]!r}, and "
            "each became one word. If they are text, join each list into one string: "
            '"\\n".join(paragraphs).'
        )


def _sample(tokens: Tokens) -> list[str]:
    stream = tokens.stream
    starts = range(0, len(stream), max(_SAMPLE_TOKENS, len(stream) // _SAMPLES))
    ids = np.concatenate([stream.read(start, start + _SAMPLE_TOKENS) for start in starts])
    return [word[:200] for word in tokens.words.strings(ids[ids >= 0])]


def warn_if_unspaced(tokens: Tokens) -> None:
    """Warn if much of the text is in runs too long to be words."""
    words = _sample(tokens)
    runs = _LONG_RUNS.findall(" ".join(words))
    if 3 * sum(map(len, runs)) > sum(map(len, words)):
        warn(
            f"The text has hardly any spaces, so runs such as {runs[0][:20]!r} became single "
            "words. Segment it first (with jieba for Chinese, MeCab for Japanese or PyThaiNLP "
            "for Thai), and put spaces between the words."
        )
