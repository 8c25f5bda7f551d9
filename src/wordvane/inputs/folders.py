"""The files that paths, folders and archives lead to."""

import os
import re
from collections.abc import Generator, Iterable, Iterator
from pathlib import Path, PurePath

from wordvane.errors import WordvaneError
from wordvane.inputs.tables.kinds import is_workbook
from wordvane.io import archives
from wordvane.io.archives import Entry
from wordvane.io.decoding import suffix
from wordvane.io.files import PathLike, explained
from wordvane.io.output_guard import note_corpus_folder

# What Spark and Dask write beside a table's parts.
_BOOKKEEPING = re.compile(
    r"_SUCCESS|_temporary|_(common_|spark_)?metadata|_(started|committed)_\d+|\..*\.crc"
)
# Their folders keep the files of rows that were since changed or deleted.
_LOGGED_TABLES = {"_delta_log": "Delta", ".hoodie": "Hudi"}
# Several of these are zip archives, whose XML would pass for text.
_DOCUMENTS = (".doc", ".docx", ".epub", ".odp", ".odt", ".pdf", ".pptx", ".rtf")


def entries(
    paths: Iterable[PathLike], skipped: list[str], *, of_tables: bool
) -> Generator[tuple[Entry, bool], None, None]:
    """Each file, and whether the user named it. Hidden files and the like go to `skipped`.

    Among tables, a name that begins with an underscore is hidden too, as it is for Spark and Arrow.
    """
    hidden = (".", "~$", "_") if of_tables else (".", "~$")
    for path in map(archives.local, paths):
        is_folder = path != "-" and os.path.isdir(os.path.expanduser(path))
        for file in _files_in(Path(path).expanduser(), hidden, skipped) if is_folder else [path]:
            kind = suffix(str(file))
            if kind in _DOCUMENTS:
                if not is_folder:
                    raise WordvaneError(f"{file} is a binary file. Save it as plain text or CSV.")
                skipped.append(str(file))
                continue
            for entry in archives.walk(file, whole=is_workbook):
                names = PurePath(entry.member or "").parts
                _refuse_logged_table(file, names)
                if any(map(_BOOKKEEPING.fullmatch, names)):
                    continue
                if entry.hidden or any(
                    n.startswith(hidden[1:]) or suffix(n) in _DOCUMENTS for n in names
                ):
                    skipped.append(entry.name)
                else:
                    yield entry, not is_folder and entry.member is None


def _files_in(
    folder: Path, hidden: tuple[str, ...], skipped: list[str], above: frozenset[Path] = frozenset()
) -> Iterator[Path]:
    """In order of name, so that the corpus is the same on every system."""
    note_corpus_folder(folder)
    above = above | {folder.resolve()}
    with explained("read", folder):
        names = sorted(os.listdir(folder))
    _refuse_logged_table(folder, names)
    for name in names:
        path = folder / name
        if _BOOKKEEPING.fullmatch(name):
            continue
        if name.startswith(hidden) or name in ("__MACOSX", "desktop.ini"):
            skipped.append(str(path))
        elif path.is_file():
            yield path
        elif path.is_dir() and path.resolve() not in above:
            yield from _files_in(path, hidden, skipped, above)
        else:
            skipped.append(str(path))


def _refuse_logged_table(path: PathLike, names: Iterable[str]) -> None:
    if kind := next((_LOGGED_TABLES[name] for name in names if name in _LOGGED_TABLES), None):
        raise WordvaneError(
            f"{path} is a {kind} table, whose files also hold old and deleted rows. Export it "
            "as Parquet, or in Python read it with its own package and pass the data frame."
        )
