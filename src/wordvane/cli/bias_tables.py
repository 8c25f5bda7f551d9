"""Batteries, audits and records of debiasing, laid out for a terminal."""

import shutil
import textwrap
from collections.abc import Collection
from typing import TYPE_CHECKING

from wordvane.cli.printing import print_table, say
from wordvane.errors import quoted
from wordvane.util.results import Row

if TYPE_CHECKING:
    from wordvane.bias import Audit, Battery
    from wordvane.bias.debiasing.metadata import DebiasRecord

_WORDS_A_POLE = 5


def print_battery(battery: "Battery") -> None:
    say(battery.summary())
    print_table(
        [
            {
                "test": row["test"],
                "effect_size": row["effect_size"],
                "95% interval": _range(row["low"], row["high"]),
                "difference": row["mean_difference"],
                "p": row["p_value"],
                "p_holm": row["p_holm"],
                "p_placebo": row["p_placebo"],
                "p_method": row["p_method"],
                "sets": row["title"],
            }
            for row in battery.rows()
        ]
    )
    for result in battery.results:
        if result.missing:
            say(f"Missing from {result.name}: {quoted(result.missing, 50)}")


def print_debiasing(record: "DebiasRecord", total: int) -> None:
    from wordvane.bias.debiasing.metadata import cited_name

    removed, scaled = record.dimensions_removed, record.unit_length
    say(
        f"Took {removed} dimension{'s' * (removed != 1)} of {record.concept['name']} out by "
        f"{cited_name(record.method)}.{' Every row now has unit length.' * scaled}"
    )
    pieces = ", and the subwords" * record.subwords
    say(f"Changed    {record.changed:,} of {total:,} words{pieces}")
    lists = {
        "Equalized": ["/".join(group) for group in record.equalized],
        "Fitted on": record.fit_words,
        "Protected": record.protected,
        "Missing": record.missing,
    }
    for title, words in lists.items():
        if words:
            say(f"{title:11}{len(words):,}: {quoted(words, 5)}")


def debiased_words(record: "DebiasRecord") -> list[Row]:
    lists = {
        "neutralized": record.words or [],
        "equalized": [word for group in record.equalized for word in group],
        "protected": record.protected,
        "fitted": record.fit_words,
        "missing": record.missing,
    }
    return [{"word": word, "role": role} for role, words in lists.items() for word in words]


def print_audit(audit: "Audit") -> None:
    from wordvane.bias.auditing import prose
    from wordvane.bias.auditing.results import other_tests

    def section(title: str, rows: list[Row]) -> None:
        if audit.preservation is None:
            keys = [key for row in rows[:1] for key in row if not key.endswith("after")]
            rows = [{key.replace("before", "value"): row[key] for key in keys} for row in rows]
        if rows:
            say(f"\n{title}")
            print_table(rows)

    say(audit.direction.summary())
    own, others = audit.concept_tests, other_tests(audit)
    how = "(two-sided p, with Holm's correction)"
    section(f"Tests for {audit.concept.name} {how}", _test_rows(audit, own))
    section(
        f"{'Other associations' if own else 'Association tests'} {how}", _test_rows(audit, others)
    )
    if skipped := [test.name for test in audit.battery.skipped]:
        say(f"Skipped: {', '.join(skipped)}. The command weat says why.")
    bias = audit.direct_bias
    direct = {"before": bias.before, "after": bias.after, "random concepts": bias.chance}
    section("Direct bias", [{"words": f"{bias.measured:,} {bias.description}", **direct}])
    shifts = [[w for w in audit.words if w.pole == pole] for pole in audit.direction.poles]
    section("Leaning furthest", [w._asdict() for side in shifts for w in side[:_WORDS_A_POLE]])
    probes = [
        {
            "probe": probe.title,
            "before": probe.before,
            "after": probe.after,
            "chance": probe.chance,
            "placebo": probe.placebo,
            "placebos' range": _range(probe.placebo_low, probe.placebo_high),
        }
        for probe in audit.probes
    ]
    section("Can the words' leanings be recovered?", probes)
    section("Benchmarks", [cost._asdict() for cost in audit.benchmarks])
    say("\nConclusions")
    print_verdict(audit, *prose.remarks(audit))


def print_verdict(audit: "Audit", *remarks: str) -> None:
    from wordvane.bias.auditing.prose import opening

    width = min(100, shutil.get_terminal_size().columns)
    grounds = (f"- {label}: {text}" for label, text in opening(audit))
    for line in (audit.verdict, *grounds, *remarks):
        say(textwrap.fill(line, width, subsequent_indent="  " * line.startswith("-")))


def _test_rows(audit: "Audit", names: Collection[str]) -> list[Row]:
    from wordvane.bias.association.battery import restricted

    later = {row["test"]: row for row in audit.battery_after.rows()} if audit.battery_after else {}
    columns = {"effect_size": "effect", "mean_difference": "difference", "p_holm": "p"}
    changes = {each.name: each.change for each in (*audit.findings, *audit.other_findings)}
    rows = []
    for old in restricted(audit.battery, names).rows():
        row, new = {"test": old["test"]}, later.get(old["test"], {})
        for key, name in columns.items():
            row |= {name: old[key], f"{name} after": new.get(key)}
        rows.append(
            row
            | {
                "change after": changes[old["test"]],
                "placebo p": old["p_placebo"],
                "sets": old["title"],
            }
        )
    return rows


def _range(low: float | None, high: float | None) -> str:
    return "" if low is None else f"{low:.2f} to {high:.2f}"
