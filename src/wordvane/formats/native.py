"""wordvane's own file: every part of `Vectors` in one safetensors file. See docs/formats.md."""

import codecs
import json
import math
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

from wordvane.errors import WordvaneError, damaged
from wordvane.formats.hf_tokenizer import TokenizerPieces
from wordvane.io.archives import Entry
from wordvane.io.safetensors_io import TensorFile, read_tensors, write_tensors
from wordvane.text.phrases import PhraseJoiner
from wordvane.text.tokenizer import Tokenizer
from wordvane.util.results import plain
from wordvane.vectors.data import VectorData
from wordvane.vectors.subwords import CharacterNgrams, Subwords

FORMAT_VERSION = 1

_KEY = "wordvane"


def write(data: VectorData, file: IO[bytes]) -> None:
    record: dict[str, Any] = {"format": FORMAT_VERSION, "metadata": plain(data.metadata)}
    arrays: dict[str, NDArray[Any]] = {"words": _as_tensor(data.words)}
    for key in ("matrix", "norms", "context", "counts"):
        if (array := getattr(data, key)) is not None:
            arrays[key] = array.astype(np.int64 if key == "counts" else np.float32, copy=False)
    if data.phrases is not None:
        arrays["phrases"] = _as_tensor(data.phrases.to_dict())
    pieces = data.subwords
    if pieces is not None:
        arrays["subwords.table"] = pieces.table.astype(np.float32, copy=False)
    if isinstance(pieces, CharacterNgrams):
        names = ("min_n", "max_n", "buckets", "encoding")
        record["ngrams"] = {name: plain(getattr(pieces, name)) for name in names}
        if pieces.used is not None:
            arrays["subwords.used"] = pieces.used.astype(np.int64, copy=False)
    elif isinstance(pieces, TokenizerPieces):
        options = ("unknown_id", "prefix", "normalize")
        record["pieces"] = {name: getattr(pieces, name) for name in options}
        arrays["subwords.tokenizer"] = np.frombuffer(pieces.tokenizer.encode(), np.uint8)
    write_tensors(file, arrays, {_KEY: json.dumps(record, sort_keys=True)})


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
        return _read_data(tensors, record, limit)
    except (AttributeError, LookupError, TypeError, ValueError, RecursionError) as error:
        raise damaged(entry.name, f"its contents do not fit together ({error})") from error


def _finite(number: str) -> float | None:
    """NaN and infinity are not JSON, and would stop the record from being printed as JSON."""
    return float(number) if math.isfinite(float(number)) else None


def _read_data(tensors: TensorFile, record: dict[str, Any], limit: int | None) -> VectorData:
    words = _from_tensor(tensors["words"])
    if not isinstance(words, list) or set(map(type, words)) != {str}:
        raise ValueError("words")
    count, dim = len(words), tensors["matrix"].shape[1]

    def rows(key: str, dtype: type, *width: int) -> Any:
        return _checked(tensors, key, dtype, count, *width)[:limit] if key in tensors else None

    metadata = dict(record["metadata"])
    Tokenizer(**(metadata.get("tokenizer") or {}))
    phrases = _from_tensor(tensors["phrases"]) if "phrases" in tensors else None
    return VectorData(
        words=words if limit is None else words[:limit],
        matrix=rows("matrix", np.float32, dim),
        stored_norms=rows("norms", np.float32),
        counts=rows("counts", np.int64),
        context=rows("context", np.float32, dim),
        subwords=_subwords(tensors, record, dim),
        phrases=None if phrases is None else PhraseJoiner.from_dict(phrases),
        metadata=metadata,
    )


def _subwords(tensors: TensorFile, record: dict[str, Any], dim: int) -> Subwords | None:
    if "subwords.table" not in tensors:
        return None
    table = _checked(tensors, "subwords.table", np.float32, len(tensors["subwords.table"]), dim)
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


def _checked(tensors: TensorFile, key: str, dtype: type, *shape: int) -> NDArray[Any]:
    array = tensors[key]
    if array.dtype != dtype or array.shape != shape:
        raise ValueError(key)
    return array


def _as_tensor(value: Any) -> NDArray[np.uint8]:
    text = json.dumps(value, ensure_ascii=False, separators=(",", ":"), sort_keys=True)
    return np.frombuffer(text.encode(errors="surrogatepass"), np.uint8)


def _from_tensor(array: NDArray[Any]) -> Any:
    return json.loads(str(array.data, "utf-8", "surrogatepass"))
