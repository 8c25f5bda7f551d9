"""`distill`: from a teacher and unlabelled texts to static vectors."""

import dataclasses
import functools
import os
from pathlib import Path
from typing import Any

import numpy as np
import platformdirs

from wordvane.distillation.passages import distinct_passages
from wordvane.distillation.pretrained import PretrainedTeacher
from wordvane.distillation.student import fit_student, require_enough
from wordvane.distillation.teacher_vectors import write_teacher_vectors
from wordvane.errors import WordvaneError
from wordvane.formats.encoder import shaped_vectors
from wordvane.formats.loading import load_with_format
from wordvane.inputs.texts import as_texts, read_texts
from wordvane.io.files import PathLike, explained
from wordvane.util.threads import thread_count
from wordvane.util.validation import whole_number
from wordvane.vectors.core import Vectors, data_of, from_data
from wordvane.vectors.data import VectorData
from wordvane.vectors.text_vectors import as_strings, came_as_tokens
from wordvane.version import __version__


def distill(
    teacher: Any,
    texts: Any,
    *,
    start: Vectors | PathLike | None = None,
    dim: int | None = None,
    column: str | int | None = None,
    max_tokens: int | None = 126,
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
        texts: A list, a table or its column, or a file or folder. They need no labels.
        start: Any static vectors, which give the vocabulary, the tokenizer and the prior.
            By default the input table of the teacher's model.
        dim: Keep so many dimensions. By default the teacher's.
        column: The table's column of text.
        max_tokens: Cut longer texts into passages, since a teacher reads only so far.
            An array's texts are never cut.
        cache: A folder in which the teacher's vectors stay for later runs. By default they are in
            the user's cache folder until the run has ended well.
        batch_size: How many texts the teacher is given at once.
        seed: Chooses the held-out texts.
    """
    threads, seed = thread_count(threads), whole_number("seed", seed, 0)
    dim = None if dim is None else whole_number("dim", dim)
    max_tokens = None if max_tokens is None else whole_number("max_tokens", max_tokens, 8)
    batch_size = whole_number("batch_size", batch_size)
    is_path = isinstance(texts, str | os.PathLike)
    given = read_texts(texts, column=column)[0] if is_path else list(as_texts(texts, column=column))
    teacher, name = _opened(teacher, len(given), threads), None
    if isinstance(teacher, PretrainedTeacher):
        name = teacher.name
        max_tokens = min(max_tokens or teacher.max_tokens, teacher.max_tokens)
    elif not callable(teacher):
        max_tokens = None
    base, start_methods = _starting_data(start, teacher)
    passages = distinct_passages(given, base, max_tokens)
    require_enough(len(passages.texts))

    fitted = functools.partial(fit_student, base, passages, dim=dim, seed=seed, threads=threads)
    if callable(teacher):
        usual = platformdirs.user_cache_path("wordvane", appauthor=False) / "teachers"
        folder, strings = Path(cache or usual).expanduser(), as_strings(passages.texts)
        file = write_teacher_vectors(teacher, strings, folder, batch_size, progress)
        vectors = np.memmap(file, np.float32, "r").reshape(len(strings), -1)
        student, facts = fitted(vectors, np.arange(len(strings)), progress)
        del vectors  # Windows cannot remove a file that is mapped.
        if not cache:
            file.unlink(missing_ok=True)
    else:
        student, facts = fitted(teacher, passages.origins, progress)
    record = {"wordvane": __version__, "teacher": name, "start": start_methods, "seed": seed}
    record |= {"max_tokens": max_tokens, "as_tokens": came_as_tokens(base)} | facts
    reading = {"tokenizer": base.metadata["tokenizer"]} if "tokenizer" in base.metadata else {}
    return from_data(dataclasses.replace(student, metadata=reading | {"distillation": record}))


def _opened(teacher: Any, count: int, threads: int) -> Any:
    """A function, or an array with a row for each of `count` texts."""
    if isinstance(teacher, str | os.PathLike):
        if not os.fspath(teacher).lower().endswith(".npy"):
            return PretrainedTeacher(teacher, threads)
        with explained("read", teacher):
            try:
                teacher = np.load(os.path.expanduser(teacher), "r")
            except (ValueError, EOFError) as error:
                raise WordvaneError(f"{teacher} is not a .npy file of numbers.") from error
    if isinstance(teacher, Vectors):
        raise WordvaneError("The teacher comes first, and static vectors are given as start=.")
    # A SentenceTransformer can be called too, but not with texts.
    teacher = getattr(teacher, "encode", teacher)
    return teacher if callable(teacher) else shaped_vectors(teacher, count, None, "The teacher")


def _starting_data(start: Any, teacher: Any) -> tuple[VectorData, str | None]:
    """The start, and how it was made if it is not the teacher's input table."""
    if start is None:
        if not isinstance(teacher, PretrainedTeacher):
            raise WordvaneError(
                "A function or an array has no vocabulary. Give static vectors as start= "
                '(--start), such as "hf://sentence-transformers/all-MiniLM-L6-v2".'
            )
        return teacher.input_table(), None
    if isinstance(start, str | os.PathLike):  # `load` would warn of a transformer's input table.
        start = load_with_format(start, None, None, "utf-8")[0]
    data = data_of(start).verified()
    metadata = {key: value for key, value in data.metadata.items() if key != "debias"}
    return dataclasses.replace(data, metadata=metadata), start.methods
