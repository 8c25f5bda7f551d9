import csv
import json
from importlib.util import find_spec

import numpy as np
import pytest

import wordvane as wv
from wordvane.distillation.pretrained import PretrainedTeacher

pytestmark = pytest.mark.skipif(not find_spec("onnxruntime"), reason="needs the extra distill")

MINILM = "hf://sentence-transformers/all-MiniLM-L6-v2"
WORDS = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", *"abcdefgh"]
TEXTS = ["a", "B c d", "h g f", "a x b", " ".join("abcdefgh" * 30), "e " * 20]


@pytest.mark.parametrize(
    ("kind", "pooling", "is_dense"),
    [("bert", "cls", True), ("xlm-roberta", "max", False), ("mpnet", "mean", False)],
)
def test_it_gives_what_sentence_transformers_gives(kind, pooling, is_dense, tmp_path):
    st = pytest.importorskip("sentence_transformers")
    import torch
    import transformers
    from sentence_transformers.sentence_transformer import modules

    torch.manual_seed(0)
    sizes = {"hidden_size": 8, "intermediate_size": 12, "num_attention_heads": 2}
    config = transformers.AutoConfig.for_model(
        kind, vocab_size=len(WORDS), num_hidden_layers=2, initializer_range=0.5, **sizes
    )
    words = ["[UNK]", "[PAD]", *WORDS[2:]] if config.pad_token_id else WORDS
    transformers.AutoModel.from_config(config).save_pretrained(tmp_path / "plain")
    vocabulary = {word: at for at, word in enumerate(words)}
    transformers.BertTokenizer(vocabulary).save_pretrained(tmp_path / "plain")
    steps = [modules.Transformer(str(tmp_path / "plain"), max_seq_length=150)]
    steps += [modules.Pooling(8, pooling), *[modules.Dense(8, 5), modules.Normalize()] * is_dense]
    prompt = {"prompts": {"own": "h h "}, "default_prompt_name": "own"} if is_dense else {}
    model = st.SentenceTransformer(modules=steps, device="cpu", **prompt)
    model.save(str(tmp_path / "model"), create_model_card=False)
    found = PretrainedTeacher(tmp_path / "model", 1)(TEXTS)
    np.testing.assert_allclose(found, model.encode(TEXTS), atol=2e-5)


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"config.json": {"model_type": "t5"}, "model.safetensors": {}}, "no model.onnx"),
        ({"modules.json": [{}, {"type": "x.LSTM", "path": "1_LSTM"}]}, "the module 1_LSTM"),
    ],
)
def test_a_model_that_cannot_be_run_is_refused_with_the_cure(files, cause, tmp_path):
    model = {"type": "WordLevel", "vocab": {"[UNK]": 0}, "unk_token": "[UNK]"}
    for name, settings in (files | {"tokenizer.json": {"model": model}}).items():
        (tmp_path / name).write_text(json.dumps(settings))
    with pytest.raises(wv.WordvaneError, match=f"{cause}.*SentenceTransformer"):
        wv.distill(tmp_path, TEXTS)


@pytest.mark.usefixtures("shared")  # downloads belong with the tests on real data
def test_a_published_graph_and_one_built_from_the_weights_agree():
    published = PretrainedTeacher("hf://Xenova/all-MiniLM-L6-v2", 1)
    assert published.max_tokens == 254  # from the model that it was converted from
    np.testing.assert_allclose(published(TEXTS), PretrainedTeacher(MINILM, 1)(TEXTS), atol=1e-5)


def test_500_real_texts_beat_the_start_in_their_domain_and_outside(shared):
    with (shared / "data/sentences/banking_train.csv").open(encoding="utf-8") as file:
        texts = [row["text"] for row in csv.DictReader(file)][::20]
    student = wv.distill(MINILM, texts)
    record = student.metadata["distillation"]
    assert record["teacher"] == "sentence-transformers/all-MiniLM-L6-v2"
    assert record["held_out"]["correlation"] > record["held_out"]["start_correlation"] + 0.3
    assert wv.evaluate(student, shared / "data/sentences/sts_test.csv").score > 0.65  # start: .509
