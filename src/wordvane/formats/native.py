"""wordvane's own file: every part of `Vectors` in one safetensors file. See docs/formats.md."""

import codecs
import dataclasses
import functools
import json
import math
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

from wordvane.errors import WordvaneError, damaged
from wordvane.formats.hf_tokenizer import TokenizerPieces
from wordvane.io.archives import Entry
from wordvane.io.safetensors_io import CHECKSUM, TensorFile, read_tensors, write_tensors
from wordvane.text.phrases import PhraseJoiner
from wordvane.text.tokenizer import Tokenizer
from wordvane.util.arrays import Floats, row_blocks, row_norms
from wordvane.util.results import plain
from wordvane.vectors.data import VectorData
from wordvane.vectors.item_table import first_rows
from wordvane.vectors.quantized import Quantized
from wordvane.vectors.subwords import CharacterNgrams, Subwords

FORMAT_VERSION = 2  # 1 had no checksum, and only float32

_KEY = "wordvane"
_ITEMS = "items."


def write(data: VectorData, file: IO[bytes]) -> None:
    record: dict[str, Any] = {"format": FORMAT_VERSION, "metadata": plain(data.metadata)}
    arrays: dict[str, NDArray[Any]] = {"words": _as_tensor(data.words)}
    arrays |= _table_tensors("matrix", data.matrix) | {"norms": data.norms.astype(np.float32)}
    if data.context is not None:
        arrays |= _table_tensors("context", data.context)
    if data.counts is not None:
        arrays["counts"] = data.counts.astype(np.int64, copy=False)
    if data.rare_counts is not None:
        arrays["rare_counts"] = data.rare_counts
    arrays |= {f"{_ITEMS}{name}": array for name, array in data.item_arrays.items()}
    if data.phrases is not None:
        arrays["phrases"] = _as_tensor(data.phrases.to_dict())
    pieces = data.subwords
    if pieces is not None:
        arrays |= _table_tensors("subwords.table", pieces.table)
    if isinstance(pieces, CharacterNgrams):
        names = ("min_n", "max_n", "buckets", "encoding")
        record["ngrams"] = {name: plain(getattr(pieces, name)) for name in names}
        if pieces.used is not None:
            arrays["subwords.used"] = pieces.used.astype(np.int64, copy=False)
    elif isinstance(pieces, TokenizerPieces):
        options = ("unknown_id", "prefix", "normalize")
        record["pieces"] = {name: getattr(pieces, name) for name in options}
        arrays["subwords.tokenizer"] = np.frombuffer(pieces.tokenizer.encode(), np.uint8)
    write_tensors(file, arrays, {_KEY: json.dumps(record, sort_keys=True)}, checksum=True)


def _table_tensors(key: str, table: Floats) -> dict[str, NDArray[Any]]:
    if not isinstance(table, Quantized):
        return {key: table.astype(np.float32, copy=False)}
    return {key: table.values} | ({} if table.scales is None else {f"{key}.scales": table.scales})


def read(entry: Entry, limit: int | None, encoding: str) -> VectorData:
    tensors = read_tensors(entry)
    stored = tensors.header.get("__metadata__")
    if not isinstance(stored, dict) or _KEY not in stored:
        raise WordvaneError(
            f"{entry.name} is a safetensors file that wordvane did not write, so it has no words. "
            "For a model2vec or transformer model, name the folder that holds it and its "
            "tokenizer.json."
        )
    try:
        record = json.loads(stored[_KEY], parse_constant=_finite, parse_float=_finite)
        if record["format"] > FORMAT_VERSION:
            raise WordvaneError(
                f"{entry.name} has format version {record['format']}, and this wordvane reads "
                f"versions up to {FORMAT_VERSION}. Upgrade wordvane."
            )
        data = _read_data(tensors, record, limit)
        # A mapped file is checked by its first query or measurement, so that it opens at once.
        check = functools.cache(lambda: _check(tensors, record["format"], data))
        if tensors.is_mapped:
            return dataclasses.replace(data, check_file=check)
        check()
        return data
    except (AttributeError, LookupError, TypeError, ValueError, RecursionError) as error:
        raise damaged(entry.name, f"its contents do not fit together ({error})") from error


