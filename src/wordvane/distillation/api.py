"""`distill`: from a teacher and unlabelled texts to static vectors."""

import dataclasses
import os
from contextlib import ExitStack
from typing import Any

import numpy as np
from scipy.sparse import csr_array, vstack

from wordvane.distillation import fitting
from wordvane.distillation.encoders import checked_vectors, teacher_vectors
from wordvane.distillation.fitting import Examples
from wordvane.distillation.pretrained import PretrainedTeacher
from wordvane.errors import WordvaneError, warn
from wordvane.formats.hf_tokenizer import TokenizerPieces, from_tokenizer
from wordvane.formats.loading import Loader
from wordvane.inputs.texts import Text, as_texts, read_texts
from wordvane.io.files import PathLike, explained
from wordvane.util.arrays import Floats, Integers, unit_rows
from wordvane.util.progress import progress_bar
from wordvane.util.threads import ThreadPool, one_blas_thread, thread_count
from wordvane.util.validation import require_memory, whole_number
from wordvane.vectors import text_vectors
from wordvane.vectors.core import Vectors, data_of, from_data
from wordvane.vectors.data import VectorData
from wordvane.vectors.methods_text import vector_sentences
from wordvane.version import __version__

_MAX_TOKENS = 126  # Many encoders were trained on no more, beside their two special tokens.
_FEWEST_TEXTS = 20
_HELD_OUT_SHARE, _MOST_HELD_OUT = 0.2, 2000
_LEAST_CORRELATION = 0.2
_MUCH_IN_COMMON = 0.3  # the mean cosine between the teacher's vectors
_CLEAR_GAIN = 0.02
_SAMPLED = 10_000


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
    origin = None if start is None else " ".join(vector_sentences(data_of(start)))
    record |= {"start": origin, "as_tokens": base.is_of_tokens}
    # Of the start's records, only how it reads a text holds for the student.
    reading = {"tokenizer": base.metadata["tokenizer"]} if "tokenizer" in base.metadata else {}
    base = dataclasses.replace(base, metadata=reading | {"distillation": record})

    passages, origins = _distinct_passages(given, base, max_tokens)
    _require_enough(len(passages))
    with ExitStack() as stack:
        vectors, rows = teacher, origins
        if callable(teacher):
            strings, rows = text_vectors.as_strings(passages), np.arange(len(passages))
            taught = teacher_vectors(teacher, strings, cache, batch_size, progress)
            vectors = stack.enter_context(taught)
        examples = Examples(_token_counts(passages, base), vectors, rows, origins)
        student, facts = _fit_student(base, examples, dim, seed, threads, progress)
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


def _require_enough(usable: int) -> None:
    if usable < _FEWEST_TEXTS:
        raise WordvaneError(
            f"Distilling needs at least {_FEWEST_TEXTS} texts, and does well with thousands. Only "
            f"{usable:,} are distinct, have a word that the start knows, and get a vector other "
            "than zero from the teacher."
        )


