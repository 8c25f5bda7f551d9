"""The TensorBoard projector's pair of files: tab-separated values, and their words in order."""

import json
import re
from codecs import BOM_UTF8
from contextlib import closing
from pathlib import Path
from typing import IO

from wordvane.errors import WordvaneError, damaged
from wordvane.formats import rows, text_rows
from wordvane.io.archives import Entry, walk
from wordvane.util.validation import MAX_WORD_BYTES
from wordvane.vectors.data import VectorData

# When some word cannot be a line of its own, a second column holds every word as a JSON string.
_EXACT_COLUMN = b"word_as_json"
_WORD_COLUMNS = (_EXACT_COLUMN, b"word", b"token", b"label", b"name")
_SUFFIXES = r"(?i)\.\w+(\.(gz|bz2|xz|zst|lz4))?$"


def labels_path(values: Path) -> Path:
    """Where the words of a file of values are written."""
    return values.with_name(re.sub(_SUFFIXES, "", values.name) + "_metadata.tsv")


def find_labels(values: Path) -> Path | None:
    """Our own name for the words' file, then those of gensim, TensorBoard and its tutorials."""
    own = re.sub(_SUFFIXES, "", values.name)
    stems = [f"{own}{joint}{word}" for joint in "_.-" for word in ("metadata", "meta")]
    for word in ("metadata", "meta", "labels", "words"):
        stems.append(re.sub(r"(?i)tensors?|vectors?|vecs?|embeddings?", word, own))
    paths = (values.with_name(f"{stem}.tsv") for stem in [*stems, "metadata"] if stem != own)
    return next(filter(Path.is_file, paths), None)


def read(entry: Entry, limit: int | None, encoding: str) -> VectorData:
    path = Path(entry.name).expanduser()
    if not (labels := path.is_file() and find_labels(path)):
        raise WordvaneError(
            f"{entry.name} holds numbers but no words. For the TensorBoard projector's pair of "
            f"files, put the words, one a line, in {labels_path(path).name}, and both files in "
            "one folder, outside any archive."
        )
    reader = text_rows.RowReader(entry, limit, header=False, labelled=False)
    table = rows.Table(entry.name, reader.width)
    for _, values, _ in reader.blocks(reader.width):
        table.add(values)
    words = _read_labels(labels, table.count, encoding)
    if len(words) < table.count or (len(words) > table.count and table.count != limit):
        raise WordvaneError(
            f"{entry.name} has {table.count:,} vectors, but {labels} has {len(words):,} words. "
            "They must match line for line, with a header only above several columns."
        )
    return rows.assemble(entry.name, words[: table.count], table.finish())


def _read_labels(path: Path, count: int, encoding: str) -> list[str]:
    with closing(walk(path)) as entries:
        lines = b"".join(e.stream.read() for e in entries).removeprefix(BOM_UTF8).splitlines()
    names = lines.pop(0).lower().split(b"\t") if lines and b"\t" in lines[0] else []
    while len(lines) > count and not lines[-1]:
        lines.pop()
    # Writers give a blank word a blank line, though the projector itself would skip it.
    filled = [line for line in lines if line.strip()]
    lines = filled if len(filled) == count else lines
    if names:
        column = next((names.index(name) for name in _WORD_COLUMNS if name in names), 0)
        lines = [b"".join(line.split(b"\t")[column : column + 1]) for line in lines]
    words = rows.Words(str(path), encoding)
    words.add(lines)
    if _EXACT_COLUMN not in names:
        return words.finish()
    try:
        return [str(json.loads(word)) for word in words.finish()]
    except (ValueError, RecursionError) as error:
        raise damaged(str(path), "its second column is not JSON") from error


def write(data: VectorData, file: IO[bytes]) -> None:
    if data.matrix.shape[1] < 2:
        raise WordvaneError("The projector needs at least two dimensions. Choose another format.")
    file.writelines(values + b"\n" for values in text_rows.format_rows(data.matrix, "\t"))


def labels(data: VectorData) -> bytes:
    """The words' file. The projector skips blank lines and has no quoting."""
    unfit = re.compile("^\\s*$|[\t\n\r\ufeff\ud800-\udfff]")
    lines = [word.encode() for word in data.words if not unfit.search(word)]
    if len(lines) < len(data.words):
        pairs = ((ascii(w) if unfit.search(w) else w, json.dumps(w)) for w in data.words)
        lines = [b"word\t" + _EXACT_COLUMN] + ["\t".join(pair).encode() for pair in pairs]
    if max(map(len, lines)) > MAX_WORD_BYTES:
        raise WordvaneError(f"A word is over {MAX_WORD_BYTES:,} bytes long. Save as .safetensors.")
    return b"\n".join(lines) + b"\n"