def _check(tensors: TensorFile, version: int, data: VectorData) -> None:
    if version > 1 or CHECKSUM in tensors:
        if not tensors.checksum_holds():
            raise damaged(tensors.name, "its checksum does not match its contents")
        return
    # The first format has no checksum, but the rows' stored lengths reveal most damage.
    with np.errstate(all="ignore"):
        is_sound = np.allclose(row_norms(data.matrix), data.norms, 1e-4, 0)
    for table in (data.context, data.subwords.table if data.subwords else None):
        if table is not None:
            is_sound &= all(np.isfinite(table[block]).all() for block in row_blocks(*table.shape))
    if not is_sound:
        raise damaged(tensors.name, "some vectors hold NaN, or differ from their stored lengths")


def _finite(number: str) -> float | None:
    """NaN and infinity are not JSON, and would stop the record from being printed as JSON."""
    return float(number) if math.isfinite(float(number)) else None


def _read_data(tensors: TensorFile, record: dict[str, Any], limit: int | None) -> VectorData:
    words = _from_tensor(tensors["words"])
    if not isinstance(words, list) or set(map(type, words)) != {str}:
        raise ValueError("words")
    count, dim = len(words), tensors["matrix"].shape[1]

    def rows(key: str, dtype: type) -> Any:
        return _checked(tensors, key, dtype, count)[:limit] if key in tensors else None

    metadata = dict(record["metadata"])
    Tokenizer.from_dict(metadata.get("tokenizer") or {})
    phrases = _from_tensor(tensors["phrases"]) if "phrases" in tensors else None
    items = {k.removeprefix(_ITEMS): tensors[k] for k in tensors.header if k.startswith(_ITEMS)}
    return VectorData(
        words=words if limit is None else words[:limit],
        matrix=_table(tensors, "matrix", count, dim, limit),
        stored_norms=rows("norms", np.float32),
        counts=rows("counts", np.int64),
        context=_table(tensors, "context", count, dim, limit) if "context" in tensors else None,
        rare_counts=tensors["rare_counts"] if "rare_counts" in tensors else None,  # noqa: SIM401
        item_arrays=first_rows(items, limit) if limit and limit < count else items,
        subwords=_subwords(tensors, record, dim),
        phrases=None if phrases is None else PhraseJoiner.from_dict(phrases),
        metadata=metadata,
    )


def _subwords(tensors: TensorFile, record: dict[str, Any], dim: int) -> Subwords | None:
    if "subwords.table" not in tensors:
        return None
    table = _table(tensors, "subwords.table", len(tensors["subwords.table"]), dim)
    if "pieces" in record:
        tokenizer = tensors["subwords.tokenizer"].tobytes().decode()
        return TokenizerPieces(table=table, tokenizer=tokenizer, **record["pieces"])
    used = None
    if "subwords.used" in tensors:
        used = _checked(tensors, "subwords.used", np.int64, len(table) - 1)
    ngrams = CharacterNgrams(table=table, used=used, **record["ngrams"])
    codecs.lookup(ngrams.encoding)
    whole = all(isinstance(n, int) for n in (ngrams.min_n, ngrams.max_n, ngrams.buckets))
    if not whole or ngrams.buckets < 1 or (used is None and ngrams.buckets != len(table)):
        raise ValueError("n-grams")
    return ngrams


def _table(tensors: TensorFile, key: str, count: int, dim: int, limit: int | None = None) -> Any:
    dtype = tensors[key].dtype if tensors[key].dtype in (np.int8, np.float16) else np.float32
    values = _checked(tensors, key, dtype, count, dim)[:limit]
    if dtype == np.int8:
        return Quantized(values, _checked(tensors, f"{key}.scales", np.float32, count)[:limit])
    return Quantized(values) if dtype == np.float16 else values


def _checked(tensors: TensorFile, key: str, dtype: Any, *shape: int) -> NDArray[Any]:
    array = tensors[key]
    if array.dtype != dtype or array.shape != shape:
        raise ValueError(key)
    return array


def _as_tensor(value: Any) -> NDArray[np.uint8]:
    text = json.dumps(value, ensure_ascii=False, separators=(",", ":"), sort_keys=True)
    return np.frombuffer(text.encode(errors="surrogatepass"), np.uint8)


def _from_tensor(array: NDArray[Any]) -> Any:
    return json.loads(str(array.data, "utf-8", "surrogatepass"))
