"""What is scored, as a corpus: a path, texts, token lists, or the rows of passages."""

import dataclasses
import os
from collections.abc import Iterable, Iterator, Sequence
from itertools import tee
from typing import Any

import numpy as np

from wordvane.corpus import Corpus, CorpusData, corpus_data, corpus_of
from wordvane.corpus.passages import Passages
from wordvane.corpus.storage import is_saved_corpus
from wordvane.errors import WordvaneError
from wordvane.inputs import as_table
from wordvane.inputs.texts import Text, as_texts
from wordvane.io.archives import walk
from wordvane.io.decoding import Decoding, text_lines
from wordvane.text.tokenizer import Tokenizer
from wordvane.util.arrays import Integers
from wordvane.util.results import Result
from wordvane.vectors.core import Vectors, data_of


def source_rows(corpus: CorpusData) -> tuple[Integers, Integers, Any]:
    """The source's rows in order, wordless ones too: their numbers, documents or -1, and cells."""
    rows, kept = corpus.numbered(), corpus.kept
    numbers = np.r_[rows.numbers, rows.wordless].astype(np.int64) - 1
    if kept is not None and len(rows.wordless):
        import pyarrow

        kept = pyarrow.concat_tables([kept, rows.wordless_table], promote_options="permissive")
    order = np.argsort(numbers, kind="stable")
    documents = np.where(order < corpus.document_count, order, -1)
    return numbers[order], documents, kept and kept.take(order)


def read_documents(source: Any, vectors: Vectors, threads: int) -> CorpusData:
    """Read a source as the vectors' own text was read. A `Corpus` is taken as it is."""
    if not isinstance(source, Corpus):
        paths = source if isinstance(source, list | tuple) else [source]
        is_path = isinstance(source, str) or (
            paths and all(isinstance(p, os.PathLike) for p in paths)
        )
        is_saved = is_path and len(paths) == 1 and is_saved_corpus(paths[0])
        options: dict[str, Any] = {} if is_saved else {"tokenizer": tokenizer_of(vectors)}
        if isinstance(source, Result):
            source, options["table"] = _passages(source)
        elif not is_path:
            source = _of_one_kind(as_texts(source))
        source = Corpus(source, min_count=1, max_vocab=1, threads=threads, **options)
        source = numbered_by_line(source, paths, Decoding()) if is_path else source
    if data_of(vectors).is_of_tokens and not source.tokenizer.pretokenized:
        raise WordvaneError(
            "These vectors were trained on token lists, so wordvane cannot split raw text as "
            "theirs was. Give token lists too or, if white space parts the tokens, a corpus read "
            "with Tokenizer(pretokenized=True) (--pretokenized)."
        )
    return corpus_data(source)


def numbered_by_line(corpus: Corpus, paths: Sequence[Any], decoding: Decoding) -> Corpus:
    """If a corpus is the lines of one file, it with their numbers, which reading does not keep."""
    data = corpus_data(corpus)
    is_lone_file = len(paths) == 1 and os.path.isfile(paths[0]) and not is_saved_corpus(paths[0])
    if not is_lone_file or data.origin.get("column") or data.document_count != data.tokens.lines:
        return corpus

    def lines() -> Iterator[str]:
        return (line for entry in walk(paths[0]) for line in text_lines(entry, decoding))

    if sum(1 for _ in lines()) == data.document_count:
        return corpus
    again = corpus_data(Corpus(lines(), min_count=1, max_vocab=1, tokenizer=data.tokenizer))
    if again.document_count != data.document_count:  # as in a treebank, or without duplicates
        return corpus
    return corpus_of(dataclasses.replace(data, source_rows=again.source_rows))


def tokenizer_of(vectors: Vectors) -> Tokenizer | None:
    """The vectors' own tokenizer, or else the default one in their case. Token lists have none."""
    data = data_of(vectors)
    if data.is_of_tokens:
        return None
    return data.vocabulary.tokenizer or Tokenizer(keep_case=data.vocabulary.has_capitals)


def _of_one_kind(texts: Iterable[Text]) -> Iterable[Text]:
    """Among token lists, a missing cell is an empty list and not an empty string."""
    ahead, texts = tee(texts)
    if isinstance(next((text for text in ahead if text != ""), ""), str):
        return texts
    return (text or [] for text in texts)


def _passages(result: Result) -> tuple[list[list[str]], Any]:
    """The tokens of a result's passages, and all their columns."""
    if isinstance(result, Passages) and not len(result):
        raise WordvaneError(f"There are no passages to score. {result.summary()}")
    tokens, table = [str(text).split() for text in as_texts(result)], as_table(result)
    if isinstance(result, Passages):  # The uses in one document are not independent.
        table = table.append_column("source_document", [result.document_numbers])
    return tokens, table
