"""The commands `neighbors`, `analogy`, `similarity` and `recommend`."""

from collections.abc import Sequence
from typing import Annotated, Any

from wordvane.cli.options import Case, Count, Lists, Repeats, Source, Text, VectorsPath, Words
from wordvane.cli.parameters import argument, option
from wordvane.cli.printing import Printer, note, note_substitutions, print_csv
from wordvane.errors import WordvaneError, quoted, warn
from wordvane.inputs.words import as_words
from wordvane.vectors.core import Vectors, stored_data_of
from wordvane.vectors.queries import neighbor_records
from wordvane.vectors.recommending import refuse_sold_out
from wordvane.vectors.search import Neighbor

Answers = Annotated[Count, "How many answers to give."]
Among = Annotated[Words, "The only words to answer with."]
Term = Annotated[list[str] | None, "Repeat for more.", option(metavar="WORD")]
Items = Annotated[Lists, option(metavar="ITEMS")]


def neighbors(
    vectors_path: VectorsPath,
    source: Source,
    printer: Printer,
    words: Annotated[list[str] | None, "The words to look up.", argument("[WORD]...")] = None,
    k: Answers = 10,
    positive: Annotated[Term, "A word to add."] = None,
    negative: Annotated[Term, "A word to subtract."] = None,
    among: Among = None,
    every_word: Annotated[
        bool, "Look up every word. With --csv, rows print as found.", option("--all")
    ] = False,
    case: Case = "auto",
) -> None:
    """List the words nearest to a word, by cosine.

    Several words each get their own list. With --positive or --negative, all make one query.
    """
    words, positive, negative = words or [], positive or [], negative or []
    if every_word == bool(words or positive or negative):
        raise WordvaneError("Give either some words to look up, or --all.")
    vectors = source.load(vectors_path)
    _note_lookups(vectors, [*words, *positive, *negative], case)
    among = among and _known(vectors, among, case)
    if len(words) == 1 or positive or negative:
        found = vectors.neighbors(
            k=k, positive=words + positive, negative=negative, among=among, case=case
        )
        _show_answers(found, printer)
        return
    if printer.csv:
        print_csv(neighbor_records(stored_data_of(vectors), words or None, k, among, case))
    else:
        printer.show(vectors.neighbors_batch(words or None, k, among=among, case=case))


def analogy(
    vectors_path: VectorsPath,
    a: Annotated[str, "Such as man.", argument("A")],
    b: Annotated[str, "Such as woman.", argument("B")],
    c: Annotated[str, "Such as king.", argument("C")],
    source: Source,
    printer: Printer,
    k: Answers = 1,
    method: Annotated[str, "add (3CosAdd) or mul (3CosMul)."] = "add",
    keep_inputs: Annotated[bool, "Allow A, B and C as answers."] = False,
    among: Among = None,
    case: Case = "auto",
) -> None:
    """Answer: A is to B as C is to what?"""
    vectors = source.load(vectors_path)
    _note_lookups(vectors, [a, b, c], case)
    among = among and _known(vectors, among, case)
    found = vectors.analogy(
        a, b, c, k, method=method, keep_inputs=keep_inputs, among=among, case=case
    )
    _show_answers(found, printer)


def similarity(
    vectors_path: VectorsPath,
    first: Annotated[str, "A word.", argument("FIRST")],
    second: Annotated[str, "Another word.", argument("SECOND")],
    source: Source,
    printer: Printer,
    case: Case = "auto",
) -> None:
    """Give the cosine of two words."""
    vectors = source.load(vectors_path)
    _note_lookups(vectors, [first, second], case)
    cosine = vectors.similarity(first, second, case=case)
    row = {"first": first, "second": second, "similarity": cosine}
    printer.show_rows([row], data=row)


def recommend(
    vectors_path: VectorsPath,
    source: Source,
    printer: Printer,
    history: Annotated[
        list[str] | None,
        "The history, oldest first: items, with commas, or a file.",
        argument("[ITEM]..."),
    ] = None,
    k: Answers = 10,
    exclude: Annotated[Items, "More items to leave out."] = None,
    among: Annotated[Items, "The only items to choose from."] = None,
    weights: Annotated[Text, "A weight for each item of the history: 1,1,2."] = None,
    repeats: Repeats = False,
    case: Case = "auto",
) -> None:
    """List the items likeliest to come next. With no known item, list the most popular."""
    try:
        shares = None if weights is None else [float(part) for part in weights.split(",")]
    except ValueError:
        raise WordvaneError(f"--weights takes numbers with commas, not {weights!r}.") from None
    vectors = source.load(vectors_path)
    data = stored_data_of(vectors)

    def joined(parts: list[Any] | None, name: str) -> Any:
        if parts and len(parts) > 1:
            lists = (data.word_lists.listed(part, case, name, repeats=True) for part in parts)
            return [item for each in lists for item in each]
        return parts and parts[0]

    for part in among if among and len(among) > 1 else ():
        refuse_sold_out(part, data)
    limits = {"exclude": joined(exclude, "--exclude"), "among": joined(among, "--among")}
    items = joined(history, "ITEM") or []
    printer.show(vectors.recommend(items, k, weights=shares, repeats=repeats, case=case, **limits))


def _known(vectors: Vectors, among: list[str], case: str) -> list[str]:
    """The words of a list that have vectors. A catalogue usually holds some that have none."""
    words = as_words(among, vocabulary=vectors.words, case=case)
    found = stored_data_of(vectors).match(words, case)
    if not found.words:
        raise WordvaneError(f"The vectors lack every word of --among: {quoted(words, 5)}.")
    if found.missing:
        warn(f"The vectors lack these words of --among: {quoted(found.missing, 5)}.")
    note_substitutions(found.substituted)
    return found.words


def _note_lookups(vectors: Vectors, words: Sequence[str], case: str) -> None:
    found = stored_data_of(vectors).require(words, case)
    note_substitutions(found.substituted)
    composed = [word for word, row in zip(found.words, found.rows, strict=True) if row < 0]
    if composed:
        note(f"Note: not in the vocabulary, and so composed from subwords: {quoted(composed)}.")


def _show_answers(answers: Sequence[Neighbor], printer: Printer) -> None:
    if not answers:
        note("Note: no word is left to answer with.")
    printer.show_rows([answer.to_dict() for answer in answers])
