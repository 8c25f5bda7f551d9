"""wordvane's own file: every part of `Vectors` in one safetensors file. See docs/formats.md."""

import dataclasses
import functools
import json
import math
import threading
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

from wordvane.errors import WordvaneError, damaged
from wordvane.formats.hf_tokenizer import TokenizerPieces
from wordvane.io.archives import Entry
from wordvane.io.safetensors_io import CHECKSUM, read_tensors, write_tensors
from wordvane.text.phrases import PhraseJoiner
from wordvane.text.tokenizer import Tokenizer
from wordvane.util.arrays import Floats, row_blocks, row_norms
from wordvane.util.results import plain
from wordvane.vectors.data import VectorData
from wordvane.vectors.item_table import take_items
from wordvane.vectors.quantized import Quantized
from wordvane.vectors.subwords import CharacterNgrams, Subwords

Arrays = dict[str, Any]

FORMAT_VERSION = 2  # 1 had no checksum, and only float32


def write(data: VectorData, file: IO[bytes]) -> None:
    record: dict[str, Any] = {"format": FORMAT_VERSION, "metadata": plain(data.metadata)}
    arrays: Arrays = {"words": _as_array(data.words)}
    arrays |= _table_arrays("matrix", data.matrix) | {"norms": data.norms.astype(np.float32)}
    if data.context is not None:
        arrays |= _table_arrays("context", data.context)
    if data.counts is not None:
        arrays["counts"] = data.counts.astype(np.int64, copy=False)
    arrays |= extra_arrays(data)
    if pieces := data.subwords:
        arrays |= _table_arrays("subwords.table", pieces.table)
    if isinstance(pieces, CharacterNgrams):
        names = ("min_n", "max_n", "buckets", "encoding")
        record["ngrams"] = {name: plain(getattr(pieces, name)) for name in names}
        if pieces.used is not None:
            arrays["subwords.used"] = pieces.used.astype(np.int64, copy=False)
    elif isinstance(pieces, TokenizerPieces):
        options = ("unknown_id", "prefix", "normalize")
        record["pieces"] = {name: getattr(pieces, name) for name in options}
        arrays["subwords.tokenizer"] = np.frombuffer(pieces.tokenizer.encode(), np.uint8)
    write_tensors(file, arrays, {"wordvane": json.dumps(record, sort_keys=True)}, checksum=True)


def _table_arrays(key: str, table: Floats) -> Arrays:
    if not isinstance(table, Quantized):
        return {key: table.astype(np.float32, copy=False)}
    return {key: table.values} | ({} if table.scales is None else {f"{key}.scales": table.scales})


def extra_arrays(data: VectorData) -> Arrays:
    """What recommending and updating need that has no row for each word."""
    arrays: Arrays = {} if data.rare_counts is None else {"rare_counts": data.rare_counts}
    arrays |= {f"items.{name}": array for name, array in data.item_arrays.items()}
    return arrays | ({} if data.phrases is None else {"phrases": _as_array(data.phrases.to_dict())})


def extra_fields(arrays: Arrays, limit: int | None) -> dict[str, Any]:
    """The fields that `extra_arrays` stored, for all words or only the first `limit`."""
    items = {k.removeprefix("items."): a for k, a in arrays.items() if k.startswith("items.")}
    phrases = PhraseJoiner.from_dict(_parsed(arrays["phrases"])) if "phrases" in arrays else None
    return {
        "rare_counts": arrays.get("rare_counts"),
        "item_arrays": take_items(items, np.arange(limit)) if limit else items,
        "phrases": phrases,
    }


