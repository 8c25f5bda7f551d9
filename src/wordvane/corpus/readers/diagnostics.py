"""Noticing what is not prose, or was probably not meant to be read as it was."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator

import numpy as np

from wordvane.corpus.tokens import Tokens
from wordvane.errors import WordvaneError, warn
from wordvane.inputs.tables.cells import is_figure
from wordvane.io.archives import HEAD_BYTES, Entry
from wordvane.io.decoding import Decoding
from wordvane.text.tokenizer import Tokenizer

_FEWEST_LINES, _FEWEST_FLAGS = 3, 6
_NEARLY_ALL = 0.9
# Prose puts a space after its commas and semicolons.
_SEPARATORS = {
    "tabs": r"\t",
    "'::'": "::",
    "'|'": r"\|",
    "';'": ";(?! )",
    "commas": ",(?! )",
    "spaces": " +",
}
_TIMING = re.compile(
    r"\W{0,2}((\d{1,4}[-/.]\d\d?[-/.]\d{1,4}\W{1,3}|[\d-]{10}T)\d\d?:\d\d|\d\d?:\d\d[:.,]\d\d)"
)
_AS_PROSE = "If it is prose after all, give prose=True (--prose)."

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


def refuse_records(entry: Entry, decoding: Decoding, tokenizer: Tokenizer | None) -> None:
    """Refuse a file whose lines nearly all have one shape of fields, or that is full of timings."""
    lines = entry.head.decode(decoding.encoding, "replace").splitlines()
    lines = lines[:-1] if len(entry.head) == HEAD_BYTES else lines
    lines = [line.strip("\ufeff \t") for line in lines[:200] if line.strip()]
    if len(lines) < _FEWEST_LINES:
        return
    for name, separator in _SEPARATORS.items():
        rows = [re.split(separator, line) for line in lines]
        [(width, _)] = Counter(map(len, rows)).most_common(1)
        rows = [row for row in rows if len(row) == width]
        if width == 1 or len(rows) < _NEARLY_ALL * (len(lines) - 1):
            continue
        are_words = [
            sum(" " not in cell.strip() for cell in cells) >= _NEARLY_ALL * len(rows)
            for cells in zip(*rows, strict=True)
        ]
        if name == "spaces":  # A walk or a basket has ids of one kind, and a log has not.
            lengths = [sum(map(len, cells)) / len(rows) for cells in zip(*rows, strict=True)]
            is_table = (
                all(is_figure(c) for row in rows for c in row) and max(lengths) > min(lengths) + 5
            )
        else:
            are_tokens = tokenizer and tokenizer.pretokenized and name == "tabs" and all(are_words)
            is_table = any(are_words) and not are_tokens
        if is_table:
            raise WordvaneError(
                f"{entry.name} looks like a table or a log, not prose: its lines have {width} "
                f"fields with {name} between them, as in {lines[1]!r:.80}. Give the column of text "
                "or items by name or position, as in column=2 (--column 2), with header=False "
                f"(--no-header) if it has no header, and group_by (--group-by) for a log. "
                + _AS_PROSE
            )
    if 2 * sum(map(_is_basket, lines)) > len(lines) and not (tokenizer and tokenizer.pretokenized):
        raise WordvaneError(
            f"{entry.name} looks like baskets, not prose: no space follows the commas in "
            f"{max(lines[:9], key=_is_basket)!r:.80}. To read each line as a list of items, give "
            f"header=False (--no-header). {_AS_PROSE}"
        )
    timings = [line for line in lines if _TIMING.match(line)]
    if len(timings) >= max(2, len(lines) / 5):
        raise WordvaneError(
            f"{entry.name} looks like subtitles, a chat or a log, not prose: many lines begin with "
            f"timings, as in {timings[0]!r:.80}, which would become words. Remove them, or save "
            f"it as a table and name its text with column= (--column). {_AS_PROSE}"
        )


def _is_basket(line: str) -> bool:
    return len(re.findall(r"\w,[A-Za-z]", line)) > line.count(", ") and line[-1] not in ".!?"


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


def check_token_lists(tokens: Tokens) -> None:
    """Notice flags, padded items and sentences. Titles are shorter than those."""
    words = _sample(tokens)
    if set(words) == {"0", "1"} and len(tokens.stream) > _FEWEST_FLAGS * tokens.lines:
        raise WordvaneError(
            "The only tokens are 0 and 1, as in a one-hot table. Give each row as the list of its "
            "items: [list(table.columns[row > 0]) for row in table.values]."
        )
    if padded := [word for word in words if word != word.strip() and word.strip() in words]:
        warn(f"{padded[0]!r} and {padded[0].strip()!r} became two words. Strip the tokens' spaces.")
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
