"""A corpus's stream as plain lists, checked against its counts on the way."""

from collections import Counter

import numpy as np

import wordvane as wv
from wordvane.corpus import corpus_data
from wordvane.corpus.stream import DOCUMENT_END


def documents_of(corpus, *, resampled=False):
    """Each document, as its lines of words, rare ones too."""
    words = corpus_data(corpus).tokens.words.strings(
        np.arange(len(corpus_data(corpus).tokens.words))
    )
    documents, lines, line = [], [], []
    for token in corpus_data(corpus).stream.read(0, len(corpus_data(corpus).stream)).tolist():
        if token >= 0:
            line.append(words[token])
            continue
        lines.append(line)
        line = []
        if token == DOCUMENT_END:
            documents.append(lines)
            lines = []
    assert not line + lines
    counts = Counter(word for lines in documents for line in lines for word in line)
    facts = corpus_data(corpus).describe()
    assert facts["tokens"] == counts.total()
    assert facts["lines"] == sum(map(len, documents))
    assert facts["documents"] == len(documents)
    if not resampled:
        ranked = sorted(counts.items(), key=lambda item: (-item[1], item[0]))
        assert list(zip(words, corpus_data(corpus).tokens.counts.tolist(), strict=True)) == ranked
    return documents


def lines_of(corpus):
    return [line for lines in documents_of(corpus) for line in lines]


def read(source, **options):
    """The lines of a source, with no word left out."""
    return lines_of(wv.Corpus(source, min_count=1, **options))
