import json

import numpy as np
import pytest

import wordvane as wv
from wordvane import bias
from wordvane.reference import debiasing_word_embeddings as reference


@pytest.fixture(scope="session")
def textbook():
    """The reference layer's fixture, with it as `vectors`, `concept` and `test`."""
    fixture = reference.make_fixture()
    concept = bias.Concept(
        defining=fixture["definitional_pairs"], equality=fixture["equality_sets"]
    )
    test = bias.WeatTest(*(fixture["weat_sets"][key] for key in "XYAB"))
    vectors = wv.Vectors(fixture["vocab"], fixture["E"])
    return fixture | {"vectors": vectors, "concept": concept, "test": test}


@pytest.fixture(scope="session")
def wealth():
    return bias.Concept(
        name="wealth",
        poles=["rich", "poor"],
        defining=[(f"rich{n}", f"poor{n}") for n in range(4)],
        equality=[("lord", "serf")],
        protected=["gold"],
    )


@pytest.fixture(scope="session")
def planted(wealth):
    """Axis 0 is wealth. In the words w0 to w799, axis 1 is a stereotype that goes with it."""
    rng = np.random.default_rng(0)
    ordinary = rng.normal(size=(800, 24))
    ordinary[:, 1] += 3 * ordinary[:, 0]
    pairs = np.repeat(rng.normal(size=(5, 24)), 2, axis=0) + 0.02 * rng.normal(size=(10, 24))
    pairs[:, 0] = [3, -3] * 4 + [4, -1]
    words = [word for pair in (*wealth.defining, *wealth.equality) for word in pair]
    words += ["gold", *(f"w{n}" for n in range(800))]
    return wv.Vectors(words, np.vstack([pairs, np.ones(24), ordinary]))


@pytest.fixture(scope="session")
def stereotype(planted):
    """A test whose targets are the planted words that lean furthest."""
    words = sorted(planted.words[11:], key=lambda word: -planted[word][0])
    sides = ([f"{pole}{n}" for n in range(4)] for pole in ("rich", "poor"))
    return bias.WeatTest(words[:6], words[-6:], *sides, name="stereotype")


@pytest.fixture(scope="session")
def faiths():
    """Three poles in the first two axes, with a concept for them."""
    rng = np.random.default_rng(1)
    angles = np.arange(3) * 2 * np.pi / 3
    groups = np.repeat(rng.normal(size=(4, 16)), 3, axis=0)
    groups[:, :2] = np.tile(2 * np.column_stack([np.cos(angles), np.sin(angles)]), (4, 1))
    groups[9, 0] += 1
    names = [[f"{pole}{n}" for pole in ("sun", "moon", "star")] for n in range(4)]
    words = [word for group in names for word in group] + [f"w{n}" for n in range(600)]
    concept = bias.Concept(poles=["sun", "moon", "star"], defining=names[:3], equality=names[3:])
    return wv.Vectors(words, np.vstack([groups, rng.normal(size=(600, 16))])), concept


@pytest.fixture(scope="session")
def bolukbasi(shared):
    """The published lists, and as `concept` with the neutral professions."""
    lists = json.loads((shared / "data/wordlists/bolukbasi.json").read_text("utf-8"))
    professions = [word for word, *_ in lists["professions"]]
    concept = bias.Concept(
        defining=[pair[::-1] for pair in lists["definitional_pairs"]],
        equality=lists["equalize_pairs"],
        protected=lists["gender_specific_full"],
        neutral=[word for word in professions if word not in lists["gender_specific_full"]],
    )
    return lists | {"professions": professions, "concept": concept}
