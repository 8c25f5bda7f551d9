"""Training a study's runs, here or on a cluster, into a folder from which it can be resumed."""

import json
import shutil
import tempfile
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

from wordvane.corpus import Corpus, CorpusData, corpus_data, corpus_of
from wordvane.corpus.reading import DEFAULT_MIN_COUNT
from wordvane.errors import WordvaneError, warn
from wordvane.formats.loading import load
from wordvane.formats.saving import save
from wordvane.io.files import PathLike, explained, read_text, write_text
from wordvane.regression.grouping import DOCUMENT
from wordvane.regression.units import Unit
from wordvane.studies.document_draws import Sample
from wordvane.training import resuming
from wordvane.training.distributed.tasks import run_tasks
from wordvane.training.models import Model, checked_model
from wordvane.util.machine import usable_memory
from wordvane.util.progress import progress_bar
from wordvane.util.threads import ThreadPool, thread_count
from wordvane.util.validation import whole_number
from wordvane.vectors.core import Vectors

FORMAT_VERSION = 1
MAX_RUNS = 10_000
TRACK_ORDER = "track.json"  # lists the folders of a track's studies, in the order of its labels

# What a record means if it lacks these keys, as those of the first release do.
_IMPLIED: dict[str, Any] = {"unit": None, resuming.RULES: 1}
# These keys change no run.
_DESCRIPTIVE = ("options", "unit_reason", "in_words", "effective_units")


class RunFolder:
    """A native file for each run, and a record of the study that they belong to."""

    def __init__(self, path: PathLike) -> None:
        self.path = Path(path).expanduser()

    def names(self) -> list[str]:
        return sorted(file.stem for file in self.path.glob("*.safetensors"))

    def load(self, name: str) -> Vectors:
        try:
            return load(self.path / f"{name}.safetensors")
        except WordvaneError as error:
            raise WordvaneError(f"{error} Delete that file to train its run again.") from error

    def record(self) -> dict[str, Any]:
        """The settings of the study, which are empty until one of its runs is finished."""
        file = self.path / "study.json"
        if not (file.is_file() and self.names()):
            return {}
        try:
            record = _IMPLIED | resuming.with_current_keys(json.loads(read_text(file)))
            if record["format"] > FORMAT_VERSION:
                raise WordvaneError(f"A later wordvane wrote {self.path}. Upgrade to read it.")
        except (ValueError, TypeError, KeyError, AttributeError) as error:
            raise WordvaneError(f"{file} is damaged. Choose another folder.") from error
        return record

    def claim(self, identity: dict[str, Any]) -> None:
        """Begin this study here, or check that the runs already here are its own."""
        ours = {"format": FORMAT_VERSION, **identity}
        if theirs := self.record():
            theirs.setdefault("units_hash", theirs.get("the units' hash", ours["units_hash"]))
            decisive = {name: value for name, value in ours.items() if name not in _DESCRIPTIVE}
            resuming.require_same(theirs, decisive, self.path, "study")
        elif self.names():
            raise WordvaneError(f"{self.path} holds other vectors. Give the runs their own folder.")
        else:
            write_text(self.path / "study.json", json.dumps(ours, indent=2, sort_keys=True))


@contextmanager
def run_folder(checkpoint: PathLike | None) -> Iterator[RunFolder]:
    """The user's folder, locked, or a temporary one that stays only if the study is cut short."""
    with explained("keep the runs in", checkpoint or tempfile.gettempdir()):
        folder = RunFolder(checkpoint or tempfile.mkdtemp(prefix="wordvane-runs-"))
    kept = bool(checkpoint)
    try:
        with resuming.locked_folder(folder.path, "study"):
            yield folder
    except BaseException:
        if not kept and (finished := len(folder.names())):
            kept = True
            warn(
                f"The finished runs ({finished}) are kept. To go on from them, repeat this with "
                f"--checkpoint {folder.path} (checkpoint= in Python); else delete that folder."
            )
        raise
    finally:
        if not kept:  # Mapped files stay readable once deleted. Windows cannot delete them.
            shutil.rmtree(folder.path, ignore_errors=True)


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
        kept, progress = None if unit == DOCUMENT else unit, self.progress
        read = partial(Corpus, source, keep_columns=kept, threads=self.threads, progress=progress)
        corpus = source if isinstance(source, Corpus) else read()
        if stored := folder.record():
            corpus = resuming.under_stored_rules(corpus, stored, source, read)
            # A record without effective_units is release 0.1's, which cut rare items off logs too.
            if "effective_units" not in stored and corpus_data(corpus).origin.get("is_sparse_log"):
                corpus = Corpus(corpus, min_count=DEFAULT_MIN_COUNT)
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
        model = resuming.as_stored(self.model, folder.record())
        model = model.resolved_for(corpus_of(settings_for))
        content = {resuming.RULES: corpus.tokenizer.rules, "corpus_hash": corpus.fingerprint()[:16]}
        folder.claim(study | {"model": model.name, "seed": self.seed} | model.to_dict() | content)
        finished = set(folder.names())
        missing = [sample for sample in samples if sample.name not in finished]
        total, done, counting = len(samples), len(samples) - len(missing), threading.Lock()
        with progress_bar("Training", total, self.progress, done=done) as report:

            def keep(sample: Sample, vectors: Vectors) -> None:
                nonlocal done
                save(vectors, folder.path / f"{sample.name}.safetensors")
                with counting:
                    done += 1
                    report(done, f"{done} of {total} runs")

            report(done, f"{done} of {total} runs")
            if missing and self.cluster is not None:
                run_tasks(self.cluster, self.threads, _on_worker, (corpus, model), missing, keep)
            elif missing:
                table_bytes, memory = model.table_bytes(len(corpus.words)), usable_memory()
                at_once = max(1, min(self.threads, len(missing), memory // (2 * table_bytes)))
                share = memory // (4 * at_once)
                with ThreadPool(at_once) as pool:
                    pool.map(lambda _, one: keep(one, one.trained(corpus, model, share)), missing)
        return {sample.name: folder.load(sample.name) for sample in samples}


def _on_worker(shared: tuple[CorpusData, Model], sample: Sample) -> Vectors:
    return sample.trained(*shared)
