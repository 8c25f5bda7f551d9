"""For checkpoints and studies: locking a folder, and checking that it is of the same job."""

import dataclasses
import errno
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from wordvane.corpus import Corpus, corpus_data, corpus_of
from wordvane.errors import WordvaneError, warn
from wordvane.io.files import check_writable, explained
from wordvane.text.tokenizer import RULES as LATEST_RULES
from wordvane.training.settings import Model

RULES = "tokenizer_rules"  # a key of the stored records, which the first release's lack
# The keys that earlier releases stored, which must never change. Messages use them as labels.
_OLD_KEYS = {
    "the number of tokens": "tokens",
    "the vocabulary's size": "words",
    "the corpus's hash": "corpus_hash",
    "the tokenizer's rules": RULES,
    "the hash of init": "init_hash",
    "the hash of the frozen words": "frozen_hash",
    "the hash of the swap pairs": "swap_hash",
}
_LABELS = {key: label for label, key in _OLD_KEYS.items()}


def with_current_keys(record: Mapping[str, Any]) -> dict[str, Any]:
    return {_OLD_KEYS.get(key, key): value for key, value in record.items()}


@contextmanager
def locked_folder(folder: Path, job: str) -> Iterator[None]:
    """Make the folder and lock it. The system frees the lock however the process ends."""
    import filelock  # slow to import, and most runs have no checkpoints

    if folder.is_file():
        raise WordvaneError(f"{folder} is a file, and checkpoints need a folder.")
    with explained("keep checkpoints in", folder):
        folder.mkdir(parents=True, exist_ok=True)
        check_writable(folder / "lock")
        # A lock by a file's existence would outlive a killed job, and keep it from resuming.
        lock = filelock.FileLock(folder / "lock", fallback_to_soft=False)
        try:
            lock.acquire(blocking=False)
        except filelock.Timeout:
            raise WordvaneError(
                f"Another {job} is using {folder}. Wait for it to end, or choose another folder."
            ) from None
        except OSError as error:
            if error.errno not in (errno.ENOSYS, errno.ENOLCK, errno.EOPNOTSUPP):
                raise
            warn(f"The file system of {folder} cannot lock files. Start no second {job} on it.")
    try:
        yield
    finally:
        lock.release()


def require_same(
    theirs: Mapping[str, Any], ours: Mapping[str, Any], folder: Path, job: str
) -> None:
    """Refuse another job's folder. What only one side records is no difference."""
    theirs, ours = with_current_keys(theirs), with_current_keys(ours)
    differences = [
        f"{_LABELS.get(name, name)} was {theirs[name]}, and is now {value}"
        for name, value in ours.items()
        if theirs.get(name, value) != value
    ]
    if differences:
        rules = theirs.get(RULES) or 1
        if ours.get(RULES) and rules < LATEST_RULES:
            differences.append(f"its text was read with Tokenizer(rules={rules})")
        raise WordvaneError(
            f"What {folder} holds is of another {job}: {'; '.join(differences)}. "
            f"Repeat that {job}'s input and settings, or choose another folder."
        )


def under_stored_rules(
    corpus: Corpus, record: Mapping[str, Any], source: Any, read_again: Callable[..., Corpus]
) -> Corpus:
    """The corpus of `source`, as the tokenizer's rules of the stored job read it."""
    older = corpus_data(corpus).under_rules(with_current_keys(record).get(RULES) or 1)
    if older.tokenizer == corpus.tokenizer:
        return corpus
    if isinstance(source, Corpus | Iterator):  # The job's hash then shows if the tokens differ.
        return corpus_of(older)
    return read_again(tokenizer=older.tokenizer)


def as_stored(model: Model, record: Mapping[str, Any]) -> Model:
    """The model, with the settings that it leaves open as the stored job resolved them."""
    if record.get("model") != model.name:
        return model
    unset = [name for name, value in model.to_dict().items() if value is None and name in record]
    return dataclasses.replace(model, **{name: record[name] for name in unset})
