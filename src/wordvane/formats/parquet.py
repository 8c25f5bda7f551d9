"""Vectors in Parquet, with all that recommending and updating need.

Counts and the output table are columns. The metadata is in the file's footer. Arrays that have no
row for each word would not fit there, so they are one archive, cut up over a column of bytes.
"""

import dataclasses
import io
import json
import zipfile
import zlib
from collections.abc import Sequence
from typing import IO, Any

import numpy as np

from wordvane.errors import damaged, warn
from wordvane.formats import vector_tables
from wordvane.io.archives import Entry
from wordvane.text.phrases import PhraseJoiner
from wordvane.util.arrays import row_blocks
from wordvane.util.results import plain
from wordvane.vectors.data import VectorData
from wordvane.vectors.item_table import first_rows

_KEY = b"wordvane"
_ARCHIVE = "wordvane_arrays"


def read(entry: Entry, limit: int | None, encoding: str) -> VectorData:
    import pyarrow as pa

    return read_files(entry.name, [entry.path or pa.BufferReader(entry.stream.read())], limit)


def read_files(name: str, sources: list[Any], limit: int | None) -> VectorData:
    """One file, or the parts that Spark writes."""
    import pyarrow.parquet as pq

    def batches(file: Any) -> Any:
        names = file.schema_arrow.names
        columns = [each for each in names if each != _ARCHIVE] if _ARCHIVE in names else None
        return file.iter_batches(8192, columns=columns)

    with vector_tables.explained(name):
        files = (pq.ParquetFile(source, page_checksum_verification=True) for source in sources)
        if len(sources) > 1:
            return vector_tables.from_batches(name, (b for f in files for b in batches(f)), limit)
        file = next(files)
        data = vector_tables.from_batches(name, batches(file), limit)
        if _KEY not in (footer := file.schema_arrow.metadata or {}):
            return data
        try:
            return _restored(name, data, file, json.loads(footer[_KEY]))
        except (LookupError, TypeError, ValueError, zipfile.BadZipFile) as error:
            raise damaged(name, f"wordvane's record in it is unreadable ({error})") from error


def _restored(name: str, data: VectorData, file: Any, record: dict[str, Any]) -> VectorData:
    data = dataclasses.replace(data, metadata=dict(record["metadata"]))
    if not record["has_archive"]:
        return data
    table = file.read(["word", _ARCHIVE])
    if table.num_columns < 2 or _checksum(table["word"].to_pylist()) != record["words"]:
        warn(
            f"The rows or columns of {name} have changed since wordvane saved it, so only its "
            "vectors and counts were read. Recommendations from it may be worse."
        )
        return data
    arrays = dict(np.load(io.BytesIO(b"".join(table[_ARCHIVE].to_pylist())), allow_pickle=False))
    rare_counts, phrases = arrays.pop("rare_counts", None), arrays.pop("phrases", None)
    items = {key.removeprefix("items."): array for key, array in arrays.items()}
    return dataclasses.replace(
        data,
        rare_counts=rare_counts,
        phrases=None if phrases is None else PhraseJoiner.from_dict(json.loads(phrases.tobytes())),
        item_arrays=first_rows(items, len(data.words)) if len(data.words) < len(table) else items,
    )


def write(data: VectorData, file: IO[bytes]) -> None:
    import pyarrow as pa
    import pyarrow.parquet as pq

    vector_tables.check_words(data.words, "Parquet")
    count, dim = data.matrix.shape
    archive = _archive(data)
    step = -(len(archive) // -count)

    def table(block: slice) -> Any:
        def lists(matrix: Any) -> Any:
            return pa.FixedSizeListArray.from_arrays(matrix[block].ravel(), dim)

        columns = {"word": pa.array(data.words[block], pa.string()), "vector": lists(data.matrix)}
        columns |= {} if data.counts is None else {"count": data.counts[block].astype(np.int64)}
        columns |= {} if data.context is None else {"context": lists(data.context)}
        if archive:
            pieces = [archive[row * step : (row + 1) * step] for row in range(count)[block]]
            columns[_ARCHIVE] = pa.array(pieces, pa.binary())
        return pa.table(columns)

    metadata = plain(data.metadata)
    record = {"metadata": metadata, "words": _checksum(data.words), "has_archive": bool(archive)}
    schema = table(slice(1)).schema.with_metadata({_KEY: json.dumps(record, sort_keys=True)})
    with pq.ParquetWriter(file, schema, use_dictionary=False, write_page_checksum=True) as writer:
        for block in row_blocks(count, dim):
            writer.write_table(table(block))


def _archive(data: VectorData) -> bytes:
    arrays: dict[str, Any] = {f"items.{key}": array for key, array in data.item_arrays.items()}
    if data.rare_counts is not None:
        arrays["rare_counts"] = data.rare_counts
    if data.phrases is not None:
        arrays["phrases"] = np.frombuffer(json.dumps(data.phrases.to_dict()).encode(), np.uint8)
    if not arrays:
        return b""
    np.savez(archive := io.BytesIO(), **arrays)
    return archive.getvalue()


def _checksum(words: Sequence[str]) -> int:
    return zlib.crc32(json.dumps(list(words)).encode())
