"""The findings of direct bias and of the probes, which use the concept's direction."""

from collections.abc import Sequence

from wordvane.bias.association import permutation
from wordvane.bias.auditing.association_findings import p_text
from wordvane.bias.auditing.changes import SIGNIFICANT, graded
from wordvane.bias.auditing.results import DirectBias, Finding, Probe

NEAR_CHANCE = 0.1
CLEAR_DIRECT_BIAS = 0.01  # stricter than for tests, which must pass two checks

_PROBES = {
    "clustering": "clustering",
    "linear": "a linear classifier",
    "rbf": "a non-linear classifier",
    "neighbors": "their neighbours",
}
_GUESSING = "guessing which way words leaned at first"


def direct_finding(
    bias: DirectBias, poles: Sequence[str], is_listed: bool, projected: Sequence[bool]
) -> Finding:
    """`is_listed` if the words were named as neutral. `projected` says of each set whether its
    record has hard debiasing."""

    def grade(value: float, p: float | None, is_projected: bool) -> tuple[str, str, list[str]]:
        if value < bias.chance / (3 if is_projected else 10):
            why = f"{value:.3f}, as after removing this very direction. Bias could hide here."
            return "cannot tell", "zero by construction", [why]
        p = p or 1
        text = f"{value:.3f}, on a scale from 0 to 1."
        share = f"{p:.{int(p < 0.01)}%} of concepts made of random words score as high."
        evidence = "clear" if is_listed and p < CLEAR_DIRECT_BIAS else "possible"
        return evidence if p < SIGNIFICANT else "none", "", [text, share]

    subject = f"{bias.measured:,} {bias.description} leaning {' or '.join(poles)}"
    evidence, reason, before = grade(bias.before, bias.p_placebo, projected[0])
    finding = Finding("direct bias", "direct bias", subject, evidence, before, None, [], None)
    finding = finding._replace(reason=reason, value=None if reason else bias.before)
    if len(projected) == 1:
        return finding
    if bias.after is None:
        lacking = ["The second set lacks the words that define the concept."]
        return _unknown_after(finding, "could not run", lacking)
    evidence, reason_after, after = grade(bias.after, bias.p_placebo_after, projected[1])
    if reason_after:
        return _unknown_after(finding, reason_after, after)._replace(change=reason_after)
    finding = finding._replace(evidence_after=evidence, value_after=bias.after)
    if reason or bias.p_change is None:
        return finding._replace(after=after, change="not measured")
    return finding._replace(
        after=[*after, f"For the change, {p_text(bias.p_change)}."],
        change=graded(bias.before, bias.after, bias.p_change),
        p_change=bias.p_change,
    )


def probe_findings(probes: list[Probe]) -> list[Finding]:
    """The findings of probes that ran on two sets, or one finding that says that none could."""
    if not probes:
        blank = Finding("probe", "probes", _GUESSING, None, [], None, [], None)
        return [_unknown_after(blank, "could not run", ["There are too few words for the probes."])]
    p_holm = permutation.holm([1 if each.p_change is None else each.p_change for each in probes])
    return list(map(_probe, probes, p_holm))


def probes_need_the_original() -> Finding:
    """For one set of vectors, whose probes could only recover labels taken from that set."""
    why = ["The probes need the vectors before and after a change: audit both together."]
    finding = Finding("probe", "probes", _GUESSING, "cannot tell", why, None, [], None)
    return finding._replace(reason="one set")


def _unknown_after(finding: Finding, reason: str, sentences: list[str]) -> Finding:
    return finding._replace(
        evidence_after="cannot tell", after=sentences, change="not measured", reason_after=reason
    )


def _probe(probe: Probe, p_holm: float) -> Finding:
    def shown(value: float) -> str:
        return f"{value:z.2f}" if probe.name == "neighbors" else f"{value:.0%}"

    assert probe.after is not None
    measure = "Correlation {}" if probe.name == "neighbors" else "{} right"
    score, excess = measure.format(shown(probe.after)), probe.after - probe.chance
    ends = f"{shown(probe.placebo_low)} to {shown(probe.placebo_high)}"
    placebos = f"after removing a meaningless direction ({ends})"
    if excess < -NEAR_CHANCE:
        evidence, reason = "cannot tell", "below chance"
        text = f"{score}: below chance, as on the words that an eraser was fitted on."
    elif excess <= NEAR_CHANCE:
        evidence, reason, text = (
            "none",
            "",
            f"{score}: near chance. A stronger probe might do better.",
        )
    elif probe.after > probe.placebo_high:
        evidence, reason, text = "possible", "", f"{score}, better than {placebos}."
    else:
        evidence, reason = "cannot tell", "within placebos"
        text = f"{score}, but no better than {placebos}."
    return Finding(
        kind="probe",
        name=probe.name,
        subject=f"{_GUESSING}, by {_PROBES[probe.name]}",
        evidence=None,
        before=[f"{measure.format(shown(probe.before))}; chance is {shown(probe.chance)}."],
        evidence_after=evidence,
        after=[text, f"For the change, {p_text(p_holm)}."],
        change=graded(max(probe.before - probe.chance, 0), max(excess, 0), p_holm),
        reason_after=reason,
        value=probe.before,
        value_after=probe.after,
        p_change=p_holm,
    )
