"""A study's finished runs on disk, so that repeating the call resumes it."""

import json
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from wordvane.errors import WordvaneError, warn
from wordvane.formats.loading import load
from wordvane.formats.saving import save
from wordvane.io.files import PathLike, explained, read_text, write_text
from wordvane.training.resuming import RULES, locked_folder, require_same, with_current_keys
from wordvane.vectors.core import Vectors

FORMAT_VERSION = 1

_RECORD = "study.json"
# What a record means if it lacks these keys, as those of the first release do.
_IMPLIED = {"unit": None, RULES: 1}
# These keys change no run.
_DESCRIPTIVE = ("options", "unit_reason", "in_words", "effective_units", "outside")


class RunFolder:
    """A native file for each run, and a record of the study that they belong to."""

    def __init__(self, path: PathLike) -> None:
        self.path = Path(path).expanduser()

    def __contains__(self, name: str) -> bool:
        return self._file(name).exists()

    def __getitem__(self, name: str) -> Vectors:
        try:
            return load(self._file(name))
        except WordvaneError as error:
            raise WordvaneError(f"{error} Delete that file to train its run again.") from error

    def __setitem__(self, name: str, vectors: Vectors) -> None:
        save(vectors, self._file(name))

    def names(self) -> list[str]:
        return sorted(file.stem for file in self.path.glob("*.safetensors"))

    def record(self) -> dict[str, Any] | None:
        """The settings of the study in the folder, or None if it holds none."""
        file = self.path / _RECORD
        if not file.is_file():
            return None
        try:
            record: dict[str, Any] = _IMPLIED | with_current_keys(json.loads(read_text(file)))
            if record["format"] > FORMAT_VERSION:
                raise WordvaneError(f"A later wordvane wrote {self.path}. Upgrade to read it.")
        except (ValueError, TypeError, KeyError) as error:
            raise WordvaneError(f"{file} is damaged. Choose another folder.") from error
        return record

    def begun(self) -> dict[str, Any] | None:
        """The record, if a run of that study is finished."""
        return self.record() if self.names() else None

    def claim(self, identity: dict[str, Any]) -> None:
        """Begin this study here, or check that the runs already here are its own."""
        ours, theirs = {"format": FORMAT_VERSION, **identity}, self.record()
        if not self.names():
            write_text(self.path / _RECORD, json.dumps(ours, indent=2, sort_keys=True))
        elif theirs is None:
            raise WordvaneError(f"{self.path} holds other vectors. Give the runs their own folder.")
        else:
            theirs.setdefault("units_hash", theirs.get("the units' hash", ours["units_hash"]))
            decisive = {name: value for name, value in ours.items() if name not in _DESCRIPTIVE}
            require_same(theirs, decisive, self.path, "study")

    def _file(self, name: str) -> Path:
        return self.path / f"{name}.safetensors"


@contextmanager
def run_folder(checkpoint: PathLike | None) -> Iterator[RunFolder]:
    """The user's folder, locked, or a temporary one that stays only if the study is cut short."""
    with explained("keep the runs in", checkpoint or tempfile.gettempdir()):
        folder = RunFolder(checkpoint or tempfile.mkdtemp(prefix="wordvane-runs-"))
    kept = bool(checkpoint)
    try:
        with locked_folder(folder.path, "study"):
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
