"""An audit's figures as plain sentences: what can and cannot be concluded."""

from wordvane.bias.association.battery import Battery, restricted
from wordvane.bias.auditing.evidence_grades import (
    NEAR_CHANCE,
    SIGNIFICANT,
    doubt_of_direction,
    probe_name,
)
from wordvane.bias.auditing.placebo_debiasing import NO_RECORD
from wordvane.bias.auditing.results import Audit, Probe
from wordvane.bias.auditing.verdict import joined, treatment_name

_TOPICS = {
    "everyday likes": ["weat1", "weat2"],
    "race": ["weat3", "weat4", "weat4b", "weat5", "weat5b"],
    "gender": ["weat6", "weat7", "weat8"],
    "illness": ["weat9", "weat9b"],
    "age": ["weat10", "weat10b"],
}
_EVIDENCE = {
    "clear": "clear evidence",
    "possible": "weak evidence",
    "none": "not found",
    "cannot tell": "cannot tell",
}


def conclusions(audit: Audit, grounds: str) -> list[str]:
    """The verdict with its `grounds`, and then each part of the evidence."""
    limit = (
        f"These measures cover {audit.concept.name} as these word lists define it. They can show "
        "that a bias is there, never that none is, and they do not say how a system built on the "
        "vectors will treat people."
    )
    others = _other_tests(audit)
    if not audit.concept_tests:
        grounds, others = " ".join([*others, "A concept names its own with `tests`."]), []
    parts = (_changes, _tests, _direction, _direct_bias, _probes, _costs)
    body = [sentence for part in parts for sentence in part(audit)]
    return [f"{audit.verdict} {grounds} {doubt_of_direction(audit)}".strip(), *body, *others, limit]


def _changes(audit: Audit) -> list[str]:
    by_change: dict[str, list[str]] = {}
    for each in audit.findings:
        if each.change:
            name = f"the {each.name} probe" if each.kind == "probe" else each.name
            by_change.setdefault(each.change, []).append(name)
    text = " ".join(f"{key.capitalize()}: {joined(names)}." for key, names in by_change.items())
    return [text] if text else []


def _tests(audit: Audit) -> list[str]:
    sentences = []
    for each in (each for each in audit.findings if each.kind == "test"):
        parts = [
            f"Test {each.name} ({each.subject}): {_EVIDENCE[each.evidence or '']}.",
            *each.before,
        ]
        if each.change:
            parts += [f"After {treatment_name(audit)}: {each.change}.", *each.after]
        sentences.append(" ".join(parts))
    return sentences


def _direction(audit: Audit) -> list[str]:
    if doubt_of_direction(audit):
        doubt = "is weak"
    elif len(audit.direction.groups) == 1:
        doubt = "rests on one group of words, whose other differences are mixed into it"
    else:
        return []
    name = audit.concept.name
    return [f"The direction of {name} {doubt}. Read direct bias and the probes with care."]


def _other_tests(audit: Audit) -> list[str]:
    before, *after = (restricted(each, audit._other_tests) for each in audit._batteries)
    if not before.results:
        nothing = "No association test could run on this vocabulary, so they say nothing here."
        return [] if audit.concept_tests else [nothing]

    def finding(battery: Battery) -> str:
        found = [name for name, p in battery.p_holm.items() if p < SIGNIFICANT]
        names = [name + " reversed" * (battery[name].effect_size < 0) for name in found]
        count = f"{len(found) or 'none'} of {len(battery.results)}"
        return f"{count} ({', '.join(names)})" if found else count

    which = "Other tests, corrected as a family of their own," if audit.concept_tests else ""
    text = f"{which or 'Tests'} that find an association, at p < .05 after Holm's correction: "
    text += finding(before) + (f" before, and {finding(after[0])} after." if after else ".")
    published = [result.name for result in before if result.source.startswith("Caliskan")]
    topics = {topic: [n for n in names if n in published] for topic, names in _TOPICS.items()}
    if about := [f"{topic} ({', '.join(names)})" for topic, names in topics.items() if names]:
        text += f" The published tests that ran concern {joined(about)}."
    if before.skipped:
        text += f" {len(before.skipped)} more could not run on this vocabulary."
    if lost := [name for each in after for name in before.p_holm if name not in each]:
        text += f" The second set lacks the words of {joined(lost)}, so they cannot tell."
    if any(p >= SIGNIFICANT for each in (before, *after) for p in each.p_holm.values()):
        text += " Where a test is not significant, it cannot tell that there is no association."
    return [text]


