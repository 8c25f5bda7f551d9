"""Documents from a known process, so that a study's answer can be checked.

Each line is about one of several topics. A word belongs to one topic and is lent to a second, to a
degree that differs from document to document, as authors and occasions differ.
"""

import numpy as np

TOPICS, WORDS_A_TOPIC = 8, 20
LINES, LINE_LENGTH = 20, 8
WORDS = [f"t{topic}_{rank}" for topic in range(TOPICS) for rank in range(WORDS_A_TOPIC)]


def documents(count, rng, *, moved=(), thinned=(), one_author=False):
    """Texts of several lines. Words `moved` change topic, and those `thinned` only grow rarer."""
    places = np.arange(len(WORDS))
    own, rank = np.divmod(places, WORDS_A_TOPIC)
    second = (own + 1 + rank % 2) % TOPICS
    own = np.where(np.isin(WORDS, moved), (own + TOPICS // 2) % TOPICS, own)
    frequency = np.where(np.isin(WORDS, thinned), 0.1, 1) / (rank + 2)
    texts = []
    for at in range(count):
        if at == 0 or not one_author:
            burst, lent = rng.gamma(2, size=len(WORDS)), rng.beta(0.5, 1.5, len(WORDS))
        weights = np.zeros((TOPICS, len(WORDS)))
        weights[own, places], weights[second, places] = 1 - lent, lent
        cumulative = np.cumsum(weights * frequency * burst, axis=1)
        topics = rng.choice(TOPICS, LINES, p=rng.dirichlet(np.ones(TOPICS)))
        lines = (
            np.searchsorted(row, row[-1] * rng.random(LINE_LENGTH)) for row in cumulative[topics]
        )
        texts.append("\n".join(" ".join(WORDS[at] for at in line) for line in lines))
    return texts


def speeches(speakers, each, rng):
    """A table's columns, for speakers who keep their habits through `each` texts."""
    texts = [text for _ in range(speakers) for text in documents(each, rng, one_author=True)]
    return {"text": texts, "speaker": [at // each for at in range(len(texts))]}
