import pickle

import numpy as np
import pandas as pd
import pytest

import wordvane as wv
from benchmarks.planted_logs import drifting_log, graph_walks
from wordvane.vectors.core import with_fields

MODEL = wv.SkipGram(dim=24)


def mean_cosine(old, new):
    a, b = old.matrix, new.matrix[: len(old)]
    return np.mean((a * b).sum(axis=1) / np.linalg.norm(a, axis=1) / np.linalg.norm(b, axis=1))


def test_thirty_updates_follow_a_drifting_log():
    days = list(drifting_log(41, 300, items=500, drift=0.015))
    stale = newest = wv.train([s for day in days[:10] for s in day], MODEL, threads=1)
    for day in days[10:40]:
        before, newest = newest, wv.update(newest, day, threads=1)
        assert newest.words[: len(before)] == before.words
        assert mean_cosine(before, newest) > 0.99
    retrained = wv.train([s for day in days[:40] for s in day], MODEL, threads=1)
    asked = [session[:end] for session in days[40] for end in range(2, 11)]
    old, new, full = (wv.evaluate_next(v, asked).hit_rate for v in (stale, newest, retrained))
    assert new > max(old + 0.03, full - 0.015)
    assert dict(zip(newest.words, newest.counts, strict=True)) == dict(
        zip(retrained.words, retrained.counts, strict=True)
    )
    assert "updated 30 times, with 90,000 more tokens" in newest.methods


def test_counts_below_the_minimum_add_up_through_files_and_pickles(tmp_path):
    vectors = wv.train([["a", "b"]] * 5 + [["a", "rare"]] * 2, MODEL)
    wv.save(wv.update(vectors, [["b", "rare"]] * 2), tmp_path / "v.safetensors")
    vectors = pickle.loads(pickle.dumps(wv.load(tmp_path / "v.safetensors")))
    assert "rare" not in vectors
    vectors = wv.update(vectors, [["a", "rare"]])
    assert (vectors.words, vectors.counts.tolist()) == (("a", "b", "rare"), [8, 7, 5])


@pytest.mark.parametrize("model", [MODEL, wv.CBOW(dim=8, subwords=True), wv.SkipGram(combine=True)])
def test_text_is_read_with_the_vectors_tokenizer_and_phrases(model):
    how = {"tokenizer": wv.Tokenizer(keep_case=True), "phrases": ["New York"]}
    old = wv.train(wv.Corpus(["New York is big", "Rome is old"] * 5, **how), model)
    new = wv.update(old, ["New York is Loud"] * 5)
    assert (new.words[len(old) :], new.counts[new.index("New_York")]) == (("Loud",), 10)
    assert new["Rome"].tolist() == old["Rome"].tolist()
    again = wv.train(["New York is Loud"] * 50, model, init=old)
    assert sorted(again.words) == sorted(new.words)
    with pytest.warns(wv.WordvaneWarning, match="another tokenizer and other phrases"):
        wv.train(wv.Corpus(["New York is Loud"] * 50), model, init=old)