def _fit_student(
    base: VectorData,
    examples: Examples,
    dim: int | None,
    seed: int,
    threads: int,
    progress: bool | None,
) -> tuple[VectorData, dict[str, Any]]:
    """The student and a record of it."""
    teacher_dim = examples.teacher.shape[1]
    dim = whole_number("dim", dim or teacher_dim, 1, teacher_dim)
    size = len(base.matrix) + (len(base.subwords.table) if base.subwords else 0)
    require_memory(4 * size * dim, "The distilled vectors", "Give a lower dim, or a smaller start.")
    examples = examples.take(np.flatnonzero(np.take(examples.teacher.any(axis=1), examples.rows)))
    _require_enough(len(examples.rows))
    used = np.flatnonzero(examples.counts.sum(axis=0))
    examples = examples._replace(counts=examples.counts[:, used])
    start = (pieces.table if (pieces := text_vectors.own_pieces(base)) else base.matrix)[used]
    rest, held = _held_out(examples.origins, seed)
    sample = examples.take(rest[:: 1 + len(rest) // _SAMPLED]).targets()
    mean = sample.mean(axis=0, dtype=float).astype(np.float32)
    if mean @ mean > 1 - 1e-6:
        raise WordvaneError("The teacher gives every text the same vector.")

    def tried(common: Floats | None) -> tuple[Examples, fitting.Fit, dict[str, float]]:
        """A fit without the held-out texts, and its agreement with the teacher on them."""
        whole = examples._replace(common=common)
        basis = whole.take(rest).main_directions(dim) if dim < teacher_dim else None
        reduced = whole._replace(basis=basis)
        fit = fitting.tuned_fit(reduced.take(rest), reduced.take(held), start, pool)
        counts, wanted = examples.counts[held], whole.take(held).targets()
        found = counts @ (start @ fit.linear_map + fit.corrections)
        agreement = {
            "texts": len(held),
            "cosine": fitting.mean_cosine(found if basis is None else found @ basis.T, wanted),
            "correlation": fitting.cosine_correlation(found, wanted),
            "start_correlation": fitting.cosine_correlation(counts @ start, wanted),
        }
        return reduced, fit, agreement

    bar = progress_bar("Fitting", 3, progress)
    with one_blas_thread(), ThreadPool(threads) as pool, bar as report:
        chosen, fit, agreement = tried(None)
        # Some teachers, such as E5, give all texts a large part in common. A mean of words cannot
        # hold that part steady, and its wavering drowns the differences between texts.
        if mean @ mean > _MUCH_IN_COMMON:
            centered, its_fit, its_agreement = tried(mean / np.linalg.norm(mean))
            if its_agreement["correlation"] > agreement["correlation"] + _CLEAR_GAIN:
                chosen, fit, agreement = centered, its_fit, its_agreement
        report(2)
        student = _tables(base, used, fitting.refit(chosen, fit, start, pool))
        report(3)
    if agreement["correlation"] < _LEAST_CORRELATION:
        warn(
            "The distilled vectors hardly follow the teacher: cosines between held-out texts "
            f"correlate {agreement['correlation']:.2f} with its own. Are its vectors in the texts' "
            "order, and does the start know the texts' language?"
        )
    sizes = {"texts": len(np.unique(examples.origins)), "passages": len(examples.rows)}
    sizes |= {"words": len(student.words), "dim": dim, "teacher_dim": teacher_dim}
    facts = {"ridge": fit.ridge, "centered": chosen.common is not None, "held_out": agreement}
    return student, sizes | facts


def _held_out(origins: Integers, seed: int) -> tuple[Integers, Integers]:
    """The passages to fit and to test on. Those of one text stay together, unless texts are few."""
    rng, (distinct, texts) = np.random.default_rng(seed), np.unique(origins, return_inverse=True)
    count = len(distinct)
    if count < _FEWEST_TEXTS:
        count, texts = len(origins), np.arange(len(origins))
    share = min(_HELD_OUT_SHARE, _MOST_HELD_OUT / len(origins))
    is_held = rng.permutation(count)[texts] < max(share * count, _HELD_OUT_SHARE * _FEWEST_TEXTS)
    return np.flatnonzero(~is_held), rng.permutation(np.flatnonzero(is_held))[:_MOST_HELD_OUT]


def _tables(base: VectorData, used: Integers, fit: fitting.Fit) -> VectorData:
    if isinstance(base.subwords, TokenizerPieces):
        table = base.subwords.table @ fit.linear_map
        table[used] += fit.corrections
        if base.subwords.unknown_id is not None:  # which sentence-transformers does not skip
            table[base.subwords.unknown_id] = 0
        pieces, words = from_tokenizer(base.subwords.tokenizer, table, normalize=True)
        matrix = unit_rows(table[list(words)])
        return VectorData(words=list(words.values()), matrix=matrix, subwords=pieces)
    kept = {name: getattr(base, name) for name in ("counts", "subwords", "phrases")}
    student = VectorData(words=base.words, matrix=base.matrix, **kept)
    student = student.with_tables(lambda table: table @ fit.linear_map)
    student.matrix[used] += fit.corrections
    return student
