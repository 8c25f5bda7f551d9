import numpy as np

import wordvane as wv


def read(table):
    return wv.Corpus(table, column="text", keep_columns=True)


def mean_contexts(texts, vectors, word, window=6):
    """Each use's document and mean context, by the definition."""
    found = []
    for number, tokens in enumerate(map(str.split, texts)):
        for at in (at for at, token in enumerate(tokens) if token == word):
            near = tokens[max(0, at - window) : at] + tokens[at + 1 : at + 1 + window]
            if near := [token for token in near if token in vectors]:
                found.append((number, vectors[near].astype(float).mean(axis=0)))
    return map(np.array, zip(*found, strict=True))
