"""The command `demo`: from real text to an audit, in about a minute."""

import dataclasses
import shlex
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from wordvane.cli.bias_tables import print_verdict
from wordvane.cli.demo_files import CONCEPT, speeches_folder, write_concept, write_examples
from wordvane.cli.options import Quiet, Threads, option
from wordvane.cli.printing import print_table, say
from wordvane.io.files import check_writable

if TYPE_CHECKING:
    from wordvane.bias import Audit
    from wordvane.vectors.core import Vectors

app = typer.Typer()

_WORDS = ["war", "taxes", "freedom", "railroads", "russia", "schools"]
_ANALOGIES = [("he", "his", "she"), ("france", "french", "spain"), ("army", "soldiers", "navy")]
_PLACEBOS = 3
_VECTORS, _DEBIASED = "speeches.safetensors", "speeches-debiased.safetensors"


@app.command()
def demo(
    output: Annotated[
        Path,
        option("The folder for the text, vectors and pages.", "--output", "-o", metavar="DIR"),
    ] = Path("wordvane-demo"),
    threads: Threads = None,
    quiet: Quiet = False,
) -> None:
    """Train on the State of the Union addresses, and show what the vectors learnt."""
    import wordvane as wv
    from wordvane import bias, viz

    write_examples(output)
    saved, explorer, report = (output / name for name in (_VECTORS, "explorer.html", "audit.html"))
    check_writable(saved)

    corpus = wv.Corpus(speeches_folder(), threads=threads)
    from wordvane.corpus import corpus_data

    facts = corpus_data(corpus).describe()
    say(
        f"Training on {facts['documents']} addresses to Congress, {facts['tokens']:,} words in all."
    )
    vectors = wv.train(corpus, threads=threads, progress=not quiet)
    wv.save(vectors, saved)
    _show_queries(vectors)

    say("\nA short audit of gender, before and after hard debiasing")
    write_concept(output, vectors)
    fair = bias.debias(vectors, output / CONCEPT)
    audit = _audit(vectors, fair, output, progress=not quiet)
    wv.save(fair, output / _DEBIASED)
    print_verdict(audit)

    say("\nDrawing the pages…")
    viz.report(audit).save(report)
    title = "State of the Union addresses"
    viz.explorer(vectors, after=fair, title=title).save(explorer)
    say(f"The explorer: {explorer.resolve()}\nThe audit:    {report.resolve()}")
    say(f"The manual's examples run in {output}, which has speeches.csv and speeches/.")
    say(f"Next, try: wordvane neighbors {saved} liberty")


def _audit(vectors: "Vectors", fair: "Vectors", folder: Path, *, progress: bool) -> "Audit":
    """The audit, with the command that repeats it from the demo's files."""
    from wordvane import bias

    audit = bias.audit(
        vectors, after=fair, concept=folder / CONCEPT, placebos=_PLACEBOS, progress=progress
    )
    first, second, concept = (str(folder.resolve() / n) for n in (_VECTORS, _DEBIASED, CONCEPT))
    command = ["wordvane", "audit", first, "--after", second, "--concept", concept]
    command += ["--placebos", str(_PLACEBOS), "--output", "audit.html"]
    return dataclasses.replace(audit, command=shlex.join(command))


def _show_queries(vectors: "Vectors") -> None:
    say("\nNeighbours")
    print_table(
        [
            {"word": word, "nearest": [found.word for found in vectors.neighbors(word, k=6)]}
            for word in _WORDS
        ]
    )
    say("\nAnalogies")
    print_table(
        [
            {
                "question": "{} : {} = {} : ?".format(*words),
                "best_answers": [found.word for found in vectors.analogy(*words, k=3)],
            }
            for words in _ANALOGIES
        ]
    )
