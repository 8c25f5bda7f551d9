"""A repository on the Hugging Face hub: `hf://[datasets/]owner/name[@revision][/path]`."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from urllib.parse import unquote

from wordvane.errors import WordvaneError, import_extra

_REPOSITORY = r"(?:(model|dataset|space)s/)?+([\w.-]+/[\w.-]+)"
_REVISION = r"(refs/(?:pr|convert)/[^/]+|[^/]+)"
_ADDRESS = re.compile(rf"hf://{_REPOSITORY}(?:@{_REVISION})?(?:/(.*))?")
# A page of the hub's site. Its links to files, which have /resolve/, are read as any URL is.
_PAGE = re.compile(
    rf"https://(?:huggingface|hf)\.co/{_REPOSITORY}(?:/(?:tree|blob)/{_REVISION}(?:/(.*))?)?/?"
)


def is_address(path: str) -> bool:
    return path.startswith("hf://") or _PAGE.fullmatch(path.partition("?")[0]) is not None


class Repository:
    """Files are downloaded when asked for, into the cache that all Hugging Face tools share."""

    def __init__(self, address: str) -> None:
        found = _ADDRESS.fullmatch(address) or _PAGE.fullmatch(unquote(address.partition("?")[0]))
        if not found:
            raise WordvaneError(
                f"{address} is not hf://owner/name, as in hf://google-bert/bert-base-uncased."
            )
        kind, self.name, revision, path = found.groups()
        self._where = {"revision": revision and unquote(revision)}
        self._where |= {} if kind in (None, "model") else {"repo_type": kind}
        self._path, self._folder = (path or "").strip("/"), ""
        self._hub = import_extra("huggingface_hub", "hub")

    def named_file(self) -> str | None:
        """The file that the address names. If it names a folder, that becomes the root."""
        if not self._path:
            return None
        # A folder's name may have a dot too, as in v1.5, but then hardly a letter after it.
        is_file = PurePosixPath(self._path).suffix[1:2].isalpha()
        if is_file or not any(file.startswith(f"{self._path}/") for file in self.files()):
            return self._path
        self._folder = f"{self._path}/"
        return None

    def files(self) -> list[str]:
        """The names of its files or, with no connection, of those in the cache."""
        with self._explained():
            try:
                files = self._hub.list_repo_files(self.name, **self._where)
            except Exception:  # Each version's HTTP client has errors of its own.
                files = self._cached_files()
                # Settings are fetched first, so with nothing else the download never ended.
                if all(file.endswith((".json", ".md")) for file in files):
                    raise
        return [file.removeprefix(self._folder) for file in files if file.startswith(self._folder)]

    def _cached_files(self) -> list[str]:
        """`snapshot_download` would refuse a partial copy, which is all that `fetch` leaves."""
        try:
            cached = self._hub.scan_cache_dir().repos
        except self._hub.CacheNotFound:
            return []
        kind, revision = self._where.get("repo_type", "model"), self._where["revision"] or "main"
        return sorted(
            file.file_path.relative_to(snapshot.snapshot_path).as_posix()
            for repository in cached
            if (repository.repo_type, repository.repo_id) == (kind, self.name)
            for snapshot in repository.revisions
            if revision in (snapshot.commit_hash, *snapshot.refs)
            for file in snapshot.files
        )

    def fetch(self, file: str) -> Path:
        with self._explained():
            return Path(self._hub.hf_hub_download(self.name, self._folder + file, **self._where))

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            status = getattr(getattr(error, "response", None), "status_code", None)
            if status in (401, 403, 404):
                cause = (
                    f"the hub has no such model or file, or it is closed to you ({status}). Check "
                    "the name. For a private or gated model, run `hf auth login`"
                )
            else:
                cause = str(error).strip().partition("\n")[0].rstrip(".")
            raise WordvaneError(f"Cannot read hf://{self.name}: {cause}.") from error


def files_in(folder: Path) -> list[str]:
    """A folder's files as a repository would list them, to the depth that models use."""
    paths = [*folder.glob("*"), *folder.glob("[0-9]_*/*"), *folder.glob("onnx/*")]
    return sorted(path.relative_to(folder).as_posix() for path in paths if path.is_file())
