"""The TensorBoard projector's pair of files: tab-separated values, and their words in order."""

import itertools
import json
import re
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
_UNFIT = re.compile("[\t\n\r\ufeff\ud800-\udfff]")


def labels_path(tensors: Path) -> Path:
    """Where the words of `tensors` are written."""
    return tensors.with_name(f"{_stem(tensors)}_metadata.tsv")


def _stem(path: Path) -> str:
    return re.sub(r"(?i)\.\w+(\.(gz|bz2|xz|zst|lz4))?$", "", path.name)


def _find_labels(entry: Entry) -> Path:
    """Our own name for the words' file, then those of gensim, TensorBoard and its tutorials."""
    if entry.path is None and not Path(entry.name).is_file():
        raise WordvaneError(
            f"{entry.name} holds numbers but no words. If it is one of the projector's pair of "
            "files, put both, unpacked, in one folder."
        )
    path = entry.path or Path(entry.name)
    stems = [f"{_stem(path)}{joint}{word}" for joint in "_.-" for word in ("metadata", "meta")]
    for word in ("metadata", "meta", "labels", "words"):
        stems.append(re.sub(r"(?i)tensors?|vectors?|vecs?|embeddings?", word, _stem(path)))
    for stem in [*stems, "metadata"]:
        labels = path.with_name(f"{stem}.tsv")
        if labels.is_file() and stem != _stem(path):
            return labels
    raise WordvaneError(
        f"{entry.name} holds numbers but no words. Put the words, one a line, in "
        f"{labels_path(path)}, as the TensorBoard projector has them."
    )


def read(entry: Entry, limit: int | None, encoding: str) -> VectorData:
    labels = _find_labels(entry)
    blocks = text_rows.read_lines(entry, limit)
    opening = list(itertools.islice(blocks, 1))
    sample = text_rows.first_rows(b"".join(lines.data for lines in opening))
    dim = text_rows.usual_width(sample, labelled=False)
    rows.check_dim(entry.name, dim)
    table, parser = rows.Table(entry.name, dim), text_rows.RowParser(entry.name, dim, False)
    for block in parser.parse_all(itertools.chain(opening, blocks)):
        table.add(block.values)
    words = _read_labels(labels, table.count, encoding)
    if len(words) < table.count or (len(words) > table.count and table.count != limit):
        raise WordvaneError(
            f"{entry.name} has {table.count:,} vectors, but {labels} has {len(words):,} words. "
            "They must match line for line, with a header only above several columns."
        )
    return rows.assemble(entry.name, words[: table.count], table.finish())


def _read_labels(path: Path, count: int, encoding: str) -> list[str]:
    with closing(walk(path)) as entries:
        entry = next(entries, None)
        blocks = text_rows.read_lines(entry, None) if entry else ()
        data = b"".join(block.data for block in blocks)
    lines = [line.removesuffix(b"\r") for line in data.split(b"\n")[:-1]]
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
    words.add(lines, lambda row: f"line {row + 1 + bool(names)}")
    if _EXACT_COLUMN not in names:
        return words.finish()
    try:
        return [str(json.loads(word)) for word in words.finish()]
    except (ValueError, RecursionError) as error:
        raise damaged(str(path), "its second column is not JSON") from error


def write(data: VectorData, file: IO[bytes]) -> None:
    if data.matrix.shape[1] < 2:
        raise WordvaneError("The projector needs at least two dimensions. Choose another format.")
    for values in text_rows.format_rows(data.matrix, "\t"):
        file.write(values + b"\n")


def write_labels(data: VectorData, file: IO[bytes]) -> None:
    lines = [_visible(word) for word in data.words]
    if lines != list(data.words):
        file.write(b"word\t%b\n" % _EXACT_COLUMN)
        lines = [f"{line}\t{json.dumps(w)}" for line, w in zip(lines, data.words, strict=True)]
    encoded = [line.encode() for line in lines]
    if max(map(len, encoded)) > MAX_WORD_BYTES:
        raise WordvaneError(f"A word is over {MAX_WORD_BYTES:,} bytes long. Save as .safetensors.")
    file.writelines(line + b"\n" for line in encoded)


def _visible(word: str) -> str:
    """The projector skips blank lines and has no quoting."""
    return ascii(word) if not word.strip() or _UNFIT.search(word) else word
