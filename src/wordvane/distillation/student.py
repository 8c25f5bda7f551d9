"""The student: its fit, its tables, and how near it comes to the teacher on held-out texts."""

from typing import Any

import numpy as np

from wordvane.distillation import fitting
from wordvane.errors import WordvaneError, warn
from wordvane.formats.hf_tokenizer import TokenizerPieces, from_tokenizer
from wordvane.util.arrays import Floats, Integers, unit_rows
from wordvane.util.progress import progress_bar
from wordvane.util.threads import ThreadPool, one_blas_thread
from wordvane.util.validation import require_memory, whole_number
from wordvane.vectors.data import VectorData
from wordvane.vectors.text_vectors import own_pieces

_FEWEST_TEXTS = 20
_HELD_OUT_SHARE, _MOST_HELD_OUT = 0.2, 2000
_LEAST_CORRELATION = 0.2
_MUCH_IN_COMMON = 0.3  # the mean cosine between the teacher's vectors
_CLEAR_GAIN = 0.02
_SAMPLED = 10_000


def require_enough(usable: int) -> None:
    if usable < _FEWEST_TEXTS:
        raise WordvaneError(
            f"Distilling needs at least {_FEWEST_TEXTS} texts, and does well with thousands. Only "
            f"{usable:,} are distinct, have a word that the start knows, and get a vector other "
            "than zero from the teacher."
        )


def fit_student(
    base: VectorData,
    examples: fitting.Examples,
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
    require_enough(len(examples.rows))
    used = np.flatnonzero(examples.counts.sum(axis=0))
    examples = examples._replace(counts=examples.counts[:, used])
    start = (pieces.table if (pieces := own_pieces(base)) else base.matrix)[used]
    rest, held = _held_out(examples.origins, seed)
    sample = examples.take(rest[:: 1 + len(rest) // _SAMPLED]).targets()
    mean = sample.mean(axis=0, dtype=float).astype(np.float32)
    if mean @ mean > 1 - 1e-6:
        raise WordvaneError("The teacher gives every text the same vector.")

    def tried(common: Floats | None) -> tuple[fitting.Examples, fitting.Fit, dict[str, float]]:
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
    kept = {name: getattr(base, name) for name in ("counts", "subwords", "phrases", "metadata")}
    student = VectorData(words=base.words, matrix=base.matrix, **kept)
    student = student.with_tables(lambda table: table @ fit.linear_map)
    student.matrix[used] += fit.corrections
    return student
