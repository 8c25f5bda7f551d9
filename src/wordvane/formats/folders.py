"""A model's files: in a folder, or on the hub at `hf://[datasets/]owner/name[@revision][/file]`."""

import json
import os
import re
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from functools import cached_property
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from wordvane.errors import WordvaneError, import_extra
from wordvane.formats import sniffing
from wordvane.io.archives import walk
from wordvane.io.files import PathLike, explained, read_text
from wordvane.io.safetensors_io import TensorFile, read_tensors

_REPOSITORY = r"(?:(model|dataset|space)s/)?+([\w.-]+/[\w.-]+)"
_REVISION = r"(refs/(?:pr|convert)/[^/]+|[^/]+)"
_ADDRESS = rf"hf://{_REPOSITORY}(?:@{_REVISION})?(?:/(.*))?"
# A page of the hub's site. Its links to files, which have /resolve/, are read as any URL is.
_PAGE = rf"https://(?:huggingface|hf)\.co/{_REPOSITORY}(?:/(?:tree|blob)/{_REVISION}(?:/(.*))?)?/?"


class Folder:
    def __init__(self, path: PathLike) -> None:
        self._root = Path(path).expanduser()
        self.name = self._root.resolve().name

    @cached_property
    def files(self) -> list[str]:
        """The files' names, to the depth that models use."""
        paths = (path for each in ("*", "[0-9]_*/*", "onnx/*") for path in self._root.glob(each))
        with explained("read", self._root):
            return sorted(p.relative_to(self._root).as_posix() for p in paths if p.is_file())

    def fetch(self, file: str) -> Path:
        """Where a file is on this machine."""
        return self._root / file

    def settings(self, file: str) -> Any:
        """The content of a JSON file, which is empty if there is no such file."""
        try:
            return json.loads(read_text(self.fetch(file))) if file in self.files else {}
        except ValueError as error:
            raise WordvaneError(f"{file} of {self.name} is not JSON: {error}.") from error

    def tensors(self, file: str) -> TensorFile:
        with closing(walk(self.fetch(file))) as entries:
            if sniffing.identify(entry := next(entries)) != "native":
                raise sniffing.refusal(entry)
            return read_tensors(entry)


class Repository(Folder):
    """Files are downloaded when asked for, into the cache that all Hugging Face tools share."""

    def __init__(self, address: str) -> None:
        if not (found := re.fullmatch(_ADDRESS, address) or re.fullmatch(_PAGE, address)):
            raise WordvaneError(
                f"{address} is not hf://owner/name, as in hf://google-bert/bert-base-uncased."
            )
        kind, self.name, revision, self.named_file = (p and unquote(p) for p in found.groups())
        self._where = {"revision": revision, "repo_type": kind}
        self._hub = import_extra("huggingface_hub", "hub")

    @cached_property
    def files(self) -> list[str]:
        """The names of its files or, with no connection, of those in the cache."""
        with self._explained():
            try:
                return list(self._hub.list_repo_files(self.name, **self._where))
            except Exception:  # Each version's HTTP client has errors of its own.
                with suppress(OSError):
                    wanted = {"local_files_only": True, "ignore_patterns": "*"} | self._where
                    files = Folder(self._hub.snapshot_download(self.name, **wanted)).files
                    # Settings are fetched first, so with nothing else the download never ended.
                    if not all(file.endswith((".json", ".md")) for file in files):
                        return files
                raise

    def fetch(self, file: str) -> Path:
        with self._explained():
            return Path(self._hub.hf_hub_download(self.name, file, **self._where))

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            cause = str(error).strip().partition("\n")[0].rstrip(".")
            if getattr(getattr(error, "response", None), "status_code", None) in (401, 403, 404):
                cause = (
                    "the hub has no such model or file, or it is closed to you. Check the name. "
                    "For a private or gated model, run `hf auth login`"
                )
            raise WordvaneError(f"Cannot read hf://{self.name}: {cause}.") from error


def open_folder(path: PathLike) -> Folder | None:
    """The folder or repository that `path` names, or None for anything else."""
    address = str(path).partition("?")[0]
    if address.startswith("hf://") or re.fullmatch(_PAGE, address):
        return Repository(address)
    return Folder(path) if str(path) and os.path.isdir(os.path.expanduser(path)) else None
