"""`distill`: from a teacher and unlabelled texts to static vectors."""

import dataclasses
import os
from contextlib import ExitStack
from typing import Any

import numpy as np
from scipy.sparse import csr_array, vstack

from wordvane.distillation.encoders import checked_vectors, teacher_vectors
from wordvane.distillation.fitting import Examples
from wordvane.distillation.pretrained import PretrainedTeacher
from wordvane.distillation.student import fit_student, require_enough
from wordvane.errors import WordvaneError
from wordvane.formats.loading import Loader
from wordvane.inputs.texts import Text, as_texts, read_texts
from wordvane.io.files import PathLike, explained
from wordvane.util.arrays import Integers
from wordvane.util.threads import thread_count
from wordvane.util.validation import whole_number
from wordvane.vectors import text_vectors
from wordvane.vectors.core import Vectors, data_of, from_data
from wordvane.vectors.data import VectorData
from wordvane.version import __version__

_MAX_TOKENS = 126  # Many encoders were trained on no more, beside their two special tokens.


def distill(
    teacher: Any,
    texts: Any,
    *,
    start: Vectors | PathLike | None = None,
    dim: int | None = None,
    column: str | int | None = None,
    cache: PathLike | None = None,
    batch_size: int = 256,
    seed: int = 0,
    threads: int | None = None,
    progress: bool | None = None,
) -> Vectors:
    """Static vectors whose `embed` comes near a sentence encoder on texts like these.

    `metadata["distillation"]["held_out"]` says how near, on texts that were left out of the fit.

    Args:
        teacher: `hf://owner/name` or a model's folder; a function from a list of strings to an
            array with a row for each; or that array for `texts`, also as a `.npy` file.
        texts: A list, a table or its column, or a file or folder. They need no labels. Unless the
            teacher is an array, those over 126 tokens are cut into passages.
        start: Any static vectors, which give the vocabulary, the tokenizer and the prior.
            By default the input table of the teacher's model.
        dim: Keep so many dimensions. By default the teacher's.
        column: The table's column of text.
        cache: A folder in which the teacher's vectors stay for later runs. By default they are in
            the user's cache folder until the run has ended well.
        batch_size: How many texts the teacher is given at once.
        seed: Chooses the held-out texts.
    """
    threads, seed = thread_count(threads), whole_number("seed", seed, 0)
    dim = None if dim is None else whole_number("dim", dim)
    is_path = isinstance(texts, str | os.PathLike)
    if isinstance(teacher, Vectors) or callable(texts) or (is_path and str(texts)[:5] == "hf://"):
        raise WordvaneError("The order is distill(teacher, texts, start=static_vectors).")
    given = read_texts(texts, column=column)[0] if is_path else list(as_texts(texts, column=column))
    teacher, name = _opened(teacher, given, threads), None
    max_tokens = _MAX_TOKENS if callable(teacher) else None
    if isinstance(teacher, PretrainedTeacher):
        name, max_tokens = teacher.name, min(_MAX_TOKENS, teacher.max_tokens)
    elif start is None:
        raise WordvaneError(
            "A function or an array has no vocabulary. Give static vectors as start= (--start), "
            'such as "hf://sentence-transformers/all-MiniLM-L6-v2".'
        )
    if isinstance(start, str | os.PathLike):  # `load` would warn of a transformer's input table.
        start = Loader().read(start)[0]
    base = teacher.input_table() if start is None else data_of(start)
    record = {"wordvane": __version__, "teacher": name, "seed": seed, "max_tokens": max_tokens}
    record |= {"start": None if start is None else start.methods, "as_tokens": base.is_of_tokens}
    # Of the start's records, only how it reads a text holds for the student.
    reading = {"tokenizer": base.metadata["tokenizer"]} if "tokenizer" in base.metadata else {}
    base = dataclasses.replace(base, metadata=reading | {"distillation": record})

    passages, origins = _distinct_passages(given, base, max_tokens)
    require_enough(len(passages))
    with ExitStack() as stack:
        vectors, rows = teacher, origins
        if callable(teacher):
            strings, rows = text_vectors.as_strings(passages), np.arange(len(passages))
            taught = teacher_vectors(teacher, strings, cache, batch_size, progress)
            vectors = stack.enter_context(taught)
        examples = Examples(_token_counts(passages, base), vectors, rows, origins)
        student, facts = fit_student(base, examples, dim, seed, threads, progress)
    metadata = reading | {"distillation": record | facts}
    return from_data(dataclasses.replace(student, metadata=metadata))


