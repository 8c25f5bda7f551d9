"""Vectors in Parquet, with all that recommending and updating need.

Counts and the output table are columns. The metadata is in the file's footer. Arrays that have no
row for each word would not fit there, so they are one archive, cut up over a column of bytes.
"""

import dataclasses
import io
import json
import math
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from typing import IO, Any

import numpy as np

from wordvane.errors import damaged, warn
from wordvane.formats import native, vector_tables
from wordvane.io.archives import Entry
from wordvane.util.arrays import row_blocks
from wordvane.util.results import plain
from wordvane.vectors.data import VectorData

_KEY = b"wordvane"
_ARCHIVE = "wordvane_arrays"


def read(entry: Entry, limit: int | None, encoding: str) -> VectorData:
    import pyarrow.parquet as pq

    name, source = entry.name, entry.path or io.BytesIO(entry.stream.read())
    data = vector_tables.from_batches(name, batches(source), limit)
    try:
        if not (stored := (pq.read_schema(source).metadata or {}).get(_KEY)):
            return data
        record = json.loads(stored)
        data = dataclasses.replace(data, metadata=dict(record["metadata"]))
        if not record["has_archive"]:
            return data
        table = pq.ParquetFile(source).read(["word", _ARCHIVE])
        if table.num_columns < 2 or _checksum(table["word"].to_pylist()) != record["words"]:
            warn(
                f"The rows or columns of {name} have changed since wordvane saved it, so only its "
                "vectors and counts were read. Recommendations from it may be worse."
            )
            return data
        arrays = dict(np.load(io.BytesIO(b"".join(table[_ARCHIVE].to_pylist()))))
        kept = len(data.words) if len(data.words) < len(table) else None
        return dataclasses.replace(data, **native.extra_fields(arrays, kept))
    except (LookupError, TypeError, ValueError, OSError, zipfile.BadZipFile) as error:
        raise damaged(name, f"wordvane's record in it is unreadable ({error})") from error


def batches(*sources: Any) -> Iterator[Any]:
    """The rows of one file, or of the parts that Spark writes."""
    import pyarrow.parquet as pq

    for source in sources:
        file = pq.ParquetFile(source, page_checksum_verification=True)
        names = file.schema_arrow.names
        columns = [name for name in names if name != _ARCHIVE] if _ARCHIVE in names else None
        yield from file.iter_batches(8192, columns=columns)


def write(data: VectorData, file: IO[bytes]) -> None:
    import pyarrow as pa
    import pyarrow.parquet as pq

    count, dim = data.matrix.shape
    archive = b""
    if arrays := native.extra_arrays(data):
        np.savez(packed := io.BytesIO(), **arrays)
        archive = packed.getvalue()
    step = math.ceil(len(archive) / count)

    def table(block: slice) -> Any:
        columns = {"word": pa.array(data.words[block], pa.string())}
        columns["vector"] = pa.FixedSizeListArray.from_arrays(data.matrix[block].ravel(), dim)
        if data.counts is not None:
            columns["count"] = data.counts[block].astype(np.int64)
        if data.context is not None:
            columns["context"] = pa.FixedSizeListArray.from_arrays(data.context[block].ravel(), dim)
        if archive:
            columns[_ARCHIVE] = [archive[at * step : (at + 1) * step] for at in range(count)[block]]
        return pa.table(columns)

    metadata = plain(data.metadata)
    record = {"metadata": metadata, "words": _checksum(data.words), "has_archive": bool(archive)}
    schema = table(slice(1)).schema.with_metadata({_KEY: json.dumps(record, sort_keys=True)})
    with pq.ParquetWriter(file, schema, use_dictionary=False, write_page_checksum=True) as writer:
        for block in row_blocks(count, dim):
            writer.write_table(table(block))


def _checksum(words: Sequence[str]) -> int:
    return zlib.crc32(json.dumps(list(words)).encode())
