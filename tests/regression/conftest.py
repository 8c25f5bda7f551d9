import numpy as np
import pandas as pd
import pytest

import wordvane as wv

TOPICS = {name: [f"{name}{at}" for at in range(12)] for name in ("cut", "fair", "late", "any")}


@pytest.fixture(scope="session")
def vectors():
    rng = np.random.default_rng(0)
    centres = np.repeat(np.eye(4, 8), 12, axis=0)
    return wv.Vectors(
        [word for topic in TOPICS.values() for word in topic],
        centres + 0.2 * rng.normal(size=(48, 8)),
    )


@pytest.fixture(scope="session")
def speeches():
    """Around "tax", party R says cut… and D says fair…, and both say late… more as years pass."""
    rng, rows = np.random.default_rng(1), []
    for speaker in range(24):
        party = "DR"[speaker % 2]
        for year in rng.integers(1950, 2000, 1 + speaker % 4).tolist():
            late = (year - 1950) / 100
            topics = ["cut" if party == "R" else "fair", "late", "any"]
            words = [
                rng.choice(TOPICS[t]) for t in rng.choice(topics, 40, p=[0.3, late, 0.7 - late])
            ]
            for at in rng.choice(40, 1 + speaker % 3):
                words[at] = "tax"
            words[rng.choice([at for at in range(40) if words[at] != "tax"])] = "unlisted"
            region = "NSW"[speaker // 2 % 3]
            rows.append((" ".join(words), f"s{speaker}", party, region, year))
    return pd.DataFrame(rows, columns=["text", "speaker", "party", "region", "year"])


@pytest.fixture(scope="session")
def corpus(speeches):
    return wv.Corpus(speeches, column="text", keep_columns=True)


@pytest.fixture(scope="session")
def fit(corpus, vectors):
    return wv.regress(corpus, vectors, "tax", on=["party", "region", "year"], unit="speaker")


@pytest.fixture(scope="session")
def axis(vectors):
    return wv.Axis(vectors, TOPICS["cut"][:4], TOPICS["fair"][:4])
