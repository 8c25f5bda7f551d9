"""The commands `axis`, `expand` and `score`."""

import dataclasses
from typing import Annotated, Any

import wordvane as wv
from wordvane.axes.dictionaries import check_csv_path
from wordvane.cli import options
from wordvane.cli.options import OUTPUT, Count, File, Name, Text, Words, file_or_text, word_list
from wordvane.cli.options.corpus import CorpusPaths, Reading, Split
from wordvane.cli.options.measures import Axes, Dictionaries
from wordvane.cli.parameters import argument, option
from wordvane.cli.printing import MeasurementPrinter, draw, draw_facets, note
from wordvane.errors import WordvaneError, quoted
from wordvane.inputs import as_words
from wordvane.io.csv_output import save_csv
from wordvane.util.results import ROWS_SHOWN
from wordvane.vectors.core import data_of

CsvOutput = Annotated[Text, OUTPUT, option(check=check_csv_path)]


def axis(
    vectors_path: options.VectorsPath,
    source: options.Source,
    printer: MeasurementPrinter,
    typed: Annotated[list[str] | None, "Words to place on the axis.", argument("[WORD]...")] = None,
    poles: Annotated[
        tuple[str, str] | None,
        "The positive and the negative pole, each words with commas or a file.",
        option(metavar="WORDS WORDS"),
    ] = None,
    pairs: Annotated[File, "Anchors as pairs, one a line, in place of --poles."] = None,
    name: Annotated[Text, "What to call the axis."] = None,
    words: Annotated[Words, "More words to place."] = None,
    ratings: Annotated[File, "People's ratings of words, to check the axis against."] = None,
    ratings_column: Annotated[Name, "The column of ratings, by name or position."] = None,
    level: options.Level = 0.95,
    seed: options.Seed = 0,
    plot: options.Plot = None,
    case: options.Case = "auto",
    unknown: options.Unknown = "missing",
) -> None:
    """Build an axis such as rich to poor, check it, and place words on it.

    It shows the anchors' agreement, then any check against ratings, then any words' positions.
    --csv and --plot give the last of these. --encoding is also that of --pairs and --ratings.
    """
    if (poles is None) == (pairs is None):
        raise WordvaneError("Give the anchors as --poles rich,affluent poor,needy or --pairs FILE.")
    if ratings_column and not ratings:
        raise WordvaneError("--ratings-column is for --ratings, so give that file too.")
    if plot and not (typed or words or ratings):
        raise WordvaneError("There is nothing to plot. Give words to place, or --ratings.")
    vectors = source.load(vectors_path)
    listed = (as_words(text, vocabulary=vectors.words, stems=False) for text in typed or ())
    words = [word for each in (*listed, words or []) for word in each]
    rules: dict[str, Any] = {"name": name, "case": case, "unknown": unknown}
    if poles:
        built = wv.Axis(vectors, word_list([poles[0]]), word_list([poles[1]]), **rules)
    else:
        built = wv.Axis.from_pairs(vectors, pairs, encoding=source.encoding, **rules)
    check = built.validate(ratings, ratings_column, encoding=source.encoding) if ratings else None
    placed = built.project(words, level=level, seed=seed) if words else None
    both = placed.to_dict() | {"validation": check} if placed and check else None
    printer.show(built, check, placed, data=both)
    draw(plot, "positions" if placed else "validation", placed or check)


def expand(
    vectors_path: options.VectorsPath,
    seeds: Annotated[
        list[str],
        "The dictionary's first words, or their file.",
        argument("SEED...", parse=word_list),
    ],
    source: options.Source,
    printer: MeasurementPrinter,
    k: Annotated[Count, "How many words to propose."] = 50,
    against: Annotated[Words, "Opposites or other senses to avoid."] = None,
    output: Annotated[CsvOutput, "Write the seeds and proposals as CSV, to edit."] = None,
    case: options.Case = "auto",
    unknown: options.Unknown = "missing",
) -> None:
    """Propose further words for a dictionary, for you to accept or strike out.

    Delete the rows that do not belong from the file of -o. It then loads as a list of words, as
    in score --dictionary.
    """
    result = wv.expand_dictionary(
        source.load(vectors_path), seeds, k, against=against or [], case=case, unknown=unknown
    )
    printer.show(result)
    if output:
        result.save(output)
        note(f"Saved {output}, with the seeds. Delete the rows that do not belong.")
    elif printer.csv:
        note("Note: these rows leave out the seeds. -o FILE writes the whole dictionary.")


def score(
    vectors_path: options.VectorsPath,
    corpus: CorpusPaths,
    reading: Reading,
    source: options.PartOfFile,
    printer: MeasurementPrinter,
    dictionary: Dictionaries = None,
    axis: Axes = None,
    method: Annotated[str, "mean, of the cosines, or ddr, the cosine of the mean."] = "mean",
    output: Annotated[CsvOutput, "Write every document's row as CSV."] = None,
    plot: options.Plot = None,
    split: Split = None,
    unit: options.Unit = None,
    level: options.Level = 0.95,
    case: options.Case = "auto",
    unknown: options.Unknown = "missing",
) -> None:
    """Score each document on dictionaries and axes, beside the columns of --keep-columns.

    Repeat --dictionary or --axis for more. --split, --unit and --level are for --plot. Unless an
    option says otherwise, the text is split into words as the vectors' own text was.
    """
    from wordvane.axes.documents import tokenizer_of

    if (split or unit) and not plot:
        raise WordvaneError("--split and --unit are for --plot, so name a picture too.")
    dictionary, axis = dictionary or {}, axis or {}
    if not (dictionary or axis):
        raise WordvaneError("There is nothing to score on. Give --dictionary or --axis.")
    if twice := dictionary.keys() & axis.keys():
        raise WordvaneError(f"A dictionary and an axis share the name {quoted(twice)}. Rename one.")
    vectors = source.load(vectors_path)
    rules: dict[str, Any] = {"case": case, "unknown": unknown}
    measures: dict[str, Any] = {name: file_or_text(text) for name, text in dictionary.items()}
    measures |= {name: make(vectors, **rules) for name, make in axis.items()}
    by, bins = split or (None, None)
    like = dataclasses.replace(data_of(vectors).vocabulary, tokenizer=tokenizer_of(vectors))
    text = reading.for_counting().corpus(
        corpus, like=like, keep=by or (), unit=unit, keep_short=bool(split)
    )
    result = wv.score_documents(
        vectors, text, measures, method=method, threads=reading.running.threads, **rules
    )
    printer.show(result, most=ROWS_SHOWN)
    if output:
        save_csv(output, result.records())
        note(f"Saved {output}.")
    how: dict[str, Any] = {"by": by, "bins": bins, "unit": unit, "level": level}
    if plot and len(result.measures) > 1:
        panels = {name: name for name in result.measures}
        draw_facets(
            plot,
            lambda name, ax: wv.viz.scores(result, name, ax=ax, **how),
            panels,
            same_scale=False,
        )
    else:
        draw(plot, "scores", result, **how)
