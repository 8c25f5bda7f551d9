import numpy as np
import pytest

import wordvane as wv


def test_each_row_is_the_mean_over_the_templates_in_any_batches():
    sizes = []

    def encode(texts):
        sizes.append(len(texts))
        return [[len(text), text.count("a")] for text in texts]

    vectors = wv.from_encoder(encode, ["a", "bb", "aaa"], templates=["{}", "{} {}."], batch_size=4)
    assert (vectors.matrix.tolist(), sizes) == ([[2.5, 1.5], [4, 0], [5.5, 4.5]], [4, 2])


@pytest.mark.parametrize(
    "answer", [lambda n: np.ones((n + 1, 2)), lambda n: np.full((n, 2), np.nan), lambda n: "text"]
)
def test_a_wrong_answer_is_refused(answer):
    with pytest.raises(wv.WordvaneError, match="encode"):
        wv.from_encoder(lambda texts: answer(len(texts)), ["a", "b"])