def test_vectors_without_counts_only_gain_words(groups):
    trained = wv.train(groups, MODEL)
    old = wv.Vectors(trained.words, trained.matrix)
    rng = np.random.default_rng(0)
    lists = []
    for group in rng.integers(4, size=600):
        lists.append(
            rng.permutation([*(15 * group + rng.integers(15, size=6)), f"new{group}"]).tolist()
        )
    new = wv.update(old, lists)
    assert (new.matrix[:60].tobytes(), new.counts) == (old.matrix.tobytes(), None)
    for group in range(4):
        near = new.neighbors(f"new{group}", 5, among=old.words)
        assert {int(each.word) // 15 for each in near} == {group}


def test_the_command_takes_a_logs_columns_from_the_vectors(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, items in (("monday", "ab"), ("tuesday", "ac")):
        events = {"user": np.arange(12) // 2, "item": [*items] * 6}
        pd.DataFrame(events).to_csv(f"{name}.csv", index=False)
    cli("train", "monday.csv", "--column", "item", "--group-by", "user", "-o", "v.safetensors")
    update = ("train", "tuesday.csv", "--update", "v.safetensors", "-o", "w.safetensors")
    assert "Updated 3 words, 1 of them new" in cli(*update).out
    again = wv.update("w.safetensors", pd.read_csv("tuesday.csv"), allow_overlap=True)
    assert again.counts.tolist() == [18, 6, 12]
    assert "vectors' own settings" in cli(*update, "--dim", "5").err


def test_a_warm_start_on_little_data_points_to_update(groups):
    with pytest.warns(wv.WordvaneWarning, match="use wordvane.update"):
        wv.train([[0, 1]] * 9, MODEL, init=wv.train(groups, MODEL))


def test_mistakes_name_their_cause(groups):
    with pytest.raises(wv.WordvaneError, match="none of the new corpus's words"):
        wv.update(wv.train(groups, MODEL), [["x", "y"]])
    with pytest.raises(wv.WordvaneError, match="Train again on the old and new text"):
        wv.update(wv.train(groups, wv.SVD(dim=4)), groups)


def test_the_default_epochs_do_not_overtrain_on_graph_walks():
    corpus = wv.Corpus(graph_walks(1000, 10, 10, 0.5, 20, 20))

    def purity(vectors):
        groups = np.array([*map(int, vectors.words)]) // 100
        return np.mean(groups[vectors.neighbors_batch().indices] == groups[:, None])

    default, longer = (
        wv.train(corpus, wv.SkipGram(epochs=e), threads=1, keep_context=False) for e in (None, 5)
    )
    assert default.metadata["settings"]["epochs"] == 1
    assert purity(default) > purity(longer)


def test_the_kind_of_event_carries_over_and_a_range_of_days_does_not():
    log = pd.DataFrame({"user": np.arange(60) // 3, "item": [*"abc"] * 20, "day": 1})
    log["event"] = np.where(log.item == "c", "view", "buy")
    old = wv.train(wv.Corpus(log, column="item", group_by="user", where=["event=buy", "day<2"]))
    assert wv.update(old, log[:30].assign(day=2)).counts.tolist() == [30, 30]


def test_a_logs_vectors_also_take_a_sequence_on_each_line(tmp_path):
    log = pd.DataFrame({"user": np.arange(12) // 2, "item": [*"ab"] * 6})
    old = wv.train(wv.Corpus(log, column="item", group_by="user"), MODEL)
    (path := tmp_path / "sessions.txt").write_text("a b\nb a b\n")
    assert wv.update(old, path).counts.tolist() == [8, 9]


def test_cased_vectors_of_another_tool_get_no_twins():
    old = wv.Vectors(["Paris", "is", "big"], np.eye(3), counts=[9, 9, 9])
    texts = ["Is Paris big? Oslo is."] * 5
    assert wv.update(old, texts).words[3:] == ("Oslo",)
    assert wv.update(old, wv.Corpus(texts)).words[3:] == ("oslo",)


def test_shrunk_vectors_keep_their_type():
    old = wv.shrink(wv.train([["a", "b"]] * 9, MODEL), dtype="int8")
    assert "3 words, 24 dimensions of int8" in repr(wv.update(old, [["a", "c"]] * 9))


def test_an_update_that_moves_nothing_says_why(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    wv.save(old := wv.train([["a", "b"]] * 9, MODEL), "v.safetensors")
    with pytest.warns(wv.WordvaneWarning, match="no vector moved"):
        assert wv.update(old, [["a"], ["b"]]).matrix.tobytes() == old.matrix.tobytes()
    (tmp_path / "new.txt").write_text("a x\n")
    assert (
        "No vector moved" in cli("train", "new.txt", "--update", "v.safetensors", "-o", "w.vec").out
    )
    with pytest.raises(wv.WordvaneError, match="no counts"):
        wv.update(wv.Vectors(old.words, old.matrix), [["a", "b"]] * 9)


def test_text_is_not_taken_twice():
    old = wv.train(["tea and milk"] * 9, MODEL)
    new = wv.update(old, ["milk and honey"] * 5)
    for vectors, texts in (old, ["tea and milk"] * 9), (new, ["milk and honey"] * 5):
        with pytest.raises(wv.WordvaneError, match="count twice"):
            wv.update(vectors, texts)


def test_distilled_vectors_are_refused():
    distilled = with_fields(wv.Vectors(["a", "b"], np.eye(2)), metadata={"distillation": {}})
    with pytest.raises(wv.WordvaneError, match=r"wordvane\.distill"):
        wv.update(distilled, [["a", "b"]])


def rated_log(first_day):
    """Each user has three liked items and one disliked, on a day of their own from the 13th on."""
    rows = [
        (user, (user + at * first_day) % 30, 2 if at == 3 else 5, first_day + user % 3)
        for user in range(200)
        for at in range(4)
    ]
    return pd.DataFrame(rows, columns=["user", "item", "rating", "day"])


@pytest.mark.parametrize(
    "where", [["rating>=4", "day<16"], {"rating": range(4, 6), "user": range(150)}]
)
def test_a_condition_holds_for_new_events_unless_it_splits_days_or_users(where):
    old = wv.train(wv.Corpus(rated_log(13), column="item", group_by="user", where=where), MODEL)
    assert wv.update(old, rated_log(17)).metadata["updates"]["tokens"] == 600


def test_a_condition_that_cannot_be_kept_is_asked_for_again():
    where = {"rating": lambda stars: stars > 3}
    old = wv.train(wv.Corpus(rated_log(13), column="item", group_by="user", where=where), MODEL)
    with pytest.raises(wv.WordvaneError, match="by a function of 'rating'"):
        wv.update(old, rated_log(17))
    assert wv.evaluate_next(old, rated_log(17), where=[]).sequences == 200


@pytest.mark.parametrize("form", ["{:02}/04/1998 10:00", "04-{:02}-1998"])
def test_the_order_of_day_and_month_is_remembered_from_training(form):
    past, today = (log.assign(day=log.day.map(form.format)) for log in map(rated_log, (13, 1)))
    old = wv.train(wv.Corpus(past, column="item", group_by="user", order_by="day"), MODEL)
    assert wv.update(old, today).metadata["updates"]["tokens"] == 800


def test_a_few_sequences_of_an_update_cannot_be_scored():
    new = [[1, 2, 3], [7, 5]]
    updated = wv.update(wv.train(wv.Corpus(rated_log(13), column="item", group_by="user")), new)
    with pytest.raises(wv.WordvaneError, match="trained on all"):
        wv.evaluate_next(updated, new)


@pytest.mark.parametrize(("name", "start"), [("orderDate", 0), ("t", 20240100), ("t", 17 * 10**11)])
def test_a_range_of_time_is_known_by_its_name_or_its_bound(name, start):
    past, today = (log.assign(**{name: log.day + start}) for log in map(rated_log, (13, 17)))
    old = wv.train(wv.Corpus(past, column="item", group_by="user", where=f"{name}<{start + 18}"))
    assert wv.update(old, today).metadata["updates"]["tokens"] == 800