def _opened(teacher: Any, texts: list[Text], threads: int) -> Any:
    """A function, or an array with a row for each text."""
    if isinstance(teacher, str | os.PathLike):
        if not os.fspath(teacher).lower().endswith(".npy"):
            return PretrainedTeacher(teacher, threads)
        with explained("read", teacher):
            try:
                teacher = np.load(os.path.expanduser(teacher), "r")
            except (ValueError, EOFError) as error:
                raise WordvaneError(f"{teacher} is not a .npy file of numbers.") from error
    # A SentenceTransformer can be called too, but not with texts.
    teacher = getattr(teacher, "encode", teacher)
    return teacher if callable(teacher) else checked_vectors(teacher, texts, None)


def _distinct_passages(
    texts: list[Text], data: VectorData, max_tokens: int | None
) -> tuple[list[Text], Integers]:
    """The passages that have a known token, and the number of the text that each comes from.

    A teacher reads only the beginning of a long text. Fitted to that, the words of the rest would
    be made to stand for what they do not say. A copy among held-out texts would flatter the fit.
    """
    found, origins = dict[Text, int](), list(range(len(texts)))
    while texts:
        pending = zip(texts, origins, _token_counts(texts, data).sum(axis=1).tolist(), strict=True)
        texts, origins = [], []
        for text, origin, size in pending:
            # A text of a few characters is not cut, so that the cutting ends.
            if max_tokens and size > max_tokens and len(text) > 8:
                # With a margin, since tokens are not spread evenly over a text.
                texts += (parts := _parts(text, 1 + int(1.2 * size / max_tokens)))
                origins += [origin] * len(parts)
            elif size:
                found.setdefault(text if isinstance(text, str) else tuple(text), origin)
    return list(found), np.array(list(found.values()))


def _parts(text: Any, count: int) -> list[Text]:
    """About equal parts. Each ends after a sentence, or else a word, if one ends near there."""
    ends, reach = [0], len(text) // count // 4
    for end in (len(text) * number // count for number in range(1, count)):
        marks = ("\n", ". ", "。", " ") if isinstance(text, str) else ()
        found = (text.rfind(mark, end - reach, end) for mark in marks)
        ends.append(next((at + 1 for at in found if at >= 0), end))
    return [text[start:end] for start, end in zip(ends, [*ends[1:], None], strict=True)]


def _token_counts(texts: list[Text], data: VectorData) -> csr_array:
    """How often each text uses each row of the table that `embed` takes the mean of."""
    pieces = text_vectors.own_pieces(data)
    width = len(pieces.table if pieces else data.matrix)
    blocks = []
    for some in text_vectors.text_blocks(texts):
        if pieces:
            rows, counts = pieces.text_rows(text_vectors.as_strings(some))
        else:  # A word that is composed from n-grams has no row to correct.
            found, (places, counts) = text_vectors.found_words(some, data, "auto")
            rows, counts = text_vectors.without_negatives(found.rows[places], counts)
        layout = rows.astype(np.int32), np.append(0, np.cumsum(counts)).astype(np.int32)
        blocks.append(csr_array((np.ones(len(rows), np.float32), *layout), (len(some), width)))
        blocks[-1].sum_duplicates()
    return vstack(blocks, "csr")
