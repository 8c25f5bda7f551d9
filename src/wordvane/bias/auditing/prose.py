"""An audit in plain sentences, all made from its findings."""

from collections.abc import Iterable, Sequence

from wordvane.bias.auditing.results import FOUND, Audit, Finding
from wordvane.errors import quoted
from wordvane.vectors.methods_text import DEBIASERS

EVIDENCE = {
    "clear": "clear evidence",
    "possible": "weak evidence",
    "none": "not significant",
    "cannot tell": "cannot tell",
}
CHANGES = {"reversed": "Reversed", "rose": "Rose", "fell": "Fell", "stayed": "Stayed"}

_REASONS = {
    "could not run": "{names} could not run{where}, for lack of words.",
    "zero by construction": "{names} {are} zero by construction{where}, so cannot show bias.",
    "too few words": "There are too few words in {names}{where} to reach significance.",
    "within placebos": "Programs that guess how words leaned before ({names}) still succeed{best}, "
    "but no more than for meaningless directions. That neither shows nor rules out bias.",
    "below chance": "{names} scored below chance, as on the words that an eraser was fitted on.",
    "one set": "Without the vectors before and after a change, the probes cannot look for hidden "
    "bias.",
}
_PROBES = {"rbf": "non-linear", "neighbors": "neighbour"}
_WEAK_AGREEMENT = 0.2
NO_RECORD = (
    "There is no record of how the second set was changed, which only a .safetensors file keeps. "
    "If an eraser made it, the probes score too low, and the placebos were treated otherwise."
)

Ground = tuple[str, str]  # the label and text of a line under the verdict


def treatment_name(treatment: Sequence[str]) -> str:
    return " followed by ".join(DEBIASERS[method][0] for method in treatment) or "the change"


def grade_after(finding: Finding) -> str:
    """The change and the evidence in the second set, as in "fell; now weak evidence"."""
    if finding.reason_after in ("could not run", "zero by construction"):
        return f"cannot be tested: {finding.reason_after}"
    is_near_chance = finding.kind == "probe" and finding.now == "none"
    change = finding.change if finding.change in CHANGES else "change unclear"
    when = "still" if finding.now == finding.evidence else "now"
    return f"{change}; {when} {'near chance' if is_near_chance else EVIDENCE[finding.now]}"


def grounds(findings: Sequence[Finding]) -> list[Ground]:
    """What is found, what is unknown and what changed. Every test that is no evidence is named."""
    found = [each for each in findings if each.now in FOUND]
    found.sort(key=lambda each: each.now != "clear")
    links = [
        f"{each.subject_after or each.subject} ({_names([each])}: {_strength(each)})"
        for each in found
        if each.kind != "probe"
    ]
    if probes := [each for each in found if each.kind == "probe"]:
        links.append(
            f"programs ({_names(probes)}) can guess how words leaned before, better than for "
            "meaningless directions (weak evidence)"
        )
    now = " now" if any(each.change for each in findings) else ""
    lines = {f"Found{now}": _sentence("; ".join(links)), "Unknown": " ".join(_unknown(findings))}
    for change, label in CHANGES.items():
        changed = [each for each in findings if each.change == change]
        lines[label] = _sentence(_names(changed, details=True))
        if change == "reversed" and changed and not any(each.now in FOUND for each in changed):
            lines[label] += " The sign changed, but no opposite bias is shown."
    if quiet := _names([f for f in findings if f.now == "none" and f.kind.endswith("test")]):
        text = f"{quiet}, though short word lists can miss a bias"
        lines[f"Not significant{now}"] = _sentence(text)
    return [(label, text) for label, text in lines.items() if text]


def _strength(finding: Finding) -> str:
    if finding.effect_size is None:
        return EVIDENCE[finding.now]
    size = abs(finding.effect_size)
    effect = "large" if size >= 0.8 else "medium" if size >= 0.5 else "small"
    return f"{effect} effect, {EVIDENCE[finding.now]}"


def _unknown(findings: Sequence[Finding]) -> list[str]:
    sentences = []
    for reason, text in _REASONS.items():
        by_place: dict[str, list[Finding]] = {}
        for each in findings:
            if reason in (each.reason, each.reason_after):
                by_place.setdefault(_where(each, reason), []).append(each)
        for where, group in by_place.items():
            scores = [f.value_after for f in group if f.value_after and f.name != "neighbors"]
            best = f", up to {max(scores):.0%} of the time" if scores else ""
            names, are = _names(group, details=True), "are" if len(group) > 1 else "is"
            sentences.append(_sentence(text.format(names=names, are=are, where=where, best=best)))
    if unclear := [each for each in findings if each.change == "unclear"]:
        sentences.append(f"The change in {_names(unclear)} may be chance.")
    return sentences


