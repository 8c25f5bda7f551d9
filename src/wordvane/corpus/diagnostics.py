"""Warnings about text that was probably not meant to be read as it was."""

import re

import numpy as np

from wordvane.corpus.ranking import Tokens
from wordvane.errors import warn

# A script, and a number of characters that its words seldom exceed.
_LONG_RUNS = re.compile(
    "[\u3005\u3041-\u30ff\u3400-\u9fff\U00020000-\U000323af]{5,}"  # Chinese and Japanese
    "|[\u0e00-\u0fff\u1000-\u109f\u1780-\u17ff]{16,}"  # Thai, Lao, Tibetan, Burmese and Khmer
    r"|\S{60,}"
)
_SAMPLES, _SAMPLE_TOKENS = 32, 128


def warn_if_unspaced(tokens: Tokens) -> None:
    """Warn if much of the text is in runs too long to be words."""
    stream = tokens.stream
    starts = range(0, len(stream), max(_SAMPLE_TOKENS, len(stream) // _SAMPLES))
    ids = np.concatenate([stream.read(start, start + _SAMPLE_TOKENS) for start in starts])
    words = [word[:200] for word in tokens.words.strings(ids[ids >= 0])]
    runs = _LONG_RUNS.findall(" ".join(words))
    if 3 * sum(map(len, runs)) > sum(map(len, words)):
        warn(
            f"The text has hardly any spaces, so runs such as {runs[0][:20]!r} became single "
            "words. Segment it first (with jieba for Chinese, MeCab for Japanese or PyThaiNLP "
            "for Thai), and put spaces between the words."
        )
