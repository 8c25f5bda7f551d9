"""The rows of docs/from-r.md that promise an R package's numbers, against those that it prints.

sweater's figures are from the README of version 0.1.8. conText's are in the regression's tests.
"""

import numpy as np
import pytest

import wordvane as wv
from wordvane import bias

MALE = "he son his him father man boy himself male brother sons fathers men boys males brothers"
FEMALE = "she daughter hers her mother woman girl herself female sister daughters mothers women"
MALE = [*MALE.split(), "uncle", "uncles", "nephew", "nephews"]
FEMALE = [*FEMALE.split(), "girls", "females", "sisters", "aunt", "aunts", "niece", "nieces"]
JOBS = ["nurse", "engineer", "carpenter", "librarian", "soldier"]


def scores(measure):
    return np.array([row["score"] for row in measure.rows()])


def test_sweaters_weat_with_sets_of_one_size(shared):
    result = bias.weat(wv.load(shared / "data/glove-weat7.bin"), "weat7")
    assert result.effect_size == pytest.approx(1.055015, abs=1e-6)
    assert result.mean_difference == pytest.approx(0.02486533, abs=1e-7)


def test_sweaters_mac_is_one_less_ours(gnews13k):
    printed = [0.143781092, 0.103448025, 0.259775292, 0.079040760, 0.238053858]
    assert 1 - scores(bias.mac(gnews13k, JOBS, [MALE])) == pytest.approx(printed, abs=1e-5)


def test_sweaters_ect(gnews13k):
    to_male = np.array([0.2187359, 0.16052771, 0.4006367, 0.1237070, 0.3599860])
    to_female = np.array([0.4470728, 0.03511008, 0.2425019, 0.3147546, 0.3076572])
    found = scores(bias.ect(gnews13k, JOBS, MALE, FEMALE))
    assert found == pytest.approx(to_male - to_female, abs=1e-5)
