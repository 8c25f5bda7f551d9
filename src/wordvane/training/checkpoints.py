"""A run's state on disk, so that the same command can go on where it stopped."""

import hashlib
import json
import signal
import threading
import time
from collections.abc import Iterator, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from wordvane.errors import WordvaneError, warn
from wordvane.io.files import PathLike, atomic_path
from wordvane.io.safetensors_io import read_file, write_tensors
from wordvane.training.loss import Loss
from wordvane.training.resuming import locked_folder, require_same, with_current_keys
from wordvane.util.arrays import Floats

FORMAT_VERSION = 2
_KEY = "wordvane_checkpoint"
_KEPT = 2


class Position(NamedTuple):
    """How far a run has come: the finished epochs' losses, and the step and loss in this one."""

    losses: list[float] = []  # noqa: RUF012
    step: int = 0
    loss: Loss = Loss()


class Checkpoints:
    """One run's folder, locked until `stack` closes. The two latest checkpoints are kept."""

    def __init__(self, folder: PathLike, every: float, stack: ExitStack) -> None:
        self._folder, self._every = Path(folder).expanduser(), every
        stack.enter_context(locked_folder(self._folder, "run"))
        for unfinished in self._folder.glob(".checkpoint-*.part*"):
            unfinished.unlink()
        self._saved_at, self._committer = time.monotonic(), ThreadPoolExecutor(1)
        self._committing: Future[None] | None = None
        stack.enter_context(self._committer)
        stack.callback(self.flush)
        self._found, self._damaged = None, []
        for path in reversed(self._paths()):
            if found := _read(path):
                self._found = found
                break
            self._damaged.append(path)
        if self._damaged and not self._found:
            raise WordvaneError(
                f"Every checkpoint in {self._folder} is damaged. Delete them to start again."
            )
        # That of the run in the latest sound checkpoint, if any, until `claim`.
        self.identity = with_current_keys(self._found[0]["identity"] if self._found else {})

    def claim(self, identity: Mapping[str, Any], notes: Mapping[str, Any]) -> None:
        """Refuse the folder if it is another run's. `notes` are stored too, but may differ."""
        identity = json.loads(json.dumps(identity))
        require_same(self.identity, identity, self._folder, "run")
        self.identity = {**identity, **notes}
        for path in self._damaged:
            warn(f"The checkpoint {path} is damaged, so the run resumes from the one before.")
            path.replace(path.with_suffix(".damaged"))

    def restore(self, tables: Mapping[str, Floats], steps: int) -> Position:
        if self._found is None:
            return Position()
        (state, stored), self._found = self._found, None
        for name, table in tables.items():
            table[:] = stored.pop(name)
        # Another release may cut an epoch into other steps.
        step = state["step"] * steps // state["steps"]
        return Position(state["losses"], step, Loss(*state["loss"]))

    @property
    def due(self) -> bool:
        return time.monotonic() - self._saved_at >= self._every

    def save(self, tables: Mapping[str, Floats], steps: int, at: Position) -> None:
        """Write now; training goes on while the system brings the file to disk."""
        self.flush()
        state = {"format": FORMAT_VERSION, "identity": self.identity, "steps": steps}
        state |= at._asdict()
        state["checksum"] = _checksum(state, tables)
        earlier = self._paths()
        number = int(earlier[-1].stem.removeprefix("checkpoint-")) + 1 if earlier else 1
        path = self._folder / f"checkpoint-{number:08}.safetensors"
        with ExitStack() as writing:
            temporary = writing.enter_context(atomic_path(path))
            with temporary.open("wb") as file:
                write_tensors(file, tables, {_KEY: json.dumps(state, sort_keys=True)})
            self._committing = self._committer.submit(self._commit, writing.pop_all())
        self._saved_at = time.monotonic()

    def flush(self) -> None:
        committing, self._committing = self._committing, None
        if committing:
            committing.result()

    def _commit(self, writing: ExitStack) -> None:
        writing.close()
        for path in self._paths()[:-_KEPT]:
            path.unlink()

    def _paths(self) -> list[Path]:
        return sorted(self._folder.glob(f"checkpoint-{'[0-9]' * 8}.safetensors"))


def _read(path: Path) -> tuple[dict[str, Any], dict[str, Floats]] | None:
    """A checkpoint's state and tables, or None if it is damaged."""
    try:
        file = read_file(path)
        state = json.loads(file.header["__metadata__"][_KEY])
        if state["format"] <= FORMAT_VERSION:
            tables = {name: file[name] for name in file.header if name != "__metadata__"}
            return (state, tables) if state.pop("checksum") == _checksum(state, tables) else None
    except (WordvaneError, ValueError, KeyError, TypeError) as error:
        if isinstance(error.__cause__, OSError):
            raise
        return None
    raise WordvaneError(f"A later wordvane wrote {path}. Upgrade to resume from it.")


def _checksum(state: Mapping[str, Any], tables: Mapping[str, Floats]) -> str:
    """A hash of each row's sum, which is many times quicker than a hash of the rows."""
    digest = hashlib.sha256(json.dumps(state, sort_keys=True).encode())
    for name, table in sorted(tables.items()):
        digest.update(name.encode() + table.view("<u8").sum(axis=1).astype("<u8").tobytes())
    return digest.hexdigest()


@contextmanager
def deferred_signals(active: bool, cancelled: threading.Event) -> Iterator[None]:
    """Hold back Ctrl-C and SIGTERM until the block ends, and cancel. A second acts at once."""
    received: list[int] = []
    previous: dict[int, Any] = {}

    def restore() -> None:
        while previous:
            signal.signal(*previous.popitem())

    def note(number: int, _: object) -> None:
        received.append(number)
        cancelled.set()
        restore()

    if active and threading.current_thread() is threading.main_thread():
        for number in (signal.SIGINT, signal.SIGTERM):
            if signal.getsignal(number) not in (None, signal.SIG_IGN):
                previous[number] = signal.signal(number, note)
    try:
        yield
    finally:
        restore()
    if received:
        signal.raise_signal(received[0])
        raise KeyboardInterrupt  # the caller's own handler returned, but the run is over
