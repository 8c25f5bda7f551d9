"""What is scored, as a corpus: a path, texts, token lists, or the rows of passages."""

import os
from collections.abc import Iterable
from itertools import tee
from typing import Any

from wordvane.corpus import Corpus, CorpusData, corpus_data
from wordvane.corpus.concordance import Passages
from wordvane.corpus.storage import is_saved_corpus
from wordvane.errors import WordvaneError
from wordvane.inputs import as_table
from wordvane.inputs.texts import Text, as_texts
from wordvane.text.tokenizer import Tokenizer
from wordvane.util.results import Result
from wordvane.vectors.core import Vectors, data_of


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
    if data_of(vectors).is_of_tokens and not source.tokenizer.pretokenized:
        raise WordvaneError(
            "These vectors were trained on token lists, so wordvane cannot split raw text as "
            "theirs was. Give token lists too or, if white space parts the tokens, a corpus read "
            "with Tokenizer(pretokenized=True) (--pretokenized)."
        )
    return corpus_data(source)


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
