"""From bytes to tokens.

A kernel cuts the bytes at the ASCII characters that no word can hold, and numbers the pieces. The
tokenizer then sees each distinct piece once, and only if it is not plain letters and digits.
"""

import re
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import chain, islice

import numpy as np

from wordvane.corpus.lexicon import LINE, SPACE, UNCHANGED, Lexicon
from wordvane.corpus.stream import DOCUMENT_END, LINE_END, TemporaryStream, blocks
from wordvane.corpus.tokens import NO_REWRITES, Rewrites, SourceRows, Tokens, rank
from wordvane.errors import WordvaneError
from wordvane.kernels.tokenizing import LINE_BYTE, SPACE_BYTE
from wordvane.text.rules import BROKEN_WORD, ENTITY, decoded_entity
from wordvane.text.tokenizer import ASCII_SPACES, Tokenizer, blank_separators
from wordvane.util.arrays import Integers
from wordvane.util.progress import progress_bar
from wordvane.util.validation import MAX_WORD_BYTES

BLOCK_BYTES = 1 << 19
_MOST_THREADS = 8  # One thread numbers the new words, and more would only wait for it.
_WORDS_AT_ONCE = 1 << 16
_BROKEN_WORD = re.compile(rb"\xc2%b(?=[^\s\xfd-\xff])" % BROKEN_WORD.encode())
_NEXT_LINE = re.compile(rb"[\r\n](?=[ \t]*\S)")
_ENTITY = re.compile(ENTITY.encode())


class SplitText:
    """UTF-8 text as numbered words. With no tokenizer, only the separator bytes part words."""

    def __init__(
        self,
        pieces: Iterable[bytes],
        tokenizer: Tokenizer | None,
        threads: int,
        progress: bool | None,
    ) -> None:
        translation = _translation(tokenizer)
        splitter = None if tokenizer and tokenizer.pretokenized else tokenizer
        texts = _blocks(pieces, translation, splitter)
        self._stream, lexicon = TemporaryStream(), Lexicon()
        threads, bytes_read = min(threads, _MOST_THREADS), 0
        bar = progress_bar("Reading the corpus", None, progress, unit="bytes")
        with ThreadPoolExecutor(threads) as pool, bar as report:
            batch: list[bytes] = list(islice(texts, threads))
            numbered: list[Integers] = []
            while batch or numbered:
                jobs = [pool.submit(lexicon.split, block, translation) for block in batch]
                report(bytes_read := bytes_read + sum(map(len, batch)))
                for tokens in numbered:
                    self._stream.append(tokens)
                batch = list(islice(texts, threads))
                known, splits = lexicon.size, [job.result() for job in jobs]
                numbered = [lexicon.add(part) for part in splits]
                check_lengths(lexicon, known, splitter)
        self._rewrites = NO_REWRITES
        if tokenizer and (splitter or tokenizer.prepares) and lexicon.size:
            self._rewrites = _tokenize(lexicon, tokenizer)
        self._words, self._counts = lexicon.words, lexicon.counts

    def ranked(self, by_lines: bool, rows: SourceRows) -> Tokens:
        """Whether lines are documents may be known only once all files have been seen."""
        line_end = DOCUMENT_END if by_lines else LINE_END
        return rank(blocks(self._stream), self._words, self._counts, self._rewrites, line_end, rows)


def check_lengths(lexicon: Lexicon, first: int = 0, tokenizer: Tokenizer | None = None) -> None:
    """Refuse a word of absurd size among those from `first` on."""
    long = np.flatnonzero(np.diff(lexicon.words.offsets[first:]) > MAX_WORD_BYTES + 1)
    for piece in lexicon.words.strings(first + long) if len(long) else []:
        for word in tokenizer.split(piece) if tokenizer else [piece]:
            if len(word.encode()) > MAX_WORD_BYTES:
                raise _too_long(word)


def _too_long(word: str) -> WordvaneError:
    return WordvaneError(
        f"A word that begins {word[:30]!r} is longer than the limit of {MAX_WORD_BYTES:,} bytes. "
        "Remove it, or, if the text has no spaces, segment it into words first."
    )