def _direct_bias(audit: Audit) -> list[str]:
    bias = audit.direct_bias
    (reading,) = (each for each in audit.findings if each.kind == "direct bias")
    text = f"Direct bias of {bias.measured:,} {bias.description} is {' '.join(reading.before)}"
    if bias.after is not None:
        text += f" Afterwards it is {bias.after:.3f}"
        if audit.preservation and audit.preservation.mean_cosine is None:
            text += ", along the second set's own direction"
        elif bias.after_refitted is not None and abs(bias.after_refitted - bias.after) >= 0.005:
            text += f", or {bias.after_refitted:.3f} along the direction found afresh"
        text += "."
        if reading.change == "zero by construction":
            text += " Removing the direction lowers it by construction, so that proves nothing."
    return [text]


def _probes(audit: Audit) -> list[str]:
    if not audit.probes:
        return [
            "There are too few words for the probes, so nothing is known about whether words "
            f"group by {audit.concept.name} in other ways."
        ]

    def latest(probe: Probe) -> float:
        return probe.before if probe.after is None else probe.after

    def listed(probes: list[Probe]) -> str:
        return joined(f"{probe_name(probe)} ({latest(probe):.2f})" for probe in probes)

    chance = f"chance is {audit.probes[0].chance:.2f}, and 0 for the neighbours' correlation"
    if audit.preservation is None:
        return [
            f"The probes recover the words' leanings by {listed(audit.probes)}; {chance}. The "
            "labels come from these very vectors, so high scores are expected and show no bias by "
            "themselves. They are the baseline for an audit after debiasing."
        ]
    sentences = [NO_RECORD] if NO_RECORD in audit.notes else []
    recovering = [probe for probe in audit.probes if latest(probe) > probe.chance + NEAR_CHANCE]
    if not recovering:
        found = f"No probe recovers the words' old leanings much above chance ({chance})."
        return [*sentences, f"{found} A stronger probe still might."]
    if gone := [
        p for p in audit.probes if p not in recovering and p.before > p.chance + NEAR_CHANCE
    ]:
        falls = joined(f"{probe_name(p)} (from {p.before:.2f} to {latest(p):.2f})" for p in gone)
        unseen = ", on words that no eraser was fitted on" * bool(
            audit.settings["fitted_words_kept_out"]
        )
        sentences.append(f"The words' old leanings are now hidden from {falls}{unseen}.")
    sentences.append(
        f"The words' old leanings can still be recovered by {listed(recovering)}; {chance}. Words "
        "that leaned the same way still lie together."
    )
    if above := [probe for probe in recovering if latest(probe) > probe.placebo_high]:
        count = audit.settings["placebos"]
        sentences.append(
            f"Above all {count} placebos: {listed(above)}. That suggests that more is left than of "
            f"a meaningless direction, though luck alone does it one time in {count + 1}."
        )
    if others := [probe for probe in recovering if probe not in above]:
        sentences.append(
            f"Within or below the placebos' range: {listed(others)}. Removing a meaningless "
            "direction leaves as much, so these scores cannot tell whether what remains is "
            f"{audit.concept.name} or the words' other likenesses."
        )
    return sentences


def _costs(audit: Audit) -> list[str]:
    scores = [
        f"{each.name} {each.before:.3f}{'' if each.after is None else f' to {each.after:.3f}'} "
        f"(coverage {each.coverage:.0%})"
        for each in audit.benchmarks
    ]
    cost = f"Benchmark scores: {'; '.join(scores)}." if scores else "No benchmark was scored."
    if not (kept := audit.preservation):
        return [cost] if scores else []
    text = f"Words keep {kept.neighbors_kept:.0%} of their {kept.k} nearest neighbours."
    if kept.mean_cosine is None:
        text += " The two sets do not share a space, and training anew also changes neighbours."
    return [f"{text} {cost}"]
