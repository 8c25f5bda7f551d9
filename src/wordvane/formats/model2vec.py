"""Writing a folder that model2vec, and sentence-transformers, load as a static model."""

import json
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import numpy as np

from wordvane.errors import WordvaneError
from wordvane.formats.hf_tokenizer import TokenizerPieces, parse_tokenizer
from wordvane.io.files import PathLike, atomic_path, check_writable, explained
from wordvane.io.output_guard import peek
from wordvane.io.safetensors_io import write_tensors
from wordvane.text.tokenizer import ASCII_SPACES, Tokenizer
from wordvane.util.results import plain
from wordvane.vectors.data import VectorData
from wordvane.vectors.quantized import Quantized, expand

_FILES = ("model.safetensors", "tokenizer.json", "config.json", "modules.json")
_UNKNOWN = "[UNK]"
# A word of wordvane's tokenizer, in the regular expressions of Hugging Face's.
_WORD = r"[\p{L}\p{N}]([-'_׳״՚՛՜՞\x{180e}]?[\p{L}\p{M}\p{N}\x{200c}\x{200d}])*"


def check_folder(path: PathLike) -> None:
    """Fail now if `write` could not, or would replace a part of some other kind of model."""
    folder = Path(path).expanduser()
    if not folder.exists():
        check_writable(folder)
        return
    if not folder.is_dir():
        raise WordvaneError(f"A model2vec model is a folder, and {path} is a file.")
    if any((folder / name).exists() for name in _FILES):
        config = folder / "config.json"
        with explained("read", config):
            is_model2vec = config.is_file() and b"model2vec" in peek(config)
        if not is_model2vec:
            raise WordvaneError(f"{path} holds another model's files. Name a new folder.")
    for name in _FILES:
        check_writable(folder / name)


def write(data: VectorData, path: PathLike) -> None:
    """All the files are whole before any of them replaces an older one."""
    tokenizer, table, normalize = _model(data)
    if isinstance(table, Quantized) and table.scales is not None:
        tensors = {"embeddings": table.values, "weights": table.scales}
    else:  # From float16, model2vec would round each text's vector too.
        tensors = {"embeddings": expand(table)}
    config = {
        "model_type": "model2vec",
        "architectures": ["StaticModel"],
        "hidden_dim": table.shape[1],
        "normalize": normalize,
        "max_length": None,  # Long texts are not cut, as in `embed`.
        "wordvane": plain(data.metadata),
    }
    steps = [(".", "StaticEmbedding"), ("1_Normalize", "Normalize")][: 1 + normalize]
    modules = [
        {"idx": at, "name": str(at), "path": place, "type": f"sentence_transformers.models.{kind}"}
        for at, (place, kind) in enumerate(steps)
    ]
    folder = Path(path).expanduser()
    with explained("write", path):
        folder.mkdir(exist_ok=True)
    with ExitStack() as stack:
        weights, *others = (stack.enter_context(atomic_path(folder / name)) for name in _FILES)
        with weights.open("wb") as file:
            write_tensors(file, tensors, {})
        for other, settings in zip(others, (tokenizer, config, modules), strict=True):
            other.write_text(json.dumps(settings), "ascii")


def check_vectors(data: VectorData) -> None:
    """Refuse vectors whose texts model2vec would embed differently."""
    if isinstance(data.subwords, TokenizerPieces):
        obstacle = "debias" in data.metadata and "debiased words"
    else:
        rules = data.vocabulary.tokenizer or Tokenizer()
        simple = [Tokenizer(), Tokenizer(keep_case=True), Tokenizer(pretokenized=True)]
        obstacle = (
            (data.subwords and "character n-grams")
            or (data.phrases and "phrases")
            or (not any(map(rules.same_options, simple)) and "tokenizer's options")
        )
    if obstacle:
        raise WordvaneError(
            f"model2vec has no place for these vectors' {obstacle}, so it would give other "
            "vectors for texts. Save them as .safetensors."
        )


def _model(data: VectorData) -> tuple[dict[str, Any], Any, bool]:
    """The settings of a tokenizer, a row for each of its ids, and whether means are normalized."""
    check_vectors(data)
    if isinstance(pieces := data.subwords, TokenizerPieces):
        settings = json.loads(pieces.tokenizer) | {"padding": None, "truncation": None}
        ids = np.arange(parse_tokenizer(pieces.tokenizer).get_vocab_size())
        return settings, pieces.table.take(ids, axis=0), pieces.normalize
    # `embed` skips a word whose vector is zero, and model2vec skips the unknown token.
    rows = [row for row in np.flatnonzero(data.norms).tolist() if data.words[row] != _UNKNOWN]
    vocabulary = {data.words[row]: at for at, row in enumerate(rows)} | {_UNKNOWN: len(rows)}
    table = np.vstack([data.matrix[rows], np.zeros((1, data.matrix.shape[1]), np.float32)])
    return _word_tokenizer(vocabulary, data), table, False


def _word_tokenizer(ids: dict[str, int], data: VectorData) -> dict[str, Any]:
    """wordvane's tokenizer in the terms of Hugging Face's, but for ligatures and the like."""
    rules = data.vocabulary.tokenizer or Tokenizer(keep_case=True)
    marks = {"’": "'", "‐": "-", "‑": "-", "\xad": ""}
    plainly = [{"type": "Replace", "pattern": {"String": m}, "content": marks[m]} for m in marks]
    steps = [] if rules.pretokenized else [*plainly, {"type": "NFC"}]
    if not (data.vocabulary.has_capitals and (rules.keep_case or rules.pretokenized)):
        steps.append({"type": "Lowercase"})
    word = {"Regex": f"[^{ASCII_SPACES}]+" if rules.pretokenized else _WORD}
    return {
        "version": "1.0",
        "added_tokens": [],
        "normalizer": {"type": "Sequence", "normalizers": steps},
        "pre_tokenizer": {"type": "Split", "pattern": word, "behavior": "Removed", "invert": True},
        "post_processor": None,
        "decoder": None,
        "model": {"type": "WordLevel", "vocab": ids, "unk_token": _UNKNOWN},
    }