def _translation(tokenizer: Tokenizer | None) -> Integers:
    table = UNCHANGED.copy()
    if tokenizer is None:
        return table
    for character in map(chr, range(128)):
        if tokenizer.pretokenized:
            if character in ASCII_SPACES:
                table[ord(character)] = SPACE_BYTE
        elif not tokenizer.needs_context(character):
            words = tokenizer.split(character)
            table[ord(character)] = ord(words[0]) if words else SPACE_BYTE
    table[[ord("\n"), ord("\r")]] = LINE_BYTE
    return table


def _blocks(
    pieces: Iterable[bytes], translation: Integers, tokenizer: Tokenizer | None
) -> Iterator[bytes]:
    """Regroup pieces of any size into blocks that end between words."""
    word_bytes = np.flatnonzero(translation < LINE_BYTE).astype(np.uint8).tobytes()
    mends_words = tokenizer is not None and tokenizer.rules > 1
    decodes_entities = tokenizer is not None and tokenizer.rules > 2
    word_bytes += b"&#" if decodes_entities else b""
    mender = _Mender()

    def joined(parts: list[bytes]) -> bytes:
        text = b"".join(parts)
        if decodes_entities and b"&" in text:
            text = _ENTITY.sub(lambda found: decoded_entity(found[1].decode()).encode(), text)
        return mender.mended(text) if mends_words else text

    waiting: list[bytes] = []
    size = 0
    for piece in pieces:
        for start in range(0, len(piece), BLOCK_BYTES):
            waiting.append(piece[start : start + BLOCK_BYTES])
            size += len(waiting[-1])
            if size < BLOCK_BYTES:
                continue
            block = text = joined(waiting)
            if mends_words and text[-64:].rstrip().endswith(b"\xc2\xad"):
                block = text.rstrip()  # The word goes on in the next block.
            block = block.removesuffix(b"\r").rstrip(word_bytes)  # A \n may follow.
            rest = text[len(block) :]
            if len(rest) > 4 * MAX_WORD_BYTES:
                words, rest = _cut_unspaced(rest, tokenizer)
                block += words
            yield block
            waiting, size = [rest], len(rest)
    yield joined([*waiting, SPACE])


class _Mender:
    """Joins words that a soft hyphen breaks across lines. Later lines keep their numbers."""

    lost_lines = 0  # to be put back, empty, after the joined line

    def mended(self, text: bytes) -> bytes:
        parts = _BROKEN_WORD.split(text) if b"\xad" in text else [text]
        for at, part in enumerate(parts):
            self.lost_lines += at > 0
            if self.lost_lines and (found := _NEXT_LINE.search(part)):
                parts[at] = part[: found.end()] + LINE * self.lost_lines + part[found.end() :]
                self.lost_lines = 0
        return b"".join(parts)


def _cut_unspaced(run: bytes, tokenizer: Tokenizer | None) -> tuple[bytes, bytes]:
    """Cut a long run without ASCII spaces at its last other separator, such as U+00A0."""
    text = run.decode(errors="ignore")  # Its last character may be incomplete.
    cut = blank_separators(text.replace("\xad", "-")).rfind(" ") + 1 if tokenizer else 0
    words = text[:cut].encode()
    if len(run) - len(words) > 4 * MAX_WORD_BYTES:
        raise _too_long(text[cut:])
    return words + SPACE, run[len(words) :]


def _tokenize(lexicon: Lexicon, tokenizer: Tokenizer) -> Rewrites:
    """Tokenize the pieces that hold non-ASCII or a joiner, which the kernel leaves whole."""
    pieces = lexicon.words
    is_special = (UNCHANGED >= 128) & (UNCHANGED < LINE_BYTE)
    is_special[:128] = [tokenizer.needs_context(chr(code)) for code in range(128)]
    is_special |= tokenizer.prepares  # Any piece may then be dropped or changed.
    ids = np.flatnonzero(np.logical_or.reduceat(is_special[pieces.text], pieces.offsets[:-1]))
    lengths, targets = [NO_REWRITES.lengths], [NO_REWRITES.targets]
    for start in range(0, len(ids), _WORDS_AT_ONCE):
        words = list(map(tokenizer, pieces.strings(ids[start : start + _WORDS_AT_ONCE])))
        lengths.append(np.fromiter(map(len, words), np.int64))
        targets.append(lexicon.number(chain.from_iterable(words)))
    return Rewrites(ids, np.concatenate(lengths), np.concatenate(targets))