def read(entry: Entry, limit: int | None, encoding: str, check_now: bool = False) -> VectorData:
    """Unless `check_now`, a mapped file opens at once, and is checked by its first query."""
    name, tensors = entry.name, read_tensors(entry)
    stored = tensors.header.get("__metadata__")
    if not isinstance(stored, dict) or "wordvane" not in stored:
        raise WordvaneError(
            f"{name} is a safetensors file that wordvane did not write, so it has no words. "
            "For a model2vec or transformer model, name the folder that holds it and its "
            "tokenizer.json."
        )
    check_now = check_now or not tensors.is_mapped
    checksum_holds = functools.cache(tensors.checksum_holds)
    head_start = threading.Thread(target=checksum_holds, daemon=True)
    if check_now:  # The checksum takes about as long as parsing the words, so it runs beside that.
        head_start.start()

    @functools.cache
    def check() -> None:
        if record["format"] > 1 or CHECKSUM in tensors:
            if not checksum_holds():
                raise damaged(name, "its checksum does not match its contents")
        elif not _looks_sound(data):
            raise damaged(name, "some vectors hold NaN, or differ from their stored lengths")

    try:
        record = json.loads(stored["wordvane"], parse_constant=_finite, parse_float=_finite)
        if record["format"] > FORMAT_VERSION:
            raise WordvaneError(
                f"{name} has format version {record['format']}, and this wordvane reads "
                f"versions up to {FORMAT_VERSION}. Upgrade wordvane."
            )
        arrays = {key: tensors[key] for key in tensors.header if key != "__metadata__"}
        data = _read_data(arrays, record, limit)
        if not check_now:
            return dataclasses.replace(data, check_file=check)
        head_start.join()
        check()
        return data
    except (AttributeError, LookupError, TypeError, ValueError, RecursionError) as error:
        raise damaged(name, f"its contents do not fit together ({error})") from error


def _looks_sound(data: VectorData) -> bool:
    """The first format has no checksum, but the rows' stored lengths reveal most damage."""
    tables = (data.context, data.subwords.table if data.subwords else None)
    blocks = (t[block] for t in tables if t is not None for block in row_blocks(*t.shape))
    with np.errstate(all="ignore"):
        has_lengths = np.allclose(row_norms(data.matrix), data.norms, 1e-4, 0)
    return has_lengths and all(np.isfinite(block).all() for block in blocks)


def _finite(number: str) -> float | None:
    """NaN and infinity are not JSON, and would stop the record from being printed as JSON."""
    return float(number) if math.isfinite(float(number)) else None


def _read_data(arrays: Arrays, record: dict[str, Any], limit: int | None) -> VectorData:
    words = _parsed(arrays["words"])
    if set(map(type, words)) != {str} or len(words) != len(arrays["matrix"]):
        raise ValueError("words")
    limit = limit if limit and limit < len(words) else None
    Tokenizer.from_dict(record["metadata"].get("tokenizer") or {})  # which refuses later rules
    return VectorData(
        words=words[:limit] if limit else words,
        matrix=_table(arrays, "matrix", limit),
        stored_norms=arrays["norms"][:limit],
        counts=arrays["counts"][:limit] if "counts" in arrays else None,
        context=_table(arrays, "context", limit) if "context" in arrays else None,
        subwords=_subwords(arrays, record) if "subwords.table" in arrays else None,
        metadata=record["metadata"],
        **extra_fields(arrays, limit),
    )


def _subwords(arrays: Arrays, record: dict[str, Any]) -> Subwords:
    table, used = _table(arrays, "subwords.table", None), arrays.get("subwords.used")
    if "pieces" in record:
        tokenizer = arrays["subwords.tokenizer"].tobytes().decode()
        return TokenizerPieces(table=table, tokenizer=tokenizer, **record["pieces"])
    ngrams = CharacterNgrams(table=table, used=used, **record["ngrams"])
    if len(table) != (ngrams.buckets if used is None else len(used) + 1) or ngrams.buckets < 1:
        raise ValueError("n-grams")
    return ngrams


def _table(arrays: Arrays, key: str, limit: int | None) -> Any:
    values = arrays[key][:limit]
    if values.dtype == np.int8:
        return Quantized(values, arrays[f"{key}.scales"][:limit])
    return Quantized(values) if values.dtype == np.float16 else values


def _as_array(value: Any) -> NDArray[np.uint8]:
    text = json.dumps(value, ensure_ascii=False, separators=(",", ":"), sort_keys=True)
    return np.frombuffer(text.encode(errors="surrogatepass"), np.uint8)


def _parsed(array: NDArray[Any]) -> Any:
    return json.loads(str(array.data, "utf-8", "surrogatepass"))