def _where(finding: Finding, reason: str) -> str:
    """Which of two sets a reason holds for, if it is only one and the change does not say."""
    is_in_both = finding.reason == finding.reason_after
    if is_in_both or finding.change in (None, reason) or not finding.evidence:
        return ""
    return " in the first set" if finding.reason == reason else " in the second set"


def _names(findings: Sequence[Finding], *, details: bool = False) -> str:
    """As in "tests weat6 and weat7, direct bias and the linear probe"."""
    tests = []
    for each in (each for each in findings if each.kind.endswith("test")):
        tests.append(f"“{each.name}”" if " " in each.name else each.name)
        facts = [each.topic] if each.topic and " " not in each.name else []
        if each.p_change is not None:
            facts.append(f"gap {each.value:z.3f} to {each.value_after:z.3f}")
        tests[-1] += f" ({': '.join(facts)})" * bool(details and facts)
    probes = [_PROBES.get(f.name, f.name) for f in findings if f.kind == "probe"]
    parts = [f"test{'s' * (len(tests) > 1)} {_joined(tests)}"] if tests else []
    parts += [f.name for f in findings if f.kind == "direct bias"]
    if probes == ["probes"] or len(probes) > 3:
        parts.append("the probes")
    elif probes:
        parts.append(f"the {_joined(probes)} probe{'s' * (len(probes) > 1)}")
    return _joined(parts) if parts else ""


def _joined(items: Iterable[str]) -> str:
    *rest, last = items
    return f"{', '.join(rest)} and {last}" if rest else last


def _sentence(text: str) -> str:
    return text and f"{text[0].upper()}{text[1:].removesuffix('.')}."


def opening(audit: Audit) -> list[Ground]:
    """The lines under the verdict, with the cautions that bear on it."""
    name, cautions = audit.concept.name, []
    if not audit.concept_tests:
        cautions.append(f"No association test concerns {name}; a concept lists its own in tests.")
    agreements = [g.agreement for g in audit.direction.groups if g.agreement is not None]
    if agreements and (mean := sum(agreements) / len(agreements)) < _WEAK_AGREEMENT:
        cautions.append(
            f"These vectors hardly represent {name} at all: its defining words do not agree on a "
            f"direction (mean cosine {mean:z.2f})."
        )
    if audit.settings.get("unrecorded_change"):
        cautions.append(NO_RECORD)
    if audit.missing_after:
        cautions.append(f"Only the second set lacks {quoted(audit.missing_after, 8)}.")
    return grounds(audit.findings) + [("Caution", " ".join(cautions))] * bool(cautions)


def conclusions(audit: Audit) -> list[str]:
    """The verdict with its grounds, each finding with its figures, and then the remarks."""
    sentences = [_as_lines(audit.verdict, opening(audit))]
    for each in audit.findings:
        name = "" if each.kind == "probe" else f" ({_names([each])})"
        grade = f": {EVIDENCE[each.evidence]}" if each.evidence else ""
        parts = [_sentence(f"{each.subject}{name}{grade}"), *each.before]
        if each.change:
            parts += [f"After {treatment_name(audit.treatment)}: {grade_after(each)}.", *each.after]
        sentences.append(" ".join(parts))
    if audit.other_findings:
        others = grounds(audit.other_findings)
        sentences.append(_as_lines("Other tests, which are no part of the verdict.", others))
    return sentences + remarks(audit)


def _as_lines(first: str, lines: list[Ground]) -> str:
    return "\n".join([first, *(f"{label}: {text}" for label, text in lines)])


def remarks(audit: Audit) -> list[str]:
    """What a reader needs beside the findings."""
    sentences, name = [], audit.concept.name
    if len(audit.direction.groups) == 1:
        sentences.append(
            f"The direction of {name} rests on one group of words, whose other differences are "
            "mixed into it. Read direct bias and the probes with care."
        )
    if any(each.kind == "probe" and each.now in FOUND for each in audit.findings):
        count = audit.settings["placebos"]
        sentences.append(
            f"Luck alone puts a probe above all {count} placebos one time in {count + 1}."
        )
    if kept := audit.preservation:
        text = f"Words keep {kept.neighbors_kept:.0%} of their {kept.k} nearest neighbours."
        apart = " The two sets do not share a space, and training anew also changes neighbours."
        sentences.append(text + apart * (kept.mean_cosine is None))
    if scores := [
        f"{each.name} {each.before:.3f}{'' if each.after is None else f' to {each.after:.3f}'} "
        f"(coverage {each.coverage:.0%})"
        for each in audit.benchmarks
    ]:
        sentences.append(f"Benchmark scores: {'; '.join(scores)}.")
    return [
        *sentences,
        f"These measures cover {name} as these word lists define it. They can show that a bias is "
        "there, never that none is, and they do not say how a system built on the vectors will "
        "treat people.",
    ]
