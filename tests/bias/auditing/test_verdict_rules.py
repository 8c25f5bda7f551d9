"""What holds of the verdict and its grounds for every mix of findings."""

import re

from hypothesis import given, settings
from hypothesis import strategies as st

from wordvane.bias.auditing import findings as changes
from wordvane.bias.auditing import prose, verdict
from wordvane.bias.auditing.results import FOUND, Finding

NO_EVIDENCE = ["could not run", "zero by construction"]
TEST_STATES = ["none", "clear", "possible", *NO_EVIDENCE, "too few words"]
PROBE_STATES = ["none", "possible", "within placebos", "below chance"]
MEASURED = ["stayed", "fell", "rose", "unclear"]
ABSENT = re.compile(r"\bno\b.*\b(found|finds)\b|no longer|unbiased|gone|free of|\bremoved\b", re.I)
CLAIMS = {"fell": "reduced|lowered", "rose": "increased|raised", "reversed": "reversed"}


def state(drawn):
    """The evidence and the reason."""
    return (drawn, "") if drawn in ("none", *FOUND) else ("cannot tell", drawn)


@st.composite
def mixes(draw):
    is_compared, findings = draw(st.booleans()), []
    names = {
        "test": [f"own{n}" for n in range(draw(st.integers(0, 3)))],
        "direct bias": ["direct bias"],
        "probe": ["clustering", "linear", "rbf"][: draw(st.integers(0, 3)) * is_compared],
        "other test": ["given"] * draw(st.integers(0, 1)),
    }
    # Nothing found is the rare and risky case, so some mixes are held close to it.
    most = draw(st.sampled_from([1, 2, 6]))
    for kind, name in [(key, name) for key in names for name in names[key]]:
        states = PROBE_STATES if kind == "probe" else TEST_STATES
        states = (
            states if most == 6 else ["none"] * 3 + [draw(st.sampled_from(states))] * (most - 1)
        )
        before, after = (draw(st.sampled_from(states)) for _ in range(2))
        evidence, reason = (None, "") if kind == "probe" else state(before)
        finding = Finding(kind, name, "a with b", evidence, [], None, [], None, reason)
        if is_compared:
            change = draw(st.sampled_from(MEASURED + ["reversed"] * kind.endswith("test")))
            if after in NO_EVIDENCE or reason in NO_EVIDENCE:
                change = after if after == "zero by construction" else "not measured"
            evidence, reason = state(after)
            finding = finding._replace(evidence_after=evidence, reason_after=reason, change=change)
        findings.append(finding)
    return findings


def check(findings):
    rule, headline = verdict.rule_for(findings), verdict.headline(findings, "age bias", "INLP")
    lines = dict(prose.grounds(findings))
    tests = [each for each in findings if each.kind.endswith("test")]
    own = [each for each in findings if each.kind == "test"]
    probes = [each for each in findings if each.kind == "probe"]

    is_open = any(f.now != "none" or f.evidence == "cannot tell" for f in tests + probes)
    if is_open or not (own or probes) or any(each.now in FOUND for each in findings):
        assert not ABSENT.search(headline)
    assert bool(ABSENT.search(headline)) == (rule.outcome == "not found")
    assert rule.outcome != "not found" or headline.endswith("does not rule it out.")
    is_found = any(each.now in FOUND for each in findings if each.kind != "other test")
    assert (rule.outcome == "found") == is_found
    assert " a age" not in headline

    for each in tests:
        assert (each.name in lines.get("Unknown", "")) == bool(
            each.reason or each.reason_after or each.change == "unclear"
        )
        assert (each.name in lines.get("Found now", lines.get("Found", ""))) == (each.now in FOUND)
        for change, label in prose.CHANGES.items():
            assert (each.name in lines.get(label, "")) == (each.change == change)

    shown = {each.change for each in own or probes}
    for change, words in CLAIMS.items():
        assert change in shown or not re.search(words, headline)
    # Only a bias that is still found, and has changed, may take the headline from a reversal.
    if any(f.change == "reversed" and (f.now in FOUND or not is_found) for f in own):
        assert "reversed" in headline
    if "fell" in shown and not shown & {"rose", "reversed"}:
        assert re.search(CLAIMS["fell"], headline)
    return rule


def test_the_rules_hold_for_every_mix_and_each_is_used():
    used = set()

    @settings(max_examples=1500, derandomize=True, deadline=None)
    @given(mixes())
    def run(findings):
        used.add(check(findings))

    run()
    assert used == {*verdict.ONE_SET, *verdict.TWO_SETS}


@settings(derandomize=True)
@given(st.floats(-1, 1), st.floats(-1, 1), st.floats(0.01, 1), st.floats(0, 0.1), st.booleans())
def test_a_change_is_claimed_only_by_its_own_test(before, after, spread, p_value, is_found):
    change = changes.GapChange(before, after, after / spread, p_value, 0)
    graded = changes.graded_gap(change, p_value, is_found)
    if p_value >= 0.05:
        assert graded in ("stayed", "unclear")
    elif before * after < 0 and (is_found or abs(change.effect_after) >= 0.2):
        assert graded == "reversed"
    assert graded != "fell" or abs(after) < abs(before)
    assert graded != "rose" or abs(after) > abs(before)
