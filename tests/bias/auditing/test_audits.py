import json

import numpy as np
import pytest

import wordvane as wv
from wordvane import bias


@pytest.fixture(scope="module")
def audited(planted, wealth, stereotype):
    def run(after, **options):
        options = {"concept": wealth, "tests": stereotype, "placebos": 2} | options
        return bias.audit(planted, after=after, **options)

    return run


def probes(audit):
    return {probe.name: probe for probe in audit.probes}


def test_the_stereotype_outlives_hard_debiasing(audited, planted, wealth):
    audit = audited(bias.debias(planted, wealth), placebos=4)
    assert audit.direct_bias.before > 0.1
    assert audit.direct_bias.after == 0
    assert audit.battery.p_holm["stereotype"] < 0.01
    linear = probes(audit)["linear"]
    assert linear.after > 0.95 > linear.placebo_high
    text = " ".join(audit.conclusions)
    assert "can guess how words leaned before, better than for meaningless" in text
    assert "above all 4 placebos" in text
    assert "unbiased" not in json.dumps(audit.to_dict(), allow_nan=False).lower()


def test_probes_fall_to_chance_when_nothing_is_left(audited, planted):
    matrix = planted.matrix.copy()
    matrix[11:, :2] = 0
    audit = audited(wv.Vectors(planted.words, matrix))
    assert all(abs(probe.after - probe.chance) < 0.1 for probe in audit.probes)
    assert "A stronger probe might do better" in " ".join(audit.conclusions)


def test_fitted_words_are_kept_out_even_after_a_second_step(audited, planted, wealth):
    once = bias.debias(planted, wealth, method="leace")
    audit = audited(bias.debias(once, wealth))
    assert (audit.settings["fitted_words_kept_out"], audit.settings["probed_words"]) == (200, 600)
    assert probes(audit)["linear"].after < 0.7


def test_vectors_of_another_space_and_vocabulary(audited, planted):
    turn = np.linalg.qr(np.random.default_rng(0).normal(size=(30, 24)))[0]
    audit = audited(wv.Vectors(planted.words[:-1][::-1], planted.matrix[:-1][::-1] @ turn.T))
    assert audit.preservation.mean_cosine is None
    assert audit.preservation.neighbors_kept == pytest.approx(1, abs=0.001)
    assert audit.direct_bias.after == pytest.approx(audit.direct_bias.before, abs=1e-6)
    assert all(probe.after == pytest.approx(probe.before, abs=0.02) for probe in audit.probes)


def test_one_set_with_words_and_a_benchmark(audited, planted, tmp_path):
    lines = [f"w0 w{n} {planted.similarity('w0', f'w{n}'):.5f}" for n in range(1, 9)]
    (tmp_path / "pairs.txt").write_text("\n".join(lines))
    audit = audited(None, words=iter(["w1", "w2"]), benchmarks=tmp_path / "pairs.txt")
    assert audit.benchmarks == [("pairs.txt", pytest.approx(1), None, 1)]
    assert {shift.word for shift in audit.words} == {"w1", "w2"}
    assert all(row["after"] is None for row in audit.rows())
    assert "pairs.txt 1.000 (coverage 100%)" in " ".join(audit.conclusions)


def test_three_poles(faiths):
    vectors, concept = faiths
    audit = bias.audit(vectors, after=bias.debias(vectors, concept), concept=concept, placebos=1)
    linear = probes(audit)["linear"]
    assert linear.before > 0.9
    assert linear.chance == 1 / 3
    assert linear.after < 0.45
    assert {shift.pole for shift in audit.words} == set(concept.poles)
    assert "No association test concerns" in audit.conclusions[0]


def test_a_tiny_vocabulary_is_audited_without_probes(textbook):
    vectors, concept = textbook["vectors"], textbook["concept"]
    fair = bias.debias(vectors, concept)
    audit = bias.audit(vectors, after=fair, concept=concept, tests=textbook["test"])
    assert audit.probes == []
    assert "too few words for the probes" in " ".join(audit.conclusions)


def test_the_seed_fixes_the_result(audited):
    assert audited(None, placebos=1).to_dict() == audited(None, placebos=1).to_dict()


def test_unrelated_vectors_are_refused(audited):
    with pytest.raises(wv.WordvaneError, match="share 0 of their common words"):
        audited(wv.Vectors(["x", "y"], np.eye(2)))
