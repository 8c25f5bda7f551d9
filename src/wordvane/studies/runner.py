"""Training a study's runs in parallel, here or on a cluster."""

import threading
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from wordvane.corpus import Corpus, CorpusData, corpus_data, corpus_of
from wordvane.regression.units import DOCUMENT
from wordvane.studies.document_draws import Sample
from wordvane.studies.remote import train_remotely
from wordvane.studies.run_folder import RunFolder
from wordvane.studies.units import Unit
from wordvane.training.models import Model, checked_model
from wordvane.training.resuming import RULES, as_stored, under_stored_rules
from wordvane.util.machine import usable_memory
from wordvane.util.progress import progress_bar
from wordvane.util.threads import ThreadPool, thread_count
from wordvane.util.validation import whole_number
from wordvane.vectors.core import Vectors

MAX_RUNS = 10_000

Keep = Callable[[Sample, Vectors], None]


class Runner:
    """Trains a study's runs. It checks its settings before any corpus is read."""

    def __init__(
        self, model: object, seed: int, threads: int | None, cluster: Any, progress: bool | None
    ) -> None:
        self.model = checked_model(model)
        self.seed = whole_number("seed", seed, 0, 2**63 - 1)
        self.threads, self.cluster, self.progress = thread_count(threads), cluster, progress

    def read(self, source: Any, unit: Unit, folder: RunFolder) -> CorpusData:
        """A corpus, under the tokenizer's rules with which the folder's runs were trained."""
        kept = None if unit == DOCUMENT else unit
        read = partial(
            Corpus, source, keep_columns=kept, threads=self.threads, progress=self.progress
        )
        corpus = source if isinstance(source, Corpus) else read()
        if stored := folder.begun():
            corpus = under_stored_rules(corpus, stored, source, read)
        return corpus_data(corpus).require_vocabulary()

    def train(
        self,
        corpus: CorpusData,
        samples: Sequence[Sample],
        folder: RunFolder,
        study: dict[str, Any],
        settings_for: CorpusData,
    ) -> dict[str, Vectors]:
        """The vectors of every sample by its name, training those that the folder lacks."""
        model = as_stored(self.model, folder.begun() or {}).resolved_for(corpus_of(settings_for))
        settings = {"model": model.name, "seed": self.seed, **model.to_dict()}
        content = {RULES: corpus.tokenizer.rules, "corpus_hash": corpus.fingerprint()[:16]}
        folder.claim(study | settings | content)
        missing = [sample for sample in samples if sample.name not in folder]
        total, done, counting = len(samples), len(samples) - len(missing), threading.Lock()
        with progress_bar("Training", total, self.progress, done=done) as report:

            def keep(sample: Sample, vectors: Vectors) -> None:
                nonlocal done
                folder[sample.name] = vectors
                with counting:
                    done += 1
                    report(done, f"{done} of {total} runs")

            report(done, f"{done} of {total} runs")
            if missing and self.cluster is not None:
                train_remotely(self.cluster, self.threads, corpus, model, missing, keep)
            elif missing:
                self._train_here(corpus, model, missing, keep)
        return {sample.name: folder[sample.name] for sample in samples}

    def _train_here(
        self, corpus: CorpusData, model: Model, samples: Sequence[Sample], keep: Keep
    ) -> None:
        table_bytes, memory = model.table_bytes(len(corpus.words)), usable_memory()
        at_once = max(1, min(self.threads, len(samples), memory // (2 * table_bytes)))

        def work(_: int, sample: Sample) -> None:
            keep(sample, sample.trained(corpus, model, memory=memory // (4 * at_once)))

        with ThreadPool(at_once) as pool:
            pool.map(work, samples)
